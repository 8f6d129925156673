//! The box around several that share a frame.

use super::Corners;
use crate::geometry::{Attributes, Numbers, Type};
use crate::math::{max, min};
use crate::{Exec, Fault, MORSEL, Result, ensure};

const NOTHING: [[f64; 2]; 3] = [[f64::INFINITY, f64::NEG_INFINITY]; 3];

/// The least low face and the greatest high face on each axis, of the boxes where `picked` is not 0.
/// It refuses boxes in different frames, whose corners cannot be compared.
pub fn union(exec: &Exec, points: &Attributes, picked: Numbers) -> Result<[[f64; 2]; 3]> {
    let (corners, is_picked) = (Corners::of(points)?, |point: &usize| picked.get(*point) != 0.0);
    let Some(first) = (0..points.len()).find(is_picked) else { return Ok([[0.0; 2]; 3]) };
    let mut frame = Vec::new();
    for (name, width) in [("P", 3), ("rot", 4), ("scale", 3)] {
        if let Some(column) = points.get(name).filter(|column| column.ty() != Type::String) {
            frame.extend((0..width.min(column.width())).map(|k| (name, column.numbers(k))));
        }
    }
    frame.retain(|(_, numbers)| numbers.as_constant().is_none());
    let parts = exec.workers.morsels(points.len(), MORSEL, |range| {
        let mut union = NOTHING;
        for point in range.filter(is_picked) {
            for (name, numbers) in &frame {
                let (own, shared) = (numbers.get(point), numbers.get(first));
                ensure!(
                    own.to_bits() == shared.to_bits() || own.is_nan() && shared.is_nan(),
                    "points {first} and {point} differ in {name:?}, so their boxes have no union; \
                     pick the boxes of one frame with \"where\", or take them in a forEach"
                );
            }
            let [low, high] = corners.get(point)?;
            union = joined(union, [0, 1, 2].map(|axis| [low[axis], high[axis]]));
        }
        Ok::<_, Fault>(union)
    })?;
    Ok(parts.into_iter().fold(NOTHING, joined))
}

fn joined(a: [[f64; 2]; 3], b: [[f64; 2]; 3]) -> [[f64; 2]; 3] {
    [0, 1, 2].map(|axis| [min(a[axis][0], b[axis][0]), max(a[axis][1], b[axis][1])])
}
