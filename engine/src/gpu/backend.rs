//! Which processor cooks.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Where fields and per-point nodes run. Every choice gives the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// On a GPU where that repays its start-up and the transfers, and otherwise on the CPU. It never
    /// uses a software adapter, and if the device fails the CPU takes over.
    #[default]
    Auto,
    /// On the CPU. No device is opened.
    Cpu,
    /// On a GPU, even a software one. A cook fails with [`ErrorKind::Gpu`](crate::ErrorKind::Gpu)
    /// if none is fit or the device fails.
    Gpu,
}

impl Backend {
    const ALL: [Self; 3] = [Self::Auto, Self::Cpu, Self::Gpu];

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|backend| backend.name() == name);
        found.ok_or_else(|| Error::unknown("backend", name, Self::ALL.map(Self::name)))
    }
}

/// What an engine was told about the GPU.
#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub backend: Backend,
    pub resident: bool,
    #[cfg(feature = "gpu")]
    pub device: Option<(crate::wgpu::Device, crate::wgpu::Queue)>,
}
