//! `manifest.json`, read and written a cell at a time.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{BufReader, Write};
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_128;

use super::block::{Block, Place};
use super::names::stem;
use super::record::Record;
use crate::file::{Worth, cannot_write, open_regular, write_whole};
use crate::io::{Exporter, Format};
use crate::world::{Blueprint, CellMode};
use crate::{Digest, Error, Result};

const GENERATOR: &str = "pcg bake";
const FORMAT_VERSION: u64 = 1;

/// All but the cells. It says which bake this is, and every shard of that bake has the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    generator: String,
    format_version: u64,
    engine_version: String,
    format: String,
    plain_nodes: bool,
    /// A digest of each asset's model.
    models: BTreeMap<String, String>,
    pub levels: Vec<LevelHeader>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LevelHeader {
    pub name: String,
    cell_mode: String,
    cell_size: Option<f64>,
    key: String,
    pub blocks: Vec<Block>,
}

impl Header {
    pub fn new(
        blueprint: &Blueprint,
        blocks: &[Vec<Block>],
        format: Format,
        exporter: &Exporter,
    ) -> Result<Self> {
        let mut levels: Vec<LevelHeader> = Vec::new();
        for ((level, key), blocks) in
            blueprint.levels().iter().zip(blueprint.fingerprints()?).zip(blocks)
        {
            if let Some(twin) = levels.iter().find(|it| stem(&it.name) == stem(level.name())) {
                let fault = format!("it would share a folder with {:?}; rename one", twin.name);
                return Err(level.blame(Error::invalid(fault)));
            }
            levels.push(LevelHeader {
                name: level.name().to_owned(),
                cell_mode: format!("{:?}", level.mode()).to_lowercase(),
                cell_size: (level.mode() != CellMode::Unbounded).then(|| level.cell_size()),
                key: key.to_string(),
                blocks: blocks.clone(),
            });
        }
        let has_models = matches!(format, Format::Glb | Format::Usda);
        let models = exporter.model_digests().filter(|_| has_models);
        Ok(Self {
            generator: GENERATOR.to_owned(),
            format_version: FORMAT_VERSION,
            engine_version: env!("CARGO_PKG_VERSION").to_owned(),
            format: format.to_string(),
            plain_nodes: format == Format::Glb && exporter.plain_nodes,
            models: models
                .map(|(id, it)| Ok((id.to_owned(), it?.to_string())))
                .collect::<Result<_>>()?,
            levels,
        })
    }

    /// Every cell of the bake, in a manifest's order.
    pub fn cells(&self) -> impl Iterator<Item = (&LevelHeader, Place)> {
        self.levels.iter().flat_map(|level| {
            level.blocks.iter().flat_map(|block| block.places()).map(move |place| (level, place))
        })
    }

    /// The key that a record has if this bake made it. It covers the cell's inputs, of which only the
    /// models that the cell uses, and the rest of the record, so that a damaged one is never trusted.
    pub fn key(&self, record: &Record) -> String {
        let Self { engine_version, format, plain_nodes, models, levels, .. } = self;
        let level = levels.iter().find(|level| level.name == record.level).map(|level| &level.key);
        let models: Vec<_> = record.content.assets.keys().map(|id| models.get(id)).collect();
        let record = Record { key: String::new(), ..record.clone() }.to_json();
        let text = format!("{engine_version} {format} {plain_nodes} {level:?} {models:?} {record}");
        Digest(xxh3_128(text.as_bytes())).to_string()
    }

    pub fn write(&self, path: &Path, cells: impl Iterator<Item = Result<Record>>) -> Result<()> {
        let header = serde_json::to_string_pretty(self).expect("a header's maps have text keys");
        write_whole(path, Worth::Document, |out| {
            let open = header.trim_end_matches('}').trim_end();
            write!(out, "{open},\n  \"cells\": [").map_err(cannot_write)?;
            for (before, record) in cells.enumerate() {
                let comma = if before == 0 { "" } else { "," };
                write!(out, "{comma}\n    {}", record?.to_json()).map_err(cannot_write)?;
            }
            out.write_all(b"\n  ]\n}\n").map_err(cannot_write)
        })
    }

    /// Passes a manifest's records to `each`, as far as any damage. If that is in the header, there
    /// is none. A file that no bake wrote is refused.
    pub fn read(path: &Path, each: &mut dyn FnMut(Record)) -> Result<Option<Self>> {
        let file = BufReader::new(open_regular(path).map_err(|error| error.in_file(path))?);
        let mut members = Map::new();
        let reader = Members { members: &mut members, each };
        _ = serde_json::Deserializer::from_reader(file).deserialize_map(reader);
        if members.get("generator").is_none_or(|generator| generator != GENERATOR) {
            let fault = "no bake wrote this file, so it is left alone; move it, or bake elsewhere";
            return Err(Error::invalid(fault).in_file(path));
        }
        match members.get("formatVersion").filter(|&version| version != FORMAT_VERSION) {
            Some(version) => {
                let fault =
                    format!("its formatVersion is {version}, and only {FORMAT_VERSION} is known");
                Err(Error::invalid(fault).in_file(path))
            }
            None => Ok(serde_json::from_value(members.into()).ok()),
        }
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

/// Keeps every member of a manifest but `cells`, which it streams.
struct Members<'a> {
    members: &'a mut Map<String, Value>,
    each: &'a mut dyn FnMut(Record),
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a manifest")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "cells" => map.next_value_seed(Cells(self.each))?,
                _ => drop(self.members.insert(key, map.next_value()?)),
            }
        }
        Ok(())
    }
}

struct Cells<'a>(&'a mut dyn FnMut(Record));

impl<'de> DeserializeSeed<'de> for Cells<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Cells<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of cells")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        while let Some(record) = cells.next_element()? {
            self.0(record);
        }
        Ok(())
    }
}
