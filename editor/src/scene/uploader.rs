//! Putting cooked items on the device.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use pcg_engine::glam::{Mat4, Vec3};
use pcg_engine::io::Model;
use pcg_engine::preview::Placeholder;
use pcg_engine::{Attribute, Batch, Geometry, Item};
use wgpu::BufferUsages as Usage;

use super::colouring::{ABSENT, of_batch};
use super::drawing::{Shape, Solid, Transforms};
use super::mesh::Mesh;
use super::{Bounds, Colouring, Drawing, texture};
use crate::gpu::Gpu;

/// The most points and instances of one drawing. An item that would pass it is left out, since a
/// graph may make far more than a device can draw in a frame.
const MOST_ELEMENTS: usize = 1 << 24;
/// So many strokes or matrices fit in the largest buffer of any device.
const CHUNK: usize = 1 << 21;
/// A graph may name a new asset for every point.
const MOST_SHAPES_KEPT: usize = 4096;

/// The models that stand for asset ids. Any other id gets its batch's mesh, or else a placeholder.
pub type Assets = Arc<BTreeMap<String, Model>>;

pub struct Uploader {
    gpu: Gpu,
    assets: Assets,
    /// By asset id, and whether the tint covers all of it.
    shapes: HashMap<(String, bool), Uploaded>,
}

struct Uploaded {
    /// The mesh that the batch had.
    mesh: Option<Geometry>,
    shapes: Vec<Arc<Shape>>,
}

impl Uploader {
    pub fn new(gpu: Gpu, assets: Assets) -> Self {
        Self { gpu, assets, shapes: HashMap::new() }
    }

    pub fn set_assets(&mut self, assets: &Assets) {
        if !Arc::ptr_eq(assets, &self.assets) {
            *self = Self::new(self.gpu.clone(), Arc::clone(assets));
        }
    }

