//! A cook as plain objects, in the shapes of `js/results.ts`. Every array is a copy with its own buffer.

use js_sys::{Array, BigUint64Array, Float32Array, Int32Array, JSON, Object, Reflect, Uint32Array};
use pcg_bindings::{columns, report};
use pcg_engine::io::{Mode, Model, Part};
use pcg_engine::{Attribute, AttributeType, Attributes, Batch, Component, Cooked, Domain};
use pcg_engine::{Geometry, Item, ItemKind, NodeReport, Scalar, Value};
use wasm_bindgen::prelude::*;

use crate::errors::Result;

/// What takes time to work out, and so is given only if asked for.
#[derive(Clone, Copy)]
pub struct Extras {
    pub meshes: bool,
    pub digest: bool,
}

pub fn object<const N: usize>(members: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    members.iter().for_each(|(key, value)| _ = Reflect::set(&object, &(*key).into(), value));
    object
}

pub fn list<T: Into<JsValue>>(entries: impl IntoIterator<Item = T>) -> JsValue {
    Array::from_iter(entries.into_iter().map(Into::into)).into()
}

pub fn parsed(json: serde_json::Value) -> JsValue {
    JSON::parse(&json.to_string()).unwrap_or_default()
}

fn try_list(entries: impl Iterator<Item = Result<Object>>) -> Result<JsValue> {
    entries.collect::<Result<Vec<_>>>().map(list)
}

pub fn cooked(cooked: &Cooked, extras: Extras) -> Result<Object> {
    let scene = extras.meshes.then(|| cooked.scene()).transpose()?;
    let output = |(name, items): (&str, &[Item])| {
        let is_drawn = scene.clone().is_some_and(|mut all| all.any(|(drawn, _)| drawn == name));
        let items = try_list(items.iter().map(|it| item(it, is_drawn)))?;
        Ok(object([("name", name.into()), ("drawn", is_drawn.into()), ("items", items)]))
    };
    Ok(object([
        ("outputs", try_list(cooked.outputs().map(output))?),
        ("origin", list(cooked.origin())),
        ("warnings", parsed(report::warnings(cooked.warnings()))),
        ("nodesCooked", cooked.nodes_cooked().into()),
        ("nodesCached", cooked.nodes_cached().into()),
        ("digest", extras.digest.then(|| cooked.digest().to_string()).into()),
    ]))
}

pub fn node(node: &NodeReport) -> Object {
    object([
        ("id", node.id().into()),
        ("type", node.type_name().into()),
        ("cached", node.is_cached().into()),
        ("milliseconds", (node.elapsed().as_secs_f64() * 1e3).into()),
    ])
}

fn item(item: &Item, is_drawn: bool) -> Result<Object> {
    let (kind, content) = match item.kind() {
        ItemKind::Geometry(it) => ("geometry", geometry(it, is_drawn)?.into()),
        ItemKind::Instances(all) => {
            ("instances", try_list(all.iter().map(|it| batch(it, is_drawn)))?)
        }
        ItemKind::Value(Value::Number(number)) => ("value", (*number).into()),
        ItemKind::Value(Value::Numbers(numbers)) => ("value", list(numbers.iter().copied())),
        ItemKind::Value(Value::Text(text)) => ("value", text.into()),
        ItemKind::Value(Value::Bool(flag)) => ("value", (*flag).into()),
        other => Err(format!("this package cannot give {other:?}"))?,
    };
    Ok(object([("kind", kind.into()), (kind, content), ("tags", list(item.tags()))]))
}

fn geometry(geometry: &Geometry, is_drawn: bool) -> Result<Object> {
    let table = |domain| attributes(geometry.attributes(domain)).map(JsValue::from);
    let has_mesh = is_drawn && !geometry.primitive_counts().is_empty();
    Ok(object([
        ("points", table(Domain::Point)?),
        ("vertices", table(Domain::Vertex)?),
        ("primitives", table(Domain::Primitive)?),
        ("detail", table(Domain::Detail)?),
        ("vertexPoints", Uint32Array::from(geometry.vertex_points()).into()),
        ("primitiveStarts", Uint32Array::from(geometry.primitive_starts()).into()),
        ("primitiveCounts", Uint32Array::from(geometry.primitive_counts()).into()),
        ("mesh", mesh(has_mesh.then_some(geometry))?),
    ]))
}

fn batch(batch: &Batch, is_drawn: bool) -> Result<Object> {
    Ok(object([
        ("assetId", batch.asset_id().into()),
        ("count", batch.len().into()),
        ("transforms", floats(batch.transform_arrays())),
        ("channels", attributes(batch.channels())?.into()),
        ("mesh", mesh(batch.mesh().filter(|_| is_drawn))?),
    ]))
}

fn attributes(table: Attributes) -> Result<Object> {
    let ids = table.ids().map(|ids| BigUint64Array::from(&*Vec::from_iter(ids.map(u64::from))));
    Ok(object([
        ("count", table.len().into()),
        ("attributes", try_list(table.all().map(attribute))?),
        ("ids", ids.into()),
    ]))
}

fn attribute(attribute: Attribute) -> Result<Object> {
    fn each<T: Scalar + Into<JsValue>>(
        attribute: Attribute,
        array: fn(&[T]) -> JsValue,
    ) -> Result<JsValue> {
        let one = |component| match attribute.component::<T>(component)? {
            Component::Slice(values) => Ok(array(values)),
            Component::Uniform(value) => Ok(value.into()),
        };
        (0..attribute.tuple_size()).map(one).collect::<Result<Vec<_>>>().map(list)
    }
    let mut texts = JsValue::UNDEFINED;
    let components = match attribute.ty() {
        AttributeType::F32 => each::<f32>(attribute, |it| Float32Array::from(it).into())?,
        AttributeType::I32 => each::<i32>(attribute, |it| Int32Array::from(it).into())?,
        AttributeType::String => {
            let (table, places) = columns::texts(attribute);
            texts = list(table);
            let width = attribute.tuple_size();
            let plane = |k| Vec::from_iter(places.iter().copied().skip(k).step_by(width));
            list((0..width).map(|k| Uint32Array::from(&*plane(k))))
        }
        _ => each::<u32>(attribute, |it| Uint32Array::from(it).into())?,
    };
    Ok(object([
        ("name", attribute.name().into()),
        ("type", attribute.ty().name().into()),
        ("components", components),
        ("texts", texts),
    ]))
}

fn mesh(geometry: Option<&Geometry>) -> Result<JsValue> {
    let model = geometry.map(Model::from_geometry).transpose()?;
    Ok(model.map_or(JsValue::UNDEFINED, |it| list(it.parts().iter().map(part))))
}

/// The shape that stands for an asset with no mesh.
#[wasm_bindgen]
pub fn placeholder(asset_id: &str) -> JsValue {
    list(Model::placeholder(asset_id).parts().iter().map(part))
}

fn part(part: &Part) -> Object {
    let mode = match part.mode() {
        Mode::Triangles => "triangles",
        Mode::Lines => "lines",
        _ => "points",
    };
    object([
        ("mode", mode.into()),
        ("positions", floats(part.position_arrays())),
        ("normals", floats(part.normal_arrays())),
        ("uvs", floats(part.uv_arrays())),
        ("colors", floats(part.color_arrays())),
        ("indices", Uint32Array::from(part.indices()).into()),
        ("baseColor", list(part.base_color().to_array())),
    ])
}

fn floats<const N: usize>(tuples: &[[f32; N]]) -> JsValue {
    Float32Array::from(tuples.as_flattened()).into()
}
