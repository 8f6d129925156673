//! Models as `ArrayMesh` resources, in the layout that Godot has had since 4.2.

use std::io::Write;

use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::material::as_srgb;
use super::text::{Document, Quoted, check_finite, constructed, floats};
use crate::Result;
use crate::io::materials::flipped;
use crate::io::pieces::Role;
use crate::io::{Mode, Model, Part, SharedFiles};

/// The bits of a surface's format.
const POSITIONS_AND_INDICES: u64 = 1 | 1 << 12;
const NORMALS_AND_TANGENTS: u64 = 1 << 1 | 1 << 2;
const COLORS: u64 = 1 << 3;
const UVS: u64 = 1 << 4;
const SECOND_LAYOUT: u64 = 1 << 35;

/// A surface with no more vertices than this has indices of 16 bits.
const FEW_VERTICES: usize = 1 << 16;

/// A file whose resource is the model's mesh.
pub(super) fn write_model(
    (id, model): (&str, &Model),
    is_tinted: bool,
    files: &mut SharedFiles,
    out: &mut dyn Write,
) -> Result<()> {
    let mut document = Document::new(files);
    document.body = format!("\n[resource]\n{}", document.model(id, model, is_tinted)?);
    document.write("[gd_resource type=\"ArrayMesh\" format=3]\n", out)
}

impl Document<'_> {
    /// The properties of a model's mesh. Its metadata lists the meshes that are not drawn.
    pub fn model(&mut self, id: &str, model: &Model, is_tinted: bool) -> Result<String> {
        let mut properties = self.mesh(model.name(id), model, model.parts(), is_tinted)?;
        for (key, are_colliders) in [("lods", false), ("colliders", true)] {
            let mut meshes = Vec::new();
            for (piece, parts) in model.pieces().filter(|(piece, _)| !piece.is_drawn) {
                if (piece.role() == Role::Collider) == are_colliders {
                    let mesh = self.mesh(piece.name(id), model, parts, is_tinted)?;
                    meshes.push(self.internal("ArrayMesh", &mesh));
                }
            }
            if !meshes.is_empty() {
                properties += &format!("metadata/{key} = [{}]\n", meshes.join(", "));
            }
        }
        Ok(properties)
    }

    fn mesh(
        &mut self,
        name: &str,
        model: &Model,
        parts: &[Part],
        is_tinted: bool,
    ) -> Result<String> {
        let surfaces =
            parts.iter().map(|part| surface(part, &self.material(model, part, is_tinted)));
        let surfaces = surfaces.collect::<Result<Vec<_>>>()?.join(", ");
        Ok(format!("resource_name = {}\n_surfaces = [{surfaces}]\n", Quoted(name)))
    }
}

fn surface(part: &Part, material: &str) -> Result<String> {
    check_finite("P", cast_slice(&part.positions))?;
    let ((min, max), vertices) = (part.bounds(), part.positions.len());
    let is_lit = part.mode == Mode::Triangles;
    let mut vertex_data = cast_slice::<_, u8>(&part.positions).to_vec();
    if is_lit {
        let normals = part.normals_or_smooth();
        for (vertex, &normal) in normals.iter().enumerate() {
            let any = || normal.any_orthonormal_vector().extend(1.0);
            let tangent = part.tangents.get(vertex).copied().unwrap_or_else(any);
            let steps = [octahedral(normal), signed_octahedral(tangent)].map(|it| it * 65535.0);
            vertex_data.extend(cast_slice::<_, u8>(&steps.map(|it| [it.x as u16, it.y as u16])));
        }
    }
    let mut attribute_data = Vec::<u8>::new();
    for vertex in 0..vertices {
        let color =
            part.colors.get(vertex).map(|&color| (as_srgb(color) * 255.0).round().to_array());
        attribute_data.extend(color.into_iter().flatten().map(|it| it as u8));
        let uv = part.uvs.get(vertex).map(|&uv| flipped(uv).to_array());
        attribute_data.extend(uv.into_iter().flatten().flat_map(f32::to_le_bytes));
    }
    let mut indices = part.indices.clone();
    if is_lit {
        // Godot's faces run clockwise.
        indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let width = if vertices <= FEW_VERTICES { 2 } else { 4 };
    let index_data = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(width));

    let optional = [
        (is_lit, NORMALS_AND_TANGENTS),
        (!part.colors.is_empty(), COLORS),
        (!part.uvs.is_empty(), UVS),
    ];
    let optional: u64 = optional.iter().filter(|(has, _)| *has).map(|(_, bits)| bits).sum();
    let primitive = match part.mode {
        Mode::Points => 0,
        Mode::Lines => 1,
        Mode::Triangles => 3,
    };
    let members = [
        ("aabb", floats("P", "AABB", cast_slice(&[min, (max - min).max(Vec3::splat(1e-5))]))?),
        ("attribute_data", constructed("PackedByteArray", attribute_data)),
        ("format", (POSITIONS_AND_INDICES | optional | SECOND_LAYOUT).to_string()),
        ("index_count", indices.len().to_string()),
        ("index_data", constructed("PackedByteArray", index_data)),
        ("material", material.to_owned()),
        ("primitive", primitive.to_string()),
        ("vertex_count", vertices.to_string()),
        ("vertex_data", constructed("PackedByteArray", vertex_data)),
    ];
    let members = members.iter().filter(|(_, value)| !value.ends_with("()"));
    let lines = Vec::from_iter(members.map(|(key, value)| format!("\"{key}\": {value}")));
    Ok(format!("{{\n{}\n}}", lines.join(",\n")))
}

/// A direction as a place in the unit square, with the far half of the octahedron folded out.
fn octahedral(direction: Vec3) -> Vec2 {
    let on_it = direction / direction.abs().element_sum();
    let signs = Vec2::select(on_it.xy().cmpge(Vec2::ZERO), Vec2::ONE, Vec2::NEG_ONE);
    0.5 + 0.5 * if on_it.z >= 0.0 { on_it.xy() } else { (1.0 - on_it.yx().abs()) * signs }
}

/// The same, in the half of the square that a tangent's side chooses.
fn signed_octahedral(tangent: Vec4) -> Vec2 {
    let place = octahedral(tangent.truncate());
    // Godot reserves one corner, and the line between the halves has no side.
    let rise = 0.5 * place.y.clamp(1.0 / 32767.0, 1.0 - 1.0 / 32767.0);
    place.with_y(if tangent.w >= 0.0 { 0.5 + rise } else { 0.5 - rise })
}
