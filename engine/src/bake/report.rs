//! How a bake is going, and how it went.

use std::collections::BTreeSet;
use std::path::PathBuf;

use glam::DVec3;

use super::record::{Record, Span};
use crate::Warning;

/// How far a bake has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The cells that are in the folder, and right.
    pub done: usize,
    /// All the cells of the bake, or of its shard.
    pub total: usize,
    /// Whether it is waiting for another process to finish the same shard in the same folder.
    pub is_waiting: bool,
}

/// What a bake did. The totals are over all its cells, whether cooked or reused.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The cells that were missing, damaged or out of date.
    pub cooked: usize,
    /// The cells that were already right.
    pub reused: usize,
    /// Those of the reused cells that had no footprints, and were cooked only to record them.
    pub traced: usize,
    /// The cells that may be out of date, and that [`Bake::only`](super::Bake::only) left so.
    pub outdated: usize,
    /// The files of earlier bakes that this one had no use for.
    pub removed: usize,
    /// The total of points.
    pub points: u64,
    /// The total of primitives.
    pub primitives: u64,
    /// The total of instances.
    pub instances: u64,
    /// The total size of the cells' files, and of those that they share.
    pub bytes: u64,
    /// The manifest that it wrote.
    pub manifest: PathBuf,
    /// The file that opens the whole bake, if its format has one.
    pub root: Option<PathBuf>,
    shared: BTreeSet<String>,
    extent: Option<Span<[f64; 3]>>,
    pub(super) warnings: Vec<Warning>,
}

impl Report {
    /// The low and high corners of the box around all points and instances, if there are any.
    pub fn extent(&self) -> Option<[DVec3; 2]> {
        self.extent.map(|extent| [extent.min.into(), extent.max.into()])
    }

    /// Those of the models, and then those of the cells that this run cooked. Each comes once, from the
    /// first cell in the manifest's order that raised it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(super) fn add(&mut self, record: &Record, is_reused: bool) {
        self.reused += usize::from(is_reused && !record.outdated);
        self.outdated += usize::from(record.outdated);
        self.cooked += usize::from(!is_reused);
        self.points += record.content.points;
        self.primitives += record.content.primitives;
        self.instances += record.content.instances;
        let shared = record.shared.iter().filter(|file| self.shared.insert(file.path.clone()));
        self.bytes += record.files.iter().chain(shared).map(|file| file.bytes).sum::<u64>();
        self.extent = Span::union(self.extent, record.content.extent);
    }
}
