//! `segmentCrossings`: a point wherever two segments cross.

use pcg_kernels::geometry::{Attributes, Column, Geometry, STANDARD_NAMES};
use pcg_kernels::hash::combine;
use pcg_kernels::networks::{CrossingRule, Crossings, Endpoints};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::choice;

choice!(impl Endpoints { Exclude = "exclude", Include = "include" });

declare! {
    /// Puts a point wherever two segments cross in space. A segment is a primitive of exactly two
    /// vertices; longer polylines are passed over, and parallel segments never cross.
    struct SegmentCrossings("segmentCrossings", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The widest gap between two segments that still cross. A meeting this near an end is a touch.
        tolerance: f64 = 0.001, at_least(0);
        /// Whether a touch at the end of a segment counts as a crossing.
        endpoints: Endpoints = Endpoints::Exclude;
        /// Names an i32 attribute for the lower of the two primitive indices.
        prim_a_attr: String = "primA";
        /// Names an i32 attribute for the higher.
        prim_b_attr: String = "primB";
        /// Names an f32x3 attribute for the direction that halves the acute angle. Empty writes none.
        bisector_attr: String = "bisector";
        /// Names an f32x3 attribute for the direction square to both segments.
        normal_attr: String = "";
        /// Names an f32 attribute for the gap between them.
        distance_attr: String = "";
    }
}

impl SegmentCrossings {
    fn check_names(&self) -> Result<()> {
        let names = [
            ("primAAttr", &self.prim_a_attr),
            ("primBAttr", &self.prim_b_attr),
            ("bisectorAttr", &self.bisector_attr),
            ("normalAttr", &self.normal_attr),
            ("distanceAttr", &self.distance_attr),
        ];
        for (param, name) in &names[..2] {
            ensure!(!name.is_empty(), "{param:?} is empty; name an attribute for the primitive");
        }
        for (place, (param, name)) in names.iter().enumerate().filter(|it| !it.1.1.is_empty()) {
            ensure!(
                !STANDARD_NAMES.contains(&name.as_str()),
                "{param:?} is {name:?}, which is a standard attribute; choose another name"
            );
            for (earlier, taken) in &names[..place] {
                ensure!(
                    taken != name,
                    "{earlier:?} and {param:?} are both {name:?}; give each its own name"
                );
            }
        }
        Ok(())
    }
}

// Its reach is the whole input, since a seed comes from the numbers of the two primitives.
impl Kernel for SegmentCrossings {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, exec, seed) = (cx.geometry("in")?, cx.exec, cx.seed);
        self.check_names()?;
        let rule = CrossingRule { tolerance: self.tolerance, endpoints: self.endpoints };
        let crossings = Crossings::of(exec, input, rule)?;
        let (len, crossing) = (crossings.len(), crossings.reader());

        let mut points = Attributes::standard(len);
        let place = |i: usize| crossing(i).place_and_gap().0.as_vec3().to_array();
        points.set(Column::from_fn(exec, "P", len, place)?);
        points.set(Column::from_fn(exec, "seed", len, |i| {
            let [first, second] = crossing(i).primitives();
            [combine(&[seed, first, second])]
        })?);
        for (side, name) in [&self.prim_a_attr, &self.prim_b_attr].into_iter().enumerate() {
            let primitive = |i: usize| [crossing(i).primitives()[side].cast_signed()];
            points.set(Column::from_fn(exec, name, len, primitive)?);
        }
        if !self.bisector_attr.is_empty() {
            let bisector = |i: usize| crossing(i).bisector().as_vec3().to_array();
            points.set(Column::from_fn(exec, &self.bisector_attr, len, bisector)?);
        }
        if !self.normal_attr.is_empty() {
            let normal = |i: usize| crossing(i).normal().as_vec3().to_array();
            points.set(Column::from_fn(exec, &self.normal_attr, len, normal)?);
        }
        if !self.distance_attr.is_empty() {
            let gap = |i: usize| [crossing(i).place_and_gap().1 as f32];
            points.set(Column::from_fn(exec, &self.distance_attr, len, gap)?);
        }
        one(Geometry::cloud(points))
    }
}
