//! What a box keeps of an item, against brute force.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use pcg_kernels::Exec;
use pcg_kernels::crop::Options;
use pcg_kernels::hash::combine;
use pcg_kernels::spatial::Aabb;

use super::*;
use crate::nodes::trial::rounds;
use crate::{Domain, Geometry, Item, Value};

/// Seeded numbers.
pub(super) struct Dice(pub u32);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = combine(&[self.0, 1]);
        self.0 % bound
    }

    fn within(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| reach * (self.below(1 << 16) as f32 / 32768.0 - 1.0)))
    }

    /// Walks and rings of all sizes. Some walks keep to a grid, and so meet themselves.
    pub fn shapes(&mut self, count: usize) -> Vec<Vec<Vec3>> {
        let shape = |_| {
            let (start, size) = (self.within(40.0), [0.5, 4.0, 30.0][self.below(3) as usize]);
            let (len, kind, mut at) = ([3, 7, 70][self.below(3) as usize], self.below(4), start);
            let corner = |rank: usize| {
                let way =
                    DVec2::from_angle(rank as f64 / len as f64 * std::f64::consts::TAU).as_vec2();
                at = match kind {
                    0 => start + way.extend(0.0).xzy() * (size + self.within(size / 2.0).x),
                    1 => (at / 4.0 + self.within(1.4)).round() * 4.0,
                    _ => at + self.within(size) * if self.below(4) == 0 { 0.01 } else { 1.0 },
                };
                at
            };
            let mut corners: Vec<_> = (0..len).map(corner).collect();
            corners.extend((kind == 0).then_some(corners[0]));
            corners
        };
        (0..count).map(shape).collect()
    }
}

/// Polylines, each with a `name` of its own, and `loose` points after them.
pub(super) fn lines(shapes: &[Vec<Vec3>], loose: &[Vec3]) -> Item {
    let mut next = 0;
    let points = shapes.iter().map(|shape| {
        next += shape.len() as u32;
        Vec::from_iter(next - shape.len() as u32..next)
    });
    let all = [&shapes.concat(), loose].concat();
    let lines = Geometry::builder(all.iter().copied())
        .polylines(points.collect::<Vec<_>>())
        .attribute(Domain::Point, "width", all.iter().map(|it| 1.0 + it.x.abs() % 3.0))
        .text_attribute(Domain::Primitive, "name", shapes.iter().map(|it| it[0].to_string()));
    lines.build().unwrap().into()
}

const FLAT: Options = Options {
    is_flat: true,
    cuts_loops: false,
    keeps_arcs: false,
    keeps_joints: false,
    keeps_crossings: false,
    is_edits: false,
};

fn part(item: &Item, options: Options, mut bounds: Aabb) -> Item {
    if options.is_flat {
        (bounds.min.y, bounds.max.y) = (f64::NEG_INFINITY, f64::INFINITY);
    }
    item.part(&Exec::inline(), options, bounds, 0.0).unwrap().item
}

fn positions(item: &Item) -> Vec<Vec3> {
    item.as_geometry().unwrap().points().iter("P").unwrap().collect()
}

fn shapes_of(item: &Item) -> Vec<Vec<Vec3>> {
    let (positions, primitives) = (positions(item), item.as_geometry().unwrap().primitives());
    primitives.map(|points| points.iter().map(|&it| positions[it as usize]).collect()).collect()
}

fn goes_round(ring: &[Vec3], place: DVec3) -> bool {
    let way = |corner: Vec3| corner.xz().as_dvec2() - place.xz();
    ring.windows(2).map(|it| way(it[0]).angle_to(way(it[1]))).sum::<f64>().abs() > 3.0
}

