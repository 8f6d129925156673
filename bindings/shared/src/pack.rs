//! Files that the host has handed over.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_engine::io::Importer;

/// Files by their paths, in place of a disk. Clones share them, and see those that are added later.
#[derive(Clone, Default)]
pub struct Pack(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    files: HashMap<String, Arc<[u8]>>,
    last_missing: Option<String>,
}

impl Pack {
    /// Adds or replaces a file. Names in its path may be parted by either slash.
    pub fn insert(&self, path: &str, bytes: &[u8]) {
        let names = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "."));
        self.0.lock().files.insert(Vec::from_iter(names).join("/"), bytes.into());
    }

    /// The same importer, but it reads these files.
    pub fn serve(&self, importer: Importer) -> Importer {
        let pack = self.clone();
        importer.files(move |path| {
            let mut contents = pack.0.lock();
            contents.files.get(path).cloned().ok_or_else(|| {
                contents.last_missing = Some(path.to_owned());
                io::Error::new(io::ErrorKind::NotFound, "it is not among the files that were given")
            })
        })
    }

    /// The last path that was asked for in vain, once. A host that fetches files tries again with it.
    pub fn take_missing(&self) -> Option<String> {
        self.0.lock().last_missing.take()
    }
}
