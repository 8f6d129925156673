//! Which files a cell becomes.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use parking_lot::Mutex;

use super::names::stem;
use super::record::Measure;
use super::{Bake, Shard};
use crate::io::{
    Axes, Exporter, Format, Models, Pixels, Raster, SharedFile, SharedFiles, Table, batches,
    duplicate_ids, has_attribute, tile_normals,
};
use crate::world::{Level, Space};
use crate::{Batch, Cooked, Error, Item, ItemKind, Result, Warning};

/// How a bake writes its cells.
pub(super) struct Layout {
    pub format: Format,
    pub exporter: Exporter,
    /// Each has a format.
    pub rasters: Vec<Raster>,
    pub has_tileset: bool,
    pub skips_empty: bool,
    found: Mutex<Found>,
}

/// A raster's place among the bake's, and its pixels in one output.
type Numbered = (usize, Pixels);

/// What was asked for, and that some cell has had.
#[derive(Default)]
struct Found {
    attributes: BTreeSet<String>,
    named_assets: BTreeSet<String>,
    rasters: BTreeSet<usize>,
}

/// The files of one cell.
#[derive(Default)]
pub(super) struct Files {
    /// What each one's name has after the cell's, its bytes, and what it shows if it is a raster.
    pub own: Vec<(String, Vec<u8>, Option<Measure>)>,
    pub shared: Vec<Arc<SharedFile>>,
    /// The box around what they draw, if a tileset needs it.
    pub drawn: Option<[DVec3; 2]>,
}

impl Layout {
    /// Refuses options that do not go together.
    pub fn of(bake: &Bake) -> Result<Self> {
        let (format, mut exporter) = (bake.format, bake.exporter.clone());
        exporter.site = bake.blueprint.site()?.map(Arc::new);
        exporter.check(format)?;
        if bake.has_tileset && (format != Format::Glb || exporter.axes != Axes::default()) {
            return Err(Error::invalid(
                "a tileset's cells are GLB, in the graph's own axes and unit",
            ));
        }
        let heights = (format.is_raster() && bake.rasters.is_empty()).then(Raster::default);
        let usual = if format.is_raster() { format } else { Format::Png };
        let mut rasters = Vec::new();
        for raster in bake.rasters.iter().cloned().chain(heights) {
            let own = raster.format.unwrap_or(usual);
            raster.check(own)?;
            let outputs = || bake.blueprint.levels().iter().flat_map(Level::baked_outputs);
            if let Some(name) =
                raster.output_name().filter(|_| !outputs().any(|it| raster.admits(it)))
            {
                let meant =
                    name.rsplit_once('.').filter(|(output, _)| outputs().any(|it| it == *output));
                return Err(raster.blame(match meant {
                    Some(_) => Error::unknown(
                        "format",
                        &raster.attribute,
                        Format::RASTERS.iter().map(|it| it.extension()),
                    ),
                    None => Error::unknown("baked output", name, BTreeSet::from_iter(outputs())),
                }));
            }
            let raster = raster.format(own)?;
            if raster.lacks_range() && bake.shard != Shard::WHOLE {
                let fault = format!(
                    "a shard cannot measure its range; give one, as in \"{raster}=0,1000\""
                );
                return Err(raster.blame(Error::invalid(fault)));
            }
            rasters.push(raster);
        }
        let is_new = bake.has_tileset || format == Format::Tscn || exporter.models != Models::Embed;
        let skips_empty =
            format != Format::Pcg && (bake.skips_empty || is_new || !rasters.is_empty());
        let (has_tileset, found) = (bake.has_tileset, Mutex::default());
        Ok(Self { format, exporter, rasters, has_tileset, skips_empty, found })
    }

    /// Each raster of a cell, and warnings of those that it lacks.
    pub fn pixels(&self, cooked: &Cooked) -> Result<(Vec<Numbered>, Vec<Warning>)> {
        let (mut all, mut skipped) = (Vec::new(), Vec::new());
        for (place, raster) in self.rasters.iter().enumerate() {
            for outcome in raster.pixels(cooked, self.exporter.axes)? {
                match outcome {
                    Ok(pixels) => all.push((place, pixels)),
                    Err(warning) => skipped.push(warning),
                }
            }
        }
        Ok((all, skipped))
    }

    fn format_of(&self, raster: usize) -> Format {
        self.rasters[raster].format.unwrap_or(self.format)
    }

    /// What its files would get wrong of a cell. `bounds` are the cell's, if it is a box.
    pub fn warnings(&self, cooked: &Cooked, bounds: Option<[DVec3; 2]>) -> Result<Vec<Warning>> {
        let (pixels, mut warnings) = self.pixels(cooked)?;
        let scene = without_rasters(cooked, &pixels);
        warnings.extend(self.exporter.stale_normals(&scene, self.format));
        warnings.extend(duplicate_ids(&scene));
        warnings.extend(bounds.into_iter().flat_map(|it| tile_normals(&scene, self.format, it)));
        for (raster, pixels) in &pixels {
            warnings.extend(self.exporter.raster_warnings(cooked, pixels, self.format_of(*raster)));
            warnings.extend(bounds.and_then(|bounds| pixels.misfit(self.exporter.axes, bounds)));
        }
        let Found { attributes, named_assets, rasters } = &mut *self.found.lock();
        let ids = batches(scene.drawn()).map(Batch::asset_id);
        named_assets
            .extend(ids.filter(|id| self.exporter.asset_names.contains_key(*id)).map(String::from));
        attributes.extend(
            self.exporter.attributes.iter().filter(|it| has_attribute(&scene, it)).cloned(),
        );
        rasters.extend(pixels.iter().map(|(raster, _)| raster));
        Ok(warnings)
    }

