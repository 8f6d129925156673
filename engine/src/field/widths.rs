//! The widths that are known before there is any geometry.

use super::{Binding, Expr, Function, Term, compile};
use crate::{Error, Result};

/// The root's width, if it is known. Widths that are known to clash are refused.
pub(super) fn infer(expr: &Expr, references: &[(String, Binding)]) -> Result<Option<usize>> {
    let mut widths = Vec::with_capacity(expr.terms.len());
    for (id, term) in expr.terms.iter().enumerate() {
        widths.push(width(term, &widths, references).map_err(|error| {
            let (path, mark) = compile::place(&expr.spec, id);
            compile::blame(error.at(mark), &expr.spec, path)
        })?);
    }
    Ok(widths.pop().flatten())
}

fn width(
    term: &Term,
    widths: &[Option<usize>],
    references: &[(String, Binding)],
) -> Result<Option<usize>> {
    Ok(match term {
        Term::Constant(numbers) => Some(numbers.len()),
        Term::Named(slot) => references[*slot].1.width(),
        Term::Attribute { width, .. } => *width,
        Term::ByAttribute { cases, default, .. } => {
            broadcast(cases.iter().map(|(_, case)| case).chain([default]).map(|&it| widths[it]))?
        }
        Term::Position => Some(3),
        Term::Noise(noise) => Some(noise.width()),
        Term::Call(function, args) => {
            let mut args = args.iter().map(|&arg| widths[arg]);
            match function {
                Function::Dot | Function::Distance | Function::Length => {
                    broadcast(args)?;
                    Some(1)
                }
                Function::Cross => match args.flatten().find(|&width| width != 3) {
                    Some(width) => {
                        return Err(Error::invalid(format!("cross needs width 3, found {width}")));
                    }
                    None => Some(3),
                },
                Function::Choose => match args.next().flatten() {
                    Some(width @ 2..) => {
                        let message = format!("choose needs a k of width 1, found {width}");
                        return Err(Error::invalid(message));
                    }
                    _ => broadcast(args)?,
                },
                Function::Vec => args.try_fold(0, |sum, width| Some(width?.saturating_add(sum))),
                _ => broadcast(args)?,
            }
        }
        _ => Some(1),
    })
}

/// Checking stops at the first unknown width.
fn broadcast(widths: impl Iterator<Item = Option<usize>>) -> Result<Option<usize>> {
    let mut common = 1;
    for width in widths {
        match width {
            None => return Ok(None),
            Some(1) => {}
            Some(width) if common == 1 || common == width => common = width,
            Some(width) => {
                return Err(Error::invalid(format!(
                    "widths {common} and {width} do not match; operands must be equally wide, or 1 wide"
                )));
            }
        }
    }
    Ok(Some(common))
}
