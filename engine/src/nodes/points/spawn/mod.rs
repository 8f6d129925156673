//! `spawnInstances`: points to batches of transforms.

mod sorting;

use glam::Mat4;
use pcg_kernels::geometry::ids::ID;
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Plane, Shape, Type};
use pcg_kernels::tape::Trace;
use pcg_kernels::{Fault, Result, ensure};
use rustc_hash::FxHashSet;

use self::sorting::Members;
use crate::gpu::{Pausing, Reader, at_once};
use crate::lower::Cloud;
use crate::nodes::{Context, Kernel, Outputs, Pin, PinKind, Reach, Spawns, declare};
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
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn as_spawner(&self) -> Option<&dyn Spawns> {
        Some(self)
    }

    fn cook_in_place<'a>(
        &'a self,
        cx: &'a Context<'a>,
    ) -> Option<Pausing<'a, Result<Option<Outputs>>>> {
        Some(Box::pin(async move { self.spawn(cx).await.map(Some) }))
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        at_once(self.spawn(cx))
    }
}

impl Spawns for SpawnInstances {
    fn is_in_order(&self) -> bool {
        self.asset_attr.is_empty()
    }

    fn reads(&self, attribute: &str) -> bool {
        let named = self.instance_attrs.iter().chain([&self.asset_attr, &self.color_attr]);
        ["P", "rot", "scale", ID]
            .into_iter()
            .chain(named.map(String::as_str))
            .any(|it| it == attribute)
    }
}

impl SpawnInstances {
    async fn spawn(&self, cx: &Context<'_>) -> Result<Outputs> {
        let (item, geometry) = cx.item("in")?;
        let points = geometry.points();
        let pose = pose(cx, points)?;
        cx.exec.admit(points.len() as f64, size_of::<Mat4>(), "instances")?;
        let assets = named(&self.asset_attr).map(|name| points.require_text(name)).transpose()?;
        let all = Members { asset: "", pose, channels: self.channels(points)? };
        let groups = all.by_asset(cx, assets, &self.asset_id).await?;

        let transforms = match cx.transforms {
            Some(written) => vec![written.clone()],
            None => transforms(cx, &groups).await?,
        };
        let batch = |(Members { asset, pose, channels }, transforms): (Members, Plane)| Batch {
            asset_id: named(asset).unwrap_or(&self.asset_id).to_owned(),
            transforms,
            pose,
            channels,
            mesh: None,
            origin: cx.exec.origin(),
        };
        let batches = groups.into_iter().zip(transforms).map(batch).collect();
        Ok(vec![vec![Item::new(ItemKind::Instances(batches), item.tags())], vec![item.clone()]])
    }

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

/// The matrices of each group. Unless they are to stay on a device, the host makes them faster than it
/// could read them back.
async fn transforms(cx: &Context<'_>, groups: &[Members<'_>]) -> Result<Vec<Plane>> {
    let mut gpu = cx.runner.gpu;
    if !gpu.keeps_transforms() {
        gpu.fetch(cx.exec, &Vec::from_iter(groups.iter().flat_map(Members::planes).cloned()))
            .await?;
        gpu = gpu.sharing_nothing();
    }
    let work = |Members { pose, .. }: &Members| {
        let (trace, points) = (Trace::new(), Geometry::cloud(pose.clone()));
        Cloud::new(&trace, cx.runner, &points, Domain::Point).store_transforms()?;
        Ok(cx.runner.work(&trace, pose.len()))
    };
    let work = groups.iter().map(work).collect::<Result<_>>()?;
    let results = gpu.run_all(cx.exec, work, Reader::Later).await?.into_iter();
    let transforms = results.map(|it| it?.transforms).collect::<Option<_>>();
    transforms.ok_or_else(|| Fault::Refused("a tape stored no matrices".to_owned()))
}
