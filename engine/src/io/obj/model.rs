//! An OBJ file as a model, with a part for each material of each level of detail and collider.

use indexmap::IndexMap;

use super::mesh::Mesh;
use super::mtl::Library;
use crate::Result;
use crate::io::materials::{Material, flipped};
use crate::io::model_folder::ModelFolder;
use crate::io::pieces::Object;
use crate::io::{Mode, Model, Part};

pub(in crate::io) fn read_model(folder: &ModelFolder) -> Result<Model> {
    let mut mesh = Mesh::read(folder)?;
    let plain = Model::from_geometry(&mesh.geometry()?)?;
    let faces = plain.parts().iter().find(|part| part.mode == Mode::Triangles);
    // Modellers name materials even when they are told to write no library.
    if mesh.libraries.is_empty() {
        mesh.materials.clear();
    }
    let has_objects = mesh.objects.iter().any(|(object, _)| object.is_some());
    let Some(faces) = faces.filter(|_| has_objects || !mesh.materials.is_empty()) else {
        return Ok(plain);
    };
    let mut library = Library::read(folder, mesh.libraries.iter())?;
    let mut parts = Vec::new();
    for ((object, name), triangles) in triangles_by_part(&mesh, &faces.indices) {
        let mut part = faces.select(triangles.into_iter());
        part.object = object.and_then(Object::named);
        if let Some(place) =
            name.map(|name| library.add(name, !part.uvs.is_empty())).transpose()?.flatten()
        {
            set_material(&mut part, place, Material(&library.materials.materials[place]));
        }
        parts.push(part);
    }
    parts.extend(plain.parts().iter().filter(|part| part.mode != Mode::Triangles).cloned());
    let model = Model::new(parts, library.materials);
    Ok(library.warnings.into_iter().fold(model, Model::with_warning))
}

/// The indices of each object and material, or of none.
fn triangles_by_part<'a>(
    mesh: &'a Mesh,
    indices: &[u32],
) -> IndexMap<(Option<&'a str>, Option<&'a str>), Vec<u32>> {
    fn current<T>(changes: &[(T, usize)], triangle: usize) -> Option<&T> {
        changes[..changes.partition_point(|(_, before)| *before <= triangle)].last().map(|it| &it.0)
    }
    let mut parts = IndexMap::<_, Vec<_>>::new();
    for (triangle, corners) in indices.chunks(3).enumerate() {
        let object = current(&mesh.objects, triangle).and_then(|it| Some(&*it.as_ref()?.name));
        let material = current(&mesh.materials, triangle).map(String::as_str);
        parts.entry((object, material)).or_default().extend(corners);
    }
    parts
}

fn set_material(part: &mut Part, place: usize, material: Material) {
    if !material.mappings().is_empty() {
        part.texcoords = vec![part.uvs.iter().copied().map(flipped).collect()];
    }
    part.set_material(place, material);
}
