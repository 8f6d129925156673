//! Loading cells from a bake, in place of cooking them.

use std::path::{Path, PathBuf};

use pcg_scheduler::{Cancel, FloatMode};

use super::cooker::Seat;
use super::paths::{cell_prefix, level_folder};
use super::store::Made;
use super::{CellCooker, Coord, World, refusal};
use crate::cook::Footprint;
use crate::file::{FileSource, extension_of};
use crate::{Cooked, ErrorKind, Result, Warning};

const EXTENSION: &str = "pcg";

/// A bake in the native format.
#[derive(Clone)]
pub(super) struct BakedCells {
    files: FileSource,
    folder: PathBuf,
}

impl World {
    /// Loads cells from a bake in the native format, and cooks those that it lacks or that are damaged
    /// or out of date. It refuses a folder with no such cell of any of its levels.
    pub fn stream_from(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        folder
            .read_dir()
            .map_err(|cause| refusal(format!("cannot read the bake: {cause}")).in_file(folder))?;
        let folders = self.blueprint.levels().iter().map(|it| folder.join(level_folder(it.name())));
        let mut files = folders.filter_map(|it| it.read_dir().ok()).flatten().flatten();
        if !files.any(|file| extension_of(&file.path()) == EXTENSION) {
            let fault = "it has no native cells of this world's levels; bake with --format pcg";
            return Err(refusal(fault).in_file(folder));
        }
        self.baked = Some(BakedCells { files: FileSource::default(), folder: folder.to_owned() });
        Ok(())
    }

    /// As [`stream_from`](Self::stream_from), for a bake that the host reads. `read` gets a path in
    /// the bake, such as `trees/3_-1.pcg`, on any thread. If it fails, that cell is cooked.
    pub fn stream_from_callback<B: AsRef<[u8]> + Send + Sync + 'static>(
        &mut self,
        read: impl Fn(&str) -> std::io::Result<B> + Send + Sync + 'static,
    ) {
        self.baked = Some(BakedCells { files: FileSource::callback(read), folder: PathBuf::new() });
    }

    /// The bake to try for a cell. No stored key covers the host's code.
    pub(super) fn baked_for(&self, index: usize) -> Option<BakedCells> {
        let level = &self.blueprint.levels()[index];
        self.baked.clone().filter(|_| level.is_baked() && !level.runs_host_code)
    }
}

impl CellCooker {
    /// Loads a cell if the bake has it as it would be cooked now, and cooks it otherwise.
    pub(super) async fn make(
        &self,
        coord: Coord,
        sources: &[&Cooked],
        baked: Option<&BakedCells>,
        cancel: &Cancel,
        seat: Option<Seat>,
    ) -> Result<Made> {
        let loaded = baked.map_or(Ok(None), |baked| self.load(coord, sources, baked));
        if let Ok(Some(cooked)) = loaded {
            return Ok(Made::new(cooked, true));
        }
        let mut cooked = self.cook_seated(coord, sources, cancel, seat).await?;
        cooked.warnings.extend(loaded.err());
        Ok(Made::new(cooked, false))
    }

    fn load(
        &self,
        coord: Coord,
        sources: &[&Cooked],
        baked: &BakedCells,
    ) -> Result<Option<Cooked>, Warning> {
        let (level, _mode) = (self.basis.level.name(), FloatMode::standard());
        let path = baked.folder.join(cell_prefix(level, &coord) + EXTENSION);
        let Ok(bytes) = baked.files.read(&path) else { return Ok(None) };
        let cooked = match self.engine.load_cooked(&bytes) {
            Ok(cooked) => cooked,
            // A cook would meet the same limit, and say so.
            Err(error) if error.kind() != ErrorKind::Invalid => return Ok(None),
            Err(error) => {
                let message = format!("the cell in {} was cooked again: {error}", path.display());
                return Err(Warning::new("damaged-cell", message, "bake again").in_level(level));
            }
        };
        let (cell, exec) = (self.context(coord, sources), self.engine.inline());
        let holds = |it: &&Footprint| self.basis.check(it, &cell, |_| true, &exec).is_ok();
        let charge = cooked.footprint.as_deref().filter(holds).and_then(|it| self.charge(it).ok());
        Ok(charge.map(|charge| Cooked { _charge: Some(charge), ..cooked }))
    }
}
