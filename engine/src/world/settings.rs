//! A level's graph with the world's params and the level's own settings put in.

use std::sync::Arc;

use super::{Level, LevelBuilder, WorldParam, refusal};
use crate::json::{Json, Mark, Source};
use crate::param::Bounds;
use crate::{Graph, Param, ParamSchema, Result};

/// What a level writes to an address once, for all of its cells.
#[derive(Clone, Debug)]
pub(super) enum Setting {
    /// The host's value, or why it could not be converted.
    Value(Result<Param>),
    /// As a person types it.
    Text(String),
    /// From the world file.
    Given(Json, Arc<Source>),
}

impl Setting {
    fn apply(&self, graph: &mut Graph, address: &str) -> Result<()> {
        match self {
            Self::Value(value) => graph.set(address, value.clone()?),
            Self::Text(text) => graph.set_text(address, text),
            Self::Given(json, source) => graph.set_given(address, json, source),
        }
    }

    fn key(&self) -> Mark {
        if let Self::Given(json, _) = self { json.mark.key() } else { Mark::NONE }
    }
}

impl LevelBuilder {
    /// Makes it the last to be applied, so that it wins over any other that reaches the same value.
    pub(super) fn push_setting(&mut self, address: &str, setting: Setting) {
        self.settings.shift_remove(address);
        self.settings.insert(address.to_owned(), setting);
    }

    /// The graph that its binds write to. A param that nothing reads stays out of it, and so out of
    /// its fingerprint.
    pub(super) fn resolve(&self, params: &[WorldParam]) -> Result<Graph> {
        // Settings add readers and take them away, so who reads what is known only afterwards.
        let trial = self.resolve_with(params.iter().filter(|it| can_take(&self.graph, it)))?;
        let is_needed = |param: &&WorldParam| {
            self.overrides(&param.address()) || self.reads_param(&trial, param.name())
        };
        self.resolve_with(params.iter().filter(is_needed))
    }

    fn resolve_with<'a>(&self, params: impl Iterator<Item = &'a WorldParam>) -> Result<Graph> {
        let mut graph = self.graph.clone();
        for param in params {
            let (address, value) = (param.address(), param.value.clone());
            let given = match graph.params.contains_key(param.name()) {
                true if self.settings.contains_key(&address) => Ok(()),
                true => graph.set(&address, value).and_then(|()| self.rebase(&mut graph, &address)),
                false => graph.add_param(param.name(), value),
            };
            given.map_err(|error| param.blame(error))?;
        }
        for (address, setting) in &self.settings {
            let outcome = match self.bind_over(&graph, address) {
                Some(bound) => Err(refusal(format!(
                    "the bind to {bound:?} would overwrite it in every cell; remove one of the two"
                ))
                .at(setting.key())),
                None if matches!(setting, Setting::Value(_)) => setting.apply(&mut graph, address),
                None => setting
                    .apply(&mut graph, address)
                    .and_then(|()| self.rebase(&mut graph, address)),
            };
            outcome.map_err(|error| error.within(format_args!("set {address:?}")))?;
        }
        Ok(graph)
    }

    /// If the address holds a path that the world file gave, makes it relative to the graph's file.
    fn rebase(&self, graph: &mut Graph, address: &str) -> Result<()> {
        self.folder.as_ref().map_or(Ok(()), |folder| graph.rebase_from(folder, address))
    }

    fn overrides(&self, address: &str) -> bool {
        self.settings.contains_key(address) || self.binds.contains_key(address)
    }

    /// Whether a field reads this name, or it has a target that no setting replaces.
    fn reads_param(&self, graph: &Graph, name: &str) -> bool {
        targets(graph, name).any(|target| !self.settings.contains_key(&target))
            || graph.slots().any(|(_, held)| held.reads(name))
    }

    /// The address of a bind that replaces what `address` holds.
    pub(super) fn bind_over(&self, graph: &Graph, address: &str) -> Option<&str> {
        let holder = address.rsplit_once('.').map(|(slot, _)| slot).filter(|it| it.contains('.'));
        // A `dataInput`'s items take the place of its path.
        let items = address.strip_suffix(".path").map(|node| format!("{node}.items"));
        let replaces = |slot: &str| [Some(address), holder, items.as_deref()].contains(&Some(slot));
        self.binds.keys().map(String::as_str).find(|bound| {
            let name = bound.strip_prefix('$');
            replaces(bound) || name.is_some_and(|it| targets(graph, it).any(|it| replaces(&it)))
        })
    }
}

impl Level {
    /// Whether a world param's value matters to it.
    pub(super) fn uses(&self, param: &WorldParam) -> bool {
        !self.options.overrides(&param.address())
            && self.options.reads_param(&self.graph, param.name())
    }

    /// Its options with a graph that was edited from its own. What the edit changed becomes a
    /// setting wherever a world param or an earlier setting would otherwise undo it.
    pub(super) fn edited(&self, graph: Graph, params: &[WorldParam]) -> LevelBuilder {
        let mut options = LevelBuilder { graph: graph.clone(), ..self.to_builder() };
        let given =
            params.iter().map(WorldParam::address).chain(self.options.settings.keys().cloned());
        let with_targets = |address: String| {
            let targets = address.strip_prefix('$').map(|name| targets(&graph, name));
            std::iter::once(address).chain(targets.into_iter().flatten())
        };
        for address in given.flat_map(with_targets) {
            match graph.get(&address) {
                Err(_) => drop(options.settings.shift_remove(&address)),
                Ok(_) if options.bind_over(&graph, &address).is_some() => {}
                Ok(value) if self.graph.get(&address).is_ok_and(|old| old != value) => {
                    options.push_setting(&address, Setting::Value(Ok(value)));
                }
                Ok(_) => {}
            }
        }
        options
    }
}

/// Whether the graph declares a param, or its fields could read it.
fn can_take(graph: &Graph, param: &WorldParam) -> bool {
    graph.params.contains_key(param.name())
        || ParamSchema::shaped_like(param.name(), param.value.clone(), Bounds::default()).is_ok()
}

/// The addresses that a graph param writes.
fn targets<'a>(graph: &'a Graph, name: &str) -> impl Iterator<Item = String> + use<'a> {
    let slots = graph.params.get(name).into_iter().flat_map(|param| &param.targets);
    slots.map(|&slot| graph.address_of(slot))
}
