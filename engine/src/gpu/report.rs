//! What ran on the GPU.

use std::sync::Arc;

use parking_lot::Mutex;

/// What was asked of the GPU. Whatever it does not list ran on the CPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GpuReport {
    pub(super) adapter: Option<String>,
    pub(super) jobs: Vec<GpuJob>,
    pub(super) uploaded: u64,
    pub(super) downloaded: u64,
}

/// Nodes that ran as one shader, or were meant to. A loop's repeats are added together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GpuJob {
    pub(super) nodes: Arc<[Vec<String>]>,
    pub(super) elements: u64,
    pub(super) dispatches: u64,
    pub(super) fallback: Option<String>,
}

impl GpuReport {
    /// The name of the adapter, if one was used.
    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// The jobs that were meant for the GPU, in the order they first finished.
    pub fn jobs(&self) -> &[GpuJob] {
        &self.jobs
    }

    /// How many compute dispatches there were.
    pub fn dispatches(&self) -> u64 {
        self.jobs.iter().map(GpuJob::dispatches).sum()
    }

    /// The bytes of attributes that were sent to the device.
    pub fn bytes_uploaded(&self) -> u64 {
        self.uploaded
    }

    /// The bytes of results that were read back.
    pub fn bytes_downloaded(&self) -> u64 {
        self.downloaded
    }
}

impl GpuJob {
    /// The fused nodes, each as the ids that lead to it: any inlined subgraphs, then its own.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &[String]> {
        self.nodes.iter().map(Vec::as_slice)
    }

    /// How many elements went in.
    pub fn elements(&self) -> u64 {
        self.elements
    }

    /// How many compute dispatches it took. Cells that cook together share theirs, and each counts them.
    pub fn dispatches(&self) -> u64 {
        self.dispatches
    }

    /// Why the CPU made its result after all, if it did.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_deref()
    }
}

/// A report that jobs are still adding to.
#[derive(Debug, Default)]
pub(crate) struct Log {
    report: Mutex<GpuReport>,
    /// If present, the shader of every tape is collected here.
    #[cfg(feature = "gpu")]
    pub(super) shaders: Option<Mutex<Vec<super::GpuShader>>>,
}

impl Log {
    /// Ends a cook's log.
    pub fn take(&self) -> Arc<GpuReport> {
        Arc::new(std::mem::take(&mut self.report.lock()))
    }

    #[cfg(feature = "gpu")]
    pub fn report(&self) -> GpuReport {
        self.report.lock().clone()
    }

    #[cfg(feature = "gpu")]
    pub fn into_shaders(self) -> Vec<super::GpuShader> {
        self.shaders.unwrap_or_default().into_inner()
    }

    #[cfg(feature = "gpu")]
    pub fn listing_shaders() -> Self {
        Self { shaders: Some(Mutex::default()), ..Self::default() }
    }

    #[cfg(feature = "gpu")]
    pub(super) fn add<'a>(
        &self,
        adapter: Option<&str>,
        more: impl IntoIterator<Item = &'a GpuReport>,
    ) {
        let mut report = self.report.lock();
        for more in more {
            report.adapter = report.adapter.take().or_else(|| adapter.map(str::to_owned));
            report.uploaded += more.uploaded;
            report.downloaded += more.downloaded;
            for job in &more.jobs {
                let same =
                    |it: &&mut GpuJob| (&it.nodes, &it.fallback) == (&job.nodes, &job.fallback);
                match report.jobs.iter_mut().find(same) {
                    Some(known) => {
                        known.elements += job.elements;
                        known.dispatches += job.dispatches;
                    }
                    None => report.jobs.push(job.clone()),
                }
            }
        }
    }
}
