//! Something to draw, with its materials.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;
use pcg_kernels::Charge;
use pcg_scheduler::FloatMode;
use rustc_hash::FxHashMap;

use super::materials::{Material, Materials, Slot};
use super::part::unit;
use super::pieces::{self, Piece};
use super::surface::Surface;
use super::{Axes, Importer, Mode, Part, SharedFile};
use crate::placeholder::Placeholder;
use crate::{Geometry, Result, Warning};

/// The triangles behind an asset id, with their materials. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Model {
    contents: Arc<Contents>,
    warnings: Vec<Warning>,
}

#[derive(Debug)]
struct Contents {
    /// Those that are drawn come first.
    parts: Vec<Part>,
    pieces: Vec<Piece>,
    materials: Arc<Materials>,
    charge: Charge,
    /// What every cell of a bake would otherwise make of it again.
    files: Mutex<FxHashMap<String, Vec<Arc<SharedFile>>>>,
    converted: Mutex<Option<(Axes, Model)>>,
}

// What it keeps behind its locks is only ever put there whole, so a panic cannot leave it half changed.
impl RefUnwindSafe for Contents {}

impl Model {
    pub(super) fn new(parts: Vec<Part>, materials: Materials) -> Self {
        Self::sharing(parts, materials.into())
    }

    fn sharing(parts: Vec<Part>, materials: Arc<Materials>) -> Self {
        let (parts, pieces) = pieces::sorted(parts);
        let (charge, files, converted) = Default::default();
        let contents = Arc::new(Contents { parts, pieces, materials, charge, files, converted });
        Self { contents, warnings: Vec::new() }
    }

    pub(super) fn in_axes(self, axes: Axes) -> Self {
        if axes == Axes::default() {
            return self;
        }
        let Contents { parts, materials, converted, .. } = &*self.contents;
        let mut converted = converted.lock();
        converted.take_if(|(last, _)| *last != axes);
        let parts = || parts.iter().map(|part| axes.part(part)).collect();
        converted
            .get_or_insert_with(|| (axes, Self::sharing(parts(), Arc::clone(materials))))
            .1
            .clone()
    }

    /// The files that were made of it under this key, or else those that `make` gives.
    pub(super) fn files(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<Vec<Arc<SharedFile>>>,
    ) -> Result<Vec<Arc<SharedFile>>> {
        // Making a model's file makes its textures', so the lock is not held meanwhile.
        let known = self.contents.files.lock().get(key).cloned();
        let files = known.map_or_else(make, Ok)?;
        Ok(self.contents.files.lock().entry(key.to_owned()).or_insert(files).clone())
    }

    /// Counts it against the importer's memory budget for as long as it lives.
    pub(super) fn charged(self, importer: &Importer) -> Result<Self> {
        let images = self.materials().images.iter().map(|image| image.bytes.len());
        let bytes = images.chain(self.contents.parts.iter().map(Part::bytes)).sum();
        self.contents.charge.set(&importer.exec(), || Ok(bytes))?;
        Ok(self)
    }

    pub(super) fn with_warning(mut self, warning: Warning) -> Self {
        self.warnings.push(warning);
        self
    }

    /// Names the file in its warnings.
    pub(super) fn read_from(self, path: &std::path::Path) -> Self {
        Self { warnings: self.warnings.into_iter().map(|it| it.in_file(path)).collect(), ..self }
    }

    /// What was probably not meant in the file that it was read from.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A geometry's polygons as triangles and its polylines as segments, or else its points.
    ///
    /// The attributes `normal`, `uv` and `color` shade it. Triangles without normals are given some.
    pub fn from_geometry(geometry: &Geometry) -> Result<Self> {
        let _mode = FloatMode::standard();
        let parts = Surface::of(geometry)?.map_or(Vec::new(), |surface| surface.parts(&[]));
        let model = Self::new(parts, Materials::default());
        Ok(geometry.warnings().iter().cloned().fold(model, Self::with_warning))
    }

    /// The parts to draw. None of them is empty. Colliders, and every level of detail but the finest,
    /// are left out.
    pub fn parts(&self) -> &[Part] {
        let drawn = self.contents.pieces.iter().rfind(|piece| piece.is_drawn);
        &self.contents.parts[..drawn.map_or(0, |piece| piece.parts.end)]
    }

    /// The PNG or JPEG file that colours one of its [parts](Self::parts), laid on by that part's
    /// [uvs](Part::uvs). It multiplies the [base colour](Part::base_color).
    pub fn base_color_image(&self, part: &Part) -> Option<&[u8]> {
        let reference = self.material(part)?.texture(Slot::BaseColor)?;
        Some(&self.materials().images[self.materials().common_image(reference)?].bytes)
    }

    /// The alpha under which one of its parts has holes, as a leaf's card does. It is `None` for an
    /// opaque part, and 0.5 for one that is blended.
    pub fn alpha_cutoff(&self, part: &Part) -> Option<f32> {
        self.material(part).filter(|it| it.has_opacity()).map(Material::cutoff)
    }

    /// Its body, levels of detail and colliders, each with its parts.
    pub(super) fn pieces(&self) -> impl ExactSizeIterator<Item = (&Piece, &[Part])> {
        let Contents { parts, pieces, .. } = &*self.contents;
        pieces.iter().map(|piece| (piece, &parts[piece.parts.clone()]))
    }

    /// That of its finest level of detail, or else the asset's.
    pub(super) fn name<'a>(&'a self, asset: &'a str) -> &'a str {
        let mut drawn = self.contents.pieces.iter().filter(|piece| piece.is_drawn);
        drawn.find(|piece| piece.object.is_some()).map_or(asset, |piece| piece.name(asset))
    }

    pub(super) fn material(&self, part: &Part) -> Option<Material<'_>> {
        self.materials().materials.get(part.material?).map(Material)
    }

    pub(super) fn materials(&self) -> &Materials {
        &self.contents.materials
    }

    /// What stands in for an asset without a model: its [`Placeholder`], with a part for each colour.
    pub fn placeholder(asset_id: &str) -> Self {
        Self::of_placeholder(&Placeholder::of(asset_id))
    }

    pub(super) fn of_placeholder(placeholder: &Placeholder) -> Self {
        let _mode = FloatMode::standard();
        let faces: Vec<_> = placeholder.triangles().collect();
        let part = |faces: &[([Vec3; 3], Vec3)]| {
            let positions: Vec<_> = faces.iter().flat_map(|&(corners, _)| corners).collect();
            let normal = |&([a, b, c], _): &([Vec3; 3], _)| unit((b - a).cross(c - a).as_dvec3());
            let indices = (0..positions.len() as u32).collect();
            Part {
                normals: faces.iter().flat_map(|face| [normal(face); 3]).collect(),
                base_color: faces[0].1.extend(1.0),
                is_double_sided: false,
                ..Part::new(Mode::Triangles, positions, indices)
            }
        };
        Self::new(faces.chunk_by(|a, b| a.1 == b.1).map(part).collect(), Materials::default())
    }
}
