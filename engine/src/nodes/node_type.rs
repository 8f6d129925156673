//! What a type of node is made of.

use std::borrow::Cow;
use std::fmt;

use super::Operator;
use crate::{Param, ParamSchema};

/// A type of node: its pins, its params and what it does.
pub struct NodeType {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) category: Category,
    pub(crate) inputs: Vec<Pin>,
    pub(crate) outputs: Vec<Pin>,
    pub(crate) params: Vec<ParamSchema>,
    pub(crate) build: Box<Build>,
}

/// Turns checked values, one for each schema, into something that runs.
type Build = dyn Fn(&[ParamSchema], &[Param]) -> Operator + Send + Sync;

impl NodeType {
    pub(crate) fn operator(&self, values: &[Param]) -> Operator {
        (self.build)(&self.params, values)
    }
}

impl fmt::Debug for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeType").field(&self.name).finish()
    }
}

/// The heading that a node type is listed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Category {
    /// Writes or removes attributes.
    Attribute,
    /// Runs a body of other nodes.
    Composite,
    /// Keeps some elements.
    Filter,
    /// Brings data in.
    Io,
    /// Moves, copies or joins points.
    PointOp,
    /// Places points on other geometry.
    Sampler,
    /// Makes geometry from params.
    Source,
    /// Makes instances.
    Spawn,
    /// Makes meshes from paths.
    Surface,
    /// Makes a plain value.
    Value,
}

/// The kind of item that a pin carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PinKind {
    /// Geometries.
    Geometry,
    /// Plain values.
    Value,
    /// Instance batches.
    Instances,
    /// Any of those.
    Any,
}

/// An input or output of a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub(crate) name: Cow<'static, str>,
    pub(crate) kind: PinKind,
    pub(crate) multi: bool,
    /// Whether, as an input, it may be left unconnected.
    pub(crate) optional: bool,
}

impl Pin {
    pub(crate) const IN: Self = Self::geometry("in");
    pub(crate) const OUT: Self = Self::geometry("out");
    /// An `in` that takes any number of connections.
    pub(crate) const MULTI_IN: Self =
        Self { name: Cow::Borrowed("in"), kind: PinKind::Geometry, multi: true, optional: true };

    pub(crate) const fn geometry(name: &'static str) -> Self {
        Self::of(name, PinKind::Geometry)
    }

    pub(crate) const fn of(name: &'static str, kind: PinKind) -> Self {
        Self { name: Cow::Borrowed(name), kind, multi: false, optional: false }
    }

    /// A geometry input that may be left unconnected.
    pub(crate) const fn optional(name: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), kind: PinKind::Geometry, multi: false, optional: true }
    }
}

/// Some of a node's pins, by place. The last bit stands for all the pins from there on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PinSet(u64);

impl PinSet {
    fn bit(pin: usize) -> u64 {
        1 << pin.min(63)
    }

    pub fn insert(&mut self, pin: usize) {
        self.0 |= Self::bit(pin);
    }

    pub fn contains(self, pin: usize) -> bool {
        self.0 & Self::bit(pin) != 0
    }

    pub fn goes_past_first(self) -> bool {
        self.0 > 1
    }
}
