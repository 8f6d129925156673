//! Running a host's node.

use std::sync::Arc;

use pcg_kernels::{Fault, ensure};
use pcg_scheduler::FloatMode;

use crate::nodes::{Context, Kernel, Outputs, Placing};
use crate::param::Varying;
use crate::{
    Domain, Error, ErrorKind, Geometry, Item, Limits, Param, ParamSchema, Result, Warning,
};

/// The items on each of a node's outputs, in order, or why the node refuses.
pub type NodeResult = Result<Vec<Vec<Item>>, Box<dyn std::error::Error + Send + Sync>>;

pub(super) type Cook = dyn Fn(&NodeContext) -> NodeResult + Send + Sync;

/// One node of a host's type.
pub(super) struct Hosted {
    pub cook: Arc<Cook>,
    pub schemas: Arc<[ParamSchema]>,
    pub values: Vec<Param>,
    pub output_count: usize,
    pub knows_origin: bool,
}

impl Kernel for Hosted {
    fn placing(&self) -> Placing<'_> {
        Placing { needs_world: !self.knows_origin, ..Placing::default() }
    }

    fn cook(&self, cx: &Context) -> Result<Outputs, Fault> {
        // The host's code may leave the thread in another mode.
        let _mode = FloatMode::standard();
        let outputs =
            (self.cook)(&NodeContext { node: self, cx: *cx }).map_err(|error| {
                match error.downcast_ref().map(Error::kind) {
                    Some(ErrorKind::Cancelled) => Fault::Cancelled,
                    Some(ErrorKind::Limit) => Fault::OverLimit(error.to_string()),
                    _ => Fault::Refused(error.to_string()),
                }
            })?;
        let (made, declared) = (outputs.len(), self.output_count);
        ensure!(made == declared, "it returned items for {made} outputs, but declares {declared}");
        Ok(outputs)
    }
}

/// A host's node's inputs, params and seed, for one cook.
pub struct NodeContext<'a> {
    node: &'a Hosted,
    cx: Context<'a>,
}

impl<'a> NodeContext<'a> {
    /// The node's seed. Draw from it with [`hash`](crate::hash).
    pub fn seed(&self) -> u32 {
        self.cx.seed
    }

    /// The place in the world that the `P` of its inputs and outputs is measured from. It is zero, unless
    /// its type [works in cell space](crate::NodeTypeBuilder::works_in_cell_space). Fields see the world's
    /// own positions.
    pub fn origin(&self) -> [f64; 3] {
        self.cx.exec.origin().to_array()
    }

    /// Every item on an input.
    pub fn items(&self, pin: &str) -> Result<&'a [Item]> {
        let names = || self.cx.pins.iter().map(crate::Pin::name);
        let place = names()
            .position(|name| name == pin)
            .ok_or_else(|| Error::unknown("input", pin, names()))?;
        Ok(&self.cx.inputs[place])
    }

    /// The geometry on an input that must have exactly one.
    pub fn geometry(&self, pin: &str) -> Result<&'a Geometry> {
        self.items(pin)?;
        Ok(self.cx.item(pin)?.0.as_geometry().expect("it was chosen for holding a geometry"))
    }

    /// A param's value, which has passed its schema's checks.
    pub fn param(&self, name: &str) -> Result<&'a Param> {
        Ok(&self.node.values[self.place(name)?])
    }

    /// A param that holds one plain number.
    pub fn number(&self, name: &str) -> Result<f64> {
        match self.param(name)? {
            Param::Number(number) => Ok(*number),
            _ => Err(Error::invalid(format!("param {name:?} is not one plain number"))),
        }
    }

    /// An `f32`, `vec3` or `vec4` param's `N` components for each element of a domain, whether it is
    /// plain or a field. A field that gives NaN or an infinity is refused.
    pub fn evaluate<const N: usize>(
        &self,
        name: &str,
        geometry: &Geometry,
        domain: Domain,
    ) -> Result<Vec<[f64; N]>> {
        let (place, _mode) = (self.place(name)?, FloatMode::standard());
        let schema = &self.node.schemas[place];
        if schema.ty.width() != Some(N) {
            return Err(Error::invalid(format!(
                "param {name:?} is {}, not {N} numbers",
                schema.ty.name()
            )));
        }
        let param = Varying::<N>::new(schema, &self.node.values[place]);
        let values = self.cx.runner.evaluate(&param, geometry.planar(), domain, self.cx.seed)?;
        let components: [_; N] = std::array::from_fn(|k| values.component(k % values.width()));
        Ok((0..geometry.attributes(domain).len())
            .map(|element| components.map(|numbers| numbers.get(element)))
            .collect())
    }

    /// How much a node may make. Check a size against it before allocating.
    pub fn limits(&self) -> Limits {
        self.cx.exec.limits
    }

    /// Raises a [`Warning`]. Only the first of each `code` is kept, so call it in a fixed order, and not
    /// from several threads. Give the code a prefix of your own, as in `studio-missing-tag`.
    pub fn warn(&self, code: &'static str, message: impl Into<String>, fix: impl Into<String>) {
        self.cx.warn(Warning::new(code, message, fix));
    }

    /// Fails once the cook is cancelled. Call it now and then in a long loop, and pass the error on.
    pub fn check_cancelled(&self) -> Result<()> {
        Ok(self.cx.exec.check()?)
    }

    fn place(&self, name: &str) -> Result<usize> {
        let names = || self.node.schemas.iter().map(ParamSchema::name);
        names()
            .position(|known| known == name)
            .ok_or_else(|| Error::unknown("param", name, names()))
    }
}

impl std::fmt::Debug for NodeContext<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NodeContext").field("seed", &self.seed()).finish_non_exhaustive()
    }
}
