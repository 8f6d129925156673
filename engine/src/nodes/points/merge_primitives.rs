//! `mergePrimitives`: several geometries as one, topology included.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Geometry};

use crate::Item;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};

declare! {
    /// Joins geometries end to end with their vertices and primitives, welding nothing. One that
    /// lacks an attribute gets its default, and detail attributes are dropped.
    struct MergePrimitives("mergePrimitives", PointOp, [Pin::MULTI_IN], [Pin::OUT]) as Kernel {}
}

impl Kernel for MergePrimitives {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let parts: Vec<_> = cx.geometries("in").map(|(_, geometry)| geometry).collect();
        let merged = match parts.is_empty() {
            true => Geometry::cloud(Attributes::standard(0)),
            false => Geometry::merge(cx.exec, &parts)?,
        };
        let tags = cx.geometries("in").flat_map(|(item, _)| item.tags());
        one(Item::from(merged).with_tags(tags))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::nodes::trial::Trial;
    use crate::{Domain, Geometry, GeometryBuilder, Item};

    fn points(len: usize) -> GeometryBuilder {
        Geometry::builder(vec![Vec3::ZERO; len])
    }

    fn merge<const N: usize>(parts: [GeometryBuilder; N]) -> Trial {
        let items = parts.map(|part| Item::from(part.build().unwrap()));
        items.into_iter().fold(Trial::of("mergePrimitives"), |trial, item| trial.input("in", item))
    }

    #[test]
    fn primitives_follow_their_points_and_gaps_take_the_default() {
        let road = points(2).polylines([[1, 0]]).attribute(Domain::Detail, "area", [1]);
        let roof = points(3).polygons([[0, 1, 2]]).attribute(Domain::Vertex, "corner", [4, 5, 6]);
        let output = merge([road, points(5), roof]).geometry();
        assert_eq!(output.primitives().collect::<Vec<_>>(), [&[1, 0][..], &[7, 8, 9]]);
        assert!(
            output.attributes(Domain::Vertex).iter::<i32>("corner").unwrap().eq([0, 0, 4, 5, 6])
        );
        assert_eq!(output.attributes(Domain::Detail).all().len(), 0);
    }

    #[test]
    fn a_primitive_of_no_kind_does_not_borrow_one() {
        let mut untyped = points(2).polylines([[0, 1]]).build().unwrap().planar().clone();
        untyped[Domain::Primitive].remove("primtype");
        let trial = merge([points(2).polylines([[0, 1]]), points(3).polygons([[0, 1, 2]])]);
        let output = trial.input("in", Item::from(untyped)).geometry();
        let kinds = output.attributes(Domain::Primitive).get("primtype").unwrap();
        assert_eq!(
            [0, 1, 2].map(|primitive| kinds.text(primitive, 0).unwrap()),
            ["polyline", "poly", ""]
        );
    }

    #[test]
    fn nothing_merges_to_an_empty_standard_cloud() {
        let output = merge([]).geometry();
        assert_eq!((output.points().len(), output.points().all().len()), (0, 8));
    }

    #[test]
    fn one_name_in_two_shapes_is_refused() {
        let road = || points(2).polylines([[0, 1]]);
        let whole = road().attribute(Domain::Primitive, "width", [1]);
        let refusal =
            merge([whole, road().attribute(Domain::Primitive, "width", [1.0_f32])]).refusal();
        assert!(refusal.contains("primitive attribute \"width\" is i32"), "{refusal}");
    }
}
