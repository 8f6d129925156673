//! `sampleNearestPath`: what each point can learn from the nearest place on some paths.

use std::sync::Arc;

use pcg_kernels::Result;
use pcg_kernels::attributes::overlay;
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Shape, Type};
use pcg_kernels::proximity::{Measure, NearestPaths, PathIndex};
use pcg_kernels::tape::{Question, WordList};

use super::copies::Copies;
use crate::lower::Cloud;
use crate::nodes::lookup::lists;
use crate::nodes::paths::require_distinct;
use crate::nodes::{
    Context, Kernel, LooksUp, Lowered, Outputs, PartUse, Pin, Placing, Reach, Width, declare, one,
};
use crate::param::{Scalar, choice};

choice!(impl Measure { Xz = "xz", Xyz = "xyz" });

declare! {
    /// Finds the nearest place on the polylines of `source`, or on the edges of its faces, and
    /// records how far it is and what is there. With an empty source every point misses.
    struct SampleNearestPath(
        "sampleNearestPath", Attribute, [Pin::IN, Pin::geometry("source")], [Pin::OUT]
    ) as Kernel {
        /// An f32 attribute for the distance, which is infinite on a miss. Empty writes none.
        distance_attr: String = "pathDist";
        /// Whether distances are in plan, whatever the heights, or in space.
        measure: Measure = Measure::Xz;
        /// A point with no path this near misses. 0 is without limit.
        max_distance: Scalar = 0.0, at_least(0.0);
        /// An f32 attribute that is 1 on the right of the path, looking along it with +Y up, -1 on
        /// its left and 0 on a miss. Empty writes none.
        side_attr: String = "";
        /// An f32 attribute for the distance along the path, which is 0 on a miss. Empty writes none.
        arc_attr: String = "";
        /// An f32x3 attribute for the path's direction, which is 0 on a miss. Empty writes none.
        tangent_attr: String = "";
        /// An f32x3 attribute for the nearest place, which on a miss is the point's own. `P` moves
        /// the points there. Empty writes none.
        position_attr: String = "";
        /// Point, vertex or primitive attributes of the source to copy. Floats are interpolated, and
        /// others come from the nearer end. A point that misses keeps its value, or gets the default.
        attributes: Vec<String> = [];
        /// Goes before the name of each copy.
        prefix: String = "";
    }
}

/// Where a copy is looked for.
const DOMAINS: [Domain; 3] = [Domain::Point, Domain::Vertex, Domain::Primitive];

fn warn_of_no_paths(cx: &Context, source: &Geometry) {
    super::warn_unusable(cx, source, "has no line of two points", "give its paths more");
}

impl SampleNearestPath {
    fn copies(&self) -> Copies<'_> {
        Copies { attributes: &self.attributes, prefix: &self.prefix }
    }
}

