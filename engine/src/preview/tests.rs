//! Pictures of small scenes, and the placeholders.

use glam::{Vec3, vec3};

use super::{Canvas, Placeholder, View};
use crate::{Domain, Engine, Geometry, Graph, Item};

const SIDE: usize = 24;

fn view() -> View {
    View::new(SIDE as u32, SIDE as u32)
}

fn picture(view: &View, items: &[Item]) -> Vec<u8> {
    let canvas = Canvas::framing(&Engine::new(), view, items).unwrap();
    canvas.draw(items).unwrap();
    canvas.to_rgba().unwrap()
}

fn pixel(picture: &[u8], column: usize, row: usize) -> [u8; 4] {
    picture.as_chunks().0[row * SIDE + column]
}

/// A level square, as two triangles.
fn square(middle: Vec3, half: f32, color: Vec3) -> Item {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    Geometry::builder(corners.map(|[x, z]| middle + vec3(x, 0.0, z) * half))
        .polygons([[0, 1, 2, 3]])
        .attribute(Domain::Point, "color", [color; 4])
        .build()
        .unwrap()
        .into()
}

fn from_above() -> View {
    view().with_yaw(0.0).with_pitch(90.0)
}

#[test]
fn an_eye_on_the_ground_sees_what_is_ahead_and_the_ground_that_runs_behind_it() {
    let ground = square(Vec3::ZERO, 100.0, Vec3::Y);
    let mats =
        [(-4.0, Vec3::X), (4.0, Vec3::Z)].map(|(x, color)| square(vec3(x, 0.1, 0.0), 1.0, color));
    let items = [&[ground][..], &mats].concat();
    let strongest =
        |picture: &[u8], row| (0..3).max_by_key(|&it| pixel(picture, SIDE / 2, row)[it]);
    for (x, channel) in [(-4.0, 0), (4.0, 2)] {
        let view = view().with_eye(Vec3::Y * 2.0).with_focus(vec3(x, 0.1, 0.0));
        let seen = picture(&view, &items);
        assert_eq!([SIDE / 2, SIDE - 1].map(|row| strongest(&seen, row)), [Some(channel), Some(1)]);
    }
}

#[test]
fn the_notch_of_a_concave_polygon_stays_empty() {
    // An arrowhead, whose notch has the middle of the picture.
    let corners = [[-1.0, -1.0], [0.0, 1.0], [1.0, -1.0], [0.0, 0.7]];
    let shape = Geometry::builder(corners.map(|[x, z]| vec3(x, 0.0, z))).polygons([[0, 1, 2, 3]]);
    let shape = shape.attribute(Domain::Point, "color", [Vec3::X; 4]).build().unwrap();
    let seen = picture(&from_above(), &[shape.into()]);
    let is_red = |[red, green, ..]: [u8; 4]| u32::from(red) > u32::from(green) + 30;
    assert!(seen.as_chunks().0.iter().copied().any(is_red));
    assert!(!is_red(pixel(&seen, SIDE / 2, SIDE / 2)));
}

#[test]
fn the_nearer_surface_shows_in_its_own_colour_and_casts_a_shadow() {
    let ground = square(Vec3::ZERO, 1.0, Vec3::Y * 0.5);
    let open = picture(&from_above(), std::slice::from_ref(&ground));
    let covered = picture(&from_above(), &[square(Vec3::Y * 0.4, 0.3, Vec3::X * 0.5), ground]);
    assert!(matches!(pixel(&covered, 12, 12), [128..=255, 0, 0, 255]));
    // The sun is behind the camera and to its left.
    let (shaded, lit) = (pixel(&covered, 16, 10)[1], pixel(&covered, 5, 16)[1]);
    assert!(shaded + 30 < lit, "{shaded} {lit}");
    assert!((3..21).all(|at| pixel(&open, at, at) == pixel(&open, 12, 12)), "a crack or a blot");
}

#[test]
fn neither_the_order_of_drawing_nor_the_threads_change_the_picture() {
    let mut graph = Graph::new(3);
    graph.add_node("points", "pointScatterInBounds").unwrap();
    graph.set("points.count", 2500).unwrap();
    graph.set("points.boundsMax", [60, 1, 60]).unwrap();
    graph.add_node("spawn", "spawnInstances").unwrap();
    graph.connect(("points", "out"), ("spawn", "in")).unwrap();
    graph.add_output("boxes", ("spawn", "instances")).unwrap();
    let mut items = Engine::new().cook(&graph).unwrap().output("boxes").unwrap().to_vec();
    items.extend([Vec3::X, Vec3::Z].map(|color| square(vec3(30.0, 0.0, 30.0), 30.0, color)));

    let pictures = [1, 3].map(|threads| {
        let engine = Engine::builder().threads(threads).build();
        let canvas = Canvas::new(&engine, &view(), Vec3::ZERO, vec3(60.0, 1.0, 60.0)).unwrap();
        items.reverse();
        items.chunks(1).for_each(|item| canvas.draw(item).unwrap());
        canvas.to_rgba().unwrap()
    });
    assert_eq!(pictures[0], pictures[1]);
    assert_ne!(pictures[0], picture(&view(), &[]));
}

#[test]
fn positions_that_are_not_finite_are_passed_over() {
    let line = |extra: &[Vec3]| {
        let places = [&[Vec3::ZERO, Vec3::ONE], extra].concat();
        let path: Vec<u32> = (0..places.len() as u32).collect();
        Item::from(Geometry::builder(places).polylines([path]).build().unwrap())
    };
    let clean = picture(&view(), &[line(&[])]);
    assert_ne!(clean, picture(&view(), &[]));
    assert_eq!(clean, picture(&view(), &[line(&[Vec3::NAN, Vec3::INFINITY])]));
}

#[test]
fn a_lone_point_is_seen_wherever_it_is() {
    for place in [Vec3::ZERO, Vec3::splat(1e30), Vec3::MIN] {
        let items = [Item::from(Geometry::builder([place]).build().unwrap())];
        let [red, _, blue, _] = pixel(&picture(&view().with_point_radius(3.0), &items), 12, 12);
        assert!(red > blue + 60, "{place}");
    }
}

#[test]
fn a_view_that_cannot_be_taken_is_refused() {
    let views = [
        View::new(0, 4),
        View::new(4, u32::MAX),
        view().with_pitch(91.0),
        view().with_zoom(0.0),
        view().with_yaw(f32::NAN),
    ];
    for view in views {
        assert!(Canvas::framing(&Engine::new(), &view, &[]).is_err(), "{view:?}");
    }
}

#[test]
fn whole_words_of_an_id_choose_its_shape() {
    let shape = |id| Vec::from_iter(Placeholder::of(id).triangles().map(|(corners, _)| corners));
    for id in ["tallPine", "trees/PINE_02", "pines"] {
        assert_eq!(shape(id), shape("pine"), "{id}");
    }
    for id in ["spine", "street", "start", ""] {
        assert_eq!(shape(id).len(), 12, "{id}");
        assert!(shape(id).concat().iter().all(|corner| corner.abs() == Vec3::splat(0.5)));
    }
}

#[test]
fn every_placeholder_is_closed_and_faces_outward() {
    let ids = "box pine birch tree bush grass flower rock tower house lamp post tube rod panel knob star ball cone";
    for id in ids.split(' ') {
        let faces: Vec<_> = Placeholder::of(id).triangles().map(|(corners, _)| corners).collect();
        let edges: Vec<_> = faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])), "{id}");
        assert!(faces.iter().map(|[a, b, c]| a.dot(b.cross(*c))).sum::<f32>() > 0.0, "{id}");
    }
}
