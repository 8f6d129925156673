//! Which cells must be overlaid together.

use glam::{DVec2, DVec3};

use super::network::{NONE, Network};
use crate::groups::Groups;
use crate::meter::Meter;
use crate::polygons::clusters::Sets;
use crate::polygons::overlay::bounds;
use crate::polygons::ring::sides;
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result};

/// Cells this many tolerances apart still touch, so that nothing can snap to the gate that leads
/// out of a patch.
const MARGIN: f64 = 4.0;
/// A road that touches itself within this many half widths along it is only bending.
const BEND: f64 = 4.0;
/// Cells that one task compares with their neighbours.
const CELLS_PER_TASK: usize = 1 << 10;

/// The cells in groups. A strip that is alone in one touches nothing at its level but its neighbours.
pub(super) struct Patches {
    pub groups: Groups,
    /// The lowest cell of each cell's patch.
    pub labels: Vec<u32>,
    /// For each strip, whether it is within half a width of one that meets another road.
    pub is_junction: Vec<bool>,
    /// A place where cells of one patch are more than twice the clearance apart.
    pub tangle: Option<DVec3>,
}

impl Patches {
    pub fn of(exec: &Exec, network: &Network) -> Result<Self> {
        let (mut joined, mut apart): (Vec<_>, Vec<_>) = touching(exec, network)?
            .into_iter()
            .partition(|&pair| network.rise(pair) <= network.clearance);
        let anchors = network.fillers.iter().zip(network.strips.len() as u32..);
        joined.extend(
            anchors.map(|(filler, cell)| [filler.anchor, cell]).chain(network.ties.iter().copied()),
        );
        let mut sets = Sets::new(network.cells());
        let (mut is_met, mut tangle) = (vec![false; network.strips.len()], None);
        let mut is_grown = vec![false; network.strips.len()];
        Meter::work(exec, "comparisons of roads").run(|work| {
            while !joined.is_empty() {
                for pair in joined.drain(..) {
                    sets.join(pair[0], pair[1]);
                    let is_meeting = network.is_meeting(pair);
                    if is_meeting {
                        pair.into_iter().for_each(|strip| is_met[strip as usize] = true);
                    }
                    let is_fillet = network.filler(pair[1]).is_some_and(|it| it.is_fillet);
                    let strips = pair.into_iter().filter(|&cell| {
                        (is_meeting || is_fillet) && network.filler(cell).is_none()
                    });
                    for strip in
                        strips.filter(|&it| !std::mem::replace(&mut is_grown[it as usize], true))
                    {
                        work.add(network.stretch(strip, |near| sets.join(strip, near)))?;
                    }
                }
                // Cells in or next to one patch cannot pass over each other, as it lies flat in plan.
                work.add(apart.len())?;
                joined.extend(apart.extract_if(.., |pair| {
                    let [one, other] =
                        pair.map(|cell| network.around(cell).map(|it| sets.find(it)));
                    one.iter().any(|set| other.contains(set))
                }));
                let is_forced = |&&pair: &&[u32; 2]| {
                    network.is_meeting(pair)
                        && network.rise(pair)
                            > 2.0 * network.clearance.max(network.half_width(pair[0]))
                };
                tangle =
                    tangle.or(joined.iter().find(is_forced).map(|pair| network.spine(pair[0])[0]));
            }
            Ok(())
        })?;
        let labels = sets.labels();
        let mut is_junction = is_met.clone();
        for strip in (0..is_met.len() as u32).filter(|&strip| is_met[strip as usize]) {
            network.stretch(strip, |near| is_junction[near as usize] = true);
        }
        let groups = Groups::by_key(exec, labels.len(), |cell| labels[cell])?;
        Ok(Self { groups, labels, is_junction, tangle })
    }
}

impl Network {
    /// Visits half a width of road on each side of a strip, which is the room to blend heights in.
    /// Returns the steps taken.
    fn stretch(&self, strip: u32, mut visit: impl FnMut(u32)) -> usize {
        let mut steps = 0;
        for end in 0..2 {
            let (mut left, mut next) =
                (self.half_width(strip), self.strips[strip as usize].links[end]);
            while left > 0.0 && next != NONE && next != strip {
                visit(next);
                let reached = self.strips[next as usize];
                left -= reached.arcs[1] - reached.arcs[0];
                (next, steps) = (reached.links[end], steps + 1);
            }
        }
        steps
    }

