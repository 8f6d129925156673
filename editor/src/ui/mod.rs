//! The widgets. They read a document and make [`Request`]s, and hold nothing that is saved.

pub mod canvas;
pub mod card;
mod control;
pub mod diagram;
pub mod expression;
pub mod inspector;
pub mod knobs;
pub mod legend;
pub mod level;
mod list;
pub mod minimap;
pub mod palette;
pub mod sight;
pub mod spreadsheet;
pub mod text;
pub mod theme;
pub mod value;
pub mod viewport;

use std::path::PathBuf;

use eframe::egui::Pos2;
use pcg_engine::glam::Vec2;
use pcg_engine::world::Coord;

pub use control::Control;

use crate::document::{Command, Join, Pin, Place};

/// What a widget asks of the workspace.
#[derive(Clone)]
pub enum Request {
    Apply(Command),
    Control(Control),
    Preview(Pin),
    GoTo(Place),
    Enter(String),
    /// Selects a node, and brings it into view.
    Reveal(String),
    /// A cell of the open level.
    Inspect(Coord),
    Palette(Pos2, Option<Join>),
    /// Of the expression at an address.
    Diagram(String),
    /// Takes up the tool that edits a file in the 3D view.
    EditInView(PathBuf),
    Choose(Choice),
}

/// What a file is to be chosen for.
#[derive(Clone)]
pub enum Choice {
    /// A node that runs it, at a place on the canvas.
    Node(Vec2, Option<Join>),
    /// A param. That of a `dataInput` is known to be a mesh or a table.
    Param { address: String, is_input: bool },
    /// Some nodes are to be collapsed into it.
    Body(Vec<String>),
    /// A new level of the world, which is unbounded or not.
    Level(bool),
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self::Apply(command)
    }
}
