//! Named values: a graph's params and a wrapper's exposed params, and the slots that they drive.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Graph, Node, Payload, Slot};
use crate::field::{Binding, value_name};
use crate::json::{Json, Object};
use crate::param::Bounds;
use crate::{Error, Param, ParamSchema, ParamType, Result};

#[derive(Clone, Debug)]
pub(crate) struct GraphParam {
    /// The merged schema of its targets, or without any, that of its value's shape.
    pub schema: ParamSchema,
    pub targets: Vec<Slot>,
    /// As declared.
    pub bounds: Bounds,
    pub description: Option<SmolStr>,
    pub note: Option<SmolStr>,
}

/// Its schema is among the payload's.
#[derive(Clone, Debug)]
pub(crate) struct ExposedParam {
    pub targets: Vec<Slot>,
    /// Whether a noise in the body takes its seed's variant from it.
    pub is_variant: bool,
}

/// The name that drives each slot.
pub(super) type Drivers = FxHashMap<Slot, SmolStr>;

impl Payload {
    /// The slots of its body that exposed params write.
    pub fn driven_slots(&self) -> FxHashSet<Slot> {
        self.params.values().flat_map(|param| &param.targets).copied().collect()
    }
}

impl Graph {
    /// The slots that graph params write.
    pub(crate) fn driven_slots(&self) -> FxHashSet<Slot> {
        self.params.values().flat_map(|param| &param.targets).copied().collect()
    }

    /// Reads one graph param, all but its targets, which need the nodes.
    pub(super) fn declare_param(&mut self, json: &Json) -> Result<()> {
        let object =
            json.closed(&["name", "value", "targets", "min", "max", "description", "note"])?;
        let name = object.required("name", value_name)?;
        if name.starts_with('$') {
            return Err(Error::invalid(format!("the name {name:?} may not start with \"$\"")));
        }
        if self.params.contains_key(name) {
            return Err(Error::invalid(format!("graph param {name:?} is declared twice")));
        }
        let mut declare = || {
            let has_targets =
                object.optional("targets", Json::items)?.is_some_and(|it| !it.is_empty());
            let (value, bounds) =
                (object.required("value", Param::literal)?, Bounds::read(object)?);
            let prose = if has_targets { Json::prose } else { Json::text };
            let description = object.optional("description", prose)?.cloned();
            let mut schema = match has_targets {
                true => ParamSchema::of(ParamType::F32, value.clone()),
                false => object
                    .required("value", |_| ParamSchema::shaped_like(name, value.clone(), bounds))?,
            };
            schema.description = description.as_deref().unwrap_or_default().to_owned();
            let note = object.optional("note", Json::text)?.cloned();
            let param = GraphParam { schema, targets: Vec::new(), bounds, description, note };
            Arc::make_mut(&mut self.params).insert(name.clone(), param);
            Arc::make_mut(&mut self.param_values).push(value);
            Ok(())
        };
        declare().map_err(|error: Error| error.within(format_args!("graph param {name:?}")))
    }

    /// Resolves a declared graph param's targets and writes its value to them.
    pub(super) fn drive_targets(
        &mut self,
        json: &Json,
        nodes: &[Json],
        drivers: &mut Drivers,
    ) -> Result<()> {
        let name = Object(json).required("name", Json::text)?;
        let mut drive = || {
            let (place, targets) = (self.param_index(name)?, self.targets(name, json, drivers)?);
            let GraphParam { bounds, description, .. } = &self.params[place];
            let Some(mut schema) = self.merged_schema(name, &targets, *bounds)? else {
                return Ok(());
            };
            let value = Object(json)
                .required("value", |value| schema.admit(schema.decode_spelled(value)?))?;
            schema.default = value.clone();
            if let Some(description) = description {
                schema.description = description.to_string();
            }
            for &slot in &targets {
                let (held, address) = (self.value_at(slot), self.address_of(slot));
                let params = nodes[slot.node].get("params");
                let given = params.and_then(|params| params.get(&self.schema_at(slot).name));
                let differs = held != &value
                    && (held.numbers().is_none() || held.numbers() != value.numbers());
                if let Some(given) = given.filter(|_| differs) {
                    let holds = if held.field().is_some() { "a field" } else { "another value" };
                    let message =
                        format!("its target {address:?} holds {holds}; remove one of the two");
                    return Err(given.refuse(message));
                }
                self.nodes[slot.node].check_variant(slot.param, &value)?;
                write(&mut self.nodes, slot, value.clone());
            }
            if self.param_values[place].numbers().is_some_and(<[f64]>::is_empty) {
                Arc::make_mut(&mut self.param_values)[place] = value;
            }
            let param = &mut Arc::make_mut(&mut self.params)[place];
            (param.schema, param.targets) = (schema, targets);
            Ok(())
        };
        drive().map_err(|error: Error| error.within(format_args!("graph param {name:?}")))
    }

