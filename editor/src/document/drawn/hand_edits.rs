//! Removing, moving and adding single instances, as the rows of a table for `applyEdits`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;
use pcg_engine::Id;
use pcg_engine::glam::{DVec3, Vec3Swizzles};

use super::Table;
use super::table::Row;
use crate::document::Files;

/// How near a thing stands to the row that added it with no id.
const SAME_PLACE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub struct EditTable {
    pub file: PathBuf,
    pub level: Option<usize>,
    /// The outputs whose instances it reaches.
    pub outputs: Vec<String>,
    /// Whether nothing after it gives a thing its height, turn or size, so that a row must.
    pub(super) is_last: bool,
    /// The column that chooses a thing's asset, if any does.
    pub asset_column: Option<String>,
    /// The column and the text of the rows that its node is given, if it shares the table.
    pub(super) layer: Option<(String, String)>,
}

/// An instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    pub id: Id,
    pub asset: String,
    pub position: DVec3,
    /// Its turn, size and channels, by the names of their columns.
    pub numbers: Vec<(String, f64)>,
}

#[derive(Clone, Debug)]
pub enum HandEdit {
    Remove(Thing),
    Move(Thing, DVec3),
    /// Adds one like it.
    Add(Thing, DVec3),
}

impl EditTable {
    pub(in crate::document) fn edit(&self, files: &mut Files, edit: &HandEdit) -> Result<()> {
        let mut table = Table::read(files, &self.file)?;
        let (HandEdit::Remove(thing) | HandEdit::Move(thing, _) | HandEdit::Add(thing, _)) = edit;
        let is_op = |table: &Table, row, op: &str| table.cell(row, "op").eq_ignore_ascii_case(op);
        let is_its = |&row: &usize| match table.cell(row, "id") {
            "" => table
                .position(row)
                .is_some_and(|at| at.xz().distance(thing.position.xz()) < SAME_PLACE),
            id => id.parse() == Ok(thing.id),
        };
        let rows = Vec::from_iter((0..table.rows.len()).filter(is_its));
        let find = |op| rows.iter().copied().rfind(|&row| is_op(&table, row, op));
        let (added, moved) = (find("add"), find("move"));
        match (edit, moved.max(added)) {
            (HandEdit::Remove(_), pinned) => {
                // A row says where the graph itself puts the thing, so that only that cell gets it.
                let home = find("replace").and_then(|row| table.position(row));
                let home = if pinned.is_some() { home } else { Some(thing.position) };
                rows.iter().rev().for_each(|&row| _ = table.rows.remove(row));
                if added.is_none() {
                    self.push(&mut table, "remove", thing.id, home);
                }
            }
            (&HandEdit::Move(_, to), Some(row)) => {
                // An id that came from its place would change with that.
                table.set(row, "id", &thing.id.to_string());
                table.set_position(row, to, self.is_last);
            }
            (&HandEdit::Move(_, to), None) => {
                if self.level.is_some() {
                    self.push(&mut table, "replace", thing.id, Some(thing.position));
                }
                self.pin(&mut table, "move", thing, to);
            }
            (&HandEdit::Add(_, at), _) => {
                let mut hasher = DefaultHasher::new();
                (at.to_array().map(f64::to_bits), table.rows.len()).hash(&mut hasher);
                self.pin(
                    &mut table,
                    "add",
                    &Thing { id: hasher.finish().into(), ..thing.clone() },
                    at,
                );
            }
        }
        table.write(files, &self.file)
    }

    /// Returns the new row.
    fn push(&self, table: &mut Table, op: &str, id: Id, at: Option<DVec3>) -> usize {
        let row = table.rows.len();
        table.rows.push(Row::default());
        table.set(row, "op", op);
        table.set(row, "id", &id.to_string());
        at.inspect(|&at| table.set_position(row, at, self.is_last));
        self.layer.iter().for_each(|(column, text)| table.set(row, column, text));
        row
    }

    /// A pinned thing may be far from its original, so its row says all that it must keep.
    fn pin(&self, table: &mut Table, op: &str, thing: &Thing, at: DVec3) {
        let row = self.push(table, op, thing.id, Some(at));
        self.asset_column.iter().for_each(|column| table.set(row, column, &thing.asset));
        for (column, number) in thing.numbers.iter().filter(|_| self.is_last) {
            table.set_number(row, column, *number, 6);
        }
    }
}
