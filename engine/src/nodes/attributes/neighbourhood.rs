//! `pointNeighborhood`: how many points are near each one, and their mean.

use pcg_kernels::geometry::{Column, Domain, Shape, Type};
use pcg_kernels::spatial::{Crowd, Neighbourhood};
use pcg_kernels::{Result, ensure};

use super::columns::{check_report, require_tuple};
use crate::gpu::Pausing;
use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, Width, declare, one};
use crate::param::Scalar;

declare! {
    /// Counts each point's neighbours in its own cloud, and can average an attribute over them.
    struct PointNeighborhood("pointNeighborhood", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// How far each point looks. A point exactly this far away counts.
        radius: Scalar = 1.0, at_least(0.0);
        /// Keeps only this many of the nearest. 0 keeps all.
        max_count: i64 = 0, at_least(0.0);
        /// Counts a point among its own neighbours.
        include_self: bool = false;
        /// A u32 attribute for the number of neighbours. Empty writes none.
        count_attr: String = "nbrCount";
        /// A numeric attribute to average. Empty averages none.
        average_attr: String = "";
        /// An f32 attribute for the mean. A point with no neighbours gets its own value.
        average_out_attr: String = "nbrAvg";
    }
}

impl Kernel for PointNeighborhood {
    fn placing(&self) -> Placing<'_> {
        Placing::naming(&["averageAttr", "averageOutAttr"])
            .copying([(&*self.average_attr, &*self.average_out_attr)])
    }

    fn reach(&self) -> Reach {
        Reach::near("in", "radius", Width::radius(&self.radius))
    }

    fn cook_in_place<'a>(
        &'a self,
        cx: &'a Context<'a>,
    ) -> Option<Pausing<'a, Result<Option<Outputs>>>> {
        let only_counts =
            self.max_count == 0 && self.average_attr.is_empty() && !self.count_attr.is_empty();
        let input = cx.crowd().filter(|_| only_counts)?;
        Some(Box::pin(async move {
            check_report(input.points(), &self.count_attr, Shape::U32)?;
            let (crowd, radius) =
                (Crowd::Count { include_self: self.include_self }, self.radius.unguarded());
            let Some(found) = cx.search(crowd, input, &radius, None).await? else {
                return Ok(None);
            };
            let mut output = input.clone();
            output.points_mut().set(Column::new(&self.count_attr, Type::U32, found.planes));
            one(output).map(Some)
        }))
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry("in")?;
        let (points, averages) = (input.points(), !self.average_attr.is_empty());
        ensure!(
            averages || !self.count_attr.is_empty(),
            "nothing to write; set \"countAttr\" or \"averageAttr\""
        );
        check_report(points, &self.count_attr, Shape::U32)?;
        let averaged = averages.then(|| require_tuple(points, &self.average_attr)).transpose()?;
        if let Some(column) = averaged {
            ensure!(
                !self.average_out_attr.is_empty(),
                "\"averageAttr\" is set, so \"averageOutAttr\" must name where the mean goes"
            );
            points.check_slot(&self.average_out_attr, Shape::f32(column.width()))?;
        }
        let radii = cx.scalar(&self.radius.unguarded(), input, Domain::Point)?;
        let rule = Neighbourhood {
            radii: radii.numbers(),
            most: usize::try_from(self.max_count).ok().filter(|&most| most > 0),
            include_self: self.include_self,
        };
        let averaged = averaged
            .map(|it| it.to_copy_as(cx.exec, &self.average_out_attr, points.len()))
            .transpose()?;
        let (found, mut output) = (rule.gather(cx.exec, points, averaged.as_ref())?, input.clone());
        if !self.count_attr.is_empty() {
            output.points_mut().set(Column::new(&self.count_attr, Type::U32, [found.counts]));
        }
        if averages {
            output.points_mut().set(Column::new(&self.average_out_attr, Type::F32, found.means));
        }
        one(output)
    }
}
