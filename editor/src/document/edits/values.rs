//! Setting params. The engine checks and spells each value, and only that value is written.

use std::path::Path;

use anyhow::{Result, ensure};
use pcg_engine::{Graph, Param, Scope};
use serde_json::Value;

use super::{Edit, Renames};
use crate::document::paths::{real, relative};
use crate::document::sheet::{Sheet, text};
use crate::document::{Content, knobs};
use crate::json::{self, items, put};

impl Edit<'_> {
    pub(super) fn set(&mut self, addresses: &[String], value: &Param) -> Result<()> {
        self.set_with(addresses, |graph| {
            for address in addresses {
                if graph.get(address)? != *value {
                    graph.set(address, value.clone())?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn set_text(&mut self, address: &str, text: &str) -> Result<()> {
        let takes_field = self.view()?.addresses.iter().any(|it| {
            it.key == address && matches!(it.scope, Scope::Node { .. }) && it.schema.accepts_field()
        });
        // `Graph::set_text` would save an expression in its JSON form.
        self.set_with(&[address.to_owned()], |graph| match takes_field {
            true => graph.set(address, text),
            false => graph.set_text(address, text),
        })
    }

    pub(super) fn set_path(&mut self, address: &str, file: &Path) -> Result<()> {
        let is_there = file.is_file() || self.present.files.held(&real(file)).is_some();
        ensure!(is_there, "there is no file {}", file.display());
        self.set(&[address.to_owned()], &relative(&self.folder()?, file)?.into())
    }

    pub(super) fn reset_knobs(&mut self) -> Result<()> {
        let (Content::Graph(opened), Content::Graph(graph), []) =
            (self.opened, &self.present.content, &self.present.place.trail[..])
        else {
            return Ok(());
        };
        let changes = knobs::changes(graph, opened);
        let addresses = Vec::from_iter(changes.iter().map(|(address, _)| address.clone()));
        self.set_with(&addresses, |graph| {
            changes.into_iter().try_for_each(|(address, value)| graph.set(&address, value))
        })
    }

    fn set_with(
        &mut self,
        addresses: &[String],
        set: impl FnOnce(&mut Graph) -> pcg_engine::Result<()>,
    ) -> Result<()> {
        let view = self.view()?;
        let (mut graph, mut sheet) = (view.graph.clone(), view.sheet.clone());
        set(&mut graph)?;
        addresses.iter().for_each(|address| _ = sheet.layout.drafts.remove(address));
        if graph.edits() != view.graph.edits() {
            let spelt = json::parse_checked(graph.to_json()?.as_bytes())?;
            let now = graph.addresses();
            for address in addresses {
                match now.iter().find(|it| it.key == *address).map(|it| &it.scope) {
                    Some(Scope::Node { node, param, .. } | Scope::Inline { node, param, .. }) => {
                        let value = named(&spelt["nodes"], "id", node)["params"].get(param);
                        put(sheet.node_mut(node)?, &["params", param], value.cloned());
                    }
                    Some(Scope::Graph { name, .. }) => {
                        sheet.turn(name, named(&spelt["params"], "name", name)["value"].clone())?;
                    }
                    _ => sheet.seed = graph.seed().into(),
                }
            }
        }
        let is_path = |it: &pcg_engine::Address| it.schema.is_path() && addresses.contains(&it.key);
        let names_file = view.addresses.iter().any(is_path);
        self.store(&sheet, &Renames::default(), Some(graph).filter(|_| !names_file))
    }
}

impl Sheet {
    fn turn(&mut self, name: &str, value: Value) -> Result<()> {
        self.param_mut(name)?["value"] = value;
        self.yield_to_params()
    }

    pub(super) fn param_mut(&mut self, name: &str) -> Result<&mut Value> {
        let param = self.params.iter_mut().find(|it| it["name"] == name);
        param.ok_or_else(|| anyhow::anyhow!("there is no knob ${name}"))
    }

    /// Takes from the nodes the values that graph params write, which may not differ from those.
    pub(super) fn yield_to_params(&mut self) -> Result<()> {
        let params = if self.is_body { Vec::new() } else { self.params.clone() };
        for target in params.iter().flat_map(|it| items(&it["targets"])) {
            put(self.node_mut(text(&target["node"]))?, &["params", text(&target["param"])], None);
        }
        Ok(())
    }
}

fn named<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    items(list).iter().find(|it| it[key] == name).unwrap_or(&Value::Null)
}