#[test]
fn a_part_is_what_touches_the_box_and_owes_nothing_to_the_rest() {
    let (mut cut, mut held) = (0, 0);
    for round in 0..12 * rounds() {
        let mut dice = Dice(round);
        let mut shapes = dice.shapes(30);
        // A run of one of these may have to go on, so as not to pass for an area.
        shapes.retain(|shape| shape[0].x.fract() != 0.0);
        let loose = Vec::from_iter((0..200).map(|_| dice.within(50.0)));
        let options = Options { is_flat: round % 3 > 0, cuts_loops: round % 3 < 2, ..FLAT };
        let whole = lines(&shapes, &loose);
        for _ in 0..10 {
            let bounds =
                Aabb::at(dice.within(40.0).as_dvec3()).grown(1.0 + f64::from(dice.below(9)));
            let found = part(&whole, options, bounds);
            let level = |it: &Vec3| match options.is_flat {
                true => it.as_dvec3().with_y(bounds.min.y + 0.5),
                false => it.as_dvec3(),
            };
            let touches = |it: &[Vec3]| {
                bounds.entry(level(&it[0]), level(&it[1]) - level(&it[0]), 1.0).is_some()
            };
            let mut expected = Vec::new();
            for shape in &shapes {
                let kept = Vec::from_iter(shape.windows(2).map(touches));
                if !options.cuts_loops && shape.first() == shape.last() {
                    let holds = !kept.contains(&true) && goes_round(shape, bounds.min);
                    held += usize::from(holds);
                    expected.extend((holds || kept.contains(&true)).then(|| shape.clone()));
                    continue;
                }
                let mut first = 0;
                for run in kept.chunk_by(|a, b| a == b) {
                    expected.extend(run[0].then(|| shape[first..=first + run.len()].to_vec()));
                    (first, cut) = (first + run.len(), cut + usize::from(first > 0));
                }
            }
            assert_eq!(shapes_of(&found), expected, "round {round}");
            let near =
                Vec::from_iter(loose.iter().copied().filter(|it| bounds.contains(level(it))));
            assert!(positions(&found).ends_with(&near), "round {round}");

            let is_kept = |shape: &&Vec<Vec3>| expected.iter().any(|run| shape.contains(&run[0]));
            let mut others = vec![vec![Vec3::splat(900.0), Vec3::splat(990.0)]];
            others.extend(shapes.iter().filter(is_kept).cloned());
            let again = part(&lines(&others, &near), options, bounds);
            assert_eq!(again.content_key(), found.content_key(), "round {round}");
        }
    }
    assert!(cut > 0 && held > 0, "{cut} and {held}");
}

const HERE: Aabb = Aabb { min: DVec3::ZERO, max: DVec3::splat(10.0) };

fn square(x: f32, z: f32, size: f32) -> [Vec3; 4] {
    [[0.0, 0.0], [size, 0.0], [size, size], [0.0, size]].map(|[u, v]| Vec3::new(x + u, 0.0, z + v))
}

#[test]
fn holes_go_with_their_outline_and_are_renumbered() {
    let squares = [square(500.0, 0.0, 9.0), square(80.0, 80.0, 5.0), square(-5.0, -5.0, 99.0)];
    let faces = Geometry::builder(squares.concat())
        .polygons([[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]])
        .attribute(Domain::Primitive, "holeOf", [-1, 2, -1]);
    let found = part(&faces.build().unwrap().into(), FLAT, HERE);
    assert_eq!(shapes_of(&found), squares[1..]);
    let marks = found.as_geometry().unwrap().attributes(Domain::Primitive).iter("holeOf");
    assert_eq!(marks.unwrap().collect::<Vec<i32>>(), [1, -1]);
}

#[test]
fn what_has_no_place_goes_everywhere_and_an_empty_part_keeps_its_attributes() {
    let far = vec![Vec3::splat(50.0), Vec3::splat(60.0)];
    assert_eq!(
        positions(&part(&lines(std::slice::from_ref(&far), &[Vec3::NAN]), FLAT, HERE)).len(),
        1
    );
    let empty = part(&lines(&[far], &[]).with_tags(["roads"]), FLAT, HERE);
    let planar = empty.as_geometry().unwrap().planar();
    assert!(planar.is_emptied() && planar.points().get("width").is_some());
    assert!(planar[Domain::Primitive].get("name").is_some() && empty.tags() == ["roads"]);
    let value = Item::from(Value::Number(2.0));
    assert_eq!(part(&value, FLAT, HERE).revision(), value.revision());
}

#[test]
fn instances_go_by_position_and_keep_their_ids() {
    let mut graph = chain(&[("in:dataInput", ""), ("name:assignId", "")]);
    graph.add_node("spawn", "spawnInstances").unwrap();
    graph.set("spawn.assetId", "tree").unwrap();
    graph.set("spawn.assetAttr", "kind").unwrap();
    graph.connect(("name", "out"), ("spawn", "in")).unwrap();
    graph.add_output("things", ("spawn", "instances")).unwrap();
    let mut spawned = |things: &[(f32, &str)]| {
        let points = Geometry::builder(things.iter().map(|it| Vec3::splat(it.0)));
        let points = points.text_attribute(Domain::Point, "kind", things.iter().map(|it| it.1));
        graph.set("in.items", Item::from(points.standard_attributes().build().unwrap())).unwrap();
        engine(1).cook(&graph).unwrap().output("things").unwrap()[0].clone()
    };
    let found =
        part(&spawned(&[(50.0, "elm"), (70.0, "oak"), (3.0, "oak"), (10.0, "oak")]), FLAT, HERE);
    let expected = spawned(&[(3.0, "oak"), (10.0, "oak")]);
    let digest = |item: &Item| crate::data::digest([("", std::slice::from_ref(item))].into_iter());
    assert_eq!(digest(&found), digest(&expected));
    assert!(found.as_instances().unwrap()[0].ids().is_some());
}
