//! `partitionByAttribute`: one cloud for each value of an attribute.

use pcg_kernels::geometry::{Column, Shape};
use pcg_kernels::groups::Groups;
use pcg_kernels::{Fault, MORSEL, Result};

use crate::nodes::{Context, Kernel, Outputs, Pin, declare};
use crate::{Geometry, Item, ItemKind};

declare! {
    /// Splits a cloud into one item for each value of an attribute, in order of first appearance.
    /// Each is tagged `name=value`, and topology is dropped.
    struct PartitionByAttribute("partitionByAttribute", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attribute to split by: one i32, u32 or string.
        name: String = "name";
    }
}

impl Kernel for PartitionByAttribute {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, (item, input)) = (cx.exec, cx.item("in")?);
        let is_key = |shape| [Shape::I32, Shape::U32, Shape::STRING].contains(&shape);
        let (points, name) = (input.points(), &self.name);
        let key = points.require_where(name, "one i32, u32 or string", is_key)?;
        let words = key.planes()[0].words();
        let groups = Groups::by_key(exec, points.len(), |point| words.get(point))?;
        // An item has a cost of its own, however few points it holds.
        exec.admit(groups.len() as f64, points.columns().len() * size_of::<Column>(), "groups")?;
        let mut parts: Vec<&[u32]> = (0..groups.len()).map(|group| groups.members(group)).collect();
        parts.sort_unstable_by_key(|members| members[0]);

        let part = |members: &&[u32]| {
            let first = members[0] as usize;
            let tag = match key.strings() {
                Some(_) => format!("{name}={}", key.text(first, 0)),
                None => format!("{name}={}", key.numbers(0).get(first)),
            };
            let cloud = ItemKind::Geometry(Geometry::new(input.keep_points(exec, members)?));
            Ok::<_, Fault>(Item::new(cloud, item.tags().iter().cloned().chain([tag])))
        };
        let each_morsel = (parts.len() * MORSEL).div_ceil(points.len().max(1)).max(1);
        let made = exec.workers.map(parts.chunks(each_morsel), |parts| {
            parts.iter().map(part).collect::<Result<Vec<_>>>()
        })?;
        Ok(vec![made.into_iter().flatten().collect()])
    }
}
