//! `repeatUntil`: a body again and again on its own output.

use pcg_kernels::geometry::{Domain, Type};
use pcg_kernels::hash::{self, combine};
use pcg_kernels::{Fault, ensure};

use super::{Pass, Run};
use crate::graph::{Kind, Node};
use crate::nodes::{Context, Outputs};
use crate::plan::Loop;
use crate::warning::Warnings;
use crate::{Error, Item, Param, Result, Value};

pub(super) fn run(outer: &Run, cx: &Context, node: &Node, repeated: &Loop) -> Result<Outputs> {
    let (Kind::Wrapper(_, payload), [.., Param::Number(max_rounds), Param::Text(settle)]) =
        (&node.kind, &node.values[..])
    else {
        unreachable!("a repeatUntil ends with its own two params")
    };
    let carried = payload.outputs.iter().position(|pin| pin.name == "carry").unwrap_or(0);
    let body = repeated.body.as_ref().map_err(Error::clone)?;
    let seed = combine(&[cx.seed, hash::string("repeatUntil")]);

    let (mut state, mut first_round, mut round) = (cx.inputs[repeated.driver].clone(), None, 0);
    let mut raised = Warnings::default();
    loop {
        round += 1;
        let in_round = |error: Error| error.within(format_args!("round {round}"));
        let mut inputs: Vec<&[Item]> = cx.inputs.iter().map(Vec::as_slice).collect();
        inputs[repeated.driver] = &state;
        // What the carry does not reach is cooked in the first round only.
        let pass = first_round.as_ref().map_or(Pass::All, Pass::Varying);
        let repeats = outer.admit_repeats(cx.exec, body, round)?;
        let run = Run { inputs: &inputs, repeats, pass, files: cx.files, ..Run::new(body, seed) };
        let retained = run.execute(cx.runner).map_err(in_round)?;
        let mut outputs = run.outputs(&retained);
        for warning in run.warnings(&retained).into_iter().filter(|it| raised.add(it)) {
            cx.warn(warning.within(format_args!("round {round}")));
        }

        let settled =
            is_settled(&outputs[carried], settle).map_err(|fault| in_round(fault.into()))?;
        if settled || round as f64 >= *max_rounds {
            outputs
                .extend([round as f64, f64::from(settled)].map(|x| vec![Value::Number(x).into()]));
            return Ok(outputs);
        }
        state = outputs.swap_remove(carried);
        first_round.get_or_insert(retained);
    }
}

/// Whether every component of the detail attribute `name` is zero on every geometry.
fn is_settled(state: &[Item], name: &str) -> Result<bool, Fault> {
    let mut geometries = state.iter().filter_map(Item::as_geometry).peekable();
    ensure!(geometries.peek().is_some(), "output \"carry\" has no geometry to read {name:?} from");
    geometries.try_fold(true, |settled, geometry| {
        let detail = &geometry.planar()[Domain::Detail];
        let column =
            detail.require_where(name, "numeric to settle on", |shape| shape.ty != Type::String)?;
        Ok(settled && (0..column.width()).all(|component| column.numbers(component).get(0) == 0.0))
    })
}
