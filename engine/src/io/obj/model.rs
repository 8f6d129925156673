//! An OBJ file as a model, with a part for each material.

use indexmap::IndexMap;

use super::mesh::Mesh;
use super::mtl::Library;
use crate::Result;
use crate::io::materials::{Material, flipped};
use crate::io::model_folder::ModelFolder;
use crate::io::{Mode, Model, Part};

pub(in crate::io) fn read_model(folder: &ModelFolder) -> Result<Model> {
    let mut mesh = Mesh::read(folder)?;
    let plain = Model::from_geometry(&mesh.geometry()?)?;
    let faces = plain.parts().iter().find(|part| part.mode == Mode::Triangles);
    // Modellers name materials even when they are told to write no library.
    let Some(faces) = faces.filter(|_| !mesh.materials.is_empty() && !mesh.libraries.is_empty())
    else {
        return Ok(plain);
    };
    let mut library = Library::read(folder, mesh.libraries.iter())?;
    let mut parts = Vec::new();
    for (name, runs) in runs_by_material(&mesh, &faces.indices) {
        let mut part = faces.select(runs.into_iter().flatten().copied());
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

/// The runs of indices that have each material, or none.
fn runs_by_material<'a>(
    mesh: &'a Mesh,
    indices: &'a [u32],
) -> IndexMap<Option<&'a str>, Vec<&'a [u32]>> {
    let changes = mesh.materials.iter().map(|(name, before)| (Some(name.as_str()), 3 * before));
    let ends = changes.clone().map(|(_, start)| start).chain([indices.len()]);
    let mut runs = IndexMap::<_, Vec<_>>::new();
    for ((name, start), end) in [(None, 0)].into_iter().chain(changes).zip(ends) {
        if start < end {
            runs.entry(name).or_default().push(&indices[start..end]);
        }
    }
    runs
}

fn set_material(part: &mut Part, place: usize, material: Material) {
    if !material.mappings().is_empty() {
        part.texcoords = vec![part.uvs.iter().copied().map(flipped).collect()];
    }
    part.set_material(place, material);
}
