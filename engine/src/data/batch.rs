//! The instances of one asset.

use glam::{DVec3, Mat4};
use pcg_kernels::geometry as planar;

use super::{Attributes, Geometry, Id};

/// The instances of one asset, ready to upload. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) asset_id: String,
    /// 16 words for each instance.
    pub(crate) transforms: planar::Plane,
    pub(crate) pose: planar::Attributes,
    pub(crate) channels: planar::Attributes,
    pub(crate) mesh: Option<Geometry>,
    /// The place in the world that its translations are measured from.
    pub(crate) origin: DVec3,
}

impl Batch {
    /// The asset to draw.
    pub fn asset_id(&self) -> &str {
        &self.asset_id
    }

    /// The asset's mesh, in an instance's own frame, if the cook has an
    /// [asset output](crate::Graph::set_asset_output) of its id.
    pub fn mesh(&self) -> Option<&Geometry> {
        self.mesh.as_ref()
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.pose.len()
    }

    /// Whether there are no instances.
    pub fn is_empty(&self) -> bool {
        self.pose.is_empty()
    }

    /// Each instance's translation · rotation · scale.
    pub fn transforms(&self) -> &[Mat4] {
        bytemuck::cast_slice(self.transforms.words().dense().unwrap_or_default())
    }

    /// The [`transforms`](Self::transforms) as plain numbers, column by column.
    pub fn transform_arrays(&self) -> &[[f32; 16]] {
        bytemuck::cast_slice(self.transforms())
    }

    /// The [`transforms`](Self::transforms) as 3 × 4 matrices, row by row, with the translation last
    /// in each row. Godot's `MultiMesh`, Vulkan and Direct3D take instances so.
    pub fn transform_rows(&self) -> impl ExactSizeIterator<Item = [f32; 12]> + use<'_> {
        let rows = |columns: &[f32; 16]| std::array::from_fn(|it| columns[it % 4 * 4 + it / 4]);
        self.transform_arrays().iter().map(rows)
    }

    /// What the transforms were made from: the attributes `P`, `rot` and `scale`. The rotations are
    /// as the graph left them, not normalised.
    pub fn pose(&self) -> Attributes<'_> {
        Attributes::new(&self.pose)
    }

    /// Each instance's id, if its point had one.
    pub fn ids(&self) -> Option<impl ExactSizeIterator<Item = Id> + use<'_>> {
        self.channels().ids()
    }

    /// The per-instance attributes that the spawner was asked to pass on. Any ids come first, as `id`:
    /// a low and a high `u32`.
    pub fn channels(&self) -> Attributes<'_> {
        Attributes::new(&self.channels)
    }
}
