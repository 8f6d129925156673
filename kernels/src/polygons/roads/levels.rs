//! The height of each place in a patch, and the road that it belongs to.

use glam::DVec2;

use super::network::{NONE, Network};
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result};

/// Past a road's end, distance counts this many times more, so that a side road leaves the far half
/// of a main road alone.
const PAST_END: f64 = 4.0;

/// The centrelines of one patch.
pub(super) struct Levels<'a> {
    network: &'a Network,
    strips: &'a [u32],
    spines: StrokeIndex,
    /// The gates that lead out of it.
    exits: StrokeIndex,
    /// How far from a centreline its height can count.
    reach: f64,
}

impl<'a> Levels<'a> {
    pub fn new(
        exec: &Exec,
        network: &'a Network,
        strips: &'a [u32],
        exits: &[u32],
    ) -> Result<Self> {
        let exit = |&gate: &u32| {
            let [from, to] = network.gates[gate as usize].sides;
            Stroke { from, to, radius: 0.0 }
        };
        let widest = strips.iter().map(|&strip| network.half_width(strip)).fold(0.0, f64::max);
        Ok(Self {
            network,
            strips,
            spines: StrokeIndex::new(exec, strips.iter().map(|&it| network.stroke(it)).collect())?,
            exits: StrokeIndex::new(exec, exits.iter().map(exit).collect())?,
            reach: reach(network, widest),
        })
    }

    /// The strip that weighs most at a point, the height there, and the steps taken. Each road that
    /// passes counts with the height at its nearest place, by a weight that falls with distance.
    /// Towards an exit, all but the heaviest fade out.
    pub fn at(&self, point: DVec2) -> (u32, f64, usize) {
        let (network, mut passing) = (self.network, Vec::new());
        let probe = |radius| Stroke { from: point, to: point, radius };
        let steps = self.spines.near(&probe(self.reach), |place| {
            let strip = self.strips[place];
            passing.extend(self.weight(strip, point).map(|weight| (strip, weight)));
        });
        // The order of a sum fixes its bits.
        passing.sort_unstable_by_key(|&(strip, _)| strip);
        let heavier = |best: (u32, f64), it: (u32, f64)| if it.1 > best.1 { it } else { best };
        let Some((owner, _)) = passing.iter().copied().reduce(heavier) else {
            let nearest = self.strips[self.spines.nearest(point, self.reach)];
            return (nearest, network.foot(nearest, point).z, steps);
        };
        let (own, half_width) = (network.foot(owner, point).z, network.half_width(owner));
        let mut fade = 1.0_f64;
        self.exits.near(&probe(half_width), |exit| {
            fade = fade.min(self.exits.strokes()[exit].distance_squared(point).sqrt() / half_width);
        });
        let pull: f64 =
            passing.iter().map(|&(it, weight)| weight * (network.foot(it, point).z - own)).sum();
        (owner, own + fade * pull / passing.iter().map(|(_, weight)| weight).sum::<f64>(), steps)
    }

    /// What a strip counts for at a point, if its road comes nearer there than just before and after.
    fn weight(&self, strip: u32, point: DVec2) -> Option<f64> {
        let (network, stroke) = (self.network, self.network.stroke(strip));
        let ([before, after], share) = (network.strips[strip as usize].links, stroke.share(point));
        let beyond = match share {
            ..0.0 if before == NONE => -share,
            ..0.0 => (network.stroke(before).share(point) >= 1.0).then_some(0.0)?,
            1.0.. => (after == NONE).then_some(share - 1.0)?,
            _ => 0.0,
        };
        let distance = stroke.distance_squared(point).sqrt()
            + PAST_END * beyond * stroke.from.distance(stroke.to);
        let half_width = network.half_width(strip);
        let root = (reach(network, half_width) - distance) / (distance + 0.5 * half_width);
        (root > 0.0).then_some(root * root)
    }
}

/// How far from a centreline its height counts, which takes in the fillets beside it.
fn reach(network: &Network, half_width: f64) -> f64 {
    2.0 * half_width + network.corner_radius.min(4.0 * half_width)
}
