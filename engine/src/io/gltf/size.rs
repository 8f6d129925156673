//! How much a scene would draw. Accessors need no data and nodes share meshes, so a small file can
//! stand for any amount.

use gltf::json::Mesh;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use rustc_hash::FxHashMap;

use super::File;
use super::scene::Use;
use crate::Result;
use crate::io::Part;

/// A value is held as doubles, in its part, in the joined geometry and in that geometry's planes.
const BYTES_PER_ATTRIBUTE: f64 = 48.0;
const BYTES_PER_INDEX: f64 = 24.0;
const BYTES_PER_INSTANCE: f64 = 256.0;

#[derive(Clone, Copy, Default)]
struct Size {
    vertices: f64,
    bytes: f64,
}

impl File<'_> {
    /// Refuses a scene that is past the limits, before any accessor is read.
    pub(super) fn admit(&self, uses: &[Use]) -> Result<()> {
        let (mut total, mut work, mut meshes) = (Size::default(), 0.0, FxHashMap::default());
        for used in uses {
            let mesh = match meshes.get(&used.mesh.value()) {
                Some(&size) => size,
                None => self.size(self.get("mesh", used.mesh)?)?,
            };
            meshes.insert(used.mesh.value(), mesh);
            let instances = self.instance_count(used)?.max(1.0);
            total.vertices += instances * mesh.vertices.max(1.0);
            total.bytes += instances * (mesh.bytes + BYTES_PER_INSTANCE);
            work += mesh.vertices * used.morph_weights.len() as f64;
        }
        self.folder.exec.admit(total.vertices, 0, "vertices")?;
        self.folder.exec.admit_work(work, "vertices to morph")?;
        self.folder.hold(total.bytes)
    }

    fn size(&self, mesh: &Mesh) -> Result<Size> {
        let mut size = Size::default();
        for primitive in &mesh.primitives {
            let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
            let points = positions.map_or(Ok(0.0), |&it| self.count(it))?;
            let indices = primitive.indices.map_or(Ok(points), |it| self.count(it))?;
            let uses_of_each = match primitive.mode {
                Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => 3.0,
                _ => 1.0,
            };
            size.vertices += points.max(indices * uses_of_each).max(1.0);
            size.bytes += points * (primitive.attributes.len() + 1) as f64 * BYTES_PER_ATTRIBUTE
                + indices * uses_of_each * BYTES_PER_INDEX
                + 2.0 * size_of::<Part>() as f64;
        }
        Ok(size)
    }
}
