//! The formats of image files that have a header.

#[derive(Clone, Copy)]
pub(super) enum Format {
    Png,
    Tiff,
    Exr,
    Jpeg,
}

impl Format {
    /// That of a file which starts with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            [0x76, 0x2F, 0x31, 0x01, ..] => Some(Self::Exr),
            [0xFF, 0xD8, 0xFF, ..] => Some(Self::Jpeg),
            _ => None,
        }
    }

    /// How often the samples read from the same file have been corrected. Raise it with any such
    /// change, so that a bake does not keep the cells that it made from the wrong ones.
    pub fn revision(self) -> u64 {
        match self {
            Self::Png | Self::Jpeg => 0,
            Self::Tiff | Self::Exr => 1,
        }
    }
}
