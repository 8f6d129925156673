//! Values that graphs find by a key and share, for as long as any of them holds one.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) struct Shared<K, V>(Mutex<FxHashMap<K, Weak<V>>>);

impl<K: Eq + Hash, V> Shared<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.lock().get(key)?.upgrade()
    }

    /// The value that is already shared under this key, or else this one.
    pub fn share(&self, key: K, value: Arc<V>) -> Arc<V> {
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|_, value| value.strong_count() > 0);
        }
        let slot = all.entry(key).or_default();
        let shared = slot.upgrade().unwrap_or_else(|| Arc::clone(&value));
        *slot = Arc::downgrade(&shared);
        shared
    }
}
