//! The one declaration that gives a node its typed params, schema and help text.

use crate::ParamSchema;

/// Declares a node as a struct of its params, and gives it `node_type()`.
///
/// Doc comments become the help text, and a field's name in camel case is the param's. After the
/// default come any of `at_least(x)`, `at_most(x)` and `or_infinite()`. The struct must implement
/// the trait named after `as`. `nodes/sources/value.rs` is the shortest example.
///
/// A param that joins a released node goes last, says `added()`, and defaults to the old behaviour.
/// Graphs that leave it alone then keep their saved text, their hashes and their bakes. If
/// pcg-ts has the param too, `since(edition)` lets a `ref` pin the hash that it has there.
macro_rules! declare {
    (
        $(#[doc = $description:literal])+
        struct $node:ident($name:literal, $category:ident, $inputs:expr, $outputs:expr) as $operator:ident {
            $(
                $(#[doc = $help:literal])+
                $field:ident: $ty:ty = $default:expr $(, $bound:ident($($limit:expr)?))*;
            )*
        }
    ) => {
        $(#[doc = $description])+
        pub(in $crate::nodes) struct $node {
            $($(#[doc = $help])+ $field: $ty,)*
        }

        impl $node {
            pub(in $crate::nodes) fn node_type() -> $crate::NodeType {
                $crate::NodeType {
                    name: $name.to_owned(),
                    description: concat!($($description),+).trim().to_owned(),
                    category: $crate::Category::$category,
                    inputs: $inputs.into(),
                    outputs: $outputs.into(),
                    params: vec![$(
                        <$ty as $crate::param::Typed>::schema($default)
                            .declared(stringify!($field), concat!($($help),+))
                            $(.$bound($($limit)?))*
                    ),*],
                    build: Box::new(|_schemas, _values| {
                        let mut _places = 0..;
                        $crate::nodes::Operator::$operator(Box::new(Self {$(
                            $field: {
                                let place = _places.next().unwrap_or_default();
                                $crate::param::Typed::read(&_schemas[place], &_values[place])
                            },
                        )*}))
                    }),
                }
            }
        }
    };
}
pub(crate) use declare;

impl ParamSchema {
    /// Names the schema after a struct's field: `r#type` is `type` and `count_x` is `countX`.
    pub(super) fn declared(self, field: &str, help: &str) -> Self {
        let mut words = field.trim_start_matches("r#").split('_');
        let first = words.next().unwrap_or_default().to_owned();
        let name = words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..]);
        Self { name, description: help.trim().to_owned(), ..self }
    }
}
