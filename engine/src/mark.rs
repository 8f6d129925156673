//! The place of a value in a document, for the errors that blame it.

use std::num::NonZeroU32;

/// Which token of its text a value starts at. It becomes a line and column only for an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark(Option<NonZeroU32>);

impl Mark {
    pub const NONE: Self = Self(None);

    pub fn token(index: usize) -> Self {
        Self(u32::try_from(index + 1).ok().and_then(NonZeroU32::new))
    }

    pub fn index(self) -> Option<usize> {
        self.0.map(|mark| mark.get() as usize - 1)
    }

    /// The key of the member whose value has this mark.
    pub fn key(self) -> Self {
        Self(self.0.and_then(|mark| NonZeroU32::new(mark.get() - 1)))
    }
}
