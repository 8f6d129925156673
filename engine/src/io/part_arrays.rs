//! A part's vertices as plain numbers, for a host that has another maths library.

use bytemuck::cast_slice;

use super::Part;

impl Part {
    /// The [`positions`](Self::positions) as plain numbers.
    pub fn position_arrays(&self) -> &[[f32; 3]] {
        cast_slice(self.positions())
    }

    /// The [`normals`](Self::normals) as plain numbers.
    pub fn normal_arrays(&self) -> &[[f32; 3]] {
        cast_slice(self.normals())
    }

    /// The [`uvs`](Self::uvs) as plain numbers.
    pub fn uv_arrays(&self) -> &[[f32; 2]] {
        cast_slice(self.uvs())
    }

    /// The [`colors`](Self::colors) as plain numbers.
    pub fn color_arrays(&self) -> &[[f32; 4]] {
        cast_slice(self.colors())
    }
}
