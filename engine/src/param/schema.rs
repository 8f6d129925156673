//! What a param accepts.

use smol_str::SmolStr;

use super::Param;

/// The type of a param.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParamType {
    /// A finite number.
    F32,
    /// A whole number.
    I32,
    /// A whole number that is not negative.
    U32,
    /// True or false.
    Bool,
    /// Text.
    String,
    /// One of a list of strings.
    Enum,
    /// Three numbers.
    Vec3,
    /// Four numbers.
    Vec4,
    /// A list of strings.
    StringList,
    /// A list of numbers.
    NumberList,
    /// Items that the host binds.
    Items,
}

impl ParamType {
    /// The type's name, such as `f32` or `stringList`.
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::Bool => "bool",
            Self::String => "string",
            Self::Enum => "enum",
            Self::Vec3 => "vec3",
            Self::Vec4 => "vec4",
            Self::StringList => "stringList",
            Self::NumberList => "numberList",
            Self::Items => "items",
        }
    }

    /// How many numbers a value has, for the types that an expression can read.
    pub(crate) fn width(self) -> Option<usize> {
        match self {
            Self::F32 | Self::I32 | Self::U32 => Some(1),
            Self::Vec3 => Some(3),
            Self::Vec4 => Some(4),
            _ => None,
        }
    }
}

/// A version of pcg-ts's catalogue of nodes. A content hash covers every default, so each has its
/// own hash for the same payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Edition {
    /// The one that was first released, whose hashes are the ones reported.
    First,
    /// The one that added `rotateAttrs`.
    Second,
    /// The one of 80 nodes.
    Third,
}

/// A param's name, type, default and range.
#[derive(Clone, Debug, PartialEq)]
pub struct ParamSchema {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) ty: ParamType,
    pub(crate) default: Param,
    pub(crate) choices: Vec<String>,
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
    pub(crate) accepts_field: bool,
    pub(crate) accepts_infinite: bool,
    pub(crate) is_path: bool,
    pub(crate) note: Option<SmolStr>,
    /// Whether its node was released without it.
    pub(crate) is_added: bool,
    /// The first edition to have an added param, unless it is this engine's own.
    pub(crate) since: Option<Edition>,
}

impl ParamSchema {
    /// The param's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the param does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The type of its values.
    pub fn param_type(&self) -> ParamType {
        self.ty
    }

    /// Its value where a graph gives none.
    pub fn default(&self) -> &Param {
        &self.default
    }

    /// The values of an enum. Other types have none.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// The inclusive lower bound of each plain number.
    pub fn min(&self) -> Option<f64> {
        self.min
    }

    /// The inclusive upper bound of each plain number.
    pub fn max(&self) -> Option<f64> {
        self.max
    }

    /// Whether it may hold a [`Field`](crate::Field).
    pub fn accepts_field(&self) -> bool {
        self.accepts_field
    }

    /// Whether the API may set it to an infinity.
    pub fn accepts_infinite(&self) -> bool {
        self.accepts_infinite
    }

    /// Whether it names a file, relative to the graph's [folder](crate::Graph::folder).
    pub fn is_path(&self) -> bool {
        self.is_path
    }

    /// The note that its author left on a graph param or an exposed param.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// A nameless param with no bounds.
    pub(crate) fn of(ty: ParamType, default: Param) -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            ty,
            default,
            choices: Vec::new(),
            min: None,
            max: None,
            accepts_field: false,
            accepts_infinite: false,
            is_path: false,
            note: None,
            is_added: false,
            since: None,
        }
    }

    pub(crate) fn at_least(self, min: impl Into<f64>) -> Self {
        Self { min: Some(min.into()), ..self }
    }

    pub(crate) fn at_most(self, max: impl Into<f64>) -> Self {
        Self { max: Some(max.into()), ..self }
    }

    pub(crate) fn or_infinite(self) -> Self {
        Self { accepts_infinite: true, ..self }
    }

    pub(crate) fn naming_a_file(self) -> Self {
        Self { is_path: true, ..self }
    }

    /// Whether it is on one of pcg-ts's nodes, but only here.
    pub(crate) fn is_own(&self) -> bool {
        self.is_added && self.since.is_none()
    }

    pub(crate) fn added(self) -> Self {
        Self { is_added: true, ..self }
    }

    pub(crate) fn since(self, edition: Edition) -> Self {
        Self { since: Some(edition), ..self }
    }

    /// Whether saved text, hashes and fingerprints leave out this value, and so stay what they were
    /// before the param was added.
    pub(crate) fn omits(&self, value: &Param) -> bool {
        let bits = |param: &Param| format!("{:?}", param.numbers());
        self.is_added && *value == self.default && bits(value) == bits(&self.default)
    }
}
