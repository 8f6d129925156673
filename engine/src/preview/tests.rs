//! Pictures of small scenes.
