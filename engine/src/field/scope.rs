//! Reading `let` and `var`. Neither becomes a term: a `var` is its operand's term, used again.

use super::compile::{Compiler, Step};
use super::tokens::is_name;
use super::{FieldFunction, TermId};
use crate::error::shortened;
use crate::json::Json;
use crate::{Error, Result};

/// What a name in scope stands for.
pub(super) struct Variable {
    term: TermId,
    /// How deep its operand nests, with that operand's own variables put in.
    levels: usize,
    is_read: bool,
}

impl<'a> Compiler<'a> {
    /// The term of a `let`'s body. Every binding is read, so no term is left that the root does
    /// not need.
    pub fn let_body(&mut self, function: &FieldFunction, spec: &'a Json) -> Result<TermId> {
        let outer = self.scope.len();
        self.required(spec, "bind", Self::bindings)?;
        let body = self.required(spec, "args", |this, args| this.args(function, args))?[0];
        let own = self.scope.split_off(outer);
        self.required(spec, "bind", |_, bind| {
            match bind.members()?.iter().zip(own.values()).find(|(_, it)| !it.is_read) {
                Some(((name, operand), _)) => {
                    let message = format!("{:?} is never read; use or remove it", shortened(name));
                    Err(Error::invalid(message).at(operand.mark.key()))
                }
                None => Ok(body),
            }
        })
    }

    fn bindings(&mut self, bind: &'a Json) -> Result<()> {
        if bind.members()?.is_empty() {
            return Err(bind.refuse("expected at least one name"));
        }
        for (name, operand) in bind.members()? {
            if let Some(fault) = self.name_fault(name) {
                let message = format!("{:?} {fault}; choose another name", shortened(name));
                return Err(Error::invalid(message).at(operand.mark.key()));
            }
            let deepest = std::mem::replace(&mut self.deepest, self.depth);
            let term = self.step(Step::Key(name), operand, Self::operand)?;
            let levels = std::mem::replace(&mut self.deepest, deepest) - self.depth;
            self.scope.insert(name, Variable { term, levels, is_read: false });
        }
        Ok(())
    }

    fn name_fault(&self, name: &str) -> Option<&'static str> {
        if !is_name(name) || name.contains('$') {
            Some("is not a letter or `_` followed by letters, digits and `_`")
        } else if FieldFunction::find(name).is_some() {
            Some("is a field function")
        } else if matches!(name, "true" | "false" | "__proto__") {
            Some("is reserved")
        } else {
            self.scope.contains_key(name).then_some("is already bound here")
        }
    }

    /// The term that a `var` reads.
    pub fn variable(&mut self, spec: &'a Json) -> Result<TermId> {
        let (term, levels) = self.required(spec, "name", |this, name| {
            let name = name.name()?.as_str();
            if let Some(variable) = this.scope.get_mut(name) {
                variable.is_read = true;
                return Ok((variable.term, variable.levels));
            }
            Err(match this.scope.is_empty() {
                true => Error::invalid(format!("no `let` binds {:?} before here", shortened(name))),
                false => Error::unknown("variable", name, this.scope.keys()),
            })
        })?;
        self.count(1)?;
        self.descend(levels).map(|()| term)
    }
}
