//! A cook's outputs to and from the native form, which `docs/native-format.md` lays out.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::{Exec, Fault, ensure};
use pcg_scheduler::FloatMode;
use xxhash_rust::xxh3::xxh3_64;

use super::assets::{AssetOutputs, only_geometry};
use super::{Cooked, Engine};
use crate::data::native::{Reader, Writer};
use crate::{Error, Result};

/// As in PNG, whatever treats a file as text changes these.
pub(crate) const MAGIC: [u8; 8] = *b"\x89PCG\r\n\x1a\n";
/// Raise it, and a bake's revision of the format, with any change to the bytes.
const VERSION: u32 = 1;

const VERSION_AT: usize = 8;
const LEN_AT: usize = 12;
const CHECKSUM_AT: usize = 20;
pub(super) const HEADER_BYTES: usize = 28;

impl Cooked {
    /// Its outputs and origin in the native form, for [`from_bytes`](Self::from_bytes) to load.
    ///
    /// The bytes are the same on every machine and back end. They leave out timings, reports and
    /// warnings.
    ///
    /// ```
    /// # use pcg_engine::{Cooked, Engine, Graph};
    /// # std::env::set_current_dir("..").unwrap();
    /// let cooked = Engine::new().cook(&Graph::load("graphs/forest.json")?)?;
    /// assert_eq!(Cooked::from_bytes(&cooked.to_bytes())?.digest(), cooked.digest());
    /// # Ok::<(), pcg_engine::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size_in_bytes());
        bytes.extend(MAGIC.into_iter().chain(VERSION.to_le_bytes()));
        bytes.resize(HEADER_BYTES, 0);
        self.write(Writer::new(&mut |part| bytes.extend_from_slice(part)).finding_repeats());
        seal(&mut bytes);
        bytes
    }

    /// Loads what [`to_bytes`](Self::to_bytes) gave, within the default [`Limits`](crate::Limits) and on
    /// no engine's budget. Bytes that are damaged, cut short or of a newer version are refused.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        load(Exec::inline(), bytes)
    }

    fn write<'a: 'w, 'w>(&'a self, mut writer: Writer<'w>) {
        let footprint = self.footprint.as_deref().and_then(|it| serde_json::to_string(it).ok());
        writer.text(&footprint.unwrap_or_default());
        writer.numbers(self.origin.to_array());
        writer.flag(self.assets.are_drawn);
        let mut places = 0..;
        writer.list(&self.outputs, |writer, (name, _)| {
            writer.text(name);
            writer.flag(places.next().is_some_and(|place| self.assets.contains(place)));
        });
        for place in assets_first(&self.assets, self.outputs.len()) {
            let (name, items) = &self.outputs[place];
            writer.list(items, Writer::item);
            if self.assets.contains(place)
                && let Ok(mesh) = only_geometry(items)
            {
                writer.know_mesh(name, mesh);
            }
        }
    }

    fn read(mut reader: Reader) -> Result<Self, Fault> {
        // A cell whose footprint cannot be read is only out of date.
        let footprint = serde_json::from_str(reader.text()?).ok().map(Arc::new);
        let (origin, are_drawn) = (DVec3::from(reader.numbers::<3>()?), reader.flag()?);
        ensure!(origin.is_finite(), "the origin {origin} is not finite");
        let names = reader.list(|reader| Ok((reader.text()?, reader.flag()?)))?;
        let places = (0..names.len()).filter(|&place| names[place].1).collect();
        let assets = AssetOutputs { places, are_drawn };
        let mut outputs: Vec<_> = names.iter().map(|&(name, _)| (name.into(), vec![])).collect();
        for place in assets_first(&assets, names.len()) {
            let (items, (name, is_asset)) = (reader.list(Reader::item)?, names[place]);
            if is_asset && let Ok(mesh) = only_geometry(&items) {
                reader.know_mesh(name, mesh);
            }
            outputs[place].1 = items;
        }
        reader.finish().map(|()| Self { assets, origin, footprint, ..Self::of(outputs) })
    }
}

impl Engine {
    /// [`Cooked::from_bytes`], within this engine's limits. The result counts against its memory, as one
    /// that it had cooked would. It runs on the calling thread.
    pub fn load_cooked(&self, bytes: &[u8]) -> Result<Cooked> {
        load(self.inline(), bytes)
    }
}

/// The order that outputs' items are stored in, so that a mesh comes before the batches that draw it.
fn assets_first(assets: &AssetOutputs, outputs: usize) -> impl Iterator<Item = usize> {
    assets.places.iter().copied().chain((0..outputs).filter(|&place| !assets.contains(place)))
}

/// Writes the length and the checksum into the header.
pub(super) fn seal(bytes: &mut [u8]) {
    let (len, checksum) = (bytes.len() as u64, xxh3_64(&bytes[HEADER_BYTES..]));
    bytes[LEN_AT..CHECKSUM_AT].copy_from_slice(&len.to_le_bytes());
    bytes[CHECKSUM_AT..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
}

/// The length that a header gives its file.
pub(crate) fn stated_len(bytes: &[u8]) -> Option<u64> {
    field(bytes, LEN_AT).map(u64::from_le_bytes)
}

fn field<const N: usize>(bytes: &[u8], start: usize) -> Option<[u8; N]> {
    bytes.get(start..)?.first_chunk().copied()
}

fn check_version(bytes: &[u8]) -> Result<()> {
    if bytes.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
        return Err(Error::invalid("it is not a .pcg file: it does not start as one"));
    }
    match field(bytes, VERSION_AT).map(u32::from_le_bytes) {
        Some(VERSION) => Ok(()),
        Some(0) => Err(damaged("its version is 0")),
        Some(newer) => Err(Error::invalid(format!(
            "the .pcg file is of version {newer}, and this engine reads up to {VERSION}; upgrade it"
        ))),
        None => Err(damaged(CUT_HEADER)),
    }
}

const CUT_HEADER: &str = "it is cut short within its header";

fn load(exec: Exec, bytes: &[u8]) -> Result<Cooked> {
    let _mode = FloatMode::standard();
    check_version(bytes)?;
    let (header, body) = bytes.split_at_checked(HEADER_BYTES).ok_or_else(|| damaged(CUT_HEADER))?;
    let (found, stated) = (bytes.len() as u64, stated_len(header).unwrap_or(0));
    if found != stated {
        let fault = if found < stated { "is cut short" } else { "is too long" };
        return Err(damaged(&format!("it {fault}, with {found} bytes and not {stated}")));
    }
    if header[CHECKSUM_AT..] != xxh3_64(body).to_le_bytes() {
        return Err(damaged("its checksum is wrong"));
    }
    Cooked::read(Reader::new(exec, body)).map_err(|fault| match fault {
        Fault::Refused(reason) => damaged(&reason),
        other => other.into(),
    })
}

fn damaged(reason: &str) -> Error {
    Error::invalid(format!("the .pcg file is damaged: {reason}"))
}
