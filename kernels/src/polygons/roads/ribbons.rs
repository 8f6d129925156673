//! Cutting each road into strips.

use glam::{DVec2, DVec3};

use super::network::{Gate, NONE, Network, STRIP_BYTES, Strip, rounded};
use super::{Roads, hubs};
use crate::geometry::Vectors;
use crate::paths::{Polyline, Polylines};
use crate::polygons::plan::{flat, tolerance};
use crate::{Exec, Fault, Result, ensure};

/// The cosine of 20°. A bend of less is mitered, which widens the road by 1.5% at most.
const GENTLE: f64 = 0.939_692_620_785_908_4;
/// The share of a segment that the miter at one end may take from its inner side.
const MITER_ROOM: f64 = 0.45;
/// The tolerance is at least this share of the narrowest width.
const FINEST: f64 = 1.0 / 4096.0;
/// The shortest segment and the narrowest road, in tolerances.
const SHORTEST: f64 = 8.0;
const NARROWEST: f64 = 32.0;
/// Roads that one task cuts.
const ROADS_PER_TASK: usize = 64;

/// A point of a centreline.
#[derive(Clone, Copy)]
struct Knot {
    centre: DVec3,
    half_width: f64,
}

impl Knot {
    fn to(self, other: Self) -> DVec2 {
        (other.centre - self.centre).truncate()
    }

    /// The strips from here to the next. None is longer than it is wide, which keeps patches small.
    fn strips_to(self, other: Self) -> f64 {
        (self.to(other).length() / (2.0 * self.half_width.max(other.half_width))).ceil()
    }

    fn gate(self, leftward: DVec2) -> Gate {
        let side =
            |sign: f64| rounded(self.centre.truncate() + leftward * (sign * self.half_width));
        Gate { centre: self.centre, sides: [side(1.0), side(-1.0)], half_width: self.half_width }
    }
}

impl Network {
    /// The strips of every road, and the hubs at its sharp corners.
    pub fn of(exec: &Exec, roads: &Roads, lines: &Polylines, positions: &Vectors) -> Result<Self> {
        let (mut magnitude, mut narrowest, mut strips) = (0.0_f64, f64::INFINITY, 0.0);
        let knots = |line: Polyline| {
            let knot = |&point: &u32| {
                let width = roads.width.get(point as usize);
                ensure!(
                    width > 0.0 && width <= f64::from(f32::MAX),
                    "\"width\" is {width} on point {point}, but must be finite and above 0"
                );
                Ok(Knot { centre: flat(positions, line, point)?, half_width: 0.5 * width })
            };
            line.points.iter().map(knot).collect::<Result<Vec<_>>>()
        };
        for line in lines.iter() {
            exec.check()?;
            let knots = knots(line)?;
            strips += knots.windows(2).map(|pair| pair[0].strips_to(pair[1])).sum::<f64>();
            for Knot { centre, half_width } in knots {
                magnitude = magnitude.max(centre.truncate().abs().max_element() + 2.0 * half_width);
                narrowest = narrowest.min(2.0 * half_width);
            }
        }
        exec.admit_bytes((exec.admit(strips, STRIP_BYTES, "road strips")? * STRIP_BYTES) as f64)?;
        let least = NARROWEST * tolerance(magnitude);
        ensure!(
            narrowest >= least || exec.origin() == DVec3::ZERO,
            "a \"width\" of {narrowest} is lost to rounding, which here needs one of {least:.4} or more; \
             widen the road, or leave out those that are far away"
        );
        ensure!(
            narrowest >= least,
            "a \"width\" of {narrowest} is lost to rounding in roads that reach {magnitude:.0} from \
             the origin; widen the road, or move it nearer"
        );
        let tolerance = tolerance(magnitude).max(FINEST * narrowest.min(magnitude));
        let parts = exec.workers.morsels(lines.len(), ROADS_PER_TASK, |numbers| {
            let mut part = Self { tolerance, ..Self::default() };
            for line in numbers.map(|line| lines.get(line)) {
                part.add_road(line, &divided(&thinned(knots(line)?, SHORTEST * tolerance)));
            }
            Ok::<_, Fault>(part)
        })?;
        let Roads { corner_radius, clearance, .. } = *roads;
        let mut network = Self { tolerance, corner_radius, clearance, ..Self::default() };
        parts.into_iter().for_each(|part| network.append(part));
        Ok(network)
    }

