//! `transferAttribute` on the tape, for rays that all go one way.

use pcg_kernels::Result;
use pcg_kernels::attributes::{ParallelRays, corner_lists};
use pcg_kernels::geometry::{Column, Domain, Shape, Type};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::tape::{F64, Question};

use super::TransferAttribute;
use crate::lower::Cloud;
use crate::nodes::attributes::columns::check_report;
use crate::nodes::lookup::lists;
use crate::nodes::{Context, LooksUp, Lowered};

impl LooksUp for TransferAttribute {
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        let source = cx.searched_points(cloud)?.filter(|it| !it.points().is_empty());
        let heading =
            self.direction.plain().filter(|it| it.length() > 0.0 && it.length().is_finite());
        let Some((source, heading)) = source.zip(heading) else { return Ok(Lowered::Declined) };
        let (trace, domain) = (cloud.trace, self.domain());
        let column = source[domain].require(&self.name)?;
        if !cloud.may_copy(column, &self.name)
            || cx.vector(&self.direction, source, domain)?.width() != 3
        {
            return Ok(Lowered::Declined);
        }
        check_report(cloud.attributes(), &self.hit_attr, Shape::BOOL)?;
        let (origin, limit) = cloud.query(false, &self.max_distance)?;
        let question = (Question::Ray, ParallelRays::of(cx.exec, source, heading)? as _);
        let [primitive, weights @ ..] = trace.ask_numbers::<4>(question, &origin, &[limit]);
        let is_hit = trace.literal(0.0).le(primitive);

        let corners = corner_lists(cx.exec, source, domain)?.map(|it| primitive.wrap().word_of(it));
        let words = lists(source, domain, column)?.into_iter().map(|list| {
            if column.ty() == Type::F32 && domain != Domain::Primitive {
                let [a, b, c] = corners.map(|it| it.word_of(list.clone()).as_f32().widen());
                return (weights[0] * a + weights[1] * b + weights[2] * c).narrow().as_word();
            }
            let heavier = |(best, most), k: usize| {
                let is_heavier = F64::lt(most, weights[k]);
                (corners[k].when(is_heavier, best), weights[k].when(is_heavier, most))
            };
            (1..3).fold((corners[0], weights[0]), heavier).0.word_of(list)
        });
        cloud.overlay(&self.name, column, is_hit, words)?;
        if !self.hit_attr.is_empty() {
            cloud.replace(Column::zeroed(&self.hit_attr, Shape::BOOL), [is_hit.gives(1)]);
        }
        if self.name == "P" {
            cloud.outdate_normals(IDENTITY);
        }
        Ok(Lowered::Done)
    }
}
