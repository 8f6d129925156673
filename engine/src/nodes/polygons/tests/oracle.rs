//! Booleans against `i_overlay`, which shares no code with them.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::solver::Solver;
use i_overlay::i_float::int::point::IntPoint;
use pcg_kernels::hash::{combine as mix, unit_f32};

use super::*;

/// Steps of the oracle's grid to a unit. Every corner lies on it.
const GRID: f64 = (1_u64 << 40) as f64;

/// Counter-clockwise rings of five random corners, many of which cross themselves.
fn scattered(seed: u32, count: u32) -> Vec<Ring> {
    let ring = |ring: u32| {
        let draw = |corner, axis| unit_f32(mix(&[seed, ring, corner, axis]));
        let corner = |corner| [0, 1].map(|axis| 10.0 * draw(0, axis) + 4.0 * draw(corner, axis));
        let mut ring: Ring = (1..=5).map(corner).collect();
        if ring_area(&ring) < 0.0 {
            ring.reverse();
        }
        ring
    };
    (0..count).map(ring).collect()
}

/// Each ring's length and signed area, in order of area. The oracle keeps corners that are straight
/// but for its rounding, so their number is no measure.
fn measures(rings: &[Ring]) -> Vec<(f64, f64)> {
    let length = |ring| edges(ring).map(|[from, to]| from.distance(to)).sum();
    let mut measures: Vec<_> = rings.iter().map(|ring| (length(ring), ring_area(ring))).collect();
    measures.retain(|(_, area)| area.abs() > 1e-6);
    measures.sort_by(|a, b| a.1.total_cmp(&b.1));
    measures
}

fn expected(sets: &[Vec<Ring>; 2], rule: OverlayRule) -> Vec<Ring> {
    let mut overlay = Overlay::<i64>::new_custom(0, IntOverlayOptions::ogc(), Solver::LIST);
    for (set, kind) in sets.iter().zip([ShapeType::Subject, ShapeType::Clip]) {
        for ring in set {
            let steps = ring.iter().map(|corner| corner.map(|x| (f64::from(x) * GRID) as i64));
            overlay.add_path_iter(steps.map(|[x, y]| IntPoint::new(x, y)), kind);
        }
    }
    let corner = |point: &IntPoint<i64>| [point.x, point.y].map(|x| (x as f64 / GRID) as f32);
    let shapes = overlay.overlay(rule, FillRule::Positive);
    shapes.iter().flatten().map(|ring| ring.iter().map(corner).collect()).collect()
}

#[test]
fn booleans_give_the_rings_that_another_clipper_does() {
    for seed in 0..12 {
        let sets = [scattered(2 * seed, 40), scattered(2 * seed + 1, 25)];
        for (operation, rule) in [
            ("union", OverlayRule::Union),
            ("intersection", OverlayRule::Intersect),
            ("difference", OverlayRule::Difference),
        ] {
            let trial = combine(outlines(&sets[0]), operation, outlines(&sets[1]));
            let found = measures(&rings(&trial.param("snapDistance", 1e-7).geometry()));
            let expected = measures(&expected(&sets, rule));
            assert!(found.len() > 5 && found.len() == expected.len(), "seed {seed}, {operation}");
            for (found, expected) in found.iter().zip(expected) {
                let agree = (found.0 - expected.0).abs().max((found.1 - expected.1).abs()) < 1e-4;
                assert!(agree, "seed {seed}, {operation}: {found:?} is not {expected:?}");
            }
        }
    }
}
