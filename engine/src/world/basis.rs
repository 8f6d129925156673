//! What a level's cells are cooked from now, and whether a cell's footprint still fits that.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pcg_kernels::Exec;
use pcg_kernels::raster::area;

use super::bind::Source;
use super::{Bind, Blueprint, CellContext, Coord, Level};
use crate::cook::Footprint;
use crate::data::ContentKey;
use crate::named_files::{ImagePart, NamedFiles, Reads};
use crate::{Cooked, Graph, Result};

/// Fewer pixels than this are hashed again sooner than they are looked up.
const MANY_PIXELS: usize = 1 << 14;
const MOST_REMEMBERED: usize = 1024;

/// One level of one blueprint. A change to either, or to a file, makes a new one.
pub(crate) struct Basis {
    pub(super) level: Level,
    above: Option<Level>,
    world_seed: u32,
    /// With the binds that are the same in every cell.
    graph: Result<Graph>,
    shared: OnceLock<Arc<Shared>>,
    /// Cells have many pixels in common where a branch that no bind reaches has read them.
    pixel_keys: Mutex<BTreeMap<ImagePart, ContentKey>>,
}

/// The part of a footprint that is the same in every cell.
#[derive(PartialEq)]
pub(super) struct Shared {
    graph: ContentKey,
    inputs: BTreeMap<String, ContentKey>,
}

/// Why a footprint no longer holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Graph,
    /// By its address.
    Input(String),
    File(String),
    Image(String),
}

/// A footprint holds, or the first change that was found.
pub(crate) type Verdict = Result<(), Change>;

impl Basis {
    pub fn new(blueprint: &Blueprint, index: usize) -> Self {
        let level = &blueprint.levels()[index];
        Self {
            level: level.clone(),
            above: blueprint.above(index).cloned(),
            world_seed: blueprint.seed(),
            graph: blueprint.sample_graph(level).map_err(|error| level.blame(error)),
            shared: OnceLock::new(),
            pixel_keys: Mutex::default(),
        }
    }

    /// That of the same level in a blueprint that differs from its own only in images, or in the
    /// items of a bind with a reach.
    pub(super) fn with_data_of(
        &self,
        blueprint: &Blueprint,
        is_touched: impl Fn(&ImagePart) -> bool,
    ) -> Self {
        let mut pixel_keys = self.pixel_keys.lock().clone();
        pixel_keys.retain(|part, _| !is_touched(part));
        let (shared, pixel_keys) = (self.shared.clone(), pixel_keys.into());
        Self { shared, pixel_keys, ..Self::new(blueprint, self.level.index) }
    }

    pub(super) fn graph(&self) -> Result<&Graph> {
        self.graph.as_ref().map_err(Clone::clone)
    }

    pub(super) fn files(&self) -> &NamedFiles {
        &self.level.graph().files
    }

