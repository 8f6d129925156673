use glam::{DVec3, Vec2};

use super::footprints::*;
use super::*;
use crate::Limits;

fn roof(footprints: Geometry, style: &str) -> Trial {
    Trial::of("roofPolygon").input("in", footprints).param("style", style).param("pitch", 45.0)
}

/// The distinct corners of the slopes or of the gables, in order.
fn corners(roof: &Geometry, of_gables: bool) -> Vec<[f32; 3]> {
    let triangles = shapes(roof).into_iter().zip(column::<bool>(roof, "gable"));
    let corners = triangles.filter(|it| it.1 == of_gables).flat_map(|it| it.0);
    let mut corners: Vec<_> =
        corners.map(|it| (it.as_vec3() * 1e4).round() / 1e4).map(Into::into).collect();
    corners.sort_by(|a: &[f32; 3], b| a.partial_cmp(b).unwrap());
    corners.dedup();
    corners
}

fn gables(text: &str) -> usize {
    column::<bool>(&roof(plot(text), "gabled").geometry(), "gable").iter().filter(|&&it| it).count()
}

/// The heights of the triangles above a spot.
fn heights(triangles: &[&Vec<DVec3>], spot: DVec2) -> Vec<f64> {
    let height = |it: &&Vec<DVec3>| {
        let normal = (it[1] - it[0]).cross(it[2] - it[0]);
        it[0].z - normal.truncate().dot(spot - it[0].truncate()) / normal.z
    };
    triangles.iter().filter(|it| winding(&plan(it), spot) != 0).map(height).collect()
}

/// Half the side of the largest square about a spot that is inside. On a footprint with only
/// right angles, that is the height of the hipped roof.
fn square_distance(rings: &[Ring], axis: DVec2, spot: DVec2) -> f64 {
    let to_edge = |ends: [DVec2; 2]| {
        let [a, b] = ends.map(|end| DVec2::new(axis.x, -axis.y).rotate(end - spot));
        a.min(b).max(-a.max(b)).max_element()
    };
    rings.iter().flat_map(edges).map(to_edge).fold(f64::INFINITY, f64::min)
}

#[test]
fn roofs_cover_their_footprints_once_and_are_flat_faced_and_watertight() {
    for batch in batches(70) {
        for style in ["hipped", "gabled"] {
            let roofs = roof(Footprint::geometry(&batch), style).geometry();
            let (shapes, is_gable) = (shapes(&roofs), column::<bool>(&roofs, "gable"));
            let normals: Vec<Vec3> = roofs.points().iter("normal").unwrap().collect();
            let normals: Vec<_> =
                roofs.primitives().map(|it| flat(normals[it[0] as usize])).collect();
            for (footprint, own) in batch.iter().zip(by_polygon(&roofs, batch.len())) {
                let Footprint { seed, slack, axis, ref rings } = *footprint;
                for &it in &own {
                    let is_flat = shapes[it]
                        .iter()
                        .all(|&at| normals[it].dot(at - shapes[it][0]).abs() < slack);
                    let rise = if is_gable[it] { 0.0 } else { 0.5_f64.sqrt() };
                    assert!(is_flat && (normals[it].z - rise).abs() < 1e-6, "seed {seed}");
                }
                for [from, to] in border(own.iter().map(|&it| &shapes[it])) {
                    let middle = from.midpoint(to);
                    assert!(
                        middle.z == 0.0 && distance(rings, middle.truncate()) < slack,
                        "seed {seed}"
                    );
                }
                let slopes: Vec<_> =
                    own.iter().filter(|&&it| !is_gable[it]).map(|&it| &shapes[it]).collect();
                footprint.assert_tiled_by(&slopes.iter().map(|it| plan(it)).collect::<Vec<_>>());
                for spot in footprint.spots().filter(|_| style == "hipped") {
                    for height in heights(&slopes, spot) {
                        assert!(height < distance(rings, spot) + slack, "seed {seed}");
                        let expected = axis.map_or(height, |it| square_distance(rings, it, spot));
                        assert!((height - expected).abs() < slack, "seed {seed}");
                    }
                }
            }
        }
    }
}

