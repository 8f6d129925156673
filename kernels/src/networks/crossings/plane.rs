//! Choosing a plane between some segments, and cutting them by it.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::memory::Buffer;
use crate::spatial::effort::sample;
use crate::{Exec, Result};

/// A plane that leaves more than this share of a sample's pairs is chosen for its balance instead.
const GOOD_CUT: f64 = 0.75;

/// The stretch of a segment that may have crossings in a cell.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Part {
    pub ends: [DVec3; 2],
    pub margin: f64,
    pub segment: u32,
    pub family: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Plane {
    normal: DVec3,
    offset: f64,
}

impl Plane {
    #[inline]
    pub fn height(self, place: DVec3) -> f64 {
        self.normal.dot(place) - self.offset
    }

    /// How far each end of a part is beyond its margin from the low side, and from the high side.
    #[inline]
    fn excess(self, part: &Part) -> [[f64; 2]; 2] {
        let [from, to] = part.ends.map(|end| self.height(end));
        [[from - part.margin, to - part.margin], [-from - part.margin, -to - part.margin]]
    }

    /// What each side would get.
    pub fn count(self, parts: &[Part]) -> [Count; 2] {
        let mut counts = [Count::default(); 2];
        for part in parts {
            for (count, [from, to]) in counts.iter_mut().zip(self.excess(part)) {
                count.add(part.family, from.min(to) <= 0.0);
            }
        }
        counts
    }

    /// What is within its margin of the low side, and of the high side, in order. The first takes the
    /// place of the whole.
    pub fn cut(
        self,
        exec: &Exec,
        mut parts: Buffer<Part>,
        high: Count,
    ) -> Result<[Buffer<Part>; 2]> {
        let mut high = exec.buffer(high.parts)?;
        let (slots, mut lens) = ([&mut *parts, &mut *high], [0; 2]);
        for place in 0..slots[0].len() {
            let part = slots[0][place];
            for (side, [from, to]) in self.excess(&part).into_iter().enumerate() {
                if from.min(to) <= 0.0 {
                    let mut kept = part;
                    if from.max(to) > 0.0 {
                        let [start, end] = part.ends;
                        kept.ends[usize::from(to > 0.0)] =
                            start + (end - start) * (from / (from - to));
                    }
                    slots[side][lens[side]] = kept;
                    lens[side] += 1;
                }
            }
        }
        parts.truncate(lens[0]);
        Ok([parts, high])
    }
}

/// Some parts, which come family by family, and their pairs of different families.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    parts: usize,
    pub pairs: u64,
    /// The latest family, and the parts before it.
    family: u32,
    earlier: usize,
}

impl Count {
    #[inline]
    pub fn add(&mut self, family: u32, is_kept: bool) {
        if family != self.family {
            (self.family, self.earlier) = (family, self.parts);
        }
        self.parts += usize::from(is_kept);
        self.pairs += u64::from(is_kept) * self.earlier as u64;
    }
}

/// The plane that best divides a sample of the parts, of those across an axis, along two of the
/// parts, or along one and facing another. Each `attempt` takes a larger sample.
pub(super) fn choose_plane(parts: &[Part], attempt: usize) -> Option<Plane> {
    let size = (parts.len() / 16).clamp(8, 64) << attempt;
    let sampled: Vec<&Part> =
        sample(parts.len(), parts.len().div_ceil(size)).map(|it| &parts[it.0]).collect();
    let way = |part: &Part| part.ends[1] - part.ends[0];
    let [first, second, third] = [1, 3, 5].map(|sixths| sampled[sampled.len() * sixths / 6]);
    let facing = |own: &Part, other: &Part| {
        way(own).cross(other.ends[0] + other.ends[1] - 2.0 * own.ends[0]).cross(way(own))
    };
    let fitted = [way(first).cross(way(third)), facing(second, first), facing(third, second)];

    let (len, mut events) = (sampled.len(), Vec::new());
    let (mut best, mut least) = (None, [usize::MAX, len, 0]);
    for normal in DVec3::AXES.into_iter().chain(fitted.into_iter().filter_map(DVec3::try_normalize))
    {
        events.clear();
        for part in &sampled {
            let [from, to] = part.ends.map(|end| normal.dot(end));
            events
                .extend([(from.min(to) - part.margin, false), (from.max(to) + part.margin, true)]);
        }
        events.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut low, mut high) = (0, len);
        for pair in events.windows(2) {
            if pair[0].1 {
                high -= 1
            } else {
                low += 1
            }
            let pairs = low * low + high * high;
            let is_good = pairs as f64 <= GOOD_CUT * (len * len) as f64;
            let rating = [if is_good { pairs } else { usize::MAX }, low.max(high), pairs];
            if rating < least && pair[0].0 < pair[1].0 {
                least = rating;
                best = Some(Plane { normal, offset: 0.5 * (pair[0].0 + pair[1].0) });
            }
        }
    }
    best
}
