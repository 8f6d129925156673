//! `copyToPoints`: a copy of one geometry on each point of another.

use pcg_kernels::geometry::{Attributes, Column, Geometry, Type};
use pcg_kernels::stamp::Stamp;
use pcg_kernels::{Result, ensure, refuse};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::choice;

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
}

impl Kernel for CopyToPoints {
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
        let stamp = Stamp::new(exec, source, target, self.keys(source.points(), target.points())?)?;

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
        match self.topology {
            Primitives::Drop => one(Geometry::cloud(points)),
            Primitives::Keep => one(stamp.with_topology(exec, points)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use crate::nodes::trial::Trial;
    use crate::{Domain, Geometry, GeometryBuilder, Item, Param};
    use pcg_kernels::hash::combine;

    fn row(xs: &[f32]) -> GeometryBuilder {
        Geometry::builder(xs.iter().map(|&x| Vec3::new(x, 0.0, 0.0)))
    }

    fn copy(source: GeometryBuilder, target: GeometryBuilder) -> Trial {
        let item = |geometry: GeometryBuilder| Item::from(geometry.build().unwrap());
        Trial::of("copyToPoints").input("source", item(source)).input("target", item(target))
    }

    fn keyed(source: GeometryBuilder, target: GeometryBuilder) -> Trial {
        copy(source, target).param("sourceGroupAttr", "kind").param("targetGroupAttr", "wants")
    }

    fn values<T: crate::data::Element>(geometry: &Geometry, name: &str) -> Vec<T> {
        geometry.points().iter(name).unwrap().collect()
    }

    fn xs(geometry: &Geometry) -> Vec<f32> {
        values::<Vec3>(geometry, "P").into_iter().map(|position| position.x).collect()
    }

    #[test]
    fn copies_are_scaled_turned_and_moved_by_their_target() {
        let half_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        let target = row(&[10.0, 20.0])
            .attribute(Domain::Point, "rot", [Quat::IDENTITY, half_turn])
            .attribute(Domain::Point, "scale", [Vec3::ONE, Vec3::splat(2.0)])
            .attribute(Domain::Point, "seed", [70_u32, 80]);
        let source =
            row(&[1.0, 2.0]).attribute(Domain::Point, "scale", [Vec3::ONE, Vec3::splat(3.0)]);
        let output = copy(source, target).geometry();
        assert_eq!(xs(&output), [11.0, 12.0, 18.0, 16.0]);
        assert_eq!(
            values::<Quat>(&output, "rot"),
            [Quat::IDENTITY, Quat::IDENTITY, half_turn, half_turn]
        );
        assert_eq!(values::<Vec3>(&output, "scale"), [1.0, 3.0, 2.0, 6.0].map(Vec3::splat));
        let seeds = [[0, 70], [1, 70], [0, 80], [1, 80]].map(|pair| combine(&pair));
        assert_eq!(values::<u32>(&output, "seed"), seeds);
        assert!(output.points().all().map(|a| a.name()).eq(["P", "scale", "rot", "seed"]));
    }

    #[test]
    fn keys_match_across_number_types_and_may_find_nothing() {
        let source = row(&[1.0, 2.0, 3.0]).attribute(Domain::Point, "kind", [0, -4, 0]);
        let target =
            row(&[10.0, 20.0, 30.0]).attribute(Domain::Point, "wants", [-4.0_f32, 9.0, -0.0]);
        let output = keyed(source, target)
            .param("targetNames", Param::Texts(vec!["wants".into()]))
            .param("targetIndexAttr", "on")
            .geometry();
        assert_eq!(xs(&output), [12.0, 31.0, 33.0]);
        assert_eq!(values::<i32>(&output, "kind"), [-4, 0, 0]);
        assert_eq!(values::<f32>(&output, "wants"), [-4.0, 0.0, 0.0]);
        assert_eq!(values::<i32>(&output, "on"), [0, 2, 2]);
    }

    #[test]
    fn kept_primitives_are_those_wholly_within_a_block() {
        let source = || {
            row(&[0.0; 4])
                .text_attribute(Domain::Point, "kind", ["a", "b", "a", "b"])
                .polygons([vec![3, 1], vec![], vec![0, 1], vec![0, 2]])
                .attribute(Domain::Primitive, "number", [0, 1, 2, 3])
        };
        let target = || row(&[0.0; 3]).text_attribute(Domain::Point, "wants", ["b", "c", "a"]);
        let some = keyed(source(), target()).param("topology", "keep").geometry();
        assert_eq!(some.primitives().collect::<Vec<_>>(), [&[1, 0][..], &[], &[], &[2, 3]]);
        assert!(some.attributes(Domain::Primitive).iter::<i32>("number").unwrap().eq([0, 1, 1, 3]));
        let all = copy(source(), target()).param("topology", "keep").geometry();
        assert_eq!((all.primitives().len(), all.primitives().nth(8)), (12, Some(&[11, 9][..])));
        assert_eq!(copy(source(), target()).geometry().primitives().len(), 0);
    }

    #[test]
    fn a_source_scale_of_another_shape_keeps_it_and_is_written_scalar_by_scalar() {
        let source = row(&[0.0; 2]).attribute(Domain::Point, "scale", [[9; 4]; 2]);
        let target = row(&[0.0]).attribute(Domain::Point, "scale", [Vec3::new(1.5, 2.5, 3.5)]);
        let output = copy(source, target).geometry();
        assert_eq!(values::<[i32; 4]>(&output, "scale"), [[1, 2, 3, 1], [2, 3, 9, 9]]);
    }

    #[test]
    fn an_empty_side_gives_no_points_but_every_column() {
        for (source, target) in [(row(&[]), row(&[1.0])), (row(&[1.0]), row(&[]))] {
            let output = copy(source, target).param("topology", "keep").geometry();
            assert_eq!((output.points().len(), output.points().all().len()), (0, 4));
        }
    }

    #[test]
    fn ambiguous_keys_and_names_are_refused() {
        let source = || row(&[0.0]).attribute(Domain::Point, "kind", [1]);
        let wanting = |key: f32| row(&[0.0]).attribute(Domain::Point, "wants", [key]);
        let cases = [
            (copy(source(), wanting(1.0)).param("sourceGroupAttr", "kind"), "or neither"),
            (keyed(source(), wanting(0.5)), "whole number"),
            (
                keyed(source(), row(&[0.0]).text_attribute(Domain::Point, "wants", ["1"])),
                "both strings",
            ),
            (copy(source(), wanting(1.0)).param("targetIndexAttr", "kind"), "source has too"),
            (copy(source(), wanting(1.0)).param("targetIndexAttr", "seed"), "computes"),
            (copy(row(&[0.0; 20_000]), row(&[0.0; 20_000])), "over the limit"),
        ];
        for (trial, cause) in cases {
            assert!(trial.refusal().contains(cause), "{cause}");
        }
    }
}
