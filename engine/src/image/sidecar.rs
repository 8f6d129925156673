//! The files in which GDAL keeps what an image's own format has no room for.

use std::io::Read;
use std::path::Path;

use crate::file::FileSource;

/// More than the statistics of a few bands take.
const MOST_XML_BYTES: u64 = 1 << 20;

/// A file beside an image that changes what its pixels mean. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sidecar {
    Mask,
    Scale,
    NoData,
}

impl Sidecar {
    pub(super) fn beside(source: &FileSource, image: &Path) -> Option<Self> {
        let mask = image.with_added_extension(Self::Mask.extension());
        if source.open(&mask).is_ok() {
            return Some(Self::Mask);
        }
        let file = source.open(&image.with_added_extension(Self::Scale.extension())).ok()?;
        let mut xml = Vec::new();
        file.take(MOST_XML_BYTES).read_to_end(&mut xml).ok()?;
        let xml = String::from_utf8_lossy(&xml);
        let tags =
            [("<Scale>", Self::Scale), ("<Offset>", Self::Scale), ("<NoDataValue", Self::NoData)];
        tags.into_iter().find(|(tag, _)| xml.contains(tag)).map(|(_, sidecar)| sidecar)
    }

    /// What follows the image's whole name.
    pub fn extension(self) -> &'static str {
        if self == Self::Mask { "msk" } else { "aux.xml" }
    }
}
