//! Making and cutting wires.

use anyhow::{Context, Result, ensure};
use pcg_engine::glam::{Vec2, vec2};
use serde_json::json;

use super::Edit;
use crate::document::sheet::Sheet;
use crate::document::{NODE_WIDTH, Pin, View, Wire, fresh_name};

impl Edit<'_> {
    pub(super) fn connect(&mut self, wire: &Wire) -> Result<()> {
        self.sheet(|sheet, view| {
            let (from, to) = (view.output(&wire.from)?, view.input(&wire.to)?);
            // The engine is not given the wires of a node that is bypassed, so it cannot refuse them.
            if !sheet.layout.bypassed.is_empty() {
                let is_cycle = sheet.upstream(&wire.from.node).contains(&*wire.to.node);
                ensure!(!is_cycle, "a wire from {} to {} would make a cycle", wire.from, wire.to);
                ensure!(from.fits(to), "{} takes {}", wire.to, to.kind.name());
            }
            sheet.connect(wire.clone(), to.is_multi);
            Ok(())
        })
    }

    pub(super) fn cut(&mut self, wire: &Wire) -> Result<()> {
        self.sheet(|sheet, _| Ok(_ = sheet.wires.remove(place_of(sheet, wire)?)))
    }

    /// Wires an output to the first input of a node that takes it.
    pub(super) fn feed(&mut self, node: &str, from: &Pin) -> Result<()> {
        let to = fitting_input(&*self.view()?, node, from);
        to.map_or(Ok(()), |to| self.connect(&Wire { from: from.clone(), to }))
    }

    /// Wires to an input the first output of a node that it takes.
    pub(super) fn draw_from(&mut self, node: &str, to: &Pin) -> Result<()> {
        let from = fitting_output(&*self.view()?, node, to);
        from.map_or(Ok(()), |from| self.connect(&Wire { from, to: to.clone() }))
    }

    /// The wire keeps its place among those of an input that takes many.
    pub(super) fn insert(&mut self, node: &str, wire: &Wire) -> Result<()> {
        let view = self.view()?;
        let (to, from) = view
            .ends_for(node, wire)
            .with_context(|| format!("{node} does not fit into that wire"))?;
        self.sheet(|sheet, _| {
            let place = place_of(sheet, wire)?;
            sheet.wires[place].from = from;
            sheet.connect(Wire { from: wire.from.clone(), to }, false);
            Ok(())
        })
    }

    pub(super) fn expose(&mut self, pin: &Pin) -> Result<()> {
        self.sheet(|sheet, view| {
            let at = sheet.layout.position(&pin.node) - vec2(NODE_WIDTH + 40.0, 0.0);
            let from = sheet.add_input(&pin.name, at);
            sheet.connect(Wire { from, to: pin.clone() }, view.input(pin)?.is_multi);
            Ok(())
        })
    }
}

impl Sheet {
    /// Adds an input of this name, or one like it that is free. A file's is a `dataInput` node.
    pub(super) fn add_input(&mut self, name: &str, at: Vec2) -> Pin {
        if !self.is_body {
            return (&*self.add(name, json!({ "type": "dataInput" }), at), "out").into();
        }
        let pin = Pin::input(&fresh_name(name, |it| self.has(&Pin::input(it).node)));
        self.layout.place(&pin.node, at);
        pin
    }

    fn connect(&mut self, wire: Wire, is_multi: bool) {
        let replaced =
            self.wires.iter_mut().find(|it| **it == wire || it.to == wire.to && !is_multi);
        match replaced {
            Some(replaced) => *replaced = wire,
            None => self.wires.push(wire),
        }
    }
}

impl View {
    /// The input and the output by which a node would go into a wire, if it can.
    pub fn ends_for(&self, node: &str, wire: &Wire) -> Option<(Pin, Pin)> {
        let to = fitting_input(self, node, &wire.from)?;
        let is_apart = !self.sheet.upstream(&wire.from.node).contains(node)
            && !self.sheet.upstream(node).contains(&*wire.to.node);
        Some((to, fitting_output(self, node, &wire.to)?)).filter(|_| is_apart)
    }
}

fn fitting_input(view: &View, node: &str, from: &Pin) -> Option<Pin> {
    let (from, inputs) = (view.output(from).ok()?, &view.node(node).ok()?.inputs);
    Some(inputs.iter().find(|it| it.fits(from))?.pin.clone())
}

fn fitting_output(view: &View, node: &str, to: &Pin) -> Option<Pin> {
    let (to, outputs) = (view.input(to).ok()?, &view.node(node).ok()?.outputs);
    Some(outputs.iter().find(|it| it.fits(to))?.pin.clone())
}

fn place_of(sheet: &Sheet, wire: &Wire) -> Result<usize> {
    let place = sheet.wires.iter().position(|it| it == wire);
    place.with_context(|| format!("there is no wire from {} to {}", wire.from, wire.to))
}
