//! The host's files, values, geometry and images. Python has given every array its type.

use std::collections::HashMap;
use std::path::PathBuf;

use pcg_bindings::{Pack, arguments};
use pcg_engine::io::Importer;
use pcg_engine::{Geometry, GeometryBuilder, Param};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::Result;
use crate::results::Item;

pub type Files = Option<HashMap<String, PyBackedBytes>>;

/// An importer that reads these files, or else the disk.
pub fn importer(files: Files) -> Importer {
    let Some(files) = files else { return Importer::new() };
    let pack = Pack::default();
    files.iter().for_each(|(path, bytes)| pack.insert(path, bytes));
    pack.serve(Importer::new())
}

#[pyclass(frozen)]
pub struct Field(pcg_engine::Field);

#[pymethods]
impl Field {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(pcg_engine::Field::from_json(json)?))
    }

    #[staticmethod]
    fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.parse()?))
    }

    fn json(&self) -> String {
        self.0.to_json()
    }

    fn text(&self) -> String {
        self.0.to_text()
    }
}

#[derive(FromPyObject)]
pub enum Value {
    Bool(bool),
    Number(f64),
    Text(String),
    Field(Py<Field>),
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl From<Value> for Param {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(it) => it.into(),
            Value::Number(it) => it.into(),
            Value::Text(it) => it.into(),
            Value::Field(it) => it.get().0.clone().into(),
            Value::Numbers(it) => it.into(),
            Value::Texts(it) => it.into(),
        }
    }
}

pub fn items(given: &[Py<Item>]) -> Vec<pcg_engine::Item> {
    given.iter().map(|it| it.get().0.clone()).collect()
}

fn copy<T: Element>(array: &Bound<PyAny>) -> PyResult<Vec<T>> {
    // An empty array's address need not be aligned.
    if array.len()? == 0 { Ok(Vec::new()) } else { PyBuffer::get(array)?.to_vec(array.py()) }
}

/// A geometry on its way in. Each step gives the next.
#[pyclass(frozen)]
pub struct Draft(Geometry);

impl Draft {
    fn step(
        &self,
        change: impl FnOnce(GeometryBuilder) -> Result<GeometryBuilder>,
    ) -> Result<Self> {
        Ok(Self(change(self.0.to_builder())?.build()?))
    }
}

#[pymethods]
impl Draft {
    #[new]
    fn new(positions: &Bound<PyAny>) -> Result<Self> {
        let flat = copy::<f64>(positions)?;
        let positions = arguments::tuples("positions", &flat)?.iter().copied();
        Ok(Self(Geometry::precise_builder(positions).build()?))
    }

    fn primitives(
        &self,
        are_polylines: bool,
        indices: &Bound<PyAny>,
        counts: &Bound<PyAny>,
    ) -> Result<Self> {
        let (indices, counts) = (copy(indices)?, copy(counts)?);
        self.step(|it| Ok(arguments::with_primitives(it, are_polylines, &indices, &counts)?))
    }

    fn attribute(
        &self,
        domain: &str,
        name: &str,
        ty: &str,
        size: usize,
        values: &Bound<PyAny>,
    ) -> Result<Self> {
        let domain = arguments::domain(domain)?;
        self.step(|it| {
            Ok(match ty {
                "f32" => it.flat_attribute(domain, name, size, &copy::<f32>(values)?),
                "i32" => it.flat_attribute(domain, name, size, &copy::<i32>(values)?),
                "u32" => it.flat_attribute(domain, name, size, &copy::<u32>(values)?),
                "bool" => {
                    let flags = Vec::from_iter(copy::<u8>(values)?.iter().map(|&it| it != 0));
                    it.flat_attribute(domain, name, size, &flags)
                }
                _ => it.text_attribute(domain, name, values.extract::<Vec<String>>()?),
            })
        })
    }

    fn standard_attributes(&self) -> Result<Self> {
        self.step(|it| Ok(it.standard_attributes()))
    }

    fn item(&self, tags: Vec<String>) -> Item {
        Item(pcg_engine::Item::from(self.0.clone()).with_tags(tags))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| Geometry::load(path))?))
    }
}

#[pyclass(frozen)]
pub struct Image(pub pcg_engine::Image);

#[pymethods]
impl Image {
    #[new]
    fn new(width: usize, height: usize, bytes_each: u8, samples: &Bound<PyAny>) -> Result<Self> {
        Ok(Self(match bytes_each {
            1 => pcg_engine::Image::from_u8(width, height, copy(samples)?)?,
            2 => pcg_engine::Image::from_u16(width, height, copy(samples)?)?,
            _ => pcg_engine::Image::from_f32(width, height, copy(samples)?)?,
        }))
    }
}
