//! A payload with a name and a content hash.

use std::sync::{Arc, OnceLock};

use pcg_kernels::hash::{combine, string};
use smol_str::SmolStr;

use crate::graph::{Loader, Payload, Purpose};
use crate::json::{self, Layout};
use crate::param::Edition;
use crate::{Graph, ParamSchema, Pin, Registry, Result};

/// A small graph that a wrapper node can name instead of writing it out. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Primitive {
    name: SmolStr,
    hash: SmolStr,
    /// Those of the later editions, worked out when a `ref` first pins another than `hash`.
    later_hashes: Arc<OnceLock<Vec<SmolStr>>>,
    pub(crate) payload: Arc<Payload>,
}

impl Primitive {
    pub(crate) fn read(registry: &Registry, name: &str, payload: &str) -> Result<Self> {
        let read = || {
            let payload = json::read(payload, |json| Loader::new(registry).payload(json, None))?;
            let hash = content_hash(&payload, Edition::First)?;
            Ok(Self {
                name: name.into(),
                hash,
                later_hashes: Arc::default(),
                payload: Arc::new(payload),
            })
        };
        read().map_err(|error: crate::Error| error.within(format_args!("primitive {name:?}")))
    }

    /// The name that a `ref` gives.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content hash, with which a `ref` can pin this version. The hash that a later pcg-ts
    /// gives it, with the defaults of the params that were added since, is accepted too.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// Whether this is its hash in any edition.
    pub(crate) fn has_hash(&self, pinned: &str) -> bool {
        let hashes = || {
            let editions = [Edition::Second, Edition::Third].into_iter();
            editions.filter_map(|edition| content_hash(&self.payload, edition).ok()).collect()
        };
        self.hash == pinned || self.later_hashes.get_or_init(hashes).iter().any(|it| it == pinned)
    }

    /// The description in its body's `meta`, or nothing.
    pub fn description(&self) -> &str {
        self.body().meta().and_then(|meta| meta.description.as_deref()).unwrap_or_default()
    }

    /// The wrapper that runs it: `subgraph`, `forEach` or `repeatUntil`.
    pub fn type_name(&self) -> &'static str {
        self.payload.wrapper.name()
    }

    /// The input pins of a node that names it.
    pub fn inputs(&self) -> &[Pin] {
        &self.payload.input_pins
    }

    /// The output pins of a node that names it. A `repeatUntil`'s own two come last.
    pub fn outputs(&self) -> &[Pin] {
        &self.payload.output_pins
    }

    /// The params of a node that names it. A `repeatUntil`'s own two come last.
    pub fn params(&self) -> &[ParamSchema] {
        &self.payload.schemas
    }

    /// The graph inside it.
    pub fn body(&self) -> &Graph {
        &self.payload.body
    }

    /// Its payload in canonical form, as a wrapper's `subgraph` key would hold it.
    pub fn to_json(&self) -> Result<String> {
        Ok(self.payload.json(Purpose::Save)?.print(Layout::Indented) + "\n")
    }
}

fn content_hash(payload: &Payload, edition: Edition) -> Result<SmolStr> {
    let text = payload.json(Purpose::Hash(edition))?.print(Layout::Sorted);
    let units: Vec<u32> = text.encode_utf16().map(u32::from).collect();
    let [low, high] = ["pcg-ts/subgraph-hash/lo", "pcg-ts/subgraph-hash/hi"].map(|salt| {
        let pairs = units.chunks(2).map(|pair| pair[0] << 16 | pair.get(1).unwrap_or(&0));
        pairs
            .fold(combine(&[string(salt), units.len() as u32]), |hash, pair| combine(&[hash, pair]))
    });
    Ok(format!("{low:08x}{high:08x}").into())
}
