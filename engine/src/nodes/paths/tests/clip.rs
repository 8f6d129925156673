use glam::Vec3;
use pcg_kernels::hash::{combine, unit};

use super::{assert_refused, cloud, floats, names, on, row, square, texts, two_roads};
use super::{values, values_on, vectors, xs};
use crate::nodes::trial::Trial;
use crate::{Domain, Engine, Field, Geometry, GeometryBuilder, Graph, Param};

const X: &str = "component(position(), 0)";

fn clip(path: GeometryBuilder, field: &str) -> Trial {
    on("pathClip", path).field("field", &field.replace('X', X))
}

fn measured(trial: Trial) -> Trial {
    trial.param("runIndexAttr", "run").param("lengthAttr", "length").param("arcAttr", "arc")
}

fn line(xs: &[f32]) -> GeometryBuilder {
    row(xs).polylines([Vec::from_iter(0..xs.len() as u32)])
}

#[test]
fn a_cut_mixes_floats_and_takes_the_rest_from_its_kept_end() {
    let path = line(&[0.0, 4.0, 8.0])
        .attribute(Domain::Point, "heat", [0.0_f32, 8.0, 0.0])
        .attribute(Domain::Point, "post", [5_i32, 6, 7])
        .text_attribute(Domain::Point, "kind", ["a", "b", "c"]);
    let runs = measured(clip(path, "attribute('heat') - 2")).geometry();
    assert_eq!(xs(&runs), [1.0, 4.0, 7.0]);
    assert_eq!(floats(&runs, "heat"), [2.0, 8.0, 2.0]);
    assert_eq!(values::<i32>(&runs, "post"), [6; 3]);
    assert_eq!(texts(&runs, Domain::Point, "kind"), ["b"; 3]);
    let seed = |segment| combine(&[Trial::node_seed(), 0, segment]);
    assert_eq!(values::<u32>(&runs, "seed"), [seed(0), 0, seed(1)]);
    assert_eq!(floats(&runs, "arc"), [0.0, 3.0, 6.0]);
}

#[test]
fn a_point_on_the_border_or_at_a_step_needs_no_cut() {
    assert_eq!(xs(&clip(line(&[0.0, 1.0, 2.0]), "1 - X").geometry()), [0.0, 1.0]);
    assert!(xs(&clip(line(&[0.0, 1.0, 2.0]), "-abs(1 - X)").geometry()).is_empty());
    let sharp = clip(line(&[-1.0, 0.0, 1.0]), "0.5 - gt(X, 0)");
    assert_eq!(xs(&sharp.geometry()), [-1.0, 0.0]);
}

#[test]
fn probes_see_their_own_seed_and_the_strings_of_their_kept_end() {
    let path = || line(&[0.0, 1.0]).text_attribute(Domain::Point, "kind", ["road", "river"]);
    let by_kind = clip(path(), "attributeIs('kind', 'road') - 2 * X");
    assert_eq!(xs(&by_kind.geometry()), [0.0, 0.5]);

    // The cut has the probe's seed and position, so the field is the same there again.
    let rough = format!("0.5 - {X} + 0.4 * randomField()");
    let cut = clip(path(), &rough).geometry();
    let again = Trial::of("pathClip").input("in", cut.clone()).field("field", &rough).geometry();
    assert_eq!((xs(&cut).len(), xs(&again)), (2, xs(&cut)));
}

#[test]
fn a_ring_stays_closed_only_if_it_is_whole() {
    let whole = measured(on("pathClip", square())).geometry();
    assert!(whole.primitives().eq([[0, 1, 2, 3, 0]]));
    assert_eq!(values_on::<f32>(&whole, Domain::Primitive, "length"), [8.0]);
    let half = clip(square(), "1 - X").geometry();
    assert!(half.primitives().eq([[0, 1, 2, 3]]));
    assert_eq!(vectors(&half, "P"), [[1.0, 0.0, 2.0], [0.0, 0.0, 2.0], [0.0; 3], [1.0, 0.0, 0.0]]);
}

