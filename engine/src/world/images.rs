//! Replacing and patching the images of a running world.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pcg_kernels::raster::{Rectangle, overlap};
use pcg_scheduler::FloatMode;

use super::{Blueprint, Level, World, refusal};
use crate::file::without_dots;
use crate::named_files::ImagePart;
use crate::{Error, Image, Result};

/// Those that the host has set or patched, by the files that they stand for.
pub(super) type SetImages = BTreeMap<PathBuf, Image>;

/// A level's place, and the `path` by which its nodes know an image.
type Use = (usize, String);

impl World {
    /// The pixels of an image that its levels sample, with any patches.
    ///
    /// `path` is relative to the world file, or as a `sampleImage` node has it.
    pub fn image(&self, path: &str) -> Result<Image> {
        self.blueprint.pixels(&self.blueprint.uses_of_image(path)?[0])
    }

    /// Replaces an [image](Self::image) in every level. Only the cells that read other pixels now go stale.
    pub fn set_image(&mut self, path: &str, image: Image) -> Result<()> {
        for used in self.blueprint.uses_of_image(path)? {
            self.swap_image(used, image.clone(), [0, 0, u32::MAX, u32::MAX]);
        }
        Ok(())
    }

    /// [Patches](Image::patched) an [image](Self::image) in every level, from this column and row on.
    /// The rest of it is not copied, and only the cells that read changed pixels go stale.
    pub fn patch_image(&mut self, path: &str, at: [usize; 2], patch: &Image) -> Result<()> {
        let uses = self.blueprint.uses_of_image(path)?;
        let patched = uses.iter().map(|used| self.blueprint.pixels(used)?.patched(at, patch));
        let patched: Vec<_> = patched.collect::<Result<_>>()?;
        let changed = [at[0], at[1], at[0] + patch.width() - 1, at[1] + patch.height() - 1];
        for (used, image) in uses.into_iter().zip(patched) {
            self.swap_image(used, image, changed.map(|it| it as u32));
        }
        Ok(())
    }

    fn swap_image(&mut self, (index, path): Use, image: Image, changed: Rectangle) {
        let (level, _mode) =
            (&mut Arc::make_mut(&mut self.blueprint).levels[index], FloatMode::standard());
        self.images.insert(level.image_file(&path), image.clone());
        level.supply_image(&path, image);
        let is_touched = |part: &ImagePart| {
            part.path == path && part.pixels.iter().any(|&read| overlap(read, changed))
        };
        let basis = self.work[index].basis.with_data_of(&self.blueprint, is_touched);
        self.recheck(basis, |_| false, |it| it.reads.images.iter().any(|it| is_touched(&it.part)));
    }
}

impl Level {
    /// What levels in different folders agree to call an image.
    fn image_file(&self, path: &str) -> PathBuf {
        without_dots(&self.graph().folder().join(path))
    }

    fn supply_image(&mut self, path: &str, image: Image) {
        self.graph.set_image(path, image);
        Arc::make_mut(&mut self.options).graph.files = Arc::clone(&self.graph.files);
    }
}

impl Blueprint {
    /// Gives these to the graphs that would read their files, as one that was loaded again would.
    pub(super) fn supply_images(&mut self, images: &SetImages) {
        for level in self.levels.iter_mut().filter(|_| !images.is_empty()) {
            for path in level.graph().image_paths() {
                let is_supplied = level.graph().files.supplied.contains_key(&path);
                if let Some(image) = images.get(&level.image_file(&path)).filter(|_| !is_supplied) {
                    level.supply_image(&path, image.clone());
                }
            }
        }
    }

    fn pixels(&self, (level, path): &Use) -> Result<Image> {
        let level = &self.levels()[*level];
        level.graph().image_as_read(path).map_err(|error| level.blame(error))
    }

    /// Every use of the file that `path` names, of which there is at least one.
    fn uses_of_image(&self, path: &str) -> Result<Vec<Use>> {
        let mut all: Vec<(Use, PathBuf)> = Vec::new();
        for level in self.levels() {
            for text in level.graph().image_paths() {
                let file = level.image_file(&text);
                all.push(((level.index, text), file));
            }
        }
        let folder = self.levels().iter().find_map(|level| level.options.folder.as_ref());
        let from_world = folder.map(|folder| without_dots(&folder.join(path)));
        let mut by_text = all.iter().filter(|((_, text), _)| text == path).map(|(_, file)| file);
        let file = match from_world.as_ref().filter(|file| all.iter().any(|it| it.1 == **file)) {
            Some(file) => file,
            None => match by_text.next() {
                Some(file) if by_text.all(|other| other == file) => file,
                Some(_) => {
                    return Err(refusal(format!(
                        "levels in different folders each have an image {path:?}; \
                         give its path from the world file"
                    )));
                }
                None => {
                    let paths = indexmap::IndexSet::<_>::from_iter(all.iter().map(|it| &it.0.1));
                    return Err(Error::unknown("image", path, paths).in_world());
                }
            },
        };
        Ok(all.iter().filter(|it| it.1 == *file).map(|it| it.0.clone()).collect())
    }
}