impl Kernel for SampleNearestPath {
    fn placing(&self) -> Placing<'_> {
        let copy = self.copies().stores_place().then_some(("P", &*self.prefix));
        Placing::naming(&["positionAttr", "attributes"])
            .copying([("P", &*self.position_attr)].into_iter().chain(copy))
    }

    fn reach(&self) -> Reach {
        let axes = if self.measure == Measure::Xz { super::IN_PLAN } else { [1.0; 3] };
        let width = Width::cap(&self.max_distance).scaled(axes);
        let moves = match self.copies().moves() {
            _ if self.tangent_attr == "P" => Reach::ANYWHERE,
            [0.0, ..] if self.position_attr == "P" => width.most,
            moves => moves,
        };
        Reach::near_shapes("source", "maxDistance", width)
            .moving(moves)
            .numbering("arcAttr", &self.arc_attr)
            .of_consulted(&["arcAttr"])
            .on_parts(PartUse { arcs: Some("arcAttr"), ..PartUse::NONE })
    }

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        let others = [&self.side_attr, &self.arc_attr, &self.tangent_attr, &self.position_attr];
        others.iter().all(|name| name.is_empty()).then_some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, source) = (cx.geometry_or_empty("in")?, cx.geometry_or_empty("source")?);
        let reports = [
            ("distanceAttr", &*self.distance_attr),
            ("sideAttr", &self.side_attr),
            ("arcAttr", &self.arc_attr),
            ("tangentAttr", &self.tangent_attr),
            ("positionAttr", &self.position_attr),
        ];
        require_distinct(&reports)?;
        self.copies().check(&reports)?;
        let (exec, limits) = (cx.exec, cx.scalar(&self.max_distance, input, Domain::Point)?);
        let paths =
            NearestPaths::find(exec, input.points(), source, self.measure, limits.numbers())?;
        if !paths.has_paths() {
            warn_of_no_paths(cx, source);
        }

        let (picks, mut output) = (paths.picks(exec)?, input.clone());
        let points = output.points_mut();
        let mut report = |missed: Column, found: &dyn Fn() -> Result<Vec<_>>| match picks.as_deref()
        {
            _ if missed.name().is_empty() => Ok(()),
            None => points.set_slot(missed),
            Some(picks) => {
                let (found, mut base) =
                    (missed.with_planes(found()?), Attributes::new(Domain::Point, picks.len()));
                base.set(missed);
                points.set_slot(overlay(exec, &base, found.name(), &found, picks)?)
            }
        };
        let zeros = |name: &str, width| Column::zeroed(name, Shape::f32(width));
        let far = Column::filled(&self.distance_attr, Type::F32, &[f64::INFINITY]);
        let own = input.points().shaped("P", Shape::f32(3)).cloned();
        let own = own.unwrap_or_else(|| zeros("P", 3));
        let name = if self.position_attr.is_empty() { "P" } else { &self.position_attr };
        let as_named = |column: &Column| column.to_copy_as(exec, name, input.points().len());
        let nearest = || Ok(as_named(&own.with_planes(paths.positions(exec)?))?.planes().to_vec());
        report(far, &|| paths.distances(exec).map(Vec::from))?;
        report(zeros(&self.side_attr, 1), &|| paths.sides(exec).map(Vec::from))?;
        report(zeros(&self.arc_attr, 1), &|| paths.arcs(exec).map(Vec::from))?;
        report(zeros(&self.tangent_attr, 3), &|| paths.tangents(exec).map(Vec::from))?;
        report(as_named(&own)?.renamed(&self.position_attr), &nearest)?;
        let read = |column: &Column, domain| paths.read(exec, column, domain);
        self.copies().write(exec, points, (source, &DOMAINS), picks.as_deref(), read)?;
        one(output)
    }
}

impl LooksUp for SampleNearestPath {
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        let source =
            cx.searched_shapes(cloud)?.filter(|it| self.copies().may_lower(cloud, it, &DOMAINS));
        let Some(source) = source else { return Ok(Lowered::Declined) };
        self.copies().check(&[("distanceAttr", &self.distance_attr)])?;
        let (trace, index) = (cloud.trace, PathIndex::of(cx.exec, source, self.measure)?);
        if !index.has_paths() {
            warn_of_no_paths(cx, source);
        }
        let (place, limit) = cloud.query(self.measure == Measure::Xz, &self.max_distance)?;
        let [edge, share, distance] =
            trace.ask_numbers((Question::Path, index.clone()), &place, &[limit]);
        if !self.distance_attr.is_empty() {
            let far = Column::filled(&self.distance_attr, Type::F32, &[f64::INFINITY]);
            cloud.set_slot(far, [distance.narrow().as_word()])?;
        }
        let [zero, half, one] = [0.0, 0.5, 1.0].map(|it| trace.literal(it));
        let read = |column: &Column, domain| {
            let [start, end] = index.ends_on(domain).map(|list| edge.wrap().word_of(list));
            let read = |list: Arc<WordList>| {
                if column.ty() != Type::F32 {
                    return end.when(half.lt(share), start).word_of(list);
                }
                let [from, to] = [start, end].map(|it| it.word_of(list.clone()).as_f32());
                let between = (from.widen() * (one - share) + to.widen() * share).narrow();
                from.when(share.eq(zero) | from.eq(to), to.when(share.eq(one), between)).as_word()
            };
            Ok(lists(source, domain, column)?.into_iter().map(read).collect())
        };
        self.copies().lower(cloud, (source, &DOMAINS), zero.le(edge), read)?;
        Ok(Lowered::Done)
    }
}
