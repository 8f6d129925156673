//! A graph and its edits.

use std::path::PathBuf;

use parking_lot::Mutex;
use pcg_bindings::{arguments, report};
use pcg_engine::{Param, Registry};
use pyo3::prelude::*;

use crate::errors::Result;
use crate::inputs::{Files, Image, Value, importer, items};
use crate::results::Item;

type Pin = (String, String);

#[pyclass(frozen)]
pub struct Graph(Mutex<pcg_engine::Graph>);

impl Graph {
    pub fn snapshot(&self) -> pcg_engine::Graph {
        self.0.lock().clone()
    }
}

#[pymethods]
impl Graph {
    #[new]
    fn new() -> Self {
        Self(pcg_engine::Graph::new(0).into())
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, files: Files) -> Result<Self> {
        Ok(Self(py.detach(|| importer(files).load_graph(&Registry::builtin(), path))?.into()))
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(pcg_engine::Graph::from_json(text)?.into()))
    }

    fn copy(&self) -> Self {
        Self(self.snapshot().into())
    }

    fn to_json(&self) -> Result<String> {
        Ok(self.0.lock().to_json()?)
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.0.lock().save(path)?)
    }

    fn describe(&self) -> String {
        report::graph(&self.0.lock()).to_string()
    }

    fn warnings(&self) -> String {
        report::warnings(&self.0.lock().warnings()).to_string()
    }

    /// A node's input pins and its output pins.
    fn pins(&self, id: &str) -> Result<[Vec<String>; 2]> {
        let graph = self.0.lock();
        let node = graph.node(id)?;
        Ok([node.inputs(), node.outputs()].map(|it| it.iter().map(|it| it.name().into()).collect()))
    }

    fn get(&self, address: &str) -> Result<String> {
        Ok(self.0.lock().get(address)?.to_json())
    }

    fn set(&self, address: &str, value: Value) -> Result<()> {
        Ok(self.0.lock().set(address, Param::from(value))?)
    }

    fn set_input(&self, node: &str, given: Vec<Py<Item>>) -> Result<()> {
        Ok(self.0.lock().set(&format!("{node}.items"), items(&given))?)
    }

    fn set_image(&self, path: &str, image: &Image) -> Result<()> {
        Ok(arguments::set_image(&mut self.0.lock(), path, image.0.clone())?)
    }

    fn fresh_id(&self, stem: &str) -> String {
        self.0.lock().fresh_id(stem)
    }

    fn add_node(&self, id: &str, type_name: &str) -> Result<()> {
        Ok(self.0.lock().add_node(id, type_name)?)
    }

    fn add_primitive(&self, id: &str, name: &str) -> Result<()> {
        Ok(self.0.lock().add_primitive(id, name)?)
    }

    fn add_file(&self, id: &str, path: &str) -> Result<()> {
        Ok(self.0.lock().add_file(id, path)?)
    }

    fn remove_node(&self, id: &str) -> Result<()> {
        Ok(self.0.lock().remove_node(id)?)
    }

    fn add_param(&self, name: &str, value: Value) -> Result<()> {
        Ok(self.0.lock().add_param(name, value)?)
    }

    fn connect(&self, source: Pin, target: Pin) -> Result<()> {
        Ok(self.0.lock().connect((&source.0, &source.1), (&target.0, &target.1))?)
    }

    fn disconnect(&self, source: Pin, target: Pin) -> Result<bool> {
        Ok(self.0.lock().disconnect((&source.0, &source.1), (&target.0, &target.1))?)
    }

    fn add_output(&self, name: &str, source: Pin, is_asset: bool) -> Result<()> {
        let mut graph = self.0.lock();
        graph.add_output(name, (&source.0, &source.1))?;
        let marked = if is_asset { graph.set_asset_output(name, true) } else { Ok(()) };
        Ok(marked.inspect_err(|_| _ = graph.remove_output(name))?)
    }

    fn remove_output(&self, name: &str) -> Result<()> {
        Ok(self.0.lock().remove_output(name)?)
    }
}
