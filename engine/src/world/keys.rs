//! The keys of a world file. Its loader admits these and no others, and its JSON Schema is made of them.

use super::bind::{Key as CellKey, SeedScope};
use super::{CellMode, Space};
use crate::Result;
use crate::json::{Json, Object};

/// One key of an object.
pub(crate) struct Key {
    pub name: &'static str,
    pub form: Form,
    pub is_required: bool,
    pub description: Option<&'static str>,
}

/// What a key's value looks like.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// As the same key of a graph.
    Common,
    /// A map origin.
    Map,
    Bool,
    Number,
    /// A number of 0 or more.
    Length,
    Whole,
    /// A whole number of 1 or more.
    Count,
    Text,
    /// A string that is not empty.
    Name,
    Texts,
    /// Three numbers.
    Place,
    /// A file's name, or an object of [`INPUT`], for each of any keys.
    Inputs,
    /// A length above 0, or [`UNBOUNDED`].
    CellSize,
    /// One of [`MODES`].
    CellMode,
    /// One of [`SPACES`].
    Space,
    /// One of [`ORIGINS`].
    Origin,
    Object(&'static [Key]),
    /// One or more objects of [`LEVEL`].
    Levels,
    /// Any number of objects with these keys.
    Objects(&'static [Key]),
    /// A number, a string, true or false, or a list of numbers or of strings.
    Plain,
    /// A plain value or a field for each of any keys.
    Settings,
    /// A bind for each of any keys.
    Binds,
}

const fn optional(name: &'static str, form: Form) -> Key {
    Key { name, form, is_required: false, description: None }
}

const fn required(name: &'static str, form: Form) -> Key {
    Key { is_required: true, ..optional(name, form) }
}

impl Key {
    const fn about(self, description: &'static str) -> Self {
        Self { description: Some(description), ..self }
    }
}

pub(crate) const WORLD: &[Key] = &[
    optional("$schema", Form::Text),
    required("formatVersion", Form::Common),
    optional("meta", Form::Common),
    required("seed", Form::Common),
    optional("map", Form::Map),
    optional("maxCellsPerLevel", Form::Count),
    optional("params", Form::Objects(PARAM)).about("Named values that reach every level's graph."),
    required("levels", Form::Levels).about("From the coarsest to the finest."),
];

const NOTE: Key = optional("note", Form::Text).about("Free text, which changes no result.");

pub(super) const PARAM: &[Key] = &[
    required("name", Form::Name)
        .about("Fields read it as $name, and it sets graph params of this name."),
    required("value", Form::Plain),
    optional("min", Form::Number),
    optional("max", Form::Number),
    optional("description", Form::Text),
    NOTE,
];

pub(crate) const LEVEL: &[Key] = &[
    required("name", Form::Name),
    NOTE,
    required("graph", Form::Name).about("The graph that each cell cooks, relative to this file."),
    required("cellSize", Form::CellSize),
    optional("cellMode", Form::CellMode),
    optional("space", Form::Space)
        .about("With cell, positions are offsets from each cell's origin, and as fine everywhere."),
    optional("origin", Form::Place)
        .about("What an unbounded level in cell space measures from, whatever its data."),
    optional("generationRadius", Form::Length)
        .about("Cells within this distance of the viewer are cooked."),
    optional("retainRadius", Form::Length)
        .about("Cells within this distance of the viewer are kept."),
    optional("path", Form::Object(PATH)),
    optional("aheadArc", Form::Length).about("How far ahead along the path sectors are cooked."),
    optional("behindArc", Form::Length).about("How far behind along the path sectors are cooked."),
    optional("retainAheadArc", Form::Length)
        .about("How far ahead along the path sectors are kept."),
    optional("retainBehindArc", Form::Length)
        .about("How far behind along the path sectors are kept."),
    optional("halo", Form::Length).about("How far haloMin and haloMax reach past the cell."),
    optional("cookOutputs", Form::Texts).about("The outputs to cook, if not all of them."),
    optional("bakeOutputs", Form::Texts)
        .about("The outputs to bake and draw, if not all. The others are only handed down."),
    optional("replaces", Form::Name).about(
        "An earlier level that shows the same things in less detail, and gives way to this one.",
    ),
    optional("inputs", Form::Inputs)
        .about("For each dataInput node, a file to bind to it, relative to this one."),
    optional("set", Form::Settings)
        .about("For each address of the graph, its value on this level."),
    optional("bind", Form::Binds).about("For each address of the graph, what a cell writes to it."),
];

pub(super) const PATH: &[Key] = &[required("length", Form::Number), required("closed", Form::Bool)];

const REACH: Key = optional("reach", Form::Length)
    .about("A cell gets only what touches its box, widened by this much.");
const CUT_LOOPS: Key = optional("cutLoops", Form::Bool)
    .about("Cuts closed polylines to the reach too. Otherwise they are areas, and stay whole.");

pub(crate) const INPUT: &[Key] = &[
    optional("file", Form::Name).about("Without one, it has no points until a host sets it."),
    REACH,
    CUT_LOOPS,
];

const FROM: Key = required("from", Form::Origin);
const SALT: Key = optional("salt", Form::Whole);
const SOURCE: Key = required("level", Form::Name).about("The name of an earlier level.");
const OUTPUT: Key = required("output", Form::Text);

/// Those of every kind of bind together.
pub(super) const ANY_BIND: &[Key] = &[FROM, SALT, SOURCE, OUTPUT, REACH, CUT_LOOPS];

pub(crate) const UNBOUNDED: &str = "unbounded";

pub(crate) const MODES: [(&str, CellMode); 3] =
    [("xz", CellMode::Xz), ("xyz", CellMode::Xyz), ("path", CellMode::Path)];

pub(crate) const SPACES: [(&str, Space); 2] = [("world", Space::World), ("cell", Space::Cell)];

/// What a bind's `from` can name.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Key(CellKey),
    Seed(SeedScope),
    Parent,
    Level,
}

