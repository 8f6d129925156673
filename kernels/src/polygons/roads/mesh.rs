//! The triangles of all patches, and their border.

use glam::DVec3;

use super::network::{NONE, Network};
use super::patches::Patches;
use super::paving::Paving;
use crate::meter::Meter;
use crate::polygons::ring::sides;
use crate::sort::counting_sort;
use crate::{Exec, Fault, Result};

/// Patches that one task paves.
const PATCHES_PER_TASK: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    /// Counter-clockwise from above.
    pub points: [u32; 3],
    /// A strip near it, of the road that it belongs to.
    pub strip: u32,
    pub is_junction: bool,
}

/// An edge of a triangle, which is on its left.
#[derive(Clone, Copy, Default)]
pub(super) struct Side {
    pub from: u32,
    to: u32,
    pub triangle: u32,
}

pub(super) struct Mesh {
    /// In plan, with the height last.
    pub points: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    /// The loops of sides that have no triangle on their right.
    pub border: Vec<Vec<Side>>,
    pub tangle: Option<DVec3>,
}

impl Mesh {
    pub fn of(exec: &Exec, network: &Network) -> Result<Self> {
        let patches = Patches::of(exec, network)?;
        let work = Meter::work(exec, "steps of paving roads");
        let parts =
            exec.workers.morsels(patches.groups.len(), PATCHES_PER_TASK, |mut numbers| {
                let mut paving = Paving::default();
                work.run(|work| {
                    numbers.try_for_each(|it| {
                        paving.add(exec, network, &patches, patches.groups.members(it), work)
                    })
                })?;
                Ok::<_, Fault>(paving)
            })?;
        exec.admit(
            parts.iter().map(|part| 3.0 * part.triangles.len() as f64).sum(),
            32,
            "vertices",
        )?;

        // Points are numbered as triangles first use them, which leaves out the buried gates.
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        let mut shared = vec![NONE; 2 * network.gates.len()];
        for part in parts {
            let first = points.len() as u32;
            points.extend(part.points);
            let mut number = |point: u32| {
                let Some(slot) = shared.get_mut(point as usize) else {
                    return first + point - 2 * network.gates.len() as u32;
                };
                if *slot == NONE {
                    let gate = network.gates[point as usize / 2];
                    *slot = points.len() as u32;
                    points.push(gate.sides[point as usize % 2].extend(gate.centre.z));
                }
                *slot
            };
            triangles.extend(
                part.triangles
                    .iter()
                    .map(|it| Triangle { points: it.points.map(&mut number), ..*it }),
            );
        }
        exec.check()?;
        let border = border(&triangles, points.len());
        Ok(Self { points, triangles, border, tangle: patches.tangle })
    }
}

fn border(triangles: &[Triangle], points: usize) -> Vec<Vec<Side>> {
    let mut unsorted = Vec::with_capacity(3 * triangles.len());
    for (corners, triangle) in triangles.iter().zip(0..) {
        unsorted.extend(sides(&corners.points).map(|(from, to)| Side { from, to, triangle }));
    }
    let mut all = vec![Side::default(); unsorted.len()];
    let starts = counting_sort([&*unsorted].into_iter(), points, |it| it.from as usize, &mut all);
    drop(unsorted);
    let leaving = |point: u32| starts[point as usize]..starts[point as usize + 1];
    let mut is_left: Vec<bool> =
        all.iter().map(|side| leaving(side.to).all(|back| all[back].to != side.from)).collect();
    let mut loops = Vec::new();
    for first in 0..all.len() {
        let (mut ring, mut next) = (Vec::new(), is_left[first].then_some(first));
        while let Some(side) = next {
            is_left[side] = false;
            ring.push(all[side]);
            next = leaving(all[side].to).find(|&it| is_left[it] && all[side].to != all[first].from);
        }
        loops.extend((!ring.is_empty()).then_some(ring));
    }
    loops
}
