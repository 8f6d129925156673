//! Batches as `EXT_mesh_gpu_instancing` nodes, or as a plain node for each instance.

use glam::Vec3;
use pcg_kernels::geometry::{Column, Type, ids};
use serde_json::{Map, Value, json};

use super::document::{Document, INSTANCING, Node, not_finite};
use crate::io::interleave::interleave;
use crate::io::names::{Names, identifier};
use crate::io::pose::{Poses, unit_rotation};
use crate::{Batch, Result};

/// The least that an instance adds to a file, either way.
pub(super) const LEAST_BYTES: usize = 10 * size_of::<f32>();

/// Past this, not every integer is an f32.
const EXACT_INTEGERS: f64 = (1 << 24) as f64;

impl Document {
    /// One node, or two if only some instances are mirrored.
    ///
    /// Renderers choose the front face by the node's transform and never by an instance's. So the
    /// mirrored ones go under a node that is itself mirrored in x, and are mirrored back inside it.
    pub fn instanced(&mut self, batch: &Batch, mesh: usize, origin: Vec3) -> Result<Vec<usize>> {
        self.has_instancing = true;
        let poses = Poses::new(batch, origin);
        let all = 0..batch.len();
        if !(poses.may_mirror() && all.clone().any(|instance| poses.is_mirrored(instance))) {
            return Ok(vec![self.instancer(batch, mesh, origin, all, 1.0)?]);
        }
        let (mirrored, upright): (Vec<_>, Vec<_>) = all.partition(|&it| poses.is_mirrored(it));
        let sides = [(upright, 1.0), (mirrored, -1.0)].into_iter();
        sides
            .filter(|(members, _)| !members.is_empty())
            .map(|(members, sign)| {
                self.instancer(batch, mesh, origin, members.iter().copied(), sign)
            })
            .collect()
    }

    fn instancer(
        &mut self,
        batch: &Batch,
        mesh: usize,
        origin: Vec3,
        members: impl ExactSizeIterator<Item = usize> + Clone,
        sign: f32,
    ) -> Result<usize> {
        let poses = Poses::new(batch, origin);
        let vector = |[x, y, z]: [f32; 3]| [x * sign, y, z];
        let quaternion = |[x, y, z, w]: [f32; 4]| [x, y * sign, z * sign, w];
        let mut attributes = Map::new();
        let accessor = self.tuples(batch, 0, members.clone(), |it| vector(poses.relative(it)))?;
        attributes.insert("TRANSLATION".into(), accessor.into());
        let accessor =
            self.tuples(batch, 1, members.clone(), |it| quaternion(unit_rotation(it)))?;
        attributes.insert("ROTATION".into(), accessor.into());
        let accessor = self.tuples(batch, 2, members.clone(), vector)?;
        attributes.insert("SCALE".into(), accessor.into());

        let mut names = Names::default();
        if let Some(ids) = batch.channels.ids() {
            let accessor = self.ids(members.clone().map(|it| ids.get(it)), None)?;
            attributes.insert(names.unique("_ID".to_owned()), accessor.into());
        }
        // The colour is the last channel, but has the first claim on its name.
        for channel in batch.channels.columns().iter().rev().filter(|it| !it.is_ids()) {
            for (name, accessor) in self.channel(channel, members.clone())? {
                attributes.insert(names.unique(name), accessor.into());
            }
        }
        let extension = Map::from_iter([("attributes".into(), attributes.into())]);
        self.node(&Node {
            mesh: Some(mesh),
            translation: translation(origin),
            scale: (sign < 0.0).then_some([sign, 1.0, 1.0]),
            extensions: Some(Map::from_iter([(INSTANCING.into(), extension.into())]).into()),
            ..Node::named(batch.asset_id())
        })
    }

    /// An accessor of one of the pose's columns, with `finish` applied to each member's tuple.
    fn tuples<const N: usize>(
        &mut self,
        batch: &Batch,
        column: usize,
        members: impl ExactSizeIterator<Item = usize>,
        finish: impl Fn([f32; N]) -> [f32; N],
    ) -> Result<usize> {
        let column = &batch.pose.columns()[column];
        self.floats(column.name(), (members.len(), N), None, None, |floats| {
            let slots = floats.as_chunks_mut::<N>().0;
            if slots.len() == batch.len() {
                return interleave(column, slots, finish);
            }
            let mut all = vec![[0.0; N]; batch.len()];
            interleave(column, &mut all, finish);
            slots.iter_mut().zip(members).for_each(|(slot, instance)| *slot = all[instance]);
        })
    }