    /// Without a colouring, it reads nothing of a resident batch back.
    pub fn draw<'a>(
        &mut self,
        items: impl Iterator<Item = &'a Item>,
        colouring: Option<&Colouring>,
    ) -> Result<Drawing> {
        let mut drawing = Drawing::EMPTY;
        let mut room = MOST_ELEMENTS;
        let mut admits = |drawing: &mut Drawing, elements| {
            let fits = elements <= room;
            if fits {
                room -= elements
            } else {
                drawing.counts.left_out += elements
            };
            fits && elements > 0
        };
        for item in items {
            if let Some(geometry) = item.as_geometry()
                && admits(&mut drawing, geometry.points().len())
            {
                self.add_geometry(&mut drawing, geometry, colouring)?;
            }
            for batch in item.as_instances().unwrap_or_default() {
                if admits(&mut drawing, batch.len()) {
                    self.add_batch(&mut drawing, batch, colouring)?;
                }
            }
        }
        Ok(drawing)
    }

    /// The box round a drawing of these items, for which resident transforms are read back.
    pub fn bounds<'a>(
        &mut self,
        drawing: &Drawing,
        items: impl Iterator<Item = &'a Item>,
    ) -> Result<Bounds> {
        let mut bounds = drawing.bounds;
        let batches = items.filter_map(Item::as_instances).flatten();
        for batch in batches.filter(|batch| batch.buffers().is_some()) {
            for shape in self.shapes(batch, false)? {
                bounds = bounds.union(shape.bounds.instanced(batch.transforms()));
            }
        }
        Ok(bounds)
    }

    fn add_geometry(
        &self,
        drawing: &mut Drawing,
        geometry: &Geometry,
        colouring: Option<&Colouring>,
    ) -> Result<()> {
        let mesh = Mesh::geometry(geometry, colouring)?;
        for strokes in mesh.strokes.chunks(CHUNK) {
            drawing.strokes.push((self.gpu.upload(strokes, Usage::VERTEX)?, strokes.len() as u32));
            drawing.bounds =
                drawing.bounds.union(Bounds::of(strokes.iter().flat_map(|it| it.ends)));
            drawing.counts.strokes += strokes.len();
        }
        if let Some(shape) = self.upload_shape(&mesh, Vec3::ONE, None)? {
            drawing.bounds = drawing.bounds.union(shape.bounds);
            drawing.counts.triangles += shape.index_count as usize / 3;
            let white = self.gpu.upload(&[1.0_f32], Usage::VERTEX)?;
            drawing.solids.push(Solid {
                shape,
                transforms: Transforms::Uploaded(
                    self.gpu.upload(&[Mat4::IDENTITY], Usage::VERTEX)?,
                ),
                tints: [white.clone(), white.clone(), white],
                copies: 0..1,
                is_instances: false,
            });
        }
        Ok(())
    }

    fn add_batch(
        &mut self,
        drawing: &mut Drawing,
        batch: &Batch,
        colouring: Option<&Colouring>,
    ) -> Result<()> {
        let shapes = self.shapes(batch, colouring.is_some())?;
        let Some(tint) = shapes.first().map(|shape| shape.tint) else { return Ok(()) };
        let bounds = shapes.iter().fold(Bounds::EMPTY, |all, shape| all.union(shape.bounds));
        let mut pieces = Vec::new();
        if let Some(buffers) = batch.buffers() {
            pieces.extend(buffers.into_iter().map(|it| (it.instances(), Transforms::Resident(it))));
            drawing.is_bounded = false;
            drawing.counts.resident += batch.len();
        } else {
            for transforms in batch.transforms().chunks(CHUNK) {
                let buffer = self.gpu.upload(transforms, Usage::VERTEX)?;
                pieces.push((transforms.len() as u32, Transforms::Uploaded(buffer)));
                drawing.bounds = drawing.bounds.union(bounds.instanced(transforms));
            }
        }
        drawing.counts.instances += batch.len();
        let corners: usize = shapes.iter().map(|shape| shape.index_count as usize).sum();
        drawing.counts.triangles += batch.len() * (corners / 3);
        let (tints, mut next) = (self.tints(batch, tint, colouring)?, 0);
        for (count, transforms) in pieces {
            next += count;
            drawing.solids.extend(shapes.iter().map(|shape| Solid {
                shape: Arc::clone(shape),
                transforms: transforms.clone(),
                tints: tints.clone(),
                copies: next - count..next,
                is_instances: true,
            }));
        }
        Ok(())
    }

    fn tints(
        &self,
        batch: &Batch,
        plain: Vec3,
        colouring: Option<&Colouring>,
    ) -> Result<[wgpu::Buffer; 3]> {
        let given: Option<Vec<_>> = colouring.map(|colouring| {
            let attribute = of_batch(batch, &colouring.attribute);
            let colour = |instance| attribute.map_or(ABSENT, |it| colouring.colour(it, instance));
            (0..batch.len()).map(colour).collect()
        });
        let plane = |channel: usize| {
            let values: Vec<_> = match (&given, batch.channels().get("color")) {
                (Some(colours), _) => colours.iter().map(|colour| colour[channel]).collect(),
                (None, Ok(colours)) => return self.component(colours, channel),
                (None, Err(_)) => vec![plain[channel]; batch.len()],
            };
            self.gpu.upload(&values, Usage::VERTEX)
        };
        Ok([plane(0)?, plane(1)?, plane(2)?])
    }

    /// One component of an `f32` attribute in one buffer, joined on the device if it is there.
    fn component(&self, attribute: Attribute, component: usize) -> Result<wgpu::Buffer> {
        let Some(resident) = attribute.buffer(component) else {
            let values: Vec<_> = attribute.numbers(component).map(|x| x as f32).collect();
            return self.gpu.upload(&values, Usage::VERTEX);
        };
        let joined = self.gpu.allocate(attribute.len() as u64 * 4, Usage::VERTEX)?;
        let (mut encoder, mut at) =
            (self.gpu.device.create_command_encoder(&Default::default()), 0);
        for slice in resident.slices() {
            encoder.copy_buffer_to_buffer(
                slice.buffer(),
                slice.offset(),
                &joined,
                at,
                slice.size(),
            );
            at += slice.size();
        }
        self.gpu.queue.submit([encoder.finish()]);
        Ok(joined)
    }

    /// A model has one for each part with an image, and one for all the rest.
    fn shapes(&mut self, batch: &Batch, is_plain: bool) -> Result<Vec<Arc<Shape>>> {
        let (asset_id, mesh) = (batch.asset_id(), batch.mesh());
        let key = (asset_id.to_owned(), is_plain);
        let is_current = |uploaded: &&Uploaded| match (&uploaded.mesh, mesh) {
            (Some(old), Some(new)) => old.ptr_eq(new),
            (old, new) => old.is_none() && new.is_none(),
        };
        if let Some(uploaded) = self.shapes.get(&key).filter(is_current) {
            return Ok(uploaded.shapes.clone());
        }
        let shapes = match (self.assets.get(asset_id), mesh) {
            (Some(model), _) => self.upload_model(model, is_plain).context(asset_id.to_owned())?,
            (None, Some(geometry)) => {
                let (mesh, tint) = Mesh::asset(geometry, is_plain)?;
                Vec::from_iter(self.upload_shape(&mesh, tint, None)?)
            }
            (None, None) => {
                let placeholder = Placeholder::of(asset_id);
                let mesh = Mesh::placeholder(&placeholder, is_plain);
                Vec::from_iter(self.upload_shape(&mesh, placeholder.color(), None)?)
            }
        };
        if self.shapes.len() == MOST_SHAPES_KEPT {
            self.shapes.clear();
        }
        self.shapes.insert(key, Uploaded { mesh: mesh.cloned(), shapes: shapes.clone() });
        Ok(shapes)
    }

    fn upload_model(&self, model: &Model, is_plain: bool) -> Result<Vec<Arc<Shape>>> {
        let (mut shapes, mut bare, mut textures) = (Vec::new(), Vec::new(), HashMap::new());
        for part in model.parts() {
            let Some(image) = model.base_color_image(part).filter(|_| !part.uvs().is_empty())
            else {
                bare.push(part);
                continue;
            };
            let cutoff = model.alpha_cutoff(part);
            let texture = match textures.entry((image.as_ptr(), cutoff.is_some())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(texture::upload(&self.gpu, image, cutoff.is_some(), is_plain)?)
                }
            };
            shapes.extend(self.upload_shape(
                &Mesh::textured(part, cutoff, is_plain),
                Vec3::ONE,
                Some(texture),
            )?);
        }
        shapes.extend(self.upload_shape(&Mesh::parts(bare, is_plain), Vec3::ONE, None)?);
        Ok(shapes)
    }

    fn upload_shape(
        &self,
        mesh: &Mesh,
        tint: Vec3,
        texture: Option<&wgpu::BindGroup>,
    ) -> Result<Option<Arc<Shape>>> {
        if mesh.indices.is_empty() {
            return Ok(None);
        }
        Ok(Some(Arc::new(Shape {
            vertices: self.gpu.upload(&mesh.vertices, Usage::VERTEX)?,
            indices: self.gpu.upload(&mesh.indices, Usage::INDEX)?,
            index_count: mesh.indices.len() as u32,
            bounds: Bounds::of(mesh.vertices.iter().map(|vertex| vertex.position)),
            tint,
            texture: match texture {
                Some(texture) => {
                    Some((self.gpu.upload(&mesh.uvs, Usage::VERTEX)?, texture.clone()))
                }
                None => None,
            },
        })))
    }
}
