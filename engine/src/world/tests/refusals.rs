//! What a world will not take.

use super::*;
use crate::{Error, ErrorKind};

#[track_caller]
fn assert_refused(error: Error, cause: &str) {
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(error.kind(), ErrorKind::World, "{error}");
}

#[test]
fn levels_that_cannot_work_are_refused_by_name() {
    let global = |name| Level::unbounded(name, dots());
    let square = |size| tiles("a", size, 12.0);
    let cubes = Level::xyz("cubes", dots(), 20.0).generation_radius(1.0);
    let path = |name, size, length| Level::open_path(name, dots(), size, length);
    let road = |name, size, length| path(name, size, length).generation_radius(1.0);
    let bound = |bind| square(10.0).bind("dots.boundsMin", bind);
    let cases = [
        (vec![], "at least one level"),
        (vec![global("")], "needs a name"),
        (vec![global("a"), square(10.0)], r#"two levels are named "a""#),
        (vec![square(10.0), global("b")], r#"level "b": only the first"#),
        (vec![global("a").halo(0.0)], "only an xz or xyz level has a halo"),
        (vec![global("a").arc_window(1.0, 1.0)], "only a path level has an arc window"),
        (vec![square(0.0)], "cellSize must be finite and above 0"),
        (vec![square(f64::NAN)], "cellSize must be finite"),
        (vec![tiles("b", 9.0, 1.0), square(10.0)], "may not be larger than"),
        (vec![cubes, square(10.0)], "cannot be under the xyz level"),
        (vec![square(10.0), road("b", 5.0, 9.0)], "do not nest"),
        (vec![road("a", 6.0, 8.0), road("b", 5.0, 9.0)], "same length"),
        (vec![road("a", 5.0, 0.0)], "length must be finite and above 0"),
        (vec![road("a", 5.0, 9.0).halo(1.0)], "has a halo"),
        (vec![road("a", 5.0, 9.0).arc_window(1.0, 1.0)], "takes the place of generationRadius"),
        (vec![path("a", 5.0, 9.0)], "needs a generationRadius"),
        (vec![path("a", 5.0, 9.0).retain_arc_window(1.0, 1.0)], "needs aheadArc"),
        (vec![path("a", 5.0, 9.0).arc_window(1.0, -1.0)], "behindArc must be"),
        (
            vec![path("a", 5.0, 9.0).arc_window(2.0, 2.0).retain_arc_window(2.0, 1.0)],
            "retainBehindArc",
        ),
        (vec![square(10.0).generation_radius(f64::INFINITY)], "generationRadius must be"),
        (vec![square(10.0).retain_radius(11.0)], "retainRadius must be finite and at least 12"),
        (vec![square(10.0).halo(-1.0)], "halo must be"),
        (vec![square(10.0).cook_outputs([""; 0])], "cookOutputs is empty"),
        (vec![square(10.0).cook_outputs(["pints"])], r#"there are: "points""#),
        (vec![square(10.0).bind("dot.seed", Bind::coord())], r#"did you mean "dots""#),
        (vec![square(10.0).bind("dots.count", Bind::min())], "three plain numbers"),
        (vec![bound(Bind::arc_min())], "only a path level has this key"),
        (vec![road("a", 5.0, 9.0).bind("dots.boundsMin", Bind::min())], "has no box"),
        (vec![bound(Bind::parent("points"))], "the first level has no parent"),
        (vec![global("b"), bound(Bind::parent("rocks"))], r#"valid: "points""#),
        (vec![global("b"), bound(Bind::parent("points"))], "dataInput"),
    ];
    for (levels, cause) in cases {
        assert_refused(Blueprint::new(1, levels).unwrap_err(), cause);
    }
    assert_refused(blueprint([square(1.0)]).with_max_cells_per_level(0).unwrap_err(), "at least 1");
    assert_eq!(Blueprint::new(1, [square(1e-9)]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn bad_views_and_names_are_refused_before_anything_cooks() {
    let mut squares = world([tiles("tiles", 10.0, 12.0)]);
    assert_refused(squares.update(&View::at([0.0, f64::NAN, 0.0])).unwrap_err(), "must be finite");
    assert_refused(squares.poll(&at(1e300, 0.0)).unwrap_err(), "2^51 cells");
    assert_refused(squares.update(&at(0.0, 0.0).anchor("tiles", 0.0)).unwrap_err(), "only a path");
    assert_refused(squares.update(&at(0.0, 0.0).anchor("road", 0.0)).unwrap_err(), "unknown level");
    assert_refused(squares.cell("tiles", [0, 0, 0]).unwrap_err(), "have 2 numbers");
    assert_refused(squares.invalidate_level("tile").unwrap_err(), r#"did you mean "tiles""#);
    assert_eq!(squares.total_cooked(), 0);

    let mut road = world([Level::open_path("road", dots(), 5.0, 9.0).generation_radius(1.0)]);
    assert_refused(road.update(&at(0.0, 0.0)).unwrap_err(), "needs an anchor");
    assert_refused(road.poll(&View::default().along(f64::INFINITY)).unwrap_err(), "must be finite");
}
