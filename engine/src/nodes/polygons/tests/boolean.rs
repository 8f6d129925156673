use super::*;
use crate::Limits;

fn square() -> Ring {
    rectangle(0.0, 0.0, 4.0, 4.0)
}

#[test]
fn a_hole_is_a_clockwise_ring_that_names_its_outline() {
    let frame = frame();
    assert_eq!(rings(&frame), parse("0,0 4,0 4,4 0,4; 1,1 1,3 3,3 3,1"));
    assert_eq!(frame.vertex_points(), [0, 1, 2, 3, 0, 4, 5, 6, 7, 4]);
    assert_eq!(column::<i32>(&frame, "holeOf"), [-1, 0]);
    assert_eq!(names(&frame, Domain::Point), ["P"]);
    assert_eq!(names(&frame, Domain::Primitive), ["primtype", "holeOf"]);
}

#[test]
fn each_operation_gives_its_rings_in_canonical_form() {
    let (two, unit) = ("0,0 2,0 2,2 0,2", "0,0 1,0 1,1 0,1");
    for (subject, operation, clip, expected) in [
        (two, "union", "1,1 3,1 3,3 1,3", "0,0 2,0 2,1 3,1 3,3 1,3 1,2 0,2"),
        (two, "intersection", "1,3 3,3 3,1 1,1", "1,1 2,1 2,2 1,2"),
        (unit, "union", "1.00002,0 2,0 2,1 1.00002,1", "0,0 2,0 2,1 0,1"),
        (unit, "union", "1,1 2,1 2,2 1,2", "0,0 1,0 1,1 0,1; 1,1 2,1 2,2 1,2"),
        ("0,0 4,0 4,4 0,4", "difference", "2,0 3,1 1,1", "0,0 4,0 4,4 0,4; 1,1 3,1 2,0"),
        ("0,-1 6,2 6,-2 0,1", "union", "0,0 1,1 2,2", "2,0 6,-2 6,2"),
        // An edge bends to a corner that is near it, and the corner stays where it is.
        (two, "union", "1,2.00005 2,3 0,3", "0,0 2,0 2,2 1,2.00005 0,2; 0,3 1,2.00005 2,3"),
    ] {
        let result = combine(outlines(&parse(subject)), operation, outlines(&parse(clip)));
        assert_eq!(rings(&result.geometry()), parse(expected), "{subject} {operation} {clip}");
    }
}

#[test]
fn each_plane_is_seen_from_above_and_keeps_the_first_height() {
    let corners = [[0.0, 0.0, 7.0], [4.0, 0.0, 8.0], [4.0, 4.0, 9.0], [0.0, 4.0, 9.0]];
    let flattened = |plane: &str, axes: [usize; 3]| {
        let placed = corners.map(|corner| Vec3::from(axes.map(|axis| corner[axis])));
        let input = Geometry::builder(placed).polygons([[0, 1, 2, 3]]).build().unwrap();
        let output = dissolve(input).param("plane", plane).geometry();
        positions(&output).into_iter().map(<[f32; 3]>::from).collect::<Vec<_>>()
    };
    let ground = [[0.0, 7.0, 4.0], [4.0, 7.0, 4.0], [4.0, 7.0, 0.0], [0.0, 7.0, 0.0]];
    assert_eq!(flattened("xz", [0, 2, 1]), ground);
    let wall = [[7.0, 0.0, 0.0], [7.0, 4.0, 0.0], [7.0, 4.0, 4.0], [7.0, 0.0, 4.0]];
    assert_eq!(flattened("yz", [2, 0, 1]), wall);
}

#[test]
fn a_hole_cancels_one_layer_and_an_island_is_an_outline() {
    let nested = [square(), rectangle(1.0, 1.0, 3.0, 3.0), rectangle(1.5, 1.5, 2.5, 2.5)];
    let island = dissolve(with_column(&nested, "holeOf", [f32::NAN, 2.0, -1.0])).geometry();
    assert_eq!((area(&island), column::<i32>(&island, "holeOf")), (13.0, vec![-1, 0, -1]));
    let doubled = with_column(&[square(), square(), nested[1].clone()], "holeOf", [-1, -1, 0]);
    assert_eq!(rings(&dissolve(doubled).geometry()), [square()]);
}

