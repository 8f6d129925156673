//! What a kernel node cooks with.

use pcg_kernels::geometry::{Domain, Geometry, Numbers, Plane, Type, Vectors};
use pcg_kernels::{Exec, Fault, Result, ensure, refuse};
use smallvec::SmallVec;

use super::Pin;
use crate::Item;
use crate::param::{Scalar, Source, Varying, Vector};

/// The items on each output pin, in pin order.
pub(crate) type Outputs = Vec<Vec<Item>>;

/// The outputs of a node that makes one item.
pub(crate) fn one(item: impl Into<Item>) -> Result<Outputs> {
    Ok(vec![vec![item.into()]])
}

/// A kernel node's inputs, seed and means of running.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub exec: &'a Exec<'a>,
    /// The node's seed, which is also the one that its fields see.
    pub seed: u32,
    pub pins: &'a [Pin],
    pub inputs: &'a [Vec<Item>],
}

impl<'a> Context<'a> {
    /// The same context with another seed for fields.
    pub fn with_seed(&self, seed: u32) -> Self {
        Self { seed, ..*self }
    }

    /// Every geometry on a pin, with its item. Other kinds of item are passed over.
    pub fn geometries(
        &self,
        pin: &str,
    ) -> impl Iterator<Item = (&'a Item, &'a Geometry)> + use<'a> {
        let place = self.pins.iter().position(|known| known.name == pin);
        let items = place.map_or(&[][..], |place| &self.inputs[place]);
        items.iter().filter_map(|item| Some((item, item.as_geometry()?.planar())))
    }

    /// The one geometry on a pin, with its item.
    pub fn item(&self, pin: &str) -> Result<(&'a Item, &'a Geometry)> {
        self.optional_geometry(pin)?;
        let missing = || Fault::Refused(format!("input {pin:?} has no geometry; connect one"));
        self.geometries(pin).next().ok_or_else(missing)
    }

    /// The one geometry on a pin.
    pub fn geometry(&self, pin: &str) -> Result<&'a Geometry> {
        Ok(self.item(pin)?.1)
    }

    /// The geometry on a pin that may be left empty.
    pub fn optional_geometry(&self, pin: &str) -> Result<Option<&'a Geometry>> {
        let count = self.geometries(pin).count();
        ensure!(
            count <= 1,
            "input {pin:?} has {count} geometries, but takes one; merge them, or use a forEach"
        );
        Ok(self.geometries(pin).next().map(|(_, geometry)| geometry))
    }

    /// Evaluates a param to one number for each element of a domain.
    pub fn scalar(&self, param: &Scalar, geometry: &Geometry, domain: Domain) -> Result<Evaluated> {
        self.evaluate(param, geometry, domain)
    }

    /// Evaluates a param to three numbers, or one for all three, for each element of a domain.
    pub fn vector(&self, param: &Vector, geometry: &Geometry, domain: Domain) -> Result<Evaluated> {
        self.evaluate(param, geometry, domain)
    }

    fn evaluate<const WIDTH: usize>(
        &self,
        param: &Varying<WIDTH>,
        _geometry: &Geometry,
        _domain: Domain,
    ) -> Result<Evaluated> {
        match &param.source {
            Source::Plain(numbers) => Ok(Evaluated::Plain(numbers.clone())),
            Source::Field(_) => refuse!("fields are not evaluated yet"),
        }
    }
}

/// A param's value for every element of a domain.
pub(crate) enum Evaluated {
    Plain(SmallVec<[f64; 3]>),
    Planes(Type, SmallVec<[Plane; 3]>),
}

impl Evaluated {
    pub fn width(&self) -> usize {
        match self {
            Self::Plain(numbers) => numbers.len(),
            Self::Planes(_, planes) => planes.len(),
        }
    }

    /// Reads a scalar param.
    pub fn numbers(&self) -> Numbers<'_> {
        self.component(0)
    }

    /// Reads a vector param.
    pub fn vectors(&self) -> Vectors<'_> {
        Vectors([0, 1, 2].map(|axis| self.component(axis % self.width())))
    }

    fn component(&self, component: usize) -> Numbers<'_> {
        match self {
            Self::Plain(numbers) => Numbers::Constant(numbers[component]),
            Self::Planes(ty, planes) => Numbers::new(*ty, &planes[component]),
        }
    }
}
