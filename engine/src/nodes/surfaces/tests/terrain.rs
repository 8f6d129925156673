use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, Vec3Swizzles};
use pcg_kernels::hash::combine;

use super::{Trial, assert_refuses, triangles, values};
use crate::Geometry;

fn window([x, z]: [f64; 2], [width, depth]: [f64; 2], spacing: f64) -> Trial {
    let tile = Trial::of("terrainTile").param("spacing", spacing);
    tile.param("boundsMin", [x, 0.0, z]).param("boundsMax", [x + width, 0.0, z + depth])
}

fn stitched(tile: Trial, border_spacing: f64, tile_size: f64) -> Trial {
    tile.param("borderSpacing", border_spacing).param("tileSize", tile_size)
}

type Place = [u32; 3];

fn faces(mesh: &Geometry) -> Vec<[Place; 3]> {
    let bits = |corner: Vec3| corner.to_array().map(f32::to_bits);
    triangles(mesh, "P").into_iter().map(|corners| corners.map(bits)).collect()
}

/// The length of the edges that no triangle has the other way round.
fn open_length(meshes: &[Geometry]) -> f32 {
    let sides = |[a, b, c]: [Place; 3]| [[a, b], [b, c], [c, a]];
    let edges: BTreeSet<_> = meshes.iter().flat_map(faces).flat_map(sides).collect();
    let open = edges.iter().filter(|[a, b]| !edges.contains(&[*b, *a]));
    let place = |bits: Place| Vec3::from(bits.map(f32::from_bits));
    open.map(|&[a, b]| place(a).distance(place(b))).sum()
}

#[test]
fn any_windows_share_out_one_grid_that_faces_up_and_has_no_gap() {
    for round in 0..60 {
        let draw = |key: u32, count: u32| f64::from(combine(&[round, key]) % count);
        let (unit, cuts, tile_quads) =
            (0.25 + draw(0, 4) / 4.0, 1.0 + draw(1, 4), 1.0 + draw(2, 5));
        let spacing = unit * cuts;
        let cook = |min: [f64; 2], size: [f64; 2]| {
            let tile = window(min.map(|it| it * spacing), size.map(|it| it * spacing), spacing);
            stitched(tile, unit, tile_quads * spacing).geometry()
        };
        let [x, z, width, depth] =
            [draw(3, 20) - 10.0, draw(4, 20) - 10.0, 1.0 + draw(5, 9), 1.0 + draw(6, 9)];
        let (whole, left) = (cook([x, z], [width, depth]), draw(7, 100) / 100.0 * width);
        let parts = [cook([x, z], [left, depth]), cook([x + left, z], [width - left, depth])];
        let (mut joined, mut all) = (Vec::from_iter(parts.iter().flat_map(faces)), faces(&whole));
        joined.sort_unstable();
        all.sort_unstable();
        assert_eq!(joined, all, "round {round}");

        let areas =
            triangles(&whole, "P").into_iter().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0);
        let area: f32 = areas.inspect(|&area| assert!(area > 0.0, "round {round}")).sum();
        assert_eq!(f64::from(area), width * depth * spacing * spacing, "round {round}");
        let used = BTreeSet::from_iter(whole.vertex_points());
        assert_eq!(used.len(), whole.points().len(), "round {round}");
        assert_eq!(
            f64::from(open_length(&[whole])),
            2.0 * (width + depth) * spacing,
            "round {round}"
        );
    }
}

#[test]
fn a_coarse_tile_meets_finer_ones_edge_for_edge() {
    let coarse = |x| window([x, -4.8], [4.8; 2], 1.2);
    let fine = [-4.8, -2.4].map(|z| window([0.0, z], [2.4; 2], 0.3).geometry());
    let middling = stitched(window([-9.6, -4.8], [4.8; 2], 0.6), 0.3, 2.4).geometry();
    let beside = |coarse: Trial| {
        let [north, south] = fine.clone();
        [coarse.geometry(), north, south, middling.clone()]
    };
    let tiles = beside(stitched(coarse(-4.8), 0.3, 4.8));
    assert!((open_length(&tiles) - 33.6).abs() < 1e-3);
    assert!(open_length(&beside(coarse(-4.8))) > 50.0);

    // What depends on `quadSize` is the same on both sides of a border.
    let mut sizes = BTreeMap::new();
    for tile in &tiles {
        for (place, size) in
            values::<Vec3>(tile, "P").into_iter().zip(values::<f32>(tile, "quadSize"))
        {
            assert_eq!(*sizes.entry(place.xz().to_array().map(f32::to_bits)).or_insert(size), size);
        }
    }
}

#[test]
fn spacings_that_cannot_meet_are_refused_and_an_empty_window_is_not() {
    let tile = || window([0.0; 2], [8.0; 2], 2.0);
    assert_refuses(tile().param("borderSpacing", 1), "needs \"tileSize\"");
    assert_refuses(stitched(tile(), 0.75, 8.0), "\"spacing\" is 2");
    assert_refuses(stitched(tile(), 1.0, 7.0), "\"tileSize\" is 7");
    assert_refuses(tile().param("spacing", 0), "above 0");
    assert_refuses(tile().param("spacing", 1e-9), "over the limit");
    assert_eq!(window([0.0; 2], [8.0, -8.0], 2.0).geometry().points().len(), 0);
}
