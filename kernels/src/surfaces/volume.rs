//! One point in each cell of a grid fitted to a box.

use glam::DVec3;

use super::lattice::Lattice;
use crate::geometry::{Attributes, Column, Numbers, Plane, Type};
use crate::hash::{combine, unit};
use crate::{Exec, Fault, MORSEL, Result, ensure, math};

/// Keeps an extent that is a whole number of cells, give or take rounding, from losing the last.
const FIT_SLACK: f64 = 1e-9;

/// The lowest and highest corner of the points that have three finite coordinates.
pub fn finite_bounds(exec: &Exec, points: &Attributes) -> Result<[DVec3; 2]> {
    let positions = points.require_f32("P", 3)?.vectors();
    // On a tie the earlier value stays, which decides the sign of a zero.
    let widen = |[low, high]: [DVec3; 2], [lower, higher]: [DVec3; 2]| {
        [
            DVec3::select(lower.cmplt(low), lower, low),
            DVec3::select(higher.cmpgt(high), higher, high),
        ]
    };
    let nothing = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let parts = exec.workers.morsels(points.len(), MORSEL, |range| {
        let finite = range.map(|point| positions.get(point)).filter(|at| at.is_finite());
        Ok::<_, Fault>(finite.map(|at| [at; 2]).fold(nothing, widen))
    })?;
    let bounds = parts.into_iter().fold(nothing, widen);
    ensure!(
        bounds[0].is_finite(),
        "the input has no point with a finite position to take bounds from"
    );
    Ok(bounds)
}

/// A box cut into equal cells.
#[derive(Clone, Copy, Debug)]
pub struct Volume {
    low: DVec3,
    cell: DVec3,
    lattice: Lattice,
    seed: u32,
}

impl Volume {
    /// As many cells of at least `cell_size` as fit. A flat or inverted axis has one.
    pub fn fit(exec: &Exec, [low, high]: [DVec3; 2], cell_size: f64, seed: u32) -> Result<Self> {
        let extent = (high - low).map(|extent| math::max(0.0, extent));
        let counts = extent.map(|extent| math::max(1.0, (extent / cell_size + FIT_SLACK).floor()));
        let lattice = Lattice::admit(exec, counts.to_array(), "volume cells")?;
        Ok(Self { low, cell: extent / counts, lattice, seed })
    }

    /// A standard cloud of the cells' centres.
    pub fn centres(&self, exec: &Exec) -> Result<Attributes> {
        let seed = self.seed;
        let seeds = self.lattice.plane(exec, move |cell, _| combine(&[seed, cell as u32]))?;
        self.lattice.cloud(exec, |axis, step| centre(self.low[axis], self.cell[axis], step), seeds)
    }

    /// Moves each of the [`centres`](Self::centres) at random over its `share` of a cell.
    pub fn jitter(&self, exec: &Exec, centres: &mut Attributes, share: Numbers) -> Result<()> {
        if share.as_constant().is_some_and(|share| share <= 0.0) {
            return Ok(());
        }
        let planes = match share {
            Numbers::Constant(share) => self.jittered(exec, move |_| share),
            _ => self.jittered(exec, move |cell| share.get(cell)),
        };
        centres.set(Column::new("P", Type::F32, planes?));
        Ok(())
    }

    fn jittered(
        &self,
        exec: &Exec,
        share: impl Fn(usize) -> f64 + Copy + Sync,
    ) -> Result<[Plane; 3]> {
        let along = |axis: usize| {
            let (seed, low, width) = (self.seed, self.low[axis], self.cell[axis]);
            self.lattice.plane(
                exec,
                #[inline(always)]
                move |cell, [x, y, z]| {
                    let step = if axis == 0 {
                        x
                    } else if axis == 1 {
                        y
                    } else {
                        z
                    };
                    let (centre, share) = (centre(low, width, step), share(cell).min(1.0));
                    let draw = unit(combine(&[seed, x, y, z, axis as u32]));
                    let moved = f64::from(centre) + (draw - 0.5) * share * width;
                    if share > 0.0 { moved as f32 } else { centre }
                },
            )
        };
        Ok([along(0)?, along(1)?, along(2)?])
    }
}

/// The middle of a cell along one axis.
#[inline(always)]
fn centre(low: f64, width: f64, step: u32) -> f32 {
    (low + (f64::from(step) + 0.5) * width) as f32
}
