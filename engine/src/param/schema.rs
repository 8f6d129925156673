//! What a param accepts.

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
}

impl ParamSchema {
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
}
