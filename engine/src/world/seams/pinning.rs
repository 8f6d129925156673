//! A node that puts things where a table says, and clips its result to a box.

use super::flow::{Flow, Origin, Part};
use super::marks::Mark;
use super::walk::Walk;
use crate::nodes::{Reach, Sight};
use crate::world::CellMode;

impl Walk<'_> {
    /// `flow` is of the things that it edits. Every cell must have all of the `table`, and then a
    /// pinned thing is right wherever the original that it inherits from is.
    pub fn pins(&mut self, path: &str, reach: Reach, mut flow: Flow, mut table: Flow) -> Flow {
        let cause = "needs all of its edits, of which a cell holds only a part";
        self.reads_all(path, &mut table, cause, "do not clip the table by position");
        if let Sight::Near { pin, param, width } = reach.sight {
            self.looks(path, (pin, param), width, &mut flow);
        }
        let (marks, halo) = (self.marks.on(path), self.level.halo().unwrap_or(0.0));
        flow.opaque |= marks.contains(&Mark::Host);
        if marks.contains(&Mark::Cell) || (marks.contains(&Mark::Halo) && halo == 0.0) {
            self.clip(path, reach, Origin::Cell(path.into()), &mut flow);
        } else if marks.contains(&Mark::Halo) {
            flow.overlaps = true;
            if flow.margin() > halo {
                flow.part = Some(Part::new(Origin::Halo, halo));
            }
        } else if flow.part.is_some() && !flow.opaque {
            let fix = match self.level.mode() {
                CellMode::Path => "apply the edits on an unbounded level and pass the result down",
                _ => "bind its boundsMin and boundsMax to the cell's min and max, or to its halo",
            };
            self.warn(path, "gives every cell all the moved and added things", fix);
        }
        flow.having_read(table)
    }
}
