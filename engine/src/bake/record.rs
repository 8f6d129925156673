//! What a manifest says of one cell.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec3;
use pcg_kernels::geometry::{Attributes, Domain, Type};
use pcg_kernels::isa::Isa;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::lineage::Lineage;
use super::names::belongs_to_cell;
use crate::file::open_regular;
use crate::io::{Pixels, SharedFile};
use crate::{Cooked, Digest, ItemKind};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub level: String,
    pub coord: Vec<i64>,
    /// On the axes that the level cuts, or along its path.
    pub bounds: Option<Span<Vec<f64>>>,
    #[serde(flatten)]
    pub content: Content,
    /// In a tileset, the box in the world around what it draws, its instances' models included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Span<[f64; 3]>>,
    pub files: Vec<Stored>,
    /// The models and textures that it refers to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<Stored>,
    /// See [`Header::key`](super::header::Header::key).
    pub key: String,
    /// A bake of another part of the region has left it as it was.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outdated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub footprint: Option<Lineage>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Span<T> {
    pub min: T,
    pub max: T,
}

/// What a cell's outputs hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Content {
    /// What its positions are offsets from, unless that is zero.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f64; 3]>,
    /// Around the finite positions of its points and instances, in the world.
    pub extent: Option<Span<[f64; 3]>>,
    pub points: u64,
    pub primitives: u64,
    pub instances: u64,
    /// The instances of each asset.
    pub assets: BTreeMap<String, u64>,
}

/// One file of a cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stored {
    /// From the bake's folder, with `/`.
    pub path: String,
    pub bytes: u64,
    pub xxh128: String,
    /// The id that it is the model of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asset: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raster: Option<Measure>,
}

/// What an image shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Measure {
    /// Its place among the header's rasters.
    pub index: usize,
    size: [usize; 2],
    /// Where its first and its last pixel lie, in the bake's axes.
    corners: [[f64; 3]; 2],
    /// The least and the greatest.
    pub values: [f64; 2],
}

impl Measure {
    pub fn of(index: usize, pixels: &Pixels) -> Self {
        Self { index, size: pixels.size(), corners: pixels.corners(), values: pixels.values }
    }
}

impl Record {
    /// Whether it names only files that its cell could have.
    pub fn is_confined(&self) -> bool {
        self.files.iter().all(|file| belongs_to_cell(&file.path, &self.level, &self.coord))
            && self.shared.iter().all(|file| SharedFile::fits(&file.path, &file.xxh128))
    }

    pub fn names(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.path == path)
    }

    /// One line of JSON, without its end.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record's maps have text keys")
    }
}

impl Span<[f64; 3]> {
    /// The least box around both.
    pub fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self {
            min: [0, 1, 2].map(|axis| a.min[axis].min(b.min[axis])),
            max: [0, 1, 2].map(|axis| a.max[axis].max(b.max[axis])),
        })
    }
}

impl Content {
    pub fn of(cooked: &Cooked) -> Self {
        let mut content = Self::default();
        for item in cooked.drawn().flat_map(|(_, items)| items) {
            match item.kind() {
                ItemKind::Geometry(geometry) => {
                    content.points += geometry.points().len() as u64;
                    content.primitives += geometry.primitives().len() as u64;
                    let extent = extent(&geometry.planar()[Domain::Point]);
                    content.extent = Span::union(content.extent, extent);
                }
                ItemKind::Instances(batches) => {
                    for batch in batches {
                        let len = batch.len() as u64;
                        content.instances += len;
                        *content.assets.entry(batch.asset_id().to_owned()).or_default() += len;
                        content.extent = Span::union(content.extent, extent(&batch.pose));
                    }
                }
                ItemKind::Value(_) => {}
            }
        }
        content.origin = Some(cooked.origin()).filter(|&origin| origin != [0.0; 3]);
        let in_world = |corner| (cooked.origin + DVec3::from(corner)).to_array();
        content.extent =
            content.extent.map(|it| Span { min: in_world(it.min), max: in_world(it.max) });
        content
    }
}

fn extent(points: &Attributes) -> Option<Span<[f64; 3]>> {
    let is_position =
        |it: &&pcg_kernels::geometry::Column| it.name() == "P" && it.ty() == Type::F32;
    let positions = points.columns().iter().find(is_position).filter(|_| !points.is_empty())?;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let words = positions.planes().get(axis)?.words();
        words.dense().map_or_else(|| range(&[words.get(0)]), range)
    });
    let ranges = [x?, y?, z?];
    Some(Span { min: ranges.map(|[min, _]| min), max: ranges.map(|[_, max]| max) })
}

/// The least and greatest of some floats' bits. As ordered integers, the loop vectorises.
fn range(floats: &[u32]) -> Option<[f64; 2]> {
    let ordered = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    let (min, max) = Isa::best().run(
        #[inline(always)]
        || {
            let (mut min, mut max) = (i32::MAX, i32::MIN);
            for &bits in floats {
                let (is_finite, rank) = (bits & 0x7F80_0000 != 0x7F80_0000, ordered(bits as i32));
                min = min.min(if is_finite { rank } else { i32::MAX });
                max = max.max(if is_finite { rank } else { i32::MIN });
            }
            (min, max)
        },
    );
    // Adding zero drops the sign of −0, whose order among floats varies by platform.
    (min <= max).then(|| [min, max].map(|it| f64::from(f32::from_bits(ordered(it) as u32)) + 0.0))
}

impl Stored {
    pub fn of(path: String, bytes: &[u8]) -> Self {
        let xxh128 = Digest(xxh3_128(bytes)).to_string();
        Self { path, bytes: bytes.len() as u64, xxh128, asset: None, raster: None }
    }

    pub fn of_shared(SharedFile { path, asset, bytes, digest }: &SharedFile) -> Self {
        let (bytes, xxh128) = (bytes.len() as u64, digest.to_string());
        Self { path: path.clone(), bytes, xxh128, asset: asset.clone(), raster: None }
    }

    /// Whether the file is there, with these very bytes.
    pub fn is_intact(&self, folder: &Path) -> bool {
        let (path, mut hasher) = (folder.join(&self.path), Xxh3Default::new());
        let fits = path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == self.bytes);
        let reader = |file| std::io::BufReader::with_capacity(64 << 10, file);
        fits && open_regular(&path)
            .is_ok_and(|it| std::io::copy(&mut reader(it), &mut hasher).is_ok())
            && Digest(hasher.digest128()).to_string() == self.xxh128
    }
}
