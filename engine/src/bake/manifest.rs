//! `manifest.json`, read and written a cell at a time.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::Shard;
use super::block::{Block, place};
use super::gaps::Gaps;
use super::header::{FORMAT_VERSION, GENERATOR, Header};
use super::record::Record;
use crate::file::{Durability, cannot_read, cannot_write, open_regular, write_whole};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What every manifest starts with, but for white space.
const OPENING: &[u8] = br#"{"generator":"pcgbake""#;

pub(super) fn write(
    path: &Path,
    header: &Header,
    cells: impl Iterator<Item = Result<Record>>,
) -> Result<()> {
    let header = serde_json::to_string_pretty(header).expect("a header's maps have text keys");
    write_whole(path, Durability::Document, |out| {
        let open = header.trim_end_matches('}').trim_end();
        write!(out, "{open},\n  \"cells\": [").map_err(cannot_write)?;
        for (before, record) in cells.enumerate() {
            let comma = if before == 0 { "" } else { "," };
            write!(out, "{comma}\n    {}", record?.to_json()).map_err(cannot_write)?;
        }
        out.write_all(b"\n  ]\n}\n").map_err(cannot_write)
    })
}

/// What a file with a manifest's name turned out to be.
pub(super) enum Found {
    /// A manifest with every one of its records.
    Complete(Header),
    /// One that has lost some, and its header unless that is lost too.
    Damaged(Option<Header>),
    /// Either a manifest of which nothing is left, or somebody else's file.
    Unrecognisable,
    /// Somebody else's document.
    Foreign,
}

/// Passes a manifest's undamaged records to `each`, and adds to `gaps` where the others were.
pub(super) fn read(
    path: &Path,
    shard: Shard,
    gaps: &mut Gaps,
    each: &mut dyn FnMut(Record),
) -> Result<Found> {
    let members = members(path)?;
    let header = Header::deserialize(&members).ok();
    let (mut kept, mut spoiled) = (0, BTreeMap::<String, Block>::new());
    records(path, &mut |record| {
        if !record.is_confined() {
            return;
        }
        if header.as_ref().is_none_or(|header| header.key(&record) == record.key) {
            kept += 1;
            return each(record);
        }
        let cell = Block::at(place(&record.coord));
        spoiled.entry(record.level).and_modify(|all| *all = all.union(cell)).or_insert(cell);
    })?;

    let is_named = members.get("generator").is_some_and(|generator| generator == GENERATOR);
    let is_manifest = is_named || kept > 0 || !spoiled.is_empty() || is_cut_in_opening(path)?;
    if !is_manifest && holds_a_document(path, &members)? {
        return Ok(Found::Foreign);
    }
    let is_known = |it: &&Value| it.as_f64().is_some_and(|it| it <= FORMAT_VERSION as f64);
    if let Some(version) = members.get("formatVersion").filter(|it| !is_known(it)) {
        return Err(Error::invalid(format!(
            "its formatVersion is {version}, and only {FORMAT_VERSION} is known"
        )));
    }
    match header {
        Some(header) if header.is_sound() && (kept > 0 || spoiled.is_empty()) => {
            if spoiled.is_empty() && kept == shard.share(header.len()).len() {
                return Ok(Found::Complete(header));
            }
            gaps.add_bake(&header);
            // The fault may be in what the header says of their level.
            spoiled.iter().for_each(|(level, &block)| gaps.add(level, block, &header.format));
            Ok(Found::Damaged(Some(header)))
        }
        _ => {
            gaps.add_everything();
            spoiled.iter().for_each(|(level, &block)| gaps.add(level, block, ""));
            Ok(if is_manifest { Found::Damaged(None) } else { Found::Unrecognisable })
        }
    }
}

/// The header of a finished bake, read without its records.
pub(super) fn header(path: &Path) -> Result<Header> {
    let header = Header::deserialize(&members(path)?).ok().filter(Header::is_sound);
    header.ok_or_else(|| Error::invalid("it is damaged, or no bake's; bake the whole region"))
}

fn open(path: &Path) -> Result<BufReader<File>> {
    let mut file = BufReader::new(open_regular(path)?);
    if file.fill_buf().map_err(cannot_read)?.starts_with(BYTE_ORDER_MARK) {
        file.consume(BYTE_ORDER_MARK.len());
    }
    Ok(file)
}

/// All but `cells`, as far as any damage.
fn members(path: &Path) -> Result<Map<String, Value>> {
    let mut members = Map::new();
    parse(path, Members(&mut members)).map(|_| members)
}

/// Past any damage it goes on by lines, as each record is written on one.
fn records(path: &Path, each: &mut dyn FnMut(Record)) -> Result<()> {
    let mut passed = 0;
    let mut pass = |record| {
        passed += 1;
        each(record);
    };
    if parse(path, Cells(&mut pass))? {
        return Ok(());
    }
    let mut seen = 0;
    for line in open(path)?.split(b'\n') {
        let line = line.map_err(cannot_read)?;
        if let Some(Ok(record)) = serde_json::Deserializer::from_slice(&line).into_iter().next() {
            seen += 1;
            if seen > passed {
                each(record);
            }
        }
    }
    Ok(())
}

/// Whether the visitor got through the file's object. A file that cannot be read is not damaged.
fn parse<'de>(path: &Path, visitor: impl Visitor<'de>) -> Result<bool> {
    match serde_json::Deserializer::from_reader(open(path)?).deserialize_map(visitor) {
        Err(error) if error.is_io() => Err(cannot_read(error.into())),
        outcome => Ok(outcome.is_ok()),
    }
}

/// An empty file is, and so is one of zeros.
fn is_cut_in_opening(path: &Path) -> Result<bool> {
    let marks = open(path)?.bytes().map_while(Result::ok);
    let marks = marks.filter(|&byte| byte != 0 && !byte.is_ascii_whitespace());
    Ok(OPENING.starts_with(&marks.take(OPENING.len()).collect::<Vec<_>>()))
}

/// Whether it has JSON in it that no manifest has.
fn holds_a_document(path: &Path, members: &Map<String, Value>) -> Result<bool> {
    let list = serde_json::from_reader::<_, Vec<IgnoredAny>>(open(path)?);
    Ok(members.keys().any(|key| key != "formatVersion") || list.is_ok_and(|it| !it.is_empty()))
}

/// Keeps a manifest's members, and stops at `cells` if it has a header by then.
struct Members<'a>(&'a mut Map<String, Value>);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a manifest")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "cells" if Header::deserialize(&*self.0).is_ok() => break,
                "cells" => drop(map.next_value::<IgnoredAny>()?),
                _ => drop(self.0.insert(key, map.next_value()?)),
            }
        }
        Ok(())
    }
}

/// Streams the records of a manifest, or of its `cells`.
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
        f.write_str("a manifest's cells")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "cells" => map.next_value_seed(Cells(self.0))?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        while let Some(record) = cells.next_element()? {
            self.0(record);
        }
        Ok(())
    }
}