    fn append(&mut self, mut part: Self) {
        let (gates, strips) = (self.gates.len() as u32, self.strips.len() as u32);
        for strip in &mut part.strips {
            strip.gates = strip.gates.map(|gate| gate + gates);
            strip.links = strip.links.map(|link| link.saturating_add(strips));
        }
        part.fillers.iter_mut().for_each(|filler| filler.anchor += strips);
        self.gates.extend(part.gates);
        self.strips.extend(part.strips);
        self.fillers.extend(part.fillers);
    }

    /// The `knots` of a closed road end with the first again.
    fn add_road(&mut self, line: Polyline, knots: &[Knot]) {
        let (len, first) = (knots.len() - 1, self.strips.len());
        let is_closed = line.is_closed();
        let before = |place: usize| place.checked_sub(1).or(is_closed.then(|| len - 1));
        let after = |place: usize| if place < len { Some(place) } else { is_closed.then_some(0) };
        if len == 0 {
            return;
        }
        // The gates that the strips before and after each knot have there.
        let mut gates = Vec::with_capacity(len + 1);
        for (place, &knot) in knots[..len + usize::from(!is_closed)].iter().enumerate() {
            let around = [before(place).unwrap_or(place), after(place).unwrap_or(len - 1)];
            let chords = around.map(|segment| knots[segment].to(knots[segment + 1]));
            let [into, out] = chords.map(DVec2::normalize);
            let (sin, cos) = (into.perp_dot(out), into.dot(out));
            let widest = knot
                .half_width
                .max(knots[around[0]].half_width)
                .max(knots[around[1] + 1].half_width);
            let room = MITER_ROOM * chords[0].length().min(chords[1].length());
            let number = self.gates.len() as u32;
            if cos >= GENTLE && widest * sin.abs() <= room * (1.0 + cos) {
                self.gates.push(knot.gate((into + out).perp() / (1.0 + cos)));
                gates.push([number; 2]);
            } else {
                let [arriving, leaving] = [into, out].map(|direction| knot.gate(direction.perp()));
                self.fillers
                    .push(hubs::hub(&[(arriving, 1), (leaving, 0)], (first + place) as u32));
                self.gates.extend([arriving, leaving]);
                gates.push([number, number + 1]);
            }
        }
        let length = |segment: usize| knots[segment].centre.distance(knots[segment + 1].centre);
        let (lap, mut arc) =
            (if is_closed { (0..len).map(length).sum() } else { f64::INFINITY }, 0.0);
        for segment in 0..len {
            let from = arc;
            arc += length(segment);
            self.strips.push(Strip {
                gates: [gates[segment][1], gates[(segment + 1) % gates.len()][0]],
                arcs: [from, arc],
                links: [before(segment), after(segment + 1)]
                    .map(|it| it.map_or(NONE, |it| (first + it) as u32)),
                primitive: line.primitive as u32,
                lap,
            });
        }
    }
}

/// The knots without those that are within `shortest` of another in plan. The last one stays.
fn thinned(mut knots: Vec<Knot>, shortest: f64) -> Vec<Knot> {
    let last = knots[knots.len() - 1];
    knots.dedup_by(|later, kept| kept.to(*later).length() < shortest);
    while knots.len() > 1 && knots.pop_if(|knot| knot.to(last).length() < shortest).is_some() {}
    if knots[knots.len() - 1].to(last).length() >= shortest {
        knots.push(last);
    }
    knots
}

/// The knots, with more between those that are far apart.
fn divided(knots: &[Knot]) -> Vec<Knot> {
    let steps = knots.windows(2).flat_map(|pair| {
        let (from, to, steps) = (pair[0], pair[1], pair[0].strips_to(pair[1]));
        (0..steps as usize).map(move |step| {
            let share = step as f64 / steps;
            let half_width = from.half_width + (to.half_width - from.half_width) * share;
            Knot { centre: from.centre + (to.centre - from.centre) * share, half_width }
        })
    });
    steps.chain(knots.last().copied()).collect()
}
