//! The canonical form: keys in a fixed order, and every default filled in but those of added params.

use std::path::Path;

use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::model::Origin;
use super::{ExposedPin, Graph, Node, NodePin, Payload, Slot};
use crate::ceilings::{TEXT_BYTES, deeper};
use crate::json::{Json, Layout};
use crate::param::Edition;
use crate::{Error, Field, MapOrigin, Param, ParamSchema, ParamType, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Save,
    /// What pcg-ts reads: see [`Graph::to_portable_json`].
    Portable,
    /// Without what cannot change a result: seeds, `meta`, notes, the spelling of fields, and the
    /// descriptions of exposed params. It lists the defaults that this edition does.
    Hash(Edition),
}

impl Graph {
    /// The text of a graph file, in canonical form. Loading it gives the same results and the same text.
    ///
    /// Items that the host has bound are left out. What a file could not hold or load is refused: −0, an
    /// infinity, a tuple in an `f32` param, or a param that differs from the graph param that drives it.
    pub fn to_json(&self) -> Result<String> {
        self.text(Purpose::Save)
    }

    pub(super) fn text(&self, purpose: Purpose) -> Result<String> {
        let _mode = FloatMode::standard();
        let text = self.json(purpose)?.print(Layout::Indented) + "\n";
        TEXT_BYTES.check(text.len())?;
        Ok(text)
    }

    /// Writes [`to_json`](Self::to_json) to a file, which is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::write_file(path, self.to_json()?.as_bytes())
    }

    fn json(&self, purpose: Purpose) -> Result<Json> {
        let is_saved = !matches!(purpose, Purpose::Hash(_));
        let params = (0..self.params.len()).map(|param| self.param_json(param, purpose));
        // pcg-ts refuses a vector's slot that is written in full beside the one number that drives it.
        let left_out =
            if purpose == Purpose::Portable { self.driven_slots() } else { FxHashSet::default() };
        let nodes = self.nodes.iter().enumerate();
        let is_bypassed =
            |place, node: &Node| node.is_inlet() && self.index.wiring.consumers(place).is_empty();
        let nodes =
            nodes.filter(|(place, it)| purpose != Purpose::Portable || !is_bypassed(*place, it));
        let nodes = nodes
            .map(|(node, it)| it.json(purpose, &|param| left_out.contains(&Slot { node, param })));
        let end = |(id, pin): NodePin| Json::array([id, pin]);
        let connections = self
            .connections()
            .map(|(from, to)| Json::object([("from", end(from)), ("to", end(to))]));
        let outputs = self.outputs.iter().map(|output| {
            let (id, pin) = self.output_pin(output.port);
            let members = [("id", id), ("pin", pin), ("name", &output.name)].into_iter();
            let role = output.is_asset.then_some(("role", "asset"));
            Json::object(members.chain(role).map(|(key, text)| (key, text.into())))
        });
        Ok(Json::sparse([
            ("formatVersion", Some(1.0.into())),
            ("seed", is_saved.then(|| f64::from(self.seed).into())),
            ("meta", self.meta.as_ref().filter(|_| is_saved).map(|meta| meta.json())),
            ("map", self.map_origin().map(MapOrigin::json)),
            ("params", unless_empty(params.collect::<Result<_>>()?)),
            ("nodes", Some(Json::array(nodes.collect::<Result<Vec<_>>>()?))),
            ("connections", Some(Json::array(connections))),
            ("outputs", Some(Json::array(outputs))),
        ]))
    }

    fn param_json(&self, place: usize, purpose: Purpose) -> Result<Json> {
        let (param, value) = (&self.params[place], &self.param_values[place]);
        let (name, driven) =
            (param.schema.name.as_str(), param.schema.admit(value.clone())?.json());
        let blame = |error: Error| error.within(format_args!("graph param {name:?}"));
        let differs =
            |slot: &&Slot| self.value_at(**slot).to_json() != driven.print(Layout::Compact);
        if let Some(&slot) = param.targets.iter().find(differs) {
            let address = self.address_of(slot);
            let message =
                format!("its target {address:?} was set to another value; set ${name} instead");
            return Err(blame(Error::invalid(message)));
        }
        Ok(Json::sparse([
            ("name", Some(name.into())),
            ("value", Some(saved(&param.schema, value, purpose).map_err(blame)?)),
            ("targets", unless_empty(self.targets_json(&param.targets))),
            ("min", param.bounds.min.map(Json::from)),
            ("max", param.bounds.max.map(Json::from)),
            ("description", param.description.as_deref().map(Json::from)),
            ("note", note(&param.note, purpose)),
        ]))
    }

    fn targets_json(&self, targets: &[Slot]) -> Vec<Json> {
        let target = |&slot: &Slot| {
            texts([("node", &self.nodes[slot.node].id), ("param", &self.schema_at(slot).name)])
        };
        targets.iter().map(target).collect()
    }
}

