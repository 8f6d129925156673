//! Writing a cook's outputs.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use pcg_scheduler::FloatMode;
use xxhash_rust::xxh3::Xxh3Default;

use super::prototype::Prototype;
use super::{
    Axes, Format, Model, Models, Pixels, Raster, SharedFiles, Table, glb, losses, obj, tscn, usda,
};
use crate::file::{Durability, cannot_write, folder_of, write_whole};
use crate::map::{MapOrigin, Site};
use crate::warning::Warnings;
use crate::{Batch, Cooked, Digest, Domain, Error, Graph, Item, ItemKind, Result, Warning};

/// Writes cooked outputs to files. Cloning shares its models, so one can serve many cells.
///
/// ```no_run
/// # use pcg_engine::{Engine, Graph, io::Exporter};
/// let cooked = Engine::new().cook(&Graph::load("forest.json")?)?;
/// Exporter::new().plain_nodes(true).save(&cooked, "forest.glb")?;
/// # Ok::<(), pcg_engine::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Exporter {
    pub(super) origin: Vec3,
    pub(crate) plain_nodes: bool,
    pub(super) assets: Arc<BTreeMap<String, Model>>,
    pub(crate) asset_names: Arc<BTreeMap<String, String>>,
    pub(crate) models: Models,
    pub(crate) axes: Axes,
    pub(crate) attributes: Vec<String>,
    pub(crate) meshopt: bool,
    table: Option<String>,
    raster: Raster,
    pub(crate) site: Option<Arc<Site>>,
    /// Whether a table's positions are doubles even if their origin is zero.
    pub(crate) writes_doubles: bool,
}

impl Exporter {
    /// An exporter that draws each asset with its batch's [mesh](crate::Batch::mesh), or else with a
    /// placeholder.
    pub fn new() -> Self {
        Self::default()
    }

    /// In GLB, USD and Godot scenes, writes instances relative to this point, under a node that moves them back.
    /// It does not apply to outputs that have an [origin](Cooked::origin) of their own.
    #[must_use]
    pub fn origin(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// In GLB, writes a node for each instance, for readers that lack `EXT_mesh_gpu_instancing`.
    #[must_use]
    pub fn plain_nodes(self, plain_nodes: bool) -> Self {
        Self { plain_nodes, ..self }
    }

    /// Draws the instances of this asset id with this model, even if the graph has a mesh for it.
    #[must_use]
    pub fn asset(mut self, id: impl Into<String>, model: Model) -> Self {
        Arc::make_mut(&mut self.assets).insert(id.into(), model);
        self
    }

    /// Writes this name for an asset id, and no model. A Godot scene refers to a `res://` path, and
    /// USD to a layer. A table has it as the `assetId`.
    #[must_use]
    pub fn asset_name(mut self, id: impl Into<String>, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.asset_names).insert(id.into(), name.into());
        self
    }

    /// Chooses where models are kept. Those that are shared by tables are GLB files.
    #[must_use]
    pub fn models(self, models: Models) -> Self {
        Self { models, ..self }
    }

    /// Writes in these axes and their unit: positions, directions, rotations, scales, winding and
    /// models. Godot scenes and the native form refuse any but the default.
    #[must_use]
    pub fn axes(self, axes: Axes) -> Self {
        Self { axes, ..self }
    }

    /// In GLB, gives the vertices of geometries this attribute too, or with `*` all those of numbers.
    /// `wetness` becomes `_WETNESS`.
    #[must_use]
    pub fn attribute(mut self, name: impl Into<String>) -> Self {
        self.attributes.push(name.into());
        self
    }

    /// In GLB, rounds and compresses meshes and instances, by `EXT_meshopt_compression`.
    #[must_use]
    pub fn meshopt(self, meshopt: bool) -> Self {
        Self { meshopt, ..self }
    }

    /// In PNG, R16, TIFF and EXR, writes this raster, and not the height of the one grid.
    #[must_use]
    pub fn raster(self, raster: Raster) -> Self {
        Self { raster, ..self }
    }

    /// In a TIFF, says where the raster lies on the map of this graph, if it has a
    /// [map origin](Graph::map_origin). It reads the graph's inputs, to learn their system.
    pub fn on_map_of(self, graph: &Graph) -> Result<Self> {
        let site = |origin: &MapOrigin| -> Result<_> {
            let _mode = FloatMode::standard();
            Ok(Arc::new(origin.site(origin.shared_system(&graph.map_inputs())?.as_ref())))
        };
        Ok(Self { site: graph.map_origin().map(site).transpose()?, ..self })
    }

