//! The host's files, values, geometry and images.

use js_sys::{Array, Float32Array, Float64Array, Int32Array, JSON, Uint8Array, Uint16Array};
use js_sys::{Uint8ClampedArray, Uint32Array};
use pcg_bindings::arguments;
use pcg_engine::io::Importer;
use pcg_engine::{Field, Geometry, GeometryBuilder, Item, Param};
use wasm_bindgen::prelude::*;

use crate::errors::Result;

#[wasm_bindgen]
#[derive(Default)]
pub struct Pack(pcg_bindings::Pack);

#[wasm_bindgen]
impl Pack {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn insert(&self, path: &str, bytes: &[u8]) {
        self.0.insert(path, bytes);
    }

    #[wasm_bindgen(js_name = takeMissing)]
    pub fn take_missing(&self) -> Option<String> {
        self.0.take_missing()
    }
}

impl Pack {
    pub fn importer(&self) -> Importer {
        self.0.serve(Importer::new())
    }
}

pub fn param(value: &JsValue) -> Result<Param> {
    let plain = value.as_f64().map(Param::Number).or_else(|| value.as_bool().map(Param::Bool));
    if let Some(plain) = plain.or_else(|| value.as_string().map(Param::Text)) {
        return Ok(plain);
    }
    if let Some(list) = value.dyn_ref::<Array>() {
        let numbers = list.iter().map(|it| it.as_f64()).collect::<Option<_>>().map(Param::Numbers);
        let texts =
            || list.iter().map(|it| it.as_string()).collect::<Option<_>>().map(Param::Texts);
        let mixed = || "a list holds only numbers or only strings".to_owned();
        return Ok(numbers.or_else(texts).ok_or_else(mixed)?);
    }
    let json = JSON::stringify(value).ok().and_then(|it| it.as_string());
    match json.filter(|_| value.is_object()) {
        Some(json) => Ok(Field::from_json(&json)?.into()),
        None => {
            Err("a value is a number, a boolean, a string, a list or a field".to_owned().into())
        }
    }
}

/// A geometry on its way in. Each step takes it and gives the next.
#[wasm_bindgen]
pub struct Draft(GeometryBuilder);

#[wasm_bindgen]
impl Draft {
    #[wasm_bindgen(constructor)]
    pub fn new(positions: &JsValue) -> Result<Self> {
        Ok(Self(if let Some(precise) = positions.dyn_ref::<Float64Array>() {
            let flat = precise.to_vec();
            Geometry::precise_builder(arguments::tuples("positions", &flat)?.iter().copied())
        } else if let Some(rounded) = positions.dyn_ref::<Float32Array>() {
            Geometry::slice_builder(arguments::tuples("positions", &rounded.to_vec())?)
        } else {
            Err("positions must be a Float32Array or a Float64Array".to_owned())?
        }))
    }

    pub fn triangles(self, indices: &[u32]) -> Self {
        Self(self.0.triangles(indices))
    }

    pub fn primitives(self, are_polylines: bool, indices: &[u32], counts: &[u32]) -> Result<Self> {
        Ok(Self(arguments::with_primitives(self.0, are_polylines, indices, counts)?))
    }

    pub fn attribute(
        self,
        domain: &str,
        name: &str,
        size: usize,
        values: &JsValue,
    ) -> Result<Self> {
        let (builder, domain) = (self.0, arguments::domain(domain)?);
        let texts = || {
            values.dyn_ref::<Array>()?.iter().map(|it| it.as_string()).collect::<Option<Vec<_>>>()
        };
        Ok(Self(if let Some(values) = values.dyn_ref::<Float32Array>() {
            builder.flat_attribute(domain, name, size, &values.to_vec())
        } else if let Some(values) = values.dyn_ref::<Int32Array>() {
            builder.flat_attribute(domain, name, size, &values.to_vec())
        } else if let Some(values) = values.dyn_ref::<Uint32Array>() {
            builder.flat_attribute(domain, name, size, &values.to_vec())
        } else if let Some(values) = values.dyn_ref::<Uint8Array>() {
            let flags = Vec::from_iter(values.to_vec().into_iter().map(|it| it != 0));
            builder.flat_attribute(domain, name, size, &flags)
        } else if let Some(texts) = texts().filter(|_| size == 1) {
            builder.text_attribute(domain, name, texts)
        } else {
            Err(format!(
                "attribute {name:?} must be a Float32Array, an Int32Array, a Uint32Array, a \
                 Uint8Array of booleans, or one string for each element"
            ))?
        }))
    }
}

/// What is bound to one input.
#[wasm_bindgen]
#[derive(Default)]
pub struct Items(pub(crate) Vec<Item>);

#[wasm_bindgen]
impl Items {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, draft: Draft, is_standard: bool, tags: Vec<String>) -> Result<()> {
        let builder = if is_standard { draft.0.standard_attributes() } else { draft.0 };
        self.0.push(Item::from(builder.build()?).with_tags(tags));
        Ok(())
    }
}

#[wasm_bindgen]
pub struct Image(pub(crate) pcg_engine::Image);

#[wasm_bindgen]
impl Image {
    #[wasm_bindgen(constructor)]
    pub fn new(width: usize, height: usize, samples: &JsValue) -> Result<Self> {
        Ok(Self(if let Some(samples) = samples.dyn_ref::<Float32Array>() {
            pcg_engine::Image::from_f32(width, height, samples.to_vec())?
        } else if let Some(samples) = samples.dyn_ref::<Uint16Array>() {
            pcg_engine::Image::from_u16(width, height, samples.to_vec())?
        } else if let Some(samples) = samples.dyn_ref::<Uint8Array>() {
            pcg_engine::Image::from_u8(width, height, samples.to_vec())?
        } else if let Some(samples) = samples.dyn_ref::<Uint8ClampedArray>() {
            pcg_engine::Image::from_u8(width, height, samples.to_vec())?
        } else {
            Err("an image's data must be a Uint8Array, a Uint16Array or a Float32Array".to_owned())?
        }))
    }
}
