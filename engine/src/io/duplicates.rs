//! Instances that a file could not tell apart.
//!
//! A spawner does not look for them, as its ids may be on a GPU.

use crate::{Batch, Cooked, Id, Item, Warning};

/// A warning for each output in which instances of one asset share an id. Those of different assets may
/// be parts of one thing.
pub(crate) fn duplicate_ids(cooked: &Cooked) -> impl Iterator<Item = Warning> {
    cooked.drawn().filter_map(|(name, items)| {
        let mut batches = items.iter().filter_map(Item::as_instances).flatten();
        let (asset, id) = batches.find_map(|batch| Some((batch.asset_id(), repeated(batch)?)))?;
        let cause = format!("output {name:?}: several instances of {asset:?} have the id {id}");
        let fix =
            "make copies with repeatPoints, or give each branch an assignId with its own seed";
        Some(Warning::new("duplicate-id", cause, fix).about(name))
    })
}

/// The least id that occurs twice.
fn repeated(batch: &Batch) -> Option<Id> {
    let mut ids: Vec<_> = batch.ids()?.collect();
    ids.sort_unstable();
    ids.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}