    /// What an image of these outputs would hold, with the range and the place that its reader needs.
    pub fn pixels(&self, cooked: &Cooked) -> Result<Pixels> {
        let _mode = FloatMode::standard();
        self.raster.only_pixels(cooked, self.axes)
    }

    /// In Parquet and CSV, writes the table of this [name](Table::name), or this output's main one.
    /// It is needed only when there are several to choose from.
    #[must_use]
    pub fn table(self, name: impl Into<String>) -> Self {
        Self { table: Some(name.into()), ..self }
    }

    /// Writes a file in the format that its extension names. It is replaced whole or not at all.
    /// Shared models go into the folder `assets` beside it, and the textures of USD and Godot scenes
    /// into `textures`.
    pub fn save(&self, cooked: &Cooked, path: impl AsRef<Path>) -> Result<()> {
        let (path, format) = (path.as_ref(), Format::of_path(&path)?);
        write_whole(path, Durability::Document, |out| {
            let mut files = SharedFiles::beside();
            self.encode(cooked, format, &mut files, out)?;
            files.into_files().try_for_each(|file| file.save(folder_of(path)))
        })
    }

    /// Writes the bytes of a file. They depend on the outputs and these options alone. It has no
    /// folder for other files, so USD and Godot scenes go without textures, and shared models are refused.
    pub fn write(&self, cooked: &Cooked, format: Format, out: impl Write + Send) -> Result<()> {
        self.encode(cooked, format, &mut SharedFiles::default(), &mut { out })
    }

    /// The [warnings](Model::warnings) of its models, and then one for each thing that these outputs
    /// show and a file that is [saved](Self::save) in this format would not, and for each output
    /// whose normals are stale or whose ids repeat.
    pub fn warnings(&self, cooked: &Cooked, format: Format) -> Vec<Warning> {
        let _mode = FloatMode::standard();
        let of_models = self.assets.values().flat_map(Model::warnings);
        let complete = self.with_meshes(cooked).ok();
        let losses = losses::of(cooked, complete.as_ref().unwrap_or(self), format);
        let mut faults = self.stale_normals(cooked, format);
        faults.extend(super::duplicate_ids(cooked));
        faults.extend(losses::of_axes(self.axes, format));
        faults.extend(self.absent_attributes(format, |name| has_attribute(cooked, name)));
        let pixels = format.is_raster().then(|| self.pixels(cooked).ok()).flatten();
        faults.extend(pixels.iter().flat_map(|it| self.raster_warnings(cooked, it, format)));
        Warnings::distinct(of_models.chain(&losses).chain(&faults))
    }

