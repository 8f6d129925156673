//! Making a geometry from the host's own data.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use pcg_kernels::geometry::{
    self as planar, Column, Domain, HOLE_OF, POLY, POLYLINE, Plane, Strings, Topology,
};
use pcg_kernels::memory::Buffer;
use pcg_kernels::{Exec, Fault, ensure};
use pcg_scheduler::FloatMode;

use super::precise::PrecisePositions;
use super::{Element, Geometry};
use crate::{Error, Result};

/// Each component is a plane of its own, so a table that was passed on its side is refused.
const MOST_COMPONENTS: usize = 256;

/// Builds a [`Geometry`] to bind to a `dataInput` node. Start with [`Geometry::builder`].
///
/// Set primitives before their attributes, as setting them drops vertex and primitive attributes.
/// The first fault is reported by [`build`](Self::build).
#[derive(Debug)]
#[must_use]
pub struct GeometryBuilder {
    geometry: Result<planar::Geometry, Fault>,
    precise: Option<Arc<PrecisePositions>>,
    origin: DVec3,
}

impl GeometryBuilder {
    pub(super) fn new(positions: impl IntoIterator<Item = Vec3>) -> Self {
        let positions: Vec<Vec3> = positions.into_iter().collect();
        let points = planar::Attributes::new(Domain::Point, positions.len());
        let empty = Self::of(planar::Geometry::cloud(points), None, DVec3::ZERO);
        empty.attribute(Domain::Point, "P", positions)
    }

    pub(super) fn precise(positions: Vec<DVec3>) -> Self {
        let _mode = FloatMode::standard();
        let rounded = Self::new(positions.iter().map(|it| it.as_vec3()));
        let precise =
            rounded.geometry.as_ref().ok().and_then(|it| PrecisePositions::of(it, positions));
        Self { precise, ..rounded }
    }

    pub(super) fn of(
        geometry: planar::Geometry,
        precise: Option<Arc<PrecisePositions>>,
        origin: DVec3,
    ) -> Self {
        Self { geometry: Ok(geometry), precise, origin }
    }

    /// Adds whichever of the standard point attributes are missing, at their defaults, and puts all
    /// eight first, as a source node has them.
    pub fn standard_attributes(self) -> Self {
        self.edit(|geometry| {
            let mut points = planar::Attributes::standard(geometry.points().len());
            for column in geometry.points().columns() {
                let standard = points.shaped(column.name(), column.shape());
                let kept = standard.map(|standard| standard.with_planes(column.planes().to_vec()));
                points.set(kept.unwrap_or_else(|| column.clone()));
            }
            *geometry.points_mut() = points;
            Ok(())
        })
    }

