//! How many samples each polyline gets, and at which arc positions.

use super::sample::{END_TOLERANCE, Pitch};
use super::{ArcTable, Curve};
use crate::geometry::Numbers;
use crate::memory::Buffer;
use crate::{Exec, Result, ensure, math};

/// How much a length can be off, as a share of the coordinates that it was measured from.
const LENGTH_NOISE: f64 = 1.0 / (1 << 20) as f64;
/// The most that is forgiven, as a share of the spacing.
const MOST_SLACK: f64 = 1.0 / (1 << 8) as f64;

/// What becomes of a length that is not a whole number of spacings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remainder {
    /// It is the last step.
    AtEnd,
    /// Half of it is left bare at each end.
    Split,
    /// All steps shorten to fit one more.
    Ceil,
    /// All steps change by as little as they can, but there are enough of them to make a path.
    Round,
    /// All steps lengthen to take it up.
    Floor,
}

/// Where the samples of one polyline fall.
#[derive(Clone, Copy, Debug)]
pub(super) enum Spread {
    /// On the ends of this many equal steps.
    Divided(f64),
    /// This far apart from the start, and on the end of an open polyline.
    FromStart(f64),
    /// This many steps of this length, about the middle.
    Centered { steps: f64, step: f64 },
}

impl Spread {
    /// The arc position of one of `count` samples on a length.
    #[inline(always)]
    pub fn arc(self, length: f64, is_ring: bool, rank: usize, count: usize) -> f64 {
        match self {
            Self::Divided(steps) => (rank as f64 * length) / steps,
            Self::FromStart(_) if rank + 1 == count && !is_ring => length,
            Self::FromStart(step) => rank as f64 * step,
            Self::Centered { steps, step } => {
                ((length - steps * step) / 2.0 + rank as f64 * step).clamp(0.0, length)
            }
        }
    }

    /// The arc between its samples.
    pub fn step(self, length: f64) -> f64 {
        match self {
            Self::Divided(steps) => length / steps,
            Self::FromStart(step) | Self::Centered { step, .. } => step,
        }
    }

    /// The number of its steps.
    pub fn steps(self, length: f64) -> f64 {
        match self {
            Self::Divided(steps) | Self::Centered { steps, .. } => steps,
            Self::FromStart(step) => multiples_below(length - step * END_TOLERANCE, step),
        }
    }
}

/// The places of the samples on some polylines. A spacing is read at the polyline's primitive.
#[derive(Debug)]
pub struct Stations<'a> {
    pub(super) table: &'a ArcTable<'a>,
    pitch: Pitch<Numbers<'a>>,
    remainder: Remainder,
    /// The slack of each polyline, where the remainder is dealt with by it.
    slacks: Buffer<f64>,
}

impl<'a> Stations<'a> {
    /// The `remainder` matters only to a spacing.
    pub fn new(
        exec: &Exec,
        table: &'a ArcTable<'a>,
        pitch: Pitch<Numbers<'a>>,
        remainder: Remainder,
    ) -> Result<Self> {
        let slacks = match pitch {
            Pitch::Spacing(spacing) if remainder != Remainder::AtEnd => {
                table.segments().map(exec, |line| {
                    let curve = table.curve(line);
                    Ok(slack(&curve, spacing.get(curve.line.primitive)))
                })?
            }
            _ => Buffer::default(),
        };
        Ok(Self { table, pitch, remainder, slacks })
    }

    /// The arc between the samples of a polyline.
    pub fn step(&self, line: usize) -> f64 {
        let curve = self.table.curve(line);
        self.spread(line, &curve).step(curve.length())
    }

    #[inline]
    pub(super) fn spread(&self, line: usize, curve: &Curve) -> Spread {
        let is_ring = curve.line.is_closed();
        let spread = self.spread_over(line, curve, curve.length(), is_ring);
        self.raised(spread, if is_ring { 3.0 } else { 1.0 })
    }

    /// A spread with the `fewest` steps that a path needs of it, if the remainder allows that.
    #[inline]
    pub(super) fn raised(&self, spread: Spread, fewest: f64) -> Spread {
        match (self.pitch, self.remainder, spread) {
            (Pitch::Spacing(_), Remainder::Round, Spread::Divided(steps)) if steps < fewest => {
                Spread::Divided(fewest)
            }
            _ => spread,
        }
    }

