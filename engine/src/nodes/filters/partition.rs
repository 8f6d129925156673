//! `partitionByAttribute`: one cloud for each value of an attribute.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Geometry, Shape};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare};
use crate::{Item, ItemKind};

declare! {
    /// Splits a cloud into one item for each value of an attribute, in order of first appearance.
    /// Each is tagged `name=value`, and topology is dropped.
    struct PartitionByAttribute("partitionByAttribute", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attribute to split by: one i32, u32 or string.
        name: String = "name";
    }
}

impl Kernel for PartitionByAttribute {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, (item, input)) = (cx.exec, cx.item("in")?);
        let is_key = |shape| [Shape::I32, Shape::U32, Shape::STRING].contains(&shape);
        let (points, name) = (input.points(), &self.name);
        let key = points.require_where(name, "one i32, u32 or string", is_key)?;
        let tagged = |part: Attributes| {
            let key = part.require(name)?;
            let tag = match key.strings() {
                Some(_) => format!("{name}={}", key.text(0, 0)),
                None => format!("{name}={}", key.numbers(0).get(0)),
            };
            let cloud = ItemKind::Geometry(crate::Geometry::new(Geometry::cloud(part)));
            let part = Item::new(cloud, item.tags().iter().cloned().chain([tag]));
            part.charge(exec).map(|()| part)
        };
        let parts = points.partition(exec, &key.planes()[0])?;
        Ok(vec![parts.into_iter().map(tagged).collect::<Result<_>>()?])
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::nodes::trial::Trial;
    use crate::{Domain, Geometry, GeometryBuilder, Item};

    fn row(len: u16) -> GeometryBuilder {
        Geometry::builder((0..len).map(|x| Vec3::splat(x.into())))
    }

    fn partition(input: GeometryBuilder) -> Trial {
        let item = Item::from(input.build().unwrap()).with_tags(["name=oak"]);
        Trial::of("partitionByAttribute").input("in", item)
    }

    /// The tags and the input indices of each item.
    fn parts(input: GeometryBuilder) -> Vec<(String, Vec<u16>)> {
        let describe = |item: &Item| {
            let positions = item.as_geometry().unwrap().points().iter::<Vec3>("P").unwrap();
            (item.tags().join(" "), positions.map(|position| position.x as u16).collect())
        };
        partition(input).outputs()[0].iter().map(describe).collect()
    }

    #[test]
    fn groups_come_in_order_of_first_appearance_and_are_tagged_once() {
        let species = row(4).text_attribute(Domain::Point, "name", ["pine", "", "oak", "pine"]);
        let expected = [
            ("name=oak name=pine", vec![0, 3]),
            ("name=oak name=", vec![1]),
            ("name=oak", vec![2]),
        ];
        assert_eq!(parts(species), expected.map(|(tags, points)| (tags.to_owned(), points)));
    }

    #[test]
    fn many_points_keep_their_order_within_integer_groups() {
        let lanes = (0..40_000).map(|point| -(point % 7));
        let parts = parts(row(40_000).attribute(Domain::Point, "name", lanes));
        assert_eq!(parts.len(), 7);
        assert_eq!(parts[3], ("name=oak name=-3".to_owned(), (3..40_000).step_by(7).collect()));
    }

    #[test]
    fn no_points_give_no_items_and_a_float_key_is_refused() {
        assert_eq!(parts(row(0).attribute(Domain::Point, "name", [0; 0])), []);
        let refusal = partition(row(0).attribute(Domain::Point, "name", [0.0_f32; 0])).refusal();
        assert!(refusal.contains("must be one i32, u32 or string"), "{refusal}");
    }
}
