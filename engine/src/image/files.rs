//! Image files: each is hashed when first named, and decoded when first sampled.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::Mutex;
use pcg_kernels::Exec;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::format::Format;
use super::{Decoding, Raster, RawSize, Sidecar};
use crate::file::{FileSource, OpenFile, Stamp, cannot_read};
use crate::{Digest, Error, Result};

/// The pixels of one file's bytes, for each way in which they have been decoded.
///
/// Decoding is serial, so a thread that waits on this lock never keeps the decoder from finishing.
type Decoded = Mutex<FxHashMap<Decoding, Arc<Raster>>>;

/// The files that one graph and its clones have read.
#[derive(Default)]
pub(crate) struct ImageFiles {
    source: FileSource,
    entries: Mutex<FxHashMap<(PathBuf, RawSize), Entry>>,
}

#[derive(Clone)]
struct Entry {
    stamp: Option<Stamp>,
    digest: Digest,
    decoded: Arc<Decoded>,
    sidecar: Option<Sidecar>,
    /// What a callback gave to be hashed, until it is decoded.
    kept: Arc<Mutex<Option<OpenFile>>>,
}

impl ImageFiles {
    pub fn new(source: FileSource) -> Self {
        Self { source, entries: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.lock().is_empty()
    }

    pub fn digest(&self, path: PathBuf, size: RawSize) -> Result<Digest> {
        Ok(self.entry(path, size)?.digest)
    }

    pub fn sidecar(&self, path: PathBuf, size: RawSize) -> Option<Sidecar> {
        self.entry(path, size).ok()?.sidecar
    }

    pub fn raster(&self, path: PathBuf, decoding: Decoding, exec: &Exec) -> Result<Arc<Raster>> {
        let (entry, decoding) = (self.entry(path.clone(), decoding.raw_size)?, decoding.of(&path));
        let mut decoded = entry.decoded.lock();
        let kept = entry.kept.lock().take();
        if let Some(raster) = decoded.get(&decoding) {
            return Ok(Arc::clone(raster));
        }
        let file = kept.map_or_else(|| self.reopen(&path, decoding.raw_size, entry.digest), Ok);
        let raster = file.and_then(|file| decode(file, decoding, exec));
        let raster = raster.map_err(|error| error.in_file(&path))?;
        Ok(Arc::clone(decoded.entry(decoding).or_insert(Arc::new(raster))))
    }

    /// Other graphs share what is decoded under this digest, so a callback is held to its bytes.
    fn reopen(&self, path: &Path, size: RawSize, digest: Digest) -> Result<OpenFile> {
        let file = self.source.open(path)?;
        if !self.source.is_disk() && hash(&file, size)? != digest {
            return Err(Error::invalid(
                "the host gave other bytes for it than before; load the graph or world again",
            ));
        }
        Ok(file)
    }

    /// Looks again at files that may have changed. Those whose bytes have not keep their pixels.
    pub fn refresh(&self) {
        self.entries.lock().retain(|(path, size), entry| {
            let now = Stamp::of(path);
            entry.sidecar = Sidecar::beside(&self.source, path);
            (now.is_some() && now == entry.stamp)
                || Entry::read(&self.source, path, *size).map(|fresh| *entry = fresh).is_ok()
        });
    }

    fn entry(&self, path: PathBuf, size: RawSize) -> Result<Entry> {
        let (mut entries, key) = (self.entries.lock(), (path, size));
        if let Some(entry) = entries.get(&key) {
            return Ok(entry.clone());
        }
        let entry = Entry::read(&self.source, &key.0, size).map_err(|it| it.in_file(&key.0))?;
        entries.insert(key, entry.clone());
        Ok(entry)
    }
}

impl Entry {
    fn read(source: &FileSource, path: &Path, size: RawSize) -> Result<Self> {
        let file = source.open(path)?;
        let (stamp, digest) = (file.stamp, hash(&file, size)?);
        let kept = Arc::new(Mutex::new(Some(file).filter(|_| !source.is_disk())));
        let sidecar = Sidecar::beside(source, path);
        Ok(Self { stamp, digest, decoded: shared(digest), sidecar, kept })
    }
}

fn hash(file: &OpenFile, size: RawSize) -> Result<Digest> {
    let mut file = BufReader::new(file.at(0).map_err(cannot_read)?);
    let format = Format::of(file.fill_buf().map_err(cannot_read)?);
    let mut hasher = Xxh3::with_seed(format.map_or(0, Format::revision));
    hasher.update(size.map(u64::to_le_bytes).as_flattened());
    std::io::copy(&mut file, &mut hasher).map_err(cannot_read)?;
    Ok(Digest(hasher.digest128()))
}

/// Graphs that read the same bytes, as the levels of a world do, share one set of pixels.
fn shared(digest: Digest) -> Arc<Decoded> {
    static IN_USE: LazyLock<Mutex<FxHashMap<Digest, Weak<Decoded>>>> =
        LazyLock::new(Mutex::default);
    let mut in_use = IN_USE.lock();
    in_use.retain(|_, decoded| decoded.strong_count() > 0);
    let slot = in_use.entry(digest).or_default();
    let decoded = slot.upgrade().unwrap_or_default();
    *slot = Arc::downgrade(&decoded);
    decoded
}

#[cfg(feature = "io")]
use super::decode::decode;

#[cfg(not(feature = "io"))]
fn decode(_: OpenFile, _: Decoding, _: &Exec) -> Result<Raster> {
    Err(Error::invalid(
        "reading images needs the cargo feature \"io\"; or supply the pixels with Graph::set_image",
    ))
}

#[cfg(all(test, feature = "io"))]
mod tests {
    use std::num::NonZeroUsize;

