//! Reading a geometry.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::Exec;
use pcg_kernels::geometry::{self as planar, Domain};

use super::precise::PrecisePositions;
use super::{Attributes, GeometryBuilder};
use crate::map::{Crs, MapInput};
use crate::{MapOrigin, Warning};

/// Points, the primitives that join them, and attributes on both. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Geometry {
    planar: Arc<planar::Geometry>,
    warnings: Vec<Warning>,
    precise: Option<Arc<PrecisePositions>>,
    origin: DVec3,
    /// On one that is as it was read from a file, if a map origin bears on that.
    map_input: Option<Arc<MapInput>>,
}

impl Geometry {
    pub(crate) fn new(geometry: planar::Geometry) -> Self {
        Self {
            planar: Arc::new(geometry),
            warnings: Vec::new(),
            precise: None,
            origin: DVec3::ZERO,
            map_input: None,
        }
    }

    /// Other data, with its origin and its warnings.
    pub(crate) fn with_planar(&self, geometry: planar::Geometry) -> Self {
        Self { warnings: self.warnings.clone(), origin: self.origin, ..Self::new(geometry) }
    }

    /// The place in the world that its `P` is measured from.
    pub(crate) fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Says that its `P`, as it is, is measured from `origin`.
    pub(crate) fn at(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// The same with a position in f64 for each point. They are kept only if they differ from `P`.
    pub(crate) fn with_precise_positions(self, positions: Vec<DVec3>) -> Self {
        let precise = PrecisePositions::of(&self.planar, positions);
        self.sharing(precise)
    }

    pub(super) fn sharing(self, precise: Option<Arc<PrecisePositions>>) -> Self {
        Self { precise, ..self }
    }

    /// Where its file or its host put each point, if `P` has lost some of that.
    pub(crate) fn precise_positions(&self) -> Option<&[DVec3]> {
        self.precise.as_ref().map(|precise| &*precise.positions)
    }

    /// Charges what it may share, and returns the bytes of the rest.
    pub(crate) fn charge(&self, exec: &Exec) -> pcg_kernels::Result<usize> {
        self.precise.iter().try_for_each(|precise| precise.charge(exec))?;
        self.planar.charge(exec)
    }

    pub(crate) fn with_warning(mut self, warning: Warning) -> Self {
        self.warnings.push(warning);
        self
    }

    pub(crate) fn map_input(&self) -> Option<&MapInput> {
        self.map_input.as_deref()
    }

    /// Notes the system that its file is in, and the origin that it was read with.
    pub(crate) fn on_map(self, crs: Option<Crs>, origin: Option<MapOrigin>) -> Self {
        Self { map_input: Some(Arc::new(MapInput { file: PathBuf::new(), crs, origin })), ..self }
    }

    /// Names the file in its warnings.
    pub(crate) fn read_from(mut self, path: &Path) -> Self {
        if let Some(input) = &mut self.map_input {
            Arc::make_mut(input).file = path.to_owned();
        }
        let warnings = self.warnings.into_iter().map(|warning| warning.in_file(path)).collect();
        Self { warnings, ..self }
    }

    /// What was probably not meant in the file that it was read from. A `dataInput` node raises
    /// these again, so they reach the cook's own.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn planar(&self) -> &planar::Geometry {
        &self.planar
    }

    /// Starts a geometry of the host's own, with these points as its attribute `P`.
    pub fn builder(positions: impl IntoIterator<Item = glam::Vec3>) -> GeometryBuilder {
        GeometryBuilder::new(positions)
    }

    /// [`builder`](Self::builder), for plain numbers. [`as_chunks`](slice::as_chunks) gives these from
    /// a flat list.
    pub fn slice_builder(positions: &[[f32; 3]]) -> GeometryBuilder {
        GeometryBuilder::new(positions.iter().map(|&position| position.into()))
    }

    /// [`builder`](Self::builder), for positions in f64. `P` holds them rounded to f32, but a level in
    /// [cell space](crate::world::Space::Cell) reads them whole. Setting `P` again drops them.
    pub fn precise_builder(positions: impl IntoIterator<Item = [f64; 3]>) -> GeometryBuilder {
        GeometryBuilder::precise(positions.into_iter().map(DVec3::from).collect())
    }

    /// Starts a changed copy of this geometry, which shares whatever is not changed.
    pub fn to_builder(&self) -> GeometryBuilder {
        GeometryBuilder::of(self.planar().clone(), self.precise.clone(), self.origin)
    }

    /// Whether both are clones of one geometry, as when a cache gives the same result again. It reads
    /// no data, so a renderer can tell by it what it has already uploaded.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.planar, &other.planar)
    }

    /// The points and their attributes.
    pub fn points(&self) -> Attributes<'_> {
        self.attributes(Domain::Point)
    }

    /// The elements of one domain and their attributes.
    pub fn attributes(&self, domain: Domain) -> Attributes<'_> {
        Attributes::new(&self.planar[domain])
    }

    /// For each primitive, the points of its vertices. A closed polyline ends on its first point.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        let topology = self.planar.topology();
        (0..topology.starts.len()).map(|primitive| topology.points(primitive))
    }

    /// The point that each vertex refers to.
    pub fn vertex_points(&self) -> &[u32] {
        &self.planar.topology().vertex_points
    }

    /// The first vertex of each primitive.
    pub fn primitive_starts(&self) -> &[u32] {
        &self.planar.topology().starts
    }

    /// How many vertices each primitive has.
    pub fn primitive_counts(&self) -> &[u32] {
        &self.planar.topology().counts
    }
}
