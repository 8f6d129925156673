//! Finding where the edges of an arrangement touch and cross.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use glam::DVec2;

use super::arrangement::{Arrangement, EDGE_BYTES, EDGES_PER_TASK};
use super::ring::{are_opposed, turn};
use super::strokes::{Stroke, StrokeIndex};
use crate::meter::Meter;
use crate::{Exec, Fault, Result};

/// Up to this many neighbours of an edge are quicker to scan than to search for again.
const FEW_NEIGHBOURS: usize = 64;

/// A vertex that an edge must be led through.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    pub edge: u32,
    pub vertex: u32,
    /// The edge keeps to its line and meets nothing new there, so needs no second look.
    pub is_plain: bool,
}

/// A place where two edges cross.
pub(super) struct Crossing {
    pub edges: [u32; 2],
    pub position: DVec2,
    /// No third edge comes near it.
    pub is_lone: bool,
}

/// What some edges were found to meet.
#[derive(Default)]
pub(super) struct Meetings {
    pub stops: Vec<Stop>,
    pub crossings: Vec<Crossing>,
}

impl Arrangement {
    /// Which edges of the `first` pass have an `unsettled` one near them. The parts of the others
    /// need no further look.
    pub(super) fn disturbed(
        &self,
        exec: &Exec,
        first: &StrokeIndex,
        unsettled: &StrokeIndex,
    ) -> Result<Vec<bool>> {
        let marks: Vec<_> = first.strokes().iter().map(|_| AtomicBool::new(false)).collect();
        let work = Meter::work(exec, "comparisons of polygon edges");
        exec.workers.morsels(unsettled.strokes().len(), EDGES_PER_TASK, |mut places| {
            work.run(|work| {
                places.try_for_each(|place| {
                    let stroke = unsettled.strokes()[unsettled.in_order(place)];
                    let probe = Stroke { radius: 2.0 * self.vertices.tolerance, ..stroke };
                    work.add(first.near(&probe, |edge| marks[edge].store(true, Ordering::Relaxed)))
                })
            })
        })?;
        Ok(marks.into_iter().map(AtomicBool::into_inner).collect())
    }

    /// Compares the edges with the unsettled ones, which are those of `index`.
    pub(super) fn meetings(
        &self,
        exec: &Exec,
        index: &StrokeIndex,
        disturbed: &[bool],
        most: usize,
    ) -> Result<Option<Vec<Meetings>>> {
        let work = Meter::work(exec, "comparisons of polygon edges");
        let size = Meter::elements(exec, 2 * EDGE_BYTES, "crossings of polygon edges");
        let in_order = |place: usize| match place.checked_sub(self.settled) {
            Some(rank) => Some(self.settled + index.in_order(rank)),
            None => {
                let origin = self.edges[place].origin.checked_sub(1);
                origin.is_none_or(|origin| disturbed[origin as usize]).then_some(place)
            }
        };
        let crossed = AtomicUsize::new(0);
        let found = exec.workers.morsels(self.edges.len(), EDGES_PER_TASK, |places| {
            let mut found = Meetings::default();
            let (mut reported, mut neighbours) = (0, Vec::new());
            work.run(|work| {
                size.run(|size| {
                    for one in places.filter_map(in_order) {
                        let before = found.stops.len() + found.crossings.len();
                        work.add(self.meet(index, one, &mut neighbours, &mut found))?;
                        size.add(found.stops.len() + found.crossings.len() - before)?;
                        let more = found.crossings.len() - reported;
                        if more >= EDGES_PER_TASK.min(most) {
                            reported += more;
                            if crossed.fetch_add(more, Ordering::Relaxed) + more > most {
                                break;
                            }
                        }
                    }
                    Ok(())
                })
            })?;
            Ok::<_, Fault>(found)
        })?;
        Ok((found.iter().map(|found| found.crossings.len()).sum::<usize>() <= most)
            .then_some(found))
    }

