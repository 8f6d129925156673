//! Mending what runs a sheet, when that loses or renames a pin, a param or a node.
//!
//! A wire into an input that has gone is cut, and a level forgets its binds to a node that has gone. An
//! output that something still reads cannot go: the engine refuses that, and names the reader.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::{Map, Value};

use super::Edit;
use super::world::binds;
use crate::document::View;
use crate::document::content::level_file;
use crate::document::paths::{folder_of, real};
use crate::document::sheet::{INPUT, Sheet, Source, text};
use crate::json::{items, items_mut, members, put};

/// Old names and new ones.
#[derive(Default)]
pub(super) struct Renames {
    pub nodes: Vec<(String, String)>,
    pub outputs: Vec<(String, String)>,
}

/// Names that are gone, each with the one that took its place, if any did.
struct Changes(Vec<(String, Option<String>)>);

impl Changes {
    fn between<'a>(
        [before, after]: [impl Iterator<Item = &'a str>; 2],
        renames: &[(String, String)],
    ) -> Self {
        let after = HashSet::<_>::from_iter(after);
        let plain = |name: &str| name.strip_prefix(INPUT).unwrap_or(name).to_owned();
        let new = |old: &str| renames.iter().find(|it| it.0 == old).map(|it| plain(&it.1));
        Self(before.filter(|it| !after.contains(it)).map(|old| (plain(old), new(old))).collect())
    }

    /// What a name is now.
    fn now(&self, name: &str) -> Option<String> {
        self.0.iter().find(|it| it.0 == name).map_or(Some(name.to_owned()), |it| it.1.clone())
    }
}

impl Edit<'_> {
    pub(super) fn mend_users(
        &mut self,
        view: &View,
        sheet: &Sheet,
        renames: &Renames,
    ) -> Result<()> {
        let both = [&view.sheet, sheet];
        // A node inside a body may have the name of one of its inputs.
        let ids = both.map(|it| it.ids().filter(|id| !sheet.is_body || id.starts_with(INPUT)));
        let nodes = Changes::between(ids, &renames.nodes);
        let outputs = both.map(|it| it.outputs.iter().map(|it| &*it.name));
        let outputs = Changes::between(outputs, &renames.outputs);
        let params =
            Changes::between(both.map(|it| it.params.iter().map(|it| text(&it["name"]))), &[]);
        if [&nodes, &outputs, &params].iter().all(|it| it.0.is_empty()) {
            return Ok(());
        }
        for (source, wrapper) in self.wrappers_of(&view.source)? {
            let before = Sheet::load(&mut self.present.files, &source)?;
            let mut outer = before.clone();
            outer.mend(&wrapper, &before, [&nodes, &outputs, &params])?;
            outer.store(&mut self.present.files, &source, &before)?;
        }
        let (levels, Some(mut world)) = (self.levels_of_sheet()?, self.world_json()?) else {
            return Ok(());
        };
        levels
            .into_iter()
            .for_each(|level| mend_level(&mut world, level, [&nodes, &outputs, &params]));
        self.write_world(&world)
    }

    /// Each wrapper that runs a sheet, and the sheet that it is on.
    fn wrappers_of(&mut self, source: &Source) -> Result<Vec<(Source, String)>> {
        if let Some((wrapper, bodies)) = source.bodies.split_last() {
            return Ok(vec![(
                Source { file: source.file.clone(), bodies: bodies.to_vec() },
                wrapper.clone(),
            )]);
        }
        let mut found = Vec::new();
        for file in self.present.content.graph_files(&self.present.root) {
            let graph = self.present.files.json(&file)?;
            let mut waiting = vec![(&graph, Vec::new())];
            while let Some((graph, bodies)) = waiting.pop() {
                for node in items(&graph["nodes"]) {
                    let id = text(&node["id"]).to_owned();
                    if let Some(payload) = node.get("subgraph") {
                        waiting.push((&payload["graph"], [bodies.clone(), vec![id]].concat()));
                    } else if let Some(name) = node["ref"]["file"].as_str()
                        && real(&folder_of(&file).join(name)) == source.file
                    {
                        found.push((Source { file: file.clone(), bodies: bodies.clone() }, id));
                    }
                }
            }
        }
        Ok(found)
    }

    /// The levels whose graph is the sheet on the canvas.
    pub(super) fn levels_of_sheet(&mut self) -> Result<Vec<usize>> {
        let (view, world) = (self.view()?, self.world_json()?.unwrap_or_default());
        let is_it = |&level: &usize| {
            level_file(&world, &self.present.root, level).is_ok_and(|file| file == view.source.file)
        };
        let levels = 0..if view.sheet.is_body { 0 } else { items(&world["levels"]).len() };
        Ok(levels.filter(is_it).collect())
    }

    /// The outputs of the sheet on the canvas that a level binds or lists, or that a wrapper gives.
    pub(super) fn outputs_named_by_users(&mut self) -> Result<Vec<String>> {
        let view = self.view()?;
        if !self.wrappers_of(&view.source)?.is_empty() {
            return Ok(view.sheet.outputs.iter().map(|it| it.name.clone()).collect());
        }
        let mut world = self.world_json()?.unwrap_or_default();
        let mut named = Vec::new();
        for level in self.levels_of_sheet()? {
            each_output_name(&mut world, level, &mut |name| named.push(text(name).to_owned()));
        }
        Ok(named)
    }
}

