//! `pointGrid` and `pointLine`: evenly spaced points.

use glam::DVec3;
use pcg_kernels::tape::U32;
use pcg_kernels::{Result, ensure};

use super::{count_off, emit};
use crate::lower::Cloud;
use crate::nodes::{Fusion, Pin, Placing, Pointwise, Reach, declare};
use crate::param::choice;

declare! {
    /// A regular lattice of points. X varies fastest, then Y.
    struct PointGrid("pointGrid", Source, [], [Pin::OUT]) as Pointwise {
        /// Points along X.
        count_x: i64 = 10, at_least(1);
        /// Points along Y.
        count_y: i64 = 1, at_least(1);
        /// Points along Z.
        count_z: i64 = 10, at_least(1);
        /// The step on each axis. It may be zero or negative.
        spacing: DVec3 = [1.0, 1.0, 1.0];
        /// Where the first point is.
        origin: DVec3 = [0.0, 0.0, 0.0];
    }
}

impl Pointwise for PointGrid {
    fn placing(&self) -> Placing<'_> {
        let steps =
            DVec3::from([self.count_x, self.count_y, self.count_z].map(|it| it as f64 - 1.0));
        Placing::filling(self.origin, self.origin + steps * self.spacing)
    }

    fn reach(&self) -> Reach {
        Reach::OWN.seeded(true)
    }

    fn fusion(&self) -> Fusion {
        Fusion::Source
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let counts = [self.count_x, self.count_y, self.count_z].map(|count| count as f64);
        let (trace, index) = (cloud.trace, emit(cloud, counts.iter().product())?);
        let steps = count_off(trace, index.unsigned(), counts);
        let axis =
            |k: usize| trace.uniform(self.origin[k]) + steps[k] * trace.uniform(self.spacing[k]);
        cloud.write("P", [0, 1, 2].map(axis));
        cloud.write_words("seed", [U32::hash([cloud.seed(), index])]);
        Ok(())
    }
}

choice!(
    enum LineMode {
        Endpoints = "endpoints",
        Spacing = "spacing",
    }
);

declare! {
    /// Evenly spaced points on a straight line, with no polyline through them.
    struct PointLine("pointLine", Source, [], [Pin::OUT]) as Pointwise {
        /// Whether the points span `start` to `end`, or step from `start` by `spacing`.
        mode: LineMode = LineMode::Endpoints;
        /// How many points there are.
        count: i64 = 10, at_least(1);
        /// The first point.
        start: DVec3 = [0.0, 0.0, 0.0];
        /// The far end. In `spacing` mode it gives only the direction.
        end: DVec3 = [10.0, 0.0, 0.0];
        /// Whether the last point lands on `end`.
        include_end: bool = true;
        /// The distance between points in `spacing` mode.
        spacing: f64 = 1.0, at_least(0);
    }
}

impl Pointwise for PointLine {
    fn placing(&self) -> Placing<'_> {
        let way = (self.end - self.start).normalize_or_zero();
        let stepped = self.start + way * self.spacing * self.count as f64;
        Placing::filling(
            self.start,
            if self.mode == LineMode::Spacing { stepped } else { self.end },
        )
    }

    fn reach(&self) -> Reach {
        Reach::OWN.seeded(true)
    }

    fn fusion(&self) -> Fusion {
        Fusion::Source
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let (trace, index) = (cloud.trace, emit(cloud, self.count as f64)?);
        let span = self.end - self.start;
        let (direction, along) = match self.mode {
            LineMode::Endpoints => {
                let steps = (self.count - i64::from(self.include_end)).max(1);
                (span, index.unsigned() / trace.uniform(steps as f64))
            }
            LineMode::Spacing => {
                let length = span.length();
                ensure!(
                    self.spacing > 0.0,
                    "in mode \"spacing\", param \"spacing\" must be above 0"
                );
                ensure!(
                    length > 0.0 && length.is_finite(),
                    "in mode \"spacing\", \"start\" and \"end\" must give a direction, but are {length} apart"
                );
                ensure!(self.include_end, "\"includeEnd\" can only be false in mode \"endpoints\"");
                (span / length, index.unsigned() * trace.uniform(self.spacing))
            }
        };
        cloud.write(
            "P",
            [0, 1, 2].map(|k| trace.uniform(self.start[k]) + trace.uniform(direction[k]) * along),
        );
        cloud.write_words("seed", [U32::hash([cloud.seed(), index])]);
        Ok(())
    }
}
