//! What a listing shows of a node type.

use crate::graph::Wrapper;
use crate::{Category, NodeType, ParamSchema, Pin, PinKind};

/// The wrappers as they are listed. A node of one takes its pins and params from its payload.
pub(super) fn wrappers() -> [NodeType; 5] {
    Wrapper::ALL.map(|wrapper| NodeType {
        name: wrapper.name().to_owned(),
        description: match wrapper {
            Wrapper::Subgraph => {
                "Runs a body of other nodes once. Its pins and params are those that the body exposes."
            }
            Wrapper::ForEach => {
                "Runs a body once for each item on its each pin, or each point on its eachPoint pin. \
                 The results are joined in order, and each run is seeded by its item's content."
            }
            Wrapper::RepeatUntil => {
                "Feeds a body's carry output back to its carry input until a detail attribute is zero. \
                 It also reports the rounds it ran, and whether it converged."
            }
            Wrapper::WithNormals => {
                "Runs a body that moves points, as a subgraph does, and writes the `normal` of the \
                 surface that it makes by trying it beside each point too."
            }
            Wrapper::ApplyRules => {
                "Rewrites labelled points, round after round, until no label has a rule. \
                 A rule is an exposed input and output of the body, both named after the label. \
                 Every point that met a rule is on trail."
            }
        }
        .to_owned(),
        category: Category::Composite,
        inputs: wrapper.own_inputs(),
        outputs: wrapper.own_outputs(),
        params: wrapper.own_params(),
        build: Box::new(|_, _| unreachable!("a wrapper's node holds its payload, not this type")),
    })
}

impl NodeType {
    /// The name that a node's `type` gives.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a sentence or two.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The heading that it is listed under.
    pub fn category(&self) -> Category {
        self.category
    }

    /// Its input pins. A wrapper also has those that its body exposes.
    pub fn inputs(&self) -> &[Pin] {
        &self.inputs
    }

    /// Its output pins. A wrapper also has those that its body exposes.
    pub fn outputs(&self) -> &[Pin] {
        &self.outputs
    }

    /// Its params. A wrapper also has those that its body exposes.
    pub fn params(&self) -> &[ParamSchema] {
        &self.params
    }
}

impl Category {
    /// The heading, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Attribute => "attribute",
            Self::Composite => "composite",
            Self::Filter => "filter",
            Self::Io => "io",
            Self::PointOp => "point op",
            Self::Sampler => "sampler",
            Self::Source => "source",
            Self::Spawn => "spawn",
            Self::Surface => "surface",
            Self::Value => "value",
        }
    }
}

impl PinKind {
    /// The kind's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Geometry => "geometry",
            Self::Value => "value",
            Self::Instances => "instances",
            Self::Any => "any",
        }
    }
}

impl Pin {
    /// The name that connections give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of item that it carries.
    pub fn kind(&self) -> PinKind {
        self.kind
    }

    /// Whether it is an input that takes any number of connections.
    pub fn is_multi(&self) -> bool {
        self.multi
    }

    /// Of an input, whether the node cannot cook until it is connected.
    pub fn is_required(&self) -> bool {
        !self.optional
    }
}
