//! The columns of one domain.

use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Column, Domain, Shape, Type};
use crate::{Exec, Fault, Result, choices, ensure};

/// The point attributes that every source emits, in order.
pub const STANDARD_NAMES: [&str; 8] =
    ["P", "rot", "scale", "density", "boundsMin", "boundsMax", "color", "seed"];

const STANDARD_DEFAULTS: [&[f64]; 8] =
    [&[0.0; 3], &[0.0, 0.0, 0.0, 1.0], &[1.0; 3], &[1.0], &[0.0; 3], &[0.0; 3], &[1.0; 4], &[0.0]];

/// Up to this many columns, comparing every name is quicker than hashing one.
const FEW_COLUMNS: usize = 32;

/// An ordered list of columns with distinct names, and their common length.
#[derive(Clone, Debug)]
pub struct Attributes {
    domain: Domain,
    len: usize,
    columns: Vec<Column>,
    /// The place of each name, unless the columns are few.
    places: Option<Arc<FxHashMap<SmolStr, usize>>>,
}

impl Attributes {
    /// `len` elements with no attributes.
    pub fn new(domain: Domain, len: usize) -> Self {
        Self { domain, len, columns: Vec::new(), places: None }
    }

    /// `len` points with the standard attributes at their defaults.
    pub fn standard(len: usize) -> Self {
        static COLUMNS: LazyLock<Vec<Column>> = LazyLock::new(|| {
            let column = |(name, default)| {
                Column::filled(name, if name == "seed" { Type::U32 } else { Type::F32 }, default)
            };
            STANDARD_NAMES.into_iter().zip(STANDARD_DEFAULTS).map(column).collect()
        });
        Self { domain: Domain::Point, len, columns: COLUMNS.clone(), places: None }
    }

    /// The domain that these belong to.
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The same columns with another length, which their dense planes must have.
    #[must_use]
    pub fn with_len(self, len: usize) -> Self {
        Self { len, ..self }
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The columns, to replace some of their planes.
    pub fn columns_mut(&mut self) -> &mut [Column] {
        &mut self.columns
    }

    /// The column of this name.
    pub fn get(&self, name: &str) -> Option<&Column> {
        self.place(name).map(|place| &self.columns[place])
    }

    /// The column of this name, to replace some of its planes.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Column> {
        self.place(name).map(|place| &mut self.columns[place])
    }

    fn place(&self, name: &str) -> Option<usize> {
        match &self.places {
            Some(places) => places.get(name).copied(),
            None => self.columns.iter().position(|column| column.name() == name),
        }
    }

    fn index_names(&mut self) {
        let names = self.columns.iter().map(|column| column.name().into());
        self.places = (names.len() > FEW_COLUMNS).then(|| Arc::new(names.zip(0..).collect()));
    }

    fn push(&mut self, column: Column) {
        if let Some(places) = &mut self.places {
            Arc::make_mut(places).insert(column.name().into(), self.columns.len());
        }
        self.columns.push(column);
        if self.places.is_none() {
            self.index_names();
        }
    }

    /// The column of this name, if it has this shape.
    pub fn shaped(&self, name: &str, shape: Shape) -> Option<&Column> {
        self.get(name).filter(|column| column.shape() == shape)
    }

    /// The column of this name, or a refusal that lists the names there are.
    pub fn require(&self, name: &str) -> Result<&Column> {
        self.get(name).ok_or_else(|| {
            let (domain, names) = (self.domain, choices(self.columns.iter().map(Column::name)));
            Fault::Refused(format!("no {domain} attribute {name:?}; there are: {names}"))
        })
    }

    /// The column of this name, or a refusal unless its shape `fits` what is `wanted`.
    pub fn require_where(
        &self,
        name: &str,
        wanted: impl std::fmt::Display,
        fits: impl FnOnce(Shape) -> bool,
    ) -> Result<&Column> {
        let column = self.require(name)?;
        let (domain, shape) = (self.domain, column.shape());
        ensure!(fits(shape), "{domain} attribute {name:?} is {shape}, but must be {wanted}");
        Ok(column)
    }

    /// The column of this name and exactly this shape.
    pub fn require_shaped(&self, name: &str, shape: Shape) -> Result<&Column> {
        self.require_where(name, shape, |found| found == shape)
    }

    /// The column of this name, which must hold strings or be a placeholder for them.
    pub fn require_text(&self, name: &str) -> Result<&Column> {
        let is_placeholder = self.require(name)?.is_placeholder();
        self.require_where(name, "a string", |shape| shape.ty == Type::String || is_placeholder)
    }