    /// Once every cell has been cooked: what was asked for, and that none had.
    pub fn absences(&self) -> Vec<Warning> {
        let Found { attributes, named_assets, rasters } = &*self.found.lock();
        let mut warnings =
            self.exporter.absent_attributes(self.format, |it| attributes.contains(it));
        let unused = self.exporter.asset_names.keys().filter(|id| !named_assets.contains(*id));
        warnings.extend(unused.map(|id| {
            let message = format!("no instance uses asset {id:?}, which was given a name");
            Warning::new("nothing-to-write", message, "check its id with pcg assets").about(id)
        }));
        let absent = self.rasters.iter().enumerate().filter(|(place, _)| !rasters.contains(place));
        warnings.extend(absent.map(|(_, raster)| {
            let (name, fix) =
                (raster.to_string(), "name its output too, to be told what that lacks");
            Warning::new("nothing-to-write", format!("no cell has a grid for raster {name:?}"), fix)
                .about(&name)
        }));
        warnings
    }

    /// `baked` has the cell's baked outputs, and `whole` all of them. Instances are relative to `origin`.
    pub fn files(
        &self,
        level: &Level,
        [baked, whole]: [&Cooked; 2],
        origin: DVec3,
    ) -> Result<Files> {
        let mut exporter = self.exporter.clone().origin(origin.as_vec3());
        // A level's tables share one schema, though one of its cells starts at zero.
        exporter.writes_doubles = level.space() == Space::Cell;
        let (mut files, mut shared, pixels) =
            (Files::default(), self.shared_files(), self.pixels(baked)?.0);
        let scene = without_rasters(baked, &pixels);
        for (name, exporter) in self.parts(&scene, &exporter) {
            // A world that loads the cell needs what it hands down too.
            let (outputs, mut bytes) =
                (if self.format == Format::Pcg { whole } else { &scene }, Vec::new());
            exporter.encode(outputs, self.format, &mut shared, &mut bytes)?;
            files.own.push((format!("{name}{}", self.format), bytes, None));
        }
        for (raster, pixels) in &pixels {
            let (format, mut bytes) = (self.format_of(*raster), Vec::new());
            pixels.write(format, &exporter, &mut bytes)?;
            let (output, attribute) =
                (output_stem(baked, &pixels.output), stem(&pixels.raster.attribute));
            let name = format!("{output}.{attribute}.{format}");
            if files.own.iter().any(|(other, ..)| *other == name) {
                let fault = format!("an earlier one is written to *.{name} already");
                return Err(pixels.raster.blame(Error::invalid(fault)));
            }
            files.own.push((name, bytes, Some(Measure::of(*raster, pixels))));
        }
        files.drawn = self.has_tileset.then(|| exporter.drawn_box(&scene)).transpose()?.flatten();
        Ok(Files { shared: shared.into_files().collect(), ..files })
    }

    /// A USD cell that holds its models is whole by itself, and so goes without textures.
    fn shared_files(&self) -> SharedFiles {
        match (self.format, self.exporter.models) {
            (Format::Usda, Models::Embed) => SharedFiles::default(),
            _ => SharedFiles::above(),
        }
    }

    /// For each file in the bake's own format, what its name has before the extension, and what writes it.
    fn parts(&self, cooked: &Cooked, exporter: &Exporter) -> Vec<(String, Exporter)> {
        if !self.format.is_table() {
            let is_shown = |item: &Item| match item.kind() {
                ItemKind::Geometry(geometry) => !geometry.points().is_empty(),
                ItemKind::Instances(batches) => batches.iter().any(|batch| !batch.is_empty()),
                ItemKind::Value(_) => self.format == Format::Json,
            };
            let is_empty = || !cooked.drawn().flat_map(|(_, items)| items).any(is_shown);
            let has_file = !(self.format.is_raster() || (self.skips_empty && is_empty()));
            return Vec::from_iter(has_file.then(|| (String::new(), exporter.clone())));
        }
        let is_model = |table: &Table| cooked.drawn().all(|(name, _)| name != table.output());
        let tables = Table::all(cooked).filter(|table| {
            !((self.skips_empty && table.is_empty())
                || (exporter.models != Models::Embed && is_model(table)))
        });
        let name =
            |table: Table| format!("{}.{}.", output_stem(cooked, table.output()), table.kind());
        tables.map(|table| (name(table), exporter.clone().table(table.name()))).collect()
    }
}

/// An output whose heights are written as a raster is written in no other way.
fn without_rasters(cooked: &Cooked, pixels: &[Numbered]) -> Cooked {
    cooked
        .only(|name| pixels.iter().all(|(_, pixels)| pixels.output != name || !pixels.are_heights))
}

/// An output's part of a file's name, with a number if an earlier output has the same.
fn output_stem(cooked: &Cooked, output: &str) -> String {
    let (own, before) = (stem(output), cooked.outputs().take_while(|(name, _)| *name != output));
    match before.filter(|(name, _)| stem(name) == own).count() {
        0 => own,
        twins => format!("{own}.{}", twins + 1),
    }
}
