//! Which bake a manifest is of, and the keys that tie its cells to that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::block::{Block, Place};
use super::layout::Layout;
use super::names::{level_folder, stem};
use super::options::Options;
use super::record::Record;
use super::root;
use crate::ceilings::BAKED_CELLS;
use crate::io::Format;
use crate::map::Site;
use crate::world::{Blueprint, CellMode};
use crate::{Digest, Error, Result};

pub(super) const GENERATOR: &str = "pcg bake";
pub(super) const FORMAT_VERSION: u64 = 1;

/// All but the cells. It says which bake this is, and every shard of that bake has the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    generator: String,
    format_version: u64,
    engine_version: String,
    pub format: String,
    #[serde(default, skip_serializing_if = "is_zero")]
    revision: u32,
    plain_nodes: bool,
    #[serde(flatten)]
    pub options: Options,
    /// Where the world is on Earth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub map: Option<Site>,
    /// The name of the file that opens the whole bake.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// A digest of each asset's model.
    models: BTreeMap<String, String>,
    pub levels: Vec<LevelHeader>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LevelHeader {
    pub name: String,
    cell_mode: String,
    pub cell_size: Option<f64>,
    /// The level that it shows in more detail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replaces: Option<String>,
    /// In a tileset, how far away it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generation_radius: Option<f64>,
    key: String,
    pub blocks: Vec<Block>,
}

impl Header {
    pub fn new(blueprint: &Blueprint, blocks: &[Vec<Block>], layout: &Layout) -> Result<Self> {
        let Layout { format, ref exporter, has_tileset, .. } = *layout;
        let mut levels: Vec<LevelHeader> = Vec::new();
        for ((level, key), blocks) in
            blueprint.levels().iter().zip(blueprint.fingerprints()?).zip(blocks)
        {
            let folder = level_folder(level.name());
            if let Some(twin) = levels.iter().find(|it| level_folder(&it.name) == folder) {
                let fault = format!("it would share a folder with {:?}; rename one", twin.name);
                return Err(level.blame(Error::invalid(fault)));
            }
            // Cells that lie under a reserved name are out of date.
            let key = match folder == stem(level.name()) {
                true => key,
                false => Digest(xxh3_128(format!("{key} {folder}").as_bytes())),
            };
            // What a level writes is nothing to those that read it, so its fingerprint leaves that out.
            let baked: Vec<_> = level.baked_outputs().collect();
            let key = match baked.len() == level.outputs().len() {
                true => key,
                false => Digest(xxh3_128(format!("{key} {baked:?}").as_bytes())),
            };
            levels.push(LevelHeader {
                name: level.name().to_owned(),
                cell_mode: format!("{:?}", level.mode()).to_lowercase(),
                cell_size: (level.mode() != CellMode::Unbounded).then(|| level.cell_size()),
                replaces: level.replaces().map(str::to_owned),
                generation_radius: level.generation_radius().filter(|_| has_tileset),
                key: key.to_string(),
                blocks: blocks.clone(),
            });
        }
        let models = exporter.model_digests().filter(|_| exporter.writes_models(format));
        Ok(Self {
            generator: GENERATOR.to_owned(),
            format_version: FORMAT_VERSION,
            engine_version: env!("CARGO_PKG_VERSION").to_owned(),
            format: format.to_string(),
            revision: revision(format),
            plain_nodes: format == Format::Glb && exporter.plain_nodes,
            options: Options::of(layout),
            map: exporter.site.as_deref().cloned(),
            root: root::name(layout).map(str::to_owned),
            models: models
                .map(|(id, it)| Ok((id.to_owned(), it?.to_string())))
                .collect::<Result<_>>()?,
            levels,
        })
    }

    /// Whether what no key covers is as a bake writes it.
    pub fn is_sound(&self) -> bool {
        self.generator == GENERATOR
            && self.format_version == FORMAT_VERSION
            && BAKED_CELLS.check(self.len()).is_ok()
    }

    /// The number of its cells.
    pub fn len(&self) -> usize {
        let blocks = self.levels.iter().flat_map(|level| &level.blocks);
        blocks.map(|block| block.len()).fold(0, usize::saturating_add)
    }

    /// Every cell of the bake, in a manifest's order.
    pub fn cells(&self) -> impl Iterator<Item = (&LevelHeader, Place)> {
        self.levels.iter().flat_map(|level| {
            level.blocks.iter().flat_map(|block| block.places()).map(move |place| (level, place))
        })
    }