    /// The column of this name, which must hold one number for each element.
    pub fn require_scalar(&self, name: &str) -> Result<&Column> {
        self.require_where(name, "one number", |s| s.ty != Type::String && s.width == 1)
    }

    /// The column of this name, which must be numeric and at least 3 wide.
    pub fn require_vector(&self, name: &str) -> Result<&Column> {
        self.require_where(name, "3 or more numbers", |s| s.ty != Type::String && s.width >= 3)
    }

    /// The column of this name, which must be f32 and at least `width` wide.
    pub fn require_f32(&self, name: &str, width: usize) -> Result<&Column> {
        let wanted = format_args!("f32 with {width} or more components");
        self.require_where(name, wanted, |s| s.ty == Type::F32 && s.width >= width)
    }

    /// Writes a column. One of the same name and shape gives up its place; one of another shape is
    /// removed, and the new one goes last.
    pub fn set(&mut self, column: Column) {
        match self.get_mut(column.name()) {
            Some(old) if old.shape() == column.shape() => *old = column,
            _ => {
                self.remove(column.name());
                self.push(column);
            }
        }
    }

    /// [`set`](Self::set) for each of some columns with distinct names, with one pass to remove
    /// all that give way.
    pub fn set_all(&mut self, columns: Vec<Column>) {
        let reshaped = columns.iter().filter(|new| self.shaped(new.name(), new.shape()).is_none());
        self.remove_all(&reshaped.map(Column::name).collect());
        columns.into_iter().for_each(|column| self.set(column));
    }

    /// Refuses if `name` is taken by a column of another shape than the one a node writes there.
    pub fn check_slot(&self, name: &str, shape: Shape) -> Result<()> {
        let (domain, found) = (self.domain, self.get(name).map_or(shape, Column::shape));
        ensure!(
            found == shape,
            "cannot write {domain} attribute {name:?} as {shape}: it exists as {found}; \
             choose another name or remove it first"
        );
        Ok(())
    }

    /// [`set`](Self::set), after [`check_slot`](Self::check_slot).
    pub fn set_slot(&mut self, column: Column) -> Result<()> {
        self.check_slot(column.name(), column.shape())?;
        self.set(column);
        Ok(())
    }

    /// Writes `name` as a copy that no element found a value for. `column` is the attribute `original`
    /// of the source. An empty source may lack it, and it then has the usual shape of that name, or
    /// is an f32 [placeholder](Column::is_placeholder). A column that is there stays, unless it is
    /// known to have the wrong shape.
    pub fn set_missed(&mut self, name: &str, original: &str, column: Option<&Column>) {
        let column = column.filter(|column| !column.is_placeholder());
        let fits = |own: &Column| column.is_none_or(|column| column.shape() == own.shape());
        if !self.get(name).is_some_and(fits) {
            let column = column.cloned().or_else(|| Self::standard(0).remove(original));
            let width = match original {
                "normal" | "tangent" => 3,
                "uv" => 2,
                _ => 1,
            };
            let column = column.unwrap_or_else(|| {
                let mut zeros = Column::zeroed(name, Shape::f32(width));
                zeros.is_untyped = width == 1;
                zeros
            });
            self.set(column.at_default().renamed(name));
        }
    }

    /// Notes that a node has copied these columns, which decides how their strings are listed.
    pub fn mark_copied(&mut self) {
        self.columns.iter_mut().for_each(|column| column.as_written = false);
    }

    /// Removes a column. The rest keep their order.
    pub fn remove(&mut self, name: &str) -> Option<Column> {
        let removed = self.columns.remove(self.place(name)?);
        self.index_names();
        Some(removed)
    }

    /// Removes whichever of the named columns there are, in one pass.
    pub fn remove_all(&mut self, names: &FxHashSet<&str>) {
        self.columns.retain(|column| !names.contains(column.name()));
        self.index_names();
    }

    /// Other columns, each made from one of these and under its name, with `len` elements.
    pub fn map(&self, len: usize, column: impl FnMut(&Column) -> Result<Column>) -> Result<Self> {
        let columns = self.columns.iter().map(column).collect::<Result<_>>()?;
        Ok(Self { domain: self.domain, len, columns, places: self.places.clone() })
    }

    /// The listed elements of every column, in list order.
    pub fn gather(&self, exec: &Exec, indices: &[u32]) -> Result<Self> {
        exec.admit_result(indices.len() as f64 * self.bytes_each() as f64)?;
        self.map(indices.len(), |column| column.gather(exec, indices))
    }

    /// The bytes that one element takes. Uniform planes take none.
    pub fn bytes_each(&self) -> usize {
        let planes = self.columns.iter().flat_map(Column::planes);
        planes.filter(|plane| plane.as_uniform().is_none()).count() * size_of::<u32>()
    }
}
