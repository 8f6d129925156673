//! Where on a map a GeoTIFF says that it lies.

use std::collections::BTreeMap;

use glam::DAffine2;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Digest;
use crate::map::{Crs, MapOrigin};

#[derive(Clone, Default)]
pub(crate) struct Georeference {
    /// From a column and row, with the first pixel's centre at 0, to the map. Or why the file's
    /// account of that cannot be used. A file may state a reference system and no place in it.
    pub to_map: Option<Result<DAffine2, String>>,
    /// The scale and offset that make heights of its samples.
    pub heights: Option<[f64; 2]>,
    pub keys: GeoKeys,
    /// Those of the bands that name one.
    pub units: BTreeMap<usize, Unit>,
}

/// What GDAL calls a band's unit type.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unit {
    pub name: String,
    /// Nothing unless it is a length that is known.
    pub metres: Option<f64>,
}

impl Unit {
    /// The metres in it, where the reference system has heights in `usual`. A plain foot is the
    /// system's own, of the two that there are.
    pub fn metres_given(&self, usual: f64) -> f64 {
        self.metres.filter(|it| (it / usual - 1.0).abs() > 1e-5).unwrap_or(usual)
    }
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

    /// What each says, if their coordinates or their heights mean different things.
    pub(super) fn difference(&self, other: &Self) -> Option<[String; 2]> {
        if (&self.keys, self.heights, &self.units) == (&other.keys, other.heights, &other.units) {
            return None;
        }
        let systems = [self.crs(), other.crs()];
        let is_same = match &systems {
            [Ok(Some(own)), Ok(Some(other))] => own.is_same(other),
            [Ok(None), Ok(None)] => true,
            _ => self.keys == other.keys,
        };
        if !is_same {
            return Some(systems.map(|system| match system {
                Ok(Some(system)) => format!("is in {system}"),
                Ok(None) => "states no reference system".into(),
                Err(error) => format!("has a reference system that cannot be read ({error})"),
            }));
        }
        let heights = [self, other].map(Self::heights_in_metres);
        let describe =
            |[scale, offset]: [f64; 2]| format!("has heights in {scale} m from {offset} m");
        (heights[0] != heights[1]).then(|| heights.map(describe))
    }

    /// The scale and offset that make metres of the first band, wherever the origin is.
    fn heights_in_metres(&self) -> [f64; 2] {
        let stated = self.crs().ok().flatten();
        let placement = MapOrigin::new(0.0, 0.0).and_then(|it| it.placement(stated.as_ref()));
        let usual = placement.map_or(1.0, |it| it.height_scale());
        let unit = self.units.get(&0).map_or(usual, |it| it.metres_given(usual));
        self.heights.unwrap_or([1.0, 0.0]).map(|it| it * unit)
    }

    /// A digest of pixels that covers their place too.
    pub fn mixed_into(&self, digest: Digest) -> Digest {
        let (mut hasher, GeoKeys { directory, doubles, ascii }) = (Xxh3Default::new(), &self.keys);
        let to_map = self.to_map.as_ref().map(|it| it.as_ref().map(DAffine2::to_cols_array).ok());
        let place = format!("{to_map:?} {:?} {directory:?} {doubles:?} {ascii}", self.heights);
        hasher.update(&digest.0.to_le_bytes());
        hasher.update(place.as_bytes());
        for (band, unit) in &self.units {
            hasher.update(format!(" {band} {}", unit.name).as_bytes());
        }
        Digest(hasher.digest128())
    }
}
