//! Roads, outlines and loose points, as the rows of a table.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pcg_engine::MapOrigin;
use pcg_engine::glam::{DVec3, Vec3};
use pcg_engine::io::Importer;

use super::Table;
use crate::document::paths::name_of;
use crate::document::{Files, fresh_name};

/// That of the first line of a table that has such a column.
const USUAL_WIDTH: &str = "8";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Open,
    Closed,
    Points,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LineTable {
    pub file: PathBuf,
    pub shape: Shape,
    /// The column that says which line a row is on.
    pub(super) group: Option<String>,
    /// The column that ascends along each line.
    pub(super) order: Option<String>,
    pub(super) map: Option<MapOrigin>,
}

/// The row and the place of each of its points, in order.
pub type Line = Vec<(usize, DVec3)>;

#[derive(Clone, Debug)]
pub enum LineEdit {
    /// Adds a line that is like the last one.
    Start(Vec<DVec3>),
    /// Adds a point to a row's line, next to that row.
    Insert {
        row: usize,
        is_after: bool,
        at: DVec3,
    },
    Move {
        rows: Vec<usize>,
        to: DVec3,
    },
    /// A line that is left too short goes too.
    Remove(usize),
    RemoveLine(usize),
    /// Sets a column all along a row's line.
    Set {
        row: usize,
        column: String,
        text: String,
    },
}

impl Shape {
    pub fn least_points(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Open => 2,
            Self::Closed => 3,
        }
    }
}

impl LineTable {
    pub fn lines(&self, table: &Table) -> Vec<Line> {
        let (mut lines, mut places) = (Vec::<Line>::new(), HashMap::new());
        for (row, at) in (0..table.rows.len()).filter_map(|row| Some((row, table.position(row)?))) {
            let name = self.group.as_ref().map_or("", |group| table.cell(row, group));
            let place = *places
                .entry((name, (self.shape == Shape::Points).then_some(row)))
                .or_insert(lines.len());
            lines.resize(lines.len().max(place + 1), Line::new());
            lines[place].push((row, at));
        }
        if let Some(order) = &self.order {
            let rank = |row: usize| table.number(row, order).unwrap_or(0.0);
            lines.iter_mut().for_each(|it| it.sort_by(|a, b| rank(a.0).total_cmp(&rank(b.0))));
        }
        lines
    }

    pub(in crate::document) fn read(&self, files: &mut Files) -> Result<Table> {
        self.check_axes(files)?;
        Table::read(files, &self.file)
    }

    /// Refuses a table whose rows the map origin moves, since the tools know only the world's axes.
    fn check_axes(&self, files: &Files) -> Result<()> {
        let Some(map) = &self.map else { return Ok(()) };
        let places = |importer: Importer| {
            let geometry = importer.geometry(&self.file).ok()?;
            Some(Vec::from_iter(geometry.points().iter::<Vec3>("P").ok()?))
        };
        ensure!(
            places(files.importer()) == places(files.importer().map_origin(map.clone())),
            "{} is in map coordinates; edit it where it was made, or press Tab and add drawn \
             roads, outlines or points beside it",
            name_of(&self.file)
        );
        Ok(())
    }

    pub(in crate::document) fn edit(&self, files: &mut Files, edit: &LineEdit) -> Result<()> {
        let mut table = self.read(files)?;
        let lines = self.lines(&table);
        let line_of = |row: usize| {
            lines
                .iter()
                .find(|line| line.iter().any(|it| it.0 == row))
                .context("there is no such point")
        };
        // A level line, such as a lake's, keeps its height, and any other follows the ground.
        let is_level = |line: &Line| line.len() > 1 && line.iter().all(|it| it.1.y == line[0].1.y);
        let has_heights = table.has("y");
        match edit {
            LineEdit::Start(points) => {
                let follows = has_heights && (lines.is_empty() || !lines.iter().all(is_level));
                self.start(&mut table, &lines, points, follows)?;
            }
            &LineEdit::Insert { row, is_after, at } => {
                let (line, new) = (line_of(row)?, row + usize::from(is_after));
                table.rows.insert(new, table.rows[row].clone());
                table.set_position(new, at, has_heights && !is_level(line));
                let mut rows =
                    Vec::from_iter(line.iter().map(|it| it.0 + usize::from(it.0 >= new)));
                let place = line.iter().position(|it| it.0 == row).unwrap_or(0);
                rows.insert(place + usize::from(is_after), new);
                self.number(&mut table, rows);
            }
            LineEdit::Move { rows, to } => {
                for &row in rows {
                    table.set_position(row, *to, !is_level(line_of(row)?) && has_heights);
                }
            }
            &LineEdit::Remove(row) if line_of(row)?.len() > self.shape.least_points() => {
                table.rows.remove(row);
            }
            &LineEdit::Remove(row) | &LineEdit::RemoveLine(row) => {
                let (line, mut rows) = (line_of(row)?, 0..);
                table
                    .rows
                    .retain(|_| rows.next().is_some_and(|row| line.iter().all(|it| it.0 != row)));
            }
            LineEdit::Set { row, column, text } => {
                let line = line_of(*row)?;
                let has_it = |other: &Line| other != line && table.cell(other[0].0, column) == text;
                let joins = self.group.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(column))
                    && lines.iter().any(has_it);
                ensure!(!joins, "another line is called {text:?}");
                line.iter().for_each(|&(row, _)| table.set(row, column, text));
            }
        }
        table.write(files, &self.file)?;
        // A header alone does not show how it is read.
        if lines.is_empty() { self.check_axes(files) } else { Ok(()) }
    }

    fn start(
        &self,
        table: &mut Table,
        lines: &[Line],
        points: &[DVec3],
        has_height: bool,
    ) -> Result<()> {
        ensure!(points.len() >= self.shape.least_points(), "that is too few points");
        ensure!(
            self.group.is_some() || lines.is_empty() || self.shape == Shape::Points,
            "{} holds one line; select one of its ends to go on with it, or give its pointsToPath a groupAttr",
            name_of(&self.file)
        );
        let like = lines.last().map(|line| line[0].0);
        let name = self.group.as_ref().map(|group| {
            let names = Vec::from_iter(lines.iter().map(|line| table.cell(line[0].0, group)));
            let are_numbers = !names.is_empty() && names.iter().all(|it| it.parse::<i64>().is_ok());
            let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
            let first = if are_numbers {
                "1".to_owned()
            } else {
                format!("{}1", stem.trim_end_matches('s'))
            };
            (group, fresh_name(&first, |it| names.contains(&it)))
        });
        let first = table.rows.len();
        for (row, &at) in (first..).zip(points) {
            table.rows.push(like.map(|like| table.rows[like].clone()).unwrap_or_default());
            table.set_position(row, at, has_height);
            name.iter().for_each(|(group, name)| table.set(row, group, name));
            if like.is_none() && table.has("width") {
                table.set(row, "width", USUAL_WIDTH);
            }
        }
        self.number(table, first..first + points.len());
        Ok(())
    }

    /// Puts the rows of a line in this order.
    fn number(&self, table: &mut Table, rows: impl IntoIterator<Item = usize>) {
        if let Some(order) = &self.order {
            rows.into_iter()
                .zip(0..)
                .for_each(|(row, rank)| table.set(row, order, &u64::to_string(&rank)));
        }
    }
}
