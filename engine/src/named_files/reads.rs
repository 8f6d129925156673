//! What a cook read of the files that its graph names.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::Exec;
use pcg_kernels::raster::{Rectangle, simplified};
use serde::{Deserialize, Serialize};

use super::NamedFiles;
use crate::data::ContentKey;
use crate::image::{Decoding, Picture};
use crate::{Item, Result};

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
    picture: Picture,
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

    pub fn notes_reads(&self) -> bool {
        self.log.is_some()
    }

    /// `pixels` is called only if reads are being noted.
    pub fn note_pixels(
        &self,
        path: &str,
        decoding: Decoding,
        picture: &Picture,
        pixels: impl FnOnce() -> Vec<Rectangle>,
    ) {
        let Some(log) = &self.log else { return };
        let (pixels, mut images) = (pixels(), log.images.lock());
        let is_same = |it: &&mut LoggedImage| {
            it.path == path && it.decoding == decoding && it.picture.is(picture)
        };
        match images.iter_mut().find(is_same) {
            Some(logged) => logged.pixels.extend(pixels),
            None => {
                let (path, picture) = (path.to_owned(), picture.clone());
                images.push(LoggedImage { path, decoding, picture, pixels });
            }
        }
    }

    /// What has been noted, with at most `most` rectangles for an image. The order in which nodes ran
    /// leaves no trace.
    pub fn take_reads(&self, most: usize, exec: &Exec) -> Result<Reads> {
        let Some(log) = &self.log else { return Ok(Reads::default()) };
        let mut logged = std::mem::take(&mut *log.images.lock());
        // A digest may decode, and so fail.
        logged.sort_by(|a, b| (&a.path, a.decoding).cmp(&(&b.path, b.decoding)));
        let image = |LoggedImage { path, decoding, picture, pixels }| {
            let part = ImagePart { path, decoding, pixels: simplified(pixels, most) };
            Ok(ImageRead { key: part.key_in(&picture, exec)?, part })
        };
        let mut images = logged.into_iter().map(image).collect::<Result<Vec<_>>>()?;
        images.sort_unstable();
        let files = std::mem::take(&mut *log.files.lock()).into_iter();
        let files = files.map(|(path, it)| (path, it.content_key().into())).collect();
        Ok(Reads { files, images })
    }

    /// The key that these pixels have now.
    pub fn pixel_key(&self, part: &ImagePart, exec: &Exec) -> Result<ContentKey> {
        part.key_in(&self.picture(&part.path, part.decoding, exec)?, exec)
    }
}

impl ImagePart {
    fn key_in(&self, picture: &Picture, exec: &Exec) -> Result<ContentKey> {
        let digest = picture.digest_of(&self.pixels, exec)?;
        let place = picture.specimen().declared.georeference.as_ref();
        Ok(place
            .filter(|_| self.decoding.heeds_georeference)
            .map_or(digest, |it| it.mixed_into(digest))
            .into())
    }
}

impl Reads {
    pub fn extend(&mut self, other: &Self) {
        self.files.extend(other.files.clone());
        self.images.extend_from_slice(&other.images);
    }
}
