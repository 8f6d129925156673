//! Collapsing some nodes into one: a subgraph, a loop, or a graph file of their own.

use anyhow::{Context, Result, ensure};
use pcg_engine::glam::{Vec2, vec2};
use serde_json::{Value, json};

use super::{Edit, Renames};
use crate::document::paths::{folder_of, real, relative, rewrite_names};
use crate::document::sheet::{INPUT, Output, Sheet, Source, text};
use crate::document::{NODE_WIDTH, Pin, View, Wire, Wrapping, fresh_name};
use crate::json::{self, items, members, put};

/// Names that make a wrapper a loop.
const RESERVED: [&str; 5] = ["each", "eachPoint", "carry", "rounds", "converged"];

impl Edit<'_> {
    pub(super) fn collapse(&mut self, nodes: &[String], into: &Wrapping) -> Result<()> {
        let view = self.view()?;
        nodes.iter().try_for_each(|node| view.node(node).map(drop))?;
        let goes = |id: &str| !id.starts_with(INPUT) && nodes.iter().any(|it| it == id);
        self.refuse_bound(&goes)?;
        let (kind, stem, looped) = match into {
            Wrapping::Subgraph => ("subgraph", "subgraph".into(), None),
            Wrapping::File(file) => {
                ("subgraph", file.file_stem().unwrap_or_default().to_string_lossy(), None)
            }
            Wrapping::ForEachItem => ("forEach", "forEach".into(), Some("each")),
            Wrapping::ForEachPoint => ("forEach", "forEach".into(), Some("eachPoint")),
            Wrapping::Repeat => ("repeatUntil", "repeat".into(), Some("carry")),
        };
        let mut body = view.part_with_params(goes);
        ensure!(!body.nodes.is_empty(), "select the nodes to collapse");
        body.convert(!matches!(into, Wrapping::File(_)));
        self.declare_world_params(&mut body, &view, &goes)?;

        let mut sheet = view.sheet.without(goes);
        let corner = body.layout.corner();
        let id = sheet.add(&stem, json!({ "type": kind }), corner);
        (sheet.wires, sheet.outputs) = (view.sheet.wires.clone(), view.sheet.outputs.clone());
        let mut wrapper = Wrapper { id: id.clone(), view: &view, sheet, body };
        wrapper.lead_in(&goes, looped, corner)?;
        wrapper.lead_out(&goes, *into == Wrapping::Repeat, &self.outputs_named_by_users()?)?;
        wrapper.hand_params_down(&goes)?;

        let Wrapper { mut sheet, mut body, .. } = wrapper;
        if let Wrapping::File(file) = into {
            let (file, folder, files) = (real(file), self.folder()?, &mut self.present.files);
            let is_read = self.present.content.all_files(&self.present.root).contains(&file);
            ensure!(!is_read, "the graph reads {}; choose another name", file.display());
            ensure!(folder_of(&file).is_dir(), "there is no folder {}", folder_of(&file).display());
            let named = self.present.content.named();
            for json in body.nodes.iter_mut().chain(&mut body.params) {
                rewrite_names(json, (&folder, &named), &|_, it| relative(folder_of(&file), it))?;
            }
            files.write_json(&file, &body.to_json()?)?;
            sheet.node_mut(&id)?["ref"] = json!({ "file": relative(&folder, &file)? });
            body.store(files, &Source { file, bodies: Vec::new() }, &Sheet::default())?;
        } else {
            sheet.node_mut(&id)?["subgraph"] = body.to_json()?;
            sheet.layout.bodies.insert(id.clone(), body.stored_layout());
        }
        let remark =
            "Nodes in a body draw from its seed, so whatever they draw at random has changed.";
        self.applied.remark = Some(remark.to_owned());
        self.applied.made = vec![id];
        self.store(&sheet, &Renames::default(), None)
    }

    /// A level's graph may read a world param that it does not declare, but a body may not.
    fn declare_world_params(
        &mut self,
        body: &mut Sheet,
        view: &View,
        goes: &impl Fn(&str) -> bool,
    ) -> Result<()> {
        let (world, read) = (self.world_json()?.unwrap_or_default(), view.names_read(goes));
        for param in items(&world["params"]).iter().filter(|it| read.contains(text(&it["name"]))) {
            if body.param_mut(text(&param["name"])).is_err() {
                let (name, key) = (&param["name"], body.value_key());
                body.params.push(
                    json!({ "name": name, key: param["value"], "description": "The world's." }),
                );
            }
        }
        Ok(())
    }

    fn refuse_bound(&mut self, goes: &impl Fn(&str) -> bool) -> Result<()> {
        let (world, levels) = (self.world_json()?.unwrap_or_default(), self.levels_of_sheet()?);
        for level in levels.into_iter().map(|level| &world["levels"][level]) {
            let addresses = members(&level["bind"]).chain(members(&level["set"]));
            let nodes = addresses.filter_map(|(address, _)| Some(address.rsplit_once('.')?.0));
            let mut nodes = nodes.chain(members(&level["inputs"]).map(|(node, _)| &**node));
            if let Some(node) = nodes.find(|node| goes(node)) {
                anyhow::bail!(
                    "level {} gives {node} its values; leave that node out",
                    level["name"]
                );
            }
        }
        Ok(())
    }
}

/// A wrapper being made: the sheet that it is on, and its body.
struct Wrapper<'a> {
    id: String,
    view: &'a View,
    sheet: Sheet,
    body: Sheet,
}

