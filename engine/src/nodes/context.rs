//! What a kernel node cooks with.

use std::sync::LazyLock;

use parking_lot::Mutex;
use pcg_kernels::geometry::{Attributes, Domain, Frame, Geometry, Plane};
use pcg_kernels::{Exec, Fault, Result, ensure};

use super::{Pin, PinSet};
use crate::lower::{Evaluated, Runner};
use crate::named_files::NamedFiles;
use crate::param::{List, Scalar, Varying, Vector};
use crate::{Error, ErrorKind, Item, Warning};

/// The items on each output pin, in pin order.
pub(crate) type Outputs = Vec<Vec<Item>>;

/// The outputs of a node that makes one item.
pub(crate) fn one(item: impl Into<Item>) -> Result<Outputs> {
    Ok(vec![vec![item.into()]])
}

/// The refusal for an input that has nothing to work on.
pub(crate) fn no_geometry(pin: &str) -> Fault {
    Fault::Refused(format!("input {pin:?} has no geometry; connect one"))
}

/// Why a node could not read the file that it names.
pub(super) fn file_fault(error: Error) -> Fault {
    match error.kind() {
        ErrorKind::Cancelled => Fault::Cancelled,
        ErrorKind::Limit | ErrorKind::OutOfMemory => Fault::OverLimit(error.to_string()),
        _ => Fault::Refused(error.to_string()),
    }
}

/// A kernel node's inputs, seed and means of running.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub runner: &'a Runner<'a>,
    /// The runner's.
    pub exec: &'a Exec<'a>,
    /// The node's seed, which is also the one that its fields see.
    pub seed: u32,
    /// What a warning calls the node: its id, or that of the outermost inlined wrapper around it.
    pub node_id: &'a str,
    pub files: &'a NamedFiles,
    pub pins: &'a [Pin],
    pub inputs: &'a [Vec<Item>],
    /// Those of the inputs that have a connection.
    pub wired: PinSet,
    pub output_pins: &'a [Pin],
    /// Those of them that anything reads.
    pub read: PinSet,
    /// The transforms of the points on `in`, if the pipeline that made those has written them.
    pub transforms: Option<&'a Plane>,
    pub warnings: &'a Mutex<Vec<Warning>>,
}

impl<'a> Context<'a> {
    /// The same context with another seed for fields.
    pub fn with_seed(&self, seed: u32) -> Self {
        Self { seed, ..*self }
    }

    /// Says that the result is probably not what was meant. Call it from the node's own thread, never
    /// from a morsel, so that the order cannot vary.
    pub fn warn(&self, warning: Warning) {
        self.warnings.lock().push(warning);
    }

    /// An item that came with an origin of its own, with its places as offsets in the node's frame.
    pub fn in_frame(&self, item: &Item) -> Result<Item> {
        item.moved(self.exec, self.exec.frame.unwrap_or(&Frame::WORLD))
    }

    /// Whether anything reads an output. A node may leave one without items if nothing does.
    pub fn is_read(&self, pin: &str) -> bool {
        let place = self.output_pins.iter().position(|known| known.name == pin);
        place.is_some_and(|place| self.read.contains(place))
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
        self.geometries(pin).next().ok_or_else(|| no_geometry(pin))
    }

    /// The one geometry on a pin.
    pub fn geometry(&self, pin: &str) -> Result<&'a Geometry> {
        Ok(self.item(pin)?.1)
    }

    /// The one geometry on a pin. A standard cloud of no points stands in if the pin's connection
    /// brought no item, or a geometry with nothing in it at all.
    pub fn geometry_or_empty(&self, pin: &str) -> Result<&'a Geometry> {
        static EMPTY: LazyLock<Geometry> =
            LazyLock::new(|| Geometry::cloud(Attributes::standard(0)));
        let place = self.pins.iter().position(|known| known.name == pin);
        if place.is_some_and(|it| self.wired.contains(it) && self.inputs[it].is_empty()) {
            return Ok(&EMPTY);
        }
        let geometry = self.geometry(pin)?;
        let is_blank = Domain::ALL.iter().all(|&domain| geometry[domain].columns().is_empty());
        Ok(if is_blank && geometry.points().is_empty() { &EMPTY } else { geometry })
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
        self.runner.evaluate(param, geometry, domain, self.seed)
    }

    /// Evaluates a param on the points of an input that is only consulted. An empty one need not have
    /// what a field reads.
    pub fn on_consulted<const WIDTH: usize>(
        &self,
        param: &Varying<WIDTH>,
        source: &Geometry,
    ) -> Result<Evaluated> {
        match source.points().is_empty() {
            true => Ok(Evaluated::Plain([0.0; WIDTH][..].into())),
            false => self.runner.evaluate(param, source, Domain::Point, self.seed),
        }
    }

    /// Evaluates a param to a list of numbers, of any length, for each element of a domain.
    pub fn list(&self, param: &List, geometry: &Geometry, domain: Domain) -> Result<Evaluated> {
        self.runner.evaluate_any(param, geometry, domain, self.seed)
    }

    /// Evaluates a param to three numbers, or one for all three, for each element of a domain.
    pub fn vector(&self, param: &Vector, geometry: &Geometry, domain: Domain) -> Result<Evaluated> {
        self.runner.evaluate(param, geometry, domain, self.seed)
    }
}
