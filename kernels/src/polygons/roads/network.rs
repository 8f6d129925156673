//! The cells that roads are made of, before any are overlaid.

use glam::{DVec2, DVec3};

use crate::polygons::strokes::Stroke;

pub(super) const NONE: u32 = u32::MAX;
/// What a strip costs in all, from here to its triangles.
pub(super) const STRIP_BYTES: usize = 640;
/// The most strips that a texture coordinate is looked for along.
const LONGEST_WALK: usize = 256;

/// A level line across a road. Positions are in plan, with the height last.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub centre: DVec3,
    /// Its left and right ends, as they will be stored.
    pub sides: [DVec2; 2],
    pub half_width: f64,
}

impl Gate {
    /// How far past it a point is.
    fn lead(&self, point: DVec2) -> f64 {
        let [left, right] = self.sides;
        (right - left).perp_dot(point - left) / left.distance(right)
    }
}

/// The convex part of a road between two gates.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    pub gates: [u32; 2],
    /// The distance along the road at each gate.
    pub arcs: [f64; 2],
    /// The strips before and after it, or [`NONE`]. Those across a hub share no gate with it.
    pub links: [u32; 2],
    pub primitive: u32,
    /// The length of its road if that is closed, and otherwise infinity.
    pub lap: f64,
}

/// A hub or a fillet.
pub(super) struct Filler {
    /// Its corners, counter-clockwise.
    pub outline: Vec<DVec2>,
    /// A segment that gives its height.
    pub spine: [DVec3; 2],
    /// A strip that it touches and belongs with.
    pub anchor: u32,
    pub is_fillet: bool,
}

/// Strips and fillers are both *cells*, and are numbered in that order.
#[derive(Default)]
pub(super) struct Network {
    pub gates: Vec<Gate>,
    pub strips: Vec<Strip>,
    pub fillers: Vec<Filler>,
    /// Pairs of strips whose ends meet, though they may not touch.
    pub ties: Vec<[u32; 2]>,
    /// How near things must be to coincide.
    pub tolerance: f64,
    pub corner_radius: f64,
    pub clearance: f64,
}

impl Network {
    pub fn cells(&self) -> usize {
        self.strips.len() + self.fillers.len()
    }

    pub fn filler(&self, cell: u32) -> Option<&Filler> {
        self.fillers.get((cell as usize).checked_sub(self.strips.len())?)
    }

    pub fn gates_of(&self, strip: u32) -> [&Gate; 2] {
        self.strips[strip as usize].gates.map(|gate| &self.gates[gate as usize])
    }

    pub fn half_width(&self, strip: u32) -> f64 {
        let [first, last] = self.gates_of(strip);
        first.half_width.max(last.half_width)
    }

    /// The strip before or after one, if it shares that gate.
    pub fn through(&self, strip: u32, end: usize) -> Option<u32> {
        let Strip { gates, links, .. } = self.strips[strip as usize];
        (self.strips.get(links[end] as usize)?.gates[1 - end] == gates[end]).then_some(links[end])
    }

    /// Calls `read` with a cell's corners, counter-clockwise.
    pub fn with_outline<T>(&self, cell: u32, read: impl FnOnce(&[DVec2]) -> T) -> T {
        if let Some(filler) = self.filler(cell) {
            return read(&filler.outline);
        }
        let [first, last] = self.gates_of(cell).map(|gate| gate.sides);
        read(&[first[0], first[1], last[1], last[0]])
    }

    /// The segment that gives a cell its height.
    pub fn spine(&self, cell: u32) -> [DVec3; 2] {
        self.filler(cell).map_or_else(|| self.gates_of(cell).map(|gate| gate.centre), |it| it.spine)
    }

    /// A cell's spine in plan.
    pub fn stroke(&self, cell: u32) -> Stroke {
        let [from, to] = self.spine(cell).map(DVec3::truncate);
        Stroke { from, to, radius: 0.0 }
    }

    /// The place on a cell's spine that is nearest in plan.
    pub fn foot(&self, cell: u32, point: DVec2) -> DVec3 {
        let [from, to] = self.spine(cell);
        from + (to - from) * self.stroke(cell).share(point).clamp(0.0, 1.0)
    }

    /// A point's share of the way across the road of a strip near it, and its distance along that.
    /// Seen from one strip, the distance runs on through the start of a closed road.
    pub fn uv(&self, mut strip: u32, point: DVec2) -> DVec2 {
        let leads = |strip| {
            let [first, last] = self.gates_of(strip);
            [first.lead(point), -last.lead(point)]
        };
        let (end, mut laps) = (usize::from(leads(strip)[1] < 0.0), 0.0);
        for _ in 0..LONGEST_WALK {
            let is_past = leads(strip)[end] < -self.tolerance;
            let Some(next) = self.through(strip, end).filter(|_| is_past) else { break };
            laps +=
                self.strips[strip as usize].arcs[end] - self.strips[next as usize].arcs[1 - end];
            strip = next;
        }
        let ([first, last], [from, to]) = (self.gates_of(strip), self.strips[strip as usize].arcs);
        let (share, beyond) = match leads(strip) {
            [after, _] if after <= 0.0 => (0.0, after),
            [_, before] if before <= 0.0 => (1.0, -before),
            [after, before] => (after / (after + before), 0.0),
        };
        let [left, right] = [0, 1].map(|side| first.sides[side].lerp(last.sides[side], share));
        let across = Stroke { from: left, to: right, radius: 0.0 }.share(point);
        DVec2::new(across, laps + from + (to - from) * share + beyond)
    }
}

/// A position as it will be stored.
pub(super) fn rounded(position: DVec2) -> DVec2 {
    position.as_vec2().as_dvec2() + 0.0
}
