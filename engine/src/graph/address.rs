//! Setting a value by its address.

use std::sync::Arc;

use pcg_kernels::hash::wrap;
use pcg_scheduler::FloatMode;

use super::named::write;
use super::{Graph, Slot};
use crate::json::{self, Json, Source};
use crate::{Error, Field, Param, ParamSchema, ParamType, Result};

/// What an address names.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Seed,
    GraphParam(usize),
    Slot(Slot),
    Inline(Slot, &'a str),
}

impl Graph {
    /// Sets the value at an address.
    ///
    /// | address | names |
    /// |---|---|
    /// | `seed` | the graph's seed |
    /// | `$name` | a graph param |
    /// | `node.param` | a node's param |
    /// | `node.param.name` | an inline value of the field in a node's param |
    ///
    /// The value is anything that converts to a [`Param`], or an
    /// [`Expression`](crate::field::Expression). As in a file, a param that takes a field takes its
    /// text as a string, which is then saved as it was typed.
    pub fn set(
        &mut self,
        address: &str,
        value: impl TryInto<Param, Error: Into<Error>>,
    ) -> Result<()> {
        let place = self.place(address)?;
        self.set_at(place, value.try_into().map_err(|error| self.blame_place(place, error.into()))?)
    }

    /// [Sets](Self::set) a value that is made anew for each cook, so that a field's tape is shared.
    pub(crate) fn set_varying(&mut self, address: &str, value: Param) -> Result<()> {
        let place = self.place(address)?;
        self.set_at(place, value)?;
        if let Place::Slot(slot) = place
            && let Some(field) = self.value_at(slot).field().cloned()
        {
            write(&mut self.nodes, slot, field.varying().into());
        }
        Ok(())
    }

    /// The value at an [address](Self::set).
    pub fn get(&self, address: &str) -> Result<Param> {
        match self.place(address)? {
            Place::Seed => Ok(self.seed.into()),
            Place::GraphParam(param) => Ok(self.param_values[param].clone()),
            Place::Slot(slot) => Ok(self.value_at(slot).clone()),
            place @ Place::Inline(slot, name) => {
                let values =
                    self.value_at(slot).field().map(Field::inline_values).unwrap_or_default();
                let unknown =
                    || self.blame_place(place, Error::unknown("inline value", name, values.keys()));
                values.get(name).map(|(_, value)| value.clone()).ok_or_else(unknown)
            }
        }
    }

    /// [Sets](Self::set) a value as a person types it: as JSON, as a field in the text syntax, or
    /// for a string or an enum, as the text itself. Such a field is saved in its JSON form.
    pub fn set_text(&mut self, address: &str, text: &str) -> Result<()> {
        let place = self.place(address)?;
        let is_json =
            text.trim_start().starts_with(['{', '"']) || json::read(text, |_| Ok(())).is_ok();
        match self.schema_of(place).filter(|_| !is_json) {
            Some(schema) if matches!(schema.ty, ParamType::String | ParamType::Enum) => {
                self.set(address, text)
            }
            Some(schema) if schema.accepts_field => {
                let value = crate::field::parse(text, |json| schema.decode_spelled(json));
                self.set_at(place, value.map_err(|error| self.blame_place(place, error))?)
            }
            _ => self.set_json(address, text),
        }
    }

    /// [Sets](Self::set) a value that is given as JSON. An object is a field, and so is a
    /// string where the param takes one.
    pub fn set_json(&mut self, address: &str, json: &str) -> Result<()> {
        let place = self.place(address)?;
        let value = json::read(json, |json| self.decode(place, json));
        self.set_at(place, value.map_err(|error| self.blame_place(place, error))?)
    }

    /// [Sets](Self::set) a value that another document gives.
    pub(crate) fn set_given(
        &mut self,
        address: &str,
        json: &Json,
        source: &Arc<Source>,
    ) -> Result<()> {
        let place = self.place(address).map_err(|error| error.at(json.mark.key()))?;
        let mut value = self.decode(place, json).map_err(|error| self.blame_place(place, error))?;
        if let Param::Field(field) = &mut value {
            field.note_source(source);
        }
        self.set_at(place, value).map_err(|error| error.instead_at(json.mark))
    }

    /// The nodes whose results setting an address can change directly.
    pub(crate) fn nodes_reached(&self, address: &str) -> Result<Vec<usize>> {
        Ok(match self.place(address)? {
            Place::Seed => (0..self.nodes.len()).collect(),
            Place::Slot(slot) | Place::Inline(slot, _) => vec![slot.node],
            Place::GraphParam(param) => {
                let param = &self.params[param];
                let readers = self.slots().filter(|(_, held)| held.reads(&param.schema.name));
                let slots = readers.map(|(slot, _)| slot).chain(param.targets.iter().copied());
                slots.map(|slot| slot.node).collect()
            }
        })
    }

