//! A param's value.

use crate::{Field, Item};

/// The value of a node's param.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Param {
    /// A number, for the types `f32`, `i32` and `u32`. It is kept as written; nodes decide on rounding.
    Number(f64),
    /// For `bool`.
    Bool(bool),
    /// For `string` and `enum`.
    Text(String),
    /// For `vec3`, `vec4` and `numberList`.
    Numbers(Vec<f64>),
    /// For `stringList`.
    Texts(Vec<String>),
    /// An expression that gives each element its own value, where the param accepts one.
    Field(Field),
    /// The host's data, for `items`.
    Items(Vec<Item>),
}

/// Equality as the cook cache sees it: 0 and −0 differ, and items are equal only to themselves.
impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.to_bits() == b.to_bits(),
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Numbers(a), Self::Numbers(b)) => {
                a.iter().map(|x| x.to_bits()).eq(b.iter().map(|x| x.to_bits()))
            }
            (Self::Texts(a), Self::Texts(b)) => a == b,
            (Self::Field(a), Self::Field(b)) => a == b,
            (Self::Items(a), Self::Items(b)) => {
                a.iter().map(Item::revision).eq(b.iter().map(Item::revision))
            }
            _ => false,
        }
    }
}
