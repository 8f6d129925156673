//! Reading the boxes of a cloud.

use glam::DVec3;

use super::AXIS_NAMES;
use crate::geometry::{Attributes, Column, Shape, Words};
use crate::{Fault, Result};

/// The attributes that hold a box's low and high corner.
pub const CORNERS: [&str; 2] = ["boundsMin", "boundsMax"];

/// Each point's box, in the point's own frame.
#[derive(Clone, Copy, Debug)]
pub struct Corners<'a>([[Words<'a>; 3]; 2]);

impl<'a> Corners<'a> {
    /// The columns of the two corners. It refuses points that have no box, and reads no plane.
    pub fn columns(points: &'a Attributes) -> Result<[&'a Column; 2]> {
        let corner = |name| {
            let column = points.require_shaped(name, Shape::f32(3));
            column.map_err(|fault| Fault::Refused(format!("{fault}; give boxes with setBounds")))
        };
        Ok([corner(CORNERS[0])?, corner(CORNERS[1])?])
    }

    /// Refuses points that have no box.
    pub fn of(points: &'a Attributes) -> Result<Self> {
        Ok(Self(Self::columns(points)?.map(|it| [0, 1, 2].map(|axis| it.planes()[axis].words()))))
    }

    /// A box's low and high face on one axis, whatever they are.
    #[inline(always)]
    pub fn stored(&self, point: usize, axis: usize) -> [f32; 2] {
        [f32::from_bits(self.0[0][axis].get(point)), f32::from_bits(self.0[1][axis].get(point))]
    }

    /// A box's low and high face on one axis, which must be finite and in order.
    #[inline(always)]
    pub fn span(&self, point: usize, axis: usize) -> Result<[f64; 2]> {
        let [low, high] = self.stored(point, axis);
        match low.is_finite() & high.is_finite() & (low <= high) {
            true => Ok([low.into(), high.into()]),
            false => Err(Fault::Refused(unsound(point, axis, [low, high]))),
        }
    }

    /// A box's low and high corner, if it has a [`span`](Self::span) on every axis.
    #[inline(always)]
    pub fn get(&self, point: usize) -> Result<[DVec3; 2]> {
        let [x, y, z] = [self.span(point, 0)?, self.span(point, 1)?, self.span(point, 2)?];
        Ok([DVec3::new(x[0], y[0], z[0]), DVec3::new(x[1], y[1], z[1])])
    }
}

/// The refusal of a box whose faces on an axis are not finite or not in order.
#[cold]
pub fn unsound(point: usize, axis: usize, [low, high]: [f32; 2]) -> String {
    format!(
        "the box of point {point} runs from {low} to {high} on {}; boundsMin and boundsMax must \
         be finite, with boundsMin not above boundsMax",
        AXIS_NAMES[axis]
    )
}