#[test]
fn runs_carry_their_polylines_attributes_and_short_ones_leave_no_gap_in_the_numbers() {
    let roads = two_roads().attribute(Domain::Detail, "year", [1999_i32]);
    let runs = measured(clip(roads, "13 - X")).geometry();
    assert_eq!(names(&runs, Domain::Primitive), ["primtype", "road", "run", "length"]);
    assert_eq!(texts(&runs, Domain::Primitive, "road"), ["a", "b"]);
    assert_eq!(values::<u32>(&runs, "seed")[3], combine(&[Trial::node_seed(), 2, 0]));
    assert_eq!(values_on::<i32>(&runs, Domain::Detail, "year"), [1999]);

    let gapped = clip(line(&[0.0, 1.0, 2.0, 3.0, 5.0]), "abs(X - 2) - 1");
    let long = measured(gapped).param("minLength", 2).geometry();
    assert_eq!(xs(&long), [3.0, 5.0]);
    assert_eq!(values_on::<i32>(&long, Domain::Primitive, "run"), [0]);
}

#[test]
fn a_hole_follows_its_outline_to_its_new_number() {
    let rings = row(&Vec::from_iter((0..12).map(|x| x as f32)))
        .polylines([0, 3, 6, 9].map(|first| [first, first + 1, first + 2, first]))
        .attribute(Domain::Primitive, "holeOf", [-1_i32, 0, -1, 2]);
    let runs = clip(rings, "X - 2.5").geometry();
    assert_eq!(values_on::<i32>(&runs, Domain::Primitive, "holeOf"), [-1, -1, 1]);
}

#[test]
fn nothing_left_still_has_every_column() {
    for trial in [on("pathClip", row(&[])), on("pathClip", square()).param("field", -1)] {
        let empty = measured(trial).geometry();
        assert_eq!((floats(&empty, "arc").len(), empty.primitives().len()), (0, 0));
        assert_eq!(names(&empty, Domain::Primitive), ["primtype", "run", "length"]);
    }
}

#[test]
fn fields_that_have_no_value_between_points_and_clashing_names_are_refused() {
    let path = || line(&[0.0, 2.0]);
    let cases = [
        (clip(path(), "index() - 0.5"), "`index` or `fraction`"),
        (clip(path(), "let({ along: fraction() }, along)"), "`index` or `fraction`"),
        (clip(path(), "1 / X"), "at element 0"),
        (clip(path(), "1 / (X - 1)"), "on polyline 0, at 0.5 of the way along segment 0"),
        (clip(row(&[0.0, 1.0]), "X"), "no polyline"),
        (measured(clip(path(), "X")).param("lengthAttr", "run"), "both \"run\""),
        (clip(path(), "X").param("runIndexAttr", "primtype"), "exists as string"),
        (clip(path(), "X").param("arcAttr", "P"), "exists as f32x3"),
    ];
    cases.into_iter().for_each(|(trial, cause)| assert_refused(trial, cause));
}

#[test]
fn a_field_that_is_bound_to_a_name_is_searched_and_probed_too() {
    let cook = |bound: &str| {
        let mut graph = Graph::from_json(
            r#"{ "formatVersion": 1, "seed": 1, "nodes": [
              { "id": "line", "type": "pointLine", "params": { "count": 2 } },
              { "id": "path", "type": "pointsToPath" },
              { "id": "wrap", "type": "subgraph", "subgraph": {
                "graph": { "formatVersion": 1, "seed": 0, "nodes": [
                  { "id": "clip", "type": "pathClip", "params": { "field": { "fn": "param", "name": "inside" } } }
                ] },
                "inputs": [{ "name": "in", "node": "clip", "pin": "in" }],
                "outputs": [{ "name": "out", "node": "clip", "pin": "out" }],
                "params": [{ "name": "inside", "targets": [], "description": "Where.", "default": 0 }] } }],
              "connections": [
                { "from": ["line", "out"], "to": ["path", "in"] },
                { "from": ["path", "out"], "to": ["wrap", "in"] }],
              "outputs": [{ "id": "wrap", "pin": "out", "name": "out" }] }"#,
        )
        .unwrap();
        graph.set("wrap.inside", Param::from(bound.parse::<Field>().unwrap())).unwrap();
        Engine::new().cook(&graph).map(|cooked| xs(cooked.geometry("out").unwrap()))
    };
    assert_eq!(cook(&format!("5 - {X}")).unwrap(), [0.0, 5.0]);
    assert!(cook("index()").unwrap_err().to_string().contains("`index` or `fraction`"));
}

/// A curved field of a point, with the tape's roundings.
const HOLLOW: &str = "X * X * X * X - 0.1";

fn hollow(point: Vec3) -> f64 {
    (point.x * point.x * point.x * point.x - 0.1).into()
}

