//! Image files and sets of them: each is hashed when first named, and opened when first sampled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::Exec;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::content::Content;
use super::decode::{Header, decode};
use super::mosaic::{Mosaic, TileFile};
use super::shared::Shared;
use super::{Decoding, Georeference, Picture, RawSize, Sidecar};
use crate::file::{FileSource, Matches, Numbers, OpenFile, Pattern, Stamp, cannot_read};
use crate::{Digest, Error, Result};

/// A file whose pixels take more than this is decoded in blocks, if its format allows.
const MOST_WHOLE_FILE_BYTES: u64 = 256 << 20;

/// The files that one graph and its clones have read.
#[derive(Default)]
pub(crate) struct ImageFiles {
    source: FileSource,
    entries: Mutex<FxHashMap<(PathBuf, RawSize), Arc<Entry>>>,
}

/// What one path names.
struct Entry {
    digest: Digest,
    /// The one file, or the first of a set.
    lead: Hashed,
    set: Option<Set>,
    sidecar: Option<Sidecar>,
    /// What a callback gave to be hashed, until it is decoded.
    kept: Mutex<Option<OpenFile>>,
    /// Opening is serial, so a thread that waits on this lock never keeps it from finishing.
    opened: Arc<Mutex<FxHashMap<Decoding, Picture>>>,
}

struct Set {
    matches: Matches,
    tiles: BTreeMap<Numbers, Hashed>,
}

#[derive(Clone)]
struct Hashed {
    path: PathBuf,
    stamp: Option<Stamp>,
    content: Arc<Content>,
}

