//! Pairing long segments, by cutting space with planes that are fitted to them.
//!
//! Each side of a plane gets the parts of the segments that could cross there, until few pairs are
//! left to test. A plane along some segments parts them however long and slanted they are. No plane
//! parts those that meet at a hub or lie on each other, so such segments form a *family*, whose
//! members are never paired.
//!
//! Long segments that run every way through a volume are the hard case, as every plane cuts many.
//! Their cost grows about as their number to the power 1.5.

use glam::DVec3;

use super::Quota;
use super::pair::{CrossingRule, Endpoints, PARALLEL, Segment};
use super::plane::{Count, Part, Plane, choose_plane};
use crate::memory::Buffer;
use crate::sort::sort_by;
use crate::spatial::effort::first_alike;
use crate::{Exec, MORSEL, Result};

/// A cell is not cut once it has no more pairs than this for each part.
const FEW_PAIRS: u64 = 12;
/// Where segments run every way, the first cuts add pairs and later ones make up for it. So the pairs
/// may grow by this factor for a while, and each cut must on average leave this share of them.
const MOST_GROWTH: f64 = 6.0;
const PROGRESS: f64 = 0.92;
/// A cell may add pairs only as far as it has more than this for each part.
const MANY_PAIRS: f64 = 24.0;
/// How many samples of a cell are tried for a cut.
const TRIES: usize = 3;
/// This bounds the stack.
const MAX_DEPTH: usize = 96;
/// A point with this many segments is a hub.
const HUB: u32 = 16;

/// Pairs of places in the list of segments, in no order.
type Pairs = Vec<[u32; 2]>;

/// One side of a plane, within another cell or all of space.
struct Cell<'a> {
    plane: Plane,
    is_high: bool,
    /// The factor by which the next cut may multiply its pairs.
    leeway: f64,
    depth: usize,
    outer: Option<&'a Cell<'a>>,
}

struct Partition<'a> {
    exec: &'a Exec<'a>,
    segments: &'a [Segment],
    rule: CrossingRule,
    quota: &'a Quota<'a>,
}

/// Every pair of segments that cross, once.
pub(super) fn pairs(
    exec: &Exec,
    segments: &[Segment],
    points: usize,
    rule: CrossingRule,
    quota: &Quota,
) -> Result<Vec<Pairs>> {
    let families = families(exec, segments, points, rule.endpoints)?;
    let by_segment = &*families;
    let mut parts = exec.collect(segments.len(), |place| {
        let (ends, margin) = (segments[place].ends, segments[place].margin(rule.tolerance));
        Part { ends, margin, segment: place as u32, family: by_segment[place] }
    })?;
    drop(families);
    sort_by(exec, &mut parts, |a, b| (a.family, a.segment).cmp(&(b.family, b.segment)))?;
    let (mut count, mut found) = (Count::default(), vec![Vec::new()]);
    parts.iter().for_each(|part| count.add(part.family, true));
    Partition { exec, segments, rule, quota }.search(parts, count.pairs, None, &mut found)?;
    Ok(found)
}

/// A number for each segment. Two with the same number never cross.
fn families(
    exec: &Exec,
    segments: &[Segment],
    points: usize,
    endpoints: Endpoints,
) -> Result<Buffer<u32>> {
    #[derive(PartialEq, Eq, Hash)]
    enum Family {
        Hub(u32),
        Start([u64; 3]),
        Parallel([i32; 3]),
    }
    let start = |place: usize| segments[place].ends[0].to_array().map(f64::to_bits);
    let starts = &*first_alike(exec, segments.len(), start)?;
    let (degrees, alike) =
        (&mut *exec.filled(points, 0_u32)?, &mut *exec.filled(segments.len(), 0_u32)?);
    for (segment, &first) in segments.iter().zip(starts).filter(|_| endpoints == Endpoints::Exclude)
    {
        segment.points.iter().for_each(|&point| degrees[point as usize] += 1);
        alike[first as usize] += 1;
    }
    first_alike(exec, segments.len(), |place| {
        let [from, to] = segments[place].points;
        let hub = if degrees[from as usize] < degrees[to as usize] { to } else { from };
        // Segments that start at one position are nearest there, with no rounding, so they touch.
        let (at_hub, at_start) = (degrees[hub as usize], alike[starts[place] as usize]);
        if at_start >= at_hub.max(HUB) {
            return Family::Start(start(place));
        } else if at_hub >= HUB {
            return Family::Hub(hub);
        }
        // Unit vectors in one cube of this side are less than the parallel angle apart.
        let way = segments[place].direction().normalize() / (0.5 * PARALLEL);
        let way = way.round().as_ivec3();
        Family::Parallel(way.to_array().max((-way).to_array()))
    })
}

