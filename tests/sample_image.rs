//! `sampleImage`, on pixels that the host supplies.

use pcg_engine::glam::Vec3;
use pcg_engine::{Cooked, Engine, Geometry, Graph, Image, Item};

/// Samples `image` at these x and z, with params as `name=text`.
fn graph(image: Image, places: &[[f32; 2]], params: &[&str]) -> Graph {
    let points = Geometry::builder(places.iter().map(|&[x, z]| Vec3::new(x, -1.0, z)));
    let mut graph = Graph::new(1);
    graph.add_node("points", "dataInput").unwrap();
    graph.add_node("image", "sampleImage").unwrap();
    graph.connect(("points", "out"), ("image", "in")).unwrap();
    graph.add_output("out", ("image", "out")).unwrap();
    graph.set("points.items", Item::from(points.build().unwrap())).unwrap();
    graph.set("image.path", "map").unwrap();
    graph.set_image("map", image);
    for (name, value) in params.iter().map(|param| param.split_once('=').unwrap()) {
        graph.set_text(&format!("image.{name}"), value).unwrap();
    }
    graph
}

fn read<T: pcg_engine::Element>(cooked: &Cooked, name: &str) -> Vec<T> {
    cooked.geometry("out").unwrap().points().iter(name).unwrap().collect()
}

fn values(image: Image, places: &[[f32; 2]], params: &[&str]) -> Vec<f32> {
    read(&Engine::new().cook(&graph(image, places, params)).unwrap(), "density")
}

/// 0, 1, 2 in the top row and 10, 11, 12 in the bottom one.
fn steps() -> Image {
    Image::from_f32(3, 2, vec![0.0, 1.0, 2.0, 10.0, 11.0, 12.0]).unwrap()
}

#[test]
fn the_corner_pixels_lie_on_the_corners_of_the_rectangle() {
    let places = [[10.0, 20.0], [14.0, 20.0], [10.0, 22.0], [14.0, 22.0], [11.0, 21.0]];
    let bounds = ["boundsMin=[10,0,20]", "boundsMax=[14,1,22]"];
    assert_eq!(values(steps(), &places, &bounds), [0.0, 2.0, 10.0, 12.0, 5.5]);
    let flipped = ["boundsMin=[10,0,22]", "boundsMax=[14,1,20]"];
    assert_eq!(values(steps(), &places[..2], &flipped), [10.0, 12.0]);
}

#[test]
fn cells_tile_the_rectangle() {
    let places = [[0.0, 0.0], [0.9, 0.9], [1.0, 0.5], [2.5, 1.5], [3.0, 2.0]];
    let cells = ["alignment=cells", "boundsMax=[3,1,2]", "filter=nearest"];
    assert_eq!(values(steps(), &places, &cells), [0.0, 0.0, 1.0, 12.0, 12.0]);
    assert_eq!(values(steps(), &places[2..], &cells[..2]), [0.5, 12.0, 12.0]);
}

#[test]
fn a_sixteen_bit_ramp_keeps_every_level() {
    let ramp = Image::from_u16(65536, 1, (0..=u16::MAX).collect()).unwrap();
    let places: Vec<_> = (0..=u16::MAX).map(|level| [f32::from(level), 0.0]).collect();
    let found = values(ramp, &places, &["boundsMax=[65535,1,1]"]);
    assert!(found.iter().map(|value| (value * 65535.0).round() as u16).eq(0..=u16::MAX));
}

#[test]
fn what_lies_outside_is_a_param() {
    let places = [[-0.5, 0.0], [2.0, 0.0], [2.5, 0.0], [f32::NAN, 0.0]];
    let outside = |mode| values(steps(), &places, &["boundsMax=[2,1,1]", "outsideValue=7", mode]);
    assert_eq!(outside("outside=clamp"), [0.0, 2.0, 2.0, 7.0]);
    assert_eq!(outside("outside=repeat"), [1.5, 2.0, 0.5, 7.0]);
    assert_eq!(outside("outside=mirror"), [0.5, 2.0, 1.5, 7.0]);
    assert_eq!(outside("outside=constant"), [7.0, 2.0, 7.0, 7.0]);
    let tiled = ["boundsMax=[3,1,2]", "alignment=cells", "outside=repeat"];
    assert_eq!(values(steps(), &[[3.0, 0.5], [-0.5, 0.5]], &tiled), [1.0, 2.0]);
}