impl Node {
    fn json(&self, purpose: Purpose, is_left_out: &dyn Fn(usize) -> bool) -> Result<Json> {
        if self.payload().is_some_and(|payload| payload.is_probed) {
            return Err(self.blame(Error::invalid("a probe of its body cannot be saved")));
        }
        let origin = self
            .origin
            .as_ref()
            .filter(|_| purpose != Purpose::Portable || self.has_portable_name());
        let mut params = Vec::new();
        let is_listed = |since| matches!(purpose, Purpose::Hash(edition) if since <= edition);
        for (param, (schema, value)) in self.schemas().iter().zip(&self.values).enumerate() {
            let is_omitted = match origin {
                Some(Origin::File { .. }) => self.follows_its_file(param),
                // Then a version of pcg-ts from before a param can load whatever does not use it.
                _ if purpose == Purpose::Portable => *value == schema.plain_default(),
                _ => schema.omits(value) && !schema.since.is_some_and(is_listed),
            };
            if is_omitted || is_left_out(param) {
                continue;
            }
            let value =
                saved(schema, value, purpose).map_err(|error| self.blame_param(param, error))?;
            params.push((&schema.name, value));
        }
        let payload = self.payload().filter(|_| origin.is_none()).map(|payload| {
            deeper(|| match self.file() {
                Some(_) => payload.written_out()?.json(purpose),
                None => payload.json(purpose),
            })
        });
        let reference = origin.map(|origin| match origin {
            Origin::Primitive { name, hash } => {
                let hash = hash.as_deref().map(Json::from);
                Json::sparse([("name", Some(name.as_str().into())), ("hash", hash)])
            }
            Origin::File { path, .. } => texts([("file", path)]),
        });
        Ok(Json::sparse([
            ("id", Some(self.id.as_str().into())),
            ("type", Some(self.type_name().into())),
            ("note", note(&self.note, purpose)),
            ("params", Some(Json::object(params))),
            ("subgraph", payload.transpose().map_err(|error| self.blame(error))?),
            ("ref", reference),
        ]))
    }
}

impl Payload {
    pub fn json(&self, purpose: Purpose) -> Result<Json> {
        let mut params = Vec::new();
        for ((name, param), schema) in self.params.iter().zip(&self.schemas) {
            let default = match purpose {
                Purpose::Portable => saved(schema, &schema.plain_default(), purpose),
                _ => saved(schema, &schema.default, purpose),
            };
            let default =
                default.map_err(|it| it.within(format_args!("exposed param {name:?}")))?;
            params.push(Json::sparse([
                ("name", Some(name.as_str().into())),
                ("targets", Some(Json::array(self.body.targets_json(&param.targets)))),
                (
                    "description",
                    (!matches!(purpose, Purpose::Hash(_))).then(|| schema.description().into()),
                ),
                ("default", Some(default)),
                ("min", schema.min.map(Json::from)),
                ("max", schema.max.map(Json::from)),
                ("note", note(&schema.note, purpose)),
            ]));
        }
        let pin = |it: &ExposedPin, (node, pin)| {
            texts([("name", &it.name), ("node", node), ("pin", pin)])
        };
        let inputs = self.inputs.iter().map(|it| pin(it, self.body.input_pin(it.port)));
        let outputs = self.outputs.iter().map(|it| pin(it, self.body.output_pin(it.port)));
        Ok(Json::sparse([
            ("graph", Some(self.body.json(purpose)?)),
            ("inputs", Some(Json::array(inputs))),
            ("outputs", Some(Json::array(outputs))),
            ("params", unless_empty(params)),
        ]))
    }
}

fn note(note: &Option<SmolStr>, purpose: Purpose) -> Option<Json> {
    note.as_deref().filter(|_| purpose == Purpose::Save).map(Json::from)
}

fn saved(schema: &ParamSchema, value: &Param, purpose: Purpose) -> Result<Json> {
    if let Some(text) =
        value.field().filter(|_| purpose == Purpose::Save).and_then(Field::typed_json)
    {
        return Ok(text);
    }
    let json = value.json();
    let what = match json.find_number(|x| x.is_infinite() || x == 0.0 && x.is_sign_negative()) {
        Some(0.0) => "-0, which would load as 0",
        Some(_) => "an infinity",
        None if schema.ty == ParamType::F32 && matches!(value, Param::Numbers(_)) => {
            "a tuple in an f32 param; use a constant field"
        }
        None => return Ok(json),
    };
    Err(Error::invalid(format!("cannot save {what}")))
}

fn texts<const N: usize>(members: [(&str, &str); N]) -> Json {
    Json::object(members.map(|(key, text)| (key, text.into())))
}

fn unless_empty(items: Vec<Json>) -> Option<Json> {
    (!items.is_empty()).then(|| Json::array(items))
}
