//! The Rust examples in the README and the manual. They run in the repository's root, as a reader's do.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/living-worlds.md")]
#[doc = include_str!("../docs/files.md")]
struct Manual;
