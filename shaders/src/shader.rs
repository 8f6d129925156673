//! A shader's text, and where its operands and results lie.

use std::ops::Range;

use pcg_kernels::spatial::{Crowd, PairDistance};
use pcg_kernels::tape::{Fold, ValueId};

use crate::library;

/// The flags at the front of a segment's status. See `job.wgsl`.
pub(crate) const FLAGS: usize = 3;

/// A tape or a search as WGSL.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) entry_point: String,
    pub(crate) files: Vec<&'static str>,
    /// The entry points to dispatch, in order.
    pub(crate) passes: Vec<&'static str>,
    /// The values at the front of a segment's slots.
    pub(crate) uniforms: Vec<ValueId>,
    /// The planes and the lookups of the bindings whose places follow those.
    pub(crate) inputs: Vec<usize>,
    pub(crate) lookups: Vec<usize>,
    /// The stage of each row that it stores, ascending.
    pub(crate) rows: Vec<usize>,
    /// Where each stored plane comes from.
    pub(crate) stores: Vec<Source>,
    pub(crate) stages: usize,
    pub(crate) tallies: Vec<Fold>,
    pub(crate) scratch_rows: usize,
    pub(crate) stores_transforms: bool,
    /// Its elements look at each other, so a task is one segment, with a grid in the status buffer.
    pub(crate) is_crowd: bool,
    pub(crate) cpu_nanoseconds: f64,
}

/// Where a stored plane comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// This one of the uniforms.
    Uniform(usize),
    /// This one of the rows.
    Row(usize),
}

impl Shader {
    pub(crate) fn empty(passes: Vec<&'static str>) -> Self {
        Self {
            entry_point: String::new(),
            files: library::CORE.to_vec(),
            passes,
            uniforms: Vec::new(),
            inputs: Vec::new(),
            lookups: Vec::new(),
            rows: Vec::new(),
            stores: Vec::new(),
            stages: 1,
            tallies: Vec::new(),
            scratch_rows: 0,
            stores_transforms: false,
            is_crowd: false,
            cpu_nanoseconds: 0.0,
        }
    }

    /// The shader of a search, whose distance `is_given` as a uniform or else is a plane.
    pub fn of_crowd(crowd: Crowd, is_given: bool) -> Self {
        let mut passes = Vec::from_iter((!is_given).then_some("widen_cells"));
        passes.push("enlist");
        match crowd {
            Crowd::Count { .. } => passes.push("count_neighbours"),
            Crowd::Space { rounds, .. } => {
                passes.extend(["win", "lose"].repeat(rounds));
                passes.push("conclude");
            }
        }
        let counts_self = crowd == Crowd::Count { include_self: true };
        let takes_mean = matches!(crowd, Crowd::Space { pairs: PairDistance::Mean, .. });
        let mut shader = Self {
            entry_point: format!(
                "// {crowd:?}\n\
                 const IS_GIVEN = {is_given};\n\
                 const COUNTS_SELF = {counts_self};\n\
                 const TAKES_MEAN = {takes_mean};\n"
            ),
            inputs: (0..6).collect(),
            rows: vec![0],
            stores: vec![Source::Row(0)],
            tallies: vec![Fold::Greatest; 2],
            scratch_rows: 3,
            is_crowd: true,
            cpu_nanoseconds: 100.0,
            ..Self::empty(passes)
        };
        shader.files.push(library::CROWD);
        shader
    }

    /// The whole shader: the library files that it needs, then its entry point.
    pub fn source(&self) -> String {
        format!("{}\n{}", self.files.join("\n"), self.entry_point)
    }

    /// The rows that are stored at a stage.
    pub(crate) fn rows_of(&self, stage: usize) -> Range<usize> {
        self.rows.partition_point(|&it| it < stage)..self.rows.partition_point(|&it| it <= stage)
    }

    /// Where a row that is stored after a filter waits in the scratch slab.
    pub(crate) fn scratch_row(&self, row: usize) -> usize {
        1 + row - self.rows_of(0).end
    }

    /// The words of a segment's status.
    pub(crate) fn status_pitch(&self) -> usize {
        FLAGS + self.stages - 1 + self.tallies.len()
    }
}
