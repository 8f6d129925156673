//! One file of a mosaic.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_kernels::Exec;

use super::cache::{self, Block};
use crate::file::{FileSource, OpenFile, cannot_read};
use crate::image::Decoding;
use crate::image::content::Content;
use crate::image::decode::Header;
use crate::image::raster::Window;
use crate::{Digest, Error, Result};

/// A file whose header has been read. It is opened again for each block, and held to its bytes.
pub(in crate::image) struct TileFile {
    path: PathBuf,
    pub(super) header: Header,
    source: FileSource,
    content: Arc<Content>,
    /// Its bytes, if they are in memory.
    kept: Option<OpenFile>,
    decoding: Decoding,
}

impl TileFile {
    pub fn open(
        source: &FileSource,
        path: &Path,
        content: &Arc<Content>,
        kept: Option<OpenFile>,
        decoding: Decoding,
        exec: &Exec,
    ) -> Result<Self> {
        let header = reopen(source, path, kept.as_ref())
            .and_then(|it| {
                content.read_from(it, |file, len| Header::read(file, len, decoding, exec))
            })
            .map_err(|error| error.in_file(path))?;
        let (path, source, content) = (path.to_owned(), source.clone(), Arc::clone(content));
        Ok(Self { path, header, source, content, kept, decoding })
    }

    pub(super) fn identity(&self) -> (Digest, Decoding) {
        (self.content.digest, self.decoding)
    }

    pub(super) fn block(&self, window: Window, exec: &Exec) -> Result<Arc<Block>> {
        let bytes = self.header.specimen.bytes_at(window.clone().map(|it| it.len()));
        let decode = |exec: &Exec| {
            let file = reopen(&self.source, &self.path, self.kept.as_ref())?;
            let raster = self.content.read_from(file, |file, len| {
                self.header.decode((file, len), window.clone(), self.decoding, exec)
            })?;
            // Readers index it by what the header said.
            let is_as_declared = raster.size() == window.clone().map(|it| it.len())
                && raster.pixel_bytes() == self.header.specimen.pixel_bytes();
            let fault = || Error::invalid("its pixels are not of the size that its header gives");
            is_as_declared.then_some(raster).ok_or_else(fault)
        };
        let block = cache::block(&self.content, self.decoding, &window, bytes, exec, decode);
        block.map_err(|error| error.in_file(&self.path))
    }
}

impl fmt::Display for TileFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

fn reopen(source: &FileSource, path: &Path, kept: Option<&OpenFile>) -> Result<OpenFile> {
    kept.map_or_else(|| source.open(path), |file| file.at(0).map_err(cannot_read))
}
