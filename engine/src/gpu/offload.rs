//! A job's way to the GPU.

use pcg_kernels::geometry::{Attributes, Domain, Plane};

use super::{Accelerator, Log};
use crate::Item;

/// Gives the ids that lead to each node of a job. It is called only for a report.
pub(crate) type NodePaths<'a> = dyn Fn() -> Vec<Vec<String>> + Sync + 'a;

/// The engine's accelerator, and whom to report on. `accelerator` and `absent` add its methods.
#[derive(Clone, Copy)]
pub(crate) struct Offload<'a> {
    pub accelerator: &'a Accelerator,
    /// The cook's own report, beside the engine's.
    pub log: Option<&'a Log>,
    /// The nodes that are being run.
    pub nodes: Option<&'a NodePaths<'a>>,
}

/// Who reads what a tape stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reader {
    /// The job itself, on the CPU.
    ThisJob,
    /// Later jobs or the host, so it may stay on the device.
    Later,
}

impl Item {
    /// The planes of every attribute. Matrices are not among them.
    pub(crate) fn planes(&self) -> impl Iterator<Item = &Plane> {
        let geometries = self.as_geometry().into_iter();
        let domains = geometries.flat_map(|it| Domain::ALL.map(|domain| &it.planar()[domain]));
        let batches = self.as_instances().into_iter().flatten();
        let attributes = domains.chain(batches.flat_map(|batch| [&batch.pose, &batch.channels]));
        attributes.flat_map(Attributes::columns).flat_map(|column| column.planes())
    }
}
