//! The Rust types that nodes declare their params with.

use glam::DVec3;
use pcg_kernels::geometry::{Domain, Type};
use pcg_kernels::hash::{combine, wrap};
use pcg_kernels::rotation::LocalAxis;

use super::{Param, ParamSchema, ParamType};
use crate::Item;

/// A Rust type that stands for a param type.
pub(crate) trait Typed {
    /// How a declaration spells the default.
    type Default;

    fn schema(default: Self::Default) -> ParamSchema;

    /// Converts a value that has passed the schema's checks.
    fn read(schema: &ParamSchema, value: &Param) -> Self;
}

/// A node's `seed` param.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed {
    pub bits: u32,
    /// 2^32 wraps to 0 but still counts as set.
    is_set: bool,
}

impl Seed {
    /// Hashed with the node's seed, even when it is 0.
    pub fn always(self, node_seed: u32) -> u32 {
        combine(&[node_seed, self.bits])
    }

    /// Hashed with the node's seed, unless it is 0.
    pub fn when_set(self, node_seed: u32) -> u32 {
        if self.is_set { self.always(node_seed) } else { node_seed }
    }
}

macro_rules! typed {
    ($($rust:ty: $ty:ident, $variant:ident($default:ty), $store:expr, $read:expr;)*) => {$(
        impl Typed for $rust {
            type Default = $default;

            fn schema(default: $default) -> ParamSchema {
                ParamSchema::of(ParamType::$ty, Param::$variant($store(default)))
            }

            fn read(schema: &ParamSchema, value: &Param) -> Self {
                let Param::$variant(value) = value else {
                    unreachable!("{value:?} passed the checks of param {:?}", schema.name)
                };
                $read(value)
            }
        }
    )*};
}

// Whole numbers have no 32-bit range, so they saturate to 64 bits and meet the limits later.
typed! {
    f64: F32, Number(f64), f64::from, f64::clone;
    i64: I32, Number(i32), f64::from, |&x: &f64| x as i64;
    u64: U32, Number(u32), f64::from, |&x: &f64| x as u64;
    Seed: U32, Number(u32), f64::from, |&x: &f64| Seed { bits: wrap(x), is_set: x != 0.0 };
    bool: Bool, Bool(bool), bool::from, bool::clone;
    String: String, Text(&'static str), String::from, String::clone;
    DVec3: Vec3, Numbers([f64; 3]), Vec::from, DVec3::from_slice;
    Vec<f64>: NumberList, Numbers([f64; 0]), Vec::from, Vec::clone;
    Box<[f64]>: NumberList, Numbers(&'static [f64]), Vec::from, |numbers: &[f64]| numbers.into();
    Vec<String>: StringList, Texts([String; 0]), Vec::from, Vec::clone;
    Box<[String]>: StringList, Texts(&'static [&'static str]), owned, |texts: &[String]| texts.into();
    Vec<Item>: Items, Items([Item; 0]), Vec::from, Vec::clone;
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

/// Makes an enum the type of an `enum` param, listing its choices in order.
///
/// `choice!(enum Mode { Count = "count", .. })` also defines the enum;
/// `choice!(impl Mode { .. })` is for one that the kernels define.
macro_rules! choice {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis enum $name { $($variant),+ }
        $crate::param::choice!(impl $name { $($variant = $text),+ });
    };
    (impl $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        impl $crate::param::Typed for $name {
            type Default = Self;

            fn schema(default: Self) -> $crate::ParamSchema {
                let default = [$(matches!(default, Self::$variant).then_some($text)),+];
                let default = $crate::Param::Text(default.into_iter().flatten().collect());
                let choices = vec![$($text.to_owned()),+];
                $crate::ParamSchema { choices, ..$crate::ParamSchema::of($crate::ParamType::Enum, default) }
            }

            fn read(schema: &$crate::ParamSchema, value: &$crate::Param) -> Self {
                match value {
                    $($crate::Param::Text(text) if text == $text => Self::$variant,)+
                    _ => unreachable!("{value:?} passed the checks of param {:?}", schema.name),
                }
            }
        }
    };
}
pub(crate) use choice;

choice!(impl Domain { Point = "point", Vertex = "vertex", Primitive = "primitive", Detail = "detail" });
choice!(impl Type { F32 = "f32", I32 = "i32", U32 = "u32", Bool = "bool", String = "string" });
choice!(impl LocalAxis { PosX = "+x", NegX = "-x", PosY = "+y", NegY = "-y", PosZ = "+z", NegZ = "-z" });
