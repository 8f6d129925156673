//! The rows of a table of edits, and what they come to for each id.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::cell::Cell;
use crate::geometry::ids::{self, ID, Ids};
use crate::geometry::{Attributes, Column, Frame, Shape, Vectors};
use crate::{Exec, Fault, MORSEL, Result, choices, ensure, refuse};

/// The column that says what a row does.
pub const OP: &str = "op";
/// The column that says where in its file a row is, which filtering the table does not change.
pub const SOURCE_ROW: &str = "sourceRow";

/// The columns that set no attribute. An export of several items numbers them in `item`.
const RESERVED: [&str; 5] = [OP, ID, "P", SOURCE_ROW, "item"];

/// A row, its thing and the thing's place in the map, with their room to grow.
const ROW_BYTES: usize = 192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Op {
    Remove,
    Move,
    Replace,
    Add,
}

/// What a row's [`OP`] can say.
pub const VERBS: [&str; 4] = ["remove", "move", "replace", "add"];
const OPS: [Op; 4] = [Op::Remove, Op::Move, Op::Replace, Op::Add];

/// One edit.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Where it is in its file, from 1.
    pub number: u32,
    /// The id of its thing.
    pub id: u64,
    /// NaN where it gives none.
    pub position: Vec3,
    /// The place of its thing.
    pub(super) thing: u32,
    /// What the rows above had made of that.
    before: Fate,
    op: Op,
    /// It adds a thing without naming its id.
    pub(crate) is_new: bool,
}

impl Row {
    pub(crate) fn pins(&self) -> bool {
        matches!(self.op, Op::Move | Op::Add)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    /// It is wherever the graph puts it, if the graph makes it.
    InPlace,
    Removed,
    /// By the row of this number. A y that no row gives is NaN.
    Pinned(u32, Vec3),
}

/// All that the rows say of one id.
#[derive(Debug)]
pub(super) struct Thing {
    pub id: u64,
    pub fate: Fate,
    /// A removal undoes the rows before this one.
    first_row: usize,
}

/// A table of edits, checked.
#[derive(Debug)]
pub struct Edits<'a> {
    table: &'a Attributes,
    rows: Vec<Row>,
    set_elsewhere: Vec<&'a str>,
    pub(super) things: Vec<Thing>,
    pub(super) places: FxHashMap<u64, u32>,
}

impl<'a> Edits<'a> {
    /// Reads a row from each point. A refusal names the row.
    pub fn new(exec: &Exec, table: &'a Attributes) -> Result<Self> {
        let frame = exec.frame.unwrap_or(&Frame::WORLD);
        let positions = table.position().map_or(Vectors::constant(DVec3::ZERO), Column::vectors);
        let keys = |row| [0, 2].map(|axis| frame.key(axis, positions.get(row)[axis] + 0.0));
        Self::with_places(exec, table, keys)
    }

    /// The same, given the [`Frame::key`]s of each row's x and z.
    pub(crate) fn with_places(
        exec: &Exec,
        table: &'a Attributes,
        keys: impl Fn(usize) -> [u32; 2],
    ) -> Result<Self> {
        let mut edits = Self {
            table,
            rows: Vec::new(),
            set_elsewhere: Vec::new(),
            things: Vec::new(),
            places: FxHashMap::default(),
        };
        if table.is_empty() {
            return Ok(edits);
        }
        exec.admit(table.len() as f64, ROW_BYTES, "edits")?;
        let (ops, ids) = (table.require(OP)?, table.get(ID));
        let positions = table.require_shaped("P", Shape::f32(3))?.vectors();
        let numbers = table.require_scalar(SOURCE_ROW).ok().map(|column| column.numbers(0));
        let mut added = FxHashMap::default();
        for row in 0..table.len() {
            if row % MORSEL == 0 {
                exec.check()?;
            }
            let number = numbers.map_or(row as u32 + 1, |numbers| numbers.get(row) as u32);
            let mut read = || {
                let (op, position) = (op(ops, row)?, positions.get(row).as_vec3());
                let named = ids.map_or(Ok(None), |ids| id(ids, row))?;
                let id = match named {
                    Some(id) => id,
                    None if op == Op::Add => added_id(keys(row), &mut added),
                    None => refuse!("it has no id, and only an add can do without"),
                };
                let read = Row {
                    number,
                    id,
                    position,
                    thing: 0,
                    before: Fate::InPlace,
                    op,
                    is_new: named.is_none(),
                };
                let is_placed =
                    position.x.is_finite() && position.z.is_finite() && !position.y.is_infinite();
                ensure!(is_placed || !read.pins(), "a move or an add needs a finite x and z");
                Ok(read)
            };
            edits.push(read().map_err(|fault| in_row(number, &fault))?);
        }
        Ok(edits)
    }

