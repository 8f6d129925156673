//! A graph's map origin, and the files that it places.

use std::sync::Arc;

use super::Graph;
use crate::map::MapInput;
use crate::{Item, MapOrigin, Param, Result};

impl Graph {
    /// The place on a map that is its origin, if its inputs are in map coordinates.
    pub fn map_origin(&self) -> Option<&MapOrigin> {
        self.files.map()
    }

    /// Replaces the [map origin](Self::map_origin). The files that its nodes name are read again. A
    /// cook refuses one that was [bound](Self::bind_file) under another origin, until it is bound again.
    pub fn set_map_origin(&mut self, origin: Option<MapOrigin>) {
        if self.map_origin() != origin.as_ref() {
            Arc::make_mut(&mut self.files).set_map(origin);
            self.edits += 1;
        }
    }

    /// Refuses inputs that do not lie on one map, as a cook does. With a map origin, it reads the
    /// files that its nodes name.
    pub fn check_map(&self) -> Result<()> {
        self.map_origin().map_or(Ok(()), |map| map.shared_system(&self.map_inputs()).map(drop))
    }

    /// In the order of its nodes. A file that cannot be read is left to the node that reads it.
    pub(crate) fn map_inputs(&self) -> Vec<MapInput> {
        let mut inputs = Vec::new();
        for node in &self.nodes {
            for value in &node.values {
                if let Param::Items(items) = value {
                    inputs.extend(items.iter().filter_map(Item::map_input).cloned());
                }
            }
            node.each_reader(&mut |node| {
                let Some(path) = node.path().filter(|path| !path.is_empty()) else { return };
                if let Some(raw_size) = node.raw_size() {
                    let crs =
                        node.heeds_georeference().then(|| self.files.image_crs(path, raw_size));
                    let crs = crs.and_then(Result::ok).flatten();
                    let (file, origin) = (self.folder().join(path), self.map_origin().cloned());
                    inputs.extend(crs.is_some().then_some(MapInput { file, crs, origin }));
                } else if node.is_data_input() && !node.holds_items() {
                    let item = self.files.geometry(path).ok();
                    inputs.extend(item.as_ref().and_then(Item::map_input).cloned());
                }
            });
        }
        inputs
    }
}
