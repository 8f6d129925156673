//! Writing a cook's outputs.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use pcg_scheduler::FloatMode;
use xxhash_rust::xxh3::Xxh3Default;

use super::usda::Textures;
use super::{Format, Model, Table, glb, losses, obj, usda};
use crate::file::{Durability, cannot_write, folder_of, write_whole};
use crate::warning::Warnings;
use crate::{Cooked, Digest, Error, Item, Result, Warning};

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
    table: Option<String>,
    /// Whether a table's positions are doubles even if their origin is zero.
    pub(crate) writes_doubles: bool,
}

impl Exporter {
    /// An exporter that draws each asset with its batch's [mesh](crate::Batch::mesh), or else with a
    /// placeholder.
    pub fn new() -> Self {
        Self::default()
    }

    /// In GLB and USD, writes instances relative to this point, under a node that moves them back.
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

    /// In GLB and USD, draws the instances of this asset id with this model, even if the graph
    /// has a mesh for it.
    #[must_use]
    pub fn asset(mut self, id: impl Into<String>, model: Model) -> Self {
        Arc::make_mut(&mut self.assets).insert(id.into(), model);
        self
    }

    /// In Parquet and CSV, writes the table of this [name](Table::name), or this output's main one.
    /// It is needed only when there are several to choose from.
    #[must_use]
    pub fn table(self, name: impl Into<String>) -> Self {
        Self { table: Some(name.into()), ..self }
    }

    /// Writes a file in the format that its extension names. It is replaced whole or not at all.
    /// The textures of a USD file go into the folder `textures` beside it.
    pub fn save(&self, cooked: &Cooked, path: impl AsRef<Path>) -> Result<()> {
        let (path, format) = (path.as_ref(), Format::of_path(&path)?);
        write_whole(path, Durability::Document, |out| {
            let mut textures = Textures::beside_a_file();
            self.encode(cooked, format, &mut textures, out)?;
            textures.save(folder_of(path))
        })
    }

    /// Writes the bytes of a file. They depend on the outputs and these options alone.
    /// USD has nowhere to put textures, so its materials go without.
    pub fn write(&self, cooked: &Cooked, format: Format, out: impl Write + Send) -> Result<()> {
        self.encode(cooked, format, &mut Textures::default(), &mut { out })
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
        Warnings::distinct(of_models.chain(&losses).chain(&faults))
    }

    /// The output whose table it is set to write.
    pub(super) fn chosen_table<'a>(&self, cooked: &'a Cooked) -> Option<&'a str> {
        Table::choose(cooked, Some(self.table.as_deref()?)).ok().map(|table| table.output())
    }

    /// The same for the cells of a bake, which are [written](Self::write), as far as the models tell.
    pub(crate) fn cell_warnings(&self, format: Format) -> Vec<Warning> {
        let of_models = self.assets.values().flat_map(Model::warnings);
        let losses: Vec<_> =
            losses::without_textures(self).filter(|_| format == Format::Usda).collect();
        Warnings::distinct(of_models.chain(&losses))
    }

    /// A digest of each asset's model, for a key.
    pub(crate) fn model_digests(&self) -> impl Iterator<Item = (&str, Result<Digest>)> {
        self.assets.iter().map(|(id, model)| {
            let mut hasher = Xxh3Default::new();
            let written = glb::write_model(model, &mut hasher);
            (id.as_str(), written.map(|()| Digest(hasher.digest128())))
        })
    }

    /// With a model for each id that has a mesh in the cook, and none here yet.
    fn with_meshes(&self, cooked: &Cooked) -> Result<Self> {
        let (mut complete, items) = (self.clone(), cooked.scene()?.flat_map(|(_, items)| items));
        for batch in items.filter_map(Item::as_instances).flatten() {
            let id = batch.asset_id();
            if let Some(mesh) = batch.mesh().filter(|_| !complete.assets.contains_key(id)) {
                complete = complete.asset(id, Model::from_geometry(mesh)?);
            }
        }
        Ok(complete)
    }

    fn encode(
        &self,
        cooked: &Cooked,
        format: Format,
        textures: &mut Textures,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let _mode = FloatMode::standard();
        if !self.origin.is_finite() {
            return Err(Error::invalid(format!("the origin {} is not finite", self.origin)));
        }
        let origin = if cooked.origin == DVec3::ZERO { self.origin } else { Vec3::ZERO };
        let scene = || self.with_meshes(cooked).map(|complete| complete.origin(origin));
        let table = || {
            Table::choose(cooked, self.table.as_deref()).map(|it| it.widened(self.writes_doubles))
        };
        match format {
            Format::Glb => glb::write(cooked, &scene()?, out),
            Format::Usda => usda::write(cooked, &scene()?, textures, out),
            Format::Obj => obj::write(cooked, out),
            Format::Json => cooked.write_json(out).map_err(cannot_write),
            Format::Csv => table()?.write_csv(out),
            Format::Parquet => table()?.write_parquet(out),
            Format::Pcg => out.write_all(&cooked.to_bytes()).map_err(cannot_write),
        }
    }
}