    /// The same edits, as a part of a table whose other rows have values in these columns.
    #[must_use]
    pub fn also_setting(self, set_elsewhere: Vec<&'a str>) -> Self {
        Self { set_elsewhere, ..self }
    }

    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    fn push(&mut self, row: Row) {
        let place = *self.places.entry(row.id).or_insert_with(|| {
            self.things.push(Thing { id: row.id, fate: Fate::InPlace, first_row: 0 });
            self.things.len() as u32 - 1
        });
        let thing = &mut self.things[place as usize];
        self.rows.push(Row { thing: place, before: thing.fate, ..row });
        thing.fate = match (row.op, thing.fate) {
            (Op::Remove, _) | (Op::Replace, Fate::Removed) => {
                thing.first_row = self.rows.len();
                Fate::Removed
            }
            (Op::Replace, fate) => fate,
            (_, Fate::Pinned(_, earlier)) if row.position.y.is_nan() => {
                Fate::Pinned(row.number, row.position.with_y(earlier.y))
            }
            _ => Fate::Pinned(row.number, row.position),
        };
    }

    /// The rows that change nothing, given whether the graph makes each thing.
    pub(super) fn unmatched(&self, is_made: &[bool]) -> Vec<Row> {
        let is_unmatched = |(place, row): &(usize, &Row)| {
            let thing = &self.things[row.thing as usize];
            let is_pinned_later =
                *place >= thing.first_row && matches!(thing.fate, Fate::Pinned(..));
            match row.before {
                _ if row.pins() || is_pinned_later => false,
                Fate::InPlace => !is_made[row.thing as usize],
                before => before == Fate::Removed,
            }
        };
        self.rows.iter().enumerate().filter(is_unmatched).map(|(_, row)| *row).collect()
    }

    /// The columns that set attributes. One without any value sets none.
    pub fn columns(&self) -> impl Iterator<Item = &'a Column> {
        let has_value = |column: &&Column| {
            let in_row = |row| (0..column.width()).any(|k| Cell::of(column, row, k).is_some());
            self.set_elsewhere.contains(&column.name())
                || self.live_rows().any(|(row, _)| in_row(row))
        };
        self.table.columns().iter().filter(|it| !RESERVED.contains(&it.name())).filter(has_value)
    }

    /// The rows whose values count, in order, each with its place.
    pub(super) fn live_rows(&self) -> impl Iterator<Item = (usize, &Row)> {
        let rows = self.rows.iter().enumerate();
        rows.filter(|(place, row)| *place >= self.things[row.thing as usize].first_row)
    }
}

pub(super) fn in_row(number: u32, fault: &Fault) -> Fault {
    Fault::Refused(format!("row {number}: {fault}"))
}

fn op(ops: &Column, row: usize) -> Result<Op> {
    let text = ops.text(row, 0).trim();
    let known = VERBS.iter().position(|verb| verb.eq_ignore_ascii_case(text));
    known.map(|place| OPS[place]).ok_or_else(|| {
        let given = Cell::of(ops, row, 0).map(|it| it.to_string()).unwrap_or_default();
        let names = choices(VERBS);
        Fault::Refused(format!("unknown op {given:?}; use one of: {names}"))
    })
}

fn id(column: &Column, row: usize) -> Result<Option<u64>> {
    if column.shape() == ids::SHAPE {
        return Ok(Some(Ids::of(column).get(row)));
    }
    let Some(cell) = Cell::of(column, row, 0) else { return Ok(None) };
    match ids::parse(column.text(row, 0).trim()) {
        None => refuse!(
            "{:?} is not an id; copy one such as {} from an export",
            cell.to_string(),
            ids::text(0x3f2a_9c01_77be_d054)
        ),
        id => Ok(id),
    }
}

/// The id of an addition that has none. Only its x and z count, so that changing its other cells
/// re-rolls nothing, and how many additions there have `been` at that very place.
fn added_id(keys: [u32; 2], been: &mut FxHashMap<u64, u64>) -> u64 {
    let [x, z] = keys.map(u64::from);
    let count = been.entry(x << 32 | z).or_default();
    *count += 1;
    ids::derive(x << 32 | z, *count)
}