    /// glTF attributes have at most four components, and no 32-bit integers. Integers that floats
    /// would round are also given exactly, as `_HI` × 65536 + `_LO`.
    fn channel(
        &mut self,
        channel: &Column,
        members: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Result<Vec<(String, usize)>> {
        type View = (&'static str, fn(f64) -> f64);
        const VIEWS: [View; 3] = [
            ("", |whole| whole),
            ("_HI", |whole| whole.div_euclid(65536.0)),
            ("_LO", |whole| whole.rem_euclid(65536.0)),
        ];
        let components: Vec<_> = (0..channel.width()).map(|it| channel.numbers(it)).collect();
        let is_large = |it| components.iter().any(|all| all.get(it).abs() > EXACT_INTEGERS);
        let is_rounded = channel.ty() != Type::F32 && members.clone().any(is_large);
        let name = identifier(channel.name()).to_ascii_uppercase();
        let is_numbered = channel.name() == "color" || channel.width() > 4;

        let mut accessors = Vec::new();
        for (place, group) in components.chunks(4).enumerate() {
            let number = if is_numbered { format!("_{place}") } else { String::new() };
            for (suffix, view) in &VIEWS[..if is_rounded { 3 } else { 1 }] {
                let fill = |floats: &mut [f32]| {
                    for (slots, instance) in
                        floats.chunks_exact_mut(group.len()).zip(members.clone())
                    {
                        for (slot, component) in slots.iter_mut().zip(group) {
                            *slot = view(component.get(instance)) as f32;
                        }
                    }
                };
                let size = (members.len(), group.len());
                let accessor = self.floats(channel.name(), size, None, None, fill)?;
                accessors.push((format!("_{name}{number}{suffix}"), accessor));
            }
        }
        Ok(accessors)
    }

    /// A node with a child for each instance. The children's `extras` hold the channels.
    pub fn plain_nodes(
        &mut self,
        batch: &Batch,
        mesh: Option<usize>,
        origin: Vec3,
    ) -> Result<usize> {
        fn finite<const N: usize>(what: &str, tuple: [f32; N]) -> Result<Option<[f32; N]>> {
            let is_finite = tuple.iter().all(|float| float.is_finite());
            if is_finite { Ok(Some(tuple)) } else { Err(not_finite(what)) }
        }
        let (poses, id) = (Poses::new(batch, origin), batch.asset_id());
        let channels = batch.channels.columns();
        let child = |instance| {
            let extras = channels.iter().map(|it| Ok((it.name().into(), extra(it, instance)?)));
            let extras = extras.collect::<Result<Map<_, _>>>()?;
            self.node(&Node {
                mesh,
                translation: finite("P", poses.translation(instance))?,
                rotation: finite("rot", poses.rotation(instance))?,
                scale: finite("scale", poses.scale(instance))?,
                extras: (!extras.is_empty()).then(|| extras.into()),
                ..Node::named(&format!("{id}_{instance}"))
            })
        };
        let children = (0..batch.len()).map(child).collect::<Result<Vec<_>>>()?;
        self.node(&Node {
            children: &children,
            translation: translation(origin),
            ..Node::named(id)
        })
    }
}

fn translation(origin: Vec3) -> Option<[f32; 3]> {
    (origin != Vec3::ZERO).then(|| origin.into())
}

/// One instance's value of a channel, as JSON.
fn extra(channel: &Column, instance: usize) -> Result<Value> {
    if let Some(all) = channel.ids() {
        return Ok(ids::text(all.get(instance)).to_string().into());
    }
    let component = |component| match (channel.ty(), channel.numbers(component).get(instance)) {
        (Type::F32, float) if float.is_finite() => Ok(json!(float)),
        (Type::F32, _) => Err(not_finite(channel.name())),
        (Type::Bool, flag) => Ok(json!(flag != 0.0)),
        (_, integer) => Ok(json!(integer as i64)),
    };
    match channel.width() {
        1 => component(0),
        width => (0..width).map(component).collect(),
    }
}
