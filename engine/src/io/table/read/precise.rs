//! A table's positions in f64.

use glam::DVec3;

use super::survey::Survey;
use crate::Result;
use crate::io::Importer;

/// It stays empty unless f32 would round a coordinate.
#[derive(Default)]
pub(super) struct Precise {
    columns: [Option<usize>; 3],
    /// NaN where a cell is empty.
    pub positions: Vec<DVec3>,
}

impl Precise {
    /// `columns` are those of x, y and z.
    pub fn new(
        columns: &[Option<usize>],
        surveys: &[Survey],
        len: usize,
        importer: &Importer,
    ) -> Result<Self> {
        let is_rounded = columns.iter().flatten().any(|&column| surveys[column].needs_doubles);
        let (true, Ok(columns)) = (is_rounded, columns.try_into()) else {
            return Ok(Self::default());
        };
        importer.admit(len as f64, size_of::<DVec3>(), "rows")?;
        Ok(Self { columns, positions: vec![DVec3::NAN; len] })
    }

    pub fn add(&mut self, row: usize, column: usize, number: f64) {
        if let Some(axis) = self.columns.iter().position(|&it| it == Some(column)) {
            self.positions[row][axis] = number;
        }
    }
}