impl Wrapper<'_> {
    fn pin(&self, name: &str) -> Pin {
        (&*self.id, name).into()
    }

    /// Each wire that comes in gets an input, and so does each required pin that has none.
    fn lead_in(
        &mut self,
        goes: &impl Fn(&str) -> bool,
        mut looped: Option<&str>,
        corner: Vec2,
    ) -> Result<()> {
        let view = self.view;
        let sockets =
            view.nodes.iter().filter(|it| goes(&it.id)).flat_map(|it| it.inputs.iter().zip(0..));
        let mut sockets = Vec::from_iter(sockets);
        // A loop runs over what comes to a first pin.
        sockets.sort_by_key(|&(_, place)| place > 0);
        let mut shared = Vec::<(Pin, Pin)>::new();
        self.sheet.wires.retain(|it| !goes(&it.to.node));
        for (socket, _) in sockets {
            let wires = view.sheet.wires.iter().filter(|it| it.to == socket.pin);
            let is_open = socket.is_required && wires.clone().next().is_none();
            let sources = wires.map(|it| &it.from).filter(|it| !goes(&it.node)).map(Some);
            for source in sources.chain(is_open.then_some(None)) {
                // A file's input may feed many pins.
                let known = shared.iter().find(|it| Some(&it.0) == source && !self.body.is_body);
                let from = known.map(|it| it.1.clone()).unwrap_or_else(|| {
                    let at = corner + vec2(-NODE_WIDTH - 50.0, shared.len() as f32 * 82.0);
                    let (name, from) = self.add_input(looped.take(), &socket.pin.name, at);
                    let wire = source.map(|it| Wire { from: it.clone(), to: self.pin(&name) });
                    self.sheet.wires.extend(wire);
                    shared.push((source.unwrap_or(&from).clone(), from.clone()));
                    from
                });
                self.body.wires.push(Wire { from, to: socket.pin.clone() });
            }
        }
        ensure!(looped.is_none(), "a loop needs an input; leave the first node of the chain out");
        Ok(())
    }

    /// Returns its name, and its pin in the body.
    fn add_input(&mut self, looped: Option<&str>, like: &str, at: Vec2) -> (String, Pin) {
        let body = &mut self.body;
        let is_taken = |it: &str| {
            body.has(it) && !body.is_body
                || body.has(&Pin::input(it).node)
                || RESERVED.contains(&it)
        };
        let name = looped.map_or_else(|| fresh_name(like, is_taken), str::to_owned);
        let from = body.add_input(&name, at);
        (name, from)
    }

    /// Each pin that is read outside, or is an output there, gets an output. A passing output takes
    /// the name of its new pin, unless it is one of those that are `named` elsewhere.
    fn lead_out(
        &mut self,
        goes: &impl Fn(&str) -> bool,
        repeats: bool,
        named: &[String],
    ) -> Result<()> {
        let Self { id, sheet, body, view } = self;
        body.outputs.clear();
        let passing = Vec::from_iter(sheet.outputs.iter().map(|it| view.sheet.is_passing(it)));
        let mut lead = |pin: &mut Pin| {
            if body.outputs.iter().all(|it| it.pin != *pin) {
                let is_taken = |name: &str| {
                    body.outputs.iter().any(|it| it.name == name) || RESERVED.contains(&name)
                };
                let name = match repeats && body.outputs.is_empty() {
                    true => "carry".to_owned(),
                    false => fresh_name(&pin.name, is_taken),
                };
                body.outputs.push(Output { name, pin: pin.clone(), is_asset: false });
            }
            let name = body.outputs.iter().find(|it| it.pin == *pin).map(|it| it.name.clone());
            *pin = Pin { node: id.clone(), name: name.unwrap_or_default() };
        };
        sheet
            .wires
            .iter_mut()
            .map(|it| &mut it.from)
            .filter(|it| goes(&it.node))
            .for_each(&mut lead);
        for (output, is_passing) in
            sheet.outputs.iter_mut().zip(passing).filter(|it| goes(&it.0.pin.node))
        {
            lead(&mut output.pin);
            if is_passing && !view.sheet.is_body && !named.contains(&output.name) {
                output.name = output.pin.to_string();
            }
        }
        let ends = view.nodes.iter().filter(|it| goes(&it.id)).filter_map(|it| it.outputs.first());
        let end = ends.rev().find(|it| !view.sheet.is_read(&it.pin));
        let is_unread = view.sheet.wires.iter().all(|it| !goes(&it.from.node) || goes(&it.to.node))
            && view.sheet.outputs.iter().all(|it| !goes(&it.pin.node));
        if is_unread {
            lead(&mut end.context("those nodes give nothing")?.pin.clone());
        }
        if repeats {
            // It says that the loop is never done, which then runs for all of its rounds.
            let carried = body.outputs[0].pin.clone();
            let params = json!({ "name": "moves", "domain": "detail", "value": 1 });
            let note = "The loop stops early once this is 0.";
            let at = body.layout.position(&carried.node) + vec2(NODE_WIDTH + 40.0, 0.0);
            let flag = body.add(
                "goOn",
                json!({ "type": "setAttribute", "params": params, "note": note }),
                at,
            );
            body.wires.push(Wire { from: carried, to: (&*flag, "in").into() });
            body.outputs[0].pin = (&*flag, "out").into();
        }
        Ok(())
    }

    /// The body's params follow those of the same names outside.
    fn hand_params_down(&mut self, goes: &impl Fn(&str) -> bool) -> Result<()> {
        let read = self.view.names_read(goes);
        for param in &self.body.params {
            let name = text(&param["name"]);
            match self.sheet.param_mut(name) {
                Ok(outer) if !items(&param["targets"]).is_empty() => {
                    let target = json!({ "node": self.id, "param": name });
                    outer["targets"] = Value::from([items(&outer["targets"]), &[target]].concat());
                }
                _ if read.contains(name) => {
                    let value = json::of(format!("${name}"));
                    put(self.sheet.node_mut(&self.id)?, &["params", name], Some(value));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
