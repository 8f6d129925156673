//! Setting a value of a world by its address.

use pcg_kernels::choices;
use pcg_kernels::hash::wrap;
use pcg_scheduler::FloatMode;

use super::bind::Source;
use super::settings::Setting;
use super::{Blueprint, Level, WorldParam, refusal};
use crate::json::{self, Json};
use crate::{Error, Geometry, Item, Param, Result};

impl Blueprint {
    /// The same world with another value at an address.
    ///
    /// | address | names |
    /// |---|---|
    /// | `seed` | the world's seed |
    /// | `$name` | a world param, if there is one of that name. A level that sets it keeps its own value |
    /// | `level:address` | an [address](crate::Graph::set) of one level's graph |
    /// | any other | that address in every level whose graph has it, unless a bind overwrites it there |
    pub fn with_value(
        self,
        address: &str,
        value: impl TryInto<Param, Error: Into<Error>>,
    ) -> Result<Self> {
        let value = value.try_into().map_err(Into::into)?;
        match self.param_at(address) {
            Some(place) => self.with_param(place, value),
            None if address == "seed" => self.reseeded(value.json().number()),
            None => self.with_level_setting(address, &Setting::Value(Ok(value))),
        }
    }

    /// [`with_value`](Self::with_value) for a value as a person types it, which is as
    /// [`Graph::set_text`](crate::Graph::set_text) takes it.
    pub fn with_setting(self, address: &str, text: &str) -> Result<Self> {
        match self.param_at(address) {
            Some(place) => {
                let param = &self.params[place];
                let value = param.parse(text).map_err(|error| param.blame(error))?;
                self.with_param(place, value)
            }
            None if address == "seed" => self.reseeded(json::read(text, Json::number)),
            None => self.with_level_setting(address, &Setting::Text(text.to_owned())),
        }
    }

    /// The same world with a geometry in every free `dataInput` node of this id. A reach stays.
    pub(crate) fn bind_input(
        self,
        node: &str,
        read: impl FnOnce() -> Result<Geometry>,
    ) -> Result<Self> {
        let inputs = self.levels().iter().flat_map(|level| {
            let is_open = |id: &&str| {
                let address = format!("{id}.items");
                let bind = level.options.binds.get(&address);
                bind.map_or(is_free(level, &address), |bind| matches!(bind.0, Source::Items(_)))
            };
            level.graph().data_inputs().filter(is_open).map(|id| (level.index, id))
        });
        let inputs: Vec<_> = inputs.collect();
        if inputs.iter().all(|&(_, id)| id != node) {
            let ids = inputs.iter().map(|(_, id)| id);
            return Err(Error::unknown("dataInput node", node, ids).in_world());
        }
        let (address, item) = (format!("{node}.items"), Item::from(read()?));
        self.rebuilt(|index, options| {
            if inputs.contains(&(index, node)) {
                options.settings.shift_remove(&address);
                match options.binds.get_mut(&address) {
                    Some(bind) => bind.0 = Source::Items(vec![item.clone()]),
                    None => options.graph.set(&address, item.clone())?,
                }
            }
            Ok(())
        })
    }

    pub(super) fn with_param(mut self, place: usize, value: Param) -> Result<Self> {
        let (param, _mode) = (&mut self.params[place], FloatMode::standard());
        param.turn(value).map_err(|error| param.blame(error))?;
        self.rebuilt(|_, _| Ok(()))?.with_halos_checked()
    }

    fn param_at(&self, address: &str) -> Option<usize> {
        let name = address.strip_prefix('$')?;
        self.params.iter().position(|param| param.name == name)
    }

    fn reseeded(self, seed: Result<f64>) -> Result<Self> {
        Ok(self.with_seed(wrap(seed.map_err(|error| error.within("seed").in_world())?)))
    }

    fn with_level_setting(self, address: &str, setting: &Setting) -> Result<Self> {
        let places = self.places(address)?;
        let edited = self.rebuilt(|index, options| {
            for (_, address) in places.iter().filter(|(level, _)| *level == index) {
                options.push_setting(address, setting.clone());
            }
            Ok(())
        });
        edited?.with_halos_checked()
    }

    /// The levels that an address reaches, each with the address in its graph.
    fn places<'a>(&self, address: &'a str) -> Result<Vec<(usize, &'a str)>> {
        // Both a level's name and a node's id may hold colons.
        let prefixed = |level: &Level| address.strip_prefix(level.name())?.strip_prefix(':');
        let named: Vec<_> =
            self.levels().iter().filter_map(|level| Some((level, prefixed(level)?))).collect();
        let has = |&(level, address): &(&Level, &str)| level.graph().get(address).is_ok();
        let holders: Vec<_> = match named.iter().copied().find(has) {
            Some(only) => vec![only],
            None => self.levels().iter().map(|level| (level, address)).filter(has).collect(),
        };
        let free = holders.iter().filter(|(level, address)| is_free(level, address));
        let free: Vec<_> = free.map(|&(level, address)| (level.index, address)).collect();
        match (&holders[..], named.first()) {
            _ if !free.is_empty() => Ok(free),
            ([], Some((level, address))) => {
                let known = level.graph().get(address).map(|_| free);
                known.map_err(|error| level.blame(error).in_world())
            }
            ([], None) => Err(self.unknown_address(address).in_world()),
            _ => Err(refusal(format!(
                "an input or a bind would overwrite {address:?} in every cell of level {}; {}",
                choices(holders.iter().map(|(level, _)| level.name())),
                self.address_forms()
            ))),
        }
    }

    /// The error lists the choices for the first part of the address that is wrong.
    fn unknown_address(&self, address: &str) -> Error {
        let graphs = || self.levels().iter().map(Level::graph);
        let distinct = |names: &mut dyn Iterator<Item = &str>| -> indexmap::IndexSet<String> {
            names.map(String::from).collect()
        };
        let node = address.split('.').next().unwrap_or_default();
        let owner = self.levels().iter().find(|level| level.graph().node_index(node).is_ok());
        let cause = if let Some(name) = address.strip_prefix('$') {
            let of_graphs = graphs().flat_map(|graph| graph.params.keys()).map(|it| it.as_str());
            let mut names = self.params.iter().map(WorldParam::name).chain(of_graphs);
            Error::unknown("param", name, distinct(&mut names))
        } else if let Some((level, Err(error))) = owner.map(|it| (it, it.graph().get(address))) {
            level.blame(error)
        } else if let Some((level, _)) = address.split_once(':') {
            Error::unknown("level", level, self.levels().iter().map(Level::name))
        } else {
            let mut ids = graphs().flat_map(|graph| &graph.nodes).map(|node| node.id.as_str());
            Error::unknown("node", node, distinct(&mut ids))
        };
        cause.within(format_args!("no level has {address:?} ({})", self.address_forms()))
    }

    fn address_forms(&self) -> String {
        let levels = choices(self.levels().iter().map(Level::name));
        format!("an address is seed, $name, node.param, or LEVEL:ADDRESS for one of {levels}")
    }
}

fn is_free(level: &Level, address: &str) -> bool {
    let node = address.strip_suffix(".path").and_then(|id| level.graph().node_index(id).ok());
    let has_input = node.is_some_and(|node| level.graph().nodes[node].holds_items());
    !has_input && level.options.bind_over(level.graph(), address).is_none()
}
