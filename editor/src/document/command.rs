//! Everything that can be done to a document. `edits` and `drawn` carry it out.

use std::path::PathBuf;

use pcg_engine::Param;
use pcg_engine::glam::Vec2;
use serde_json::Value;

use super::{
    Brush, Clip, Draft, EditTable, Frame, HandEdit, LineEdit, LineTable, Mask, Pin, Starter, Wire,
};

/// What a new node is made from.
#[derive(Clone, Debug)]
pub enum Template {
    Type(String),
    Primitive(String),
    /// Another graph's file, as a wrapper's body.
    File(PathBuf),
    Starter(&'static Starter),
}

/// How a node is wired as it is added.
#[derive(Clone, Debug)]
pub enum Join {
    After(Pin),
    Before(Pin),
    Into(Wire),
}

/// What some nodes are collapsed into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Subgraph,
    File(PathBuf),
    ForEachItem,
    ForEachPoint,
    Repeat,
}

/// Nodes, pins and addresses are those of the sheet on the canvas.
#[derive(Clone, Debug)]
pub enum Command {
    Add {
        template: Template,
        at: Vec2,
        join: Option<Join>,
    },
    /// What the nodes fed is then fed by what fed them.
    Remove(Vec<String>),
    Paste {
        clip: Clip,
        at: Vec2,
    },
    /// The copies are fed as the nodes are.
    Duplicate(Vec<String>),
    /// If they all are already, they stop being bypassed.
    Bypass(Vec<String>),
    Collapse {
        nodes: Vec<String>,
        into: Wrapping,
    },
    /// An empty label is none.
    SetLabel {
        node: String,
        label: String,
    },
    SetId {
        node: String,
        id: String,
    },
    /// An empty note is none.
    SetNote {
        node: String,
        note: String,
    },

    /// It takes the place of the wire that an input has, unless that takes many.
    Connect(Wire),
    Cut(Wire),
    Insert {
        node: String,
        wire: Wire,
    },
    /// Makes a pin an input of the wrapper that runs this sheet.
    Expose(Pin),
    /// Makes a pin an output. One that has the name already moves there. With no name it gets its node's.
    Declare {
        pin: Pin,
        name: Option<String>,
    },
    /// Whether an output is the mesh of the asset that it is named after.
    SetAsset {
        output: String,
        is_asset: bool,
    },
    Rename {
        output: String,
        name: String,
    },
    Undeclare(String),

    /// Gives each address the same value.
    Set {
        addresses: Vec<String>,
        value: Param,
    },
    /// Sets a value as it was typed. An expression is saved in that spelling.
    SetText {
        address: String,
        text: String,
    },
    /// Keeps text that was refused, or gives it up.
    SetDraft {
        address: String,
        draft: Option<Draft>,
    },
    SetPath {
        address: String,
        file: PathBuf,
    },
    MakeKnob(String),
    /// These two take a knob's name, without the `$`.
    RemoveKnob(String),
    SetRange {
        knob: String,
        range: [Option<f64>; 2],
    },
    ResetKnobs,

    Move {
        nodes: Vec<String>,
        frames: Vec<usize>,
        by: Vec2,
    },
    /// Replaces or removes a frame, or adds one after the last.
    SetFrame {
        place: usize,
        frame: Option<Frame>,
    },
    Arrange,

    /// Sets or removes the `map` of the graph or the world.
    SetMap(Option<Value>),
    World(WorldEdit),
    Line(LineTable, LineEdit),
    Hand(EditTable, HandEdit),
    /// Gives the instances of an output ids, and an `applyEdits` with an empty table.
    AllowEdits {
        level: Option<usize>,
        output: String,
    },
    Paint(Mask, Brush),
}

#[derive(Clone, Debug)]
pub enum WorldEdit {
    /// Sets `seed`, or a world param as `$name`.
    Turn {
        address: String,
        value: Param,
    },
    AddParam(String),
    RemoveParam(String),
    SetRange {
        param: String,
        range: [Option<f64>; 2],
    },
    /// Sets or removes what some keys of a level lead to.
    Put {
        level: usize,
        keys: Vec<String>,
        value: Option<Value>,
    },
    /// Adds a level of cells or an unbounded one, and opens it. With no graph it gets a new one.
    AddLevel {
        name: String,
        is_unbounded: bool,
        graph: Option<PathBuf>,
    },
    RenameLevel {
        level: usize,
        name: String,
    },
    /// Swaps it with the one before.
    RaiseLevel(usize),
    RemoveLevel(usize),
    Reset,
}

impl Command {
    /// Commands in a row that have the same gesture are undone together.
    pub(super) fn gesture(&self) -> Option<String> {
        Some(match self {
            Self::Set { addresses, .. } => format!("set {}", addresses.first()?),
            Self::SetText { address, .. } | Self::SetDraft { address, draft: Some(_) } => {
                format!("set {address}")
            }
            Self::SetNote { node, .. } => format!("note {node}"),
            Self::SetRange { knob: name, .. }
            | Self::World(WorldEdit::SetRange { param: name, .. }) => format!("range {name}"),
            // Dropping a node on a wire ends the drag that brought it there.
            Self::Move { .. } | Self::Insert { .. } => "move".to_owned(),
            Self::SetFrame { place, frame: Some(_) } => format!("frame {place}"),
            Self::World(WorldEdit::Turn { address, .. }) => format!("turn {address}"),
            Self::World(WorldEdit::Put { level, keys, .. }) => format!("level {level} {keys:?}"),
            Self::Line(_, LineEdit::Move { .. } | LineEdit::Insert { .. })
            | Self::Hand(_, HandEdit::Move(..))
            | Self::Paint(..) => "drag".to_owned(),
            _ => return None,
        })
    }

    pub(super) fn can_change_result(&self) -> bool {
        !matches!(self, Self::SetNote { .. })
    }
}
