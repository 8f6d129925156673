//! Taking instances out of a cook's outputs.

use pcg_kernels::Exec;

use super::Cooked;
use crate::{Batch, Id, Item, ItemKind, Result};

impl Cooked {
    /// The same outputs without the instances whose ids `is_removed` picks.
    ///
    /// Batches that lose nothing are shared, and one that loses everything is left out. Geometry
    /// stays as it is, even if its points have those ids.
    pub fn without(&self, is_removed: impl Fn(Id) -> bool) -> Result<Self> {
        Ok(self.without_in(&Exec::inline(), &is_removed)?.unwrap_or_else(|| self.clone()))
    }

    /// [`without`](Self::without), on the budget of `exec`. It is `None` if nothing is removed.
    pub(crate) fn without_in(
        &self,
        exec: &Exec,
        is_removed: &dyn Fn(Id) -> bool,
    ) -> Result<Option<Self>> {
        let mut edited = None;
        for (output, (_, items)) in self.outputs.iter().enumerate() {
            for (place, item) in items.iter().enumerate() {
                let batches = item.as_instances().unwrap_or_default();
                let survivors = Vec::from_iter(batches.iter().map(|it| survivors(it, is_removed)));
                if survivors.iter().all(Option::is_none) {
                    continue;
                }
                let rest = batches.iter().zip(survivors).filter_map(|(batch, kept)| match kept {
                    None => Some(Ok(batch.clone())),
                    Some(kept) => (!kept.is_empty()).then(|| Ok(batch.subset(exec, &kept)?)),
                });
                let item =
                    Item::new(ItemKind::Instances(rest.collect::<Result<_>>()?), item.tags());
                item.charge(exec)?;
                edited.get_or_insert_with(|| self.clone()).outputs[output].1[place] = item;
            }
        }
        Ok(edited)
    }
}

/// The instances that stay, unless they all do.
fn survivors(batch: &Batch, is_removed: &dyn Fn(Id) -> bool) -> Option<Vec<u32>> {
    let mut ids = batch.ids()?.zip(0..);
    let (_, first) = ids.find(|&(id, _)| is_removed(id))?;
    let later = ids.filter(|&(id, _)| !is_removed(id)).map(|(_, index)| index);
    Some((0..first).chain(later).collect())
}