impl ImageFiles {
    pub fn new(source: FileSource) -> Self {
        Self { source, entries: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.lock().is_empty()
    }

    pub fn digest(&self, path: PathBuf, size: RawSize) -> Result<Digest> {
        Ok(self.entry(path, size, &Exec::inline())?.digest)
    }

    pub fn sidecar(&self, path: PathBuf, size: RawSize) -> Option<Sidecar> {
        self.entry(path, size, &Exec::inline()).ok()?.sidecar
    }

    /// What the header of a file, or of the first in a set, says of its place. No pixel is decoded.
    pub fn georeference(&self, path: PathBuf, size: RawSize) -> Result<Option<Arc<Georeference>>> {
        let (exec, decoding) = (Exec::inline(), Decoding { raw_size: size, ..Decoding::default() });
        let entry = self.entry(path, size, &exec)?;
        let Hashed { path, content, .. } = &entry.lead;
        let read = || {
            let kept = entry.kept.lock().as_ref().map(|file| file.at(0).map_err(cannot_read));
            let file = kept.unwrap_or_else(|| self.source.open(path))?;
            let len = file.len;
            // A file that is no image is refused by its node, with the params that it needs.
            let header = Header::read(file, len, decoding.of(path), &exec).ok();
            Ok(header.and_then(|header| header.specimen.declared.georeference))
        };
        content.georeference.get().cloned().map_or_else(
            || read().map(|found| content.georeference.get_or_init(|| found).clone()),
            Ok,
        )
    }

    pub fn picture(&self, path: PathBuf, decoding: Decoding, exec: &Exec) -> Result<Picture> {
        let (entry, decoding) =
            (self.entry(path.clone(), decoding.raw_size, exec)?, decoding.of(&path));
        let mut opened = entry.opened.lock();
        if let Some(picture) = opened.get(&decoding) {
            return Ok(picture.clone());
        }
        let picture = match &entry.set {
            Some(set) => self.open_set(set, entry.digest, decoding, exec),
            None => self.open_file(&entry, decoding.of_one_file(), exec),
        };
        let picture = picture.map_err(|error| error.in_file(&path))?;
        Ok(opened.entry(decoding).or_insert(picture).clone())
    }

    fn open_set(
        &self,
        set: &Set,
        digest: Digest,
        decoding: Decoding,
        exec: &Exec,
    ) -> Result<Picture> {
        let mut tiles = BTreeMap::new();
        for (&numbers, tile) in &set.tiles {
            tiles.insert(numbers, self.tile_file(tile, None, decoding.of_one_file(), exec)?);
        }
        let Matches { first, last, .. } = set.matches;
        Ok(Picture::Paged(Mosaic::of_set(tiles, [first, last], digest, decoding, exec)?.into()))
    }

    fn open_file(&self, entry: &Entry, decoding: Decoding, exec: &Exec) -> Result<Picture> {
        let mut decoded = entry.lead.content.decoded.lock();
        let kept = entry.kept.lock().take();
        if let Some(raster) = decoded.get(&decoding) {
            return Ok(Picture::Whole(Arc::clone(raster)));
        }
        let file = kept.map_or_else(|| self.reopen(&entry.lead, decoding.raw_size, exec), Ok)?;
        let from_start = || file.at(0).map_err(cannot_read);
        let header = Header::read(from_start()?, file.len, decoding, exec)?;
        if header.specimen.bytes_at(header.size) > MOST_WHOLE_FILE_BYTES
            && header.block_size() != header.size
        {
            // A callback may take long to give a file, which is then not asked for block by block.
            let kept = Some(file).filter(|_| !self.source.is_disk());
            let tile = self.tile_file(&entry.lead, kept, decoding, exec)?;
            return Ok(Picture::Paged(Mosaic::of_file(tile)?.into()));
        }
        let raster = Arc::new(decode(from_start()?, decoding, exec)?);
        Ok(Picture::Whole(Arc::clone(decoded.entry(decoding).or_insert(raster))))
    }

    fn tile_file(
        &self,
        Hashed { path, content, .. }: &Hashed,
        kept: Option<OpenFile>,
        decoding: Decoding,
        exec: &Exec,
    ) -> Result<TileFile> {
        TileFile::open(&self.source, path, content, kept, decoding, exec)
    }

    /// Other graphs share what is decoded under this digest, so a callback is held to its bytes.
    fn reopen(&self, hashed: &Hashed, size: RawSize, exec: &Exec) -> Result<OpenFile> {
        let file = self.source.open(&hashed.path)?;
        if !self.source.is_disk() && Content::of(&file, size, exec)?.digest != hashed.content.digest
        {
            return Err(Error::invalid(
                "the host gave other bytes for it than before; load the graph or world again",
            ));
        }
        Ok(file)
    }

    /// Looks again at files that may have changed. Those whose bytes have not keep their pixels.
    pub fn refresh(&self) {
        self.entries.lock().retain(|(path, size), entry| {
            let fresh = self.read(path, *size, Some(entry), &Exec::inline());
            fresh.map(|fresh| *entry = Arc::new(fresh)).is_ok()
        });
    }

    fn entry(&self, path: PathBuf, size: RawSize, exec: &Exec) -> Result<Arc<Entry>> {
        let (mut entries, key) = (self.entries.lock(), (path, size));
        if let Some(entry) = entries.get(&key) {
            return Ok(Arc::clone(entry));
        }
        let entry = self.read(&key.0, size, None, exec).map_err(|it| it.in_file(&key.0))?;
        Ok(Arc::clone(entries.entry(key).or_insert(Arc::new(entry))))
    }

    /// It takes from an `earlier` entry whatever has not changed.
    fn read(
        &self,
        path: &Path,
        size: RawSize,
        earlier: Option<&Entry>,
        exec: &Exec,
    ) -> Result<Entry> {
        let pattern = Pattern::of(&self.source, path);
        let set = pattern.map(|it| self.read_set(&it, size, exec)).transpose()?;
        let untouched = earlier.map(|it| &it.lead).filter(|lead| {
            lead.path == path && lead.stamp.is_some() && lead.stamp == Stamp::of(path)
        });
        let (lead, kept) = match set.as_ref().and_then(|it| it.tiles.values().next()).or(untouched)
        {
            Some(lead) => (lead.clone(), None),
            None => {
                let file = self.source.open(path)?;
                let lead = self.hash(path, &file, size, file.len > MOST_WHOLE_FILE_BYTES, exec)?;
                (lead, Some(file).filter(|_| !self.source.is_disk()))
            }
        };
        let digest = set.as_ref().map_or(lead.content.digest, Set::digest);
        // What is open reads its tiles by their paths, which the digest leaves out.
        let paths = |set: &Option<Set>| set.as_ref().map(|it| it.matches.files.clone());
        let same = earlier.filter(|it| it.digest == digest && paths(&it.set) == paths(&set));
        let opened = same.map(|it| Arc::clone(&it.opened)).unwrap_or_default();
        let beside = |file: &Hashed| Sidecar::beside(&self.source, &file.path);
        let sidecar = match &set {
            Some(set) => set.tiles.values().filter_map(beside).min(),
            None => beside(&lead),
        };
        Ok(Entry { digest, lead, set, sidecar, kept: kept.into(), opened })
    }

    fn read_set(&self, pattern: &Pattern, size: RawSize, exec: &Exec) -> Result<Set> {
        let (matches, mut tiles) = (pattern.matches(&self.source)?, BTreeMap::new());
        for (&numbers, path) in &matches.files {
            let tile = self.source.open(path).and_then(|it| self.hash(path, &it, size, true, exec));
            tiles.insert(numbers, tile.map_err(|error| error.in_file(path))?);
        }
        Ok(Set { matches, tiles })
    }

    /// What `is_costly` is not hashed again for another level, or for a world that is loaded anew,
    /// while its length and time stay the same.
    fn hash(
        &self,
        path: &Path,
        file: &OpenFile,
        size: RawSize,
        is_costly: bool,
        exec: &Exec,
    ) -> Result<Hashed> {
        static HASHED: Shared<(PathBuf, Stamp, RawSize), Content> = Shared::new();
        let stamp = file.stamp;
        let key = stamp
            .filter(|_| is_costly)
            .and_then(|it| Some((self.source.anchored(path).ok()?, it, size)));
        let known = key.as_ref().and_then(|key| HASHED.get(key));
        let content = known.map_or_else(|| Content::of(file, size, exec), Ok)?;
        if let Some(key) = key {
            HASHED.share(key, Arc::clone(&content));
        }
        Ok(Hashed { path: path.to_owned(), stamp, content })
    }
}

impl Set {
    fn digest(&self) -> Digest {
        let (mut hasher, Matches { first, last, .. }) = (Xxh3Default::new(), &self.matches);
        let tiles = self.tiles.iter().map(|(numbers, tile)| (numbers, tile.content.digest.0));
        for (numbers, digest) in [(first, 0), (last, 0)].into_iter().chain(tiles) {
            hasher.update(numbers.map(i32::to_le_bytes).as_flattened());
            hasher.update(&digest.to_le_bytes());
        }
        Digest(hasher.digest128())
    }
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
            graphs[it].picture(folder.path().join(names[it]), decoding, &Exec::inline()).unwrap()
        });
        assert!(first.is(&second));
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
        let kind = |exec| files.picture(path.clone(), decoding, exec).err().map(|it| it.kind());
        assert_eq!(kind(&cancelled), Some(crate::ErrorKind::Cancelled));
        assert_eq!(kind(&Exec::inline()), None);
    }
}
