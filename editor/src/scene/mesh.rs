//! Models and geometry as the vertices that the shader reads.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use pcg_engine::glam::{Vec3, vec3};
use pcg_engine::io::{Mode, Model, Part};
use pcg_engine::preview::Placeholder;
use pcg_engine::{Attribute, AttributeType, Domain, Geometry};

use super::Colouring;
use super::colouring::{ABSENT, DOMAINS, of_geometry};

const POLYGON_COLOUR: Vec3 = vec3(0.34, 0.3, 0.24);
const LINE_COLOUR: Vec3 = vec3(0.3, 0.62, 1.0);
const POINT_COLOUR: Vec3 = vec3(1.0, 0.42, 0.1);
/// A corner is sharp if the cosine between its normal and its face's is below this.
const CREASE: f32 = 0.8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub position: Vec3,
    normal: Vec3,
    colour: Vec3,
    /// 1 where an instance's tint multiplies the colour, and 0 where the colour is kept.
    tinted: f32,
}

/// A segment with round ends and a radius in pixels. A loose point is one of no length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stroke {
    pub ends: [Vec3; 2],
    colour: Vec3,
    radius: f32,
}

#[derive(Default)]
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub strokes: Vec<Stroke>,
    /// If it has a texture, each vertex's place on that, with v down, and the alpha under which it is cut.
    pub uvs: Vec<Vec3>,
}

impl Mesh {
    /// The tint takes the place of its main colour, or of every colour if `is_plain`.
    pub fn placeholder(placeholder: &Placeholder, is_plain: bool) -> Self {
        let mut mesh = Self::default();
        for ([a, b, c], colour) in placeholder.triangles() {
            let is_main = is_plain || colour == placeholder.color();
            let (colour, tinted) = if is_main { (Vec3::ONE, 1.0) } else { (colour, 0.0) };
            let normal = (b - a).cross(c - a).normalize_or_zero();
            mesh.vertices.extend([a, b, c].map(|position| Vertex {
                position,
                normal,
                colour,
                tinted,
            }));
        }
        mesh.indices.extend(0..mesh.vertices.len() as u32);
        mesh
    }

    /// Some parts of a model. The tint multiplies their colours, or takes their place if `is_plain`.
    pub fn parts<'a>(parts: impl IntoIterator<Item = &'a Part>, is_plain: bool) -> Self {
        let mut mesh = Self::default();
        parts.into_iter().for_each(|part| mesh.add_part(part, is_plain));
        mesh
    }

    /// A part of a model that has an image.
    pub fn textured(part: &Part, cutoff: Option<f32>, is_plain: bool) -> Self {
        let cutoff = cutoff.map_or(0.0, |it| it / part.base_color().w.max(1e-6));
        let uvs = part.uvs().iter().map(|uv| vec3(uv.x, 1.0 - uv.y, cutoff)).collect();
        let mut mesh = Self { uvs, ..Self::default() };
        mesh.add_part(part, is_plain);
        mesh
    }

    fn add_part(&mut self, part: &Part, is_plain: bool) {
        let own = |vertex| part.base_color().truncate() * vertex_colour(part, vertex);
        self.add(part, false, |vertex| if is_plain { Vec3::ONE } else { own(vertex) });
    }

    /// An asset output's polygons, and the tint of a copy that has none. The tint multiplies its
    /// colours, or takes their place if `is_plain`.
    pub fn asset(geometry: &Geometry, is_plain: bool) -> Result<(Self, Vec3)> {
        let (mut mesh, is_coloured) =
            (Self::geometry(geometry, None)?, chosen_colours(geometry).is_some());
        if is_plain || !is_coloured {
            mesh.vertices.iter_mut().for_each(|vertex| vertex.colour = Vec3::ONE);
        }
        Ok((mesh, if is_coloured { Vec3::ONE } else { POLYGON_COLOUR }))
    }

    pub fn geometry(geometry: &Geometry, colouring: Option<&Colouring>) -> Result<Self> {
        let painted = match colouring {
            Some(colouring) => of_geometry(geometry, &colouring.attribute)
                .map(|(domain, it)| paint(geometry, domain, |at| colouring.colour(it, at))),
            None => chosen_colours(geometry).map(|(domain, it)| match domain {
                Domain::Vertex => Ok(geometry.clone()),
                Domain::Point if it.ty() == AttributeType::F32 && !has_corner_colours(geometry) => {
                    Ok(geometry.clone())
                }
                _ => paint(geometry, domain, |element| triple(it, element)),
            }),
        };
        let (mut mesh, painted) = (Self::default(), painted.transpose()?);
        let has_normals = of_geometry(geometry, "normal").is_some();
        for part in Model::from_geometry(painted.as_ref().unwrap_or(geometry))?.parts() {
            let plain = match part.mode() {
                _ if colouring.is_some() => ABSENT,
                Mode::Triangles => POLYGON_COLOUR,
                Mode::Lines => LINE_COLOUR,
                _ => POINT_COLOUR,
            };
            let colour = |at| if painted.is_some() { vertex_colour(part, at) } else { plain };
            mesh.add(part, !has_normals, colour);
        }
        Ok(mesh)
    }

    fn add(&mut self, part: &Part, creases: bool, colour: impl Fn(usize) -> Vec3) {
        let stroke = |ends: [u32; 2], radius| Stroke {
            ends: ends.map(|end| part.positions()[end as usize]),
            colour: colour(ends[0] as usize).midpoint(colour(ends[1] as usize)),
            radius,
        };
        let indices = part.indices();
        match part.mode() {
            Mode::Triangles => self.add_triangles(part, creases, &colour),
            Mode::Lines => {
                self.strokes.extend(indices.as_chunks().0.iter().map(|it| stroke(*it, 0.9)))
            }
            _ => {
                // The more points there are, the smaller, so that a cloud keeps its gaps.
                let radius = (160.0 / (indices.len() as f32).sqrt()).clamp(0.7, 4.0);
                self.strokes.extend(indices.iter().map(|&point| stroke([point; 2], radius)));
            }
        }
    }

    fn add_triangles(&mut self, part: &Part, creases: bool, colour: impl Fn(usize) -> Vec3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(part.positions().iter().enumerate().map(|(at, &position)| Vertex {
            position,
            normal: part.normals().get(at).copied().unwrap_or_default(),
            colour: colour(at),
            tinted: 1.0,
        }));
        if !creases && !part.normals().is_empty() {
            return self.indices.extend(part.indices().iter().map(|at| first + at));
        }
        for triangle in part.indices().as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|at| part.positions()[at as usize]);
            let Some(face) = (b - a).cross(c - a).try_normalize() else { continue };
            for at in triangle.map(|at| first + at) {
                let vertex = self.vertices[at as usize];
                let is_sharp = vertex.normal.dot(face).abs() < CREASE;
                self.indices.push(if is_sharp { self.vertices.len() as u32 } else { at });
                self.vertices.extend(is_sharp.then_some(Vertex { normal: face, ..vertex }));
                self.uvs.extend(self.uvs.get(at as usize).copied().filter(|_| is_sharp));
            }
        }
    }
}

