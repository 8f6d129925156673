//! A param's value.

use crate::json::{Json, Layout};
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

impl Param {
    /// The value as compact JSON. Items are `[]`, and an infinity is `null`.
    pub fn to_json(&self) -> String {
        self.json().print(Layout::Compact)
    }

    pub(crate) fn json(&self) -> Json {
        match self {
            Self::Number(x) => (*x).into(),
            Self::Bool(value) => (*value).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Numbers(numbers) => Json::array(numbers.iter().copied()),
            Self::Texts(texts) => Json::array(texts.iter().map(String::as_str)),
            Self::Field(field) => field.spec(),
            Self::Items(_) => Json::array(None::<Json>),
        }
    }

    /// The one number, or the list of them.
    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Number(x) => Some(std::slice::from_ref(x)),
            Self::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// Whether it is a field with a reference to this name.
    pub(crate) fn reads(&self, name: &str) -> bool {
        self.field().is_some_and(|field| field.references().iter().any(|(read, _)| read == name))
    }

    pub(crate) fn field(&self) -> Option<&Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }
}

macro_rules! conversions {
    ($($($source:ty),+ => |$value:ident| $param:expr;)*) => {$($(
        impl From<$source> for Param {
            fn from($value: $source) -> Self {
                $param
            }
        }
    )+)*};
}

conversions! {
    f64 => |x| Self::Number(x);
    f32, i32, u32 => |x| Self::Number(x.into());
    i64, u64, usize => |x| Self::Number(x as f64);
    bool => |value| Self::Bool(value);
    String => |text| Self::Text(text);
    &str => |text| Self::Text(text.into());
    Vec<f64> => |numbers| Self::Numbers(numbers);
    &[f64] => |numbers| Self::Numbers(numbers.into());
    &[&str], Vec<&str> => |texts| Self::Texts(texts.iter().map(|&text| text.into()).collect());
    Vec<String> => |texts| Self::Texts(texts);
    glam::Vec3, glam::Vec4, glam::Quat, glam::DVec3, glam::DVec4 => |vector| vector.to_array().into();
    Field => |field| Self::Field(field);
    Item => |item| Self::Items(vec![item]);
    Vec<Item> => |items| Self::Items(items);
    &[Item] => |items| Self::Items(items.into());
}

macro_rules! array_conversions {
    ($($element:ty),* => $variant:ident) => {$(
        impl<const N: usize> From<[$element; N]> for Param {
            fn from(array: [$element; N]) -> Self {
                Self::$variant(array.map(Into::into).into())
            }
        }
    )*};
}

array_conversions!(f64, f32, i32 => Numbers);
array_conversions!(&str => Texts);
array_conversions!(Item => Items);
