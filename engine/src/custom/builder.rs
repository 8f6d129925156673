//! Declaring a node type.

use std::sync::Arc;

use super::context::{Cook, Hosted};
use super::{NodeContext, NodeResult};
use crate::nodes::Operator;
use crate::{Category, Error, NodeType, Param, ParamSchema, ParamType, Pin, PinKind, Result};

/// Declares one of the host's own node types. Start with [`NodeType::builder`], and give the result
/// to [`Registry::add_node_type`](crate::Registry::add_node_type).
#[derive(Debug)]
#[must_use]
pub struct NodeTypeBuilder {
    name: String,
    description: String,
    category: Category,
    inputs: Vec<Pin>,
    outputs: Vec<Pin>,
    params: Vec<ParamSchema>,
    knows_origin: bool,
}

impl NodeType {
    /// Starts a node type of the host's own.
    pub fn builder(name: &str, category: Category, description: &str) -> NodeTypeBuilder {
        let (name, description) = (name.to_owned(), description.to_owned());
        NodeTypeBuilder {
            name,
            description,
            category,
            inputs: Vec::new(),
            outputs: Vec::new(),
            params: Vec::new(),
            knows_origin: false,
        }
    }
}

impl NodeTypeBuilder {
    /// Adds an input that takes one connection.
    pub fn input(mut self, name: &str, kind: PinKind) -> Self {
        self.inputs.push(pin(name, kind, false));
        self
    }

    /// Adds an input that takes any number of connections.
    pub fn multi_input(mut self, name: &str, kind: PinKind) -> Self {
        self.inputs.push(pin(name, kind, true));
        self
    }

    /// Adds an output.
    pub fn output(mut self, name: &str, kind: PinKind) -> Self {
        self.outputs.push(pin(name, kind, false));
        self
    }

    /// Adds a param.
    pub fn param(mut self, schema: ParamSchema) -> Self {
        self.params.push(schema);
        self
    }

    /// Lets it run on a level in [cell space](crate::world::Space::Cell), where the `P` of its inputs
    /// and outputs holds offsets from [`NodeContext::origin`].
    pub fn works_in_cell_space(self) -> Self {
        Self { knows_origin: true, ..self }
    }

    /// The node type that runs `cook`, which returns the items of each output in order.
    ///
    /// It is called on any thread, and its results are cached. So it must depend on nothing but its
    /// context, and take its randomness from [`NodeContext::seed`].
    pub fn build(
        self,
        cook: impl Fn(&NodeContext) -> NodeResult + Send + Sync + 'static,
    ) -> Result<NodeType> {
        let Self { name, description, category, inputs, outputs, params, knows_origin } = self;
        let check = || {
            distinct("node type", [name.as_str()])?;
            distinct("input", inputs.iter().map(Pin::name))?;
            distinct("output", outputs.iter().map(Pin::name))?;
            distinct("param", params.iter().map(ParamSchema::name))?;
            params.into_iter().map(checked).collect::<Result<Vec<_>>>()
        };
        let params = check().map_err(|error| error.within(format_args!("node type {name:?}")))?;

        let (cook, schemas, output_count): (Arc<Cook>, Arc<[_]>, _) =
            (Arc::new(cook), params.as_slice().into(), outputs.len());
        let build = move |_: &[ParamSchema], values: &[Param]| {
            let (cook, schemas) = (Arc::clone(&cook), Arc::clone(&schemas));
            Operator::Kernel(Box::new(Hosted {
                cook,
                schemas,
                values: values.to_vec(),
                output_count,
                knows_origin,
            }))
        };
        Ok(NodeType {
            name,
            description,
            category,
            inputs,
            outputs,
            params,
            build: Box::new(build),
        })
    }
}

fn pin(name: &str, kind: PinKind, multi: bool) -> Pin {
    Pin { name: name.to_owned().into(), kind, multi, optional: true }
}

fn distinct<'a>(what: &str, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    match names.into_iter().find(|name| name.trim().is_empty() || !seen.insert(*name)) {
        Some(name) => Err(Error::invalid(format!("the {what} name {name:?} is blank or repeated"))),
        None => Ok(()),
    }
}

fn checked(schema: ParamSchema) -> Result<ParamSchema> {
    let takes_fields = matches!(schema.ty, ParamType::F32 | ParamType::Vec3 | ParamType::Vec4);
    let default = match &schema.default {
        _ if schema.name.contains('.') => Err(Error::invalid("its name may not contain a dot")),
        _ if schema.accepts_field && !takes_fields => {
            Err(Error::invalid("only f32, vec3 and vec4 params can accept fields"))
        }
        Param::Field(_) => Err(Error::invalid("its default may not be a field")),
        default => schema.admit(default.clone()),
    };
    let default = default.map_err(|error| error.within(format_args!("param {:?}", schema.name)))?;
    Ok(ParamSchema { default, ..schema })
}

/// Declaring the params of the host's own node types. They are checked when the type is built.
impl ParamSchema {
    /// A param with no bounds.
    pub fn new(name: &str, ty: ParamType, default: impl Into<Param>, description: &str) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            ..Self::of(ty, default.into())
        }
    }

    /// Refuses plain numbers below `min`.
    #[must_use]
    pub fn with_min(self, min: f64) -> Self {
        self.at_least(min)
    }

    /// Refuses plain numbers above `max`.
    #[must_use]
    pub fn with_max(self, max: f64) -> Self {
        self.at_most(max)
    }

    /// Lists the values of an enum.
    #[must_use]
    pub fn with_choices(self, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { choices: choices.into_iter().map(Into::into).collect(), ..self }
    }

    /// Lets it hold a field, which [`NodeContext::evaluate`] reads.
    #[must_use]
    pub fn with_fields(self) -> Self {
        Self { accepts_field: true, ..self }
    }
}
