//! Polygons on the ground, for the nodes that work there. A ring's (x, y) stands for (x, -z).

use glam::DVec3;
use pcg_kernels::{hash, math};

use super::*;
use crate::nodes::trial::rounds;

/// Polylines on the ground.
pub fn lying(runs: &[Ring], closed: bool) -> GeometryBuilder {
    let lines = polylines(runs, closed).build().unwrap();
    let positions = runs.iter().flatten().map(|&[x, y]| Vec3::new(x, 0.0, -y));
    Geometry::builder(positions).polylines(lines.primitives())
}

/// Each polygon is an outline and then its holes. `polygon` numbers them.
pub fn plots(polygons: &[Vec<Ring>]) -> Geometry {
    let (mut links, mut numbers) = (Vec::new(), Vec::new());
    for (rings, number) in polygons.iter().zip(0_u32..) {
        let outline = links.len() as i32;
        links.extend((0..rings.len()).map(|ring| if ring == 0 { -1 } else { outline }));
        numbers.resize(links.len(), number);
    }
    let rings = lying(&polygons.concat(), true).attribute(Domain::Primitive, "holeOf", links);
    rings.attribute(Domain::Primitive, "polygon", numbers).build().unwrap()
}

pub fn plot(text: &str) -> Geometry {
    plots(&[parse(text)])
}

/// A vector of the world as x, -z and height.
pub fn flat(vector: Vec3) -> DVec3 {
    Vec3::new(vector.x, -vector.z, vector.y).as_dvec3()
}

/// The corners of each ring or triangle, [`flat`].
pub fn shapes(geometry: &Geometry) -> Vec<Vec<DVec3>> {
    let positions = positions(geometry);
    let shape = |points: &[u32]| {
        let walk = points.strip_suffix(&points[..1]).unwrap_or(points);
        walk.iter().map(|&point| flat(positions[point as usize])).collect()
    };
    geometry.primitives().map(shape).collect()
}

pub fn plan(shape: &[DVec3]) -> Ring {
    shape.iter().map(|corner| corner.truncate().as_vec2().into()).collect()
}

pub fn plans(geometry: &Geometry) -> Vec<Ring> {
    shapes(geometry).iter().map(|shape| plan(shape)).collect()
}

/// The primitives that came from each of so many [`plots`].
pub fn by_polygon(geometry: &Geometry, count: usize) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); count];
    for (primitive, number) in column::<u32>(geometry, "polygon").into_iter().enumerate() {
        groups[number as usize].push(primitive);
    }
    groups
}

