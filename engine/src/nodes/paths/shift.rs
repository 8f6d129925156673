//! `pathShift`: the attributes of the point some steps along.

use pcg_kernels::geometry::Type;
use pcg_kernels::paths::Polylines;
use pcg_kernels::paths::shift::{Overrun, Shift};
use pcg_kernels::{Result, ensure};

use super::columns::{forbid, name_set, write_optional};
use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::choice;

choice!(impl Overrun { Wrap = "wrap", Clamp = "clamp", Miss = "miss" });

declare! {
    /// Gives each point of a polyline the attributes of the point a number of steps along it. A
    /// point with nothing to read gets their defaults.
    struct PathShift("pathShift", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attributes to read, of any type.
        attributes: Vec<String> = [];
        /// The new name for each of them, in the same order.
        out_names: Vec<String> = [];
        /// The steps along the polyline, or back if negative.
        offset: i64 = 1;
        /// Whether a step past an end goes on from the other end, stops there or finds nothing.
        out_of_range: Overrun = Overrun::Wrap;
        /// If set, a bool point attribute for whether there was a point to read.
        hit_attr: String = "";
    }
}

impl PathShift {
    fn check_names(&self) -> Result<()> {
        let (reads, writes) = (self.attributes.len(), self.out_names.len());
        ensure!(reads > 0, "\"attributes\" is empty, but must list the point attributes to read");
        ensure!(
            reads == writes,
            "\"attributes\" has {reads} names and \"outNames\" has {writes}, but they must pair up"
        );
        let read = name_set("attributes", &self.attributes)?;
        let written = name_set("outNames", &self.out_names)?;
        for name in &self.out_names {
            forbid(&[("outNames", name)], "P")?;
            ensure!(
                !read.contains(name.as_str()),
                "{name:?} is in both \"attributes\" and \"outNames\"; write to another name"
            );
        }
        let hit = self.hit_attr.as_str();
        ensure!(
            !read.contains(hit) && !written.contains(hit),
            "\"hitAttr\" is {hit:?}, which is also in \"attributes\" or \"outNames\"; choose another"
        );
        Ok(())
    }
}

impl Kernel for PathShift {
    fn placing(&self) -> Placing<'_> {
        let copies = self.attributes.iter().zip(&self.out_names).map(|(from, to)| (&**from, &**to));
        Placing::naming(&["attributes"]).copying(copies)
    }

    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        self.check_names()?;
        let (lines, mut output) = (Polylines::of(exec, input)?, input.clone());
        let shift = Shift::new(exec, &lines, input.points().len(), self.offset, self.out_of_range)?;
        let shifted = self.attributes.iter().zip(&self.out_names).map(|(name, out_name)| {
            let points = input.points();
            let column = points.require(name)?.to_copy_as(exec, out_name, points.len())?;
            Ok(shift.apply(exec, &column)?.renamed(out_name))
        });
        output.points_mut().set_all(shifted.collect::<Result<_>>()?);
        write_optional(output.points_mut(), &self.hit_attr, Type::Bool, || shift.hits(exec))?;
        one(output)
    }
}