    /// The spread over some `length` of a polyline.
    #[inline]
    pub(super) fn spread_over(
        &self,
        line: usize,
        curve: &Curve,
        length: f64,
        is_ring: bool,
    ) -> Spread {
        let step = match self.pitch {
            Pitch::Count(count) => return Spread::Divided(count - f64::from(!is_ring)),
            Pitch::Spacing(spacing) => spacing.get(curve.line.primitive),
        };
        let quotient = length / step;
        let fits = |steps: f64| (length - steps * step).abs() <= self.slacks[line];
        let nearest_or = |otherwise: f64| match math::round(quotient) {
            nearest if nearest > 0.0 && fits(nearest) => nearest,
            _ => otherwise,
        };
        match self.remainder {
            Remainder::AtEnd => Spread::FromStart(step),
            Remainder::Split => Spread::Centered { steps: nearest_or(quotient.floor()), step },
            Remainder::Ceil => Spread::Divided(nearest_or(quotient.ceil())),
            Remainder::Floor => Spread::Divided(nearest_or(quotient.floor())),
            Remainder::Round if fits(quotient.floor() + 0.5) => {
                Spread::Divided(quotient.floor() + 1.0)
            }
            Remainder::Round => Spread::Divided(math::round(quotient)),
        }
    }

    /// The number of a polyline's samples, or a refusal if they would not make a path.
    pub(super) fn count(&self, line: usize) -> Result<f64> {
        let curve = self.table.curve(line);
        let (primitive, length) = (curve.line.primitive, curve.length());
        ensure!(
            length > 0.0,
            "polyline {primitive} has length {length}, so it cannot be resampled"
        );
        self.check_spacing(&curve)?;
        let spread = self.spread(line, &curve);
        // On a ring, what is left over is one more step, across the seam.
        let has_end = !curve.line.is_closed() || self.has_gap(line, spread, length);
        let count = spread.steps(length) + f64::from(has_end);
        self.check_count(line, count).map(|()| count)
    }

    /// Whether a spread leaves the ends of its length bare.
    pub(super) fn has_gap(&self, line: usize, spread: Spread, length: f64) -> bool {
        matches!(spread, Spread::Centered { steps, step } if (length - steps * step).abs() > self.slacks[line])
    }

    pub(super) fn check_spacing(&self, curve: &Curve) -> Result<()> {
        if let Pitch::Spacing(spacing) = self.pitch {
            let (primitive, step) = (curve.line.primitive, spacing.get(curve.line.primitive));
            ensure!(
                step > 0.0,
                "\"spacing\" is {step} on polyline {primitive}, but must be above 0"
            );
        }
        Ok(())
    }

    /// Refuses too few samples to make a path.
    pub(super) fn check_count(&self, line: usize, count: f64) -> Result<()> {
        let curve = self.table.curve(line);
        let (primitive, length) = (curve.line.primitive, curve.length());
        let (kind, fewest) = if curve.line.is_closed() { ("closed", 3.0) } else { ("open", 2.0) };
        let remedy = match self.pitch {
            Pitch::Count(_) => "raise \"count\"",
            Pitch::Spacing(_) => "lower \"spacing\"",
        };
        ensure!(
            count >= fewest,
            "{kind} polyline {primitive} of length {length} would get {count} samples, but needs \
             {fewest} or more; {remedy}"
        );
        Ok(())
    }
}

/// How far a curve's length may miss a multiple of `step` and still count as one, given that its
/// points are rounded to f32.
fn slack(curve: &Curve, step: f64) -> f64 {
    let segments = curve.line.segments();
    let starts = (0..segments).map(|index| curve.segment(index).start);
    let end = curve.segment(segments - 1).at(1.0);
    let largest = starts.fold(end.abs(), |largest, start| largest.max(start.abs())).max_element();
    math::min(LENGTH_NOISE * (segments as f64 * largest + curve.length()), step * MOST_SLACK)
}

/// How many of 0, `step`, `2 * step`, … are below `limit`, as those products round.
fn multiples_below(limit: f64, step: f64) -> f64 {
    let estimate = (limit / step).ceil().max(0.0);
    // The quotient is off by one at most. A count too large for that to hold is refused anyway.
    let candidates = [(estimate - 1.0).max(0.0), estimate];
    candidates.into_iter().find(|count| count * step >= limit).unwrap_or(estimate + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiples_are_counted_as_their_products_round() {
        for step in [0.1, 0.3, 1.0 / 3.0, 0.7, 1e-3, 2.0] {
            for exact in (0..300).map(|count| f64::from(count) * step) {
                for limit in [exact.next_down(), exact, exact.next_up(), -exact] {
                    let counted = (0..).take_while(|&i| f64::from(i) * step < limit).count();
                    assert_eq!(multiples_below(limit, step), counted as f64, "{limit} by {step}");
                }
            }
        }
    }
}
