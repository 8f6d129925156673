//! `sampleNearestPoint`: what each point can learn from the nearest point of another cloud.

use pcg_kernels::attributes::{PointLookup, overlay};
use pcg_kernels::geometry::{Column, Domain, Shape, Type};
use pcg_kernels::spatial::{MISS, distances, nearest};
use pcg_kernels::tape::Question;
use pcg_kernels::{Result, ensure};

use super::columns::{check_report, name_or, on_source};
use crate::lower::Cloud;
use crate::nodes::lookup::lists;
use crate::nodes::{
    Context, Kernel, LooksUp, Lowered, Outputs, Pin, Placing, Reach, Width, declare, one,
};
use crate::param::Scalar;

declare! {
    /// Finds each point's nearest point in `source`, and records how far it is, its index and one of
    /// its attributes.
    struct SampleNearestPoint(
        "sampleNearestPoint", Attribute, [Pin::IN, Pin::geometry("source")], [Pin::OUT]
    ) as Kernel {
        /// An f32 attribute for the distance, which is infinite on a miss. Empty writes none.
        distance_attr: String = "nearDist";
        /// An i32 attribute for the source point's index, which is -1 on a miss. Empty writes none.
        index_attr: String = "";
        /// A point attribute of the source to copy. Empty copies none.
        attribute: String = "";
        /// The name of the copy. Empty keeps the name.
        out_attribute: String = "";
        /// A point with no source this near misses. 0 is without limit.
        max_distance: Scalar = 0.0, at_least(0.0);
    }
}

impl Kernel for SampleNearestPoint {
    fn placing(&self) -> Placing<'_> {
        Placing::naming(&["attribute", "outAttribute"])
            .copying([(&*self.attribute, &*self.out_attribute)])
    }

    fn reach(&self) -> Reach {
        Reach::near("source", "maxDistance", Width::cap(&self.max_distance))
            .numbering("indexAttr", &self.index_attr)
            .of_consulted(&["indexAttr"])
    }

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        let names = [&self.distance_attr, &self.index_attr, &self.attribute];
        names.iter().any(|name| !name.is_empty()).then_some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, source) = (cx.geometry("in")?, cx.geometry_or_empty("source")?);
        let (exec, points, sites) = (cx.exec, input.points(), source.points());
        ensure!(
            [&self.distance_attr, &self.index_attr, &self.attribute].iter().any(|n| !n.is_empty()),
            "nothing to write; set \"distanceAttr\", \"indexAttr\" or \"attribute\""
        );
        check_report(points, &self.distance_attr, Shape::f32(1))?;
        check_report(points, &self.index_attr, Shape::I32)?;
        let queries = points.require_vector("P")?.vectors();
        let positions = sites.require_vector("P").map_err(on_source)?.vectors();
        let is_absent = sites.is_empty() && sites.get(&self.attribute).is_none();
        let copied = !self.attribute.is_empty() && !is_absent;
        let copied = copied.then(|| sites.require(&self.attribute));
        let copied = copied.transpose().map_err(on_source)?;
        let limits = cx.scalar(&self.max_distance, input, Domain::Point)?;

        let picks = nearest(exec, source, (queries, points.len()), limits.numbers())?;
        let (picks, mut output) = (&*picks, input.clone());
        let written = output.points_mut();
        if !self.distance_attr.is_empty() {
            let distances = distances(exec, positions, queries, picks)?;
            written.set(Column::new(&self.distance_attr, Type::F32, [distances]));
        }
        if !self.index_attr.is_empty() {
            let indices = exec.collect(picks.len(), |point| picks[point].cast_signed())?;
            written.set(Column::new(&self.index_attr, Type::I32, [indices]).with_default(&[-1.0]));
        }
        let name = name_or(&self.out_attribute, &self.attribute);
        if let Some(column) = copied {
            let column = column.to_copy_as(exec, name, sites.len())?;
            written.set(overlay(exec, written, name, &column, picks)?);
        } else if !self.attribute.is_empty() {
            written.set_missed(name, &self.attribute, None);
        }
        one(output)
    }
}

impl LooksUp for SampleNearestPoint {
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        let source = cx.searched_points(cloud)?.filter(|it| !it.points().is_empty());
        let Some(source) = source else { return Ok(Lowered::Declined) };
        let (trace, name) = (cloud.trace, name_or(&self.out_attribute, &self.attribute));
        let copied = (!self.attribute.is_empty()).then(|| source.points().require(&self.attribute));
        let copied = copied.transpose()?;
        if copied.is_some_and(|column| !cloud.may_copy(column, name)) {
            return Ok(Lowered::Declined);
        }
        check_report(cloud.attributes(), &self.distance_attr, Shape::f32(1))?;
        check_report(cloud.attributes(), &self.index_attr, Shape::I32)?;
        let (place, limit) = cloud.query(false, &self.max_distance)?;
        let question = (Question::Point, PointLookup::of(cx.exec, source)? as _);
        let [pick, distance] = trace.ask_words(question, &place, &[limit]);
        if !self.distance_attr.is_empty() {
            cloud.replace(Column::zeroed(&self.distance_attr, Shape::f32(1)), [distance]);
        }
        if !self.index_attr.is_empty() {
            cloud.replace(
                Column::zeroed(&self.index_attr, Shape::I32).with_default(&[-1.0]),
                [pick],
            );
        }
        if let Some(column) = copied {
            let words =
                lists(source, Domain::Point, column)?.into_iter().map(|it| pick.word_of(it));
            cloud.overlay(name, column, !pick.eq(trace.literal_word(MISS)), words)?;
        }
        Ok(Lowered::Done)
    }
}