#[test]
fn a_slope_has_one_normal_right_to_its_edges() {
    let places = [[0.0, 0.0], [1.3, 4.0], [4.0, 10.0]];
    let params = ["boundsMin=[0,5,0]", "boundsMax=[4,7,10]", "setHeight=true", "normalAttr=normal"];
    let cooked = Engine::new().cook(&graph(steps(), &places, &params)).unwrap();
    let positions: Vec<Vec3> = read(&cooked, "P");
    assert_eq!(
        [positions[0], positions[2]],
        [Vec3::new(0.0, 5.0, 0.0), Vec3::new(4.0, 29.0, 10.0)]
    );
    for normal in read::<Vec3>(&cooked, "normal") {
        assert!(normal.abs_diff_eq(Vec3::new(-1.0, 1.0, -2.0).normalize(), 1e-6), "{normal}");
    }
}

#[test]
fn channels_are_chosen_by_letter() {
    let pixel = || Image::from_u8(1, 1, vec![255, 51, 0]).unwrap();
    assert_eq!(values(pixel(), &[[0.5, 0.5]], &["channel=g"]), [0.2]);
    let cooked = Engine::new().cook(&graph(pixel(), &[[0.5, 0.5]], &["channel=rgba"])).unwrap();
    assert_eq!(read::<[f32; 4]>(&cooked, "density"), [[1.0, 0.2, 0.0, 1.0]]);
}

#[test]
fn a_session_recooks_when_the_pixels_change_and_only_then() {
    let mut session = Engine::new().session(graph(steps(), &[[0.0, 0.0]], &[]));
    session.cook().unwrap();
    session.graph_mut().set_image("map", steps());
    assert_eq!(session.cook().unwrap().nodes_cooked(), 0);
    session.graph_mut().set_image("map", Image::from_u8(1, 1, vec![255]).unwrap());
    assert_eq!(read::<f32>(&session.cook().unwrap(), "density"), [1.0]);
}

#[test]
fn a_loop_reads_the_image_that_its_wrapper_names() {
    let mut graph = graph(steps(), &[[1.0, 1.0]], &[]);
    let body = r#"{
        "graph": {"formatVersion": 1, "seed": 0, "nodes": [{"id": "inner", "type": "sampleImage"}]},
        "inputs": [{"name": "each", "node": "inner", "pin": "in"}],
        "outputs": [{"name": "out", "node": "inner", "pin": "out"}],
        "params": [{"name": "file", "description": "The image.", "default": "other",
                    "targets": [{"node": "inner", "param": "path"}]}]}"#;
    graph.add_wrapper("loop", body).unwrap();
    graph.connect(("points", "out"), ("loop", "each")).unwrap();
    graph.add_output("looped", ("loop", "out")).unwrap();
    let mut session = Engine::new().session(graph);
    for value in [3.0, 4.0] {
        session.graph_mut().set_image("other", Image::from_f32(1, 1, vec![value]).unwrap());
        let cooked = session.cook().unwrap();
        let points = cooked.geometry("looped").unwrap().points();
        assert!(points.iter::<f32>("density").unwrap().eq([value]));
    }
}

#[test]
fn pixels_that_do_not_fit_their_size_are_refused() {
    for (width, samples) in [(2, 3), (0, 0), (1, 5), (usize::MAX, 4)] {
        assert!(Image::from_u8(width, 1, vec![0; samples]).is_err());
    }
}

/// A slope of 1 for each column, with one hole in the middle of its 7 × 3 pixels.
fn holed(hole: f32) -> Image {
    let value = |pixel: usize| if pixel == 10 { hole } else { (pixel % 7) as f32 };
    Image::from_f32(7, 3, (0..21).map(value).collect()).unwrap()
}

