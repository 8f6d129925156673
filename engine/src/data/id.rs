//! What a point or an instance is known by.

use std::fmt;
use std::str::FromStr;

use pcg_kernels::geometry::ids;

use crate::error::shortened;
use crate::{Error, Result};

/// The id that an `assignId` node gave a point, and that its instance carries.
///
/// It is the same in every cook, cell and export, so a game can save it. As text it is `id_` and 16
/// hex digits.
///
/// ```
/// let id: pcg_engine::Id = "id_00000000000000ff".parse()?;
/// assert_eq!(u64::from(id), 255);
/// # Ok::<(), pcg_engine::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl From<u64> for Id {
    fn from(bits: u64) -> Self {
        Self(bits)
    }
}

impl From<Id> for u64 {
    fn from(id: Id) -> Self {
        id.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ids::text(self.0).fmt(f)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ids::parse(text).map(Self).ok_or_else(|| {
            let text = shortened(text);
            Error::invalid(format!("{text:?} is not an id, which is \"id_\" and 16 hex digits"))
        })
    }
}
