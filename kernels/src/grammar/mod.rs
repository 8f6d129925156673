//! The bookkeeping of a rewriting grammar. The rules themselves are the caller's.
//!
//! A *cell* is a point with a label. A [`Derivation`] sorts its cells by label, hands those that
//! have a rule to the caller, and takes back what replaces them, until none is left to hand out.
//! `lineage` carries what a cell inherits from outside its attributes, and `blocks` joins the results.

mod blocks;
mod derivation;
mod lineage;

pub use derivation::{Derivation, Derived};

use crate::geometry::{Attributes, Column, Plane, STANDARD_NAMES, Shape, Type};
use crate::{Result, choices, ensure, refuse};

/// The scope of the points that a derivation starts from.
pub const ROOT: &str = "root";

/// The attribute by which a rule's results name the cell that they came from.
const SOURCE: &str = "__ruleSrc";

/// The names of the rules, and of the attributes that a derivation uses. An empty name is not written.
#[derive(Debug)]
pub struct Grammar<'a> {
    /// The labels that have a rule, in order.
    pub rules: Vec<&'a str>,
    /// The most rounds.
    pub max_depth: usize,
    /// Holds a cell's label.
    pub label: &'a str,
    /// Gets the round in which a cell was last sorted.
    pub depth: &'a str,
    /// Gets a random number whenever a cell is fed to a rule.
    pub roll: &'a str,
    /// Gets the row of the trail that a cell came from.
    pub parent: &'a str,
    /// The rules whose roll an ancestor decides.
    pub scoped: &'a [String],
    /// For each of those, the rule that the ancestor was fed to, or [`ROOT`].
    pub scope_of: &'a [String],
}

/// The ancestor whose identity decides a roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Root,
    /// The nearest that was fed to this rule.
    Rule(usize),
}

impl Grammar<'_> {
    fn check_attributes(&self) -> Result<()> {
        ensure!(!self.label.is_empty(), "param \"labelAttr\" must name an attribute");
        let named = [
            ("labelAttr", self.label),
            ("depthAttr", self.depth),
            ("rollAttr", self.roll),
            ("parentAttr", self.parent),
        ];
        for (place, &(param, name)) in named.iter().enumerate().skip(1) {
            ensure!(
                name != SOURCE && !STANDARD_NAMES.contains(&name),
                "param {param:?} cannot be {name:?}, which has a meaning of its own"
            );
            if let Some((other, _)) =
                named[..place].iter().find(|it| it.1 == name && !name.is_empty())
            {
                refuse!("params {other:?} and {param:?} are both {name:?}; give each its own name");
            }
        }
        Ok(())
    }

    /// Each rule's scope, if it has one.
    fn scopes(&self) -> Result<Vec<Option<Scope>>> {
        let (scoped, scope_of) = (self.scoped.len(), self.scope_of.len());
        ensure!(
            scoped == scope_of,
            "\"scoped\" has {scoped} entries and \"scopeOf\" has {scope_of}; give each rule one scope"
        );
        ensure!(
            scoped == 0 || !self.roll.is_empty(),
            "\"scoped\" shares rolls, but \"rollAttr\" is empty, so there are none"
        );
        let rule = |param: &str, name: &str| match self.rules.iter().position(|it| *it == name) {
            Some(rule) => Ok(rule),
            None => refuse!(
                "{param:?} has {name:?}, which is no rule; there are: {}",
                choices(&self.rules)
            ),
        };
        let mut scopes = vec![None; self.rules.len()];
        for (name, ancestor) in self.scoped.iter().zip(self.scope_of) {
            let own = rule("scoped", name)?;
            let scope = if ancestor == ROOT {
                Scope::Root
            } else {
                Scope::Rule(rule("scopeOf", ancestor)?)
            };
            ensure!(
                scope != Scope::Rule(own),
                "rule {name:?} is scoped to itself; name an ancestor's rule"
            );
            ensure!(scopes[own].replace(scope).is_none(), "rule {name:?} is in \"scoped\" twice");
        }
        Ok(scopes)
    }

    /// Refuses cells that could not be sorted, or not be given their parent.
    fn check_cells(&self, cells: &Attributes) -> Result<()> {
        if !cells.is_empty()
            && let Err(fault) =
                cells.require_where(self.label, "one string", |it| it == Shape::STRING)
        {
            refuse!("{fault}; label the cells with a setAttribute of type string");
        }
        if self.parent.is_empty() { Ok(()) } else { cells.check_slot(self.parent, Shape::I32) }
    }
}

/// Writes a scalar column, unless the name is empty. One that exists keeps its place and default.
fn stamp(cells: &mut Attributes, name: &str, ty: Type, plane: Plane) -> Result<()> {
    if name.is_empty() {
        return Ok(());
    }
    cells.check_slot(name, Shape { ty, width: 1 })?;
    let column = match cells.get(name) {
        Some(old) => old.with_planes([plane]),
        None => Column::new(name, ty, [plane]),
    };
    cells.set(column);
    Ok(())
}