#[test]
fn overhanging_roofs_cover_the_walls_and_the_ground_beside_them() {
    for batch in batches(23) {
        for overhang in [0.6, 5.0] {
            let roofs =
                roof(Footprint::geometry(&batch), "hipped").param("overhang", overhang).geometry();
            let shapes = shapes(&roofs);
            for (footprint, own) in batch.iter().zip(by_polygon(&roofs, batch.len())) {
                let Footprint { seed, slack, ref rings, .. } = *footprint;
                let own: Vec<_> = own.iter().map(|&it| &shapes[it]).collect();
                assert!(
                    border(own.iter().copied()).iter().all(|it| (it[0].z + overhang).abs() < 1e-5),
                    "seed {seed}"
                );
                for spot in footprint.spots() {
                    let away = if layers(rings, spot) > 0 { 0.0 } else { distance(rings, spot) };
                    let covers = heights(&own, spot).len();
                    assert!(covers == 1 || away > overhang - slack, "seed {seed}");
                    assert!(covers == 0 || away < 5.0 * overhang, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_rectangle_gets_an_exact_ridge_and_a_square_a_peak() {
    let hipped = roof(plot("0,0 5,0 10,0 10,4 0,4"), "hipped").geometry();
    assert_eq!(hipped.primitives().count(), 6);
    let ridge: Vec<_> = positions(&hipped).into_iter().filter(|it| it.y > 0.0).collect();
    assert!(ridge.iter().all(|it| [2.0, 8.0].contains(&it.x) && (it.y, it.z) == (2.0, -2.0)));
    let uvs = hipped.points().iter::<Vec2>("uv").unwrap().zip(positions(&hipped));
    assert!(uvs.into_iter().all(|(uv, at)| (uv.y - at.y * 2.0_f32.sqrt()).abs() < 1e-6));
    assert_eq!(roof(plot("0,0 4,0 4,4 0,4"), "hipped").geometry().primitives().count(), 4);
}

#[test]
fn each_wing_ends_in_a_gable() {
    assert_eq!(gables("0,0 4,0 4,4 0,4"), 2);
    assert_eq!(gables("0,0 10,0 10,4 4,4 4,10 0,10"), 2);
    assert_eq!(gables("0,0 12,0 12,4 8,4 8,10 4,10 4,4 0,4"), 3);
    assert_eq!(gables("4,0 8,0 8,4 12,4 12,8 8,8 8,12 4,12 4,8 0,8 0,4 4,4"), 4);
    assert_eq!(gables("0,0 12,0 12,12 0,12; 4,4 8,4 8,8 4,8"), 0);
    assert_eq!(gables("1,0 2,0 3,1 3,2 2,3 1,3 0,2 0,1"), 0);
}

#[test]
fn an_overhanging_roof_rests_on_the_walls_and_its_gables_stand_on_them() {
    let trial = roof(plot("0,0 10,0 10,4 0,4"), "gabled").param("overhang", 1.0);
    let roof = trial.field("lift", "3 + attribute(\"polygon\")").geometry();
    let end = |x| [[x, 0.0, 3.0], [x, 2.0, 5.0], [x, 4.0, 3.0]];
    assert_eq!(corners(&roof, true), [end(0.0), end(10.0)].concat());
    let slopes = corners(&roof, false);
    assert!(slopes.contains(&[-1.0, -1.0, 2.0]) && slopes.contains(&[11.0, 2.0, 5.0]));
}

#[test]
fn a_roof_follows_a_tilted_footprint_and_warns_of_a_twisted_one() {
    let cook = |last: f32| {
        let corners = [[0.0, 0.0, 0.0], [8.0, 2.0, 0.0], [8.0, 2.0, 4.0], [0.0, last, 4.0]];
        let face = Geometry::builder(corners.map(Vec3::from)).polygons([[0, 1, 2, 3]]);
        roof(face.build().unwrap(), "hipped").cook().unwrap()
    };
    let tilted = cook(0.0);
    assert!(tilted.warnings().is_empty());
    assert!(corners(tilted.geometry("out").unwrap(), false).contains(&[6.0, -2.0, 3.5]));
    assert_eq!(cook(1.0).warnings()[0].code(), "uneven-footprint");
}

/// A wall with so many teeth, all alike.
fn comb(teeth: usize) -> Geometry {
    let tooth = |at: f32| [[at, 6.0], [at - 2.0, 6.0], [at - 2.0, 2.0], [at - 4.0, 2.0]];
    let top = (1..=teeth).rev().flat_map(|it| tooth(it as f32 * 4.0));
    plots(&[vec![[[0.0, 0.0], [teeth as f32 * 4.0, 0.0]].into_iter().chain(top).collect()]])
}

#[test]
fn large_footprints_of_nothing_but_ties_get_roofs() {
    let yard = |it: usize| [it % 20, it / 20].map(|it| 2.0 + 4.0 * it as f32);
    let yards = (0..400).map(yard).map(|[x, y]| rectangle(x, y, x + 2.0, y + 2.0));
    let waffle = plots(&[[rectangle(0.0, 0.0, 82.0, 82.0)].into_iter().chain(yards).collect()]);
    for (footprint, area) in [(comb(500), 8000.0), (waffle, 5124.0)] {
        let roof = roof(footprint, "hipped").geometry();
        assert!(
            (plans(&roof).iter().map(|it| ring_area(it).abs()).sum::<f64>() - area).abs() < 0.01
        );
        assert!(positions(&roof).iter().all(|it| it.y == 0.0 || (it.y - 1.0).abs() < 1e-4));
    }
}

#[test]
fn a_roof_is_held_to_the_work_limit_and_to_a_real_pitch() {
    let limits = Limits::default().with_work(100_000);
    assert_refuses(roof(comb(200), "hipped").limits(limits), "reflex corners");
    assert_refuses(roof(comb(1), "hipped").param("pitch", 90.0), "below 90");
}
