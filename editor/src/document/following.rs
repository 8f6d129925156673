//! Following the changes that other programs make to a document's files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::files::{Bytes, from_disk};
use super::{Content, Document};

/// What [`Document::follow_files`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDisk {
    Same,
    /// A file has changed, and the document has followed.
    Followed,
    /// A file has changed that has unsaved edits too, which are left as they are.
    Conflict,
}

impl Document {
    /// Looks at the files. If they no longer load, it says so once, and tries again after each edit.
    pub fn follow_files(&mut self) -> Result<OnDisk> {
        let changed = self.present.files.watch.changes(self.all_files.iter().cloned());
        let (waiting, tried_at) = &mut self.unfollowed;
        let is_news = !changed.is_empty();
        if !is_news && (waiting.is_empty() || *tried_at == self.revision) {
            return Ok(OnDisk::Same);
        }
        waiting.extend(changed);
        *tried_at = self.revision;

        let (mut taken, mut needs_reload, mut found) = (Vec::new(), false, OnDisk::Same);
        for path in self.unfollowed.0.clone() {
            if !self.present.files.unedited.contains_key(&path) {
                needs_reload = true;
                continue;
            }
            let bytes = from_disk(&path)?;
            let is_edited = self.present.files.held(&path) != self.saved(&path);
            let is_lost = bytes.is_none() && self.touched.contains(&path);
            if bytes.as_ref() == self.saved(&path) {
                self.unfollowed.0.remove(&path);
            } else if is_lost || is_edited {
                self.unfollowed.0.remove(&path);
                self.on_disk.insert(path.clone(), bytes);
                if is_lost {
                    bail!("{} is gone; save to write it again", path.display());
                }
                self.conflicts.insert(path);
                found = OnDisk::Conflict;
            } else {
                taken.push((path, bytes));
            }
        }
        if needs_reload || !taken.is_empty() {
            let outcome = self.take(taken);
            outcome.context("a file has changed on disk, but its last version stays in use")?;
            self.unfollowed.0.clear();
            found = if found == OnDisk::Same { OnDisk::Followed } else { found };
        }
        Ok(found)
    }

    /// The files that have changed both on disk and here, of which the user has yet to choose a side.
    pub fn conflicts(&self) -> &BTreeSet<PathBuf> {
        &self.conflicts
    }

    pub fn keep_edits(&mut self) {
        self.conflicts.clear();
    }

    /// Takes the disk's side, as a step that can be undone.
    pub fn load_conflicts(&mut self) -> Result<()> {
        let read = |path: &PathBuf| Ok((path.clone(), from_disk(path)?));
        self.take(self.conflicts.iter().map(read).collect::<Result<_>>()?)?;
        self.conflicts.clear();
        Ok(())
    }

    /// A file that has never been edited changes in every state of the history.
    fn take(&mut self, taken: Vec<(PathBuf, Option<Bytes>)>) -> Result<()> {
        let (mut present, mut steps) = (self.present.clone(), Vec::new());
        for (path, bytes) in taken {
            match bytes {
                Some(bytes) if self.touched.contains(&path) => {
                    present.files.edited.insert(path.clone(), bytes.clone());
                    steps.push((path, Some(bytes)));
                }
                bytes => _ = present.files.unedited.insert(path, bytes),
            }
        }
        present.reload()?;
        if !steps.is_empty() {
            self.history.record(self.present.state(), None);
        }
        self.on_disk.extend(steps);
        // A value that follows a file has not been turned.
        let mut saved = present.files.clone();
        saved.edited =
            self.on_disk.iter().filter_map(|it| Some((it.0.clone(), it.1.clone()?))).collect();
        if let Ok(opened) = Content::load(&mut saved, &present.root, present.content.is_world()) {
            self.opened = opened;
        }
        self.adopt(present, true);
        Ok(())
    }
}
