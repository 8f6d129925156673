//! The entries of one directory.

use tiff::decoder::IfdDecoder;
use tiff::tags::Tag;

use super::{damaged, fault};
use crate::Result;

/// More text than any band's metadata takes.
const MOST_TEXT_BYTES: u64 = 16 << 20;

pub(super) struct Tags<'a>(pub IfdDecoder<'a>);

impl Tags<'_> {
    pub fn has(&self, tag: Tag) -> bool {
        self.0.find_entry(tag).is_some()
    }

    /// None if the tag is absent.
    pub fn numbers(&mut self, tag: Tag) -> Result<Vec<u64>> {
        Ok(self.0.find_tag_unsigned_vec(tag).map_err(fault)?.unwrap_or_default())
    }

    /// None if the tag is absent.
    pub fn doubles(&mut self, tag: Tag) -> Result<Vec<f64>> {
        let found = self.0.find_tag(tag).map_err(fault)?;
        found.map_or(Ok(Vec::new()), |value| value.into_f64_vec().map_err(fault))
    }

    pub fn number(&mut self, tag: Tag) -> Result<Option<u64>> {
        Ok(self.numbers(tag)?.first().copied())
    }

    /// A count of pixels or bands, which is never 0.
    pub fn count(&mut self, tag: Tag, default: Option<u64>) -> Result<usize> {
        let count = self.number(tag)?.or(default).and_then(|it| u32::try_from(it).ok());
        let count = count.filter(|&it| it > 0).map(|it| it as usize);
        count.ok_or_else(|| damaged("TIFF", format_args!("it has no usable {tag:?}")))
    }

    /// Empty if the tag is absent.
    pub fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let len = self.0.find_entry(tag).map_or(0, |entry| entry.count());
        if len > MOST_TEXT_BYTES {
            return Err(damaged("TIFF", format_args!("its {tag:?} claims {len} bytes")));
        }
        let mut bytes = vec![0; len as usize];
        self.0.find_tag_bytes(tag, &mut bytes, 0).map_err(fault)?;
        Ok(bytes)
    }

    /// Empty if the tag is absent.
    pub fn text(&mut self, tag: Tag) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).trim_end_matches('\0').to_owned())
    }
}