#[test]
fn groups_are_combined_apart_in_order_of_appearance() {
    let both = [rectangle(2.0, 0.0, 6.0, 4.0), square()];
    let clip = with_column(&[rectangle(0.0, 0.0, 1.0, 1.0), square()], "lot", [3.0_f32, -0.0]);
    let union = combine(with_column(&both, "lot", [7, 0]), "union", clip).param("groupAttr", "lot");
    assert_eq!(column::<i32>(&union.geometry(), "lot"), [7, 0, 3]);
    assert_eq!(area(&union.geometry()), 33.0);

    let named = polylines(&both, true).text_attribute(Domain::Primitive, "use", ["shop", "park"]);
    let apart = dissolve(named.build().unwrap()).param("groupAttr", "use").geometry();
    let uses = apart.attributes(Domain::Primitive).get("use").unwrap();
    assert_eq!([0, 1].map(|ring| uses.text(ring, 0).unwrap()), ["shop", "park"]);
}

#[test]
fn an_empty_result_has_its_columns_and_extrudes_to_an_empty_mesh() {
    let specks = parse("0,0 NaN,0 1,1; 0,0 1,1 1,0 0,1; 0,0 0.0001,0 0,0.0001");
    let nothing = dissolve(outlines(&specks)).geometry();
    assert_eq!(names(&nothing, Domain::Primitive), ["primtype", "holeOf"]);
    assert!(extrude(nothing).geometry().points().is_empty());
}

#[test]
fn a_far_outline_does_not_blur_near_ones() {
    let mut many: Vec<_> =
        (0..9).map(|at| rectangle(at as f32, 0.0, at as f32 + 0.5, 1.0)).collect();
    many.push(rectangle(1e30, 1e30, 2e30, 2e30));
    assert_eq!(rings(&dissolve(outlines(&many)).geometry()), many);
    assert_eq!(rings(&dissolve(outlines(&many[8..])).geometry()), many[8..]);
}

#[test]
fn crossings_are_held_to_the_limits() {
    let bar = |at: usize| rectangle(at as f32, -1.0, at as f32 + 0.5, 99.0);
    let turned = |at| bar(at).into_iter().map(|[x, y]| [y, x]).collect();
    let lattice: Vec<Ring> = (0..98).map(bar).chain((0..98).map(turned)).collect();
    let limits = Limits::default().with_elements(10_000);
    assert_refuses(dissolve(outlines(&lattice)).limits(limits), "over the limit");
}

#[test]
fn what_cannot_be_combined_is_refused() {
    let plain = || dissolve(outlines(&[square()]));
    assert_refuses(plain().param("snapDistance", 0), "above 0");
    assert_refuses(plain().param("groupAttr", "lot"), "no primitive attribute \"lot\"");
    assert_refuses(plain().param("groupAttr", "primtype"), "writes itself");
    assert_refuses(plain().input("clip", polylines(&[square()], false).build().unwrap()), "open");
    assert_refuses(dissolve(outlines(&parse("0,0 inf,0 1,1"))), "infinity");
    let vast = outlines(&[rectangle(2.0, -1e30, 1e30, 1e30)]);
    assert_refuses(plain().input("clip", vast), "accurately");
    for link in [0.5_f32, 1.0, 2.0] {
        let input = with_column(&[square(), square()], "holeOf", [-1.0, link]);
        assert_refuses(dissolve(input), "index of another");
    }
    let keyed =
        |key: f32| dissolve(with_column(&[square()], "lot", [key])).param("groupAttr", "lot");
    assert_refuses(keyed(0.5), "whole number");
    let named = polylines(&[square()], true).text_attribute(Domain::Primitive, "lot", ["a"]);
    assert_refuses(keyed(1.0).input("clip", named.build().unwrap()), "both numbers or both");
}

#[test]
fn an_input_that_can_play_no_part_gets_a_warning() {
    let warnings = |trial: Trial| {
        trial.cook().unwrap().warnings().iter().map(ToString::to_string).collect::<String>()
    };
    let dots = || Geometry::builder([Vec3::ZERO, Vec3::ONE]).build().unwrap();
    assert!(warnings(combine(frame(), "union", dots())).contains(r#""clip" has points, but no"#));
    assert!(warnings(split(frame(), dots())).contains(r#""cutters" has points, but no"#));
    assert!(warnings(dissolve(frame()).param("plane", "xz")).contains("no area on the plane"));
    assert_eq!(warnings(combine(frame(), "difference", frame())), "");
}
