//! What a cook read of the files that its graph names.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::raster::{Rectangle, simplified};
use serde::{Deserialize, Serialize};

use super::NamedFiles;
use crate::Item;
use crate::data::ContentKey;
use crate::image::{Decoding, Raster};

/// The meshes, tables and pixels that a cook read, each with a key of what it found there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reads {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, ContentKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageRead>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ImageRead {
    #[serde(flatten)]
    pub part: ImagePart,
    pub key: ContentKey,
}

/// Some pixels of the image that a node's `path` names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ImagePart {
    pub path: String,
    #[serde(default, skip_serializing_if = "Decoding::is_default")]
    pub decoding: Decoding,
    pub pixels: Vec<Rectangle>,
}

/// The reads of a cook that is under way. It keeps what was read and not just its name, since a file
/// may be read again meanwhile.
#[derive(Default)]
pub(super) struct ReadLog {
    files: Mutex<BTreeMap<String, Item>>,
    images: Mutex<Vec<LoggedImage>>,
}

struct LoggedImage {
    path: String,
    decoding: Decoding,
    raster: Arc<Raster>,
    pixels: Vec<Rectangle>,
}

impl NamedFiles {
    /// The same files, which note what is read of them.
    pub fn logging(&self) -> Self {
        Self { log: Some(Arc::default()), ..self.clone() }
    }

    pub(super) fn note_geometry(&self, path: &str, item: &Item) {
        if let Some(log) = &self.log {
            log.files.lock().entry(path.to_owned()).or_insert_with(|| item.clone());
        }
    }

    /// `pixels` is called only if reads are being noted.
    pub fn note_pixels(
        &self,
        path: &str,
        decoding: Decoding,
        raster: &Arc<Raster>,
        pixels: impl FnOnce() -> Vec<Rectangle>,
    ) {
        let Some(log) = &self.log else { return };
        let (pixels, mut images) = (pixels(), log.images.lock());
        let is_same = |it: &&mut LoggedImage| {
            it.path == path && it.decoding == decoding && Arc::ptr_eq(&it.raster, raster)
        };
        match images.iter_mut().find(is_same) {
            Some(logged) => logged.pixels.extend(pixels),
            None => {
                let (path, raster) = (path.to_owned(), Arc::clone(raster));
                images.push(LoggedImage { path, decoding, raster, pixels });
            }
        }
    }

    /// What has been noted, with at most `most` rectangles for an image. The order in which nodes ran
    /// leaves no trace.
    pub fn take_reads(&self, most: usize) -> Reads {
        let Some(log) = &self.log else { return Reads::default() };
        let image = |LoggedImage { path, decoding, raster, pixels }| {
            let pixels = simplified(pixels, most);
            let key = raster.digest_of(&pixels).into();
            ImageRead { part: ImagePart { path, decoding, pixels }, key }
        };
        let mut images = Vec::from_iter(log.images.lock().drain(..).map(image));
        images.sort_unstable();
        let files = std::mem::take(&mut *log.files.lock()).into_iter();
        Reads { files: files.map(|(path, it)| (path, it.content_key().into())).collect(), images }
    }
}

impl Reads {
    pub fn extend(&mut self, other: &Self) {
        self.files.extend(other.files.clone());
        self.images.extend_from_slice(&other.images);
    }
}