    /// The output whose table it is set to write.
    pub(super) fn chosen_table<'a>(&self, cooked: &'a Cooked) -> Option<&'a str> {
        Table::choose(cooked, Some(self.table.as_deref()?)).ok().map(|table| table.output())
    }

    /// The same for the cells of a bake, as far as the options and the models tell.
    pub(crate) fn cell_warnings(&self, format: Format) -> Vec<Warning> {
        let of_models = self.assets.values().flat_map(Model::warnings);
        let mut losses = losses::of_cells(self, format);
        losses.extend(losses::of_axes(self.axes, format));
        Warnings::distinct(of_models.filter(|_| self.writes_models(format)).chain(&losses))
    }

    /// A warning for each vertex attribute that was asked for and that nothing has.
    pub(crate) fn absent_attributes(
        &self,
        format: Format,
        is_there: impl Fn(&str) -> bool,
    ) -> Vec<Warning> {
        let asked = self.attributes.iter().filter(|name| format == Format::Glb && *name != "*");
        let warning = |name: &String| {
            let message = format!("no geometry has an attribute {name:?} to write");
            Warning::new("nothing-to-write", message, "check its name with pcg inspect").about(name)
        };
        asked.filter(|name| !is_there(name)).map(warning).collect()
    }

    /// Whether files of this format come with the assets' models.
    pub(crate) fn writes_models(&self, format: Format) -> bool {
        match self.models {
            Models::Embed => format.has_models(),
            Models::Shared => format.has_models() || format.is_table(),
            Models::Names => false,
        }
    }

    /// Refuses options that a file of this format cannot have.
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        let axes = self.axes;
        Err(Error::invalid(match format {
            _ if !self.origin.is_finite() => format!("the origin {} is not finite", self.origin),
            Format::Tscn | Format::Pcg if axes != Axes::default() => {
                format!(
                    "a .{format} file is always Y up and in metres, so it takes no other axes or unit"
                )
            }
            Format::Usda if usda::up_axis(axes).is_none() => {
                format!("USD has Y or Z up, and the axes {axes} have neither")
            }
            _ => return Ok(()),
        }))
    }

    /// A digest of each asset's model, for a key.
    pub(crate) fn model_digests(&self) -> impl Iterator<Item = (&str, Result<Digest>)> {
        self.assets.iter().map(|(id, model)| {
            let mut hasher = Xxh3Default::new();
            let written = glb::write_meshes(model, &mut hasher);
            for (piece, parts) in model.pieces().filter(|_| model.pieces().len() > 1) {
                hasher.update(format!("{:?} {}", piece.object, parts.len()).as_bytes());
            }
            (id.as_str(), written.map(|()| Digest(hasher.digest128())))
        })
    }

    /// With a model for each id that has a mesh in the cook, and none here yet.
    pub(super) fn with_meshes(&self, cooked: &Cooked) -> Result<Self> {
        let mut complete = self.clone();
        for batch in batches(cooked.scene()?) {
            let id = batch.asset_id();
            let is_needed = !complete.assets.contains_key(id) && self.name_of(id).is_none();
            if let Some(mesh) = batch.mesh().filter(|_| is_needed) {
                complete = complete.asset(id, Model::from_geometry(mesh)?);
            }
        }
        Ok(complete)
    }

    pub(crate) fn encode(
        &self,
        cooked: &Cooked,
        format: Format,
        files: &mut SharedFiles,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let _mode = FloatMode::standard();
        self.check(format)?;
        let origin = if cooked.origin == DVec3::ZERO { self.origin } else { Vec3::ZERO };
        let origin = self.axes.position(origin.as_dvec3()).as_vec3();
        let scene = || self.with_meshes(cooked).map(|complete| complete.origin(origin));
        let converted = || self.axes.cooked(cooked);
        match format {
            Format::Glb => glb::write(&converted()?, &scene()?, files, out),
            Format::Usda => usda::write(&converted()?, &scene()?, files, out),
            Format::Tscn => tscn::write(cooked, &scene()?, files, out),
            Format::Obj => obj::write(&converted()?, out),
            Format::Json => converted()?.write_json(out).map_err(cannot_write),
            Format::Csv | Format::Parquet => self.write_table(cooked, format, files, out),
            Format::Pcg => out.write_all(&cooked.to_bytes()).map_err(cannot_write),
            Format::Png | Format::R16 | Format::Tiff | Format::Exr => {
                self.pixels(cooked)?.write(format, self, out)
            }
        }
    }

    fn write_table(
        &self,
        cooked: &Cooked,
        format: Format,
        files: &mut SharedFiles,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let output = Table::choose(cooked, self.table.as_deref())?.output();
        let mut own = cooked.only(|name| name == output);
        if self.models == Models::Shared {
            // An engine converts a GLB itself.
            let options = self.with_meshes(&own)?.axes(Axes::default());
            for batch in batches(own.outputs().filter(|(name, _)| *name == output)) {
                if let Prototype::Shared(model) = options.prototype(batch, false) {
                    glb::share(batch.asset_id(), &model, files)?;
                }
            }
        }
        for item in own.outputs.iter_mut().flat_map(|(_, items)| items) {
            let Some(batches) = item.as_instances().filter(|_| !self.asset_names.is_empty()) else {
                continue;
            };
            let name = |batch: &Batch| {
                self.name_of(batch.asset_id()).unwrap_or(batch.asset_id()).to_owned()
            };
            let named = batches.iter().map(|it| Batch { asset_id: name(it), ..it.clone() });
            *item = Item::new(ItemKind::Instances(named.collect()), item.tags());
        }
        let own = self.axes.cooked(&own)?;
        let table = Table::choose(&own, self.table.as_deref())?.widened(self.writes_doubles);
        if format == Format::Csv { table.write_csv(out) } else { table.write_parquet(out) }
    }
}

pub(crate) fn batches<'a>(
    outputs: impl Iterator<Item = (&'a str, &'a [Item])>,
) -> impl Iterator<Item = &'a Batch> {
    outputs.flat_map(|(_, items)| items).filter_map(Item::as_instances).flatten()
}

/// Whether any geometry that a scene draws has an attribute of this name.
pub(crate) fn has_attribute(cooked: &Cooked, name: &str) -> bool {
    let mut geometries = cooked.drawn().flat_map(|(_, items)| items).filter_map(Item::as_geometry);
    geometries
        .any(|it| Domain::ALL.into_iter().any(|domain| it.planar()[domain].get(name).is_some()))
}
