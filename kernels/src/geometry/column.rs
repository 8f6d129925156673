//! One attribute.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Moves, Numbers, Plane, Shape, Strings, Type, Vectors, Word};
use crate::{Exec, Result};

/// A named attribute: one plane per component. Its length is its domain's.
#[derive(Clone, Debug)]
pub struct Column {
    name: SmolStr,
    ty: Type,
    planes: SmallVec<[Plane; 4]>,
    /// The word that fills a gap, per component. For strings it is always entry 0.
    default: SmallVec<[u32; 4]>,
    strings: Option<Arc<Strings>>,
    /// The table's order is the one to report, because no node has copied the column yet.
    pub(super) as_written: bool,
    /// Its values are the numbers of elements, which nodes keep up to date.
    pub(super) is_links: bool,
    /// Its values are the points' [ids](super::ids).
    pub(super) is_ids: bool,
    /// It was made for an attribute that an empty source lacked, whose type is unknown.
    pub(super) is_untyped: bool,
    /// It holds normals, and its points have moved since they were written.
    pub(super) moves: Option<Arc<Moves>>,
}

impl Column {
    /// A column of zeros, or of empty strings, which are also its default.
    pub fn zeroed(name: &str, shape: Shape) -> Self {
        Self::new(name, shape.ty, (0..shape.width).map(|_| Plane::Uniform(0)))
    }

    /// A numeric column with every element at its default, one number per component.
    pub fn filled(name: &str, ty: Type, default: &[f64]) -> Self {
        Self::zeroed(name, Shape { ty, width: default.len() }).with_default(default).at_default()
    }

    /// A column of these planes whose default is zero or `""`.
    pub fn new(name: &str, ty: Type, planes: impl IntoIterator<Item = impl Into<Plane>>) -> Self {
        let planes: SmallVec<_> = planes.into_iter().map(Into::into).collect();
        let strings = (ty == Type::String).then(|| Arc::new(Strings::new("")));
        let default = smallvec![0; planes.len()];
        Self {
            name: name.into(),
            ty,
            planes,
            default,
            strings,
            as_written: true,
            is_links: false,
            is_ids: false,
            is_untyped: false,
            moves: None,
        }
    }

    /// A column of `element(index)` with a zero default, computed in parallel.
    pub fn from_fn<T: Word, const N: usize>(
        exec: &Exec,
        name: &str,
        len: usize,
        element: impl Fn(usize) -> [T; N] + Sync,
    ) -> Result<Self> {
        Ok(Self::new(name, T::TYPE, exec.planes(len, element)?))
    }

    /// A string column whose planes hold numbers of `strings`.
    pub fn of_strings(
        name: &str,
        strings: Strings,
        planes: impl IntoIterator<Item = Plane>,
    ) -> Self {
        let numbers = Self::new(name, Type::U32, planes);
        Self { ty: Type::String, strings: Some(Arc::new(strings)), ..numbers }
    }

    /// The same values with another numeric default: one number per component, or one for all.
    #[must_use]
    pub fn with_default(mut self, default: &[f64]) -> Self {
        let ty = self.ty;
        self.default.iter_mut().zip(default.iter().cycle()).for_each(|(d, &x)| *d = ty.encode(x));
        self
    }

    /// [`with_default`](Self::with_default), bit for bit.
    #[must_use]
    pub fn with_default_words(mut self, words: &[u32]) -> Self {
        self.default.copy_from_slice(words);
        self
    }

    /// The same column under another name.
    #[must_use]
    pub fn renamed(self, name: &str) -> Self {
        Self { name: name.into(), is_ids: false, ..self }
    }

    /// The same name, type, default and string table over other planes, one per component.
    #[must_use]
    pub fn with_planes(&self, planes: impl IntoIterator<Item = impl Into<Plane>>) -> Self {
        let planes: SmallVec<_> = planes.into_iter().map(Into::into).collect();
        assert_eq!(planes.len(), self.width(), "the planes of {}", self.name);
        let (name, default) = (self.name.clone(), self.default.clone());
        Self {
            name,
            ty: self.ty,
            planes,
            default,
            strings: self.strings.clone(),
            as_written: false,
            is_links: false,
            is_ids: false,
            is_untyped: self.is_untyped,
            moves: self.moves.clone(),
        }
    }