    /// A cell, given the outputs of those that [`Blueprint::source_cells`] names.
    pub fn context<'a>(&'a self, coord: Coord, sources: &'a [&'a Cooked]) -> CellContext<'a> {
        CellContext::new(self.world_seed, &self.level, coord, None)
            .reading(self.above.as_ref(), sources)
    }

    pub(super) fn shared(&self) -> &Shared {
        self.shared.get_or_init(|| {
            let graph = self.graph.as_ref().unwrap_or(self.level.graph());
            let items =
                graph.bound_items().map(|(address, it)| (address, ContentKey::of_items(it)));
            let key = self.level.footprint_key(graph, self.world_seed);
            Arc::new(Shared { graph: key, inputs: items.collect() })
        })
    }

    /// That of a cell which was handed these `inputs` of its own, and made these `reads`.
    pub(super) fn footprint(
        &self,
        coord: Coord,
        mut inputs: BTreeMap<String, ContentKey>,
        reads: Reads,
    ) -> Footprint {
        inputs.extend(self.shared().inputs.clone());
        Footprint { graph: self.shared().graph.at(&coord), inputs, reads }
    }

    /// Checks all of a footprint, but of the binds that differ between cells only the `chosen` ones.
    pub fn check(
        &self,
        footprint: &Footprint,
        cell: &CellContext,
        chosen: impl Fn(&Bind) -> bool,
        exec: &Exec,
    ) -> Verdict {
        self.check_graph(footprint, cell.coord())?;
        self.check_inputs(footprint, cell, |_, bind| chosen(bind), exec)?;
        self.check_reads(&footprint.reads, exec)
    }

    pub(super) fn check_graph(&self, footprint: &Footprint, coord: Coord) -> Verdict {
        let (shared, binds) = (self.shared(), &self.level.options.binds);
        if footprint.graph != shared.graph.at(&coord) {
            return Err(Change::Graph);
        }
        let is_own = |address: &&String| binds.get(*address).is_some_and(Bind::varies);
        let mut addresses =
            footprint.inputs.keys().filter(|it| !is_own(it)).chain(shared.inputs.keys());
        let changed = addresses.find(|&it| footprint.inputs.get(it) != shared.inputs.get(it));
        changed.map_or(Ok(()), |address| Err(Change::Input(address.clone())))
    }

    /// A bind that fails counts as changed. Cooking the cell then reports why.
    pub fn check_inputs(
        &self,
        footprint: &Footprint,
        cell: &CellContext,
        chosen: impl Fn(&str, &Bind) -> bool,
        exec: &Exec,
    ) -> Verdict {
        let binds = self.level.options.binds.iter();
        for (address, bind) in binds.filter(|(address, it)| it.varies() && chosen(address, it)) {
            let handed = cell.contain(|| bind.handed(address, cell, exec));
            let key = handed.map(|items| bind.key(items.as_deref(), cell));
            if key != Ok(footprint.inputs.get(address).copied()) {
                return Err(Change::Input(address.clone()));
            }
        }
        Ok(())
    }

    /// So does a file that cannot be read.
    pub(super) fn check_reads(&self, reads: &Reads, exec: &Exec) -> Verdict {
        for (path, &key) in &reads.files {
            if self.files().geometry(path).map(|item| item.content_key().into()) != Ok(key) {
                return Err(Change::File(path.clone()));
            }
        }
        let changed = reads.images.iter().find(|it| self.pixel_key(&it.part, exec) != Ok(it.key));
        changed.map_or(Ok(()), |image| Err(Change::Image(image.part.path.clone())))
    }

    pub fn pixel_key(&self, part: &ImagePart, exec: &Exec) -> Result<ContentKey> {
        if let Some(&key) = self.pixel_keys.lock().get(part) {
            return Ok(key);
        }
        let key = self.files().pixel_key(part, exec)?;
        if part.pixels.iter().any(|&it| area(it) >= MANY_PIXELS) || part.pixels.len() > 1 {
            let mut keys = self.pixel_keys.lock();
            if keys.len() >= MOST_REMEMBERED {
                keys.clear();
            }
            keys.insert(part.clone(), key);
        }
        Ok(key)
    }
}

impl Bind {
    /// The place of the level that it reads, among those before `level`.
    pub(crate) fn source(&self, level: &Level) -> Option<usize> {
        match &self.0 {
            Source::Parent(_) | Source::Host(_) => level.index.checked_sub(1),
            Source::Level(name, _) => level.sources().nth(level.reads().position(|it| it == name)?),
            _ => None,
        }
    }

    /// Whether the host's data decides what it gives, which only the host can tell has changed.
    pub(super) fn is_supplied(&self) -> bool {
        matches!(self.0, Source::Supply(_))
    }

    /// Covers what it gave a cell, given what it [handed](Self::handed) over. The host's own function
    /// can read all of the parent.
    pub(super) fn key(
        &self,
        handed: Option<&[crate::Item]>,
        cell: &CellContext,
    ) -> Option<ContentKey> {
        if let Source::Host(_) = self.0 {
            let (_, parent) = cell.parent()?;
            let outputs = parent.outputs().map(|(name, it)| (name, ContentKey::of_items(it)));
            let outputs = Vec::from_iter(outputs);
            return Some(ContentKey::of_text(&format!("{outputs:?} {:?}", parent.origin())));
        }
        handed.map(ContentKey::of_items)
    }
}