impl Sheet {
    fn mend(
        &mut self,
        wrapper: &str,
        before: &Self,
        [inputs, outputs, params]: [&Changes; 3],
    ) -> Result<()> {
        self.wires.retain(|it| it.to.node != wrapper || inputs.now(&it.to.name).is_some());
        let is_gone =
            |it: &crate::document::Pin| it.node == wrapper && outputs.now(&it.name).is_none();
        self.outputs.retain(|it| !(is_gone(&it.pin) && before.is_passing(it)));
        let ends =
            self.wires.iter_mut().flat_map(|it| [(&mut it.to, inputs), (&mut it.from, outputs)]);
        for (pin, changes) in ends.chain(self.outputs.iter_mut().map(|it| (&mut it.pin, outputs))) {
            if let Some(name) = changes.now(&pin.name).filter(|_| pin.node == wrapper) {
                pin.name = name;
            }
        }
        for (name, _) in &params.0 {
            put(self.node_mut(wrapper)?, &["params", name], None);
            let is_it = |target: &Value| target["node"] == wrapper && target["param"] == **name;
            self.params.retain_mut(|param| {
                match param.get_mut("targets").and_then(Value::as_array_mut) {
                    Some(targets) if targets.iter().any(is_it) => {
                        targets.retain(|it| !is_it(it));
                        !targets.is_empty()
                    }
                    _ => true,
                }
            });
        }
        Ok(())
    }
}

fn mend_level(world: &mut Value, level: usize, [nodes, outputs, params]: [&Changes; 3]) {
    each_output_name(world, level, &mut |name| {
        if let Some(new) = outputs.now(text(name)) {
            *name = new.into();
        }
    });
    let level = &mut world["levels"][level];
    for key in ["cookOutputs", "bakeOutputs"] {
        if let Some(names) = level.get_mut(key).and_then(Value::as_array_mut) {
            names.retain(|name| outputs.now(text(name)).is_some());
        }
    }
    let address = |address: &str| match address.strip_prefix('$') {
        Some(name) => params.now(name).map(|_| address.to_owned()),
        None => {
            let is_on =
                |node: &&String| address.strip_prefix(*node).is_some_and(|it| it.starts_with('.'));
            match nodes.0.iter().map(|it| &it.0).find(is_on) {
                Some(node) => Some(nodes.now(node)? + &address[node.len()..]),
                None => Some(address.to_owned()),
            }
        }
    };
    for key in ["inputs", "set", "bind"] {
        let now = |old: &str| if key == "inputs" { nodes.now(old) } else { address(old) };
        let kept = members(&level[key]).filter_map(|(old, it)| Some((now(old)?, it.clone())));
        let kept = Map::from_iter(kept);
        put(level, &[key], (!kept.is_empty()).then(|| kept.into()));
    }
}

/// Visits each place where a world names an output of one level.
fn each_output_name(world: &mut Value, level: usize, visit: &mut impl FnMut(&mut Value)) {
    let name = world["levels"][level]["name"].clone();
    for (place, other) in items_mut(world.get_mut("levels")).enumerate() {
        for key in ["cookOutputs", "bakeOutputs"].into_iter().filter(|_| place == level) {
            items_mut(other.get_mut(key)).for_each(&mut *visit);
        }
        for bind in binds(other) {
            if bind["level"] == name || bind["from"] == "parent" && place == level + 1 {
                visit(&mut bind["output"]);
            }
        }
    }
}
