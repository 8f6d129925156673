//! How large an item is, for the limits and the memory budget.

use glam::Mat4;
use pcg_kernels::geometry::{Census, Domain};
use pcg_kernels::{Exec, Result};

use super::{Batch, Geometry, Item, ItemKind, Value};

/// An item's own allocations, and its places in the lists that hold it.
const ITEM_OVERHEAD: usize = 256;

impl Item {
    /// Puts it on the budget of `exec` until it is dropped, unless it is there already.
    pub(crate) fn charge(&self, exec: &Exec) -> Result<()> {
        self.own_charge().set(exec, || {
            let content = match self.kind() {
                ItemKind::Geometry(geometry) => geometry.charge(exec)?,
                ItemKind::Value(value) => value.bytes(),
                ItemKind::Instances(batches) => {
                    batches.iter().map(|batch| batch.charge(exec)).sum::<Result<_>>()?
                }
            };
            Ok(self.overhead() + content)
        })
    }

    /// Adds whatever of it the census has not met.
    pub(crate) fn count(&self, census: &mut Census) {
        if !census.add(std::ptr::from_ref(self.kind()), self.overhead()) {
            return;
        }
        match self.kind() {
            ItemKind::Geometry(geometry) => geometry.count(census),
            ItemKind::Value(value) => census.bytes += value.bytes(),
            ItemKind::Instances(batches) => batches.iter().for_each(|batch| batch.count(census)),
        }
    }

    fn overhead(&self) -> usize {
        let tags = self.tags().iter().map(|tag| size_of::<String>() + tag.len());
        ITEM_OVERHEAD + tags.sum::<usize>()
    }

    /// Its elements and its bytes, as the limits of one node count them. Nothing counts as less than
    /// one element, and what is shared counts in full.
    pub(crate) fn size(&self) -> [usize; 2] {
        let [elements, bytes] = match self.kind() {
            ItemKind::Geometry(geometry) => {
                let counts = Domain::ALL.map(|domain| geometry.attributes(domain).len());
                [counts.into_iter().max().unwrap_or(0), geometry.planar().value_bytes()]
            }
            ItemKind::Value(value) => [1, value.bytes()],
            ItemKind::Instances(batches) => {
                [Batch::len, Batch::value_bytes].map(|size| batches.iter().map(size).sum())
            }
        };
        [elements.max(1), bytes]
    }
}

impl Geometry {
    fn count(&self, census: &mut Census) {
        census.geometry(self.planar());
        if let Some(positions) = self.precise_positions() {
            census.add(positions.as_ptr(), size_of_val(positions));
        }
    }
}

impl Value {
    fn bytes(&self) -> usize {
        match self {
            Self::Numbers(numbers) => size_of_val(&numbers[..]),
            Self::Text(text) => text.len(),
            Self::Number(_) | Self::Bool(_) => 0,
        }
    }
}

impl Batch {
    /// Charges what it may share, and returns the bytes of the rest.
    fn charge(&self, exec: &Exec) -> Result<usize> {
        let transforms = self.transforms.charge(exec, 16 * self.len())?;
        let attributes = self.pose.charge(exec)? + self.channels.charge(exec)?;
        Ok(size_of::<Self>() + self.asset_id.len() + transforms + attributes)
    }

    fn count(&self, census: &mut Census) {
        census.bytes += size_of::<Self>() + self.asset_id.len();
        census.plane(&self.transforms, 16 * self.len());
        census.attributes(&self.pose);
        census.attributes(&self.channels);
        self.mesh.iter().for_each(|mesh| mesh.count(census));
    }

    fn value_bytes(&self) -> usize {
        self.len() * size_of::<Mat4>() + self.pose.value_bytes() + self.channels.value_bytes()
    }
}