pub(super) const ORIGINS: [(&str, Origin); 14] = [
    ("min", Origin::Key(CellKey::Min)),
    ("max", Origin::Key(CellKey::Max)),
    ("haloMin", Origin::Key(CellKey::HaloMin)),
    ("haloMax", Origin::Key(CellKey::HaloMax)),
    ("seed", Origin::Seed(SeedScope::Cell)),
    ("levelSeed", Origin::Seed(SeedScope::Level)),
    ("worldSeed", Origin::Seed(SeedScope::World)),
    ("coord", Origin::Key(CellKey::Coord)),
    ("sMin", Origin::Key(CellKey::ArcMin)),
    ("sMax", Origin::Key(CellKey::ArcMax)),
    ("pathLength", Origin::Key(CellKey::PathLength)),
    ("closed", Origin::Key(CellKey::Closed)),
    ("parent", Origin::Parent),
    ("level", Origin::Level),
];

impl Origin {
    /// Those of a bind from here.
    pub fn keys(self) -> &'static [Key] {
        match self {
            Self::Key(_) => &[FROM],
            Self::Seed(_) => &[FROM, SALT],
            Self::Parent => &[FROM, OUTPUT, REACH, CUT_LOOPS],
            Self::Level => &[FROM, SOURCE, OUTPUT, REACH, CUT_LOOPS],
        }
    }
}

/// For each kind of bind, its keys and the names that its `from` can have.
pub(crate) fn bind_kinds() -> impl Iterator<Item = (&'static [Key], Vec<&'static str>)> {
    let mut kinds = indexmap::IndexMap::new();
    for (name, origin) in ORIGINS {
        let kind = kinds.entry(std::mem::discriminant(&origin));
        kind.or_insert((origin.keys(), Vec::new())).1.push(name);
    }
    kinds.into_values()
}

/// An object that has no keys but these.
pub(super) fn closed<'a>(json: &'a Json, keys: &[Key]) -> Result<Object<'a>> {
    json.closed(&keys.iter().map(|key| key.name).collect::<Vec<_>>())
}
