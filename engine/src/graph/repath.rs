//! Rewriting paths, so that they lead to the same files from another folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::address::Place;
use super::model::Origin;
use super::{Graph, Kind, Payload, Slot};
use crate::ceilings::deeper;
use crate::file::{FileSource, folder_of};
use crate::{Error, Param, Result};

/// A change to every path that is relative and not empty.
pub(super) struct Repath<'a> {
    path: &'a dyn Fn(&str) -> String,
    /// A primitive is saved by its name, so a graph that is to be saved cannot change its body.
    reaches_primitives: bool,
    /// Each payload so far, before and after, so that one that was shared stays so.
    done: FxHashMap<*const Payload, [Arc<Payload>; 2]>,
}

impl<'a> Repath<'a> {
    pub fn new(path: &'a dyn Fn(&str) -> String, reaches_primitives: bool) -> Self {
        Self { path, reaches_primitives, done: FxHashMap::default() }
    }

    fn text(&self, path: &str) -> String {
        let stays = path.is_empty() || Path::new(path).is_absolute();
        if stays { path.to_owned() } else { (self.path)(path) }
    }

    fn value(&self, is_path: bool, value: &mut Param) {
        if let (true, Param::Text(path)) = (is_path, value) {
            *path = self.text(path);
        }
    }

    fn graph(&mut self, graph: &mut Graph) -> Result<()> {
        graph.params.iter().try_for_each(|(name, it)| graph.refuse_half_path(name, &it.targets))?;
        let values = Arc::make_mut(&mut graph.param_values);
        for (param, value) in graph.params.values().zip(values) {
            self.value(param.schema.is_path, value);
        }
        for node in graph.nodes.iter_mut().filter(|node| node.names_files()) {
            let node = Arc::make_mut(node);
            for place in 0..node.values.len() {
                self.value(node.schemas()[place].is_path, &mut node.values[place]);
            }
            match &mut node.origin {
                Some(Origin::File { path, .. }) => *path = self.text(path).into(),
                Some(Origin::Primitive { .. }) if !self.reaches_primitives => continue,
                _ => {}
            }
            if let Kind::Wrapper(_, payload) = &mut node.kind {
                deeper(|| self.payload(payload)).map_err(|error| node.blame(error))?;
            }
        }
        Ok(())
    }

    pub fn payload(&mut self, payload: &mut Arc<Payload>) -> Result<()> {
        if let Some([_, after]) = self.done.get(&Arc::as_ptr(payload)) {
            *payload = Arc::clone(after);
        } else if payload.names_files {
            let before = Arc::clone(payload);
            let Payload { body, schemas, params, .. } = Arc::make_mut(payload);
            params.iter().try_for_each(|(name, it)| body.refuse_half_path(name, &it.targets))?;
            schemas.iter_mut().for_each(|it| self.value(it.is_path, &mut it.default));
            self.graph(body)?;
            self.done.insert(Arc::as_ptr(&before), [before, Arc::clone(payload)]);
        }
        Ok(())
    }
}

/// A folder without links, which would make `..` lead elsewhere.
fn real(source: &FileSource, folder: &Path) -> Result<PathBuf> {
    let folder = folder.join(".");
    source.canonical(&folder).or_else(|_| source.anchored(&folder))
}

/// The path from one [`real`] folder to what `path` names in another.
fn seen_from(source: &FileSource, new: &Path, old: &Path, path: &str) -> String {
    let file = old.join(path);
    let file = real(source, folder_of(&file))
        .map_or(file.clone(), |it| it.join(file.file_name().unwrap_or_default()));
    let path = pathdiff::diff_paths(&file, new).unwrap_or(file);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Graph {
    /// Replaces the [folder](Self::folder), and rewrites its paths to lead to the same files from
    /// there. Call it before saving into another folder.
    pub fn move_to(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        let source = self.files.source().clone();
        let (old, new) = (real(&source, self.folder())?, real(&source, folder.as_ref())?);
        if old == new {
            return Ok(());
        }
        let path = |path: &str| seen_from(&source, &new, &old, path);
        let mut moved = self.clone();
        Repath::new(&path, false).graph(&mut moved)?;
        moved.set_folder(&new);
        let mut pairs = self.paths().into_iter().zip(moved.paths());
        match pairs.find(|(before, after)| {
            before == after && source.exists(&old.join(before)) && !source.exists(&new.join(after))
        }) {
            Some((path, _)) => Err(Error::invalid(format!(
                "a primitive reads {path:?}, which is not in {}; copy it there first",
                new.display()
            ))),
            None => {
                *self = moved;
                Ok(())
            }
        }
    }

    /// If an address holds a path that is relative to another folder, makes it relative to its own.
    pub(crate) fn rebase_from(&mut self, folder: &Path, address: &str) -> Result<()> {
        let place = self.place(address)?;
        let targets = match place {
            Place::GraphParam(param) => &self.params[param].targets[..],
            Place::Slot(ref slot) => std::slice::from_ref(slot),
            Place::Seed | Place::Inline(..) => &[],
        };
        if targets.iter().all(|&slot| !self.schema_at(slot).is_path) {
            return Ok(());
        }
        let source = self.files.source().clone();
        let (old, new) = (real(&source, folder)?, real(&source, self.folder())?);
        let mut value = self.get(address)?;
        if old == new {
            return Ok(());
        }
        self.refuse_half_path(address.trim_start_matches('$'), targets)?;
        Repath::new(&|path| seen_from(&source, &new, &old, path), false).value(true, &mut value);
        self.set(address, value)
    }

    /// Refuses a named value that is a path to some of its targets only, as it could not be rewritten.
    fn refuse_half_path(&self, name: &str, targets: &[Slot]) -> Result<()> {
        let find = |is_path| targets.iter().find(|&&it| self.schema_at(it).is_path == is_path);
        let Some((&path, &other)) = find(true).zip(find(false)) else { return Ok(()) };
        Err(Error::invalid(format!(
            "param {name:?} is a path to {:?} but not to {:?}, so it cannot be used from another folder; make it two params",
            self.address_of(path),
            self.address_of(other)
        )))
    }
}
