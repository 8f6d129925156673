//! The points that ask.

use glam::DVec3;

use crate::geometry::{Attributes, Numbers, Vectors};
use crate::spatial::Aabb;
use crate::{Exec, Fault, MORSEL, Result};

/// The axes that a distance is measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// In plan, whatever the heights.
    Xz,
    /// In space.
    Xyz,
}

impl Measure {
    #[inline(always)]
    pub(super) fn flatten(self, position: DVec3) -> DVec3 {
        if self == Self::Xz { position.with_y(0.0) } else { position }
    }
}

/// Flattened positions, each with a distance that it looks.
#[derive(Clone, Copy)]
pub(super) struct Queries<'a> {
    positions: Vectors<'a>,
    pub len: usize,
    /// A box round those that are finite.
    pub bounds: Aabb,
    pub limits: Numbers<'a>,
}

impl<'a> Queries<'a> {
    pub fn new(
        exec: &Exec,
        points: &'a Attributes,
        measure: Measure,
        limits: Numbers<'a>,
    ) -> Result<Self> {
        let (mut positions, len, mut bounds) = (positions(points)?, points.len(), Aabb::EMPTY);
        if measure == Measure::Xz {
            positions.0[1] = Numbers::Constant(0.0);
        }
        for (axis, numbers) in positions.0.into_iter().enumerate() {
            [bounds.min[axis], bounds.max[axis]] = extent(exec, numbers, len)?;
        }
        Ok(Self { positions, len, bounds, limits })
    }

    #[inline(always)]
    pub fn get(&self, query: usize) -> DVec3 {
        self.positions.get(query)
    }

    /// The greatest limit, where 0 stands for none.
    pub fn furthest(&self, exec: &Exec) -> Result<f64> {
        let [least, most] = extent(exec, self.limits, self.len)?;
        Ok(if least > 0.0 { most } else { f64::INFINITY })
    }

    /// Whether anything in a box can be within `reach` of a query.
    #[inline]
    pub fn may_reach(&self, bounds: &Aabb, reach: f64) -> bool {
        let gap = (bounds.min - self.bounds.max).max(self.bounds.min - bounds.max).max_element();
        gap < f64::INFINITY && gap <= reach * (1.0 + 1e-9)
    }
}

/// The positions of some points, which need have none if there are none.
pub(super) fn positions(points: &Attributes) -> Result<Vectors<'_>> {
    match points.is_empty() {
        true => Ok(Vectors::constant(DVec3::ZERO)),
        false => Ok(points.require_vector("P")?.vectors()),
    }
}

/// The least and the greatest of those numbers that are finite.
pub(super) fn extent(exec: &Exec, numbers: Numbers, len: usize) -> Result<[f64; 2]> {
    const NONE: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
    let widen = |[low, high]: [f64; 2], [from, to]: [f64; 2]| [low.min(from), high.max(to)];
    let len = if numbers.as_constant().is_some() { len.min(1) } else { len };
    let parts = exec.workers.morsels(len, 4 * MORSEL, |range| {
        Ok::<_, Fault>(match numbers {
            Numbers::F32(values) => float_extent(&values[range]).map(f64::from),
            _ => {
                let finite = range.map(|element| numbers.get(element)).filter(|x| x.is_finite());
                finite.map(|x| [x; 2]).fold(NONE, widen)
            }
        })
    })?;
    Ok(parts.into_iter().fold(NONE, widen))
}

/// Each lane has an extent of its own, so that the loop is one of vectors.
fn float_extent(values: &[f32]) -> [f32; 2] {
    const LANES: usize = 16;
    let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
    let (whole, rest) = values.as_chunks::<LANES>();
    let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::NAN));
    for values in whole.iter().chain([&last]) {
        for ((low, high), &x) in low.iter_mut().zip(&mut high).zip(values) {
            let x = if x.abs() < f32::INFINITY { x } else { f32::NAN };
            *low = if x < *low { x } else { *low };
            *high = if x > *high { x } else { *high };
        }
    }
    [low.into_iter().fold(f32::INFINITY, f32::min), high.into_iter().fold(f32::MIN, f32::max)]
}
