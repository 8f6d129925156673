//! A wrapper's payload: reading what it exposes, and putting a wrapper's values into its body.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::named::{Drivers, ExposedParam, write};
use super::{ExposedPin, Graph, Node, Payload, Port, Slot, Wrapper};
use crate::ceilings::{EXPOSED, WRAPPER_DEPTH};
use crate::field::value_name;
use crate::json::{Json, Object, Shape};
use crate::param::Bounds;
use crate::{Error, Param, ParamSchema, ParamType, Pin, Result};

impl Payload {
    /// The body's nodes with a wrapper's `values` written into their targets and bound by name.
    pub fn bind(&self, values: &[Param]) -> Result<Vec<Arc<Node>>> {
        let mut nodes = self.body.nodes.clone();
        for &slot in &self.readers {
            let Param::Field(field) = self.body.value_at(slot) else { continue };
            let bound = field.bind(|name| values.get(self.params.get_index_of(name)?));
            let bound = bound.map_err(|error| nodes[slot.node].blame_param(slot.param, error))?;
            write(&mut nodes, slot, Param::Field(bound));
        }
        // Targets come second: a field that is moved in was bound outside, and is not bound again.
        for (param, value) in self.params.values().zip(values) {
            param.targets.iter().for_each(|&slot| write(&mut nodes, slot, value.clone()));
        }
        Ok(nodes)
    }

    /// Reads all of a payload but its body.
    pub(super) fn read(json: Object, body: Graph, wrapper: Option<Wrapper>) -> Result<Self> {
        let (inputs, outputs) = (exposed_inputs(json, &body)?, exposed_outputs(json, &body)?);
        let (mut payload, mut drivers) =
            (Self::new(body, inputs, outputs, wrapper)?, Drivers::default());
        json.each("params", |param| payload.expose(param, &mut drivers))?;
        let is_read = payload.finish(json.required("graph", Ok)?, "exposed param")?;
        let mut params = payload.params.iter().zip(is_read);
        json.each("params", |_| match params.next() {
            Some(((name, param), false)) if param.targets.is_empty() => Err(Error::invalid(
                format!("exposed param {name:?} has no targets, and no field in the body reads it"),
            )),
            _ => Ok(()),
        })?;
        Ok(payload)
    }

    /// One with no params yet. Without a `wrapper`, the pin names decide.
    pub(super) fn new(
        body: Graph,
        inputs: Vec<ExposedPin>,
        outputs: Vec<ExposedPin>,
        wrapper: Option<Wrapper>,
    ) -> Result<Self> {
        let wrapper = wrapper.unwrap_or_else(|| Wrapper::inferred(&inputs, &outputs));
        wrapper.check_pins(&inputs, &outputs)?;
        let inner_depth = body.nodes.iter().filter_map(|node| Some(node.payload()?.depth)).max();
        let mut payload = Self {
            input_pins: Vec::new(),
            output_pins: Vec::new(),
            depth: inner_depth.unwrap_or(0) + 1,
            names_files: body.nodes.iter().any(|node| node.names_files()),
            is_probed: false,
            params: IndexMap::new(),
            readers: Vec::new(),
            schemas: Vec::new(),
            body,
            inputs,
            outputs,
            wrapper,
        };
        WRAPPER_DEPTH.check(payload.depth)?;
        if wrapper == Wrapper::ApplyRules {
            payload.check_rules()?;
        }
        payload.name_pins();
        Ok(payload)
    }

    fn name_pins(&mut self) {
        let nodes = &self.body.nodes;
        let input = |ExposedPin { name, port }: &ExposedPin| {
            let (inner, loops) = (&nodes[port.node].inputs()[port.pin], Wrapper::loops_over(name));
            let (multi, optional) = (inner.multi || loops, inner.optional || loops);
            Pin { name: name.to_string().into(), multi, optional, ..inner.clone() }
        };
        let output = |ExposedPin { name, port }: &ExposedPin| Pin {
            name: name.to_string().into(),
            ..nodes[port.node].outputs()[port.pin].clone()
        };
        self.input_pins = self.wrapper.own_inputs();
        self.input_pins.extend(self.outer_inputs().map(|place| input(&self.inputs[place])));
        if self.wrapper != Wrapper::ApplyRules {
            self.output_pins.extend(self.outputs.iter().map(output));
        }
        self.output_pins.extend(self.wrapper.own_outputs());
    }

    /// Checks that it can have one more param, of this name.
    pub(super) fn admit_param(&self, name: &SmolStr) -> Result<()> {
        EXPOSED.check(self.params.len() + 1)?;
        if self.params.contains_key(name) {
            return Err(Error::invalid(format!("exposed param {name:?} is declared twice")));
        }
        if self.wrapper.own_params().iter().any(|own| own.name == *name) {
            let (wrapper, a) = (self.wrapper.name(), self.wrapper.article());
            return Err(Error::invalid(format!("{a} {wrapper} reserves the param name {name:?}")));
        }
        Ok(())
    }

    fn expose(&mut self, json: &Json, drivers: &mut Drivers) -> Result<()> {
        let object =
            json.closed(&["name", "description", "targets", "default", "min", "max", "note"])?;
        let name = object.required("name", value_name)?;
        self.admit_param(name)?;
        let mut read = || {
            let description = object.required("description", Json::prose)?.to_string();
            let targets = self.body.targets(name, json, drivers)?;
            let schema = self.exposed_schema(name, object, &targets)?;
            let note = object.optional("note", Json::text)?.cloned();
            self.schemas.push(ParamSchema { description, note, ..schema });
            self.params.insert(name.clone(), ExposedParam { targets, is_variant: false });
            Ok(())
        };
        read().map_err(|error: Error| error.within(format_args!("exposed param {name:?}")))
    }

