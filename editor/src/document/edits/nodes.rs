//! Adding, removing, bypassing and naming nodes.

use anyhow::{Result, ensure};
use pcg_engine::glam::Vec2;
use serde_json::{Value, json};

use super::{Edit, Renames};
use crate::document::paths::{real, relative};
use crate::document::sheet::{INPUT, Sheet, text};
use crate::document::{Join, Layout, Pin, Template, View, fresh_name};
use crate::json::{items, put};

impl Edit<'_> {
    pub(super) fn add(&mut self, template: &Template, at: Vec2, join: Option<&Join>) -> Result<()> {
        let made = match template {
            Template::Type(name) => vec![self.add_node(name, json!({ "type": name }), at)?],
            Template::Primitive(name) => {
                let registry = self.view()?.graph.registry().clone();
                let wrapper = registry.primitive(name)?.type_name();
                let node = json!({ "type": wrapper, "ref": { "name": name } });
                vec![self.add_node(name.rsplit('/').next().unwrap_or(name), node, at)?]
            }
            Template::File(file) => {
                let own = &self.view()?.source.file;
                ensure!(real(file) != *own, "a graph cannot run its own file");
                // The names of its inputs say which wrapper it is for.
                let mut trial = self.present.files.graph(own)?;
                let (name, id) = (relative(&self.folder()?, file)?, trial.fresh_id("trial"));
                trial.add_file(&id, &name)?;
                let node = json!({ "type": trial.node(&id)?.type_name(), "ref": { "file": name } });
                vec![self.add_node(
                    &file.file_stem().unwrap_or_default().to_string_lossy(),
                    node,
                    at,
                )?]
            }
            Template::Starter(starter) => self.start(starter, at)?,
        };
        match (join, made.first(), made.last()) {
            (Some(Join::After(pin)), Some(node), _) => self.feed(node, pin)?,
            (Some(Join::Before(pin)), _, Some(node)) => self.draw_from(node, pin)?,
            (Some(Join::Into(wire)), _, Some(node)) => self.insert(node, wire)?,
            _ => {}
        }
        self.applied.made = made;
        Ok(())
    }

    /// Returns its id.
    fn add_node(&mut self, stem: &str, members: Value, at: Vec2) -> Result<String> {
        let id = self.sheet(|sheet, _| Ok(sheet.add(&format!("{stem}_0"), members, at)))?;
        self.bind_to_cells(&id).map(|()| id)
    }

    pub(super) fn remove(&mut self, nodes: &[String]) -> Result<()> {
        self.sheet(|sheet, view| {
            nodes.iter().try_for_each(|node| view.node(node).map(drop))?;
            let goes = |node: &str| nodes.iter().any(|it| it == node);
            let heal = |pin: &mut Pin| {
                if let Some(upstream) = healed(view, pin, &goes) {
                    *pin = upstream;
                }
            };
            // A body's input can feed only one pin, and no output.
            let mut inputs = std::collections::HashSet::new();
            for wire in sheet.wires.iter_mut().filter(|it| !goes(&it.to.node)) {
                let before = wire.from.clone();
                heal(&mut wire.from);
                if wire.from.input_name().is_some() && !inputs.insert(wire.from.clone()) {
                    wire.from = before;
                }
            }
            for output in sheet.outputs.iter_mut().filter(|it| !view.sheet.is_passing(it)) {
                heal(&mut output.pin);
            }
            sheet.outputs.retain(|it| it.pin.input_name().is_none());
            *sheet = sheet.without(goes);
            let read = view.names_read(|node| !goes(node));
            let lost_all = |param: &Value| {
                let before = view.sheet.params.iter().find(|it| it["name"] == param["name"]);
                let had_targets = before.is_some_and(|it| !items(&it["targets"]).is_empty());
                items(&param["targets"]).is_empty() && (had_targets || view.sheet.is_body)
            };
            sheet.params.retain(|it| !lost_all(it) || read.contains(text(&it["name"])));
            Ok(())
        })
    }

    pub(super) fn bypass(&mut self, nodes: &[String]) -> Result<()> {
        self.sheet(|Sheet { layout: Layout { bypassed, .. }, .. }, view| {
            let are_all = nodes.iter().all(|node| bypassed.contains_key(node));
            for node in nodes.iter().filter(|it| !it.starts_with(INPUT)) {
                let input = view.node(node)?.inputs.first().map(|it| it.pin.name.clone());
                match are_all {
                    true => bypassed.remove(node),
                    false => bypassed.insert(node.clone(), input.unwrap_or_default()),
                };
            }
            Ok(())
        })
    }

    pub(super) fn set_label(&mut self, node: &str, label: &str) -> Result<()> {
        if node.starts_with(INPUT) {
            return self.set_id(node, label);
        }
        self.view()?.node(node)?;
        self.layout(|Layout { labels, .. }| match label.trim() {
            label if label.is_empty() || label == node => _ = labels.remove(node),
            label => _ = labels.insert(node.to_owned(), label.to_owned()),
        })
    }

    pub(super) fn set_id(&mut self, node: &str, id: &str) -> Result<()> {
        let (view, id) = (self.view()?, id.trim());
        ensure!(!id.is_empty() && !id.starts_with(INPUT), "{id:?} cannot be an id");
        let id = if node.starts_with(INPUT) { Pin::input(id).node } else { id.to_owned() };
        if view.node(node)?.id == id {
            return Ok(());
        }
        ensure!(!view.sheet.has(&id), "another node is called {:?}", view.title(&id));
        let mut sheet = view.sheet.clone();
        let mut renames =
            Renames { nodes: vec![(node.to_owned(), id.clone())], ..Renames::default() };
        sheet.layout.labels.remove(node);
        for output in sheet.outputs.iter_mut().filter(|it| view.sheet.is_passing(it)) {
            if output.pin.node == node {
                let name = format!("{id}.{}", output.pin.name);
                renames.outputs.push((std::mem::replace(&mut output.name, name.clone()), name));
            }
        }
        sheet.rename_node(node, &id);
        if !node.starts_with(INPUT) {
            let remark = format!("{node} is now {id}. Whatever it draws at random has changed.");
            self.applied.remark = Some(remark);
        }
        self.applied.made = vec![id];
        self.store(&sheet, &renames, None)
    }

    pub(super) fn set_note(&mut self, node: &str, note: &str) -> Result<()> {
        let view = self.view()?;
        let (mut sheet, mut graph) = (view.sheet.clone(), view.graph.clone());
        let note = Some(note).filter(|it| !it.is_empty());
        graph.set_note(node, note)?;
        put(sheet.node_mut(node)?, &["note"], note.map(Value::from));
        self.store(&sheet, &Renames::default(), Some(graph))
    }
}

impl Sheet {
    /// Adds a node under this id, or one like it that is free, and returns that.
    pub(super) fn add(&mut self, id: &str, members: Value, at: Vec2) -> String {
        let id = fresh_name(id, |it| self.has(it));
        let mut node = json!({ "id": id });
        crate::json::members(&members).for_each(|(key, it)| node[key] = it.clone());
        self.nodes.push(node);
        self.layout.place(&id, at);
        id
    }
}

/// For the first output of a node that goes, the pin that stays at the head of its first inputs.
fn healed(view: &View, pin: &Pin, goes: &impl Fn(&str) -> bool) -> Option<Pin> {
    let mut at = pin;
    while goes(&at.node) {
        let node = view.node(&at.node).ok().filter(|it| it.outputs[0].pin == *at)?;
        at = view.sheet.feeder(&node.inputs.first()?.pin)?;
    }
    view.output(at).ok()?.fits(view.output(pin).ok()?).then(|| at.clone())
}
