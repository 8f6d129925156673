use std::f64::consts::PI;

use glam::{DVec3, Vec3};
use pcg_kernels::hash::{combine, unit};
use pcg_kernels::math::{atan2, cos};

use super::{assert_refuses, path, values};
use crate::nodes::trial::Trial;
use crate::{Domain, Geometry, GeometryBuilder, Limits};

fn smooth(mesh: GeometryBuilder) -> Trial {
    Trial::of("smoothNormals").input("in", mesh.build().unwrap())
}

fn normals(trial: &Trial) -> Vec<Vec3> {
    values(&trial.geometry(), "normal")
}

/// Triangles that share no point.
fn soup(points: &[Vec3]) -> GeometryBuilder {
    let triangles = (0..points.len() as u32 / 3).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]);
    Geometry::builder(points.iter().copied()).polygons(triangles)
}

/// A floor and a wall at right angles, with a gap between them.
fn corner(gap: f32) -> GeometryBuilder {
    let wall = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|point| point + Vec3::Y * gap);
    soup(&[[Vec3::ZERO, Vec3::Z, Vec3::X], wall].concat())
}

#[test]
fn a_crease_is_smoothed_up_to_its_own_angle_and_across_the_weld_distance() {
    let is_smooth = |gap, angle: f64, weld: f64| {
        let trial = smooth(corner(gap)).param("angle", angle).param("weldDistance", weld);
        let normals = normals(&trial);
        assert_eq!([normals[1], normals[5]], [Vec3::Y, Vec3::Z]);
        assert!(
            normals[0] == Vec3::Y || normals[0].abs_diff_eq((Vec3::Y + Vec3::Z).normalize(), 1e-6)
        );
        normals[0] != Vec3::Y
    };
    assert!(is_smooth(0.0, 90.0, 1e-300) && !is_smooth(0.0, 89.99, 1e-4));
    assert!(is_smooth(0.25, 180.0, 0.25) && !is_smooth(0.25, 180.0, 0.2499));
    assert!(!is_smooth(0.0, 180.0, 0.0));
}

#[test]
fn a_polygon_is_a_fan_and_a_point_on_no_face_keeps_its_normal() {
    let points = [Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y, Vec3::NAN, Vec3::Z];
    let mesh = || {
        Geometry::builder(points)
            .polygons([vec![0, 1, 2, 3], vec![0, 1, 4], vec![5, 5, 0], vec![0, 1, 5]])
            .text_attribute(Domain::Primitive, "primtype", ["poly", "poly", "poly", "polyline"])
    };
    assert_eq!(normals(&smooth(mesh()))[3..], [Vec3::Z, Vec3::ZERO, Vec3::ZERO]);
    let trial = smooth(mesh().attribute(Domain::Point, "normal", [Vec3::ONE; 6]));
    assert_eq!(normals(&trial), [[Vec3::Z; 4].as_slice(), &[Vec3::ONE; 2]].concat());
    assert_eq!(trial.geometry().primitives().len(), 4);
}

#[test]
fn a_mesh_without_polygons_or_with_another_normal_is_refused() {
    assert_refuses(smooth(path(&[[0.0; 3], [1.0; 3], [2.0; 3]], true)), "no polygon");
    assert_refuses(smooth(corner(0.0).attribute(Domain::Point, "normal", [1_i32; 6])), "as i32");
}

