//! `pathPointAt`, `pointScatterOnPath` and `transferAlongPath`.

use super::*;

#[test]
fn points_slide_along_the_path_as_it_was_and_stop_at_its_ends() {
    let trial = on("pathPointAt", elbow()).param("mode", "distance");
    let output = trial.field("parameter", "9 - index() * 5").geometry();
    assert_eq!(vectors(&output, "P"), [[3.0, 0.0, 4.0], [3.0, 0.0, 1.0], [0.0; 3]]);
    assert_eq!(vectors(&output, "tangent"), [[0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    assert_eq!(floats(&output, "curveU"), [1.0, 4.0 / 7.0, 0.0]);
}

#[test]
fn the_last_polyline_with_a_length_moves_a_shared_point() {
    let input = row(&[0.0, 2.0, 10.0, 2.0, 99.0]).polylines([[0, 1], [1, 2], [1, 3]]);
    let output = on("pathPointAt", input).geometry();
    assert_eq!(xs(&output), [1.0, 6.0, 6.0, 2.0, 99.0]);
    assert_eq!(floats(&output, "curveU"), [0.5, 0.5, 0.5, 0.0, 0.0]);
    let apart = row(&[0.0, 2.0, 7.0, 7.0]).polylines([[0, 1], [2, 3]]);
    assert_eq!(xs(&on("pathPointAt", apart).geometry()), [1.0, 1.0, 7.0, 7.0]);
}

fn scatter(path: GeometryBuilder) -> Trial {
    Trial::of("pointScatterOnPath").input("path", item(path))
}

#[test]
fn each_polyline_gets_its_rounded_count_at_the_arcs_it_reports() {
    let output = scatter(two_roads()).field("count", "index() + 0.5").geometry();
    assert_eq!(texts(&output, Domain::Point, "road"), ["a", "a", "b", "b", "b"]);
    assert_eq!(names(&output, Domain::Point)[8..], ["station", "road"]);
    let starts = [0.0, 0.0, 10.0, 10.0, 10.0];
    for ((x, station), start) in xs(&output).into_iter().zip(floats(&output, "station")).zip(starts)
    {
        assert!((x - start - station).abs() < 1e-5, "{x} at {station}");
    }
    assert!(scatter(two_roads()).field("count", "0 - index()").geometry().points().is_empty());
    assert_refused(scatter(elbow()).param("count", 1e30), "over the limit");
    assert_refused(scatter(elbow()).param("count", 1e300), "\"count\"");
    assert_refused(scatter(elbow()).param("arcAttr", ""), "is empty");
}

#[test]
fn points_scattered_on_a_long_path_lie_where_a_plain_search_puts_them() {
    let wander = Wander::new(5000);
    for count in [20, 20_000] {
        let output = scatter(wander.path()).param("count", count).geometry();
        for (position, station) in
            values::<Vec3>(&output, "P").into_iter().zip(floats(&output, "station"))
        {
            assert!(
                position.abs_diff_eq(wander.position(station.into()).into(), 2e-3),
                "{station}"
            );
        }
    }
}

fn transfer(path: GeometryBuilder, stations: &[f32]) -> Trial {
    let at = row(&vec![0.0; stations.len()]).attribute(Domain::Point, "station", stations.to_vec());
    Trial::of("transferAlongPath").input("path", item(path)).input("at", item(at))
}

#[test]
fn stations_go_round_a_closed_path_unless_told_to_stop() {
    let path = || square().attribute(Domain::Point, "height", [0, 10, 20, 30]);
    let stations = [1.0, -1.0, 11.0, 8.0];
    assert_eq!(floats(&transfer(path(), &stations).geometry(), "height"), [5.0, 15.0, 15.0, 0.0]);
    let clamped = transfer(path(), &stations).param("wrap", false).geometry();
    assert_eq!(floats(&clamped, "height"), [5.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_blended_direction_can_be_made_unit_again() {
    let path = elbow().attribute(Domain::Point, "side", [[6.0_f32, 0.0], [0.0, 8.0], [0.0, -8.0]]);
    let output = transfer(path, &[1.5, 5.0]).param("normalize", list(["side"])).geometry();
    assert_eq!(values::<[f32; 2]>(&output, "side"), [[0.6, 0.8], [0.0, 0.0]]);
}

#[test]
fn positions_read_from_a_long_path_are_those_of_a_plain_search() {
    let wander = Wander::new(30_000);
    for count in [20, 20_000] {
        let station = |index| (unit(combine(&[index])) * wander.length()) as f32;
        let stations: Vec<f32> = (0..count).map(station).collect();
        let output = transfer(wander.path(), &stations).param("attributes", list(["P"])).geometry();
        let expected: Vec<_> = stations.iter().map(|&arc| wander.position(arc.into())).collect();
        assert!(vectors(&output, "P") == expected, "{count} stations");
    }
}

#[test]
fn a_transfer_that_is_ambiguous_or_reads_nothing_is_refused() {
    let reading = |name| transfer(elbow(), &[1.0]).param("attributes", list([name]));
    assert_refused(transfer(two_roads(), &[1.0]), "has 2 polylines");
    assert_refused(transfer(elbow(), &[1.0]), "but the standard ones");
    assert_refused(transfer(elbow(), &[f32::NAN]).param("attributes", list(["P"])), "finite");
    assert_refused(reading("seed"), "exists as u32");
    assert_refused(reading("P").param("normalize", list(["P"])), "cannot be \"P\"");
    assert_refused(reading("P").param("normalize", list(["scale"])), "not among those read");
    assert_refused(reading("density").param("normalize", list(["density"])), "single number");
}
