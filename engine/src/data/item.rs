//! One thing on a pin.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use pcg_kernels::Charge;

use super::part::Indices;
use super::{Batch, Digest, Geometry, InstanceTree, native};
use crate::map::MapInput;

/// A value item's content.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number.
    Number(f64),
    /// A list of numbers.
    Numbers(Vec<f64>),
    /// Text.
    Text(String),
    /// True or false.
    Bool(bool),
}

/// What an [`Item`] holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ItemKind {
    /// Points, and perhaps primitives over them.
    Geometry(Geometry),
    /// A plain value.
    Value(Value),
    /// Instance transforms, one batch for each asset.
    Instances(Vec<Batch>),
}

/// An immutable geometry, value or set of instances, with its tags. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Item(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    kind: ItemKind,
    tags: Vec<String>,
    revision: u64,
    content_key: OnceLock<Digest>,
    charge: Charge,
    indices: Indices,
    /// One for each batch, once it has been searched.
    trees: OnceLock<Box<[InstanceTree]>>,
}

impl Item {
    /// Repeated tags are dropped.
    pub(crate) fn new(kind: ItemKind, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        static REVISIONS: AtomicU64 = AtomicU64::new(0);
        let mut seen = rustc_hash::FxHashSet::default();
        let tags = tags.into_iter().map(Into::into).filter(|tag: &String| seen.insert(tag.clone()));
        let revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        Self(Arc::new(Inner {
            kind,
            tags: tags.collect(),
            revision,
            charge: Charge::default(),
            indices: Indices::default(),
            trees: OnceLock::new(),
            content_key: OnceLock::new(),
        }))
    }

    /// A new item with the same content, and these tags after its own.
    #[must_use]
    pub fn with_tags(&self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let tags = self.tags().iter().cloned().chain(tags.into_iter().map(Into::into));
        Self::new(self.kind().clone(), tags)
    }

    /// What it holds.
    pub fn kind(&self) -> &ItemKind {
        &self.0.kind
    }

    /// Its tags, without repeats, in the order they were added.
    pub fn tags(&self) -> &[String] {
        &self.0.tags
    }

    /// The geometry, if it holds one.
    pub fn as_geometry(&self) -> Option<&Geometry> {
        if let ItemKind::Geometry(geometry) = self.kind() { Some(geometry) } else { None }
    }

    pub(crate) fn map_input(&self) -> Option<&MapInput> {
        self.as_geometry()?.map_input()
    }

    /// The value, if it holds one.
    pub fn as_value(&self) -> Option<&Value> {
        if let ItemKind::Value(value) = self.kind() { Some(value) } else { None }
    }

    /// The batches, if it holds instances.
    pub fn as_instances(&self) -> Option<&[Batch]> {
        if let ItemKind::Instances(batches) = self.kind() { Some(batches) } else { None }
    }

    /// Covers all about it that can change what is cooked from it.
    pub(crate) fn content_key(&self) -> Digest {
        *self.0.content_key.get_or_init(|| native::key(self))
    }

    /// Its batches, if it holds instances, each with the tree that finds them.
    pub(crate) fn searchable(&self) -> impl Iterator<Item = (&Batch, &InstanceTree)> {
        let batches = self.as_instances().unwrap_or_default();
        batches
            .iter()
            .zip(self.0.trees.get_or_init(|| batches.iter().map(InstanceTree::new).collect()))
    }

    pub(super) fn own_charge(&self) -> &Charge {
        &self.0.charge
    }

    pub(super) fn indices(&self) -> &Indices {
        &self.0.indices
    }

    /// Fresh for each new item and kept when one is passed on. Caches key on it, never on data.
    pub(crate) fn revision(&self) -> u64 {
        self.0.revision
    }
}

impl From<ItemKind> for Item {
    fn from(kind: ItemKind) -> Self {
        Self::new(kind, None::<String>)
    }
}

impl From<Geometry> for Item {
    fn from(geometry: Geometry) -> Self {
        ItemKind::Geometry(geometry).into()
    }
}

#[doc(hidden)]
impl From<pcg_kernels::geometry::Geometry> for Item {
    fn from(geometry: pcg_kernels::geometry::Geometry) -> Self {
        Geometry::new(geometry).into()
    }
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        ItemKind::Value(value).into()
    }
}
