//! The instances of one asset.

use pcg_engine::Batch;
use pcg_engine::io::Model;

use crate::attributes::PcgAttributes;
use crate::error::{PcgError, guard};
use crate::handles::get;
use crate::mesh::PcgMesh;
use crate::pointers::{PcgString, describe, fill, give, start};

/// The instances of one asset.
pub struct PcgBatch(pub Batch);

#[repr(C)]
pub struct PcgBatchInfo {
    pub size: usize,
    pub asset_id: PcgString,
    pub count: usize,
    /// 16 floats for each instance: a 4 x 4 matrix, column by column.
    pub transforms: *const f32,
    /// Whether the graph made the asset's mesh.
    pub has_mesh: u32,
}

/// Describes a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_batch_info(
    batch: *const PcgBatch,
    info: *mut PcgBatchInfo,
) -> *mut PcgError {
    guard(|| {
        let batch = &get(batch)?.0;
        describe(info, |size| {
            Ok(PcgBatchInfo {
                size,
                asset_id: batch.asset_id().into(),
                count: batch.len(),
                transforms: start(batch.transform_arrays()),
                has_mesh: batch.mesh().is_some().into(),
            })
        })
    })
}

/// Writes 12 floats for each instance, as into a mapped buffer: a 3 x 4 matrix, row by row, with the
/// translation last in each row. Godot's MultiMesh, Vulkan and Direct3D take instances so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_batch_copy_3x4(
    batch: *const PcgBatch,
    floats: *mut f32,
    float_count: usize,
) -> *mut PcgError {
    guard(|| {
        let batch = &get(batch)?.0;
        fill((floats, float_count), batch.len() * 12, batch.transform_rows().flatten())
    })
}

/// The attributes that the spawner passed on for each instance, such as "color", and the ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_batch_channels(
    batch: *const PcgBatch,
    channels: *mut *mut PcgAttributes,
) -> *mut PcgError {
    guard(|| give(channels, || Ok(PcgAttributes::of_batch(get(batch)?.0.clone()))))
}

/// The asset's mesh, or a placeholder if the graph made none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_batch_mesh(
    batch: *const PcgBatch,
    mesh: *mut *mut PcgMesh,
) -> *mut PcgError {
    guard(|| {
        give(mesh, || {
            let batch = &get(batch)?.0;
            let made = batch.mesh().map(Model::from_geometry).transpose()?;
            Ok(PcgMesh(made.unwrap_or_else(|| Model::placeholder(batch.asset_id()))))
        })
    })
}
