//! `spaceEvenly`: a minimum spacing that cells agree on.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;
use pcg_kernels::spatial::{Crowd, PairDistance, Spaced, Spacing};
use pcg_kernels::tape::Trace;

use super::PointTopology;
use crate::Warning;
use crate::gpu::{Pausing, Reader};
use crate::lower::Cloud;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare, one};
use crate::param::{Scalar, choice};

choice!(impl PairDistance { Larger = "larger", Mean = "mean" });

/// Fewer rounds are meant to leave gaps. With this many, only a smooth priority leaves a third undecided.
const FULL_ROUNDS: u64 = 3;
/// So few undecided points say nothing about the priority.
const FEW_UNDECIDED: usize = 100;

declare! {
    /// Removes points until no two are closer than a minimum distance. It packs almost as densely as a
    /// greedy `selfPrune`, yet gives the same result in every cell of a World that has the halo for it.
    struct SpaceEvenly("spaceEvenly", Filter, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The least distance between survivors.
        min_distance: Scalar = 1.0, at_least(0.0);
        /// Which of two points' distances counts. With `mean`, discs of those diameters may touch.
        pairs: PairDistance = PairDistance::Larger;
        /// The higher value wins a conflict. Ties go by the points' identities. Use a few levels or
        /// random values: a smooth field leaves gaps.
        priority: Scalar = 0.0;
        /// Each round fills gaps that the last one left. It looks `2 * rounds - 1` times the largest
        /// `minDistance` away.
        rounds: u64 = 4, at_least(1), at_most(64);
        /// `drop` leaves a bare cloud. `keep` also keeps detail attributes and whole primitives.
        topology: PointTopology = PointTopology::Drop;
    }
}

impl Kernel for SpaceEvenly {
    fn reach(&self) -> Reach {
        // Rounded to 15 digits, so that seven distances of 0.1 fit a halo of 0.7.
        let chained = |distance: f64| {
            let reach = distance * (2 * self.rounds - 1) as f64;
            format!("{reach:.14e}").parse().unwrap_or(reach)
        };
        let one = Width::radius(&self.min_distance);
        let width = Width { most: one.most.map(chained), literal: one.literal.map(chained), ..one };
        Reach::near("in", "minDistance", width)
    }

    fn cook_in_place<'a>(
        &'a self,
        cx: &'a Context<'a>,
    ) -> Option<Pausing<'a, Result<Option<Outputs>>>> {
        let input = cx.crowd().filter(|_| self.topology == PointTopology::Drop)?;
        Some(Box::pin(async move {
            let (crowd, len) = (
                Crowd::Space { pairs: self.pairs, rounds: self.rounds as usize },
                input.points().len(),
            );
            let found = cx.search(crowd, input, &self.min_distance, Some(&self.priority)).await?;
            let Some(found) = found else { return Ok(None) };
            self.warn_of_gaps(cx, found.tallies[0] as usize, len);
            let (work, snapshot) = {
                let trace = Trace::new();
                let mut cloud = Cloud::new(&trace, cx.runner, input, Domain::Point);
                cloud.begin_node(cx.seed);
                cloud.keep(
                    trace.load(&found.planes[0]).eq(trace.literal_word(1)),
                    PointTopology::Drop,
                );
                let snapshot = cloud.snapshot()?;
                (cx.runner.work(&trace, len), snapshot)
            };
            let results = cx.runner.gpu.run(cx.exec, work, Reader::Later).await?;
            results.map(|it| one(snapshot.assemble(cx.exec, &it)?)).transpose()
        }))
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let distances = cx.scalar(&self.min_distance, input, Domain::Point)?;
        let priorities = cx.scalar(&self.priority, input, Domain::Point)?;
        let spacing = Spacing {
            distances: distances.numbers(),
            pairs: self.pairs,
            priorities: priorities.numbers(),
            rounds: self.rounds as usize,
        };
        let Spaced { survivors, undecided } = spacing.apply(cx.exec, input.points())?;
        self.warn_of_gaps(cx, undecided, input.points().len());
        one(self.topology.filter(cx.exec, input, &survivors)?)
    }
}

impl SpaceEvenly {
    fn warn_of_gaps(&self, cx: &Context, undecided: usize, len: usize) {
        if self.rounds >= FULL_ROUNDS && undecided > FEW_UNDECIDED.max(len / 3) {
            cx.warn(Warning::new(
                "spacing-cut-off",
                format!(
                    "{undecided} of {len} points were still undecided after {} rounds and are \
                     dropped, which leaves gaps",
                    self.rounds
                ),
                r#"round "priority" to a few levels with floor, or raise "rounds""#,
            ));
        }
    }
}

#[cfg(test)]
mod tests;
