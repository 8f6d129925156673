//! `samplePolygon`: how far each point is inside or outside an area.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Column, Domain, Geometry, Type};
use pcg_kernels::proximity::{AreaIndex, Areas, Nesting};
use pcg_kernels::spatial::MISS;
use pcg_kernels::tape::Question;

use super::copies::Copies;
use crate::lower::Cloud;
use crate::nodes::lookup::lists;
use crate::nodes::{
    Context, Kernel, LooksUp, Lowered, Outputs, PartUse, Pin, Placing, Reach, Width, declare, one,
};
use crate::param::{Scalar, choice};

choice!(impl Nesting { Union = "union", Holes = "holes" });

declare! {
    /// Records the signed distance in XZ to the boundary of all that the faces and closed polylines
    /// of `source` cover, and their attributes. With an empty source every point is far outside.
    struct SamplePolygon(
        "samplePolygon", Attribute, [Pin::IN, Pin::geometry("source")], [Pin::OUT]
    ) as Kernel {
        /// An f32 attribute for the distance, which is negative inside. Empty writes none.
        distance_attr: String = "polygonDist";
        /// Further than this from the boundary, the distance is infinite, with its sign. 0 is
        /// without limit.
        max_distance: Scalar = 0.0, at_least(0.0);
        /// What a ring within another is, unless `holeOf` marks it: more of the area, or a hole.
        /// With `holes`, whatever an even number of rings hold is outside.
        nested: Nesting = Nesting::Union;
        /// Primitive attributes to copy from the last polygon that holds the point, or else from the
        /// nearest within `maxDistance`. A point with neither keeps its value, or gets the default.
        attributes: Vec<String> = [];
        /// Goes before the name of each copy.
        prefix: String = "";
    }
}

fn warn_of_no_area(cx: &Context, source: &Geometry) {
    let cause = "has no face or closed polyline with an area in XZ";
    super::warn_unusable(cx, source, cause, "close its polylines, and lay them on the ground");
}

impl SamplePolygon {
    fn copies(&self) -> Copies<'_> {
        Copies { attributes: &self.attributes, prefix: &self.prefix }
    }
}

impl Kernel for SamplePolygon {
    fn placing(&self) -> Placing<'_> {
        Placing::naming(&["attributes"])
            .copying(self.copies().stores_place().then_some(("P", &*self.prefix)))
    }

    /// A polygon can hold a point however far away its corners are.
    fn reach(&self) -> Reach {
        let width = Some(Width::cap(&self.max_distance).scaled(super::IN_PLAN));
        Reach::near("source", "maxDistance", Width::UNKNOWN)
            .moving(self.copies().moves())
            .on_parts(PartUse { width, unites: true, fills_loops: true, ..PartUse::NONE })
    }

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        Some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, source) = (cx.geometry_or_empty("in")?, cx.geometry_or_empty("source")?);
        self.copies().check(&[("distanceAttr", &self.distance_attr)])?;
        let (exec, limits) = (cx.exec, cx.scalar(&self.max_distance, input, Domain::Point)?);
        let areas = Areas::find(exec, input.points(), source, self.nested, limits.numbers())?;
        if !areas.has_outlines() {
            warn_of_no_area(cx, source);
        }

        let mut output = input.clone();
        let points = output.points_mut();
        if !self.distance_attr.is_empty() {
            let distances = Column::new(&self.distance_attr, Type::F32, [areas.distances.clone()]);
            points.set_slot(distances.with_default(&[f64::INFINITY]))?;
        }
        if !self.attributes.is_empty() {
            let (picks, domains) = (areas.primitives(exec)?, [Domain::Primitive]);
            let read = |column: &Column, _| Ok(column.clone());
            self.copies().write(exec, points, (source, &domains), picks.as_deref(), read)?;
        }
        one(output)
    }
}

impl LooksUp for SamplePolygon {
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        let domains = &[Domain::Primitive];
        let source =
            cx.searched_shapes(cloud)?.filter(|it| self.copies().may_lower(cloud, it, domains));
        let Some(source) = source else { return Ok(Lowered::Declined) };
        self.copies().check(&[("distanceAttr", &self.distance_attr)])?;
        let index = AreaIndex::of(cx.exec, source, self.nested, !self.attributes.is_empty())?;
        if !index.is_exact() {
            return Ok(Lowered::Declined);
        }
        if !index.has_outlines() {
            warn_of_no_area(cx, source);
        }
        let (trace, (place, limit)) = (cloud.trace, cloud.query(true, &self.max_distance)?);
        let [distance, primitive] = trace.ask_words((Question::Area, index), &place, &[limit]);
        if !self.distance_attr.is_empty() {
            cloud.set_slot(
                Column::filled(&self.distance_attr, Type::F32, &[f64::INFINITY]),
                [distance],
            )?;
        }
        let read = |column: &Column, domain| {
            Ok(lists(source, domain, column)?.into_iter().map(|it| primitive.word_of(it)).collect())
        };
        self.copies().lower(
            cloud,
            (source, domains),
            !primitive.eq(trace.literal_word(MISS)),
            read,
        )?;
        Ok(Lowered::Done)
    }
}