    pub(super) fn param_index(&self, name: &str) -> Result<usize> {
        let place = self.params.get_index_of(name);
        place.ok_or_else(|| Error::unknown("graph param", name, self.params.keys()))
    }

    /// The slots in the `targets` of the param called `name`.
    pub(super) fn targets(
        &self,
        name: &SmolStr,
        json: &Json,
        drivers: &mut Drivers,
    ) -> Result<Vec<Slot>> {
        Object(json).each("targets", |target| {
            let target = target.closed(&["node", "param"])?;
            let (id, param) =
                (target.required("node", Json::text)?, target.required("param", Json::text)?);
            let slot = self.slot(id, param)?;
            let exposed = self.nodes[slot.node].payload().map(|payload| &payload.params);
            if let Some(exposed) = exposed.filter(|exposed| slot.param >= exposed.len()) {
                return Err(self.nodes[slot.node].blame(Error::unknown(
                    "exposed param",
                    param,
                    exposed.keys(),
                )));
            }
            match drivers.insert(slot, name.clone()) {
                Some(other) => {
                    let address = self.address_of(slot);
                    Err(Error::invalid(format!("{address:?} is already a target of {other:?}")))
                }
                None => Ok(slot),
            }
        })
    }

    /// What every target accepts, narrowed to the declared bounds. No targets have no schema.
    pub(super) fn merged_schema(
        &self,
        name: &str,
        targets: &[Slot],
        declared: Bounds,
    ) -> Result<Option<ParamSchema>> {
        let Some((&first, others)) = targets.split_first() else { return Ok(None) };
        let mut merged = ParamSchema {
            name: name.to_owned(),
            note: None,
            // Its default is its own, so saved text and keys cannot leave it out as they do a target's.
            is_added: false,
            since: None,
            ..self.schema_at(first).clone()
        };
        for &other in others {
            let schema = self.schema_at(other);
            if schema.ty != merged.ty || schema.choices != merged.choices {
                let [a, b] = [first, other].map(|slot| {
                    let schema = self.schema_at(slot);
                    let ty = format!("{} {}", schema.ty.name(), schema.choices.join("|"));
                    format!("{:?} is {}", self.address_of(slot), ty.trim_end())
                });
                return Err(Error::invalid(format!("targets must have one type, but {a} and {b}")));
            }
            merged.accepts_field &= schema.accepts_field;
            merged.is_path &= schema.is_path;
            merged.accepts_infinite &= schema.accepts_infinite;
            merged.min = merged.min.into_iter().chain(schema.min).reduce(f64::max);
            merged.max = merged.max.into_iter().chain(schema.max).reduce(f64::min);
        }
        let ends: Vec<f64> = declared.min.into_iter().chain(declared.max).collect();
        let narrows = merged.bounds().not_empty()?.check(&ends);
        narrows.map_err(|error| error.within("min and max may only narrow the targets' range"))?;
        (merged.min, merged.max) = (declared.min.or(merged.min), declared.max.or(merged.max));
        Ok(Some(merged))
    }

    /// Binds the graph's params into a value, if it is a field.
    pub(super) fn bound(&self, value: Param) -> Result<Param> {
        let Param::Field(field) = &value else { return Ok(value) };
        let mut inline = field.expr().references.iter().filter(|it| it.inline.is_some());
        if let Some(reference) = inline.find(|it| self.params.contains_key(&it.name)) {
            let name = &reference.name;
            return Err(Error::invalid(format!(
                "{name:?} has an inline value, but is also a graph param; remove one of the two"
            )));
        }
        field
            .bind(|name| Some(&self.param_values[self.params.get_index_of(name)?]))
            .map(Param::Field)
    }
}

impl Node {
    /// Refuses a value that a wrapper's body could not use as the variant of a noise's seed.
    pub(super) fn check_variant(&self, param: usize, value: &Param) -> Result<()> {
        match self.payload().and_then(|payload| payload.params.get_index(param)) {
            Some((_, exposed)) if exposed.is_variant => Binding::of(value).variant().map(drop),
            _ => Ok(()),
        }
    }
}

/// A node keeps its address unless the value is new to it.
pub(super) fn write(nodes: &mut [Arc<Node>], slot: Slot, value: Param) {
    // Equal fields may still be written differently, or read other names.
    if value.field().is_some() || nodes[slot.node].values[slot.param] != value {
        Arc::make_mut(&mut nodes[slot.node]).values[slot.param] = value;
    }
}
