//! Telling by its bytes whether the engine wrote a file, when the record of it is lost.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::cook::native;
use crate::io::{Format, tscn};

/// More than any of the openings below.
const HEAD_BYTES: u64 = 128;

const GLB_MAGIC: &[u8] = b"glTF";
/// It follows the file's header and the chunk's.
const GLB_JSON: &[u8] = br#"{"asset":{"version":"2.0","generator":"pcg"}"#;
const GLB_JSON_START: usize = 20;
const USDA: &[u8] = b"#usda 1.0\n(\n    defaultPrim = \"World\"\n    metersPerUnit = ";
const PARQUET_MAGIC: &[u8] = b"PAR1";
/// The name of the schema's root, which starts the footer.
const PARQUET_SCHEMA: &[u8] = b"\x48\x03pcg";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signature {
    /// It starts and ends as the engine's files do.
    Whole,
    /// It only starts so: it was cut short, or added to.
    Start,
    /// It is empty or all zeros, as a crash can leave a file.
    Blank,
    /// Another program wrote it, or nothing shows that the engine did.
    Foreign,
}

impl Signature {
    pub fn of(path: &Path, format: Format) -> Self {
        let len = path.symlink_metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        let read = |len| Self::read(&File::open(path)?, len, format);
        len.and_then(|len| read(len).ok()).unwrap_or(Self::Foreign)
    }

    fn read(mut file: &File, len: u64, format: Format) -> io::Result<Self> {
        let (head, tail) = (read_at(file, 0)?, read_at(file, len.saturating_sub(8))?);
        file.rewind()?;
        if io::BufReader::new(file).bytes().all(|byte| matches!(byte, Ok(0))) {
            return Ok(Self::Blank);
        }
        // A file may be cut short within its opening.
        let has = |start: usize, opening: &[u8]| {
            head.iter().skip(start).zip(opening).all(|(found, expected)| found == expected)
        };
        let (starts, ends) = match format {
            Format::Glb => (
                has(0, GLB_MAGIC) && has(GLB_JSON_START, GLB_JSON),
                word(&head, 8) == Some(len) && len > (GLB_JSON_START + GLB_JSON.len()) as u64,
            ),
            Format::Usda => (has(0, USDA), tail.ends_with(b"\n}\n")),
            Format::Json => (has(0, br#"{"outputs":{"#), tail.ends_with(b"}}\n")),
            Format::Obj => (has(0, b"# pcg\n"), tail.ends_with(b"\n")),
            Format::Parquet if len > 8 && tail.ends_with(PARQUET_MAGIC) => {
                let footer = read_at(file, (len - 8).saturating_sub(word(&tail, 0).unwrap_or(0)))?;
                let mut places = footer.windows(PARQUET_SCHEMA.len()).take(8);
                (places.any(|it| it == PARQUET_SCHEMA), true)
            }
            Format::Parquet => (has(0, PARQUET_MAGIC), false),
            Format::Pcg => (has(0, &native::MAGIC), native::stated_len(&head) == Some(len)),
            Format::Tscn => (has(0, tscn::SCENE_OPENING.as_bytes()), tail.ends_with(b"\n")),
            Format::Csv | Format::Png | Format::R16 | Format::Tiff | Format::Exr => (false, false),
        };
        Ok(match (starts, ends) {
            (true, true) => Self::Whole,
            (true, false) => Self::Start,
            (false, _) => Self::Foreign,
        })
    }
}

fn read_at(mut file: &File, start: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(HEAD_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

fn word(bytes: &[u8], start: usize) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?).into())
}
