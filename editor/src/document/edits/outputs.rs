//! A sheet's outputs.
//!
//! So that the end of a chain is seen, a pin that an edit leaves loose becomes a *passing* output, named
//! `node.pin`, until it is wired. An output under any other name was chosen, and stays.

use anyhow::{Context, Result, ensure};

use super::{Edit, Renames};
use crate::document::sheet::{Output, Sheet};
use crate::document::{Pin, fresh_name};

impl Edit<'_> {
    /// Makes a change, and then brings the passing outputs up to date. A body has none, since its
    /// outputs are its wrapper's pins.
    pub(super) fn showing_loose_ends(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let before = self.view()?;
        change(self)?;
        if !self.present.place.trail.is_empty() {
            return Ok(());
        }
        let named = self.outputs_named_by_users()?;
        self.sheet(|sheet, view| {
            let was_passing =
                |it: &Output| before.sheet.is_passing(it) && !named.contains(&it.name);
            sheet.outputs.retain(|it| !(was_passing(it) && view.sheet.is_read(&it.pin)));
            let is_loose = |sheet: &Sheet, pin: &Pin| {
                !sheet.is_read(pin) && sheet.outputs.iter().all(|it| it.pin != *pin)
            };
            for node in view.nodes.iter() {
                let mut pins = node.outputs.iter().map(|it| &it.pin);
                let is_new =
                    !before.sheet.has(&node.id) && pins.clone().all(|it| is_loose(sheet, it));
                let first = if is_new { pins.next() } else { None };
                for pin in first.into_iter().chain(pins.filter(|it| before.sheet.is_read(it))) {
                    let name = pin.to_string();
                    if is_loose(sheet, pin) && sheet.outputs.iter().all(|it| it.name != name) {
                        sheet.outputs.push(Output { name, pin: pin.clone(), is_asset: false });
                    }
                }
            }
            Ok(())
        })
    }

    pub(super) fn declare(&mut self, pin: &Pin, name: Option<&str>) -> Result<()> {
        let view = self.view()?;
        let (outputs, node) = (&view.sheet.outputs, view.node(&view.output(pin)?.pin.node)?);
        let own = match node.outputs[0].pin == *pin {
            true => view.title(&pin.node).to_owned(),
            false => format!("{}_{}", view.title(&pin.node), pin.name),
        };
        let is_taken = |name: &str| outputs.iter().any(|it| it.name == name);
        let name = name.map_or_else(|| fresh_name(&own, is_taken), str::to_owned);
        let passing = outputs.iter().find(|it| it.pin == *pin && view.sheet.is_passing(it));
        if let Some(passing) = passing.filter(|_| !is_taken(&name)) {
            return self.rename(&passing.name, &name);
        }
        self.sheet(|Sheet { outputs, .. }, _| {
            outputs.retain(|it| Some(it) != passing || it.name == name);
            match outputs.iter_mut().find(|it| it.name == name) {
                Some(output) => output.pin = pin.clone(),
                None => outputs.push(Output { name, pin: pin.clone(), is_asset: false }),
            }
            Ok(())
        })
    }

    pub(super) fn set_asset(&mut self, output: &str, is_asset: bool) -> Result<()> {
        self.sheet(|sheet, _| {
            ensure!(!sheet.is_body, "only an output of the outermost graph can be an asset's mesh");
            sheet.output_mut(output)?.is_asset = is_asset;
            Ok(())
        })
    }

    /// It keeps its place, since that shows in files and in the digest.
    pub(super) fn rename(&mut self, output: &str, name: &str) -> Result<()> {
        ensure!(!name.trim().is_empty(), "an output needs a name");
        let mut sheet = self.view()?.sheet.clone();
        let is_taken = name != output && sheet.outputs.iter().any(|it| it.name == name);
        ensure!(!is_taken, "another output is called {name:?}; a pin's menu moves that one");
        name.clone_into(&mut sheet.output_mut(output)?.name);
        let outputs = vec![(output.to_owned(), name.to_owned())];
        self.store(&sheet, &Renames { outputs, ..Renames::default() }, None)
    }

    pub(super) fn undeclare(&mut self, output: &str) -> Result<()> {
        self.sheet(|sheet, _| {
            sheet.output_mut(output)?;
            sheet.outputs.retain(|it| it.name != output);
            Ok(())
        })
    }
}

impl Sheet {
    fn output_mut(&mut self, name: &str) -> Result<&mut Output> {
        let output = self.outputs.iter_mut().find(|it| it.name == name);
        output.with_context(|| format!("there is no output {name:?}"))
    }
}
