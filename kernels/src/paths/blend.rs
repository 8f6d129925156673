//! New points between old ones, and the attributes that they get.

use bytemuck::{Pod, Zeroable};

use super::{Place, Polyline};
use crate::geometry::{Attributes, Column, Plane, Shape, Type};
use crate::hash::combine;
use crate::{Exec, Result};

/// A place between two points.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Blend {
    /// The points.
    pub ends: [u32; 2],
    /// How far it is from the first to the second.
    pub fraction: f64,
}

impl Blend {
    /// A place on a polyline.
    #[inline]
    pub fn on(line: Polyline, Place { segment, fraction }: Place) -> Self {
        Self { ends: [line.points[segment], line.points[segment + 1]], fraction }
    }

    #[inline]
    fn is_between(self) -> bool {
        0.0 < self.fraction && self.fraction < 1.0
    }

    #[inline]
    fn nearer(self) -> usize {
        self.ends[usize::from(self.fraction > 0.5)] as usize
    }

    /// A point column's values at some places. Floats are interpolated, each `seed` is a new one,
    /// and the rest come from the nearer point. A place on a point has that point's bits.
    pub fn column(exec: &Exec, column: &Column, blends: &[Self]) -> Result<Column> {
        let is_seed = column.name() == "seed" && column.shape() == Shape::U32;
        let plane = |plane: &Plane| {
            if plane.as_uniform().is_some() && !is_seed {
                return Ok(plane.clone());
            }
            let (words, is_float) = (plane.words(), column.ty() == Type::F32);
            let word = |place: usize| {
                let blend = blends[place];
                let [from, to] = blend.ends.map(|end| words.get(end as usize));
                match blend.is_between() {
                    true if is_seed => combine(&[from, to, (blend.fraction as f32).to_bits()]),
                    true if is_float && from != to => {
                        let [from, to] = [from, to].map(|word| f64::from(f32::from_bits(word)));
                        crate::hash::bits((from + (to - from) * blend.fraction) as f32)
                    }
                    _ => words.get(blend.nearer()),
                }
            };
            exec.collect(blends.len(), word).map(Plane::from)
        };
        Ok(column.with_planes(column.planes().iter().map(plane).collect::<Result<Vec<_>>>()?))
    }

    /// Every [`column`](Self::column) of the `points`.
    pub fn points(exec: &Exec, points: &Attributes, blends: &[Self]) -> Result<Attributes> {
        exec.admit_result(blends.len() as f64 * points.bytes_each() as f64)?;
        points.map(blends.len(), |column| Self::column(exec, column, blends))
    }
}
