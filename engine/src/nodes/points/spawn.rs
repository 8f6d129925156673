//! `spawnInstances`: points to batches of transforms.

use glam::Mat4;
use pcg_kernels::geometry::ids::ID;
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Plane, Shape, Type};
use pcg_kernels::groups::Groups;
use pcg_kernels::tape::Trace;
use pcg_kernels::{Result, ensure};
use rustc_hash::FxHashSet;

use crate::lower::Cloud;
use crate::nodes::{Context, Kernel, Outputs, Pin, PinKind, Reach, declare};
use crate::{Batch, Item, ItemKind, Warning};

/// The channel that `colorAttr` fills.
const COLOR: &str = "color";

declare! {
    /// Turns points into instance transforms for a renderer, one batch for each asset. The points
    /// also pass through unchanged.
    struct SpawnInstances(
        "spawnInstances", Spawn, [Pin::IN], [Pin::of("instances", PinKind::Instances), Pin::geometry("points")]
    ) as Kernel {
        /// The asset of a point that names none.
        asset_id: String = "asset";
        /// A string point attribute that names each point's asset. Empty uses `assetId` for all.
        asset_attr: String = "";
        /// A point attribute whose first three components become the channel `color`.
        color_attr: String = "";
        /// Numeric point attributes to pass on as channels of the same names.
        instance_attrs: Vec<String> = [];
    }
}

impl Kernel for SpawnInstances {
    fn reads_planes(&self) -> bool {
        named(&self.asset_attr).is_some()
    }

    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn spawns_in_order(&self) -> bool {
        self.asset_attr.is_empty()
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (item, geometry) = cx.item("in")?;
        let points = geometry.points();
        let pose = pose(cx, points)?;
        cx.exec.admit(points.len() as f64, size_of::<Mat4>(), "instances")?;
        let assets = named(&self.asset_attr).map(|name| points.require_text(name)).transpose()?;
        let channels = self.channels(points)?;

        let batch = |first: usize, pose: Attributes, channels: Attributes| {
            let asset_id =
                assets.and_then(|assets| named(assets.text(first, 0))).unwrap_or(&self.asset_id);
            Ok(Batch {
                asset_id: asset_id.to_owned(),
                transforms: transforms(cx, &pose)?,
                pose,
                channels,
                mesh: None,
                origin: cx.exec.origin(),
            })
        };
        let batches = match assets.filter(|assets| assets.planes()[0].as_uniform().is_none()) {
            _ if points.is_empty() => Vec::new(),
            None => vec![batch(0, pose, channels)?],
            Some(assets) => {
                // A point that names no asset joins those that spell the default out.
                let number = |text| assets.strings().and_then(|table| table.find(text));
                let (unnamed, spelt) = (number(""), number(&self.asset_id));
                let words = assets.planes()[0].words();
                let key = |point| {
                    Some(words.get(point))
                        .filter(|&word| Some(word) != unnamed)
                        .or(spelt)
                        .unwrap_or(u32::MAX)
                };
                let groups = Groups::by_key(cx.exec, points.len(), key)?;
                let each = pose.bytes_when_empty() + channels.bytes_when_empty();
                let _batches = cx.exec.charge(groups.len() * each)?;
                let mut groups: Vec<_> =
                    (0..groups.len()).map(|group| groups.members(group)).collect();
                groups.sort_unstable_by_key(|members| members[0]);
                let gather = |members: &[u32]| {
                    batch(
                        members[0] as usize,
                        pose.gather(cx.exec, members)?,
                        channels.subset(cx.exec, members)?,
                    )
                };
                groups.into_iter().map(gather).collect::<Result<_>>()?
            }
        };
        Ok(vec![vec![Item::new(ItemKind::Instances(batches), item.tags())], vec![item.clone()]])
    }
}

impl SpawnInstances {
    fn channels(&self, points: &Attributes) -> Result<Attributes> {
        let color = named(&self.color_attr).map(|name| points.require_f32(name, 3)).transpose()?;
        let (mut listed, mut seen) = (Vec::<&Column>::new(), FxHashSet::default());
        for name in &self.instance_attrs {
            ensure!(!name.is_empty(), "param \"instanceAttrs\" has an empty name");
            ensure!(seen.insert(name), "param \"instanceAttrs\" repeats {name:?}");
            ensure!(
                name != COLOR,
                "the channel {COLOR:?} is reserved; name the attribute in \"colorAttr\" instead"
            );
            listed.push(points.require_where(name, "numeric to be a channel", |shape| {
                shape.ty != Type::String
            })?);
        }
        // Channels are ordered as the keys of a JavaScript object are.
        listed.sort_by_key(|column| crate::json::array_index(column.name()).unwrap_or(u32::MAX));

        let mut channels = Attributes::new(Domain::Point, points.len());
        let ids = points.get(ID).filter(|column| column.is_ids());
        ids.into_iter().chain(listed).for_each(|column| channels.set(column.clone()));
        if let Some(color) = color {
            channels.set(Column::new(COLOR, Type::F32, color.planes()[..3].to_vec()));
        }
        Ok(channels)
    }
}

fn named(name: &str) -> Option<&str> {
    Some(name).filter(|name| !name.is_empty())
}

/// `P`, `rot` and `scale`, with the standard default for either of the last two that will not do.
fn pose(cx: &Context, points: &Attributes) -> Result<Attributes> {
    points.require_shaped("P", Shape::f32(3))?;
    let mut pose = Attributes::new(Domain::Point, points.len());
    for standard in &Attributes::standard(0).columns()[..3] {
        let (name, shape) = (standard.name(), standard.shape());
        pose.set(points.shaped(name, shape).unwrap_or(standard).clone());
        if let Some(found) = points.get(name).map(Column::shape).filter(|&found| found != shape) {
            let cause = format!("attribute {name:?} is {found}, so the instances do not use it");
            let fix = format!("write it as {shape}, or give it another name");
            cx.warn(Warning::new("ignored-attribute", cause, fix).about(name));
        }
    }
    Ok(pose)
}

fn transforms(cx: &Context, pose: &Attributes) -> Result<Plane> {
    if let Some(written) = cx.transforms {
        return Ok(written.clone());
    }
    let (trace, points) = (Trace::new(), Geometry::cloud(pose.clone()));
    Cloud::new(&trace, cx.runner, &points, Domain::Point).store_transforms()?;
    Ok(cx.runner.run_unguarded(&trace, pose.len())?.transforms)
}
