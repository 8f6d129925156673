//! Params that may give each element its own value.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::Exec;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Param, ParamSchema, ParamType, Typed};
use crate::Field;

/// A field-capable param whose plain value has `WIDTH` components.
///
/// By default a plain value stays f64, and a field that gives NaN or an infinity is refused.
#[derive(Clone, Debug)]
pub(crate) struct Varying<const WIDTH: usize> {
    pub name: SmolStr,
    pub source: Source,
    pub guarded: bool,
    /// It may be a place in cell space, so neither a plain value nor a field's result is rounded.
    pub is_unrounded: bool,
    /// A tuple that `source` holds rounded.
    pub written: Option<Arc<[f64]>>,
}

/// A field-capable `f32` param.
pub(crate) type Scalar = Varying<1>;
/// A field-capable `vec3` param.
pub(crate) type Vector = Varying<3>;
/// A field-capable `numberList` param. It has no width of its own: a field's takes the place of the
/// list's length.
pub(crate) type List = Varying<0>;

/// Where a [`Varying`] param's values come from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// The same numbers for every element. The API can make them any width.
    Plain(SmallVec<[f64; 3]>),
    Field(Field),
}

impl<const WIDTH: usize> Varying<WIDTH> {
    /// The same param with a plain value rounded to f32, as a constant field would be.
    pub fn rounded(&self) -> Self {
        let mut rounded = self.clone();
        if let (Source::Plain(numbers), false) = (&mut rounded.source, self.is_unrounded) {
            numbers.iter_mut().for_each(|x| *x = f64::from(*x as f32));
        }
        rounded
    }

    /// The same param, to be read in f64 if this is cell space.
    pub fn unrounded(&self, exec: &Exec) -> Self {
        let is_unrounded = exec.frame.is_some();
        let written = self.written.as_deref().filter(|_| is_unrounded);
        let source = written.map_or_else(|| self.source.clone(), |it| Source::Plain(it.into()));
        Self { source, is_unrounded, name: self.name.clone(), written: None, ..*self }
    }

    /// The same param with NaN and the infinities let through.
    pub fn unguarded(&self) -> Self {
        Self { guarded: false, ..self.clone() }
    }

    pub fn field(&self) -> Option<&Field> {
        if let Source::Field(field) = &self.source { Some(field) } else { None }
    }

    pub fn new(schema: &ParamSchema, value: &Param) -> Self {
        let source = match value {
            Param::Number(x) => Source::Plain(smallvec![*x; WIDTH]),
            // A tuple on an `f32` param stands for a constant field, and is rounded like one.
            Param::Numbers(tuple) if WIDTH == 1 => {
                Source::Plain(tuple.iter().map(|&x| f64::from(x as f32)).collect())
            }
            Param::Numbers(tuple) => Source::Plain(tuple.as_slice().into()),
            Param::Field(field) => Source::Field(field.clone()),
            _ => unreachable!("{value:?} passed the checks of param {:?}", schema.name),
        };
        let written = match value {
            Param::Numbers(tuple) if WIDTH == 1 => Some(tuple.as_slice().into()),
            _ => None,
        };
        Self {
            name: schema.name.as_str().into(),
            source,
            guarded: true,
            is_unrounded: false,
            written,
        }
    }
}

impl Scalar {
    /// The number, unless the param holds a field or a wider tuple.
    pub fn plain(&self) -> Option<f64> {
        match &self.source {
            Source::Plain(numbers) if numbers.len() == 1 => Some(numbers[0]),
            _ => None,
        }
    }
}

impl Vector {
    /// The vector, unless the param holds a field.
    pub fn plain(&self) -> Option<DVec3> {
        if let Source::Plain(numbers) = &self.source {
            Some(DVec3::from_slice(numbers))
        } else {
            None
        }
    }
}

impl Typed for Scalar {
    type Default = f64;

    fn schema(default: f64) -> ParamSchema {
        ParamSchema {
            accepts_field: true,
            ..ParamSchema::of(ParamType::F32, Param::Number(default))
        }
    }

    fn read(schema: &ParamSchema, value: &Param) -> Self {
        Self::new(schema, value)
    }
}

impl Typed for Vector {
    type Default = [f64; 3];

    fn schema(default: [f64; 3]) -> ParamSchema {
        ParamSchema { accepts_field: true, ..DVec3::schema(default) }
    }

    fn read(schema: &ParamSchema, value: &Param) -> Self {
        Self::new(schema, value)
    }
}

impl Typed for List {
    type Default = &'static [f64];

    fn schema(default: &'static [f64]) -> ParamSchema {
        ParamSchema {
            accepts_field: true,
            ..ParamSchema::of(ParamType::NumberList, default.into())
        }
    }

    fn read(schema: &ParamSchema, value: &Param) -> Self {
        Self::new(schema, value)
    }
}