    /// Compares one edge with the later ones near it. Returns the steps taken.
    #[inline]
    fn meet(
        &self,
        index: &StrokeIndex,
        one: usize,
        neighbours: &mut Vec<usize>,
        found: &mut Meetings,
    ) -> usize {
        let (radius, known) = (2.0 * self.vertices.tolerance, found.crossings.len());
        let (probe, strokes) = (self.stroke(&self.edges[one], radius), index.strokes());
        neighbours.clear();
        let steps = index.near(&probe, |item| neighbours.push(item));
        for &item in neighbours.iter().filter(|&item| one < self.settled + item) {
            self.compare([one, self.settled + item], [&probe, &strokes[item]], found);
        }
        // Only an index that holds every edge can tell that a crossing is lone.
        for crossing in found.crossings[known..].iter_mut().filter(|_| self.settled == 0) {
            let (at, mut near) = (crossing.position, 0);
            let count = |item: usize| near += usize::from(strokes[item].is_within(radius, at));
            if neighbours.len() <= FEW_NEIGHBOURS {
                neighbours.iter().copied().for_each(count);
            } else {
                index.near(&Stroke { from: at, to: at, radius }, count);
            }
            crossing.is_lone = near == 2;
        }
        steps
    }

    /// Notes the ends of either edge that are near the other, or else where the two cross.
    #[inline]
    fn compare(&self, pair: [usize; 2], strokes: [&Stroke; 2], found: &mut Meetings) {
        let tolerance = self.vertices.tolerance;
        let mut is_apart = false;
        let stops_before = found.stops.len();
        for (own, other) in [(0, 1), (1, 0)] {
            let (edge, &Stroke { from, to, .. }) = (self.edges[pair[own]], strokes[own]);
            let (along, visitor) = (to - from, self.edges[pair[other]]);
            let reach = tolerance * tolerance * along.length_squared();
            let mut side_of = |vertex: u32, position: DVec2| {
                let side = along.perp_dot(position - from);
                if side * side > reach {
                    return side;
                }
                if vertex == edge.from || vertex == edge.to {
                    return 0.0;
                }
                let side = turn(from, to, position);
                // Two vertices could take one edge from each other for ever, unless it gets shorter.
                let longer = position.distance_squared(from).max(position.distance_squared(to));
                if longer < along.length_squared() {
                    found.stops.push(Stop {
                        edge: pair[own] as u32,
                        vertex,
                        is_plain: side == 0.0,
                    });
                }
                side
            };
            let start = side_of(visitor.from, strokes[other].from);
            is_apart |= !are_opposed(start, side_of(visitor.to, strokes[other].to));
        }
        if !is_apart && found.stops.len() == stops_before {
            let (edges, position) = (pair.map(|edge| edge as u32), crossing(strokes));
            found.crossings.push(Crossing { edges, position, is_lone: false });
        }
    }

    /// The least move that uncrosses two edges: one is led through the nearest end of the other.
    pub(super) fn detour(&self, [one, other]: [u32; 2]) -> Stop {
        let ways = [(one, other), (other, one)].map(|(edge, other)| {
            let (stroke, other) =
                (self.stroke(&self.edges[edge as usize], 0.0), self.edges[other as usize]);
            [other.from, other.to].map(|vertex| {
                let distance = stroke.distance_squared(self.vertices.positions[vertex as usize]);
                (distance, Stop { edge, vertex, is_plain: false })
            })
        });
        let nearer =
            |best: (f64, Stop), way: &(f64, Stop)| if way.0 < best.0 { *way } else { best };
        ways.as_flattened().iter().fold(ways[0][0], nearer).1
    }
}

/// Where two segments cross. It is exact across one that follows an axis.
fn crossing([one, other]: [&Stroke; 2]) -> DVec2 {
    let low = one.from.min(one.to).max(other.from.min(other.to));
    let high = one.from.max(one.to).min(other.from.max(other.to));
    // Going along the shorter loses least to rounding.
    let is_shorter = one.from.distance_squared(one.to) <= other.from.distance_squared(other.to);
    let (short, long) = if is_shorter { (one, other) } else { (other, one) };
    let [before, after] = [short.from, short.to].map(|end| turn(long.from, long.to, end));
    let position = short.from + (short.to - short.from) * (before / (before - after));
    position.max(low).min(high)
}
