//! `copyToPoints`: a copy of one geometry on each point of another.

use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Type};
use pcg_kernels::stamp::{Directions, Stamp};
use pcg_kernels::{Result, ensure, refuse};

use super::directions;
use crate::nodes::{Apart, Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::{Edition, choice};

choice!(
    enum Primitives {
        Drop = "drop",
        Keep = "keep",
    }
);

declare! {
    /// Stamps the source onto every target point, moved, turned and scaled by that point's `P`,
    /// `rot` and `scale`. With keys, each target gets only the source points that match it.
    struct CopyToPoints(
        "copyToPoints", PointOp, [Pin::geometry("source"), Pin::geometry("target")], [Pin::OUT]
    ) as Kernel {
        /// The target's point attributes to hand down to its copies.
        target_names: Vec<String> = [];
        /// If set, an i32 point attribute for the index of each copy's target.
        target_index_attr: String = "";
        /// The source's point attribute that holds each point's key: a string or a whole number.
        source_group_attr: String = "";
        /// The target's point attribute that holds the key it wants. Set both or neither.
        target_group_attr: String = "";
        /// Whether the source's primitives are stamped too.
        topology: Primitives = Primitives::Drop;
        /// The source's attributes that hold directions, such as `normal`, to turn with each copy.
        /// Where primitives are kept, those on the vertices and primitives turn too.
        rotate_attrs: Vec<String> = [], added(), since(Edition::Second);
        /// Whether a negative `scale` mirrors `rotateAttrs` too, and rewinds the polygons of a copy
        /// that it would turn inside out.
        mirror_aware: bool = true, added(), since(Edition::Third);
    }
}

impl CopyToPoints {
    fn keys<'a>(
        &self,
        source: &'a Attributes,
        target: &'a Attributes,
    ) -> Result<Option<[&'a Column; 2]>> {
        let key = |points: &'a Attributes, name| {
            points.require_where(name, "one value", |s| s.width == 1)
        };
        match (self.source_group_attr.as_str(), self.target_group_attr.as_str()) {
            ("", "") => Ok(None),
            ("", _) | (_, "") => {
                refuse!("set both \"sourceGroupAttr\" and \"targetGroupAttr\", or neither")
            }
            (have, want) => Ok(Some([key(source, have)?, key(target, want)?])),
        }
    }

    /// Refuses a new column whose name the copies would have already.
    fn check_names(&self, source: &Attributes) -> Result<()> {
        let handed = self.target_names.iter().map(|name| ("targetNames", name));
        let index =
            Some(("targetIndexAttr", &self.target_index_attr)).filter(|(_, name)| !name.is_empty());
        let mut seen = rustc_hash::FxHashSet::default();
        for (param, name) in handed.chain(index) {
            ensure!(!Stamp::computes(name), "{param:?} names {name:?}, which each copy computes");
            ensure!(
                seen.insert(name),
                "{param:?} names {name:?}, which \"targetNames\" already lists"
            );
            ensure!(
                source.get(name).is_none(),
                "{param:?} names {name:?}, which the source has too; rename or remove one of them"
            );
        }
        Ok(())
    }

    fn directions(&self, source: &Geometry) -> Result<Directions<'_>> {
        let (domains, searched): (&[Domain], _) = match self.topology {
            Primitives::Drop => (&[Domain::Point], "the source's points"),
            Primitives::Keep => (
                &[Domain::Point, Domain::Vertex, Domain::Primitive],
                "the source's points, vertices or primitives",
            ),
        };
        let holders: Vec<_> = domains.iter().map(|&domain| &source[domain]).collect();
        let names = directions::check(&self.rotate_attrs, &holders, searched)?;
        Ok(Directions { names, mirror_aware: self.mirror_aware })
    }
}

impl Kernel for CopyToPoints {
    fn placing(&self) -> Placing<'_> {
        Placing {
            main: Some("target"),
            apart: Some(("source", Apart::Prototype)),
            ..Placing::default()
        }
    }

    fn reach(&self) -> Reach {
        Reach::whole("source")
            .moving(Reach::ANYWHERE)
            .numbering("targetIndexAttr", &self.target_index_attr)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, source, target) = (cx.exec, cx.geometry("source")?, cx.geometry("target")?);
        self.check_names(source.points())?;
        let handed = self.target_names.iter().map(|name| target.points().require(name));
        let handed = handed.collect::<Result<Vec<_>>>()?;
        ensure!(
            !handed.iter().any(|column| column.is_ids()),
            "\"targetNames\" names \"id\", which each copy computes"
        );
        let keys = self.keys(source.points(), target.points())?;
        let stamp = Stamp::new(exec, source, target, keys, self.directions(source)?)?;

        let mut points = stamp.points(exec)?;
        for column in handed {
            points.set(stamp.handed_down(exec, column)?);
        }
        if !self.target_index_attr.is_empty() {
            let targets = stamp.copies().repeat(exec, |target| target as i32)?;
            points.set(
                Column::new(&self.target_index_attr, Type::I32, [targets]).with_default(&[-1.0]),
            );
        }
        let mut copies = match self.topology {
            Primitives::Drop => Geometry::cloud(points),
            Primitives::Keep => stamp.with_topology(exec, points)?,
        };
        stamp.outdate_normals(&mut copies, cx.node_id)?;
        one(copies)
    }
}
