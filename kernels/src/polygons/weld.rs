//! Making one vertex of corners that nearly coincide.

use glam::DVec2;
use rustc_hash::FxHashMap;

/// Ends a cell's list.
const NONE: u32 = u32::MAX;
/// A cell's side, in tolerances. It is wide so that most searches look in one cell.
const CELL: f64 = 16.0;
/// Shifts the cells, so that round numbers are not on their borders.
const SHIFT: f64 = 0.381_966;
/// Up to this many vertices are quicker to scan than to hash.
const FEW: usize = 32;

/// Vertices, no two of which are within the tolerance of each other.
pub(super) struct Vertices {
    pub positions: Vec<DVec2>,
    /// It may be lowered, but never raised.
    pub tolerance: f64,
    per_cell: f64,
    /// The newest vertex in each cell, unless the vertices are few.
    newest: FxHashMap<[i64; 2], u32>,
    /// For each vertex, the one before it in its cell.
    older: Vec<u32>,
}

impl Vertices {
    /// No vertices yet, and room for some.
    pub fn new(tolerance: f64, room: usize) -> Self {
        let mut newest = FxHashMap::default();
        newest.reserve(if room > FEW { room } else { 0 });
        let (positions, per_cell) = (Vec::with_capacity(room), 1.0 / (CELL * tolerance));
        Self { positions, tolerance, per_cell, newest, older: Vec::new() }
    }

    /// The nearest vertex within the tolerance, the oldest on a tie, or else a new one.
    pub fn weld(&mut self, position: DVec2) -> u32 {
        let mut best = (self.tolerance * self.tolerance, NONE);
        let mut offer = |vertex: u32| {
            let found = (self.positions[vertex as usize].distance_squared(position), vertex);
            best = if found < best { found } else { best };
        };
        if self.older.is_empty() {
            (0..self.positions.len() as u32).for_each(offer);
        } else {
            let [low, high] = [-self.tolerance, self.tolerance].map(|by| self.cell(position + by));
            for cell in (low[0]..=high[0]).flat_map(|u| (low[1]..=high[1]).map(move |v| [u, v])) {
                let mut vertex = self.newest.get(&cell).copied().unwrap_or(NONE);
                while vertex != NONE {
                    offer(vertex);
                    vertex = self.older[vertex as usize];
                }
            }
        }
        if best.1 == NONE { self.add(position) } else { best.1 }
    }

    fn add(&mut self, position: DVec2) -> u32 {
        // Adding 0 makes one of the two zeros, so that positions can be sorted by their bits.
        self.positions.push(position + 0.0);
        if self.positions.len() > FEW {
            for vertex in self.older.len()..self.positions.len() {
                let cell = self.cell(self.positions[vertex]);
                self.older.push(self.newest.insert(cell, vertex as u32).unwrap_or(NONE));
            }
        }
        self.positions.len() as u32 - 1
    }

    fn cell(&self, position: DVec2) -> [i64; 2] {
        (position * self.per_cell + SHIFT).to_array().map(|place| place as i64)
    }
}
