//! Where on a map a GeoTIFF says that it lies.

use glam::DAffine2;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Digest;
use crate::map::Crs;

#[derive(Clone, Default)]
pub(crate) struct Georeference {
    /// From a column and row, with the first pixel's centre at 0, to the map. Or why the file's
    /// account of that cannot be used. A file may state a reference system and no place in it.
    pub to_map: Option<Result<DAffine2, String>>,
    /// The scale and offset that make heights of its samples.
    pub heights: Option<[f64; 2]>,
    pub keys: GeoKeys,
}

/// The three tags that state a reference system.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GeoKeys {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    pub ascii: String,
}

impl GeoKeys {
    /// The value of a key that the directory itself holds.
    pub(super) fn short(&self, key: u16) -> Option<u16> {
        let mut entries = self.directory.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }
}

impl Georeference {
    /// The reference system that it states, if any.
    pub fn crs(&self) -> crate::Result<Option<Crs>> {
        let GeoKeys { directory, doubles, ascii } = &self.keys;
        if directory.is_empty() { Ok(None) } else { Crs::from_geo_keys(directory, doubles, ascii) }
    }

    /// A digest of pixels that covers their place too.
    pub fn mixed_into(&self, digest: Digest) -> Digest {
        let (mut hasher, GeoKeys { directory, doubles, ascii }) = (Xxh3Default::new(), &self.keys);
        let to_map = self.to_map.as_ref().map(|it| it.as_ref().map(DAffine2::to_cols_array).ok());
        let place = format!("{to_map:?} {:?} {directory:?} {doubles:?} {ascii}", self.heights);
        hasher.update(&digest.0.to_le_bytes());
        hasher.update(place.as_bytes());
        Digest(hasher.digest128())
    }
}
