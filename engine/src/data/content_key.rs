//! A digest as a bake stores it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Digest, Item};

/// It is apart from [`Digest`] so that serde stays out of the public API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct ContentKey(u128);

impl ContentKey {
    pub fn of_text(text: &str) -> Self {
        Self(xxh3_128(text.as_bytes()))
    }

    pub fn of_items(items: &[Item]) -> Self {
        let keys = items.iter().map(|item| item.content_key().0.to_le_bytes());
        Self(xxh3_128(Vec::from_iter(keys).as_flattened()))
    }

    /// Another key for each list of numbers.
    pub fn at(self, place: &[i64]) -> Self {
        let place = place.iter().flat_map(|it| it.to_le_bytes());
        Self(xxh3_128(&Vec::from_iter(self.0.to_le_bytes().into_iter().chain(place))))
    }
}

impl From<Digest> for ContentKey {
    fn from(digest: Digest) -> Self {
        Self(digest.0)
    }
}

impl From<ContentKey> for String {
    fn from(key: ContentKey) -> Self {
        Digest(key.0).to_string()
    }
}

impl TryFrom<String> for ContentKey {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&text, 16).map(Self)
    }
}