impl Partition<'_> {
    /// Adds the crossings that lie in a cell. `parts` are ordered by family.
    fn search(
        &self,
        parts: Buffer<Part>,
        pairs: u64,
        cell: Option<&Cell>,
        found: &mut Vec<Pairs>,
    ) -> Result<()> {
        let len = parts.len();
        let most = (pairs as f64 / (MANY_PAIRS * len as f64)).clamp(PROGRESS, MOST_GROWTH);
        let leeway = cell.map_or(most, |cell| cell.leeway.min(most));
        let depth = cell.map_or(0, |cell| cell.depth + 1);
        let is_final = pairs <= FEW_PAIRS * len as u64 || depth == MAX_DEPTH;
        for attempt in 0..if is_final { 0 } else { TRIES } {
            self.quota.spend(len, 0)?;
            let Some(plane) = choose_plane(&parts, attempt) else { continue };
            let counts = plane.count(&parts);
            let growth = (counts[0].pairs + counts[1].pairs) as f64 / pairs as f64;
            if growth > leeway {
                continue;
            }
            let leeway = (PROGRESS * leeway / growth).max(PROGRESS);
            let mut sides = plane.cut(self.exec, parts, counts[1])?.into_iter().zip([false, true]);
            let search = |(parts, is_high): (_, bool), found: &mut Vec<Pairs>| {
                self.search(
                    parts,
                    counts[usize::from(is_high)].pairs,
                    Some(&Cell { plane, is_high, leeway, depth, outer: cell }),
                    found,
                )
            };
            if len < MORSEL / 8 {
                return sides.try_for_each(|side| search(side, found));
            }
            let both = self.exec.workers.map(sides, |side| {
                let mut found = vec![Vec::new()];
                search(side, &mut found).map(|()| found)
            })?;
            found.extend(both.into_iter().flatten());
            return Ok(());
        }
        self.quota.spend(usize::try_from(pairs).unwrap_or(usize::MAX), 0)?;
        let last = found.len() - 1;
        self.test_all(&parts, cell, &mut found[last])
    }

    fn test_all(&self, parts: &[Part], cell: Option<&Cell>, found: &mut Pairs) -> Result<()> {
        let (mut later, mut reported, mut tested) = (parts, found.len(), 0);
        for family in parts.chunk_by(|a, b| a.family == b.family) {
            later = &later[family.len()..];
            for one in family {
                for other in later {
                    let pair = [one.segment.min(other.segment), one.segment.max(other.segment)];
                    let meeting = self.rule.meeting(
                        &self.segments[pair[0] as usize],
                        &self.segments[pair[1] as usize],
                    );
                    if meeting
                        .is_some_and(|(place, _)| cell.is_none_or(|cell| cell.contains(place)))
                    {
                        found.push(pair);
                    }
                }
                tested += later.len();
                if tested > MORSEL {
                    self.exec.check()?;
                    self.quota.spend(0, found.len() - reported)?;
                    (reported, tested) = (found.len(), 0);
                }
            }
        }
        self.quota.spend(0, found.len() - reported)
    }
}

impl Cell<'_> {
    /// Each place is in just one cell, so a pair that reaches several is still listed once.
    fn contains(&self, place: DVec3) -> bool {
        let mut cells = std::iter::successors(Some(self), |cell| cell.outer);
        cells.all(|cell| (cell.plane.height(place) > 0.0) == cell.is_high)
    }
}
