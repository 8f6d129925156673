//! Every node across sizes and shapes: it cooks, agrees with brute force, and does little more work
//! for each element of a large input than of a small one. Work is counted by the engine's own limit.

mod attributes;
mod searches;
mod sizes;

use pcg_engine::glam::{DVec3, Vec3};
use pcg_engine::hash::combine;
use pcg_engine::{
    Backend, Cooked, Domain, Element, Engine, Field, Geometry, GeometryBuilder, Graph, Item,
    Limits, Param, Result,
};

/// A graph of one node.
#[derive(Clone)]
struct Node(Graph);

impl Node {
    fn of(type_name: &str) -> Self {
        let mut graph = Graph::new(3);
        graph.add_node("node", type_name).unwrap();
        let pin = match type_name {
            "spawnInstances" => "instances",
            "splitLots" => "lots",
            _ => "out",
        };
        graph.add_output("out", ("node", pin)).unwrap();
        Self(graph)
    }

    #[track_caller]
    fn param(mut self, name: &str, value: impl Into<Param>) -> Self {
        self.0.set(&format!("node.{name}"), value).unwrap();
        self
    }

    #[track_caller]
    fn field(self, name: &str, text: &str) -> Self {
        self.param(name, text.parse::<Field>().unwrap())
    }

    fn input(self, pin: &str, geometry: &Geometry) -> Self {
        self.items(pin, vec![geometry.clone().into()])
    }

    fn items(mut self, pin: &str, items: Vec<Item>) -> Self {
        self.0.add_node(pin, "dataInput").unwrap();
        self.0.set(&format!("{pin}.items"), items).unwrap();
        self.0.connect((pin, "out"), ("node", pin)).unwrap();
        self
    }

    fn cook(&self, limits: Limits) -> Result<Cooked> {
        Engine::builder().backend(Backend::Cpu).limits(limits).build().cook(&self.0)
    }

    /// The result, which must take no more than so many steps.
    #[track_caller]
    fn within(&self, steps: usize) -> Geometry {
        let cooked = self.cook(Limits::default().with_work(steps as u64));
        cooked.unwrap().geometry("out").unwrap().clone()
    }

    #[track_caller]
    fn geometry(&self) -> Geometry {
        self.within(usize::MAX)
    }
}

/// A number in `[0, 1)`.
fn draw(seed: u32, element: usize) -> f32 {
    (combine(&[seed, element as u32]) >> 8) as f32 / (1 << 24) as f32
}

/// A point of the unit square in XZ.
fn on_square(seed: u32, element: usize) -> Vec3 {
    Vec3::new(draw(seed, element), 0.0, draw(!seed, element))
}

/// The point of the unit circle in XZ that is about this share of the way round.
fn on_circle(share: f64) -> Vec3 {
    let (half, slope) =
        if share < 0.5 { (1.0, 4.0 * share - 1.0) } else { (-1.0, 4.0 * share - 3.0) };
    (DVec3::new(1.0 - slope * slope, 0.0, 2.0 * slope) * (half / (1.0 + slope * slope))).as_vec3()
}

/// How points lie. Unless they coincide, neighbours are about a unit apart.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Scattered,
    Slanted,
    Ring,
    Coincident,
    Collinear,
    OneFarOutlier,
}

impl Shape {
    const ALL: [Self; 6] = [
        Self::Scattered,
        Self::Slanted,
        Self::Ring,
        Self::Coincident,
        Self::Collinear,
        Self::OneFarOutlier,
    ];

    fn points(self, len: usize) -> Vec<Vec3> {
        let place = |point: usize| match self {
            Self::OneFarOutlier if point == len / 2 => Vec3::new(3e6, 1e6, -2e6),
            Self::Scattered | Self::OneFarOutlier => on_square(1, point) * (len as f32).sqrt(),
            Self::Slanted => Vec3::new(0.6, 0.2, 0.6) * point as f32,
            Self::Ring => on_circle(point as f64 / len as f64) * len as f32 / 6.0,
            Self::Coincident => Vec3::new(2.0, 0.0, 3.0),
            Self::Collinear => Vec3::Z * 0.9 * point as f32,
        };
        (0..len).map(place).collect()
    }
}

/// Points that know their place in the list as `number`, and have distinct seeds.
fn numbered(points: &[Vec3]) -> GeometryBuilder {
    let numbers = 0..points.len() as u32;
    let cloud =
        Geometry::builder(points.to_vec()).attribute(Domain::Point, "seed", numbers.clone());
    cloud.attribute(Domain::Point, "number", numbers).standard_attributes()
}

fn cloud(points: &[Vec3]) -> Geometry {
    numbered(points).build().unwrap()
}

#[track_caller]
fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

/// A few of `len` elements to check by brute force, the first and last among them.
fn spot_checks(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(len / 6 + 1).chain(len.checked_sub(1))
}

fn squared(a: Vec3, b: Vec3) -> f64 {
    (a.as_dvec3() - b.as_dvec3()).length_squared()
}

/// The lowest of the nearest, or -1.
fn nearest(sources: &[Vec3], query: Vec3) -> i32 {
    let distances = sources.iter().map(|&source| squared(source, query)).zip(0..);
    distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(-1, |(_, source)| source)
}
