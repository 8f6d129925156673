//! The place of a value in a document, for the errors that blame it.

use std::num::NonZeroU32;

/// Where a value starts. It becomes a line and column only for an error.
///
/// A value of a JSON document has a token, and one of a field's text has an offset. Where the text is
/// a string of a document, it has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    token: Option<NonZeroU32>,
    offset: Option<NonZeroU32>,
    /// The offset of its key, for a member of an object in a field's text.
    key_offset: Option<NonZeroU32>,
}

fn packed(index: usize) -> Option<NonZeroU32> {
    u32::try_from(index + 1).ok().and_then(NonZeroU32::new)
}

fn unpacked(packed: NonZeroU32) -> usize {
    packed.get() as usize - 1
}

impl Mark {
    pub const NONE: Self = Self { token: None, offset: None, key_offset: None };

    pub fn at_token(index: usize) -> Self {
        Self { token: packed(index), ..Self::NONE }
    }

    /// So many bytes into the text that has this mark.
    pub fn inside(self, offset: usize) -> Self {
        Self { token: self.token, offset: packed(offset), key_offset: None }
    }

    pub fn with_key(self, key: Self) -> Self {
        Self { key_offset: key.offset, ..self }
    }

    /// Which of a document's keys and values it is, or is inside.
    pub fn token(self) -> Option<usize> {
        self.token.map(unpacked)
    }

    pub fn offset(self) -> Option<usize> {
        self.offset.map(unpacked)
    }

    /// The key of the member whose value has this mark.
    pub fn key(self) -> Self {
        match self.offset {
            Some(_) => Self { offset: self.key_offset.or(self.offset), ..self },
            None => Self { token: self.token.and_then(|it| NonZeroU32::new(it.get() - 1)), ..self },
        }
    }
}
