//! Filling planes whose elements stand in rows, without a division for each element.

use crate::geometry::{Attributes, Column, Plane, Type, Word};
use crate::{Exec, Fault, MORSEL, Result};

/// Calls `fill(row, first column, run)` in parallel on runs that cover `data`, none crossing a row.
pub(super) fn fill_rows<T: Send>(
    exec: &Exec,
    data: &mut [T],
    row_len: usize,
    fill: impl Fn(usize, usize, &mut [T]) + Sync,
) -> Result<()> {
    exec.workers.chunks(data, MORSEL, |start, mut part| {
        let (mut row, mut column) = (start / row_len, start % row_len);
        while !part.is_empty() {
            let (run, rest) = part.split_at_mut(part.len().min(row_len - column));
            fill(row, column, run);
            (part, row, column) = (rest, row + 1, 0);
        }
        Ok::<_, Fault>(())
    })
}

/// How many nodes a lattice has along each axis, at least one. They are numbered with x fastest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice(pub [usize; 3]);

impl Lattice {
    /// Checks the size of the lattice's [`cloud`](Self::cloud) against the limits.
    pub fn admit(exec: &Exec, counts: [f64; 3], what: &str) -> Result<Self> {
        exec.admit(counts.iter().product(), 4 * size_of::<u32>(), what)?;
        Ok(Self(counts.map(|count| count as usize)))
    }

    pub fn len(self) -> usize {
        self.0.iter().product()
    }

    /// The steps along each axis to a node.
    #[inline]
    pub fn steps(self, node: u32) -> [u32; 3] {
        let [columns, rows, _] = self.0.map(|count| count as u32);
        let row = node / columns;
        [node % columns, row % rows, row / rows]
    }

    /// A plane of `value(node, steps)`.
    pub fn plane<T: Word>(
        self,
        exec: &Exec,
        value: impl Fn(usize, [u32; 3]) -> T + Copy + Sync,
    ) -> Result<Plane> {
        let [columns, rows, _] = self.0;
        let mut plane = exec.buffer(self.len())?;
        fill_rows(exec, &mut plane, columns, |row, first, run| {
            let (y, z, start) = ((row % rows) as u32, (row / rows) as u32, row * columns + first);
            exec.isa.run(
                #[inline(always)]
                move || {
                    for (offset, slot) in run.iter_mut().enumerate() {
                        *slot = value(start + offset, [(first + offset) as u32, y, z]);
                    }
                },
            );
        })?;
        Ok(plane.into())
    }

    /// A standard cloud with a point on each node, at `coordinate(axis, step)`.
    pub fn cloud(
        self,
        exec: &Exec,
        coordinate: impl Fn(usize, u32) -> f32 + Sync,
        seeds: Plane,
    ) -> Result<Attributes> {
        let coordinate = &coordinate;
        let along = |axis: usize| match (self.0[axis], axis) {
            (1, _) => Ok(Plane::uniform(coordinate(axis, 0))),
            (_, 0) => self.plane(exec, |_, [x, _, _]| coordinate(0, x)),
            (_, 1) => self.plane(exec, |_, [_, y, _]| coordinate(1, y)),
            _ => self.plane(exec, |_, [_, _, z]| coordinate(2, z)),
        };
        Ok(standard_cloud(self.len(), [along(0)?, along(1)?, along(2)?], seeds))
    }
}

/// A standard cloud with these positions and seeds.
pub(super) fn standard_cloud(len: usize, position: [Plane; 3], seeds: Plane) -> Attributes {
    let mut points = Attributes::standard(len);
    points.set(Column::new("P", Type::F32, position));
    points.set(Column::new("seed", Type::U32, [seeds]));
    points
}