pub fn distance(rings: &[Ring], spot: DVec2) -> f64 {
    let to_edge = |[from, to]: [DVec2; 2]| {
        let share = ((spot - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        spot.distance(from.lerp(to, share))
    };
    rings.iter().flat_map(edges).map(to_edge).fold(f64::INFINITY, f64::min)
}

pub fn perimeter(rings: &[Ring]) -> f64 {
    rings.iter().flat_map(edges).map(|[from, to]| from.distance(to)).sum()
}

/// The footprints of so many seeds for each round, in batches that are cooked together.
pub fn batches(each: u32) -> impl Iterator<Item = Vec<Footprint>> {
    const SIZE: u32 = 105;
    let seeds = rounds() * each;
    (0..seeds.div_ceil(SIZE)).map(move |batch| {
        (batch * SIZE..seeds.min((batch + 1) * SIZE)).flat_map(Footprint::all).collect()
    })
}

/// A random polygon some 80 across, often full of ties, and often turned and far from the origin.
pub struct Footprint {
    pub seed: u32,
    /// The outline runs counter-clockwise, and the holes clockwise.
    pub rings: Vec<Ring>,
    /// If all its edges are along or across one direction, that one.
    pub axis: Option<DVec2>,
    /// A length that covers the rounding of its corners.
    pub slack: f64,
}

fn draw(seed: u32, keys: [u32; 2]) -> f64 {
    hash::unit(hash::combine(&[seed, keys[0], keys[1]]))
}

fn heading(turns: f64) -> DVec2 {
    let angle = turns * std::f64::consts::TAU;
    DVec2::new(math::cos(angle), math::sin(angle))
}

impl Footprint {
    fn all(seed: u32) -> Vec<Self> {
        let step =
            |item, part, steps: f64| (draw(seed, [item, part]) * steps).floor() as f32 * 10.0;
        let count = 3 + (draw(seed, [0, 0]) * 12.0) as u32;
        let round = |corners: u32, radius: &dyn Fn(u32) -> f64| -> Ring {
            let corner = |it| heading(f64::from(it) / f64::from(corners)) * radius(it);
            (0..corners).map(|it| corner(it).as_vec2().into()).collect()
        };
        let parts: Vec<Ring> = match seed % 7 {
            0 | 1 => (1..count)
                .map(|it| {
                    let (x, y) = (step(it, 0, 6.0), step(it, 1, 6.0));
                    rectangle(x, y, x + 10.0 + step(it, 2, 4.0), y + 10.0 + step(it, 3, 3.0))
                })
                .collect(),
            2 => (0..49)
                .filter(|&it| draw(seed, [it, 0]) < 0.7)
                .map(|it| [it % 7, it / 7].map(|it| it as f32 * 10.0))
                .map(|[x, y]| rectangle(x, y, x + 10.0, y + 10.0))
                .collect(),
            3 => {
                let corner = |it, corner: u32| [step(it, corner, 8.0), step(it, corner + 3, 8.0)];
                (0..count / 2).map(|it| (0..3).map(|at| corner(it, at)).collect()).collect()
            }
            4 => vec![round(count * (1 + seed / 7 % 3 * 4), &|_| 40.0)],
            5 => vec![round(2 * count, &|it| [40.0, 20.0][it as usize % 2])],
            _ => vec![round(3 * count, &|it| 15.0 + 25.0 * draw(seed, [it, 1]))],
        };
        let merged = dissolve(outlines(&parts)).geometry();
        let axis = [DVec2::X, heading(draw(seed, [0, 9])), heading(0.125)][seed as usize % 3];
        let offset = [0.0, 0.0, 300.0, 4000.0, -7000.0][seed as usize % 5];
        let place = |at: DVec2| (axis.rotate(at) + offset).as_vec2().to_array();
        let mut found: Vec<Self> = Vec::new();
        for (ring, link) in rings(&merged).iter().zip(column::<i32>(&merged, "holeOf")) {
            // Every other one has a straight corner in each edge.
            let shares = if seed.is_multiple_of(2) { &[0.0][..] } else { &[0.0, 0.5] };
            let corners =
                edges(ring).flat_map(|[a, b]| shares.iter().map(move |&it| a.lerp(b, it)));
            if link < 0 {
                let (axis, slack) = ((seed % 7 < 3).then_some(axis), 2e-3 + offset.abs() * 3e-6);
                found.push(Self { seed, rings: Vec::new(), axis, slack });
            }
            found.last_mut().unwrap().rings.push(corners.map(place).collect());
        }
        found
    }

    pub fn geometry(batch: &[Self]) -> Geometry {
        let rings = |it: &Self| {
            let mut rings = it.rings.clone();
            rings.iter_mut().filter(|_| it.seed % 4 == 1).for_each(|ring| ring.reverse());
            rings
        };
        plots(&batch.iter().map(rings).collect::<Vec<_>>())
    }

    pub fn area(&self) -> f64 {
        self.rings.iter().map(ring_area).sum()
    }

    /// Checks that some rings have its area, and cover random spots as often as it does.
    #[track_caller]
    pub fn assert_tiled_by(&self, tiles: &[Ring]) {
        let (seed, area) = (self.seed, tiles.iter().map(ring_area).sum::<f64>());
        let slack = self.slack * perimeter(&self.rings) / 4.0;
        assert!((area - self.area()).abs() < slack, "seed {seed}: {area}, {}", self.area());
        for spot in self.spots().filter(|&spot| distance(tiles, spot) > self.slack) {
            let covers: i32 = tiles.iter().map(|it| winding(it, spot)).sum();
            let is_simple = tiles
                .iter()
                .all(|it| winding(it, spot) >= 0 || it.len() > 3 || ring_area(it) < -1.0);
            assert!(covers == layers(&self.rings, spot) && is_simple, "seed {seed} at {spot}");
        }
    }

    /// Random spots in its box.
    pub fn spots(&self) -> impl Iterator<Item = DVec2> {
        let corners = || edges(&self.rings[0]).map(|[corner, _]| corner);
        let (low, high) =
            (corners().reduce(DVec2::min).unwrap(), corners().reduce(DVec2::max).unwrap());
        (0..16).map(move |it| {
            low + (high - low) * DVec2::from([7, 8].map(|axis| draw(self.seed, [it, axis])))
        })
    }
}

/// The sides of some triangles that no other has the other way round. Points count by position.
pub fn border<'a>(triangles: impl Iterator<Item = &'a Vec<DVec3>>) -> Vec<[DVec3; 2]> {
    let mut open = std::collections::BTreeMap::<_, Vec<_>>::new();
    let key = |ends: [DVec3; 2]| ends.map(|end| end.to_array().map(|it| (it + 0.0).to_bits()));
    let sides = triangles.flat_map(|it| (0..3).map(|at| [it[at], it[(at + 1) % 3]]));
    for [from, to] in sides.filter(|[from, to]| from != to) {
        if open.get_mut(&key([to, from])).and_then(Vec::pop).is_none() {
            open.entry(key([from, to])).or_default().push([from, to]);
        }
    }
    open.into_values().flatten().collect()
}

#[test]
fn what_has_no_inside_warns_and_nothing_gives_nothing() {
    let path = parse("0,0 4,0 4,4");
    let bare = Geometry::builder([Vec3::ZERO, Vec3::ONE]).build().unwrap();
    let nothing = Geometry::builder([Vec3::ZERO; 0]).build().unwrap();
    let inputs =
        [(bare, 1), (lying(&path, false).build().unwrap(), 1), (outlines(&path), 1), (nothing, 0)];
    for (node, pin, name) in [
        ("polygonsToMesh", "out", "uv"),
        ("roofPolygon", "out", "normal"),
        ("splitLots", "sites", "depth"),
    ] {
        for (input, warnings) in inputs.clone() {
            let cooked = Trial::of(node).input("in", input).cook().unwrap();
            let codes: Vec<_> = cooked.warnings().iter().map(|it| it.code()).collect();
            assert_eq!(codes, vec!["no-outlines"; warnings], "{node}");
            let result = cooked.geometry(pin).unwrap();
            assert!(result.points().is_empty() && names(result, Domain::Point).contains(&name));
        }
        assert_refuses(Trial::of(node).input("in", plot("0,0 4,0 4,NaN 0,4")), "not finite");
    }
}

#[test]
fn faces_are_read_as_closed_polylines_are() {
    let ring = parse("0,0 60,0 60,40 30,30 0,40");
    let corners = ring[0].iter().map(|&[x, y]| Vec3::new(x, 0.0, -y));
    let face = Geometry::builder(corners).polygons([[0, 1, 2, 3, 4]]).build().unwrap();
    for node in ["polygonsToMesh", "roofPolygon", "splitLots"] {
        let digest = |input| Trial::of(node).input("in", input).cook().unwrap().digest();
        assert_eq!(digest(face.clone()), digest(lying(&ring, true).build().unwrap()));
    }
}
