//! The JSON dump: every output, losslessly.

use std::io::{self, BufWriter, Write};

use pcg_kernels::geometry::{Domain, Type};
use pcg_scheduler::FloatMode;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Attribute, Attributes, Batch, Cooked, Item, ItemKind, Value};

impl Cooked {
    /// Writes every output as JSON, losslessly. `docs/files.md` gives the format.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let _mode = FloatMode::standard();
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, &Dumped(self))?;
        out.write_all(b"\n")?;
        out.flush()
    }
}

/// An array that is streamed from an iterator.
struct List<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// An object that is streamed from an iterator.
struct Map<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize
    for Map<F>
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

/// Something in the form that the dump gives it.
struct Dumped<T>(T);

/// JSON has no NaN or infinities, so they are strings.
fn float<S: Serializer>(
    serializer: S,
    value: impl Serialize + Into<f64> + Copy,
) -> Result<S::Ok, S::Error> {
    match value.into() {
        finite if finite.is_finite() => value.serialize(serializer),
        other => serializer.serialize_str(&crate::json::number_text(other)),
    }
}

impl Serialize for Dumped<f32> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        float(serializer, self.0)
    }
}

impl Serialize for Dumped<f64> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        float(serializer, self.0)
    }
}

impl Serialize for Dumped<&Cooked> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut dump = serializer.serialize_map(None)?;
        if self.0.origin() != [0.0; 3] {
            dump.serialize_entry("origin", &self.0.origin())?;
        }
        let outputs =
            || self.0.outputs().map(|(name, items)| (name, List(move || items.iter().map(Dumped))));
        dump.serialize_entry("outputs", &Map(outputs))?;
        dump.end()
    }
}

impl Serialize for Dumped<&Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Number(x) => float(serializer, *x),
            Value::Numbers(list) => serializer.collect_seq(list.iter().copied().map(Dumped)),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
        }
    }
}

impl Serialize for Dumped<&Item> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut item = serializer.serialize_map(None)?;
        let kind = match self.0.kind() {
            ItemKind::Geometry(_) => "geometry",
            ItemKind::Value(_) => "value",
            ItemKind::Instances(_) => "instances",
        };
        item.serialize_entry("kind", kind)?;
        item.serialize_entry("tags", self.0.tags())?;
        match self.0.kind() {
            ItemKind::Value(value) => item.serialize_entry("value", &Dumped(value))?,
            ItemKind::Instances(batches) => {
                item.serialize_entry("batches", &List(|| batches.iter().map(Dumped)))?
            }
            ItemKind::Geometry(geometry) => {
                let domains = || {
                    Domain::ALL
                        .into_iter()
                        .map(|domain| (domain.name(), geometry.attributes(domain)))
                };
                item.serialize_entry(
                    "counts",
                    &Map(|| domains().map(|(name, attributes)| (name, attributes.len()))),
                )?;
                item.serialize_entry(
                    "attrs",
                    &Map(|| domains().map(|(name, attributes)| (name, Dumped(attributes)))),
                )?;
                let topology = [
                    ("vertexToPoint", geometry.vertex_points()),
                    ("primVertexStart", geometry.primitive_starts()),
                    ("primVertexCount", geometry.primitive_counts()),
                ];
                item.serialize_entry("topology", &Map(|| topology))?;
            }
        }
        item.end()
    }
}

impl Serialize for Dumped<&Batch> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries: &[f32] = bytemuck::cast_slice(self.0.transforms());
        let mut batch = serializer.serialize_map(None)?;
        batch.serialize_entry("assetId", self.0.asset_id())?;
        batch.serialize_entry("count", &self.0.len())?;
        batch.serialize_entry("transforms", &List(|| entries.iter().copied().map(Dumped)))?;
        batch.serialize_entry("channels", &Dumped(self.0.channels()))?;
        batch.end()
    }
}

impl Serialize for Dumped<Attributes<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.all().map(Dumped))
    }
}

impl Serialize for Dumped<Attribute<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (attribute, stored) = (self.0, self.0.column());
        let planes: Vec<_> = stored.planes().iter().map(|plane| plane.words()).collect();
        let words = || {
            (0..attribute.len())
                .flat_map(|element| planes.iter().map(move |plane| plane.get(element)))
        };
        let mut column = serializer.serialize_map(None)?;
        column.serialize_entry("name", attribute.name())?;
        if stored.is_ids() {
            let ids = || (0..attribute.len()).filter_map(|it| Some(attribute.id(it)?.to_string()));
            column.serialize_entry("type", "id")?;
            column.serialize_entry("tupleSize", &1)?;
            column.serialize_entry("data", &List(ids))?;
            return column.end();
        }
        column.serialize_entry("type", attribute.ty().name())?;
        column.serialize_entry("tupleSize", &attribute.tuple_size())?;
        match (attribute.ty(), stored.strings()) {
            (_, Some(table)) => {
                column.serialize_entry("data", &List(|| words().map(|number| table.get(number))))?
            }
            (Type::F32, _) => {
                column.serialize_entry("data", &List(|| words().map(f32::from_bits).map(Dumped)))?
            }
            (Type::I32, _) => {
                column.serialize_entry("data", &List(|| words().map(u32::cast_signed)))?
            }
            _ => column.serialize_entry("data", &List(words))?,
        }
        column.end()
    }
}
