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
