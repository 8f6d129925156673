//! Reading attributes.

use pcg_kernels::geometry::{self as planar, Column, Type};

use super::{Element, Id};
use crate::{Error, Result};

/// The elements of one domain, or the instances of one batch, and their attributes in order.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a>(&'a planar::Attributes);

impl<'a> Attributes<'a> {
    pub(crate) fn new(attributes: &'a planar::Attributes) -> Self {
        Self(attributes)
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Every attribute, in order.
    pub fn all(self) -> impl ExactSizeIterator<Item = Attribute<'a>> {
        self.0.columns().iter().map(move |column| Attribute { column, len: self.len() })
    }

    /// The attribute of this name. The error lists the names there are.
    pub fn get(self, name: &str) -> Result<Attribute<'a>> {
        let column = self.0.require(name).map_err(|fault| Error::invalid(fault.to_string()))?;
        Ok(Attribute { column, len: self.len() })
    }

    /// The values of the attribute of this name, as in `points.iter::<Vec3>("P")`.
    pub fn iter<T: Element>(
        self,
        name: &str,
    ) -> Result<impl ExactSizeIterator<Item = T> + use<'a, T>> {
        self.get(name)?.iter()
    }

    /// Each element's id, if an `assignId` node gave them any.
    pub fn ids(self) -> Option<impl ExactSizeIterator<Item = Id> + use<'a>> {
        let ids = self.0.ids()?;
        Some((0..self.len()).map(move |element| ids.get(element).into()))
    }
}

/// One named value, or tuple of values, for each element.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub(crate) column: &'a Column,
    len: usize,
}

impl<'a> Attribute<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        self.column.name()
    }

    /// The type of its components.
    pub fn ty(self) -> Type {
        self.column.ty()
    }

    /// How many components each element has.
    pub fn tuple_size(self) -> usize {
        self.column.width()
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Its values as `T`, whose type and tuple size must be the attribute's.
    pub fn iter<T: Element>(self) -> Result<impl ExactSizeIterator<Item = T> + use<'a, T>> {
        let (name, found, wanted) = (self.name(), self.column.shape(), T::SHAPE);
        if found != wanted {
            return Err(Error::invalid(format!("attribute {name:?} is {found}, not {wanted}")));
        }
        let planes: Vec<_> = self.column.planes().iter().map(planar::Plane::words).collect();
        Ok((0..self.len).map(move |element| T::from_words(|k| planes[k].get(element))))
    }

    /// One component of every element, widened exactly. A string attribute has none.
    ///
    /// # Panics
    /// If `component` is not below the tuple size.
    pub fn numbers(self, component: usize) -> impl ExactSizeIterator<Item = f64> + use<'a> {
        let (ty, words) = (self.ty(), self.column.planes()[component].words());
        let len = if self.ty() == Type::String { 0 } else { self.len };
        (0..len).map(move |element| widen(ty, words.get(element)))
    }

    /// One component of one element, widened exactly, unless it is out of range or a string.
    pub fn number(self, element: usize, component: usize) -> Option<f64> {
        let present = self.has(element, component) && self.ty() != Type::String;
        present.then(|| widen(self.ty(), self.column.planes()[component].words().get(element)))
    }

    /// One component of one element, unless it is out of range or not a string.
    pub fn text(self, element: usize, component: usize) -> Option<&'a str> {
        let present = self.has(element, component) && self.ty() == Type::String;
        present.then(|| self.column.text(element, component))
    }

    /// One element's id, unless it is out of range or this attribute is not the ids.
    pub fn id(self, element: usize) -> Option<Id> {
        Some(self.column.ids().filter(|_| element < self.len)?.get(element).into())
    }

    /// The distinct strings that its elements hold.
    pub fn distinct_texts(self) -> Vec<&'a str> {
        self.column.strings_in_use(self.len)
    }

    fn has(self, element: usize, component: usize) -> bool {
        element < self.len && component < self.tuple_size()
    }

    pub(crate) fn column(self) -> &'a Column {
        self.column
    }
}

/// A word's value. This runs in the host's floating-point mode, which may read a subnormal as zero, so
/// one is rebuilt from its bits.
#[inline]
fn widen(ty: Type, word: u32) -> f64 {
    const SMALLEST_F32: f64 = f32::from_bits(1) as f64;
    match word & !(1 << 31) {
        units @ 1..0x80_0000 if ty == Type::F32 => {
            f64::from(units) * if word == units { SMALLEST_F32 } else { -SMALLEST_F32 }
        }
        _ => ty.decode(word),
    }
}
