//! Models as glTF meshes and materials.

use std::collections::BTreeMap;

use bytemuck::Pod;
use glam::{Vec2, Vec4};
use pcg_kernels::geometry::ids::Ids;
use serde::Serialize;
use serde_json::json;

use super::document::{Bounds, Document, Target};
use crate::io::materials::{Materials, flipped, moved_material, moved_texture};
use crate::io::{Mode, Model, Part};
use crate::{Geometry, Result};

#[derive(Serialize)]
struct Mesh<'a> {
    name: &'a str,
    primitives: Vec<Primitive>,
}

#[derive(Serialize)]
struct Primitive {
    attributes: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    indices: Option<usize>,
    mode: u8,
    material: usize,
}

impl Document {
    /// The model's mesh, unless it is empty. Parts without a material get a matte one of their colour.
    pub fn model(&mut self, name: &str, model: &Model) -> Result<Option<usize>> {
        self.mesh(name, model, None)
    }

    /// The same for a geometry. The points of a cloud keep their ids.
    pub fn geometry(&mut self, name: &str, geometry: &Geometry) -> Result<Option<usize>> {
        self.mesh(name, &Model::from_geometry(geometry)?, geometry.planar().points().ids())
    }

    fn mesh(&mut self, name: &str, model: &Model, ids: Option<Ids>) -> Result<Option<usize>> {
        if model.parts().is_empty() {
            return Ok(None);
        }
        let first_material = self.copy_materials(model.materials())?;
        let mut primitives = Vec::new();
        for part in model.parts() {
            let material = match part.material {
                Some(own) => first_material + own,
                None => self.matte(name, part),
            };
            let mut primitive = self.primitive(part, material)?;
            if let Some(ids) = ids.filter(|_| part.mode == Mode::Points) {
                let ids = (0..part.positions.len()).map(|point| ids.get(point));
                primitive
                    .attributes
                    .insert("_ID".to_owned(), self.ids(ids, Some(Target::Vertices))?);
            }
            primitives.push(primitive);
        }
        Ok(Some(self.meshes.push(&Mesh { name, primitives })))
    }

    /// glTF's own default is a metal.
    fn matte(&mut self, name: &str, part: &Part) -> usize {
        let base = part.base_color.to_array();
        self.materials.push(&json!({
            "doubleSided": part.is_double_sided,
            "name": name,
            "pbrMetallicRoughness": { "baseColorFactor": base, "metallicFactor": 0 },
        }))
    }

    /// Returns the index of the first.
    fn copy_materials(&mut self, from: &Materials) -> Result<usize> {
        let [material, texture, sampler, image] =
            [&self.materials, &self.textures, &self.samplers, &self.images].map(|it| it.len());
        from.materials.iter().for_each(|it| _ = self.materials.push(&moved_material(it, texture)));
        from.textures
            .iter()
            .for_each(|it| _ = self.textures.push(&moved_texture(it, sampler, image)));
        from.samplers.iter().for_each(|it| _ = self.samplers.push(it));
        for image in &from.images {
            let view = self.bytes(&image.bytes, None)?;
            self.images.push(&json!({ "bufferView": view, "mimeType": image.media_type }));
        }
        self.extensions_used.extend(from.extensions_used.iter().cloned());
        self.extensions_required.extend(from.extensions_required.iter().cloned());
        Ok(material)
    }

    fn primitive(&mut self, part: &Part, material: usize) -> Result<Primitive> {
        let (min, max) = part.bounds();
        let bounds = Bounds { min: min.as_dvec3().into(), max: max.as_dvec3().into() };
        let mut attributes = vec![
            ("POSITION".to_owned(), self.vertices("P", &part.positions, Some(bounds))?),
            ("NORMAL".to_owned(), self.vertices("normal", &part.normals, None)?),
            ("TANGENT".to_owned(), self.vertices("tangent", &part.tangents, None)?),
            ("COLOR_0".to_owned(), self.colors(&part.colors)?),
        ];
        if part.texcoords.is_empty() {
            attributes.push(("TEXCOORD_0".to_owned(), self.uvs(&part.uvs)?));
        }
        for (set, uvs) in part.texcoords.iter().enumerate() {
            attributes.push((format!("TEXCOORD_{set}"), self.vertices("uv", uvs, None)?));
        }
        let is_in_order = part.indices.len() == part.positions.len()
            && part
                .indices
                .iter()
                .zip(0..)
                .fold(true, |all, (&index, place)| all & (index == place));
        Ok(Primitive {
            attributes: attributes.into_iter().filter_map(|(key, it)| Some((key, it?))).collect(),
            indices: (!is_in_order).then(|| self.indices(&part.indices)).transpose()?,
            mode: match part.mode {
                Mode::Points => 0,
                Mode::Lines => 1,
                Mode::Triangles => 4,
            },
            material,
        })
    }

    /// An accessor of uvs, turned to run down the image, unless there are none.
    fn uvs(&mut self, uvs: &[Vec2]) -> Result<Option<usize>> {
        let fill = |floats: &mut [f32]| {
            let slots = floats.as_chunks_mut().0.iter_mut();
            slots.zip(uvs).for_each(|(slot, &uv)| *slot = flipped(uv).into());
        };
        (!uvs.is_empty())
            .then(|| self.floats("uv", (uvs.len(), 2), Some(Target::Vertices), None, fill))
            .transpose()
    }

    /// An accessor of colours, held to the range that glTF allows, unless there are none.
    fn colors(&mut self, colors: &[Vec4]) -> Result<Option<usize>> {
        let fill = |floats: &mut [f32]| {
            let given: &[f32] = bytemuck::cast_slice(colors);
            floats.iter_mut().zip(given).for_each(|(slot, it)| *slot = it.clamp(0.0, 1.0));
        };
        (!colors.is_empty())
            .then(|| self.floats("color", (colors.len(), 4), Some(Target::Vertices), None, fill))
            .transpose()
    }

    /// An accessor of tuples of floats, unless there are none.
    fn vertices<T: Pod>(
        &mut self,
        what: &str,
        values: &[T],
        bounds: Option<Bounds>,
    ) -> Result<Option<usize>> {
        let size = (values.len(), size_of::<T>() / size_of::<f32>());
        let fill = |floats: &mut [f32]| floats.copy_from_slice(bytemuck::cast_slice(values));
        (!values.is_empty())
            .then(|| self.floats(what, size, Some(Target::Vertices), bounds, fill))
            .transpose()
    }
}
