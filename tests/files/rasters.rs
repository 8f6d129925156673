//! Grids as images.

use pcg_engine::glam::{Vec3, vec3};
use pcg_engine::io::{Axes, Exporter, Format, Raster};
use pcg_engine::{Cooked, Domain, Engine, Geometry, Graph};

use super::{assert_refused, bytes_of, cooked};

/// Three columns and two rows, out of order, whose heights count them from the north-west.
fn places() -> Vec<Vec3> {
    Vec::from(
        [4, 0, 5, 2, 1, 3].map(|it| vec3((it % 3) as f32 * 0.3, it as f32, (it / 3) as f32 * 7.0)),
    )
}

fn cloud(places: &[Vec3]) -> Cooked {
    cooked(&Geometry::builder(places.iter().copied()).build().unwrap())
}

fn samples(exporter: &Exporter, cooked: &Cooked) -> Vec<u16> {
    let bytes = bytes_of(exporter, cooked, Format::R16);
    bytes.as_chunks().0.iter().map(|&sample| u16::from_le_bytes(sample)).collect()
}

fn of(raster: &str) -> Exporter {
    Exporter::new().raster(raster.parse().unwrap())
}

#[test]
fn an_image_is_seen_from_above_in_any_axes() {
    let (grid, exporter) = (cloud(&places()), of("height=0,65535"));
    assert_eq!(samples(&exporter, &grid), [0, 1, 2, 3, 4, 5]);
    for (axes, expected) in [
        (Axes::BLENDER, [0, 1, 2, 3, 4, 5]),
        (Axes::UNREAL, [0, 100, 200, 300, 400, 500]),
        (Axes::UNITY, [5, 4, 3, 2, 1, 0]),
        ("z,y,-x".parse().unwrap(), [2, 5, 1, 4, 0, 3]),
    ] {
        assert_eq!(samples(&exporter.clone().axes(axes), &grid), expected, "{axes}");
    }
}

#[test]
fn a_range_is_zero_to_one_if_that_will_do_and_else_whole_numbers() {
    let weights = [0.5_f32, 0.0, 0.25, 0.5, 0.5, 0.5];
    let grid = Geometry::builder(places()).attribute(Domain::Point, "weight", weights);
    let grid = cooked(&grid.build().unwrap());
    assert_eq!(samples(&of("out.weight"), &grid), [0, 32768, 32768, 32768, 32768, 16384]);
    assert_eq!(of("P_x").pixels(&grid).unwrap().range(), [0.0, 1.0]);
    assert_eq!(Exporter::new().pixels(&grid).unwrap().range(), [0.0, 5.0]);
    assert_eq!(of("height=1,4").warnings(&grid, Format::Png)[0].code(), "raster-clipped");
}

#[test]
fn a_terrain_tile_is_its_quads_corners_however_its_borders_are_cut() {
    for (border, window) in [(0.0, 24.0), (3.0, 24.0), (2.0, 24.0), (1.5, 48.0)] {
        let mut graph = Graph::new(0);
        graph.add_node("tile", "terrainTile").unwrap();
        for (param, value) in [("spacing", 6.0), ("borderSpacing", border), ("tileSize", 24.0)] {
            graph.set(&format!("tile.{param}"), value).unwrap();
        }
        graph.set("tile.boundsMax", [window, 0.0, 24.0]).unwrap();
        graph.add_output("ground", ("tile", "out")).unwrap();
        let pixels = Exporter::new().pixels(&Engine::new().cook(&graph).unwrap()).unwrap();
        assert_eq!(pixels.size(), [window as usize / 6 + 1, 5], "{border}");
    }
}

#[test]
fn what_is_no_grid_is_refused_with_the_reason() {
    let pixels = |places: &[Vec3]| Exporter::new().pixels(&cloud(places));
    let square = Vec::from_iter((0..25).map(|it| vec3((it % 5) as f32, 0.0, (it / 5) as f32)));
    assert_refused(pixels(&[&square[..6], &square[7..]].concat()), "lack points");
    assert_refused(pixels(&[&square[..], &[Vec3::Y]].concat()), "several points over one place");
    assert_refused(pixels(&[&square[..], &[vec3(0.43, 0.0, 0.0)]].concat()), "evenly spaced");
    assert_refused(pixels(&square[..5]), "evenly spaced");
    assert_refused(pixels(&[]), "no points");
    assert_refused(of("hieght").pixels(&cloud(&square)), "\"height\"");
    assert_refused(of("P").write(&cloud(&square), Format::R16, Vec::new()), "P_x");
    assert_refused("height=5,5".parse::<Raster>(), "must rise");
}