    /// The same column with every element at its default.
    #[must_use]
    pub fn at_default(&self) -> Self {
        self.with_planes(self.default.iter().map(|&word| Plane::Uniform(word))).fresh()
    }

    /// The listed elements, in list order.
    pub fn gather(&self, exec: &Exec, indices: &[u32]) -> Result<Self> {
        let planes = self.planes.iter().map(|plane| plane.gather(exec, indices));
        Ok(self.with_planes(planes.collect::<Result<SmallVec<[_; 4]>>>()?))
    }

    /// The attribute's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of its components.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Its tuple size.
    pub fn width(&self) -> usize {
        self.planes.len()
    }

    /// Its type and tuple size.
    pub fn shape(&self) -> Shape {
        Shape { ty: self.ty, width: self.width() }
    }

    /// Whether it only [stands in](super::Attributes::set_missed) for an attribute of unknown type.
    /// It reads as 0, or as `""`.
    pub fn is_placeholder(&self) -> bool {
        self.is_untyped && self.planes[0].as_uniform() == Some(0)
    }

    /// One plane per component.
    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// The planes, to replace some of them.
    pub fn planes_mut(&mut self) -> &mut [Plane] {
        (self.is_links, self.is_ids) = (false, false);
        &mut self.planes
    }

    /// The default's word for each component.
    pub fn default_words(&self) -> &[u32] {
        &self.default
    }

    /// The table of a string column.
    pub fn strings(&self) -> Option<&Strings> {
        self.strings.as_deref()
    }

    /// Whether the two columns' words mean the same: both are numeric, or they share one table.
    pub(crate) fn shares_strings(&self, other: &Self) -> bool {
        self.strings.as_ref().map(Arc::as_ptr) == other.strings.as_ref().map(Arc::as_ptr)
    }

    /// The words of the first `len` elements, element by element.
    pub(crate) fn words(&self, len: usize) -> impl Iterator<Item = u32> {
        let (planes, width) = (&self.planes, self.width());
        (0..len * width).map(move |place| planes[place % width].words().get(place / width))
    }

    /// Reads one component as numbers.
    pub fn numbers(&self, component: usize) -> Numbers<'_> {
        Numbers::new(self.ty, &self.planes[component])
    }

    /// Reads the first three components, which must exist.
    pub fn vectors(&self) -> Vectors<'_> {
        Vectors([0, 1, 2].map(|axis| self.numbers(axis)))
    }

    /// One component of one element of a string column. It is `""` in any other column.
    pub fn text(&self, element: usize, component: usize) -> &str {
        self.strings().map_or("", |table| table.get(self.planes[component].words().get(element)))
    }

    /// The strings that the first `len` elements use, in the order that reports list them.
    pub fn strings_in_use(&self, len: usize) -> Vec<&str> {
        let Some(table) = self.strings() else { return Vec::new() };
        self.entries_in_use(len).into_iter().map(|number| table.get(number)).collect()
    }

    /// The numbers of the [`strings_in_use`](Self::strings_in_use).
    ///
    /// Copying a column orders its table by first use, after the default. Columns share tables
    /// instead of copying them, so that order is worked out here.
    pub fn entries_in_use(&self, len: usize) -> Vec<u32> {
        let Some(table) = self.strings() else { return Vec::new() };
        let planes: Vec<_> = self.planes.iter().map(Plane::words).collect();
        let len = if planes.iter().any(|it| it.dense().is_some()) { len } else { len.min(1) };
        let numbers =
            (0..len).flat_map(|element| planes.iter().map(move |words| words.get(element)));
        let mut used: Vec<u32> = if table.outnumbers(len * planes.len()) {
            let mut seen = FxHashSet::default();
            numbers.filter(|&number| seen.insert(number)).collect()
        } else {
            let mut seen = vec![false; table.entries().len()];
            numbers.filter(|&n| !std::mem::replace(&mut seen[n as usize], true)).collect()
        };
        used.sort_by_key(|&number| if self.as_written { number } else { number.min(1) });
        used
    }
}
