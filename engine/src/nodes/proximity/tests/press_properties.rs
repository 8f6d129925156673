use glam::Vec2;
use pcg_kernels::math::sin_cos;

use super::press::{hill, hills, press};
use super::*;
use crate::Domain;

const SIDE: u32 = 32;
const STEP: f32 = 2.0;

/// The height at a place of a mesh of `hills` from the origin, if it reaches there.
fn mesh_height(points: &[Vec3], place: Vec2) -> Option<f32> {
    let (square, within) = ((place / STEP).floor(), (place / STEP).fract_gl());
    if square.min_element() < 0.0 || square.max_element() >= SIDE as f32 {
        return None;
    }
    let first = square.y as u32 * (SIDE + 1) + square.x as u32;
    let [a, b, c, d] = [0, 1, SIDE + 1, SIDE + 2].map(|offset| points[(first + offset) as usize].y);
    Some(match within.x > within.y {
        true => a + (b - a) * within.x + (d - b) * within.y,
        false => a + (c - a) * within.y + (d - c) * within.x,
    })
}

/// Roads with sags, crests, hairpins and junctions, and a width for each point.
fn tangle(dice: &mut Dice) -> (Vec<Vec<Vec3>>, Vec<f32>) {
    let mut runs: Vec<Vec<Vec3>> = Vec::new();
    for _ in 0..1 + dice.below(3) {
        let start = Vec3::new(32.0, 0.0, 32.0) + dice.within(20.0) * Vec3::new(1.0, 0.2, 1.0);
        let mut run = vec![runs.last().filter(|_| dice.below(2) == 0).map_or(start, |it| it[1])];
        for _ in 0..1 + dice.below(5) {
            let step = dice.within(16.0).with_y(0.0);
            run.push(run[run.len() - 1] + step.with_y(step.length() * dice.between(-0.3, 0.3)));
        }
        runs.push(run);
    }
    let widths = runs.iter().flatten().map(|_| dice.between(2.0, 10.0)).collect();
    (runs, widths)
}

fn press_tangle(ground: Geometry, (runs, widths): &(Vec<Vec<Vec3>>, Vec<f32>)) -> Trial {
    let source = lines(runs, false).attribute(Domain::Point, "width", widths.iter().copied());
    press(ground, source).field("width", "attribute(\"width\")")
}

#[test]
fn no_ground_pokes_through_a_road() {
    for (round, mut dice) in Dice::rounds(4) {
        let roads = tangle(&mut dice);
        let trial = press_tangle(hills([0.0; 2], SIDE, STEP), &roads).param("depth", 0);
        let points = read(&trial.param("shoulder", round % 3 * 4).geometry(), "P");
        let check = |top: Vec3| {
            let ground = mesh_height(&points, top.xz()).unwrap_or(f32::MIN);
            assert!(ground < top.y + 1e-4, "round {round}: {ground} at {top}");
        };
        let mut widths = &roads.1[..];
        for run in &roads.0 {
            for (k, ends) in run.windows(2).enumerate() {
                let right = (ends[1] - ends[0]).cross(Vec3::Y).normalize();
                for _ in 0..300 {
                    let share = dice.between(-0.1, 1.1).clamp(0.0, 1.0);
                    let width = widths[k] + (widths[k + 1] - widths[k]) * share;
                    let aside = width * dice.between(-0.6, 0.6).clamp(-0.5, 0.5);
                    check(ends[0].lerp(ends[1], share) + right * aside);
                }
            }
            for (k, bend) in run.windows(3).enumerate() {
                let offsets = (0..300).map(|_| dice.within(5.0).with_y(0.0));
                let outer = offsets.filter(|it| bend.iter().all(|&to| it.dot(to - bend[1]) <= 0.0));
                outer.for_each(|it| check(bend[1] + it.clamp_length_max(0.5 * widths[k + 1])));
            }
            widths = &widths[run.len()..];
        }
    }
}

