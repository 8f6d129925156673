//! Copying and pasting nodes, as the JSON of a graph.

use anyhow::{Context, Result, ensure};
use pcg_engine::Registry;
use pcg_engine::glam::{Vec2, vec2};
use serde_json::{Value, json};

use super::Edit;
use crate::document::paths::{folder_of, relative, rewrite_names};
use crate::document::sheet::{INPUT, Sheet, text};
use crate::document::{Content, Layout, Present, View, Wire, fresh_name};
use crate::json::{self, items, put};

/// How far a duplicate is from its original.
const ASIDE: Vec2 = vec2(24.0, 84.0);

/// Some nodes as a graph whose paths are absolute, so that any window can take them.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub text: String,
    /// Only the window that they were copied in knows where they were.
    layout: Option<Layout>,
}

impl From<String> for Clip {
    fn from(text: String) -> Self {
        Self { text, layout: None }
    }
}

impl Clip {
    pub(in crate::document) fn of(present: &Present, nodes: &[String]) -> Result<Self> {
        let view = present.view.as_ref().context("there is nothing to copy")?;
        let is_chosen = |id: &str| !id.starts_with(INPUT) && nodes.iter().any(|it| it == id);
        let mut part = view.part_with_params(is_chosen);
        ensure!(!part.nodes.is_empty(), "there is nothing to copy");
        part.convert(false);
        part.layout.bypassed.clear();
        let mut graph = part.to_json()?;
        let named = (folder_of(&view.source.file), &present.content.named()[..]);
        rewrite_names(&mut graph, named, &|_, file| Ok(file.to_string_lossy().into_owned()))?;
        Ok(Self { text: json::print(&graph), layout: Some(part.layout) })
    }
}

impl Edit<'_> {
    /// Returns each node's id in the clip, and its id now.
    pub(super) fn paste(&mut self, clip: &Clip, at: Vec2) -> Result<Vec<(String, String)>> {
        let (view, folder) = (self.view()?, self.folder()?);
        let mut graph: Value = json::parse(clip.text.as_bytes())
            .ok()
            .filter(|it: &Value| it["nodes"].is_array())
            .context("the clipboard holds no graph; copy some nodes, or a graph's JSON")?;
        // It is loaded as a file beside this sheet's would be, with the unsaved ones in sight.
        let mut files = self.present.files.clone();
        let file = files.fresh_path(&folder, "clipboard", "json");
        files.write(&file, clip.text.as_bytes())?;
        let loaded = files.importer().load_graph(&Registry::builtin(), &file)?;
        let named = Content::Graph(loaded).named();
        rewrite_names(&mut graph, (&folder, &named), &|_, file| relative(&folder, file))?;

        let mut part =
            Sheet { layout: clip.layout.clone().unwrap_or_default(), ..Sheet::read(&graph)? };
        let is_top = self.present.place.trail.is_empty();
        let is_free = |name: &str| view.sheet.outputs.iter().all(|it| it.name != name);
        let passing = Vec::from_iter(part.outputs.iter().filter(|it| part.is_passing(it)).cloned());
        part.outputs.retain(|it| is_top && is_free(&it.name) && !passing.contains(it));
        let mut ids = Vec::new();
        for old in Vec::from_iter(part.ids().map(str::to_owned)) {
            let new = fresh_name(&old, |id| view.sheet.has(id) || id != old && part.has(id));
            part.rename_node(&old, &new);
            ids.push((old, new));
        }
        part.convert(view.sheet.is_body);
        let corner = part.layout.corner();
        for (_, id) in ids.iter().filter(|_| clip.layout.is_some()) {
            part.layout.place(id, part.layout.position(id) - corner + at);
        }
        self.sheet(|sheet, _| sheet.include(part))?;
        self.applied.made = ids.iter().map(|(_, id)| id.clone()).collect();
        if clip.layout.is_none() {
            let view = self.view()?;
            let made =
                Vec::from_iter(view.nodes.iter().filter(|it| self.applied.made.contains(&it.id)));
            self.layout(|layout| layout.arrange(&made, &view.sheet.wires, at))?;
        }
        self.applied.made.clone().iter().try_for_each(|id| self.bind_to_cells(id))?;
        Ok(ids)
    }

    pub(super) fn duplicate(&mut self, nodes: &[String]) -> Result<()> {
        let (view, clip) = (self.view()?, Clip::of(&self.present, nodes)?);
        let corners = nodes.iter().map(|node| view.sheet.layout.position(node));
        let ids = self.paste(&clip, corners.fold(Vec2::MAX, Vec2::min) + ASIDE)?;
        let copy_of = |node: &str| ids.iter().find(|(old, _)| old == node).map(|(_, new)| new);
        let feeds = view.sheet.wires.iter();
        let feeds =
            feeds.filter(|it| copy_of(&it.from.node).is_none() && it.from.input_name().is_none());
        let copied = |it: &Wire| {
            Some(Wire {
                from: it.from.clone(),
                to: (&**copy_of(&it.to.node)?, &*it.to.name).into(),
            })
        };
        self.sheet(|sheet, _| {
            sheet.wires.extend(feeds.filter_map(copied));
            Ok(())
        })
    }
}

impl View {
    /// Some nodes, with the params that drive them or that they read.
    pub(super) fn part_with_params(&self, is_chosen: impl Fn(&str) -> bool) -> Sheet {
        let (mut part, read) = (self.sheet.part(&is_chosen), self.names_read(&is_chosen));
        part.params
            .retain(|it| !items(&it["targets"]).is_empty() || read.contains(text(&it["name"])));
        let key = part.value_key();
        for param in &mut part.params {
            let target = &param["targets"][0];
            let held =
                self.graph.get(&format!("{}.{}", text(&target["node"]), text(&target["param"])));
            if let (None, Ok(held)) = (param.get(key), held) {
                param[key] = json::parse(held.to_json().as_bytes()).unwrap_or_default();
            }
            if items(&param["targets"]).is_empty() {
                put(param, &["targets"], None);
            }
        }
        part
    }
}

impl Sheet {
    /// Makes it a body, whose params are its wrapper's, or a graph.
    pub(super) fn convert(&mut self, is_body: bool) {
        let old = self.value_key();
        self.is_body = is_body;
        let new = self.value_key();
        for param in &mut self.params {
            let value = param[old].take();
            put(param, &[old], None);
            param[new] = value;
            if is_body && text(&param["description"]).trim().is_empty() {
                param["description"] = format!("The value of ${}.", text(&param["name"])).into();
            }
        }
        // Its targets are its own nodes.
        _ = self.yield_to_params();
    }

    /// A param that it has already keeps its value, and drives the new nodes too.
    fn include(&mut self, mut other: Self) -> Result<()> {
        self.nodes.append(&mut other.nodes);
        self.wires.append(&mut other.wires);
        self.outputs.append(&mut other.outputs);
        self.layout.include(other.layout);
        for param in other.params {
            match self.param_mut(text(&param["name"])) {
                Ok(_) if items(&param["targets"]).is_empty() => {}
                Ok(own) => {
                    own["targets"] =
                        json!([items(&own["targets"]), items(&param["targets"])].concat());
                }
                Err(_) => self.params.push(param),
            }
        }
        self.yield_to_params()
    }
}
