//! A cook's outputs in other axes.

use glam::{DVec3, Vec4};
use pcg_kernels::Exec;
use pcg_kernels::geometry::{Attributes, Column, Domain, Topology, Type};
use pcg_kernels::memory::Buffer;

use super::Axes;
use crate::io::surface::Surface;
use crate::{Batch, Cooked, Geometry, Item, ItemKind, Result};

/// The attributes that the nodes keep directions in.
const DIRECTIONS: [&str; 4] = ["normal", "tangent", "curveNormal", "curveBinormal"];

impl Axes {
    /// The batches' meshes stay as they are, since they are converted as models.
    pub(in crate::io) fn cooked(self, cooked: &Cooked) -> Result<Cooked> {
        let mut cooked = cooked.clone();
        if self == Self::default() {
            return Ok(cooked);
        }
        cooked.origin = self.position(cooked.origin);
        for item in cooked.outputs.iter_mut().flat_map(|(_, items)| items) {
            let kind = match item.kind() {
                ItemKind::Geometry(geometry) => ItemKind::Geometry(self.geometry(geometry)?),
                ItemKind::Instances(batches) => ItemKind::Instances(
                    batches.iter().map(|batch| self.batch(batch)).collect::<Result<_>>()?,
                ),
                ItemKind::Value(_) => continue,
            };
            *item = Item::new(kind, item.tags());
        }
        Ok(cooked)
    }

    pub(in crate::io) fn geometry(self, geometry: &Geometry) -> Result<Geometry> {
        let mut planar = geometry.planar().clone();
        for domain in Domain::ALL {
            self.attributes(&mut planar[domain])?;
        }
        if self.mirrors()
            && !planar.topology().counts.is_empty()
            && let Some(surface) = Surface::of(geometry)?
        {
            let (old, exec) = (geometry.planar().topology(), Exec::inline());
            let mut order = Vec::from_iter(0..old.vertex_points.len() as u32);
            surface.polygons.iter().for_each(|&it| order[old.vertices(it)][1..].reverse());
            let vertices = planar[Domain::Vertex].gather(&exec, &order)?;
            let primitives = planar[Domain::Primitive].clone();
            planar.set_topology(Topology {
                vertex_points: exec
                    .collect(order.len(), |it| old.vertex_points[order[it] as usize])?,
                starts: Buffer::copy_of(&old.starts)?,
                counts: Buffer::copy_of(&old.counts)?,
            });
            (planar[Domain::Vertex], planar[Domain::Primitive]) = (vertices, primitives);
        }
        Ok(geometry.with_planar(planar).at(self.position(geometry.origin())))
    }

    /// Its matrices are those that put a converted model in the converted place.
    fn batch(self, batch: &Batch) -> Result<Batch> {
        let (mut converted, old) = (batch.clone(), batch.transforms());
        self.attributes(&mut converted.pose)?;
        self.attributes(&mut converted.channels)?;
        let transforms = Exec::inline().collect(batch.len(), |instance| {
            let column = |column| old[instance].col(column).truncate().as_dvec3();
            let [x, y, z] = [0, 1, 2].map(|axis| {
                let old = column(self.along[axis]);
                self.direction(if self.is_reversed[axis] { 0.0 - old } else { old }).extend(0.0)
            });
            [x, y, z, self.position(column(3)).extend(1.0)].map(|it| Vec4::to_array(&it.as_vec4()))
        })?;
        let (transforms, origin) = (transforms.cast::<u32>().into(), self.position(batch.origin));
        Ok(Batch { transforms, origin, ..converted })
    }

    fn attributes(self, attributes: &mut Attributes) -> Result<()> {
        let (len, exec, old) = (attributes.len(), Exec::inline(), attributes.clone());
        let is_vector = |column: &&Column| column.ty() == Type::F32 && column.width() >= 3;
        let corners = ["boundsMin", "boundsMax"].map(|name| old.get(name).filter(is_vector));
        for column in old.columns().iter().filter(is_vector) {
            let (name, vectors) = (column.name(), column.vectors());
            let convert: &(dyn Fn(usize) -> DVec3 + Sync) = match (name, corners) {
                ("P", _) => &|it| self.position(vectors.get(it)),
                ("rot", _) => &|it| self.rotation_axis(vectors.get(it)),
                ("scale", _) => &|it| self.scale(vectors.get(it)),
                // On a reversed axis, a box's two ends change places.
                ("boundsMin", [_, Some(other)]) | ("boundsMax", [Some(other), _]) => &move |it| {
                    let [own, other] = [column, other].map(|all| all.vectors().get(it));
                    DVec3::select(self.is_reversed.into(), self.position(other), self.position(own))
                },
                _ if DIRECTIONS.contains(&name) => &|it| self.direction(vectors.get(it)),
                _ => continue,
            };
            let planes = exec.planes(len, |it| convert(it).as_vec3().to_array())?;
            let rest = column.planes()[3..].iter().cloned();
            attributes.set(column.with_planes(planes.into_iter().chain(rest)));
        }
        Ok(())
    }
}