    /// Sets a numeric attribute, with one value for each element of the domain.
    ///
    /// An `i32` primitive attribute named `holeOf` gives each hole the index of its outline, and each
    /// outline -1. Nodes that renumber primitives keep it up to date.
    pub fn attribute<T: Element>(
        self,
        domain: Domain,
        name: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Self {
        let values: Vec<T> = values.into_iter().collect();
        let planes = (0..T::SHAPE.width).map(|k| plane(values.iter().map(|value| value.word(k))));
        let planes: Result<Vec<_>, _> = planes.collect();
        self.set(domain, values.len(), planes.map(|planes| Column::new(name, T::SHAPE.ty, planes)))
    }

    /// [`attribute`](Self::attribute), for a tuple size that is known only at run time. `values` has
    /// all the components of each element in turn.
    ///
    /// ```
    /// use pcg_engine::{Domain, Geometry};
    ///
    /// let two = || Geometry::slice_builder(&[[0.0; 3]; 2]);
    /// let made = two().flat_attribute(Domain::Point, "pair", 2, &[1, 2, 3, 4]).build()?;
    /// assert!(made.points().iter::<[i32; 2]>("pair")?.eq([[1, 2], [3, 4]]));
    /// assert!(two().flat_attribute(Domain::Point, "pair", 2, &[1, 2, 3, 4, 5]).build().is_err());
    /// # Ok::<(), pcg_engine::Error>(())
    /// ```
    pub fn flat_attribute<T: Element>(
        self,
        domain: Domain,
        name: &str,
        tuple_size: usize,
        values: &[T],
    ) -> Self {
        let (len, width) = (values.len(), T::SHAPE.width);
        let column = || {
            ensure!(
                tuple_size <= MOST_COMPONENTS,
                "{domain} attribute {name:?} has {tuple_size} components, and the most is \
                 {MOST_COMPONENTS}"
            );
            let words = len * width;
            ensure!(
                words.is_multiple_of(tuple_size),
                "{domain} attribute {name:?} has {words} numbers, which do not make tuples of \
                 {tuple_size}"
            );
            let word = |place: usize| values[place / width].word(place % width);
            let planes = (0..tuple_size).map(|k| plane((k..words).step_by(tuple_size).map(word)));
            Ok(Column::new(name, T::SHAPE.ty, planes.collect::<Result<Vec<_>, _>>()?))
        };
        self.set(domain, (len * width).checked_div(tuple_size).unwrap_or(0), column())
    }

    /// Sets a string attribute, with one value for each element of the domain.
    pub fn text_attribute(
        self,
        domain: Domain,
        name: &str,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut table = Strings::new("");
        let numbers: Vec<u32> =
            values.into_iter().map(|text| table.intern(text.as_ref())).collect();
        let len = numbers.len();
        let column =
            plane(numbers.into_iter()).map(|plane| Column::of_strings(name, table, [plane]));
        self.set(domain, len, column)
    }

    /// Sets the primitives to polygons, each a list of point indices.
    pub fn polygons(self, polygons: impl IntoIterator<Item = impl AsRef<[u32]>>) -> Self {
        self.primitives(polygons, POLY)
    }

    /// Sets the primitives to triangles, with three point indices each.
    pub fn triangles(self, indices: &[u32]) -> Self {
        let (len, (triangles, rest)) = (indices.len(), indices.as_chunks::<3>());
        self.polygons(triangles).edit(|_| {
            ensure!(rest.is_empty(), "there are {len} indices, but a triangle takes 3");
            Ok(())
        })
    }

    /// Sets the primitives to polylines, each a list of point indices. To close one, repeat its
    /// first point.
    pub fn polylines(self, polylines: impl IntoIterator<Item = impl AsRef<[u32]>>) -> Self {
        self.primitives(polylines, POLYLINE)
    }

    /// The geometry, or the first thing that was wrong with it.
    pub fn build(self) -> Result<Geometry> {
        match self.geometry {
            Ok(geometry) => Ok(Geometry::new(geometry).sharing(self.precise).at(self.origin)),
            Err(Fault::Refused(message)) => Err(Error::invalid(message)),
            Err(fault) => Err(fault.into()),
        }
    }

    fn primitives(
        self,
        primitives: impl IntoIterator<Item = impl AsRef<[u32]>>,
        kind: &str,
    ) -> Self {
        self.edit(|geometry| {
            let (mut points, mut counts) = (Vec::new(), Vec::new());
            for (index, primitive) in primitives.into_iter().enumerate() {
                let count = primitive.as_ref().len();
                ensure!(
                    kind != POLYLINE || count >= 2,
                    "polyline {index} has fewer than 2 vertices"
                );
                points.extend_from_slice(primitive.as_ref());
                counts.push(count as u32);
            }
            let (points, counts) = (Buffer::copy_of(&points)?, Buffer::copy_of(&counts)?);
            let topology = Topology::packed(&Exec::inline(), points, counts)?;
            topology.validate(geometry.points().len())?;
            geometry.set_primitives(topology, kind);
            Ok(())
        })
    }

    fn set(mut self, domain: Domain, len: usize, column: Result<Column, Fault>) -> Self {
        self.precise.take_if(|_| {
            domain == Domain::Point && column.as_ref().is_ok_and(|it| it.name() == "P")
        });
        self.edit(|geometry| {
            let (column, elements) = (column?, geometry[domain].len());
            let name = column.name();
            ensure!(column.width() > 0, "{domain} attribute {name:?} has no components");
            ensure!(
                len == elements,
                "{domain} attribute {name:?} has {len} values, not {elements}"
            );
            let is_link = domain == Domain::Primitive && name == HOLE_OF;
            geometry[domain].set(if is_link { column.into_links(len) } else { column });
            Ok(())
        })
    }

    fn edit(self, change: impl FnOnce(&mut planar::Geometry) -> Result<(), Fault>) -> Self {
        let geometry = self.geometry.and_then(|mut it| change(&mut it).map(|()| it));
        Self { geometry, ..self }
    }
}

fn plane(words: impl ExactSizeIterator<Item = u32>) -> Result<Plane, Fault> {
    let mut buffer = Buffer::new(words.len())?;
    buffer.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
    Ok(buffer.into())
}