    fn schema_of(&self, place: Place) -> Option<&ParamSchema> {
        match place {
            Place::Slot(slot) => Some(self.schema_at(slot)),
            Place::GraphParam(param) => Some(&self.params[param].schema),
            Place::Seed | Place::Inline(..) => None,
        }
    }

    fn decode(&self, place: Place, json: &Json) -> Result<Param> {
        match place {
            Place::Slot(slot) => self.schema_at(slot).decode(json),
            _ => Param::literal(json),
        }
    }

    /// Node ids may hold dots, but no other name does, so an address splits from the right.
    pub(super) fn place<'a>(&self, address: &'a str) -> Result<Place<'a>> {
        let Some((front, last)) = address.rsplit_once('.') else {
            return match address.strip_prefix('$') {
                Some(name) => self.param_index(name).map(Place::GraphParam),
                None if address == "seed" => Ok(Place::Seed),
                None => Err(Error::invalid(format!(
                    "{address:?} is not an address; write seed, $name, node.param or node.param.name"
                ))),
            };
        };
        let node = self.index.nodes.get(front).map(|&node| &self.nodes[node]);
        let is_slot = || node.is_some_and(|node| node.schemas().iter().any(|it| it.name == last));
        match front.rsplit_once('.') {
            Some((id, param)) if self.index.nodes.contains_key(id) && !is_slot() => {
                Ok(Place::Inline(self.slot(id, param)?, last))
            }
            _ => self.slot(front, last).map(Place::Slot),
        }
    }

    pub(super) fn blame_place(&self, place: Place, error: Error) -> Error {
        match place {
            Place::Seed => error.within("seed"),
            Place::GraphParam(param) => {
                error.within(format_args!("graph param {:?}", self.params[param].schema.name))
            }
            Place::Slot(slot) | Place::Inline(slot, _) => {
                self.nodes[slot.node].blame_param(slot.param, error)
            }
        }
    }

    pub(super) fn set_at(&mut self, place: Place, value: Param) -> Result<()> {
        let _mode = FloatMode::standard();
        let outcome = match place {
            Place::Seed => value.json().number().map(|seed| self.seed = wrap(seed)),
            Place::GraphParam(param) => self.set_graph_param(param, value),
            Place::Slot(slot) => self.set_slot(slot, value),
            Place::Inline(slot, name) => match self.value_at(slot) {
                Param::Field(field) => {
                    field.turn(name, &value).and_then(|field| self.set_slot(slot, field.into()))
                }
                _ => Err(Error::invalid(format!("it holds no field, so no inline value {name:?}"))),
            },
        };
        outcome.map_err(|error| self.blame_place(place, error))?;
        self.edits += 1;
        Ok(())
    }

    fn set_slot(&mut self, slot: Slot, value: Param) -> Result<()> {
        let schema = self.schema_at(slot);
        let value = match value {
            Param::Text(_) | Param::Texts(_) if schema.accepts_field => {
                schema.decode(&value.json())?
            }
            other => other,
        };
        let value = self.bound(schema.admit(value)?)?;
        self.nodes[slot.node].check_variant(slot.param, &value)?;
        write(&mut self.nodes, slot, value);
        Ok(())
    }

    fn set_graph_param(&mut self, place: usize, value: Param) -> Result<()> {
        let param = &self.params[place];
        if value.field().is_some() {
            return Err(Error::invalid("expected a plain value; a graph param takes no field"));
        }
        let driven = param.schema.admit(value.clone())?;
        // One number stays one for the fields that read it, though it fills a vector's slot.
        let value = if let Param::Number(_) = value { value } else { driven.clone() };
        if value == self.param_values[place]
            && param.targets.iter().all(|&it| *self.value_at(it) == driven)
        {
            return Ok(());
        }
        let binder = |name: &str| {
            let named = self.params.get_index_of(name)?;
            Some(if named == place { &value } else { &self.param_values[named] })
        };
        // Everything is checked before anything is written.
        let mut writes = Vec::new();
        for (slot, held) in self.slots() {
            let Param::Field(field) = held else { continue };
            if held.reads(&param.schema.name) {
                let field =
                    field.bind(binder).map_err(|it| self.blame_place(Place::Slot(slot), it))?;
                writes.push((slot, Param::Field(field)));
            }
        }
        for &slot in &param.targets {
            self.nodes[slot.node].check_variant(slot.param, &driven)?;
            writes.push((slot, driven.clone()));
        }
        writes.into_iter().for_each(|(slot, value)| write(&mut self.nodes, slot, value));
        Arc::make_mut(&mut self.param_values)[place] = value;
        Ok(())
    }
}
