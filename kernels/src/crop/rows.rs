//! The rows of a table of edits, which go to a cell thing by thing.

use rustc_hash::FxHashMap;

use super::shapes::Shapes;
use crate::edits::{Edits, Row};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Strings};
use crate::{Exec, Fault, Result};

/// The detail attribute that names the columns in which the whole table has values.
const SET_COLUMNS: &str = "setColumns";

/// The columns that set attributes in the table that this is a part of, whatever its own rows hold.
pub fn set_columns(table: &Geometry) -> Vec<&str> {
    let names = table[Domain::Detail].get(SET_COLUMNS).into_iter();
    names.flat_map(|names| (0..names.width()).map(|name| names.text(0, name))).collect()
}

/// Rows in *groups* that no cell can have only some of.
#[derive(Debug)]
pub(super) struct Rows {
    groups: Vec<u32>,
    /// For each group, whether its rows' positions are all the places where it matters.
    is_placed: Vec<bool>,
    /// Each group with each of its rows, ascending.
    members: Vec<[u32; 2]>,
    set_columns: Option<Column>,
}

impl Rows {
    /// A table that is refused goes whole to every cell, for the node to say why.
    pub fn new(exec: &Exec, shapes: Shapes) -> Result<Self> {
        let table = shapes.geometry.points();
        let (mut groups, mut is_placed) = (vec![0; table.len()], vec![false]);
        let mut names = Strings::new("");
        match Edits::with_places(exec, table, |row| shapes.keys(row as u32)) {
            Ok(edits) => {
                (groups, is_placed) = group(edits.rows(), shapes);
                edits.columns().for_each(|column| _ = names.intern(column.name()));
            }
            Err(Fault::Refused(_)) => {}
            Err(fault) => return Err(fault),
        }
        let mut members: Vec<_> = groups.iter().zip(0..).map(|(&it, row)| [it, row]).collect();
        members.sort_unstable();
        let planes = (1..names.entries().len() as u32).map(Plane::Uniform);
        let set_columns =
            (planes.len() > 0).then(|| Column::of_strings(SET_COLUMNS, names, planes));
        Ok(Self { groups, is_placed, members, set_columns })
    }

    pub fn is_placed(&self, row: u32) -> bool {
        self.is_placed[self.groups[row as usize] as usize]
    }

    /// Adds the other rows of their groups.
    pub fn complete(&self, rows: &mut Vec<u32>) {
        let mut groups: Vec<_> = rows.drain(..).map(|row| self.groups[row as usize]).collect();
        groups.sort_unstable();
        groups.dedup();
        for group in groups {
            let from = &self.members[self.members.partition_point(|it| it[0] < group)..];
            rows.extend(from.iter().take_while(|it| it[0] == group).map(|it| it[1]));
        }
    }

    pub fn describe(&self, detail: &mut Attributes) {
        self.set_columns.iter().for_each(|names| detail.set(names.clone()));
    }
}

/// A thing's first row must say where the graph makes it, unless the thing is new. The ids of new
/// things count those added at the same place, so these stay together.
fn group(rows: &[Row], shapes: Shapes) -> (Vec<u32>, Vec<bool>) {
    let (mut by_id, mut by_place) = (FxHashMap::default(), FxHashMap::default());
    let (mut groups, mut is_placed) = (Vec::new(), Vec::new());
    for (row, place) in rows.iter().zip(0..) {
        let (has_position, next) = (shapes.position(place).is_finite(), is_placed.len() as u32);
        let spot = shapes.keys(place);
        let group = *by_id.entry(row.id).or_insert_with(|| match row.is_new {
            true => *by_place.entry(spot).or_insert(next),
            false => next,
        });
        if group == next {
            is_placed.push(has_position && (row.is_new || !row.pins()));
        }
        is_placed[group as usize] &= has_position || !row.pins();
        groups.push(group);
    }
    (groups, is_placed)
}
