//! What stands in for the accelerator in a build without the feature `gpu`.

use std::sync::Arc;

use pcg_kernels::geometry::Plane;
use pcg_kernels::tape::{Bindings, Results, Tape};
use pcg_kernels::{Exec, Fault, Result};

use super::{Backend, GpuReport, Offload, Reader, Settings};

#[derive(Debug)]
pub(crate) struct Accelerator(Backend);

impl Accelerator {
    pub fn new(settings: Settings) -> Self {
        Self(settings.backend)
    }

    pub fn report(&self) -> GpuReport {
        GpuReport::default()
    }

    pub fn release_memory(&self) {}
}

impl Offload<'_> {
    pub fn check(&self) -> Result<()> {
        let missing = "this build has no GPU back end; build it with the cargo feature \"gpu\"";
        if self.accelerator.0 == Backend::Gpu { Err(Fault::Gpu(missing.into())) } else { Ok(()) }
    }

    pub fn run(
        &self,
        exec: &Exec,
        tape: Arc<Tape>,
        len: usize,
        bindings: Bindings,
        _: Reader,
    ) -> Result<Option<Results>> {
        tape.run(exec, len, &bindings)
    }

    pub fn fetch<'p>(&self, _: &Exec, _: impl IntoIterator<Item = &'p Plane>) -> Result<()> {
        Ok(())
    }

    pub fn deliver<'p>(&self, _: &Exec, _: impl IntoIterator<Item = &'p Plane>) -> Result<()> {
        Ok(())
    }
}