    use pcg_scheduler::{Cancel, Pool, Workers};

    use super::*;

    #[test]
    fn graphs_that_read_the_same_bytes_share_one_decode() {
        let folder = tempfile::tempdir().unwrap();
        let (graphs, names) = ([ImageFiles::default(), ImageFiles::default()], ["a.r16", "b.r16"]);
        let [first, second] = [0, 1].map(|it| {
            std::fs::write(folder.path().join(names[it]), [7, 9]).unwrap();
            let decoding = Decoding { raw_size: [1, 1], ..Decoding::default() };
            graphs[it].raster(folder.path().join(names[it]), decoding, &Exec::inline()).unwrap()
        });
        assert!(Arc::ptr_eq(&first, &second));
    }

    #[test]
    fn only_a_format_whose_reading_was_corrected_has_another_digest_than_its_bytes() {
        let folder = tempfile::tempdir().unwrap();
        for (start, is_corrected) in [(b"\x89PNG", false), (b"II*\0", true), (b"v/1\x01", true)] {
            let path = folder.path().join("image");
            std::fs::write(&path, start).unwrap();
            let plain = xxhash_rust::xxh3::xxh3_128(&[&[0; 16], &start[..]].concat());
            assert_eq!(
                ImageFiles::default().digest(path, [0, 0]).unwrap().0 != plain,
                is_corrected
            );
        }
    }

    #[test]
    fn a_cancelled_decode_stops_and_is_not_remembered() {
        let folder = tempfile::tempdir().unwrap();
        let (files, path) = (ImageFiles::default(), folder.path().join("a.r8"));
        std::fs::write(&path, [3]).unwrap();
        let (pool, cancel) = (Pool::new(NonZeroUsize::MIN), Cancel::new());
        cancel.cancel();
        let cancelled = Exec { workers: Workers::new(&pool, &cancel), ..Exec::inline() };
        let decoding = Decoding { raw_size: [1, 1], ..Decoding::default() };
        let kind = |exec| files.raster(path.clone(), decoding, exec).err().map(|it| it.kind());
        assert_eq!(kind(&cancelled), Some(crate::ErrorKind::Cancelled));
        assert_eq!(kind(&Exec::inline()), None);
    }
}
