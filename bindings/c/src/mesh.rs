//! Vertex and index buffers.

use pcg_engine::io::{Mode, Model};

use crate::error::{PcgError, guard};
use crate::handles::get;
use crate::pointers::{describe, nth, put, start};

/// What a renderer uploads, in one part for each draw call.
pub struct PcgMesh(pub Model);

/// Each array but `indices` has a tuple for every vertex, or is NULL.
#[repr(C)]
pub struct PcgMeshPart {
    pub size: usize,
    /// 3 for triangles, which are anticlockwise from the front; 2 for segments; 1 for points.
    pub indices_per_primitive: u32,
    pub vertex_count: usize,
    /// 3 floats each.
    pub positions: *const f32,
    pub normals: *const f32,
    /// 2 floats each, with (0, 0) at the bottom left.
    pub uvs: *const f32,
    /// 4 floats each: linear RGBA, to multiply by `base_color`.
    pub colors: *const f32,
    pub indices: *const u32,
    pub index_count: usize,
    pub base_color: [f32; 4],
}

/// How many parts a mesh has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_mesh_part_count(
    mesh: *const PcgMesh,
    count: *mut usize,
) -> *mut PcgError {
    guard(|| put(count, get(mesh)?.0.parts().len()))
}

/// Describes one of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_mesh_part(
    mesh: *const PcgMesh,
    index: usize,
    part: *mut PcgMeshPart,
) -> *mut PcgError {
    guard(|| {
        let mesh = get(mesh)?;
        let found = nth("part", mesh.0.parts().iter(), index)?;
        describe(part, |size| {
            Ok(PcgMeshPart {
                size,
                indices_per_primitive: match found.mode() {
                    Mode::Triangles => 3,
                    Mode::Lines => 2,
                    _ => 1,
                },
                vertex_count: found.positions().len(),
                positions: start(found.positions()),
                normals: start(found.normals()),
                uvs: start(found.uvs()),
                colors: start(found.colors()),
                indices: start(found.indices()),
                index_count: found.indices().len(),
                base_color: found.base_color().to_array(),
            })
        })
    })
}
