//! Instances as scene formats want them: a translation, a unit quaternion and a scale.

use glam::{DVec4, Vec3, Vec4};
use pcg_kernels::geometry::{Column, Words};

use crate::Batch;

/// Reads the first `N` components of an f32 column.
#[derive(Clone, Copy)]
struct Floats<'a, const N: usize>([Words<'a>; N]);

impl<'a, const N: usize> Floats<'a, N> {
    fn new(column: &'a Column) -> Self {
        Self(std::array::from_fn(|component| column.planes()[component].words()))
    }

    #[inline(always)]
    fn get(&self, element: usize) -> [f32; N] {
        std::array::from_fn(|component| f32::from_bits(self.0[component].get(element)))
    }
}

/// The poses of a batch, relative to an origin.
#[derive(Clone, Copy)]
pub(super) struct Poses<'a> {
    positions: Floats<'a, 3>,
    rotations: Floats<'a, 4>,
    scales: Floats<'a, 3>,
    origin: Vec3,
}

impl<'a> Poses<'a> {
    pub fn new(batch: &'a Batch, origin: Vec3) -> Self {
        let columns = batch.pose.columns();
        Self {
            positions: Floats::new(&columns[0]),
            rotations: Floats::new(&columns[1]),
            scales: Floats::new(&columns[2]),
            origin,
        }
    }

    #[inline(always)]
    pub fn translation(&self, instance: usize) -> [f32; 3] {
        self.relative(self.positions.get(instance))
    }

    #[inline(always)]
    pub fn relative(&self, position: [f32; 3]) -> [f32; 3] {
        (Vec3::from(position) - self.origin).into()
    }

    #[inline(always)]
    pub fn rotation(&self, instance: usize) -> [f32; 4] {
        unit_rotation(self.rotations.get(instance))
    }

    #[inline(always)]
    pub fn scale(&self, instance: usize) -> [f32; 3] {
        self.scales.get(instance)
    }

    /// Whether any of so many instances is mirrored.
    pub fn has_mirrored(&self, count: usize) -> bool {
        let signs = |words: Words| match words.dense() {
            Some(all) => all.iter().fold(0, |signs, word| signs | word),
            None => words.get(0),
        };
        self.scales.0.into_iter().any(|words| signs(words) >> 31 != 0)
            && (0..count).any(|instance| self.is_mirrored(instance))
    }

    /// The upright instances with a sign of 1, and the mirrored ones with −1, where there are any.
    ///
    /// Renderers choose the front face by a node's transform and never by an instance's. So the
    /// mirrored ones go under a node that is itself mirrored in x, and are mirrored back inside it.
    pub fn sides(&self, count: usize) -> impl Iterator<Item = (Vec<usize>, f32)> + use<> {
        let (mirrored, upright): (Vec<_>, Vec<_>) =
            (0..count).partition(|&it| self.is_mirrored(it));
        [(upright, 1.0), (mirrored, -1.0)].into_iter().filter(|(members, _)| !members.is_empty())
    }

    /// Whether the instance turns its triangles inside out.
    #[inline(always)]
    fn is_mirrored(&self, instance: usize) -> bool {
        let [x, y, z] = self.scale(instance);
        (x < 0.0) ^ (y < 0.0) ^ (z < 0.0)
    }
}

/// x, y, z, w, of unit length. A zero quaternion turns nothing, as in a batch's matrices.
#[inline(always)]
pub(super) fn unit_rotation(stored @ [x, y, z, w]: [f32; 4]) -> [f32; 4] {
    if (x * x + y * y + z * z + w * w - 1.0).abs() <= 4.0 * f32::EPSILON {
        return stored;
    }
    normalised(stored)
}

#[cold]
fn normalised(quaternion: [f32; 4]) -> [f32; 4] {
    let wide = Vec4::from(quaternion).as_dvec4();
    if wide == DVec4::ZERO { Vec4::W } else { (wide / wide.length()).as_vec4() }.into()
}
