//! `quotaRebalance`: which points should change category to meet each category's share.

use pcg_kernels::attributes::{Band, Quota};
use pcg_kernels::geometry::{Column, Domain, Plane, Shape, Type};
use pcg_kernels::{Result, ensure};

use super::columns::check_report;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::Scalar;

/// How far the sums of shares may pass 1, as thirds and tenths do not add up exactly.
const SUM_TOLERANCE: f64 = 1e-9;

declare! {
    /// Marks the points that should change category so that every category's share lies within its
    /// band, and says where each should go. It changes no category itself.
    struct QuotaRebalance("quotaRebalance", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Each point's category now, from 0. It is floored.
        category: Scalar = 0.0;
        /// The lowest share of each category, from 0 to 1.
        min: Vec<f64> = [];
        /// The highest share of each category, from 0 to 1.
        max: Vec<f64> = [];
        /// 0 leaves a point out of both the shares and the moves.
        include: Scalar = 1.0;
        /// 0 counts a point in its share but never moves it.
        eligible: Scalar = 1.0;
        /// Points with lower values are moved first.
        priority: Scalar = 0.0;
        /// A u32 detail attribute for the number of bands still not met. Empty writes none.
        unmet_attr: String = "";
        /// An i32 attribute for the category to join, or -1 to stay.
        target_attr: String = "quotaTarget";
    }
}

impl Kernel for QuotaRebalance {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, target) = (cx.geometry("in")?, self.target_attr.as_str());
        ensure!(!matches!(target, "" | "P"), "\"targetAttr\" cannot be {target:?}");
        ensure!(self.unmet_attr != target, "\"unmetAttr\" and \"targetAttr\" are both {target:?}");
        input.points().check_slot(target, Shape::I32)?;
        check_report(&input[Domain::Detail], &self.unmet_attr, Shape::U32)?;
        let bands = self.bands()?;

        let (mut output, mut targets) = (input.clone(), Column::filled(target, Type::I32, &[-1.0]));
        if !input.points().is_empty() {
            // The graph format gives these fields the seed 0, not the node's.
            let field = |param| cx.with_seed(0).scalar(param, input, Domain::Point);
            let (categories, included) = (field(&self.category)?, field(&self.include)?);
            let (eligible, priorities) = (field(&self.eligible)?, field(&self.priority)?);
            let quota = Quota {
                bands: &bands,
                categories: categories.numbers(),
                included: included.numbers(),
                eligible: eligible.numbers(),
                priorities: priorities.numbers(),
            };
            if let Some(outcome) = quota.rebalance(cx.exec, input.points())? {
                targets = targets.with_planes([outcome.targets]);
                if !self.unmet_attr.is_empty() {
                    let unmet = Plane::uniform(outcome.unmet as u32);
                    output[Domain::Detail].set(Column::new(&self.unmet_attr, Type::U32, [unmet]));
                }
            }
        }
        output.points_mut().set(targets);
        one(output)
    }
}

impl QuotaRebalance {
    fn bands(&self) -> Result<Vec<Band>> {
        let (lows, highs) = (self.min.len(), self.max.len());
        ensure!(
            lows > 0 && lows == highs,
            "\"min\" and \"max\" need one share for each category, but have {lows} and {highs}"
        );
        let bands: Vec<_> =
            self.min.iter().zip(&self.max).map(|(&min, &max)| Band { min, max }).collect();
        for (category, &Band { min, max }) in bands.iter().enumerate() {
            ensure!(
                0.0 <= min && min <= max && max <= 1.0,
                "category {category} has the band {min} to {max}, but needs 0 <= min <= max <= 1"
            );
        }
        let (least, most) = (self.min.iter().sum::<f64>(), self.max.iter().sum::<f64>());
        ensure!(least <= 1.0 + SUM_TOLERANCE, "the shares in \"min\" add up to {least}, over 1");
        ensure!(most >= 1.0 - SUM_TOLERANCE, "the shares in \"max\" add up to {most}, under 1");
        Ok(bands)
    }
}
