//! What stands in for the accelerator in a build without the feature `gpu`.

use std::sync::Arc;

use pcg_kernels::geometry::Plane;
use pcg_kernels::tape::Results;
use pcg_kernels::{Exec, Fault, Result};
use pcg_scheduler::Gate;

use super::{Backend, GpuReport, Leg, LevelKey, Offload, Pausing, Reader, Settings, Share, Work};

#[derive(Debug)]
pub(crate) struct Accelerator(Backend);

pub(crate) enum Mailbox {}

impl Accelerator {
    pub fn new(settings: Settings) -> Self {
        Self(settings.backend)
    }

    pub fn report(&self) -> GpuReport {
        GpuReport::default()
    }

    pub fn release_memory(&self) {}

    pub fn share(&self) -> Share {
        Share::Nothing
    }

    pub fn next_leg(&self, level: LevelKey, cells: usize, _threads: usize, _may_try: bool) -> Leg {
        Leg::whole(level, cells, None)
    }

    pub fn finish_leg(&self, _: Leg, _cells: usize) {}

    pub fn in_cohorts<'a, T>(
        &self,
        _: (&Exec, &Gate),
        _: &Leg,
        _may_start: impl Fn(usize) -> bool,
        _cell: impl Fn(usize, Arc<Mailbox>) -> Pausing<'a, T>,
    ) -> Vec<Option<T>> {
        unreachable!("no leg has cohorts")
    }
}

impl Offload<'_> {
    pub fn check(&self) -> Result<()> {
        let missing = "this build has no GPU back end; build it with the cargo feature \"gpu\"";
        if self.accelerator.0 == Backend::Gpu { Err(Fault::Gpu(missing.into())) } else { Ok(()) }
    }

    pub fn keeps_transforms(&self) -> bool {
        false
    }

    pub fn holds_only(&self, _: &Plane) -> bool {
        false
    }

    pub async fn run_all(
        &self,
        exec: &Exec<'_>,
        all: Vec<Work>,
        _: Reader,
    ) -> Result<Vec<Option<Results>>> {
        all.iter().map(|work| work.run(exec)).collect()
    }

    pub async fn fetch(&self, _: &Exec<'_>, _: &[Plane]) -> Result<()> {
        Ok(())
    }

    pub async fn deliver(&self, _: &Exec<'_>, _: &[Plane]) -> Result<()> {
        Ok(())
    }
}
