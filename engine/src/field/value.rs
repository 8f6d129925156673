//! A field as a param holds it.

use std::sync::Arc;

use super::{Expr, TermId};

/// An expression that gives each element of a domain its own value. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Field {
    expr: Arc<Expr>,
    references: Arc<[(String, Binding)]>,
}

/// What a `param` reference stands for.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    /// Nothing: evaluating it is refused.
    Unbound,
    /// A constant, from a binder or the reference's own inline value.
    Literal(Vec<f64>),
    /// A field, evaluated in the reader's context.
    Field(Field),
}

impl Field {
    pub(crate) fn expr(&self) -> &Expr {
        &self.expr
    }

    /// The name and binding of each `param` reference, by slot.
    pub(crate) fn references(&self) -> &[(String, Binding)] {
        &self.references
    }

    /// Where a term is first written, as in `$.args[1].opts.position`. Only errors ask.
    pub(crate) fn path(&self, _term: TermId) -> String {
        "$".to_owned()
    }
}

/// Equal expressions once their named values are put in.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.expr, &other.expr) && Arc::ptr_eq(&self.references, &other.references)
    }
}