    /// A cell, and its neighbours or else itself again.
    fn around(&self, cell: u32) -> [u32; 3] {
        let [before, after] = self.strips.get(cell as usize).map_or([NONE; 2], |strip| strip.links);
        [before, cell, after].map(|it| if it == NONE { cell } else { it })
    }

    /// The height between two cells, about where their spines are nearest.
    fn rise(&self, [one, other]: [u32; 2]) -> f64 {
        let [from, to] = self.spine(one);
        let near = self.foot(one, self.foot(other, from.midpoint(to).truncate()).truncate());
        (self.foot(other, near.truncate()).z - near.z).abs()
    }

    /// Whether two cells are strips of different roads, or of far parts of one.
    fn is_meeting(&self, pair: [u32; 2]) -> bool {
        let [Some(one), Some(other)] = pair.map(|cell| self.strips.get(cell as usize)) else {
            return false;
        };
        let (low, high) = (one.arcs[0].min(other.arcs[0]), one.arcs[1].max(other.arcs[1]));
        let between = one.arcs[0].max(other.arcs[0]) - one.arcs[1].min(other.arcs[1]);
        one.primitive != other.primitive
            || between.min(one.lap - (high - low)) > BEND * self.half_width(pair[0])
    }

    /// A stroke that covers a cell. That of a short strip lies across the road.
    fn cover(&self, cell: u32) -> Stroke {
        let margin = MARGIN * self.tolerance;
        self.with_outline(cell, |outline| {
            let stroke = match (self.filler(cell), outline) {
                (None, &[a, b, c, d]) => {
                    Stroke { from: a.midpoint(d), to: b.midpoint(c), radius: 0.0 }
                }
                _ => Stroke::over(bounds(outline)),
            };
            let farthest =
                outline.iter().map(|&it| stroke.distance_squared(it)).fold(0.0, f64::max);
            Stroke { radius: farthest.sqrt() + margin, ..stroke }
        })
    }
}

/// The pairs of cells that touch in plan, other than through a shared gate, each with its lower first.
fn touching(exec: &Exec, network: &Network) -> Result<Vec<[u32; 2]>> {
    let index = StrokeIndex::new(
        exec,
        (0..network.cells() as u32).map(|cell| network.cover(cell)).collect(),
    )?;
    let (work, margin) = (Meter::work(exec, "comparisons of roads"), MARGIN * network.tolerance);
    let size = Meter::elements(exec, 4 * size_of::<[u32; 2]>(), "overlaps of roads");
    let parts = exec.workers.morsels(network.cells(), CELLS_PER_TASK, |cells| {
        let mut pairs = Vec::new();
        work.run(|work| {
            size.run(|size| {
                for one in cells.map(|cell| cell as u32) {
                    let (known, is_strip) = (pairs.len(), network.filler(one).is_none());
                    let neighbours =
                        [0, 1].map(|end| is_strip.then(|| network.through(one, end)).flatten());
                    let touches = |other| {
                        network.with_outline(one, |a| {
                            network.with_outline(other, |b| {
                                !is_clear(a, b, margin) && !is_clear(b, a, margin)
                            })
                        })
                    };
                    work.add(index.near(&index.strokes()[one as usize], |other| {
                        let other = other as u32;
                        if one < other && !neighbours.contains(&Some(other)) && touches(other) {
                            pairs.push([one, other]);
                        }
                    }))?;
                    size.add(pairs.len() - known)?;
                }
                Ok(())
            })
        })?;
        pairs.sort_unstable();
        Ok::<_, crate::Fault>(pairs)
    })?;
    Ok(parts.concat())
}

/// Whether all of the `other` is more than `margin` beyond `one`, across one of its sides.
fn is_clear(one: &[DVec2], other: &[DVec2], margin: f64) -> bool {
    sides(one).any(|(from, to)| {
        let outward = |corner: &DVec2| (*corner - from).perp_dot(to - from);
        let nearest = other.iter().map(outward).fold(f64::INFINITY, f64::min);
        nearest > 0.0
            && nearest - one.iter().map(outward).fold(0.0, f64::max) > margin * from.distance(to)
    })
}