const OVER_HOLED: &str = "boundsMax=[6,1,2]";

#[test]
fn the_first_point_that_reads_no_data_is_refused_on_any_number_of_threads() {
    let mut places = vec![[2.0, 1.0]; 50_000];
    (places[20_000], places[49_000]) = ([3.75, 0.5], [3.0, 1.0]);
    for (hole, threads) in [(f32::NAN, 1), (f32::INFINITY, 2), (f32::NEG_INFINITY, 4)] {
        let engine = Engine::builder().threads(threads).build();
        let error = engine.cook(&graph(holed(hole), &places, &[OVER_HOLED])).unwrap_err();
        let cause =
            r#""map" has no data at column 3, row 1, which point 20000 at x 3.75, z 0.5 reads"#;
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_hole_reaches_as_far_as_its_weight_does() {
    let beside = [[2.0, 1.0], [4.0, 1.0], [3.5, 0.0], [3.0, 2.0]];
    assert_eq!(values(holed(f32::NAN), &beside, &[OVER_HOLED]), [2.0, 4.0, 3.5, 3.0]);
    assert_eq!(values(holed(f32::NAN), &[[2.4, 1.0]], &[OVER_HOLED, "filter=nearest"]), [2.0]);
    let normals = graph(holed(f32::NAN), &beside, &[OVER_HOLED, "normalAttr=normal"]);
    assert!(Engine::new().cook(&normals).unwrap_err().to_string().contains("point 0 at x 2"));
    // 1 / 49 × 49 is just under 1.
    let row = Image::from_f32(50, 1, [vec![f32::NAN], vec![5.0; 49]].concat()).unwrap();
    assert_eq!(values(row, &[[1.0, 0.0]], &["boundsMax=[49,1,1]"]), [5.0]);
}

#[test]
fn holes_are_filled_or_their_points_marked() {
    let places = [[0.5, 1.0], [2.0, 1.0], [3.0, 1.0], [3.5, 1.0]];
    let cook = |hole, policy| {
        let params = [
            OVER_HOLED,
            "setHeight=true",
            "normalAttr=normal",
            "fillValue=9",
            "noDataValues=[-50]",
            policy,
        ];
        let cooked = Engine::new().cook(&graph(holed(hole), &places, &params)).unwrap();
        let heights: Vec<_> = read::<Vec3>(&cooked, "P").iter().map(|it| it.y).collect();
        (cooked, heights)
    };
    for hole in [f32::NAN, -50.0] {
        let (filled, heights) = cook(hole, "noData=fill");
        assert_eq!(heights, [0.5, 2.0, 9.0, 6.5]);
        assert_eq!(filled.digest(), cook(9.0, "noData=error").0.digest());

        let (marked, heights) = cook(hole, "noData=mark");
        assert_eq!(heights, [0.5, -1.0, -1.0, -1.0]);
        assert_eq!(read::<bool>(&marked, "noData"), [false, true, true, true]);
        assert_eq!(read::<f32>(&marked, "density"), [0.5, 9.0, 9.0, 9.0]);
        assert_eq!(read::<Vec3>(&marked, "normal")[1..], [Vec3::Y; 3]);
    }
}

#[test]
fn a_height_beyond_f32_is_refused() {
    let graph = graph(holed(f32::MIN), &[[3.0, 1.0]], &["boundsMax=[6,100,2]", "setHeight=true"]);
    assert!(Engine::new().cook(&graph).unwrap_err().to_string().contains("too large for f32"));
}

#[test]
fn samples_are_read_as_stored_and_by_band() {
    let pixel = || Image::from_u16(1, 1, vec![1850, 7]).unwrap();
    assert_eq!(values(pixel(), &[[0.5, 0.5]], &["values=stored"]), [1850.0]);
    assert_eq!(values(pixel(), &[[0.5, 0.5]], &["values=scaled", "band=2"]), [7.0]);
    let error = Engine::new().cook(&graph(pixel(), &[[0.5, 0.5]], &["band=3"])).unwrap_err();
    assert!(error.to_string().contains(r#""band" is 3, but "map" has only 2"#), "{error}");
}
