//! What a node says about how to decode a file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::file::extension_of;

/// The width and height that a graph states for a raw file, or zeros.
pub(crate) type RawSize = [u64; 2];

/// With a file's bytes, all that decides its pixels.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Decoding {
    pub raw_size: RawSize,
    pub raw_format: RawFormat,
    pub raw_order: ByteOrder,
    /// Whether a PNG's palette indices and its samples of under 8 bits stay the numbers that they are.
    pub keeps_codes: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tile_rows: TileRows,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tile_borders: TileBorders,
    /// Whether a georeference decides which pixels are read, so that a digest of them must cover it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heeds_georeference: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Where the row of tiles with the least number lies.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) enum TileRows {
    /// Where their georeferences say, or else at the top.
    #[default]
    Auto,
    FromTop,
    FromBottom,
}

/// Whether tiles that meet both hold the pixels between them.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) enum TileBorders {
    /// As their georeferences say, or else if their size is odd.
    #[default]
    Auto,
    Shared,
    Separate,
}

/// The type of a raw file's samples.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) enum RawFormat {
    /// What its extension says. Once that is known, the file is not raw.
    #[default]
    Auto,
    U8,
    U16,
    I16,
    U32,
    I32,
    F32,
    F64,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) enum ByteOrder {
    #[default]
    Little,
    Big,
}

impl Decoding {
    pub fn is_default(&self) -> bool {
        is_default(self)
    }

    /// What decides the pixels, with what the file's name adds.
    pub(super) fn of(self, path: &Path) -> Self {
        let raw_format = match (self.raw_format, &*extension_of(path)) {
            (RawFormat::Auto, "r8") => RawFormat::U8,
            (RawFormat::Auto, "r16" | "raw") => RawFormat::U16,
            (RawFormat::Auto, "r32" | "f32") => RawFormat::F32,
            (stated, _) => stated,
        };
        Self { raw_format, heeds_georeference: false, ..self }
    }

    /// The same, without what concerns a set.
    pub(super) fn of_one_file(self) -> Self {
        Self { tile_rows: TileRows::Auto, tile_borders: TileBorders::Auto, ..self }
    }
}
