//! One height from the planes of all the pieces near a point.
//!
//! Each piece has a *slack*, which is 0 on its flat and grows without end across its shoulder. The
//! height is the one whose worst distance from a plane, in units of that plane's slack, is least.
//! Unlike a weighted mean, that ignores a piece that repeats a nearer one's plane, so dividing a
//! road changes nothing.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::pieces::{Pieces, Shape};
use crate::proximity::index::Index;
use crate::spatial::Steps;

/// So near a flat is on it, which closes the cracks that rounding leaves between pieces.
pub(super) const TOUCHING: f64 = 1e-8;
/// Added to every slack. Where two flats overlap the lower wins, and this spreads the step up to
/// the higher over about a tenth of the shoulder.
const GIVE: f64 = 1.0 / 512.0;

/// Where a place is pressed to and how fully, with the slopes of both along X and Z.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Target {
    pub height: f64,
    pub weight: f64,
    pub slope: DVec2,
    pub weight_slope: DVec2,
}

/// A piece that has a place on its flat or its shoulder.
#[derive(Clone, Copy)]
struct Claim {
    piece: usize,
    height: f64,
    /// How far across the shoulder the place is, from 0 up to 1.
    across: f64,
    across_slope: DVec2,
    slack: f64,
}

impl Claim {
    fn slack_slope(&self) -> DVec2 {
        let rest = 1.0 - self.across;
        self.across_slope * (2.0 * self.across / (rest * rest * rest))
    }
}

impl Target {
    pub fn at(
        index: &Index<Pieces>,
        point: DVec3,
        margin: f64,
        shoulder: f64,
        steps: &mut Steps,
    ) -> Self {
        let claims = claims(index, point, margin + TOUCHING, shoulder, steps);
        if claims.is_empty() {
            return Self::zeroed();
        }
        // Dinkelbach's iteration: the strain grows with each pair, up to that of the worst.
        let mut strain = 0.0;
        let (high, low) = loop {
            let high = least(&claims, |it| strain * (it.slack + GIVE) - it.height);
            let low = least(&claims, |it| strain * (it.slack + GIVE) + it.height);
            match (high.height - low.height) / (high.slack + low.slack + 2.0 * GIVE) {
                next if next > strain => strain = next,
                _ => break (high, low),
            }
        };
        let slope = |claim: &Claim| index.shapes.all[claim.piece].incline.slope;
        let strain_slope =
            (slope(high) - slope(low) - strain * (high.slack_slope() + low.slack_slope()))
                / (high.slack + low.slack + 2.0 * GIVE);
        let Claim { across, across_slope, .. } = *least(&claims, |it| it.across);
        Self {
            // Without the give, this is above no plane that has the place on its flat.
            height: low.height + strain * low.slack,
            weight: 1.0 - across * across * (3.0 - 2.0 * across),
            slope: slope(low) + strain * low.slack_slope() + low.slack * strain_slope,
            weight_slope: across_slope * (-6.0 * across * (1.0 - across)),
        }
    }
}

/// The claim of least `cost`. Ties go to the nearer and then the earlier, never by the tree's order.
#[inline]
fn least(claims: &[Claim], cost: impl Fn(&Claim) -> f64) -> &Claim {
    let rated = |claim| ((cost(claim), claim.slack, claim.piece), claim);
    let better = |best: (_, _), next: (_, _)| if next.0 < best.0 { next } else { best };
    claims[1..].iter().map(rated).fold(rated(&claims[0]), better).1
}

fn claims(
    index: &Index<Pieces>,
    point: DVec3,
    margin: f64,
    shoulder: f64,
    steps: &mut Steps,
) -> SmallVec<[Claim; 24]> {
    let (Pieces { all, rings }, place, reach) = (&*index.shapes, point.xz(), margin + shoulder);
    let (mut claims, mut holed) = (SmallVec::<[Claim; 24]>::new(), SmallVec::<[usize; 4]>::new());
    index.any(point, reach, steps, |piece, steps| {
        let (across, across_slope) = match all[piece].shape {
            Shape::Ring { ring, outline } => {
                let holds = rings.winding(ring, place, steps) != 0;
                holed.extend((holds && ring != outline).then_some(outline));
                (if holds && ring == outline { 0.0 } else { 1.0 }, DVec2::ZERO)
            }
            shape => {
                let offset = shape.offset(place);
                match offset.length() {
                    distance if distance <= margin => (0.0, DVec2::ZERO),
                    distance if distance >= reach => (1.0, DVec2::ZERO),
                    distance => ((distance - margin) / shoulder, offset / (distance * shoulder)),
                }
            }
        };
        if across < 1.0 {
            let (height, odds) = (all[piece].incline.height(place), across / (1.0 - across));
            claims.push(Claim { piece, height, across, across_slope, slack: odds * odds });
        }
        false
    });
    if !holed.is_empty() {
        holed.sort_unstable();
        claims.retain(|claim| match all[claim.piece].shape {
            Shape::Ring { ring, .. } => holed.binary_search(&ring).is_err(),
            _ => true,
        });
    }
    claims
}
