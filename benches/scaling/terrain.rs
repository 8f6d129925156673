//! Terrain tiles and their normals.

use pcg_engine::Graph;

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("terrainTile", |n| tile(n).param("borderSpacing", 0.25).param("tileSize", 64)),
    ("withNormals", |n| {
        let mut graph = Graph::new(1);
        graph.add_primitive("node", "transform/displace-by-noise").unwrap();
        graph.derive_normals("node").unwrap();
        Setup::around(graph).input("in", tile(n))
    }),
];

fn tile(quads: usize) -> Setup {
    let side = (quads as f64).sqrt();
    Setup::of("terrainTile").param("spacing", 1).param("boundsMax", [side, 0.0, side])
}
