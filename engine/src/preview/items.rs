//! Items as triangles, tubes and spheres.

use std::ops::Range;

use glam::{Affine3A, Vec3A, vec3a};
use pcg_scheduler::Workers;
use smallvec::{SmallVec, smallvec};

use super::framebuffer::{Corner, Framebuffer};
use super::instances::Prototype;
use super::projections::corners;
use crate::polygon::triangulate;
use crate::{Attribute, AttributeType, Attributes, Batch, Domain, Geometry, Item, Result};

const MORSEL: usize = 1024;
pub(super) const POLYGON_COLOR: Vec3A = vec3a(0.46, 0.4, 0.31);
const LINE_COLOR: Vec3A = vec3a(0.05, 0.17, 0.42);
const POINT_COLOR: Vec3A = vec3a(0.8, 0.24, 0.07);

/// Draws items on a framebuffer. The radii are in unit space.
pub(super) struct ItemRenderer<'a> {
    pub framebuffer: &'a Framebuffer,
    pub workers: Workers<'a>,
    pub point_radius: f32,
    pub line_radius: f32,
}

/// Visits places that enclose the items.
pub(super) fn outline(items: &[Item], visit: &mut dyn FnMut(Vec3A)) {
    for places in items.iter().filter_map(Item::as_geometry).filter_map(positions) {
        (0..places.len()).for_each(|point| visit(position(places, point)));
    }
    for batch in items.iter().filter_map(Item::as_instances).flatten() {
        let hull = corners(Prototype::of(batch).bounds);
        for transform in batch.transforms() {
            hull.iter().for_each(|&corner| visit(transform.transform_point3a(corner)));
        }
    }
}

impl ItemRenderer<'_> {
    pub fn item(&self, item: &Item) -> Result<()> {
        item.as_geometry().map_or(Ok(()), |geometry| self.geometry(geometry))?;
        item.as_instances().unwrap_or_default().iter().try_for_each(|batch| self.batch(batch))
    }

    fn each(&self, len: usize, draw: impl Fn(usize) + Sync) -> Result<()> {
        let morsel = |range: Range<usize>| {
            range.for_each(&draw);
            Ok(())
        };
        self.workers.morsels(len, MORSEL, morsel).map(drop)
    }

    fn geometry(&self, geometry: &Geometry) -> Result<()> {
        let Some(places) = positions(geometry) else { return Ok(()) };
        let place = |point| {
            self.framebuffer.projections.from_world.transform_point3a(position(places, point))
        };
        let primitive_colors = PrimitiveColors::of(geometry);
        let mut loose = vec![true; places.len()];
        if !geometry.vertex_points().is_empty() {
            geometry.vertex_points().iter().for_each(|&point| loose[point as usize] = false);
            let mesh =
                Mesh::new(geometry, (0..places.len()).map(place).collect(), primitive_colors);
            self.each(geometry.primitives().len(), |primitive| self.primitive(&mesh, primitive))?;
        }
        let size = relative_sizes(geometry);
        let crowded = !geometry.vertex_points().is_empty();
        let radius = if crowded { self.line_radius * 1.5 } else { self.point_radius };
        let colors = colors(geometry.points());
        self.each(places.len(), |point| {
            if loose[point] {
                let color = colors.map_or(POINT_COLOR, |colors| triple(colors, point));
                self.framebuffer.sphere(place(point), radius * size(point), color);
            }
        })
    }

    fn primitive(&self, mesh: &Mesh, primitive: usize) {
        let vertices = mesh.vertices(primitive);
        let color = |vertex, plain| mesh.color(primitive, vertex).unwrap_or(plain);
        if mesh.is_line(primitive) {
            for vertex in vertices.clone() {
                self.framebuffer.sphere(
                    mesh.place(vertex),
                    self.line_radius,
                    color(vertex, LINE_COLOR),
                );
                if vertex > vertices.start {
                    let ends = [vertex - 1, vertex];
                    let colors = ends.map(|end| color(end, LINE_COLOR));
                    self.framebuffer.tube(
                        ends.map(|end| mesh.place(end)),
                        self.line_radius,
                        colors,
                    );
                }
            }
            return;
        }
        for triangle in mesh.triangles(primitive) {
            let places = triangle.map(|vertex| mesh.place(vertex));
            let face = area_normal(places).normalize_or_zero();
            let face =
                face * face.dot(self.framebuffer.projections.camera.eye - places[0]).signum();
            self.framebuffer.smooth(triangle.map(|vertex| Corner {
                place: mesh.place(vertex),
                normal: mesh.normal(vertex, face),
                color: color(vertex, POLYGON_COLOR),
            }));
            self.framebuffer.shadow(places);
        }
    }

    fn batch(&self, batch: &Batch) -> Result<()> {
        let (prototype, tints) = (Prototype::of(batch), colors(batch.channels()));
        self.each(batch.len(), |instance| {
            let transform = Affine3A::from_mat4(batch.transforms()[instance]);
            let tint = tints.map_or(prototype.tint, |tints| triple(tints, instance));
            prototype.draw(
                self.framebuffer,
                self.framebuffer.projections.from_world * transform,
                tint,
            );
        })
    }
}

