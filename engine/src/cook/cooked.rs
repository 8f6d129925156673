//! What a cook returns.

use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use pcg_kernels::Charge;
use pcg_kernels::geometry::Census;
use smol_str::SmolStr;

use super::assets::AssetOutputs;
use super::options::unknown_output;
use super::{Footprint, NodeReport};
use crate::data::digest_at;
use crate::{Batch, Digest, Error, Geometry, GpuReport, Item, Result, Warning};

/// The outputs of a cook, and what it took. Cloning shares the data.
#[derive(Clone, Debug)]
pub struct Cooked {
    pub(crate) outputs: Vec<(SmolStr, Vec<Item>)>,
    pub(crate) assets: AssetOutputs,
    pub(crate) origin: DVec3,
    /// What it was cooked from, if it is a cell of a world.
    pub(crate) footprint: Option<Arc<Footprint>>,
    pub(crate) nodes: Vec<NodeReport>,
    pub(crate) elapsed: Duration,
    pub(crate) gpu: Arc<GpuReport>,
    pub(crate) warnings: Vec<Warning>,
    /// What it takes beside its items, where there may be millions, as of a world's cells.
    pub(crate) _charge: Option<Arc<Charge>>,
}

impl Cooked {
    /// These outputs, with nothing to report.
    pub(crate) fn of(outputs: Vec<(SmolStr, Vec<Item>)>) -> Self {
        Self {
            outputs,
            assets: AssetOutputs::default(),
            origin: DVec3::ZERO,
            footprint: None,
            nodes: Vec::new(),
            elapsed: Duration::ZERO,
            gpu: Arc::default(),
            warnings: Vec::new(),
            _charge: None,
        }
    }

    /// The place in the world that its positions are offsets from. It is zero, but for the cells of a
    /// level in [cell space](crate::world::Space::Cell).
    pub fn origin(&self) -> [f64; 3] {
        self.origin.to_array()
    }

    /// Each output's name and items, in the order they were declared.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = (&str, &[Item])> {
        self.outputs.iter().map(|(name, items)| (name.as_str(), items.as_slice()))
    }

    /// The same with only the outputs that are chosen by name, and the assets' meshes.
    pub(crate) fn only(&self, is_chosen: impl Fn(&str) -> bool) -> Self {
        let stays =
            |&place: &usize| self.assets.contains(place) || is_chosen(&self.outputs[place].0);
        let kept: Vec<_> = (0..self.outputs.len()).filter(stays).collect();
        let outputs = kept.iter().map(|&place| self.outputs[place].clone()).collect();
        Self { outputs, assets: self.assets.among(&kept), ..self.clone() }
    }

    /// The items of one output.
    pub fn output(&self, name: &str) -> Result<&[Item]> {
        let found = self.outputs().find(|(known, _)| *known == name);
        found
            .map(|(_, items)| items)
            .ok_or_else(|| unknown_output(name, self.outputs().map(|(name, _)| name)))
    }

    /// The geometry of an output that has exactly one.
    pub fn geometry(&self, name: &str) -> Result<&Geometry> {
        match self.output(name)?.iter().filter_map(Item::as_geometry).collect::<Vec<_>>()[..] {
            [geometry] => Ok(geometry),
            ref all => Err(Error::invalid(format!(
                "output {name:?} has {} geometries, not one",
                all.len()
            ))),
        }
    }

    /// Every instance batch of an output.
    pub fn instances(&self, name: &str) -> Result<impl Iterator<Item = &Batch> + use<'_>> {
        Ok(self.output(name)?.iter().filter_map(Item::as_instances).flatten())
    }

    /// A digest of every byte of every output, and of the origin. It is the same on every machine.
    pub fn digest(&self) -> Digest {
        digest_at(self.origin, self.outputs())
    }

    /// The memory that its outputs take, with whatever they share counted once. Values that are on a
    /// GPU count as if they were not, and are not read.
    pub fn size_in_bytes(&self) -> usize {
        let mut census = Census::default();
        self.outputs().flat_map(|(_, items)| items).for_each(|item| item.count(&mut census));
        census.bytes
    }

    /// What cooked but is probably not what was meant, in visit order, with those about boxes'
    /// expressions first. Neither threads nor caches change them.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The nodes that the outputs needed, in visit order.
    pub fn nodes(&self) -> &[NodeReport] {
        &self.nodes
    }

    /// How many nodes ran.
    pub fn nodes_cooked(&self) -> usize {
        self.nodes.len() - self.nodes_cached()
    }

    /// How many nodes had their last result reused.
    pub fn nodes_cached(&self) -> usize {
        self.nodes.iter().filter(|node| node.is_cached()).count()
    }

    /// What ran on the GPU, and what fell back on the CPU.
    pub fn gpu_report(&self) -> &GpuReport {
        &self.gpu
    }

    /// How long the cook took, planning included.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}