    fn exposed_schema(&self, name: &str, json: Object, targets: &[Slot]) -> Result<ParamSchema> {
        let (body, bounds) = (&self.body, Bounds::read(json)?);
        let Some(schema) = body.merged_schema(name, targets, bounds)? else {
            let shaped = |default: &Json| match default.shape {
                Shape::Text(_) => ParamSchema::of_field(name, default, bounds),
                _ => ParamSchema::shaped_like(name, Param::literal(default)?, bounds),
            };
            return Ok(ParamSchema { accepts_field: true, ..json.required("default", shaped)? });
        };
        let reads = |slot: &&Slot| {
            body.value_at(**slot).field().is_some_and(|it| !it.references().is_empty())
        };
        if let Some(&slot) = targets.iter().find(reads) {
            let address = body.address_of(slot);
            return Err(Error::invalid(format!(
                "it would replace the field in {address:?}, which reads a named value"
            )));
        }
        let given = json.optional("default", |default| match Param::literal(default)? {
            Param::Numbers(_) if schema.ty == ParamType::F32 => schema.read(default),
            default => schema.admit(default),
        })?;
        let default = match (given, body.value_at(targets[0])) {
            (Some(default), _) => default,
            (None, Param::Field(_)) => {
                return Err(Error::invalid(
                    "its first target holds a field, so it needs a default",
                ));
            }
            (None, held) => schema
                .admit(held.clone())
                .map_err(|error| error.within("its first target's value"))?,
        };
        Ok(ParamSchema { default, ..schema })
    }

    /// Finds the fields that read its params, once it has them all, and says which are read. `body` is
    /// the body's document, and `what` is what that calls them.
    pub(super) fn finish(&mut self, body: &Json, what: &str) -> Result<Vec<bool>> {
        let mut is_read = vec![false; self.params.len()];
        for (slot, value) in self.body.slots() {
            let field = value.field();
            let refuse = |place: usize, error: Error| {
                let node = body.get("nodes").and_then(|it| it.items().ok()?.get(slot.node));
                let value =
                    node.and_then(|node| node.get("params")?.get(&self.body.schema_at(slot).name));
                let inside = field.map(|field| field.typed_mark(place)).unwrap_or_default();
                let error = error.at(inside).at(value.unwrap_or(body).mark);
                Err(self.body.nodes[slot.node].blame_param(slot.param, error))
            };
            for (read, reference) in field.iter().flat_map(|it| &it.expr().references).enumerate() {
                let name = &reference.name;
                let Some(place) = self.params.get_index_of(name) else {
                    match reference.inline {
                        Some(_) => continue,
                        None => {
                            return refuse(read, Error::unknown(what, name, self.params.keys()));
                        }
                    }
                };
                let ty = self.schemas[place].ty;
                if ty.width().is_none() {
                    let message = format!("a field cannot read {name:?}, which is {}", ty.name());
                    return refuse(read, Error::invalid(message));
                }
                is_read[place] = true;
                self.params[place].is_variant |= reference.is_variant;
                self.readers.push(slot);
            }
        }
        self.readers.dedup();
        self.schemas.extend(self.wrapper.own_params());
        Ok(is_read)
    }
}

fn exposed_inputs(json: Object, body: &Graph) -> Result<Vec<ExposedPin>> {
    let mut fed = FxHashSet::default();
    exposed_pins(json, "inputs", |name, (id, pin)| {
        let port = body.input_port((id, pin))?;
        let is_fed = !fed.insert(port) || body.index.wiring.is_fed(port);
        if is_fed && !body.nodes[port.node].inputs()[port.pin].multi {
            return Err(Error::invalid(format!("{id}.{pin} is already connected or exposed")));
        }
        let reserved = format!("__in_{name}");
        match body.index.nodes.contains_key(reserved.as_str()) {
            true => Err(Error::invalid(format!("it reserves the node id {reserved:?}"))),
            false => Ok(port),
        }
    })
}

fn exposed_outputs(json: Object, body: &Graph) -> Result<Vec<ExposedPin>> {
    exposed_pins(json, "outputs", |name, pin| {
        let reserved = format!("__out_{name}");
        match body.index.outputs.contains(reserved.as_str()) {
            true => Err(Error::invalid(format!("it reserves the output name {reserved:?}"))),
            false => body.output_port(pin),
        }
    })
}

fn exposed_pins(
    json: Object,
    key: &str,
    mut resolve: impl FnMut(&str, (&str, &str)) -> Result<Port>,
) -> Result<Vec<ExposedPin>> {
    let mut names = FxHashSet::<SmolStr>::default();
    json.each(key, |pin| {
        let pin = pin.closed(&["name", "node", "pin"])?;
        let text = |key| pin.required(key, Json::text);
        let (name, id, inner) = (text("name")?, text("node")?, text("pin")?);
        if !names.insert(name.clone()) {
            return Err(Error::invalid(format!("exposed pin {name:?} is declared twice")));
        }
        EXPOSED.check(names.len())?;
        let port = resolve(name, (id, inner));
        let port = port.map_err(|error| error.within(format_args!("exposed pin {name:?}")))?;
        Ok(ExposedPin { name: name.clone(), port })
    })
}
