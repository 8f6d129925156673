//! What a node does, once its params are known.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;

use super::{Context, LooksUp, Outputs, Placing, PointTopology, Reach};
use crate::gpu::Pausing;
use crate::lower::Cloud;

/// A node with its params read into their Rust types.
pub(crate) enum Operator {
    Pointwise(Box<dyn Pointwise>),
    Kernel(Box<dyn Kernel>),
}

impl Operator {
    /// For a node that is one or the other by its params.
    pub fn either<N: Either + 'static>(node: Box<N>) -> Self {
        if node.is_pointwise() { Self::Pointwise(node) } else { Self::Kernel(node) }
    }

    pub fn placing(&self) -> Placing<'_> {
        match self {
            Self::Pointwise(node) => node.placing(),
            Self::Kernel(node) => node.placing(),
        }
    }

    pub fn reach(&self) -> Reach {
        match self {
            Self::Pointwise(node) => node.reach(),
            Self::Kernel(node) => node.reach(),
        }
    }
}

/// A node that treats each element alone. It has one input, `in`, unless it is a source.
pub(crate) trait Pointwise: Send + Sync {
    fn fusion(&self) -> Fusion {
        Fusion::Map(Domain::Point)
    }

    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn placing(&self) -> Placing<'_> {
        Placing::default()
    }

    /// Records the node's work. A number that a knob can turn must enter the tape as a uniform, so
    /// that turning it compiles nothing.
    fn lower(&self, cloud: &mut Cloud) -> Result<()>;

    /// Makes all its outputs, in place of a pipeline, when any but the first is read.
    fn cook_every_output(&self, _cx: &Context) -> Result<Outputs> {
        unreachable!("it has one output")
    }
}

/// A node that treats each element alone under some of its params, and is declared `as either`.
pub(crate) trait Either: Pointwise + Kernel {
    fn is_pointwise(&self) -> bool;
}

/// How a [`Pointwise`] node fits in a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fusion {
    /// Makes a known number of points.
    Source,
    /// Makes candidates and drops some.
    FilteredSource,
    /// Rewrites attributes of one domain.
    Map(Domain),
    /// Drops some points.
    Filter(PointTopology),
    /// A [`Kernel`] that [`Spawns`], and so ends a pipeline.
    Spawn,
}

/// A node that needs whole geometries.
pub(crate) trait Kernel: Send + Sync {
    /// Unless it says otherwise, any of its result may depend on all its input, and on its seed.
    fn reach(&self) -> Reach {
        Reach::WHOLE.seeded(true)
    }

    fn placing(&self) -> Placing<'_> {
        Placing::default()
    }

    fn cook(&self, cx: &Context) -> Result<Outputs>;

    /// Tries to cook with its input's planes where they are, which may be on a device. If it gives
    /// nothing, they are read back for [`cook`](Self::cook).
    fn cook_in_place<'a>(
        &'a self,
        _cx: &'a Context<'a>,
    ) -> Option<Pausing<'a, Result<Option<Outputs>>>> {
        None
    }

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        None
    }

    fn as_spawner(&self) -> Option<&dyn Spawns> {
        None
    }
}

/// What the pipeline before a spawner needs to know of it.
pub(crate) trait Spawns: Send + Sync {
    /// Whether it makes one transform for each point of `in`, in order. A pipeline without a filter then
    /// writes them while the points are still in registers, and passes them in its context.
    fn is_in_order(&self) -> bool;

    /// Whether its instances depend on the point attribute of this name.
    fn reads(&self, attribute: &str) -> bool;
}
