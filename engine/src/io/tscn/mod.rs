//! Godot 4 scenes as text. Each output is a `Node3D`, whose children are its geometries and batches.

mod material;
mod mesh;
mod multimesh;
mod text;

use std::io::Write;

use glam::DVec3;
use rustc_hash::FxHashMap;

pub(super) use self::material::lost_in_godot;
use self::text::{Document, Quoted};
use super::names::{Names, identifier};
use super::{Exporter, Model, SceneGroup, SharedFiles};
use crate::{Cooked, ItemKind, Result};

/// How every scene starts. Godot drops the generator when it saves one.
pub(crate) const SCENE_OPENING: &str = "[gd_scene generator=\"pcg\" format=3]\n";
/// How the scene of a whole bake does.
pub(crate) const ROOT_OPENING: &str = "[gd_scene generator=\"pcg bake\" format=3]\n";

const ROOT: &str = "\n[node name=\"World\" type=\"Node3D\"]\n";

pub(super) fn write(
    cooked: &Cooked,
    options: &Exporter,
    files: &mut SharedFiles,
    out: &mut dyn Write,
) -> Result<()> {
    let mut scene = Scene { document: Document::new(files), options, meshes: FxHashMap::default() };
    scene.document.body += ROOT;
    let mut outputs = Names::default();
    for (name, items) in cooked.drawn() {
        let (parent, mut names) = (outputs.unique(identifier(name)), Names::default());
        scene.document.node(&parent, "Node3D", ".");
        scene.document.place(cooked.origin_of(name), 1.0);
        for item in items {
            let written = match item.kind() {
                ItemKind::Geometry(geometry) => Model::from_geometry(geometry)
                    .and_then(|model| scene.geometry(name, &model, &parent, &mut names)),
                ItemKind::Instances(batches) => {
                    batches.iter().try_for_each(|batch| scene.batch(batch, &parent, &mut names))
                }
                ItemKind::Value(_) => Ok(()),
            };
            written.map_err(|error| error.within(format_args!("output {name:?}")))?;
        }
    }
    scene.document.write(SCENE_OPENING, out)
}

/// A scene with a node for each group that shows, which holds its scenes.
pub(crate) fn write_root(groups: &[SceneGroup], out: &mut dyn Write) -> Result<()> {
    let (mut files, mut names) = (SharedFiles::default(), Names::default());
    let mut document = Document::new(&mut files);
    document.body += ROOT;
    // Godot would load a hidden group's scenes too.
    for group in groups.iter().filter(|group| group.shows) {
        let parent = names.unique(identifier(group.name));
        document.node(&parent, "Node3D", ".");
        for (name, path) in &group.scenes {
            let scene = document.external("PackedScene", path);
            document.body +=
                &format!("\n[node name={} parent=\"{parent}\" instance={scene}]\n", Quoted(name));
        }
    }
    document.write(ROOT_OPENING, out)
}

struct Scene<'a> {
    document: Document<'a>,
    options: &'a Exporter,
    /// What refers to the mesh of each asset that has one, by its id and whether it is tinted.
    meshes: FxHashMap<(&'a str, bool), Option<String>>,
}

impl Scene<'_> {
    fn geometry(
        &mut self,
        name: &str,
        model: &Model,
        parent: &str,
        names: &mut Names,
    ) -> Result<()> {
        if !model.parts().is_empty() {
            let mesh = self.document.model(name, model, false)?;
            let mesh = self.document.internal("ArrayMesh", &mesh);
            self.document.node(&names.unique("mesh".to_owned()), "MeshInstance3D", parent);
            self.document.property("mesh", mesh);
        }
        Ok(())
    }
}

impl Document<'_> {
    /// Moves the last node, and mirrors it in X if `sign` is −1.
    fn place(&mut self, DVec3 { x, y, z }: DVec3, sign: f32) {
        if [x, y, z] != [0.0; 3] || sign < 0.0 {
            let transform =
                format!("Transform3D({sign}, 0, 0, 0, 1, 0, 0, 0, 1, {x:?}, {y:?}, {z:?})");
            self.property("transform", transform);
        }
    }
}
