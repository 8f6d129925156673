//! Batches as `EXT_mesh_gpu_instancing` nodes, or as a plain node for each instance.

use glam::Vec3;
use pcg_kernels::geometry::{Column, Type, ids};
use serde_json::{Map, Value, json};

use super::document::{Document, Floats, INSTANCING, Node, not_finite};
use super::meshopt::Step;
use crate::io::interleave::interleave;
use crate::io::names::Names;
use crate::io::pose::{Poses, unit_rotation};
use crate::{Batch, Result};

/// The least that an instance adds to a file, either way.
pub(super) const LEAST_BYTES: usize = 10 * size_of::<f32>();

impl Document {
    /// One node, or two if only some instances are mirrored.
    pub fn instanced(&mut self, batch: &Batch, mesh: usize, origin: Vec3) -> Result<Vec<usize>> {
        self.has_instancing = true;
        let poses = Poses::new(batch, origin);
        if !poses.has_mirrored(batch.len()) {
            return Ok(vec![self.instancer(batch, mesh, origin, 0..batch.len(), 1.0)?]);
        }
        let sides = poses.sides(batch.len());
        sides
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
        let [positions, rotations, scales] = [0, 1, 2].map(|it| &batch.pose.columns()[it]);
        let step = self.compresses().then(|| scale_step(poses, members.clone()));
        let accessor =
            self.tuples((batch, positions), Some(self.place_step), members.clone(), |it| {
                vector(poses.relative(it))
            })?;
        attributes.insert("TRANSLATION".into(), accessor.into());
        let accessor =
            self.tuples((batch, rotations), Some(Step::ROTATION), members.clone(), |it| {
                quaternion(unit_rotation(it))
            })?;
        attributes.insert("ROTATION".into(), accessor.into());
        let accessor = self.tuples((batch, scales), step, members.clone(), vector)?;
        attributes.insert("SCALE".into(), accessor.into());

        let (mut names, channels) = (Names::default(), batch.channels.columns());
        let ids = channels.iter().filter(|it| it.is_ids());
        // The colour is the last channel, but has the first claim on its name.
        for channel in ids.chain(channels.iter().rev().filter(|it| !it.is_ids())) {
            for (name, accessor) in self.channel(channel, members.clone(), None)? {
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
        (batch, column): (&Batch, &Column),
        step: Option<Step>,
        members: impl ExactSizeIterator<Item = usize>,
        finish: impl Fn([f32; N]) -> [f32; N],
    ) -> Result<usize> {
        let (what, count) = (column.name(), members.len());
        self.floats(Floats { what, count, width: N, target: None, step }, None, |floats| {
            let slots = floats.as_chunks_mut::<N>().0;
            if slots.len() == batch.len() {
                return interleave(column, slots, finish);
            }
            let mut all = vec![[0.0; N]; batch.len()];
            interleave(column, &mut all, finish);
            slots.iter_mut().zip(members).for_each(|(slot, instance)| *slot = all[instance]);
        })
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

/// Enough that the smallest scale keeps eight bits.
fn scale_step(poses: Poses, members: impl Iterator<Item = usize>) -> Step {
    let sizes = members.flat_map(|instance| poses.scale(instance)).map(f32::abs);
    Step::for_size(sizes.filter(|&size| size > 0.0).fold(1.0, f32::min), 8)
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
