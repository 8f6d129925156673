//! Starting, opening and saving a document.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, bail, ensure};
use pcg_engine::Graph;
use pcg_engine::world::Blueprint;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::files::{Bytes, from_disk};
use super::paths::{folder_of, is_same_file, real, relative, rewrite_names};
use super::{Content, Document, Files, Layout, Panel, Place, Present};
use crate::json;

/// The folder of a document that has never been saved. The files in it go wherever that is saved.
pub(super) struct Scratch {
    folder: PathBuf,
    /// An example's belongs to them all.
    _own: Option<TempDir>,
}

impl From<TempDir> for Scratch {
    fn from(own: TempDir) -> Self {
        Self { folder: folder_of(&real(&own.path().join("file"))).to_owned(), _own: Some(own) }
    }
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let (root, mut files) = (real(path), Files::default());
        files.read(&root)?;
        let document = Self::of(files, root, Blueprint::is_world_file(path))?;
        Ok(Self { path: Some(absolute(path)?), ..document })
    }

    /// The same, but tied to no file, as an example is.
    pub fn detached(self) -> Self {
        let folder = folder_of(&self.present.root).to_owned();
        Self { path: None, scratch: Some(Scratch { folder, _own: None }), ..self }
    }

    pub fn empty() -> Result<Self> {
        Self::untitled(|_| Ok(vec![("untitled.json", empty_graph())]))
    }

    /// A world of one level, which is open.
    pub fn empty_world() -> Result<Self> {
        let world = json!({ "formatVersion": 1, "seed": 1, "levels": [
            { "name": "terrain", "graph": "terrain.json", "cellSize": 128, "generationRadius": 500, "halo": 0 }
        ] });
        let files = vec![("untitled.world.json", world), ("terrain.json", empty_graph())];
        let mut document = Self::untitled(|_| Ok(files))?;
        document.go_to(Place { level: Some(0), trail: Vec::new() })?;
        Ok(document)
    }

    /// A document of pasted JSON, which counts as unsaved work. Its paths are from the working folder.
    pub fn pasted(text: &str) -> Result<Self> {
        let named = Content::Graph(Graph::from_json(text)?).named();
        let mut graph = json::parse_checked(text.as_bytes())?;
        let mut document = Self::untitled(|folder| {
            rewrite_names(&mut graph, (Path::new(""), &named), &|_, file| relative(folder, file))?;
            Ok(vec![("pasted.json", graph)])
        })?;
        document.on_disk.insert(document.present.root.clone(), None);
        Ok(document)
    }

    /// `make` is given its folder, and gives its files by name, the document's own first.
    fn untitled(make: impl FnOnce(&Path) -> Result<Vec<(&'static str, Value)>>) -> Result<Self> {
        let scratch = Scratch::from(tempfile::tempdir().context("cannot make a temporary folder")?);
        let folder = scratch.folder.clone();
        let (made, mut files) = (make(&folder)?, Files::default());
        for (name, json) in &made {
            files.unedited.insert(folder.join(name), Some(json::print(json).into_bytes().into()));
        }
        let document = Self::of(files, folder.join(made[0].0), made[0].1.get("levels").is_some())?;
        Ok(Self { scratch: Some(scratch), ..document })
    }

    fn of(mut files: Files, root: PathBuf, is_world: bool) -> Result<Self> {
        let content = Content::load(&mut files, &root, is_world)?;
        let mut present = Present { root, files, content, place: Place::default(), view: None };
        present.look_at_content()?;
        let mut document = Self {
            opened: present.content.clone(),
            touched: [present.root.clone()].into(),
            present,
            history: Default::default(),
            revision: 0,
            path: None,
            scratch: None,
            on_disk: Default::default(),
            unfollowed: Default::default(),
            conflicts: Default::default(),
            all_files: Default::default(),
            inputs: Default::default(),
            card: Default::default(),
            world_card: Default::default(),
            warnings: Default::default(),
        };
        document.describe();
        Ok(document)
    }

    /// What the disk is known to hold of a file that has been read.
    pub(super) fn saved(&self, path: &Path) -> Option<&Bytes> {
        self.on_disk.get(path).or_else(|| self.present.files.unedited.get(path))?.as_ref()
    }

    /// The files that a save would write or remove: those that it reads, and those whose saved edits
    /// have been undone.
    pub fn unsaved_files(&self) -> impl Iterator<Item = &PathBuf> {
        let files = &self.present.files;
        let undone = self.on_disk.keys().filter(|it| !files.edited.contains_key(*it));
        let undone = undone.filter(|it| !self.all_files.contains(*it));
        self.all_files.iter().chain(undone).filter(|it| files.held(it) != self.saved(it))
    }

    pub fn has_unsaved_work(&self) -> bool {
        let root = &self.present.root;
        let is_elsewhere = self.path().is_some_and(|path| real(path) != *root);
        is_elsewhere || self.unsaved_files().next().is_some()
    }

    /// The params whose text was refused, and which so keep an earlier value, each with its file.
    pub fn unfinished(&mut self) -> Vec<(String, PathBuf)> {
        let Present { root, files, content, .. } = &mut self.present;
        let of_file = |file: PathBuf| {
            let addresses = Layout::read(files, &file).unwrap_or_default().unfinished();
            addresses.into_iter().map(move |address| (address, file.clone()))
        };
        content.graph_files(root).into_iter().flat_map(of_file).collect()
    }

    /// Writes each file that has changed, whole or not at all, and its own last. Returns them.
    pub fn save(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        let (path, root) = (absolute(path)?, real(path));
        ensure!(folder_of(&root).is_dir(), "there is no folder {}", folder_of(&path).display());
        self.spare_inputs(&root)?;
        let moved = if root == self.present.root { Vec::new() } else { self.moved_to(&root)? };
        let stay = self.unsaved_files().filter(|it| moved.iter().all(|(old, ..)| old != *it));
        // A file that broke on disk is mended by a save.
        let broken = self.unfollowed.0.get(&root);
        let stay = stay.chain(broken).map(|it| (it.clone(), self.present.files.held(it).cloned()));
        let copies = moved.iter().map(|(_, new, bytes)| (new.clone(), Some(bytes.clone())));
        let mut writes = Vec::from_iter(BTreeMap::from_iter(stay.chain(copies)));
        writes.sort_by_key(|(file, _)| *file == root);
        let written = writes.iter().map(|(file, _)| file.clone()).collect();
        for (file, bytes) in writes {
            self.present.files.read(&file)?;
            write(&file, bytes.as_deref())?;
            self.present.files.watch.restart(&file);
            self.unfollowed.0.remove(&file);
            self.touched.insert(file.clone());
            self.on_disk.insert(file, bytes);
        }
        if !moved.is_empty() {
            let mut present = Present { root, ..self.present.clone() };
            for (old, new, bytes) in moved {
                // What is left behind stays as the disk has it.
                present.files.edited.extend(self.saved(&old).map(|it| (old.clone(), it.clone())));
                present.files.edited.insert(new, bytes);
            }
            present.reload()?;
            self.opened = present.content.clone();
            self.adopt(present, true);
        }
        self.conflicts.clear();
        self.end_gesture();
        self.path = Some(path);
        Ok(written)
    }

    /// The files that go with it to another path: from where, to where, and with what bytes there.
    fn moved_to(&self, root: &Path) -> Result<Vec<(PathBuf, PathBuf, Bytes)>> {
        let Present { root: old_root, files, content, .. } = &self.present;
        let own = |root: &Path| [root.to_owned(), Layout::path(root), Panel::path(root)];
        let (old_own, new_own) = (own(old_root), own(root));
        let scratch =
            self.scratch.as_ref().map(|it| &it.folder).filter(|it| old_root.starts_with(it));
        let destination = |file: &Path| match old_own.iter().position(|it| it == file) {
            Some(place) => Some(new_own[place].clone()),
            None => Some(folder_of(root).join(file.strip_prefix(scratch?).ok()?)),
        };
        let (named, graphs) = (content.named(), content.graph_files(old_root));
        let (mut files, mut moved) = (files.clone(), Vec::new());
        for old in &self.all_files {
            let Some(new) = destination(old) else { continue };
            let Some(mut bytes) = files.read(old)? else { continue };
            if old == old_root || graphs.contains(old) {
                let (before, mut json) = (files.json(old)?, files.json(old)?);
                rewrite_names(&mut json, (folder_of(old), &named), &|text, file| {
                    let from = |folder: &Path, file: &Path| relative(folder_of(folder), file);
                    let moved = from(&new, &destination(file).unwrap_or(file.to_owned()))?;
                    let stays = Path::new(text).is_absolute() || moved == from(old, file)?;
                    Ok(if stays { text.to_owned() } else { moved })
                })?;
                if json != before {
                    bytes = json::print(&json).into_bytes().into();
                }
            }
            let is_ours = new_own.contains(&new) || self.on_disk.contains_key(&new);
            if !is_ours && from_disk(&new)?.is_some_and(|there| there != bytes) {
                bail!("it needs its own {}; choose another folder", new.display());
            }
            moved.push((old.clone(), new, bytes));
        }
        Ok(moved)
    }

    /// Writes the graph in the form that pcg-ts reads.
    pub fn export_portable(&self, path: &Path) -> Result<()> {
        let Content::Graph(graph) = self.content() else { bail!("a world has no portable form") };
        self.spare_files(path)?;
        Ok(pcg_engine::write_file(path, graph.to_portable_json()?.as_bytes())?)
    }

    /// Refuses to export over its own file, or one that it reads.
    pub fn spare_files(&self, path: &Path) -> Result<()> {
        ensure!(!is_same_file(&self.present.root, path), "that is the graph's own file");
        self.spare_inputs(path)
    }

    fn spare_inputs(&self, path: &Path) -> Result<()> {
        let is_read = self.content().named().iter().any(|file| is_same_file(file, path));
        ensure!(!is_read, "the graph reads {}; choose another name", path.display());
        Ok(())
    }
}

pub(super) fn empty_graph() -> Value {
    json!({ "formatVersion": 1, "seed": 1, "nodes": [], "connections": [], "outputs": [] })
}

/// With no bytes, it removes a file that the editor made and whose making has been undone.
fn write(file: &Path, bytes: Option<&[u8]>) -> Result<()> {
    let name = || file.display().to_string();
    match bytes {
        Some(bytes) => {
            fs::create_dir_all(folder_of(file)).with_context(name)?;
            Ok(pcg_engine::write_file(file, bytes)?)
        }
        None if file.exists() => fs::remove_file(file).with_context(name),
        None => Ok(()),
    }
}