/// The normals of a [`soup`], from every pair of points.
fn by_every_pair(points: &[Vec3], angle: f64, weld: f64) -> Vec<Vec3> {
    let points: Vec<_> = points.iter().map(|point| point.as_dvec3()).collect();
    let corner = |point: usize| {
        let at = |turn: usize| points[point / 3 * 3 + turn % 3];
        let across = (at(1) - at(0)).cross(at(2) - at(0));
        let (u, v) = (at(point + 1) - at(point), at(point + 2) - at(point));
        let facing = across / across.length();
        facing.is_finite().then(|| (facing, facing * atan2(u.cross(v).length(), u.dot(v))))
    };
    let corners: Vec<_> = (0..points.len()).map(corner).collect();
    let mut groups = vec![usize::MAX; points.len()];
    for first in 0..points.len() {
        let mut pending = vec![first];
        while let Some(point) = pending.pop() {
            if groups[point] == usize::MAX {
                groups[point] = first;
                let is_near =
                    |&it: &usize| points[it].distance_squared(points[point]) <= weld * weld;
                pending.extend((0..points.len()).filter(|&it| groups[it] > first).filter(is_near));
            }
        }
    }
    let limit = if angle == 180.0 { -2.0 } else { cos((angle * PI) / 180.0) - 1e-9 };
    let normal = |point: usize| {
        let own = corners[point].map(|(_, term)| term / term.length())?;
        let group = corners.iter().zip(&groups).filter(|(_, group)| **group == groups[point]);
        let taken = group.filter_map(|(corner, _)| corner.filter(|it| it.0.dot(own) >= limit));
        let sum = taken.fold(DVec3::ZERO, |sum, (_, term)| sum + term);
        Some(if sum.length_squared() > 0.0 { sum * (1.0 / sum.length()) } else { own })
    };
    (0..points.len()).map(|point| normal(point).unwrap_or_default().as_vec3()).collect()
}

fn random(point: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| unit(combine(&[point, axis])) as f32))
}

#[test]
fn every_way_of_welding_and_summing_gives_the_bits_of_every_pair() {
    /// Where each point is, and some angles and weld distances to try.
    type Shape = (fn(u32) -> Vec3, &'static [(f64, f64)]);
    let shapes: [Shape; 4] = [
        (random, &[(35.0, 0.07), (3.0, 0.11), (100.0, 0.3), (180.0, 1e300)]),
        // Piles, with a few directions and triangles of no area.
        (|i| (random(i) * 3.0).floor(), &[(45.0, 1e-4), (90.0, 1.0)]),
        // Clumps that a grid cannot tell apart, some of them just out of each other's reach.
        (
            |i| (random(i) * 2.0).floor() * [1.0, 1.0, 1e4][i as usize % 3] + random(!i) * 0.2,
            &[(60.0, 0.03), (20.0, 0.81)],
        ),
        (|i| if i % 50 == 0 { Vec3::INFINITY } else { random(i).with_y(0.0) }, &[(0.0, 0.04)]),
    ];
    for (shape, settings) in shapes {
        let points: Vec<_> = (0..750).map(shape).collect();
        for &(angle, weld) in settings {
            let trial = smooth(soup(&points)).param("angle", angle).param("weldDistance", weld);
            let bits = |all: Vec<Vec3>| all.into_iter().map(|it| it.to_array().map(f32::to_bits));
            let expected = by_every_pair(&points, angle, weld);
            assert!(bits(normals(&trial)).eq(bits(expected)), "{angle} degrees within {weld}");
        }
    }
}

#[test]
fn one_large_group_takes_few_steps_unless_its_members_all_take_different_faces() {
    let limits = Limits::default().with_work(3_000_000);
    let welded = |shape: fn(u32) -> Vec3| {
        smooth(soup(&Vec::from_iter((0..9000).map(shape)))).param("weldDistance", 9).limits(limits)
    };
    let gentle = |i: u32| [Vec3::ZERO, Vec3::Z, Vec3::X][i as usize % 3] + random(i) * 0.05;
    let faceted = |i: u32| [Vec3::ZERO, Vec3::AXES[i as usize / 3 % 3], Vec3::ONE][i as usize % 3];
    let easy = [
        welded(gentle),
        welded(faceted),
        welded(faceted).param("weldDistance", 1e-4),
        welded(random).param("angle", 180),
        welded(random).param("angle", 1),
    ];
    easy.iter().for_each(|trial| assert_eq!(normals(trial).len(), 9000));
    assert_refuses(welded(random).param("angle", 90), "--max-work");
}
