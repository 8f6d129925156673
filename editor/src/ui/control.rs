//! What can be done by a key, or from a menu.

use eframe::egui::{self, Button, Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::Request;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    PreviousMode,
    NextMode,
    AddNode,
    AddFrame,
    AddNote,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Deselect,
    Rename,
    Bypass,
    Collapse,
    CollapseToFile,
    LoopOverItems,
    LoopOverPoints,
    Repeat,
    Enter,
    Leave,
    Preview,
    Find,
    NextProblem,
    FrameScene,
    FitGraph,
    LayOut,
    ActualSize,
    Spreadsheet,
}

const BARE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// A key also matches with Shift held, so the one that needs Shift comes first.
const KEYS: [(Control, Modifiers, Key); 26] = [
    (Control::PreviousMode, Modifiers::SHIFT, Key::Space),
    (Control::NextMode, BARE, Key::Space),
    (Control::AddNode, BARE, Key::Tab),
    (Control::AddFrame, BARE, Key::C),
    (Control::AddNote, BARE, Key::N),
    (Control::Cut, COMMAND, Key::X),
    (Control::Copy, COMMAND, Key::C),
    (Control::Paste, COMMAND, Key::V),
    (Control::Duplicate, COMMAND, Key::D),
    (Control::Delete, BARE, Key::Delete),
    (Control::Delete, BARE, Key::Backspace),
    (Control::SelectAll, COMMAND, Key::A),
    (Control::Deselect, BARE, Key::Escape),
    (Control::Rename, BARE, Key::F2),
    (Control::Bypass, BARE, Key::B),
    (Control::Collapse, COMMAND, Key::G),
    (Control::Enter, BARE, Key::I),
    (Control::Leave, BARE, Key::U),
    (Control::Preview, BARE, Key::P),
    (Control::Find, COMMAND, Key::F),
    (Control::NextProblem, BARE, Key::F8),
    (Control::FrameScene, BARE, Key::F),
    (Control::FitGraph, BARE, Key::G),
    (Control::LayOut, BARE, Key::L),
    (Control::ActualSize, COMMAND, Key::Num0),
    (Control::Spreadsheet, BARE, Key::T),
];

impl Control {
    pub const OF_NODES: &[&[Self]] = &[
        &[Self::Cut, Self::Copy, Self::Duplicate, Self::Delete],
        &[Self::Rename, Self::Bypass, Self::Preview, Self::AddFrame],
        &[
            Self::Collapse,
            Self::CollapseToFile,
            Self::LoopOverItems,
            Self::LoopOverPoints,
            Self::Repeat,
        ],
    ];
    pub const OF_CANVAS: &[&[Self]] = &[
        &[Self::AddNode, Self::AddNote, Self::Paste],
        &[Self::SelectAll, Self::Find, Self::LayOut],
    ];
    pub const OF_VIEW: &[&[Self]] = &[
        &[Self::FrameScene, Self::FitGraph, Self::ActualSize, Self::Spreadsheet],
        &[Self::Enter, Self::Leave, Self::NextProblem],
    ];

    pub fn pressed(context: &egui::Context) -> Option<Self> {
        context.input_mut(|input| {
            // The window turns the clipboard's keys into events of their own.
            let of_clipboard = input.events.iter().find_map(|event| match event {
                Event::Cut => Some(Self::Cut),
                Event::Copy => Some(Self::Copy),
                _ => None,
            });
            let mut keys = KEYS.into_iter();
            of_clipboard.or_else(|| Some(keys.find(|it| input.consume_key(it.1, it.2))?.0))
        })
    }

    /// Lists some groups of them in a menu.
    pub fn menu(ui: &mut Ui, groups: &[&[Self]], requests: &mut Vec<Request>) {
        for (place, group) in groups.iter().enumerate() {
            if place > 0 {
                ui.separator();
            }
            for &control in *group {
                let keys = KEYS.iter().find(|it| it.0 == control);
                let keys =
                    keys.map(|it| ui.ctx().format_shortcut(&KeyboardShortcut::new(it.1, it.2)));
                let button = Button::new(control.name()).shortcut_text(keys.unwrap_or_default());
                if ui.add(button).accessible_name(control.name()).clicked() {
                    requests.push(Request::Control(control));
                }
            }
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::PreviousMode => "Previous layers",
            Self::NextMode => "Next layers",
            Self::AddNode => "Add a node…",
            Self::AddFrame => "Put in a frame",
            Self::AddNote => "Add a note",
            Self::Cut => "Cut",
            Self::Copy => "Copy",
            Self::Paste => "Paste",
            Self::Duplicate => "Duplicate",
            Self::Delete => "Delete",
            Self::SelectAll => "Select all",
            Self::Deselect => "Select nothing",
            Self::Rename => "Rename",
            Self::Bypass => "Bypass",
            Self::Collapse => "Collapse into a subgraph",
            Self::CollapseToFile => "Collapse into a file…",
            Self::LoopOverItems => "Loop over each item",
            Self::LoopOverPoints => "Loop over each point",
            Self::Repeat => "Repeat on its own result",
            Self::Enter => "Go into the node",
            Self::Leave => "Go up",
            Self::Preview => "Preview the node",
            Self::Find => "Find a node…",
            Self::NextProblem => "Next error or warning",
            Self::FrameScene => "Frame the scene",
            Self::FitGraph => "Fit the graph",
            Self::LayOut => "Lay out",
            Self::ActualSize => "Graph at 100%",
            Self::Spreadsheet => "Spreadsheet",
        }
    }
}
