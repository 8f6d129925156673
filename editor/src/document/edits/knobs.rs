//! Making a param a knob: a param of its graph, of its wrapper or of its world.

use anyhow::{Context, Result, bail, ensure};
use pcg_engine::{Param, Scope};
use serde_json::{Value, json};

use super::Edit;
use crate::document::sheet::text;
use crate::document::{Panel, fresh_name};
use crate::json::{self, items, items_mut, put};

impl Edit<'_> {
    /// A plain value is driven by the knob, and an expression is multiplied by it.
    pub(super) fn make_knob(&mut self, address: &str) -> Result<()> {
        let view = self.view()?;
        let found = view.addresses.iter().find(|it| it.key == address);
        let found = found.with_context(|| format!("there is no param {address}"))?;
        let Scope::Node { node, param, driver: None, .. } = &found.scope else {
            bail!("{address} is a knob already");
        };
        let world = self.world_json()?.unwrap_or_default();
        let of_world = items(&world["params"]).iter().map(|it| text(&it["name"]));
        let inline = view.addresses.iter().filter(|it| matches!(it.scope, Scope::Inline { .. }));
        let taken = view.names().chain(of_world).chain(inline.map(|it| it.schema.name()));
        let read = view.names_read(|_| true);
        let taken = Vec::from_iter(taken.chain(read.iter().map(String::as_str)));
        let name = fresh_name(param, |it| taken.contains(&it));

        let (mut knob, key) = (json!({ "name": name }), view.sheet.value_key());
        self.sheet(|sheet, _| {
            if let Param::Field(field) = &found.value {
                let scaled = format!("({}) * ${name}", field.to_text().trim());
                put(sheet.node_mut(node)?, &["params", param], Some(scaled.into()));
                (knob[key], knob["min"], knob["max"]) = (1.into(), 0.into(), 2.into());
                knob["description"] = format!("Multiplies {address}.").into();
            } else {
                knob[key] = json::parse_checked(found.value.to_json().as_bytes())?;
                knob["targets"] = json!([{ "node": node, "param": param }]);
                if sheet.is_body {
                    knob["description"] = format!("Sets {address}.").into();
                }
            }
            sheet.params.push(knob.clone());
            sheet.yield_to_params()
        })?;
        let owner = match (&self.present.place.trail[..], self.present.place.level) {
            ([.., wrapper], _) => format!("a param of {wrapper}"),
            ([], Some(_)) => {
                put(&mut knob, &["targets"], None);
                self.add_world_param(knob)?;
                "a knob of the world".to_owned()
            }
            ([], None) => {
                self.add_to_panel(&name)?;
                "a knob".to_owned()
            }
        };
        self.applied.remark = Some(format!("${name} is now {owner}."));
        Ok(())
    }

    /// A graph that has a panel shows only the knobs that the panel names.
    fn add_to_panel(&mut self, name: &str) -> Result<()> {
        let (file, files) = (self.view()?.source.file.clone(), &mut self.present.files);
        if let Ok(Some(_)) = Panel::read(files, &file) {
            let mut panel = files.json(&Panel::path(&file))?;
            let first = items_mut(panel.get_mut("sections")).next();
            if let Some(controls) = first.and_then(|it| it["controls"].as_array_mut()) {
                controls.push(json!({ "param": format!("${name}") }));
            }
            files.write_json(&Panel::path(&file), &panel)?;
        }
        Ok(())
    }

    /// The params that it drove keep its value.
    pub(super) fn remove_knob(&mut self, name: &str) -> Result<()> {
        self.sheet(|sheet, view| {
            let is_read = view.names_read(|_| true).contains(name);
            ensure!(!is_read, "an expression reads ${name}; take it out of that first");
            let knob = sheet.param_mut(name)?.clone();
            for target in items(&knob["targets"]) {
                let node = sheet.node_mut(text(&target["node"]))?;
                if let Some(value) = knob.get(view.sheet.value_key()) {
                    put(node, &["params", text(&target["param"])], Some(value.clone()));
                }
            }
            sheet.params.retain(|it| *it != knob);
            Ok(())
        })
    }

    pub(super) fn set_range(&mut self, name: &str, range: [Option<f64>; 2]) -> Result<()> {
        self.sheet(|sheet, _| {
            put_range(sheet.param_mut(name)?, range);
            Ok(())
        })
    }
}

pub(super) fn put_range(param: &mut Value, range: [Option<f64>; 2]) {
    for (key, end) in ["min", "max"].into_iter().zip(range) {
        put(param, &[key], end.map(json::number));
    }
}
