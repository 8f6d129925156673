//! Mapping numbers from one interval to another.

use super::Totals;
use crate::geometry::{Column, Numbers, Plane};
use crate::{Exec, Result, math};

/// A linear map whose ends may differ from element to element.
#[derive(Clone, Copy, Debug)]
pub struct Remap<'a> {
    /// The start and end of the interval mapped from.
    pub from: [Numbers<'a>; 2],
    /// The start and end of the interval mapped to.
    pub to: [Numbers<'a>; 2],
    /// Whether results are kept within `to`.
    pub clamp: bool,
}

impl Remap<'_> {
    /// The least and greatest value over every component of `len` elements, or zeros if all are NaN.
    pub fn extent(column: &Column, len: usize) -> [Numbers<'static>; 2] {
        let totals = (0..column.width()).map(|k| Totals::of(column.numbers(k), len));
        let ranges =
            totals.filter(|totals| totals.count > 0).map(|totals| [totals.min, totals.max]);
        let widest = ranges.reduce(|[low, high], [min, max]| {
            [if min < low { min } else { low }, if max > high { max } else { high }]
        });
        widest.unwrap_or([0.0; 2]).map(Numbers::Constant)
    }

    /// Maps `len` values to an f32 plane.
    pub fn apply(&self, exec: &Exec, values: Numbers, len: usize) -> Result<Plane> {
        let ([a, b], [c, d]) = (self.from, self.to);
        let ends = [a, b, c, d].map(Numbers::as_constant);
        Ok(match (values, ends) {
            (Numbers::Constant(value), [Some(a), Some(b), Some(c), Some(d)]) => {
                Plane::uniform(self.map(value, [a, b], [c, d]))
            }
            (Numbers::F32(values), [Some(a), Some(b), Some(c), Some(d)]) => {
                exec.collect(len, |i| self.map(values[i].into(), [a, b], [c, d]))?.into()
            }
            _ => {
                let mapped =
                    |i| self.map(values.get(i), [a.get(i), b.get(i)], [c.get(i), d.get(i)]);
                exec.collect(len, mapped)?.into()
            }
        })
    }

    #[inline(always)]
    fn map(&self, value: f64, [start, end]: [f64; 2], [first, last]: [f64; 2]) -> f32 {
        let span = end - start;
        let mapped = match span == 0.0 && !value.is_nan() {
            true => first,
            false => first + (value - start) / span * (last - first),
        };
        let (low, high) = (math::min(first, last), math::max(first, last));
        let clamped = if mapped > high { high } else { mapped };
        let clamped = if mapped < low { low } else { clamped };
        (if self.clamp { clamped } else { mapped }) as f32
    }
}
