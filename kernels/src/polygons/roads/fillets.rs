//! Rounding the inner corners of a border.

use glam::{DVec2, DVec3};

use super::mesh::{Mesh, Side};
use super::network::{Filler, Network};
use crate::meter::{Meter, Tally};
use crate::polygons::plan::{angle, arc};
use crate::polygons::strokes::Stroke;
use crate::{Exec, Result};

/// The cosine of 25°. A border that turns by more has a corner, as no miter turns so far.
const SHARP: f64 = 0.906_307_787_036_649_9;
/// A fillet runs at most this many radii along the border, so an acute corner gets a smaller one.
const LONGEST: f64 = 3.0;
/// A radius that does not fit is tried again at this share of its size, so many times.
const SHRINK: f64 = 0.85;
const TRIES: usize = 24;
const BISECTIONS: usize = 24;
/// In tolerances, the shortest side whose direction is trusted, and how far a fillet reaches under
/// the road, so that no hairline is left between them.
const SHORTEST: f64 = 4.0;
const OVERLAP: f64 = 8.0;

/// Adds a fillet to the network for each inner corner of its mesh, and tells whether there was any.
pub(super) fn add(exec: &Exec, network: &mut Network, mesh: &Mesh) -> Result<bool> {
    let (work, known) = (Meter::work(exec, "steps of fitting fillets"), network.fillers.len());
    let fit = |ring: &Vec<Side>| work.run(|work| along(network, mesh, ring, work));
    let fillets = exec.workers.map(&mesh.border, fit)?;
    network.fillers.extend(fillets.into_iter().flatten());
    Ok(network.fillers.len() > known)
}

fn along(network: &Network, mesh: &Mesh, ring: &[Side], work: &mut Tally) -> Result<Vec<Filler>> {
    let position = |side: &Side| mesh.points[side.from as usize];
    let is_near = |a: &Side, b: &Side| {
        (position(a) - position(b)).truncate().length() < SHORTEST * network.tolerance
    };
    let mut ring = ring.to_vec();
    ring.dedup_by(|a, b| is_near(a, b));
    while matches!(&ring[..], [first, .., last] if is_near(first, last)) {
        ring.pop();
    }
    let (len, mut fillets) = (ring.len(), Vec::new());
    let at = |place: usize| position(&ring[place % len]);
    let direction = |from: usize| (at(from + 1) - at(from)).truncate().normalize_or_zero();
    let is_sharp = |place: usize| direction(place + len - 1).dot(direction(place)) < SHARP;
    let is_inner = |place: usize| {
        is_sharp(place) && direction(place + len - 1).perp_dot(direction(place)) < 0.0
    };
    for corner in (0..len).filter(|&place| len >= 3 && is_inner(place)) {
        // The border on one side, up to the next corner, or halfway to one that has a fillet too.
        let arm = |stride: usize| {
            let longest = LONGEST * network.corner_radius;
            let (mut points, mut length, mut place) = (vec![at(corner)], 0.0, corner);
            loop {
                length += (at(place + stride) - at(place)).truncate().length();
                place = (place + stride) % len;
                points.push(at(place));
                if is_sharp(place) || length >= 2.0 * longest {
                    return cut(
                        &points,
                        longest.min(if is_inner(place) { 0.5 * length } else { length }),
                    );
                }
            }
        };
        let (back, fore) = (arm(len - 1), arm(1));
        let mut radius = network.corner_radius.min(length(&back).max(length(&fore)) * 4.0);
        for _ in 0..TRIES {
            work.add((back.len() + BISECTIONS) * fore.len())?;
            if let Some((outline, spine)) = fit(&back, &fore, radius, OVERLAP * network.tolerance) {
                let anchor = mesh.triangles[ring[corner].triangle as usize].strip;
                fillets.push(Filler { outline, spine, anchor, is_fillet: true });
                break;
            }
            radius *= SHRINK;
        }
    }
    Ok(fillets)
}

fn length(points: &[DVec3]) -> f64 {
    points.windows(2).map(|pair| (pair[1] - pair[0]).truncate().length()).sum()
}

/// The first `length` in plan of a line through some points.
fn cut(points: &[DVec3], mut length: f64) -> Vec<DVec3> {
    let mut kept = vec![points[0]];
    for pair in points.windows(2) {
        let step = (pair[1] - pair[0]).truncate().length();
        kept.push(pair[0].lerp(pair[1], (length / step).min(1.0)));
        length -= step;
        if length < 1e-3 * step {
            break;
        }
    }
    kept
}

fn segment(points: &[DVec3], place: usize) -> Stroke {
    Stroke { from: points[place].truncate(), to: points[place + 1].truncate(), radius: 0.0 }
}

/// The unit vector to the left of a segment.
fn leftward(points: &[DVec3], place: usize) -> DVec2 {
    (points[place + 1] - points[place]).truncate().perp().normalize_or_zero()
}

/// The outline and spine of the fillet of a circle that touches both arms of a corner, if they are
/// long enough. The road is on the right of `back` and on the left of `fore`.
fn fit(
    back: &[DVec3],
    fore: &[DVec3],
    radius: f64,
    overlap: f64,
) -> Option<(Vec<DVec2>, [DVec3; 2])> {
    // The circle rolls along `back`, away from the corner, until it is clear of `fore`.
    let rolled = |place: usize, share: f64| {
        let touch = back[place].lerp(back[place + 1], share);
        (touch, touch.truncate() + leftward(back, place) * radius)
    };
    let nearest = |centre: DVec2| {
        let distances =
            (0..fore.len() - 1).map(|it| (segment(fore, it).distance_squared(centre), it));
        distances.reduce(|best, it| if it < best { it } else { best }).unwrap_or_default()
    };
    let is_clear = |place: usize, share: f64| {
        let (_, centre) = rolled(place, share);
        let (squared, other) = nearest(centre);
        squared >= radius * radius
            && (centre - fore[other].truncate()).dot(leftward(fore, other)) < 0.0
    };
    let place = (0..back.len() - 1).find(|&place| is_clear(place, 1.0))?;
    let [_, share] =
        (0..BISECTIONS).fold([0.0, 1.0], |[low, high]: [f64; 2], _| match low.midpoint(high) {
            middle if is_clear(place, middle) => [low, middle],
            middle => [middle, high],
        });
    let (start, centre) = rolled(place, share);
    let (_, other) = nearest(centre);
    let share = segment(fore, other).share(centre);
    if (other + 2 == fore.len() && share > 1.0) || (other == 0 && share <= 0.0) {
        return None;
    }
    let end = fore[other].lerp(fore[other + 1], share.clamp(0.0, 1.0));

    let under = |point: DVec3, inward: DVec2| point.truncate() + inward * overlap;
    let mut outline = vec![under(end, leftward(fore, other))];
    outline.extend((0..=other).rev().map(|it| under(fore[it], leftward(fore, it))));
    outline.extend((0..=place).map(|it| under(back[it], -leftward(back, it))));
    outline.push(under(start, -leftward(back, place)));
    let [from, to] = [start, end].map(|touch| touch.truncate() - centre);
    // Round a bend the two arms can face each other, and the arc then passes half a turn.
    let turn = match angle(from, to) {
        turn if turn > 0.0 && from.dot(to) < 0.0 => turn - std::f64::consts::TAU,
        turn => turn,
    };
    outline.extend(arc(centre, from, turn));
    Some((outline, [start, end]))
}
