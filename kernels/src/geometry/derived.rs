//! What is worked out from a geometry once, and kept with it.

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock};

use crate::Result;

/// A source that is searched in more ways than this forgets the oldest.
const MOST_KEPT: usize = 32;

type Kept = Arc<dyn Any + Send + Sync>;
type Entry = (Box<dyn Any + Send + Sync>, Kept);

/// Indices over some immutable data, each under a key. Every cell, loop round and recook that is
/// handed the same data finds them again, and they go when it does. A copy starts with none.
#[derive(Debug, Default)]
pub struct Derived(RwLock<Vec<Entry>>);

impl Clone for Derived {
    fn clone(&self) -> Self {
        Self::default()
    }
}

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
        let find = |all: &[Entry], key: &K| {
            let is_it = |(own, kept): &&Entry| own.downcast_ref() == Some(key) && kept.is::<T>();
            Arc::clone(&all.iter().find(is_it)?.1).downcast().ok()
        };
        if let Some(kept) = find(&self.0.read().unwrap_or_else(PoisonError::into_inner), &key) {
            return Ok(kept);
        }
        let made = Arc::new(make()?);
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(first) = find(&all, &key) {
            return Ok(first);
        }
        if all.len() == MOST_KEPT {
            all.remove(0);
        }
        all.push((Box::new(key), Arc::clone(&made) as Kept));
        Ok(made)
    }

    /// Whether this has been called before with an equal key.
    pub fn recurs(&self, key: impl PartialEq + Send + Sync + 'static) -> bool {
        let mut is_new = false;
        _ = self.get(key, || {
            is_new = true;
            Ok(())
        });
        !is_new
    }

    /// The standard library's lock, so that what holds one stays unwind-safe.
    pub(super) fn clear(&mut self) {
        *self = Self::default();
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