fn vertex_colour(part: &Part, vertex: usize) -> Vec3 {
    part.colors().get(vertex).map_or(Vec3::ONE, |colour| colour.truncate())
}

fn triple(attribute: Attribute, element: usize) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| attribute.number(element, axis).unwrap_or(0.0) as f32))
}

fn has_corner_colours(geometry: &Geometry) -> bool {
    geometry.attributes(Domain::Vertex).get("color").is_ok()
}

/// Points start out white, so a `color` that is white throughout is one that nobody chose.
fn chosen_colours(geometry: &Geometry) -> Option<(Domain, Attribute<'_>)> {
    let found =
        DOMAINS.map(|domain| Some((domain, geometry.attributes(domain).get("color").ok()?)));
    found.into_iter().flatten().find(|(_, it)| {
        let is_colour = it.ty() != AttributeType::String && it.tuple_size() >= 3;
        is_colour && (0..3).any(|channel| it.numbers(channel).any(|x| x != 1.0))
    })
}

/// The geometry with these colours of one domain's elements, on a domain that no other outranks.
fn paint(geometry: &Geometry, domain: Domain, colour: impl Fn(usize) -> Vec3) -> Result<Geometry> {
    let (builder, points) = (geometry.to_builder(), geometry.vertex_points());
    let is_split =
        matches!(domain, Domain::Vertex | Domain::Primitive) || has_corner_colours(geometry);
    if points.is_empty() || !is_split {
        let colours = (0..geometry.points().len()).map(|point| match domain {
            Domain::Point => colour(point),
            Domain::Detail => colour(0),
            _ => ABSENT,
        });
        return Ok(builder.attribute(Domain::Point, "color", colours).build()?);
    }
    let mut colours = vec![ABSENT; points.len()];
    let spans = geometry.primitive_starts().iter().zip(geometry.primitive_counts());
    for (primitive, (&start, &count)) in spans.enumerate() {
        for vertex in start as usize..(start + count) as usize {
            colours[vertex] = colour(match domain {
                Domain::Point => points[vertex] as usize,
                Domain::Vertex => vertex,
                Domain::Primitive => primitive,
                _ => 0,
            });
        }
    }
    Ok(builder.attribute(Domain::Vertex, "color", colours).build()?)
}
