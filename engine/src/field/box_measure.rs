//! Reading `box`, which stands for an expression over a point's two corners.

use super::compile::Compiler;
use super::{Function, Term, TermId};
use crate::Result;
use crate::json::Json;

/// A measure of the box from `boundsMin` to `boundsMax`, in the point's own frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoxMeasure {
    /// The low corner.
    Lo,
    /// The high corner.
    Hi,
    /// The high corner less the low one.
    Size,
    /// Halfway between the corners.
    Center,
}

impl BoxMeasure {
    pub(super) fn name(self) -> &'static str {
        BOX_NAMES[self as usize].0
    }
}

/// Each name's measure, and its axis if it has just one. The whole measures come first, in order.
#[rustfmt::skip]
pub(crate) const BOX_NAMES: [(&str, (BoxMeasure, Option<usize>)); 16] = { use BoxMeasure::*; [
    ("lo", (Lo, None)), ("hi", (Hi, None)), ("size", (Size, None)), ("center", (Center, None)),
    ("x0", (Lo, Some(0))), ("y0", (Lo, Some(1))), ("z0", (Lo, Some(2))),
    ("x1", (Hi, Some(0))), ("y1", (Hi, Some(1))), ("z1", (Hi, Some(2))),
    ("sx", (Size, Some(0))), ("sy", (Size, Some(1))), ("sz", (Size, Some(2))),
    ("cx", (Center, Some(0))), ("cy", (Center, Some(1))), ("cz", (Center, Some(2))),
]};

impl<'a> Compiler<'a> {
    pub fn box_measure(&mut self, spec: &'a Json) -> Result<TermId> {
        let (measure, axis) =
            self.required(spec, "name", |_, name| name.choice("box measure", &BOX_NAMES))?;
        let corner = |this: &mut Self, name: &str| {
            let of = this.add(Term::Attribute { name: name.to_owned(), width: Some(3) }, spec)?;
            axis.map_or(Ok(of), |index| this.add(Term::Component { of, index }, spec))
        };
        let (term, levels) = match measure {
            BoxMeasure::Lo => (corner(self, "boundsMin")?, 1),
            BoxMeasure::Hi => (corner(self, "boundsMax")?, 1),
            BoxMeasure::Size => {
                let corners = vec![corner(self, "boundsMax")?, corner(self, "boundsMin")?];
                (self.add(Term::Call(Function::Sub, corners), spec)?, 2)
            }
            BoxMeasure::Center => {
                let half = self.add(Term::Constant(vec![0.5]), spec)?;
                let corners = vec![corner(self, "boundsMin")?, corner(self, "boundsMax")?];
                let sum = self.add(Term::Call(Function::Add, corners), spec)?;
                (self.add(Term::Call(Function::Mul, vec![half, sum]), spec)?, 3)
            }
        };
        self.descend(levels + usize::from(axis.is_some())).map(|()| term)
    }
}
