//! What is worked out from a geometry once, and kept with it.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Result;

/// A source that is searched in more ways than this forgets the oldest.
const MOST_KEPT: usize = 8;

type Kept = Arc<dyn Any + Send + Sync>;

/// Indices over some immutable data, each under a key. Every cell, loop round and recook that is
/// handed the same data finds them again, and they go when it does.
#[derive(Debug, Default)]
pub struct Derived(Mutex<Vec<(Box<dyn Any + Send + Sync>, Kept)>>);

impl Derived {
    /// The `T` that is kept under `key`, which must hold all else that `make` depends on.
    ///
    /// Making one is parallel work, so no lock is held meanwhile. Threads that ask at once may each
    /// make one, and all get the first.
    pub fn get<K, T>(&self, key: K, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>>
    where
        K: PartialEq + Send + Sync + 'static,
        T: Send + Sync + 'static,
    {
        let find = |all: &[(Box<dyn Any + Send + Sync>, Kept)], key: &K| {
            let mut under = all.iter().filter(|(own, _)| own.downcast_ref() == Some(key));
            under.find_map(|(_, kept)| Arc::clone(kept).downcast().ok())
        };
        if let Some(kept) = find(&self.0.lock(), &key) {
            return Ok(kept);
        }
        let (made, mut all) = (Arc::new(make()?), self.0.lock());
        if let Some(first) = find(&all, &key) {
            return Ok(first);
        }
        if all.len() == MOST_KEPT {
            all.remove(0);
        }
        all.push((Box::new(key), Arc::clone(&made) as Kept));
        Ok(made)
    }

    pub(super) fn clear(&mut self) {
        self.0.get_mut().clear();
    }
}

#[cfg(test)]
mod tests {
    use crate::geometry::{Attributes, Geometry};

    #[test]
    fn a_geometry_keeps_what_was_derived_until_it_is_changed_or_copied() {
        let mut geometry = Geometry::cloud(Attributes::standard(3));
        let derive = |geometry: &Geometry, key: u8, value: u32| {
            *geometry.derived().get(key, || Ok(value)).unwrap()
        };
        assert_eq!([derive(&geometry, 0, 1), derive(&geometry, 0, 2)], [1, 1]);
        assert_eq!([derive(&geometry, 1, 3), derive(&geometry.clone(), 0, 4)], [3, 4]);
        geometry.points_mut();
        assert_eq!(derive(&geometry, 0, 5), 5);
    }
}
