//! Joining a cook's asset outputs to the batches that they draw.

use pcg_kernels::Exec;
use pcg_kernels::geometry::{Domain, POLY, PRIMTYPE};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Cooked;
use crate::{Batch, Error, Geometry, Graph, Item, ItemKind, Result};

/// Which of a cook's outputs are assets' meshes.
#[derive(Clone, Debug, Default)]
pub(crate) struct AssetOutputs {
    /// Their places among the outputs, ascending.
    pub(super) places: Vec<usize>,
    /// They are all that was asked for, so they are drawn as themselves.
    pub(super) are_drawn: bool,
}

impl AssetOutputs {
    pub fn contains(&self, place: usize) -> bool {
        self.places.binary_search(&place).is_ok()
    }

    /// The same, once only the outputs at these places are left.
    pub fn among(&self, kept: &[usize]) -> Self {
        let places = (0..kept.len()).filter(|&place| self.contains(kept[place]));
        Self { places: places.collect(), ..*self }
    }
}

impl Cooked {
    /// The outputs to draw or export. Those that are [assets](Graph::set_asset_output) are left out,
    /// as they are drawn through each batch's [`mesh`](Batch::mesh), unless a graph was cooked for
    /// nothing else.
    ///
    /// It fails if an asset output is not one geometry with polygons at finite positions.
    pub fn scene(&self) -> Result<impl Iterator<Item = (&str, &[Item])> + Clone> {
        for &place in &self.assets.places {
            let (name, items) = &self.outputs[place];
            check_mesh(items).map_err(|it| it.within(format_args!("asset output {name:?}")))?;
        }
        Ok(self.drawn())
    }

    /// The [`scene`](Self::scene), unchecked.
    pub(crate) fn drawn(&self) -> impl Iterator<Item = (&str, &[Item])> + Clone {
        let outputs = self.outputs.iter().enumerate();
        let drawn =
            outputs.filter(|(place, _)| self.assets.are_drawn || !self.assets.contains(*place));
        drawn.map(|(_, (name, items))| (name.as_str(), items.as_slice()))
    }

    /// Gives each batch the mesh that `graph` has for its id, and warns of meshes that nothing can
    /// use. A batch that came from another cook loses its mesh, which no fingerprint here covers.
    pub(crate) fn join_assets(&mut self, graph: &Graph, exec: &Exec) -> Result<()> {
        let mut unused: FxHashSet<_> = graph.asset_outputs().collect();
        let mut meshes = FxHashMap::default();
        for (place, (name, items)) in self.outputs.iter().enumerate() {
            if let Some(&id) = unused.get(name.as_str()) {
                self.assets.places.push(place);
                meshes.extend(only_geometry(items).ok().map(|mesh| (id, mesh.clone())));
            }
        }
        for item in self.outputs.iter_mut().flat_map(|(_, items)| items) {
            let changes = |it: &Batch| it.mesh.is_some() || meshes.contains_key(it.asset_id());
            let Some(batches) = item.as_instances().filter(|it| it.iter().any(changes)) else {
                continue;
            };
            let join = |batch: &Batch| {
                unused.remove(batch.asset_id());
                Batch { mesh: meshes.get(batch.asset_id()).cloned(), ..batch.clone() }
            };
            *item = Item::new(ItemKind::Instances(batches.iter().map(join).collect()), item.tags());
            item.charge(exec)?;
        }
        let ids = self.assets.places.iter().map(|&place| self.outputs[place].0.as_str());
        self.warnings.extend(graph.unused_assets(ids.filter(|id| unused.contains(id))));
        Ok(())
    }

    /// A world's cells never do this: a level of nothing but assets has nothing to draw.
    pub(super) fn draw_lone_assets(&mut self) {
        self.assets.are_drawn = self.assets.places.len() == self.outputs.len();
    }
}

pub(super) fn only_geometry(items: &[Item]) -> Result<&Geometry> {
    let fault = match items {
        [item] => match item.as_geometry() {
            Some(geometry) => return Ok(geometry),
            None => "its item is not a geometry; declare the pin that gives the mesh".to_owned(),
        },
        [] => "it has no item, but must have one mesh".to_owned(),
        _ => format!("it has {} items, but must have one mesh; merge them", items.len()),
    };
    Err(Error::invalid(fault))
}

fn check_mesh(items: &[Item]) -> Result<()> {
    let mesh = only_geometry(items)?;
    let kinds = mesh.planar()[Domain::Primitive].get(PRIMTYPE);
    let is_polygon = |(primitive, points): &(usize, &[u32])| {
        points.len() >= 3 && kinds.is_none_or(|kinds| kinds.text(*primitive, 0) == POLY)
    };
    let mut polygons = mesh.primitives().enumerate().filter(is_polygon).peekable();
    if polygons.peek().is_none() {
        return Err(Error::invalid(
            "it has no polygon to draw; give it a mesh, or remove its role",
        ));
    }
    let positions = mesh.planar().points().require_vector("P")?;
    let axes = [0, 1, 2].map(|axis| positions.numbers(axis));
    let is_lost = |point: &&u32| axes.iter().any(|axis| !axis.get(**point as usize).is_finite());
    match polygons.flat_map(|(_, points)| points).find(is_lost) {
        Some(point) => Err(Error::invalid(format!("the position of point {point} is not finite"))),
        None => Ok(()),
    }
}