#[test]
fn no_ground_pokes_through_a_pad() {
    for (round, mut dice) in Dice::rounds(2) {
        let pad = |_| {
            let (centre, tilt) = (dice.within(12.0) + Vec3::new(32.0, 0.0, 32.0), dice.within(0.3));
            let corner = |way: Vec3| {
                let offset = way * dice.between(4.0, 16.0);
                centre + offset.with_y(offset.dot(tilt) + dice.between(0.0, 0.5))
            };
            [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(corner).to_vec()
        };
        let pads: Vec<_> = (0..3).map(pad).collect();
        let trial = press(hills([0.0; 2], SIDE, STEP), faces(&pads)).param("depth", 0);
        let points = read(&trial.geometry(), "P");
        for pad in pads.iter().cycle().take(2000) {
            let first = dice.below(4) as usize;
            let [a, b, c] = [0, 1, 2].map(|step| pad[(first + step) % 4]);
            let top = a.lerp(b, dice.between(0.0, 1.0)).lerp(c, dice.between(0.0, 1.0));
            assert!(mesh_height(&points, top.xz()).unwrap() < top.y + 1e-4, "round {round}");
        }
    }
}

#[test]
fn a_swept_road_on_smooth_ground_neither_sinks_nor_floats() {
    let on_curve = |k: u32| {
        let (sin, cos) = sin_cos(f64::from(k) * 0.05);
        let point = hill(4.0 + 50.0 * sin as f32, 4.0 + 50.0 * cos as f32).0;
        point.with_y(0.5 * point.y)
    };
    let road = || lines(&[(0..30).map(on_curve).collect()], false);
    let points = read(&press(hills([0.0; 2], SIDE, STEP), road()).geometry(), "P");
    let sweep = Trial::of("sweepProfile").input("in", road().build().unwrap());
    let ribbon = sweep.param("profile", "ribbon").param("width", 8).geometry();
    let corners = read::<Vec3>(&ribbon, "P");
    assert!(ribbon.primitives().count() >= 58);
    for face in ribbon.primitives() {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[face[corner] as usize]);
        for top in [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)] {
            let gap = top.y - mesh_height(&points, top.xz()).unwrap();
            assert!((0.0..0.2).contains(&gap), "{gap} at {top}");
        }
    }
}

#[test]
fn pressed_ground_has_no_step_and_its_normals_are_its_own() {
    const APART: f32 = 1.0 / 256.0;
    for (round, mut dice) in Dice::rounds(2) {
        let (roads, z) = (tangle(&mut dice), dice.below(16) as f32 + 24.0);
        let spots = (0..4096).map(|k| (24.0 + k as f32 * APART, z));
        let spots = spots.flat_map(|(x, z)| [hill(x, z), hill(x, z + APART)]);
        let (positions, normals): (Vec<_>, Vec<_>) = spots.unzip();
        let ground = Geometry::builder(positions).attribute(Domain::Point, "normal", normals);
        let output = press_tangle(ground.build().unwrap(), &roads).param("margin", 1).geometry();
        let (points, normals) = (read::<Vec3>(&output, "P"), read::<Vec3>(&output, "normal"));
        let mut creases = 0;
        for k in (0..points.len() - 2).step_by(2) {
            // A step is a rise that the slope at neither end accounts for.
            for (other, axis) in [(k + 1, 2), (k + 2, 0)] {
                let rise = (points[other].y - points[k].y) / APART;
                let [here, there] = [k, other].map(|it| -normals[it][axis] / normals[it].y);
                let slack = 0.01 + 0.01 * rise.abs();
                assert!(rise.abs() < 1.0 + 2.0 * here.abs().max(there.abs()), "round {round}");
                creases += usize::from((rise - 0.5 * (here + there)).abs() > slack);
            }
        }
        assert!(creases < 80, "round {round}: {creases}");
    }
}

#[test]
fn no_ground_pokes_through_a_road_surface_that_it_is_pressed_to() {
    for (round, mut dice) in Dice::rounds(2) {
        let (mut runs, _) = tangle(&mut dice);
        runs.iter_mut().flatten().for_each(|point| point.y *= 0.25);
        let paving = Trial::of("roadSurface").input("in", lines(&runs, false).build().unwrap());
        let surface = paving.param("cornerRadius", 3).geometry();
        let trial = Trial::of("pressGround").input("in", hills([0.0; 2], SIDE, STEP));
        let points = read(&trial.input("source", surface.clone()).geometry(), "P");
        let corners = read::<Vec3>(&surface, "P");
        for face in surface.primitives() {
            let [a, b, c] = [0, 1, 2].map(|corner| corners[face[corner] as usize]);
            for top in [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)] {
                let ground = mesh_height(&points, top.xz()).unwrap_or(f32::MIN);
                assert!(ground < top.y, "round {round}: {ground} at {top}");
            }
        }
    }
}

#[test]
fn a_point_is_pressed_alike_in_any_company() {
    for (round, mut dice) in Dice::rounds(2) {
        let (roads, corner) = (tangle(&mut dice), [(); 2].map(|()| dice.below(28) as f32 * STEP));
        let [whole, tile] = [hills([0.0; 2], SIDE, STEP), hills(corner, 4, STEP)].map(|ground| {
            let output = press_tangle(ground, &roads).geometry();
            Vec::from_iter(
                read::<Vec3>(&output, "P").into_iter().zip(read::<Vec3>(&output, "normal")),
            )
        });
        assert!(tile.iter().all(|pose| whole.contains(pose)), "round {round}");
    }
}