/// The cut on one segment, searched for alone.
fn cut(from: Vec3, to: Vec3) -> Option<Vec3> {
    let at = |t: f64| (from.as_dvec3() + (to.as_dvec3() - from.as_dvec3()) * t).as_vec3();
    let mut ends = [(0.0, hollow(from)), (1.0, hollow(to))];
    ends.rotate_left(usize::from(hollow(from) < 0.0));
    let ([(mut x, mut fx), (mut y, mut fy)], mut halves) = (ends, false);
    for _ in 0..if fx == 0.0 { 0 } else { 64 } {
        let (secant, before) = (x + (y - x) * (fx / (fx - fy)), f64::abs(y - x));
        let t =
            if !halves && x.min(y) < secant && secant < x.max(y) { secant } else { 0.5 * (x + y) };
        let value = hollow(at(t));
        if value >= 0.0 {
            (x, fx) = (t, value)
        } else {
            (y, fy) = (t, value)
        }
        let after = (y - x).abs();
        if value == 0.0 || after <= 0.5_f64.powi(32) || after >= before {
            break;
        }
        halves = after > 0.5 * before;
    }
    (x != ends[0].0).then(|| at(x))
}

/// The runs of one walk, found by going along it. A closed run repeats its first point.
fn walked(walk: &[Vec3], is_closed: bool) -> Vec<Vec<Vec3>> {
    let (len, kept) = (walk.len(), |step: usize| hollow(walk[step]) >= 0.0);
    if is_closed && (0..len).all(kept) {
        return Vec::from_iter((len >= 2).then(|| [walk, &walk[..1]].concat()));
    }
    let before = |step: usize| (is_closed || step > 0).then_some((step + len - 1) % len);
    let after = |step: usize| (is_closed || step + 1 < len).then_some((step + 1) % len);
    let firsts = (0..len).filter(|&step| kept(step) && !before(step).is_some_and(kept));
    let run = |first: usize| {
        let steps = std::iter::successors(Some(first), |&step| after(step).filter(|&it| kept(it)));
        let last = steps.clone().last().unwrap();
        let entry = before(first).and_then(|outside| cut(walk[outside], walk[first]));
        let exit = after(last).and_then(|outside| cut(walk[last], walk[outside]));
        entry.into_iter().chain(steps.map(|step| walk[step])).chain(exit).collect::<Vec<_>>()
    };
    firsts.map(run).filter(|run| run.len() >= 2).collect()
}

fn runs_of(geometry: &Geometry) -> Vec<Vec<Vec3>> {
    let positions = values::<Vec3>(geometry, "P");
    geometry.primitives().map(|run| run.iter().map(|&p| positions[p as usize]).collect()).collect()
}

#[test]
fn all_crossings_at_once_give_the_runs_of_one_at_a_time() {
    let draw = |a: u32, b: u32| unit(combine(&[a, b])) as f32;
    let positions: Vec<_> = (0..999).map(|i| [draw(i, 0) * 2.4 - 1.2, 0.0, draw(i, 1)]).collect();
    let polyline = |line: u32| {
        let len = if line == 7 { 36_000 } else { 2 + line % 7 };
        let walk = (0..len).map(move |step| combine(&[line, step, 0]) % 999);
        walk.clone().chain(walk.take(line as usize % 2)).collect::<Vec<_>>()
    };
    let lines: Vec<_> = (0..600).map(polyline).chain([vec![5, 5]]).collect();
    let length = |run: &Vec<Vec3>| -> f64 {
        run.windows(2).map(|ends| ends[0].as_dvec3().distance(ends[1].as_dvec3())).sum()
    };
    let all = lines.iter().flat_map(|points| {
        let is_closed = points.first() == points.last();
        let walk = &points[..points.len() - usize::from(is_closed)];
        walked(&Vec::from_iter(walk.iter().map(|&p| positions[p as usize].into())), is_closed)
    });
    let expected: Vec<_> = all.filter(|run| length(run) >= 0.3).collect();

    let trial = measured(clip(cloud(&positions).polylines(&lines), HOLLOW));
    let runs = trial.param("minLength", 0.3).geometry();
    assert!(runs_of(&runs) == expected);
    let lengths = expected.iter().map(|run| length(run) as f32);
    assert!(values_on::<f32>(&runs, Domain::Primitive, "length").into_iter().eq(lengths));
}
