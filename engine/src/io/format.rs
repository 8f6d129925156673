//! The formats that can be written.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::file::extension_of;
use crate::{Error, Result};

/// A file format that an [`Exporter`](super::Exporter) writes. It parses from its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF: meshes, lines, points and instances.
    Glb,
    /// USD as text: meshes, curves, points and point instancers.
    Usda,
    /// Parquet: one [`Table`](super::Table).
    Parquet,
    /// Comma-separated text: one [`Table`](super::Table).
    Csv,
    /// Wavefront OBJ: meshes, lines and points, but no instances.
    Obj,
    /// The JSON dump: everything, losslessly.
    Json,
    /// The native form, which [`Cooked::from_bytes`](crate::Cooked::from_bytes) loads.
    Pcg,
    /// A scene of Godot 4: meshes, lines, points and multimeshes.
    Tscn,
    /// A PNG of 16 bits: one [`Raster`](super::Raster).
    Png,
    /// Little-endian samples of 16 bits, with no header: one [`Raster`](super::Raster) of one channel.
    R16,
    /// A GeoTIFF of 32-bit floats: one [`Raster`](super::Raster).
    Tiff,
    /// An OpenEXR of 32-bit floats: one [`Raster`](super::Raster).
    Exr,
}

impl Format {
    /// Every format that is not a raster's, and so needs no grid.
    pub const ALL: &[Self] = &[
        Self::Glb,
        Self::Usda,
        Self::Parquet,
        Self::Csv,
        Self::Obj,
        Self::Json,
        Self::Pcg,
        Self::Tscn,
    ];

    /// The others.
    pub const RASTERS: &[Self] = &[Self::Png, Self::R16, Self::Tiff, Self::Exr];

    pub(crate) fn each() -> impl Iterator<Item = Self> {
        Self::ALL.iter().chain(Self::RASTERS).copied()
    }

    /// The format that a file's extension names, in any case.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        extension_of(path).parse().map_err(|error: Error| error.in_file(path))
    }

    /// Its extension, without the dot.
    pub fn extension(self) -> &'static str {
        ["glb", "usda", "parquet", "csv", "obj", "json", "pcg", "tscn", "png", "r16", "tif", "exr"]
            [self as usize]
    }

    /// Whether a file holds one table, and not all of a cook's outputs.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Parquet | Self::Csv)
    }

    /// Whether a file holds one raster, and not all of a cook's outputs.
    pub fn is_raster(self) -> bool {
        Self::RASTERS.contains(&self)
    }

    /// Whether its instances are drawn with models.
    pub(crate) fn has_models(self) -> bool {
        matches!(self, Self::Glb | Self::Usda | Self::Tscn)
    }

    /// Whether its samples are steps through a range.
    pub(crate) fn has_range(self) -> bool {
        matches!(self, Self::Png | Self::R16)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(extension: &str) -> Result<Self> {
        let usual = match &*extension.to_ascii_lowercase() {
            "tiff" => "tif",
            "raw" => "r16",
            _ => extension,
        };
        Self::each().find(|format| format.extension().eq_ignore_ascii_case(usual)).ok_or_else(
            || Error::unknown("file extension", extension, Self::each().map(Self::extension)),
        )
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.extension())
    }
}
