//! Fields whose numbers differ from one cook to the next, as those that a bind makes for each cell.
//!
//! Equal terms are normally one, so two numbers that happen to be equal change an expression's shape,
//! and with it the tape. These fields are lowered from terms that are kept apart instead.

use super::intern::{Interner, Key};
use super::{Field, Term, TermId, compile};

/// Gives out the places of terms that are kept apart.
#[derive(Default)]
pub(super) struct Apart {
    /// The interner's number for each term.
    numbers: Vec<usize>,
    /// The first term with each number.
    firsts: Vec<TermId>,
}

impl Apart {
    /// The next place, unless the term is a noise that has one already.
    pub fn place(&mut self, term: &Term, interner: &mut Interner) -> TermId {
        let number = interner.number(Key::of(term, |operand| self.numbers[operand]));
        let next = self.numbers.len();
        match self.firsts.get(number) {
            Some(&first) if matches!(term, Term::Noise(_)) => return first,
            Some(_) => {}
            None => self.firsts.push(next),
        }
        self.numbers.push(number);
        next
    }
}

impl Field {
    /// The same field, whose tape also serves any other that differs only in its numbers.
    pub(crate) fn varying(mut self) -> Self {
        self.varies = true;
        self
    }

    /// The terms to lower, if it is [`varying`](Self::varying).
    pub(crate) fn varying_terms(&self) -> Option<&[Term]> {
        let expr = self.varies.then(|| self.expr())?;
        expr.apart.get_or_init(|| compile::terms_apart(&expr.spec)).as_deref()
    }
}
