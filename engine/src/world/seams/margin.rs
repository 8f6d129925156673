//! What a search spends of the ring around a cell, and the warning when that runs out.

use super::flow::{Flow, HaloUse, Origin};
use super::walk::{Searched, Walk};
use crate::nodes::{Unbounded, Width};
use crate::world::level::ROUNDING;
use crate::world::{CellMode, Level};

/// The largest of these distances on an axis that has borders.
pub(super) fn across_borders(level: &Level, [x, y, z]: [f64; 3]) -> f64 {
    if level.mode() == CellMode::Xz { x.max(z) } else { x.max(y).max(z) }
}

impl Walk<'_> {
    /// A node searches what is `seen` on one pin, as far as one param says.
    pub fn looks(&mut self, path: &str, (pin, param): (&str, &str), width: Width, seen: &mut Flow) {
        let distance = across_borders(self.level, width.most);
        seen.spend(distance, HaloUse::Search(path.into()));
        let is_parents = seen.part.as_ref().is_some_and(|part| part.origin == Origin::Parent);
        let searched = match is_parents && seen.local.is_none() && !seen.opaque {
            true if seen.margin() >= -ROUNDING => Searched::Held,
            true => Searched::BeyondParent,
            false if seen.is_shared() => Searched::Held,
            false => Searched::BeyondCell,
        };
        self.note_search(path, searched);

        if let Some((source, how)) = seen.local.clone() {
            if (distance > 0.0 || seen.margin() < 0.0) && !seen.opaque {
                seen.needs = f64::INFINITY;
                let cause = format!("{}, and node {path:?} then looks at neighbours", how.cause());
                self.warn(&source, &cause, how.fix());
            }
        } else if distance.is_infinite() && !is_parents {
            let (reason, fix) = match width.unbounded {
                Unbounded::Field => {
                    (format!("its {param} has none"), "give it a number, or clamp its field")
                }
                Unbounded::Zero => (
                    format!("its {param} can be 0, which is without limit"),
                    "give it a number above 0, or clamp its field above 0",
                ),
                Unbounded::Default => (
                    format!("its {param} is without limit by default"),
                    "give it a number, which may be 0",
                ),
                Unbounded::Sizes => (
                    format!("that depends on the sizes of its {pin:?}"),
                    "hand those down whole from an unbounded level, or bind them from a file",
                ),
            };
            self.reads_all(
                path,
                seen,
                &format!("has no bound on how far it looks, as {reason}"),
                fix,
            );
        } else if distance.is_finite() || self.level.halo().is_some() {
            // Without a halo, searching all that the parent holds may be just what is meant.
            self.check_margin(path, "search", seen);
        }
    }

    /// Warns if the part is no longer right all over the cell, when a node does this `action` to it.
    pub fn check_margin(&mut self, path: &str, action: &str, flow: &mut Flow) {
        let Some(part) = flow.part.as_mut().filter(|_| !flow.opaque) else { return };
        let was_broken = flow.needs.is_infinite();
        flow.needs = flow.needs.max(part.spent);
        if part.margin() >= -ROUNDING || part.spent <= part.reported || was_broken {
            return;
        }
        part.reported = part.spent;
        match &part.exhausted_by {
            Some(HaloUse::Move(mover)) => self.warn(
                path,
                &format!(
                    "depends on elements that node {mover:?} moves by a distance that the graph does not bound"
                ),
                &format!("{action} before they move, or clamp the move"),
            ),
            Some(HaloUse::Search(seeker)) => self.warn(
                seeker,
                "has no bound on how far it looks, and the parent cell holds only a part of what it could find",
                "pass that down from an unbounded level",
            ),
            None => {
                let spent = (part.spent / ROUNDING).round() / (1.0 / ROUNDING).round();
                let cause = match spent > 0.0 {
                    true => format!(
                        "depends on elements from up to {spent} outside the cell, counting the nodes before it"
                    ),
                    false => "depends on elements in all of the cell, which can stick out of its parent".into(),
                };
                self.warn(path, &cause, &self.widening(&part.origin, part.ring, spent));
            }
        }
    }

    /// How to get a ring of `needed` around a part.
    fn widening(&self, origin: &Origin, ring: f64, needed: f64) -> String {
        match origin {
            Origin::Halo => format!("raise the halo from {ring} to {needed}"),
            Origin::Cell(clip) if self.level.mode() == CellMode::Path => {
                format!("put it before {clip:?}, which keeps only the sector's own")
            }
            Origin::Cell(clip) => format!(
                "{clip:?} keeps only the cell's own box, so bind that to haloMin and haloMax \
                 with a halo of {needed}, and clip afterwards"
            ),
            Origin::Parent => {
                "the parent cell does not hold them all, so make the cell sizes divide \
                 and look no further than it does, or pass them down from an unbounded level"
                    .to_owned()
            }
        }
    }
}
