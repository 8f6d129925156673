//! `pointScatterInBounds` and `pointScatterInWorld`: random points.

use glam::DVec3;
use pcg_kernels::hash::combine;
use pcg_kernels::tape::U32;
use pcg_kernels::{Result, ensure, math};

use super::{SOURCE_BYTES, count_off, emit};
use crate::lower::Cloud;
use crate::nodes::{Fusion, Pin, Placing, PointTopology, Pointwise, Reach, declare};
use crate::param::{Seed, choice};

/// The salt of a point's `seed` attribute. An axis is salted with its own number.
const SEED_SALT: u32 = 3;

declare! {
    /// A fixed number of uniformly random points in a box. Changing the box moves every point, so
    /// use `pointScatterInWorld` where cells must agree.
    struct PointScatterInBounds("pointScatterInBounds", Source, [], [Pin::OUT]) as Pointwise {
        /// How many points there are.
        count: i64 = 100, at_least(0);
        /// The box's low corner.
        bounds_min: DVec3 = [0.0, 0.0, 0.0];
        /// The box's high corner.
        bounds_max: DVec3 = [1.0, 1.0, 1.0];
        /// Mixed into the node's seed.
        seed: Seed = 0;
    }
}

impl Pointwise for PointScatterInBounds {
    fn placing(&self) -> Placing<'_> {
        Placing::filling(self.bounds_min, self.bounds_max)
    }

    fn reach(&self) -> Reach {
        Reach::OWN.seeded(true)
    }

    fn fusion(&self) -> Fusion {
        Fusion::Source
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let (trace, index) = (cloud.trace, emit(cloud, self.count as f64)?);
        let seed = trace.uniform_word(self.seed.always(cloud.seed_bits()));
        let draw = |salt| U32::hash([seed, index, trace.literal_word(salt)]);
        let axis = |k: usize| {
            let span = self.bounds_max[k] - self.bounds_min[k];
            // A zero times any draw is that same zero, so a flat axis needs no plane.
            let offset = match span == 0.0 {
                true => trace.uniform(span),
                false => trace.uniform(span) * draw(k as u32).unit().widen(),
            };
            trace.uniform(self.bounds_min[k]) + offset
        };
        cloud.write("P", [0, 1, 2].map(axis));
        cloud.write_words("seed", [draw(SEED_SALT)]);
        Ok(())
    }
}

choice!(
    enum Lattice {
        Planar = "xz",
        Spatial = "xyz",
    }
);

declare! {
    /// The part of an endless random point set that lies in a window. Any two windows agree on the
    /// points they share, whatever the graph's seed and the node's id.
    struct PointScatterInWorld("pointScatterInWorld", Source, [], [Pin::OUT]) as Pointwise {
        /// Points for each unit of area (`xz`) or volume (`xyz`), on average.
        density: f64 = 0.01, at_least(0);
        /// The edge of the lattice cells that points are drawn in. Changing it draws other points.
        cell_size: f64 = 10.0, at_least(0);
        /// Whether the points cover a plane or fill space.
        lattice_mode: Lattice = Lattice::Planar;
        /// Every point's Y in `xz` mode.
        height: f64 = 0.0;
        /// The window's low corner, which is inside it.
        bounds_min: DVec3 = [0.0, 0.0, 0.0], or_infinite();
        /// The window's high corner, which is outside it.
        bounds_max: DVec3 = [100.0, 100.0, 100.0], or_infinite();
        /// The only seed that this node uses. Give each layer its own.
        seed: Seed = 0;
    }
}

impl PointScatterInWorld {
    fn is_live(&self, axis: usize) -> bool {
        axis != 1 || self.lattice_mode == Lattice::Spatial
    }

    /// The first cell on an axis and how many there are, with a margin for positions that round
    /// into the window.
    fn cells(&self, axis: usize, origin: DVec3) -> Result<(f64, f64)> {
        if !self.is_live(axis) {
            return Ok((0.0, 1.0));
        }
        let (low, high) = (self.bounds_min[axis], self.bounds_max[axis]);
        ensure!(
            low.is_finite() && high.is_finite(),
            "the window must be finite, but runs from {low} to {high} on {}",
            ["X", "Y", "Z"][axis]
        );
        let margin =
            (low - origin[axis]).abs().max((high - origin[axis]).abs()) * f64::from(f32::EPSILON);
        let first = ((low - margin) / self.cell_size).floor();
        Ok((first, math::max(((high + margin) / self.cell_size).ceil() - first, 0.0)))
    }
}

impl Pointwise for PointScatterInWorld {
    fn placing(&self) -> Placing<'_> {
        let corners = [self.bounds_min, self.bounds_max];
        let [low, high] =
            corners.map(|it| if self.is_live(1) { it } else { it.with_y(self.height) });
        Placing::filling(low, high)
    }

    fn reach(&self) -> Reach {
        Reach::WINDOW
    }

    fn fusion(&self) -> Fusion {
        Fusion::FilteredSource
    }

    /// Gives every cell as many slots as it can have candidates, and filters out the unused ones
    /// with those outside the window.
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        ensure!(self.cell_size > 0.0, "param \"cellSize\" must be above 0");
        let (dimensions, measure) = match self.lattice_mode {
            Lattice::Planar => (2, self.cell_size * self.cell_size),
            Lattice::Spatial => (3, math::pow(self.cell_size, 3.0)),
        };
        let expected = self.density * measure;
        ensure!(expected.is_finite(), "\"density\" and \"cellSize\" give {expected} points a cell");
        let cells = |axis| self.cells(axis, cloud.exec().origin());
        let ranges = [cells(0)?, cells(1)?, cells(2)?];
        let counts = ranges.map(|(_, count)| count);
        let cells = if counts.contains(&0.0) { 0.0 } else { counts.iter().product() };
        let (certain, slots) = (expected.floor(), expected.ceil());
        cloud.exec().admit(cells, 0, "lattice cells")?;
        cloud.exec().admit((cells * expected).ceil(), SOURCE_BYTES, "candidate points")?;
        cloud.emit(cloud.exec().admit_indices(cells * slots, "candidate slots")?);

        let trace = cloud.trace;
        let [slot, x, y, z] =
            count_off(trace, cloud.index().unsigned(), [slots, counts[0], counts[1], counts[2]]);
        let cell = [0, 1, 2].map(|k| match self.is_live(k) {
            true => trace.uniform(ranges[k].0) + [x, y, z][k],
            false => trace.literal(0.0),
        });
        let seed = trace.uniform_word(combine(&[self.seed.bits, dimensions]));
        let cell_seed = U32::hash([seed, cell[0].wrap(), cell[1].wrap(), cell[2].wrap()]);
        let draw = |salt| U32::hash([cell_seed, slot.wrap(), trace.literal_word(salt)]);

        let extra = U32::hash([cell_seed, trace.literal_word(0)]).unit().widen();
        let mut wanted =
            slot.lt(trace.uniform(certain)) | extra.lt(trace.uniform(expected - certain));
        let position = [0, 1, 2].map(|k| {
            if !self.is_live(k) {
                return trace.uniform(self.height);
            }
            let place = (cell[k] + draw(k as u32).unit().widen()) * trace.uniform(self.cell_size);
            let rounded = cloud.as_stored(k, place);
            wanted = wanted
                & trace.uniform(self.bounds_min[k]).le(rounded)
                & rounded.lt(trace.uniform(self.bounds_max[k]));
            rounded
        });
        cloud.write("P", position);
        cloud.write_words("seed", [draw(SEED_SALT)]);
        cloud.keep(wanted, PointTopology::Drop);
        Ok(())
    }
}
