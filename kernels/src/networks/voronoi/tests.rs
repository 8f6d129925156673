use glam::{DVec2, DVec3};

use super::ring::{Cut, Excesses, ROOM, Ring, cut_each};
use super::*;
use crate::geometry::{Attributes, Column};
use crate::hash::{bits, combine, unit};
use crate::isa::Isa;
use crate::math::sin_cos;
use crate::spatial::tests::awkward_clouds;

fn ranked<'a>(points: &'a Attributes, radius: Numbers) -> RankedCloud<'a> {
    let Vectors([x, _, z]) = points.require_vector("P").unwrap().vectors();
    let flat = Vectors([x, Numbers::Constant(0.0), z]);
    RankedCloud::new(&Exec::inline(), points, flat, radius).unwrap().unwrap()
}

/// The corners and the area of each rank's cell.
fn cells(exec: &Exec, cloud: &RankedCloud, method: Method) -> Vec<(Vec<Corner>, u32)> {
    let (cells, corners) = cut_all(exec, cloud, method, Type::F32).unwrap();
    let outline = |cell: &Cell| {
        let corners = &corners[cell.task as usize][cell.start as usize..];
        (corners[..cell.corners as usize].to_vec(), bits(cell.area))
    };
    cells.iter().map(outline).collect()
}

fn cloud(len: usize, position: impl Fn(usize) -> DVec2 + Sync) -> Attributes {
    let position = |point| DVec3::new(position(point).x, 0.0, position(point).y).as_vec3().into();
    let mut points = Attributes::new(Domain::Point, len);
    points.set(Column::from_fn::<f32, 3>(&Exec::inline(), "P", len, position).unwrap());
    points
}

fn draw(seed: usize, index: usize) -> DVec2 {
    [0, 1].map(|axis| unit(combine(&[seed as u32, index as u32, axis]))).into()
}

fn on_circle(turns: f64) -> DVec2 {
    sin_cos(turns * std::f64::consts::TAU).into()
}

fn corner_bits(outline: &Outline) -> Vec<u64> {
    bytemuck::cast_slice(&outline.corners).to_vec()
}

#[test]
fn a_tree_makes_the_cuts_that_listing_every_neighbour_does() {
    let (exec, varied) = (Exec::inline(), [3e38, 3.0, 0.0, 50.0, 1e7].repeat(24));
    for (name, points) in awkward_clouds(1, varied.len()) {
        for radius in [Numbers::F32(&varied), Numbers::Constant(1e200)] {
            let cloud = ranked(&points, radius);
            let walks = Method::Walks(&RankTree::new(&exec, &cloud).unwrap());
            assert_eq!(cells(&exec, &cloud, Method::Lists), cells(&exec, &cloud, walks), "{name}");
        }
    }
}

#[test]
fn batches_make_the_cuts_that_listing_every_neighbour_does() {
    let varied = [3.0, 2.5, 0.0, 5.0, 1e7, 3e38, f32::NAN, 1e-20, 4.0, 3.0].repeat(15);
    let (exec, len) = (Exec::inline(), varied.len());
    let grid = |point: usize| DVec2::new((point % 12) as f64, (point / 12) as f64);
    let mut clouds = awkward_clouds(2, len);
    clouds.retain(|(_, points)| points.get("P").unwrap().ty() == Type::F32);
    clouds.extend([
        ("grid", cloud(len, grid)),
        ("sheared", cloud(len, |p| grid(p) * DVec2::new(1.0, 0.866) + DVec2::X * grid(p).y * 0.5)),
        ("far", cloud(len, |p| draw(3, p) * 12.0 + 1e6)),
        ("wheels", cloud(len, |p| on_circle(p as f64 / 50.0) * (p / 50) as f64)),
    ]);
    for (name, points) in clouds {
        let radii = [2.0, 3.7, 1e-15, 1e15].map(Numbers::Constant);
        for radius in radii.into_iter().chain([Numbers::F32(&varied)]) {
            let cloud = ranked(&points, radius);
            let listed = cells(&exec, &cloud, Method::Lists);
            // The widest has a way of its own to cut.
            for isa in [Isa::available().next().unwrap(), Isa::best()] {
                let batched = cells(&Exec { isa, ..exec }, &cloud, Method::Batches);
                assert_eq!(batched, listed, "{name}, {radius:?}, {isa:?}");
            }
        }
    }
}

#[test]
fn a_batch_cuts_nearly_every_cell_of_an_even_cloud_to_the_last_bit_at_any_scale() {
    let exec = Exec::inline();
    for scale in [1e-15, 1.0, 1e14] {
        let points = cloud(256, |point| draw(4, point) * 16.0 * scale);
        let cloud = ranked(&points, Numbers::Constant(4.0 * scale));
        let (mut batch, mut alone) = (Batch::default(), Neighbours::new(Method::Lists));
        let (mut found, mut expected, mut count) = (Outline::default(), Outline::default(), 0);
        let compare = |tests: &mut Tally| {
            for start in (0..points.len()).step_by(batch::SITES) {
                batch.cut(&exec, &cloud, start..start + batch::SITES, tests)?;
                for (slot, ring) in batch.rings() {
                    ring.copy_to(&mut found);
                    alone.cut(&cloud, slot, &mut expected, tests)?;
                    assert_eq!(corner_bits(&found), corner_bits(&expected));
                    count += 1;
                }
            }
            Ok(())
        };
        Meter::work(&exec, "tests").run(compare).unwrap();
        assert!(count > 240, "{count}");
    }
}

#[test]
fn a_ring_follows_an_outline_until_it_has_too_many_corners() {
    let shapes: [fn(DVec2) -> DVec2; 3] = [
        |draw| draw * 8.0 - 4.0,
        // Bisectors that pass through corners, and ones that each add a corner.
        |draw| (draw * 7.0).floor() - 3.0,
        |draw| on_circle(draw.x) * (2.0 + draw.y * 0.1),
    ];
    let mut longest = 0;
    for isa in Isa::available() {
        for seed in 0..150 {
            let (mut rings, mut outline, mut found) =
                ([Ring::GIVEN_UP], Outline::default(), Outline::default());
            rings[0].start(4.0);
            outline.start(4.0);
            for index in 0..30 {
                let mut cut = Cut::default();
                cut.neighbour = shapes[seed % 3](draw(seed, index));
                cut_each(isa, &mut rings, &mut [cut], &mut [Excesses::default()]);
                outline.cut(cut.neighbour);
                longest = longest.max(outline.corners.len());
                if rings[0].len == 0 {
                    // Only corners that all but coincide can dent a cell.
                    assert!(outline.corners.len() == ROOM || seed % 3 == 1, "{seed}");
                    break;
                }
                rings[0].copy_to(&mut found);
                assert_eq!(corner_bits(&found), corner_bits(&outline), "{isa:?}, {seed}");
            }
        }
    }
    assert_eq!(longest, ROOM);
}
