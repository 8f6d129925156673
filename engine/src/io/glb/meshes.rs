//! Models as glTF meshes and materials.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};
use pcg_kernels::geometry::Type;
use serde::Serialize;
use serde_json::json;

use super::document::{Document, Floats, Target};
use super::meshopt::{Step, reordered};
use crate::io::materials::{Materials, flipped, moved_material, moved_texture};
use crate::io::names::Names;
use crate::io::surface::{Source, Surface};
use crate::io::{Exporter, Mode, Model, Part};
use crate::{Error, Geometry, Result};

#[derive(Serialize)]
struct Mesh<'a> {
    name: &'a str,
    primitives: &'a [Primitive],
}

#[derive(Serialize)]
pub(super) struct Primitive {
    attributes: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    indices: Option<usize>,
    mode: u8,
    material: usize,
}

impl Document {
    /// A mesh, unless it would be empty.
    pub fn mesh(&mut self, name: &str, primitives: &[Primitive]) -> Option<usize> {
        (!primitives.is_empty()).then(|| self.meshes.push(&Mesh { name, primitives }))
    }

    /// One for each part of each piece. Those without a material get a matte one of their colour.
    pub fn primitives(&mut self, name: &str, model: &Model) -> Result<Vec<Primitive>> {
        let first_material = self.copy_materials(model.materials())?;
        let primitive = |part: &Part| {
            let material = match part.material {
                Some(own) => first_material + own,
                None => self.matte(name, part),
            };
            self.primitive(&self.ordered(part), material)
        };
        model.pieces().flat_map(|(_, parts)| parts).map(primitive).collect()
    }

    /// A geometry's mesh, with the attributes that are asked for. The points of a cloud keep their ids.
    pub fn geometry(
        &mut self,
        name: &str,
        geometry: &Geometry,
        options: &Exporter,
    ) -> Result<Option<usize>> {
        let Some(surface) = Surface::of(geometry)? else { return Ok(None) };
        let (mut others, mut primitives) = (options.custom_attributes(&surface)?, Vec::new());
        let ids = surface
            .geometry
            .points()
            .columns()
            .iter()
            .filter(|it| it.is_ids() && surface.is_cloud());
        others.splice(..0, ids.map(|column| Source { column, ..surface.positions }));
        for part in &surface.parts(&others) {
            let (material, part) = (self.matte(name, part), self.ordered(part));
            let (mut primitive, mut names) = (self.primitive(&part, material)?, Names::default());
            for Source { column, domain } in &others {
                let members = part.corners.iter().map(|corner| corner.element(*domain));
                let accessors = self.channel(column, members, Some(Target::Vertices))?.into_iter();
                primitive.attributes.extend(accessors.map(|(name, it)| (names.unique(name), it)));
            }
            primitives.push(primitive);
        }
        Ok(self.mesh(name, &primitives))
    }

    fn ordered<'a>(&self, part: &'a Part) -> Cow<'a, Part> {
        match self.compresses() && part.mode == Mode::Triangles {
            true => Cow::Owned(reordered(part)),
            false => Cow::Borrowed(part),
        }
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
            let view = self.bytes(&image.bytes)?;
            self.images.push(&json!({ "bufferView": view, "mimeType": image.media_type }));
        }
        self.extensions_used.extend(from.extensions_used.iter().cloned());
        self.extensions_required.extend(from.extensions_required.iter().cloned());
        Ok(material)
    }

    fn primitive(&mut self, part: &Part, material: usize) -> Result<Primitive> {
        let corners @ (min, max) = part.bounds();
        let step = self.place_step.for_shape((max - min).max_element());
        let mut attributes = vec![
            ("POSITION".to_owned(), self.vertices("P", &part.positions, step, Some(corners))?),
            ("NORMAL".to_owned(), self.vertices("normal", &part.normals, Step::DIRECTION, None)?),
            (
                "TANGENT".to_owned(),
                self.vertices("tangent", &part.tangents, Step::DIRECTION, None)?,
            ),
            ("COLOR_0".to_owned(), self.colors(&part.colors)?),
        ];
        if part.texcoords.is_empty() {
            attributes.push(("TEXCOORD_0".to_owned(), self.uvs(&part.uvs)?));
        }
        for (set, uvs) in part.texcoords.iter().enumerate() {
            attributes.push((format!("TEXCOORD_{set}"), self.vertices("uv", uvs, Step::UV, None)?));
        }
        let is_in_order = part.indices.len() == part.positions.len()
            && part
                .indices
                .iter()
                .zip(0..)
                .fold(true, |all, (&index, place)| all & (index == place));
        Ok(Primitive {
            attributes: attributes.into_iter().filter_map(|(key, it)| Some((key, it?))).collect(),
            indices: (!is_in_order).then(|| self.indices(&part.indices, part.mode)).transpose()?,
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
            .then(|| self.floats(of_vertices("uv", uvs, Step::UV), None, fill))
            .transpose()
    }

    /// An accessor of colours, held to the range that glTF allows, unless there are none.
    fn colors(&mut self, colors: &[Vec4]) -> Result<Option<usize>> {
        let fill = |floats: &mut [f32]| {
            let given: &[f32] = bytemuck::cast_slice(colors);
            floats.iter_mut().zip(given).for_each(|(slot, it)| *slot = it.clamp(0.0, 1.0));
        };
        (!colors.is_empty())
            .then(|| self.floats(of_vertices("color", colors, Step::COLOR), None, fill))
            .transpose()
    }

    /// An accessor of tuples of floats, unless there are none.
    fn vertices<T: Pod>(
        &mut self,
        what: &str,
        values: &[T],
        step: Step,
        corners: Option<(Vec3, Vec3)>,
    ) -> Result<Option<usize>> {
        let fill = |floats: &mut [f32]| floats.copy_from_slice(bytemuck::cast_slice(values));
        (!values.is_empty())
            .then(|| self.floats(of_vertices(what, values, step), corners, fill))
            .transpose()
    }
}

fn of_vertices<'a, T>(what: &'a str, values: &[T], step: Step) -> Floats<'a> {
    let (count, width) = (values.len(), size_of::<T>() / size_of::<f32>());
    Floats { what, count, width, target: Some(Target::Vertices), step: Some(step) }
}

impl Exporter {
    /// Those of a surface's attributes that were asked for. All of them are all those of numbers.
    fn custom_attributes<'a>(&self, surface: &Surface<'a>) -> Result<Vec<Source<'a>>> {
        let is_asked = |name: &str| self.attributes.iter().any(|it| it == name);
        let mut asked = Vec::new();
        for source in surface.others() {
            match (source.column.name(), source.column.ty()) {
                (name, Type::String) if is_asked(name) => {
                    let fault = format!("attribute {name:?} is text, and glTF's are numbers");
                    return Err(Error::invalid(fault));
                }
                (_, Type::String) => {}
                (name, _) => asked.extend((is_asked(name) || is_asked("*")).then_some(source)),
            }
        }
        Ok(asked)
    }
}
