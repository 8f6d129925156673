//! The widgets. They read a document and ask for commands, and hold nothing that is saved.

pub mod canvas;
pub mod card;
pub mod diagram;
pub mod inspector;
pub mod knobs;
pub mod legend;
pub mod minimap;
pub mod palette;
pub mod spreadsheet;
pub mod text;
pub mod theme;
pub mod value;
pub mod viewport;
