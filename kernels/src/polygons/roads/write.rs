//! A mesh and its border as geometries.

use glam::{DVec2, DVec3};

use super::RoadSurface;
use super::mesh::{Mesh, Triangle};
use super::network::Network;
use crate::geometry::{
    Attributes, Column, Domain, Geometry, HOLE_OF, POLY, POLYLINE, Topology, Type,
};
use crate::paths::{Blocks, carry_by, settle};
use crate::polygons::clusters::Sets;
use crate::polygons::outlines::unflattened;
use crate::polygons::ring;
use crate::{Exec, Result};

pub(super) fn geometries(
    exec: &Exec,
    input: &Geometry,
    network: &Network,
    mesh: &Mesh,
) -> Result<RoadSurface> {
    // The marks of holes number the input's primitives, and would be wrong here.
    let mut input = input.clone();
    input[Domain::Primitive].remove(HOLE_OF);
    let writer = Writer { exec, input: &input, network, mesh };
    let tangle = mesh.tangle.map(|place| glam::Vec3::from(unflattened(place)).as_dvec3());
    Ok(RoadSurface { surface: writer.surface()?, edges: writer.edges()?, tangle })
}

struct Writer<'a> {
    exec: &'a Exec<'a>,
    input: &'a Geometry,
    network: &'a Network,
    mesh: &'a Mesh,
}

impl Writer<'_> {
    fn surface(&self) -> Result<Geometry> {
        let (exec, Mesh { points, triangles, .. }) = (self.exec, self.mesh);
        let mut normals = vec![DVec3::ZERO; points.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.points.map(|point| points[point as usize]);
            triangle.points.iter().for_each(|&it| normals[it as usize] += (b - a).cross(c - a));
        }
        let normal = |point: usize| unflattened(normals[point].normalize_or(DVec3::Z));
        let mut output = self.cloud(points.len(), |point| points[point])?;
        output.points_mut().set(Column::from_fn(exec, "normal", points.len(), normal)?);

        let (vertices, network) = (3 * triangles.len(), self.network);
        let point = |vertex: usize| triangles[vertex / 3].points[vertex % 3];
        output.set_primitives(Topology::regular(exec, exec.collect(vertices, point)?, 3)?, POLY);
        let uv = |vertex: usize| {
            let position = points[point(vertex) as usize].truncate();
            network.uv(triangles[vertex / 3].strip, position).as_vec2().to_array()
        };
        output[Domain::Vertex].set(Column::from_fn(exec, "uv", vertices, uv)?);
        self.describe(&mut output[Domain::Primitive], |triangle| triangles[triangle])?;
        Ok(output)
    }

    fn edges(&self) -> Result<Geometry> {
        let (exec, Mesh { points, triangles, border, .. }) = (self.exec, self.mesh);
        let rings =
            Blocks::new(exec, border.len(), 32, "points", |it| Ok(border[it].len() as f64))?;
        let sides = border.concat();
        let mut output = self.cloud(sides.len(), |side| points[sides[side].from as usize])?;
        let tangents = rings.fill(exec, |ring| {
            let ring = &border[ring];
            let at = move |place: usize| points[ring[place % ring.len()].from as usize];
            let direction = move |from: usize| (at(from + 1) - at(from)).normalize_or_zero();
            move |rank| {
                unflattened(
                    (direction(rank + ring.len() - 1) + direction(rank))
                        .normalize_or(direction(rank)),
                )
            }
        })?;
        output.points_mut().set(Column::new("tangent", Type::F32, tangents.map(settle)));
        self.describe(output.points_mut(), |side| triangles[sides[side].triangle as usize])?;
        output.set_primitives(Topology::closed_rings(exec, &rings)?, POLYLINE);
        let outlines = self.outlines();
        let outlines = Column::from_fn(exec, HOLE_OF, border.len(), |ring| [outlines[ring]])?;
        output[Domain::Primitive].set(outlines.with_default(&[-1.0]).into_links(border.len()));
        Ok(output)
    }

    /// Points at these plan positions and heights, with the input's detail.
    fn cloud(&self, len: usize, position: impl Fn(usize) -> DVec3 + Sync) -> Result<Geometry> {
        let mut points = Attributes::new(Domain::Point, len);
        points.set(Column::from_fn(self.exec, "P", len, |point| unflattened(position(point)))?);
        let mut output = Geometry::cloud(points);
        output[Domain::Detail] = self.input[Domain::Detail].gather(self.exec, &[0])?;
        Ok(output)
    }

    /// Gives each element `junction` and the attributes of the road, from its triangle.
    fn describe(
        &self,
        elements: &mut Attributes,
        triangle: impl Fn(usize) -> Triangle + Sync,
    ) -> Result<()> {
        let (exec, len, strips) = (self.exec, elements.len(), &self.network.strips);
        let flags = exec.collect(len, |element| u32::from(triangle(element).is_junction))?;
        elements.set(Column::new("junction", Type::Bool, [settle(flags)]));
        let roads =
            exec.collect(len, |element| strips[triangle(element).strip as usize].primitive)?;
        carry_by(exec, self.input, elements, |column| column.gather(exec, &roads))
    }

    /// For each loop of the border, the largest of its connected surface, or -1 if it is that one.
    fn outlines(&self) -> Vec<i32> {
        let Mesh { points, triangles, border, .. } = self.mesh;
        let mut sets = Sets::new(points.len());
        for &Triangle { points: [a, b, c], .. } in triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        let labels = sets.labels();
        let surface = |ring: usize| labels[border[ring][0].from as usize] as usize;
        let mut largest = vec![(f64::NEG_INFINITY, 0); points.len()];
        for (ring, sides) in border.iter().enumerate() {
            let corners: Vec<DVec2> =
                sides.iter().map(|it| points[it.from as usize].truncate()).collect();
            let (area, best) = (ring::area(&corners), &mut largest[surface(ring)]);
            *best = if area > best.0 { (area, ring) } else { *best };
        }
        let outline = |ring: usize| match largest[surface(ring)].1 {
            outline if outline == ring => -1,
            outline => outline as i32,
        };
        (0..border.len()).map(outline).collect()
    }
}
