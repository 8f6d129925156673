//! `selfPrune`: a cloud thinned to a minimum spacing.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Numbers};
use pcg_kernels::spatial::{PruneRule, prune};

use super::PointTopology;
use crate::field::Term;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Sight, Width, declare, one};
use crate::param::{Scalar, choice};

choice!(impl PruneRule { Greedy = "greedy", LocalMaximum = "localMaximum" });

declare! {
    /// Removes points until no two are closer than a minimum distance. The result does not depend
    /// on the order of the points.
    struct SelfPrune("selfPrune", Filter, [Pin::IN], [Pin::OUT]) as Kernel {
        /// `greedy` keeps each point, best first, that fits among those kept. `localMaximum` keeps
        /// only points that beat all their neighbours: fewer, but the same in every cell of a World.
        mode: PruneRule = PruneRule::Greedy;
        /// The least distance between survivors; of two points, the larger counts. A plain 0 passes
        /// the input through.
        min_distance: Scalar = 1.0, at_least(0.0);
        /// The higher value wins a conflict. Ties go by the points' identities.
        priority: Scalar = 0.0;
        /// `drop` leaves a bare cloud. `keep` also keeps detail attributes and whole primitives.
        topology: PointTopology = PointTopology::Drop;
    }
}

impl Kernel for SelfPrune {
    fn reach(&self) -> Reach {
        match (self.mode, self.min_distance.literal()) {
            (PruneRule::LocalMaximum, _) => {
                Reach::near("in", "minDistance", Width::radius(&self.min_distance))
            }
            (PruneRule::Greedy, Some(..=0.0)) => Reach::OWN,
            (PruneRule::Greedy, _) => {
                Reach::of(Sight::Chained("use spaceEvenly, or set mode to localMaximum"))
            }
        }
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, literal) = (cx.geometry("in")?, self.literal_distance());
        input.points().require("P")?;
        if literal.is_some_and(|distance| distance <= 0.0) {
            return one(input.clone());
        }
        let field = |param: &Scalar| cx.scalar(&param.unguarded(), input, Domain::Point);
        let evaluated;
        let radii = match literal {
            Some(distance) => Numbers::Constant(distance),
            None => {
                evaluated = field(&self.min_distance)?;
                evaluated.numbers()
            }
        };
        let priorities = field(&self.priority)?;
        let survivors = prune(cx.exec, input.points(), radii, priorities.numbers(), self.mode)?;
        one(self.topology.filter(cx.exec, input, &survivors)?)
    }
}

impl SelfPrune {
    /// A plain distance, or a field that is a lone constant. Either is used as written, unrounded.
    fn literal_distance(&self) -> Option<f64> {
        match self.min_distance.field().map(|field| &field.expr().terms[..]) {
            None => self.min_distance.plain(),
            Some([Term::Constant(numbers)]) if numbers.len() == 1 => Some(numbers[0]),
            Some(_) => None,
        }
    }
}

#[cfg(test)]
mod tests;
