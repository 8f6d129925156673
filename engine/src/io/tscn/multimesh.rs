//! Batches as `MultiMeshInstance3D` nodes.

use glam::{Mat4, Vec3};
use pcg_kernels::geometry::{Column, Type};

use super::Scene;
use super::material::as_srgb;
use super::mesh::write_model;
use super::text::{Quoted, constructed, floats};
use crate::io::Format;
use crate::io::names::{Names, identifier};
use crate::io::pose::Poses;
use crate::io::prototype::{Prototype, is_tinted};
use crate::{Batch, Result};

impl<'a> Scene<'a> {
    /// One node, or two if only some instances are mirrored.
    pub(super) fn batch(
        &mut self,
        batch: &'a Batch,
        parent: &str,
        names: &mut Names,
    ) -> Result<()> {
        let (id, origin) = (batch.asset_id(), self.options.origin);
        let (mesh, poses) = (self.mesh(batch)?, Poses::new(batch, origin));
        for (members, sign) in poses.sides(batch.len()) {
            let mut buffer = Vec::new();
            for &instance in &members {
                let matrix = Mat4::from_scale_rotation_translation(
                    poses.scale(instance).into(),
                    glam::Quat::from_array(poses.rotation(instance)),
                    poses.translation(instance).into(),
                );
                let signs = Vec3::new(sign, 1.0, 1.0);
                buffer
                    .extend((0..3).flat_map(|row| (matrix.row(row) * signs[row] + 0.0).to_array()));
                let color = batch.channels.get("color");
                buffer.extend(color.into_iter().flat_map(|it| rgba(it, instance)));
            }
            let properties = format!(
                "transform_format = 1\nuse_colors = {}\ninstance_count = {}\n{}buffer = {}\n",
                is_tinted(batch),
                members.len(),
                mesh.as_ref().map_or(String::new(), |mesh| format!("mesh = {mesh}\n")),
                floats(id, "PackedFloat32Array", &buffer)?,
            );
            let multimesh = self.document.internal("MultiMesh", &properties);
            self.document.node(&names.unique(identifier(id)), "MultiMeshInstance3D", parent);
            self.document.place(origin.as_dvec3(), sign);
            self.document.property("multimesh", multimesh);
            self.document
                .property("metadata/asset", Quoted(self.options.name_of(id).unwrap_or(id)));
            self.channels(batch, &members)?;
        }
        Ok(())
    }

    /// What refers to a batch's mesh. A name has one only if it is a resource's path.
    fn mesh(&mut self, batch: &'a Batch) -> Result<Option<String>> {
        let key @ (id, is_tinted) = (batch.asset_id(), is_tinted(batch));
        if let Some(mesh) = self.meshes.get(&key) {
            return Ok(mesh.clone());
        }
        let document = &mut self.document;
        let mesh = match self.options.prototype(batch, true) {
            Prototype::Embedded(model) => {
                let properties = document.model(id, &model, is_tinted)?;
                Some(document.internal("ArrayMesh", &properties))
            }
            Prototype::Shared(model) => {
                let (path, _) = document.files.model(
                    (id, &model),
                    (Format::Tscn, is_tinted),
                    |files, out| write_model((id, &model), is_tinted, files, out),
                )?;
                Some(document.external("ArrayMesh", &path))
            }
            Prototype::Named(name) => {
                name.starts_with("res://").then(|| document.external("Mesh", name))
            }
        };
        Ok(self.meshes.entry(key).or_insert(mesh).clone())
    }

    /// The ids and the other channels, as arrays in the last node's metadata.
    fn channels(&mut self, batch: &Batch, members: &[usize]) -> Result<()> {
        let mut names = Names::default();
        names.unique("asset".to_owned());
        for channel in batch.channels.columns().iter().filter(|it| it.name() != "color") {
            let tuple = |&instance: &usize| {
                (0..channel.width()).map(move |it| channel.numbers(it).get(instance))
            };
            let numbers = members.iter().flat_map(tuple);
            let array = match (channel.ids(), channel.ty()) {
                (Some(ids), _) => constructed(
                    "PackedInt64Array",
                    members.iter().map(|&it| ids.get(it).cast_signed()),
                ),
                (_, Type::F32) => {
                    let numbers = Vec::from_iter(numbers.map(|it| it as f32));
                    floats(channel.name(), "PackedFloat32Array", &numbers)?
                }
                _ => constructed("PackedInt64Array", numbers.map(|it| it as i64)),
            };
            let name = names.unique(identifier(channel.name()));
            self.document.property(&format!("metadata/{name}"), array);
        }
        Ok(())
    }
}

fn rgba(color: &Column, instance: usize) -> [f32; 4] {
    let component =
        |it| if it < color.width() { color.numbers(it).get(instance) as f32 } else { 1.0 };
    as_srgb([0, 1, 2, 3].map(component).into()).into()
}
