//! What a manifest says of how its cells are written, beside their format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use crate::Result;
use crate::io::{Axes, Format, Models};

/// Each is left out while it has its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Options {
    #[serde(skip_serializing_if = "Option::is_none")]
    model_storage: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    asset_names: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    axes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metres_per_unit: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attributes: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    meshopt: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tileset: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skips_empty: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rasters: Vec<RasterHeader>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RasterHeader {
    pub name: String,
    pub format: String,
    /// The values of 0 and 65535.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

impl Options {
    pub fn of(layout: &Layout) -> Self {
        let (exporter, is_glb) = (&layout.exporter, layout.format == Format::Glb);
        let axes = Some(exporter.axes).filter(|&axes| axes != Axes::default());
        let rasters = layout.rasters.iter().map(|raster| RasterHeader {
            name: raster.to_string(),
            format: raster.format.unwrap_or(layout.format).to_string(),
            range: raster.range,
        });
        Self {
            model_storage: (exporter.models != Models::Embed).then(|| exporter.models.to_string()),
            asset_names: (*exporter.asset_names).clone(),
            axes: axes.map(|axes| axes.to_string()),
            metres_per_unit: axes.map(Axes::unit),
            attributes: exporter.attributes.iter().filter(|_| is_glb).cloned().collect(),
            meshopt: is_glb && exporter.meshopt,
            tileset: layout.has_tileset,
            skips_empty: layout.skips_empty,
            rasters: rasters.collect(),
        }
    }

    pub fn axes(&self) -> Result<Axes> {
        let axes = self.axes.as_deref().map_or(Ok(Axes::default()), str::parse)?;
        axes.with_unit(self.metres_per_unit.unwrap_or(1.0))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("its map has text keys")
    }

    /// What they add to a cell's key. The defaults add nothing.
    pub fn key(&self) -> String {
        if *self == Self::default() { String::new() } else { self.to_json() }
    }
}
