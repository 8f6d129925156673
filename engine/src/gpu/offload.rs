//! A job's way to the GPU.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use pcg_kernels::geometry::{Attributes, Domain, Plane};
use pcg_kernels::spatial::Crowd;
use pcg_kernels::tape::{Bindings, Results, Tape};
use pcg_kernels::{Exec, Result};

use super::{Accelerator, Log, Mailbox};
use crate::Item;

/// Gives the ids that lead to each node of a job. It is called only for a report.
pub(crate) type NodePaths<'a> = dyn Fn() -> Vec<Vec<String>> + Sync + 'a;

/// Work that may pause for the device.
pub(crate) type Pausing<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// The engine's accelerator, and whom to report on. `running` and `absent` add its other methods.
#[derive(Clone, Copy)]
pub(crate) struct Offload<'a> {
    pub accelerator: &'a Accelerator,
    pub share: Share,
    /// In a cohort: where a cell leaves what it asks of the device, and then pauses.
    pub mailbox: Option<&'a Mailbox>,
    /// The cook's own report, beside the engine's.
    pub log: Option<&'a Log>,
    /// The nodes that are being run.
    pub nodes: Option<&'a NodePaths<'a>>,
}

/// Which work goes to the device. Matrices that a host draws from always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Share {
    Nothing,
    WhatPays,
    All,
}

/// Who reads what a tape stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reader {
    /// The job itself, on the CPU.
    ThisJob,
    /// Later jobs or the host, so it may stay on the device.
    Later,
}

/// What either processor can run.
#[derive(Clone, Debug)]
pub(crate) struct Work {
    pub code: Code,
    pub len: usize,
    pub bindings: Bindings,
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    Tape(Arc<Tape>),
    Crowd(Crowd),
}

impl Work {
    /// It is `None` if a guard was not met.
    pub(super) fn run(&self, exec: &Exec) -> Result<Option<Results>> {
        match &self.code {
            Code::Tape(tape) => tape.run(exec, self.len, &self.bindings),
            Code::Crowd(crowd) => crowd.run(exec, self.len, &self.bindings).map(Some),
        }
    }
}

/// The result of work that has no mailbox, and so never pauses.
pub(crate) fn at_once<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("only a cell of a cohort pauses"),
    }
}

impl Offload<'_> {
    /// For code that cannot pause. In a cohort that stays on the CPU.
    pub fn unpausing(self) -> Self {
        if self.mailbox.is_some() { self.sharing_nothing() } else { self }
    }

    pub fn sharing_nothing(self) -> Self {
        Self { share: Share::Nothing, mailbox: None, ..self }
    }

    /// [`run_all`](Self::run_all), for one.
    pub async fn run(
        &self,
        exec: &Exec<'_>,
        work: Work,
        reader: Reader,
    ) -> Result<Option<Results>> {
        Ok(self.run_all(exec, vec![work], reader).await?.pop().flatten())
    }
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

/// Those of some items' planes that a device made.
pub(crate) fn remote_planes<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<Plane> {
    let planes = items.into_iter().flat_map(Item::planes);
    planes.filter(|plane| matches!(plane, Plane::Remote(_))).cloned().collect()
}
