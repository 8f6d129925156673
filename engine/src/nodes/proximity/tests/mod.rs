//! The samplers of paths and areas against brute force, and what pressed ground promises.

mod paths;
mod polygons;
mod press;
mod press_properties;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use pcg_kernels::hash::combine;

use crate::nodes::trial::{Trial, rounds};
use crate::{Element, Geometry, GeometryBuilder};

/// Seeded numbers.
struct Dice(u32);

impl Dice {
    /// One for each round.
    fn rounds(each: u32) -> impl Iterator<Item = (u32, Self)> {
        (0..rounds() * each).map(|round| (round, Self(combine(&[round]))))
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.0 = combine(&[self.0, 1]);
        self.0 % bound
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32
    }

    fn within(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-reach, reach)))
    }
}

/// Runs of corners, written as `x,z x,y,z; …`.
fn parse(text: &str) -> Vec<Vec<Vec3>> {
    let corner =
        |text: &str| match text.split(',').map(|it| it.parse().unwrap()).collect::<Vec<_>>()[..] {
            [x, z] => Vec3::new(x, 0.0, z),
            ref all => Vec3::from_slice(all),
        };
    text.split(';').map(|run| run.split_whitespace().map(corner).collect()).collect()
}

fn numbered(runs: &[Vec<Vec3>], closed: bool) -> (GeometryBuilder, Vec<Vec<u32>>) {
    let mut next = 0;
    let points = |run: &Vec<Vec3>| {
        let first = next;
        next += run.len() as u32;
        (first..next).chain(closed.then_some(first)).collect()
    };
    (Geometry::builder(runs.concat()), runs.iter().map(points).collect())
}

fn lines(runs: &[Vec<Vec3>], closed: bool) -> GeometryBuilder {
    let (builder, points) = numbered(runs, closed);
    builder.polylines(points)
}

fn faces(runs: &[Vec<Vec3>]) -> GeometryBuilder {
    let (builder, points) = numbered(runs, false);
    builder.polygons(points)
}

fn trial(type_name: &str, points: &[Vec3], source: GeometryBuilder) -> Trial {
    let points = Geometry::builder(points.iter().copied()).build().unwrap();
    Trial::of(type_name).input("in", points).input("source", source.build().unwrap())
}

#[track_caller]
fn read<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

fn warnings(trial: &Trial) -> Vec<String> {
    trial.cook().unwrap().warnings().iter().map(|warning| warning.code().to_owned()).collect()
}

fn plan(point: Vec3) -> DVec2 {
    point.xz().as_dvec2()
}

fn segment_distance(from: DVec3, to: DVec3, point: DVec3) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-300);
    from.lerp(to, share.clamp(0.0, 1.0)).distance(point)
}

#[test]
fn points_that_are_far_from_everything_are_not_searched_for() {
    let points =
        Vec::from_iter((0..1 << 14).map(|k| Vec3::new((k % 128) as f32, 0.0, (k / 128) as f32)));
    let rings = parse("-9,-9 200,-9 200,200 -9,200; 2,2 4,2 4,4");
    let limits = [
        ("sampleNearestPath", "maxDistance"),
        ("samplePolygon", "maxDistance"),
        ("pressGround", "shoulder"),
    ];
    for (node, limit) in limits {
        let source = lines(&rings, true).attribute(crate::Domain::Primitive, "holeOf", [-1, 0]);
        let trial = trial(node, &points, source).param(limit, 2);
        let cooked = trial.limits(crate::Limits::default().with_work(points.len() as u64)).cook();
        assert!(cooked.is_ok(), "{node}: {:?}", cooked.err());
    }
}

#[test]
fn each_declares_how_far_it_looks_across_the_ground() {
    let reach = |node: &str, params: &[(&str, f64)]| {
        let mut graph = crate::Graph::new(7);
        graph.add_node("node", node).unwrap();
        params.iter().for_each(|&(name, it)| graph.set(&format!("node.{name}"), it).unwrap());
        let node_type = crate::nodes::built_in().find(|it| it.name == node).unwrap();
        match node_type.operator(&graph.nodes[0].values).reach().sight {
            crate::nodes::Sight::Near { pin: "source", width, .. } => width.most[0],
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(reach("sampleNearestPath", &[("maxDistance", 5.0)]), 5.0);
    assert_eq!(reach("samplePolygon", &[("maxDistance", 5.0)]), f64::INFINITY);
    assert_eq!(reach("pressGround", &[("margin", 2.0)]), 12.0);
    assert_eq!(reach("pressGround", &[]), f64::INFINITY);
}
