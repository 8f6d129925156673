//! A graph and its edits.

use std::path::PathBuf;

use pcg_bindings::{arguments, report};
use pcg_engine::Registry;
use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::inputs::{Image, Items, Pack, param};

#[wasm_bindgen]
pub struct Graph(pub(crate) pcg_engine::Graph);

#[wasm_bindgen]
impl Graph {
    #[wasm_bindgen(constructor)]
    pub fn new(pack: &Pack) -> Self {
        Self(pack.importer().graph(pcg_engine::Graph::new(0)))
    }

    pub fn load(pack: &Pack, path: &str) -> Result<Self> {
        Ok(Self(pack.importer().load_graph(&Registry::builtin(), path)?))
    }

    pub fn files(&self) -> Vec<String> {
        names(self.0.files())
    }

    #[wasm_bindgen(js_name = toJson)]
    pub fn to_json(&self) -> Result<String> {
        Ok(self.0.to_json()?)
    }

    pub fn describe(&self) -> String {
        report::graph(&self.0).to_string()
    }

    pub fn warnings(&self) -> String {
        report::warnings(&self.0.warnings()).to_string()
    }

    pub fn get(&self, address: &str) -> Result<String> {
        Ok(self.0.get(address)?.to_json())
    }

    pub fn set(&mut self, address: &str, value: &JsValue) -> Result<()> {
        Ok(self.0.set(address, param(value)?)?)
    }

    #[wasm_bindgen(js_name = setInput)]
    pub fn set_input(&mut self, node: &str, items: Items) -> Result<()> {
        Ok(self.0.set(&format!("{node}.items"), items.0)?)
    }

    #[wasm_bindgen(js_name = setImage)]
    pub fn set_image(&mut self, path: &str, image: Image) -> Result<()> {
        Ok(arguments::set_image(&mut self.0, path, image.0)?)
    }

    #[wasm_bindgen(js_name = addNode)]
    pub fn add_node(&mut self, id: &str, type_name: &str) -> Result<()> {
        Ok(self.0.add_node(id, type_name)?)
    }

    #[wasm_bindgen(js_name = addPrimitive)]
    pub fn add_primitive(&mut self, id: &str, name: &str) -> Result<()> {
        Ok(self.0.add_primitive(id, name)?)
    }

    #[wasm_bindgen(js_name = removeNode)]
    pub fn remove_node(&mut self, id: &str) -> Result<()> {
        Ok(self.0.remove_node(id)?)
    }

    #[wasm_bindgen(js_name = addParam)]
    pub fn add_param(&mut self, name: &str, value: &JsValue) -> Result<()> {
        Ok(self.0.add_param(name, param(value)?)?)
    }

    pub fn connect(&mut self, from: &str, output: &str, to: &str, input: &str) -> Result<()> {
        Ok(self.0.connect((from, output), (to, input))?)
    }

    pub fn disconnect(&mut self, from: &str, output: &str, to: &str, input: &str) -> Result<bool> {
        Ok(self.0.disconnect((from, output), (to, input))?)
    }

    #[wasm_bindgen(js_name = addOutput)]
    pub fn add_output(&mut self, name: &str, node: &str, pin: &str) -> Result<()> {
        Ok(self.0.add_output(name, (node, pin))?)
    }

    #[wasm_bindgen(js_name = removeOutput)]
    pub fn remove_output(&mut self, name: &str) -> Result<()> {
        Ok(self.0.remove_output(name)?)
    }
}

pub fn names(paths: Vec<PathBuf>) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}
