//! The graphs and worlds that are built in.

use std::path::Path;

use anyhow::{Context, Result};
use pcg_graphs::{Dir, File, GRAPHS};
use serde_json::Value;
use tempfile::TempDir;

use crate::document::Document;

pub struct Example {
    pub path: &'static Path,
    pub title: String,
    pub description: String,
    pub is_world: bool,
}

pub struct Examples {
    pub all: Vec<Example>,
    /// Worlds and panels are several files that name each other, so they are opened from a copy.
    copy: Option<TempDir>,
}

impl Examples {
    pub fn new() -> Self {
        let worlds = GRAPHS.get_dir("worlds").into_iter().flat_map(Dir::files);
        let mut all: Vec<_> = GRAPHS.files().chain(worlds).filter_map(Example::of).collect();
        all.sort_by(|a, b| a.title.cmp(&b.title));
        Self { all, copy: None }
    }

    pub fn open(&mut self, path: &Path) -> Result<Document> {
        let copy = match &self.copy {
            Some(copy) => copy,
            None => {
                let copy = tempfile::tempdir().and_then(|it| GRAPHS.extract(&it).map(|()| it));
                self.copy.insert(copy.context("cannot unpack the examples")?)
            }
        };
        Ok(Document::open(&copy.path().join(path))?.detached())
    }
}

impl Example {
    fn of(file: &'static File) -> Option<Self> {
        let document: Value = serde_json::from_slice(file.contents()).ok()?;
        let text = |key: &str| Some(document["meta"][key].as_str()?.to_owned());
        Some(Self {
            path: file.path(),
            title: text("title")?,
            description: text("description").unwrap_or_default(),
            is_world: document.get("levels").is_some(),
        })
    }
}