    /// The extensions of its cells' files.
    pub fn formats(&self) -> impl Iterator<Item = &str> {
        self.options.rasters.iter().map(|raster| &*raster.format).chain([&*self.format])
    }

    /// The baked level that shows the same things as this one, in more detail.
    pub fn replacer(&self, level: &LevelHeader) -> Option<&LevelHeader> {
        let later = self.levels.iter().skip_while(|it| it.name != level.name).skip(1);
        let mut finer = later.filter(|it| !it.blocks.is_empty());
        finer.find(|it| self.replaced(it).is_some_and(|coarse| coarse.name == level.name))
    }

    /// The reverse of that. Levels between the two that are not baked are passed over.
    pub fn replaced(&self, level: &LevelHeader) -> Option<&LevelHeader> {
        let mut name = level.replaces.as_ref()?;
        for earlier in self.levels.iter().rev().skip_while(|it| it.name != level.name).skip(1) {
            if earlier.name == *name {
                if !earlier.blocks.is_empty() {
                    return Some(earlier);
                }
                name = earlier.replaces.as_ref()?;
            }
        }
        None
    }

    /// Whether the other has the same cells, in the same format.
    pub fn has_cells_of(&self, other: &Self) -> bool {
        let cells =
            |header: &Self| {
                let levels = header.levels.iter().filter(|level| !level.blocks.is_empty());
                Vec::from_iter(levels.map(|it| {
                    (it.name.clone(), it.cell_mode.clone(), it.cell_size, it.blocks.clone())
                }))
            };
        self.format == other.format && cells(self) == cells(other)
    }

    /// The key that a record has if this bake listed it. It covers the cell's whole level and the rest
    /// of the record, so that a damaged one is never trusted, but not the footprint, which has a seal.
    pub fn key(&self, record: &Record) -> String {
        let level = self.levels.iter().find(|it| it.name == record.level).map(|level| &level.key);
        let bare = Record { key: String::new(), footprint: None, ..record.clone() };
        self.digest(&format!("{level:?}"), &bare)
    }

    pub fn keyed(&self, record: Record) -> Record {
        Record { key: self.key(&record), ..record }
    }

    /// Whether a record is this bake's own, as far as can be told without its footprint.
    pub fn lists(&self, record: &Record) -> bool {
        !record.outdated && record.key == self.key(record)
    }

    /// What ties a record to its footprint, in any bake with these options. `shape` is its cell's
    /// [`Ancestry::shape`](super::lineage::Ancestry::shape).
    pub fn seal(&self, record: &Record, shape: &str) -> String {
        let mut bare = Record { key: String::new(), outdated: false, ..record.clone() };
        bare.footprint.iter_mut().for_each(|footprint| footprint.seal.clear());
        self.digest(shape, &bare)
    }

    /// Of the models, it covers only those that the cell uses.
    fn digest(&self, level: &str, record: &Record) -> String {
        let Self { engine_version, format, revision, plain_nodes, options, models, .. } = self;
        let format = if *revision == 0 { format.clone() } else { format!("{format}.{revision}") };
        let models: Vec<_> = record.content.assets.keys().map(|id| models.get(id)).collect();
        let (record, mut options) = (record.to_json(), options.key());
        // A TIFF says where it is.
        if self.formats().any(|it| it == Format::Tiff.extension()) {
            options += &serde_json::to_string(&self.map).expect("a site has no maps");
        }
        let text =
            format!("{engine_version} {format} {plain_nodes} {level} {models:?} {record}{options}");
        Digest(xxh3_128(text.as_bytes())).to_string()
    }
}

impl LevelHeader {
    /// How many numbers its coordinates have.
    pub fn coord_len(&self) -> usize {
        match self.cell_mode.as_str() {
            "path" => 1,
            "xyz" => 3,
            _ => 2,
        }
    }
}

/// How often the bytes that a format has for the same outputs have changed. Raise it with any such
/// change, so that a rerun never leaves old files among new ones.
fn revision(format: Format) -> u32 {
    match format {
        Format::Json | Format::Parquet | Format::Pcg | Format::Tscn => 0,
        Format::Png | Format::R16 | Format::Tiff | Format::Exr => 0,
        Format::Glb | Format::Usda | Format::Obj | Format::Csv => 1,
    }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
