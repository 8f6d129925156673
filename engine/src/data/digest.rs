//! One fingerprint for all the bytes of a cook.

use std::fmt;

use glam::DVec3;
use pcg_kernels::geometry::{Attributes, Column, Domain, Type};
use pcg_kernels::hash::bits;
use pcg_scheduler::FloatMode;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Item, ItemKind, Value};

/// A 128-bit fingerprint of cooked outputs, shown as 32 hex digits.
///
/// It covers names, tags, shapes, values and topology, but not how they are stored, and all NaNs
/// count as one. It detects accidents, not forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) u128);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// A double's bits, with one NaN for all.
pub(crate) fn canonical_bits(number: f64) -> u64 {
    if number.is_nan() { 0x7FF8 << 48 } else { number.to_bits() }
}

/// Users keep digests, so what goes in, and in what order, is fixed.
pub(crate) fn digest<'a>(outputs: impl ExactSizeIterator<Item = (&'a str, &'a [Item])>) -> Digest {
    digest_at(DVec3::ZERO, outputs)
}

/// The same, of outputs that are measured from `origin`. An origin of zero adds nothing.
pub(crate) fn digest_at<'a>(
    origin: DVec3,
    outputs: impl ExactSizeIterator<Item = (&'a str, &'a [Item])>,
) -> Digest {
    let _mode = FloatMode::standard();
    let mut hasher = Hasher(Xxh3Default::new());
    hasher.origin(origin);
    hasher.list(outputs, |hasher, (name, items)| {
        hasher.text(name);
        hasher.list(items.iter(), Hasher::item);
    });
    Digest(hasher.0.digest128())
}

struct Hasher(Xxh3Default);

impl Hasher {
    fn item(&mut self, item: &Item) {
        self.list(item.tags().iter(), |hasher, tag| hasher.text(tag));
        self.origin(item.origin().unwrap_or_default());
        match item.kind() {
            ItemKind::Value(value) => self.value(value),
            ItemKind::Geometry(geometry) => {
                self.text("geometry");
                Domain::ALL
                    .into_iter()
                    .for_each(|domain| self.attributes(&geometry.planar()[domain]));
                for list in [
                    geometry.vertex_points(),
                    geometry.primitive_starts(),
                    geometry.primitive_counts(),
                ] {
                    self.words(list.iter().copied());
                }
            }
            ItemKind::Instances(batches) => {
                self.text("instances");
                self.list(batches.iter(), |hasher, batch| {
                    hasher.text(batch.asset_id());
                    hasher.attributes(&batch.channels);
                    hasher.words(bytemuck::cast_slice(batch.transforms()).iter().map(|&x| bits(x)));
                });
            }
        }
    }

    fn origin(&mut self, origin: DVec3) {
        if origin != DVec3::ZERO {
            self.text("origin");
            origin.to_array().into_iter().for_each(|part| self.count(part.to_bits()));
        }
    }

    fn value(&mut self, value: &Value) {
        let number = |hasher: &mut Self, &x: &f64| hasher.count(canonical_bits(x));
        match value {
            Value::Number(x) => {
                self.text("number");
                number(self, x);
            }
            Value::Numbers(list) => {
                self.text("numbers");
                self.list(list.iter(), number);
            }
            Value::Text(text) => ["text", text].into_iter().for_each(|text| self.text(text)),
            Value::Bool(flag) => self.text(if *flag { "true" } else { "false" }),
        }
    }

    fn attributes(&mut self, attributes: &Attributes) {
        self.count(attributes.len() as u64);
        self.list(attributes.columns().iter(), |hasher, column| {
            hasher.column(column, attributes.len())
        });
    }

    fn column(&mut self, column: &Column, len: usize) {
        self.text(column.name());
        self.text(if column.is_ids() { "id" } else { column.ty().name() });
        self.list(column.planes().iter().enumerate(), |hasher, (component, plane)| {
            let plane = plane.words();
            let words = (0..len).map(|element| plane.get(element));
            match column.ty() {
                Type::String => {
                    (0..len).for_each(|element| hasher.text(column.text(element, component)))
                }
                Type::F32 => hasher.words(words.map(|word| bits(f32::from_bits(word)))),
                _ => hasher.words(words),
            }
        });
    }

    fn words(&mut self, mut words: impl ExactSizeIterator<Item = u32>) {
        let mut bytes = [[0; 4]; 1024];
        while let len @ 1.. = words.len().min(bytes.len()) {
            bytes[..len]
                .iter_mut()
                .zip(&mut words)
                .for_each(|(bytes, word)| *bytes = word.to_le_bytes());
            self.0.update(bytes[..len].as_flattened());
        }
    }

    fn list<T>(&mut self, entries: impl ExactSizeIterator<Item = T>, entry: impl Fn(&mut Self, T)) {
        self.count(entries.len() as u64);
        entries.for_each(|each| entry(self, each));
    }

    fn text(&mut self, text: &str) {
        self.count(text.len() as u64);
        self.0.update(text.as_bytes());
    }

    fn count(&mut self, count: u64) {
        self.0.update(&count.to_le_bytes());
    }
}