/// The triangles of a geometry's polygons, if it has any, and whether it gives them colours.
pub(super) fn mesh_triangles(geometry: &Geometry) -> Option<(Vec<[Corner; 3]>, bool)> {
    let (places, colors) = (positions(geometry)?, PrimitiveColors::of(geometry));
    let places = (0..places.len()).map(|point| position(places, point)).collect();
    let (mesh, mut triangles) = (Mesh::new(geometry, places, colors), Vec::new());
    for polygon in (0..geometry.primitives().len()).filter(|&it| !mesh.is_line(it)) {
        for triangle in mesh.triangles(polygon) {
            let face = area_normal(triangle.map(|vertex| mesh.place(vertex))).normalize_or_zero();
            triangles.push(triangle.map(|vertex| Corner {
                place: mesh.place(vertex),
                normal: mesh.normal(vertex, face),
                color: mesh.color(polygon, vertex).unwrap_or(Vec3A::ONE),
            }));
        }
    }
    (!triangles.is_empty()).then_some((triangles, colors.0.is_some()))
}

/// The colour attribute of a geometry's primitives, on the finest domain that has one.
#[derive(Clone, Copy)]
struct PrimitiveColors<'a>(Option<(Domain, Attribute<'a>)>);

impl<'a> PrimitiveColors<'a> {
    fn of(geometry: &'a Geometry) -> Self {
        let domains = [Domain::Vertex, Domain::Point, Domain::Primitive, Domain::Detail];
        Self(domains.into_iter().find_map(|it| Some((it, colors(geometry.attributes(it))?))))
    }
}

/// A geometry's primitives in unit space.
struct Mesh<'a> {
    geometry: &'a Geometry,
    places: Vec<Vec3A>,
    normals: Vec<Vec3A>,
    /// A corner is sharp if the cosine between its point's normal and its face's is below this.
    crease: f32,
    types: Option<Attribute<'a>>,
    primitive_colors: PrimitiveColors<'a>,
}

