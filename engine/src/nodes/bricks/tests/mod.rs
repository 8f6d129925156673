//! The brick nodes against known builds, brute force and a plain reading of their rules.

mod builds;
mod connectivity;
mod greedy;
mod pack;

use std::collections::BTreeMap;

use glam::{IVec3, Quat, Vec3};
use pcg_kernels::hash::{combine, fnv1a};

use crate::nodes::trial::Trial;
use crate::{Domain, Element, Geometry, GeometryBuilder};

/// A material, and the planes of a box in x, y and z.
type Solid = (i32, [i32; 2], [i32; 2], [i32; 2]);
/// A site as y, z and x, which sorts in scan order.
type Site = [i32; 3];

fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

/// A detail attribute's counts, or none if it is missing.
fn report(geometry: &Geometry, name: &str) -> Vec<u32> {
    let Ok(counts) = geometry.attributes(Domain::Detail).get(name) else { return Vec::new() };
    (0..counts.tuple_size()).map(|k| counts.number(0, k).unwrap() as u32).collect()
}

fn names(geometry: &Geometry, domain: Domain) -> Vec<&str> {
    geometry.attributes(domain).all().map(|attribute| attribute.name()).collect()
}

/// FNV-1a over the bytes of a point attribute.
fn fingerprint(geometry: &Geometry, name: &str) -> u32 {
    let points = geometry.planar().points();
    let planes = points.get(name).unwrap().planes();
    let words = (0..points.len()).flat_map(|i| planes.iter().map(move |it| it.words().get(i)));
    fnv1a(words.flat_map(u32::to_le_bytes).map(u32::from))
}

#[track_caller]
fn assert_refuses(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message}");
}

/// Boxes at the origin, with their materials in `material`. Each has its index as its seed.
fn cloud(solids: &[Solid]) -> GeometryBuilder {
    let corners = |end: usize| solids.iter().map(move |(_, x, y, z)| [x[end], y[end], z[end]]);
    Geometry::builder(solids.iter().map(|_| Vec3::ZERO))
        .attribute(Domain::Point, "boundsMin", corners(0))
        .attribute(Domain::Point, "boundsMax", corners(1))
        .attribute(Domain::Point, "material", solids.iter().map(|solid| solid.0))
        .attribute(Domain::Point, "seed", 0..solids.len() as u32)
}

/// A brick node on a lattice of unit cubes.
fn on_unit_lattice(node: &str, boxes: GeometryBuilder) -> Trial {
    Trial::of(node).param("pitch", [1, 1, 1]).input("in", boxes.build().unwrap())
}

fn pack(solids: &[Solid]) -> Trial {
    on_unit_lattice("packBricks", cloud(solids)).param("groupBy", ["material"])
}

/// `out` and `studs`.
fn both(trial: &Trial) -> [Geometry; 2] {
    let cooked = trial.cook().unwrap();
    ["out", "studs"].map(|pin| cooked.geometry(pin).unwrap().clone())
}

fn sites_of(&(_, x, y, z): &Solid) -> impl Iterator<Item = Site> + use<> {
    let row = move |y, z| (x[0]..x[1]).map(move |x| [y, z, x]);
    (y[0]..y[1]).flat_map(move |y| (z[0]..z[1]).flat_map(move |z| row(y, z)))
}

/// The box of lowest rank at each covered site of a [`cloud`].
fn owners(solids: &[Solid]) -> BTreeMap<Site, usize> {
    let mut order: Vec<usize> = (0..solids.len()).collect();
    order.sort_by_key(|&index| combine(&[0, 0, 0, index as u32]));
    let sites = |index: usize| sites_of(&solids[index]).map(move |site| (site, index));
    order.into_iter().rev().flat_map(sites).fold(BTreeMap::new(), |mut owners, (site, index)| {
        owners.insert(site, index);
        owners
    })
}

/// The bricks that `packBricks` made of a [`cloud`].
fn solids_of(bricks: &Geometry) -> Vec<Solid> {
    let poses = values::<Vec3>(bricks, "P").into_iter().zip(values::<Quat>(bricks, "rot"));
    let bodies = values::<Vec3>(bricks, "scale").into_iter().zip(values::<i32>(bricks, "material"));
    let solid = |((centre, turn), (size, material)): ((Vec3, Quat), (Vec3, i32))| {
        let half = (turn * size).abs() / 2.0;
        let [low, high]: [IVec3; 2] =
            [centre - half, centre + half].map(|it| it.round().as_ivec3());
        (material, [low.x, high.x], [low.y, high.y], [low.z, high.z])
    };
    poses.zip(bodies).map(solid).collect()
}

/// A seeded heap of boxes of two materials, which overlap, overhang and float.
fn heap(seed: u32) -> Vec<Solid> {
    let solid = |index: u32| {
        let draw = |key: u32, sides: u32| (combine(&[seed, index, key]) % sides) as i32;
        let side =
            |key, start, most| [draw(key, start) - 3, draw(key, start) - 2 + draw(key + 1, most)];
        (draw(0, 2), side(1, 7, 6), side(3, 6, 4), side(5, 7, 6))
    };
    (0..3 + seed % 7).map(solid).collect()
}

/// For each of some disjoint bricks, those that it lies on or under.
fn links(bricks: &[Solid]) -> Vec<Vec<usize>> {
    let shares = |a: [i32; 2], b: [i32; 2]| a[0].max(b[0]) < a[1].min(b[1]);
    let is_linked = |a: &Solid, b: &Solid| {
        shares(a.1, b.1) && shares(a.3, b.3) && (a.2[1] == b.2[0] || b.2[1] == a.2[0])
    };
    let linked = |own| (0..bricks.len()).filter(|&other| is_linked(own, &bricks[other])).collect();
    bricks.iter().map(linked).collect()
}

/// For each brick, the first of its piece.
fn pieces(bricks: &[Solid]) -> Vec<usize> {
    let (links, mut pieces) = (links(bricks), vec![usize::MAX; bricks.len()]);
    for first in 0..bricks.len() {
        let mut reached = vec![first];
        while let Some(brick) = reached.pop() {
            if pieces[brick] == usize::MAX {
                pieces[brick] = first;
                reached.extend(&links[brick]);
            }
        }
    }
    pieces
}

fn count_pieces(pieces: &[usize]) -> u32 {
    pieces.iter().enumerate().filter(|(brick, first)| brick == *first).count() as u32
}
