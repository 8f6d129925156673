//! A cooked item, as a JSON summary and as one line of text.

use pcg_engine::{Attribute, Attributes, Batch, Domain, Geometry, Item, ItemKind};
use serde_json::{Map, Value, json};

use super::statistics::{Statistics, Values};
use super::{compact, count, one_line, sparse, statistic};

pub fn summary(item: &Item) -> Value {
    let mut tags = item.tags().to_vec();
    tags.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    match item.kind() {
        ItemKind::Geometry(geometry) => {
            json!({ "kind": "geometry", "tags": tags, "geometry": geometry_summary(geometry) })
        }
        ItemKind::Instances(batches) => json!({
            "kind": "instances", "tags": tags, "residency": "cpu",
            "batches": Value::from_iter(batches.iter().map(batch_summary)),
            "instances": batches.iter().map(Batch::len).sum::<usize>(),
        }),
        _ => json!({ "kind": "value", "tags": tags, "value": value(item) }),
    }
}

pub fn line(item: &Item) -> String {
    match item.kind() {
        ItemKind::Geometry(geometry) => format!("geometry   {}", geometry_line(geometry)),
        ItemKind::Instances(batches) => {
            let instances = count(batches.iter().map(Batch::len).sum(), "instance");
            let listed = or_none(batches.iter().map(batch_line).collect());
            format!("instances  {instances} in {} (cpu) — {listed}", count(batches.len(), "batch"))
        }
        _ => format!("value      {}", compact(&value(item))),
    }
}

/// Names and shapes, as in `P(f32x3), density(f32)`.
pub fn attribute_list(attributes: Attributes) -> String {
    let shape = |it: Attribute| match it.tuple_size() {
        1 => format!("{}({})", it.name(), it.ty()),
        size => format!("{}({}x{size})", it.name(), it.ty()),
    };
    or_none(attributes.all().map(shape).collect())
}

/// One statistic for each component, as in `0.5,0,1`.
pub fn components(numbers: &[f64]) -> String {
    numbers.iter().map(|&x| statistic(x)).collect::<Vec<_>>().join(",")
}

pub fn or_none(parts: Vec<String>) -> String {
    if parts.is_empty() { "(none)".to_owned() } else { one_line(&parts.join(", ")).into_owned() }
}

fn value(item: &Item) -> Value {
    use pcg_engine::Value::{Bool, Number, Numbers, Text};
    match item.as_value() {
        Some(Number(x)) => json!(x),
        Some(Numbers(numbers)) => json!(numbers),
        Some(Text(text)) => json!(text),
        Some(Bool(flag)) => json!(flag),
        _ => Value::Null,
    }
}

struct Bounds {
    min: Vec<f64>,
    max: Vec<f64>,
    excluded: Option<usize>,
}

impl Bounds {
    fn of(geometry: &Geometry) -> Option<Self> {
        let Values::Numbers { spread, non_finite } =
            Statistics::of(geometry.points().get("P").ok()?).values
        else {
            return None;
        };
        let (spread, excluded) = (spread?, (non_finite > 0).then_some(non_finite));
        Some(Self { min: spread.min.get(..3)?.into(), max: spread.max.get(..3)?.into(), excluded })
    }
}

fn sizes(geometry: &Geometry) -> [usize; 3] {
    [Domain::Point, Domain::Vertex, Domain::Primitive].map(|it| geometry.attributes(it).len())
}

fn geometry_summary(geometry: &Geometry) -> Value {
    let ([points, vertices, primitives], bounds) = (sizes(geometry), Bounds::of(geometry));
    let domains = Domain::ALL.map(|domain| {
        let attributes = geometry.attributes(domain);
        let attrs = Value::from_iter(attributes.all().map(|it| Statistics::of(it).json()));
        json!({ "domain": domain.name(), "count": attributes.len(), "attrs": attrs })
    });
    sparse(json!({
        "points": points, "vertices": vertices, "primitives": primitives, "domains": domains,
        "bounds": bounds.as_ref().map(|bounds| json!({ "min": bounds.min, "max": bounds.max })),
        "boundsExcluded": bounds.and_then(|bounds| bounds.excluded),
        "primTypes": primitive_types(geometry),
    }))
}

fn primitive_types(geometry: &Geometry) -> Option<Map<String, Value>> {
    let types = geometry.attributes(Domain::Primitive).get("primtype").ok()?;
    let mut counts = indexmap::IndexMap::<_, usize>::new();
    for primitive in 0..types.len() {
        *counts.entry(types.text(primitive, 0)?).or_default() += 1;
    }
    let members = counts.iter().map(|(&name, &count)| (name.to_owned(), count.into()));
    (!counts.is_empty()).then(|| members.collect())
}

fn geometry_line(geometry: &Geometry) -> String {
    let [points, vertices, primitives] = sizes(geometry);
    let mut line = format!("points {points}  vertices {vertices}  primitives {primitives}");
    if let Some(Bounds { min, max, excluded }) = Bounds::of(geometry) {
        line += &format!("  bounds {} .. {}", components(&min), components(&max));
        line.extend(excluded.map(|it| format!(" ({} excluded)", count(it, "non-finite value"))));
    }
    format!("{line}  point attrs: {}", attribute_list(geometry.points()))
}

fn batch_summary(batch: &Batch) -> Value {
    let channels = batch.channels().all().map(|it| {
        let size = if batch.is_empty() { 0 } else { it.tuple_size() };
        json!({ "name": it.name(), "type": it.ty().name(), "itemSize": size })
    });
    json!({ "assetId": batch.asset_id(), "count": batch.len(), "channels": Value::from_iter(channels) })
}

fn batch_line(batch: &Batch) -> String {
    let line = format!("{} x{}", batch.asset_id(), batch.len());
    match batch.channels().all().len() {
        0 => line,
        _ => format!("{line} [{}]", attribute_list(batch.channels())),
    }
}