impl<'a> Mesh<'a> {
    fn new(
        geometry: &'a Geometry,
        places: Vec<Vec3A>,
        primitive_colors: PrimitiveColors<'a>,
    ) -> Self {
        let types = geometry.attributes(Domain::Primitive).get("primtype").ok();
        let mut mesh =
            Self { geometry, places, normals: Vec::new(), crease: 0.85, types, primitive_colors };
        let mut normals = vec![Vec3A::ZERO; mesh.places.len()];
        if let Some(given) = numeric(geometry.points(), "normal", 3) {
            normals.iter_mut().enumerate().for_each(|(point, it)| *it = triple(given, point));
            mesh.crease = 0.6;
        } else {
            let polygons = (0..geometry.primitives().len()).filter(|&it| !mesh.is_line(it));
            for triangle in polygons.flat_map(|polygon| mesh.triangles(polygon)) {
                let normal = area_normal(triangle.map(|vertex| mesh.place(vertex)));
                triangle.iter().for_each(|&vertex| normals[mesh.point(vertex)] += normal);
            }
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Self { normals, ..mesh }
    }

    fn vertices(&self, primitive: usize) -> Range<usize> {
        let start = self.geometry.primitive_starts()[primitive] as usize;
        start..start + self.geometry.primitive_counts()[primitive] as usize
    }

    /// The vertices of each of a polygon's triangles.
    fn triangles(&self, polygon: usize) -> SmallVec<[[usize; 3]; 1]> {
        let vertices = self.vertices(polygon);
        let vertex = |corner: u32| vertices.start + corner as usize;
        if vertices.len() == 3 {
            return smallvec![[0, 1, 2].map(vertex)];
        }
        let outline: Vec<_> = vertices.clone().map(|it| self.place(it).into()).collect();
        triangulate(&outline).as_chunks().0.iter().map(|it| it.map(vertex)).collect()
    }

    fn is_line(&self, primitive: usize) -> bool {
        self.vertices(primitive).len() < 3
            || self.types.and_then(|types| types.text(primitive, 0)) == Some("polyline")
    }

    fn point(&self, vertex: usize) -> usize {
        self.geometry.vertex_points()[vertex] as usize
    }

    fn place(&self, vertex: usize) -> Vec3A {
        self.places[self.point(vertex)]
    }

    /// On the side that `face` points to.
    fn normal(&self, vertex: usize, face: Vec3A) -> Vec3A {
        let smooth = self.normals[self.point(vertex)];
        let cosine = smooth.dot(face);
        if cosine.abs() > self.crease { smooth * cosine.signum() } else { face }
    }

    fn color(&self, primitive: usize, vertex: usize) -> Option<Vec3A> {
        let (domain, colors) = self.primitive_colors.0?;
        Some(triple(colors, [self.point(vertex), vertex, primitive, 0][domain as usize]))
    }
}

pub(super) fn area_normal([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a)
}

fn numeric<'a>(attributes: Attributes<'a>, name: &str, width: usize) -> Option<Attribute<'a>> {
    let suits = |it: &Attribute| it.ty() != AttributeType::String && it.tuple_size() >= width;
    attributes.all().find(|it| it.name() == name).filter(suits)
}

fn triple(attribute: Attribute, element: usize) -> Vec3A {
    Vec3A::from_array([0, 1, 2].map(|axis| attribute.number(element, axis).unwrap_or(0.0) as f32))
}

fn positions(geometry: &Geometry) -> Option<Attribute<'_>> {
    numeric(geometry.points(), "P", 2)
}

/// Two components lie on the ground.
fn position(places: Attribute, point: usize) -> Vec3A {
    let place = triple(places, point);
    if places.tuple_size() == 2 { vec3a(place.x, 0.0, place.y) } else { place }
}

/// Points start out white, so a `color` that is white throughout is one that nobody chose.
fn colors(attributes: Attributes<'_>) -> Option<Attribute<'_>> {
    let is_chosen = |it: &Attribute| (0..3).any(|channel| it.numbers(channel).any(|x| x != 1.0));
    numeric(attributes, "color", 3).filter(is_chosen)
}

/// Each point's `scale` against the mean, within limits that keep every point in sight.
fn relative_sizes(geometry: &Geometry) -> impl Fn(usize) -> f32 {
    let scales = numeric(geometry.points(), "scale", 1);
    let size = move |point| scales.and_then(|it| it.number(point, 0)).map_or(1.0, f64::abs);
    let points = geometry.points().len();
    let mean = (0..points).map(size).sum::<f64>() / points as f64;
    move |point| if mean.is_normal() { (size(point) / mean).clamp(0.35, 2.5) as f32 } else { 1.0 }
}
