//! `applyRules`: each round, the parts of a body that the cells' labels name.

use pcg_kernels::geometry::Geometry;
use pcg_kernels::grammar::{Derivation, Grammar};
use pcg_kernels::hash::{self, combine};
use pcg_kernels::{Fault, choices};

use super::{Pass, Retained, Run};
use crate::graph::{Kind, Node};
use crate::nodes::{Context, Outputs};
use crate::plan::Loop;
use crate::warning::Warnings;
use crate::{Error, Item, Result, Value, Warning};

pub(super) fn run(outer: &Run, cx: &Context, node: &Node, repeated: &Loop) -> Result<Outputs> {
    let Kind::Wrapper(_, payload) = &node.kind else { unreachable!("a loop is a wrapper") };
    let grammar = node.grammar();
    let (item, input) = cx.item("in")?;
    let tagged =
        |geometry: Geometry| Item::from(geometry).at(cx.exec.origin()).with_tags(item.tags());
    let mut derivation = Derivation::new(cx.exec, &grammar, cx.seed, input, cx.is_read("trail"))?;

    let body = repeated.body.as_ref().map_err(Error::clone)?;
    let (seed, rule_inputs) =
        (combine(&[cx.seed, hash::string("applyRules")]), payload.rule_inputs());
    let mut broadcasts: Vec<&[Item]> = vec![&[]; payload.inputs.len()];
    payload.outer_inputs().zip(&cx.inputs[1..]).for_each(|(it, items)| broadcasts[it] = items);
    // What no rule's cells reach is cooked once, in the first round that needs it.
    let (mut invariant, mut raised) = (Retained::nothing(body), Warnings::default());
    for round in 0.. {
        let (rules, cells): (Vec<usize>, Vec<Item>) = derivation
            .feed(cx.exec)
            .map_err(|fault| Error::from(fault).within(format_args!("round {round}")))?
            .into_iter()
            .map(|(rule, cells)| (rule, tagged(Geometry::cloud(cells))))
            .unzip();
        if rules.is_empty() {
            break;
        }
        let place = || {
            let noun = if rules.len() == 1 { "rule" } else { "rules" };
            format!("round {round}, {noun} {}", choices(rules.iter().map(|&it| grammar.rules[it])))
        };
        let mut inputs = broadcasts.clone();
        for (&rule, cells) in rules.iter().zip(&cells) {
            inputs[rule_inputs[rule]] = std::slice::from_ref(cells);
        }
        let marked = invariant.steps_for(body, rules.iter().copied());
        let run = Run {
            inputs: &inputs,
            repeats: outer.admit_repeats(cx.exec, body, round + 1)?,
            pass: Pass::Marked(&marked, &invariant),
            files: cx.files,
            ..Run::new(body, seed)
        };
        let retained = run.execute(cx.runner).map_err(|error| error.within(place()))?;
        for warning in run.warnings(&retained).into_iter().filter(|it| raised.add(it)) {
            cx.warn(warning.within(place()));
        }
        let mut outputs = run.outputs(&retained);
        for made in outputs.iter_mut().flatten() {
            *made = cx.in_frame(made)?;
        }
        invariant.add_invariant(body, retained);
        drop(cells);
        replace_cells(cx, &grammar, &mut derivation, &rules, &outputs)
            .map_err(|fault| Error::from(fault).within(format_args!("round {round}")))?;
    }

    let derived = derivation.finish(cx.exec)?;
    let cut_off = grammar.rules.iter().zip(&derived.cut_off).filter(|(_, cells)| **cells > 0);
    let converged = cut_off.clone().next().is_none();
    if !converged {
        let (cells, labels): (Vec<usize>, Vec<&str>) = cut_off.map(|(it, n)| (*n, *it)).unzip();
        cx.warn(Warning::new(
            "rules-cut-off",
            format!(
                "{} cells labelled {} still had a rule after {} rounds, and come out unfinished",
                cells.iter().sum::<usize>(),
                choices(labels),
                derived.rounds,
            ),
            "have the rule change the label once a cell is small or deep enough, or raise maxDepth",
        ));
    }
    if derived.rounds == 0
        && let Some(labels) =
            input.points().get(grammar.label).filter(|_| !input.points().is_empty())
    {
        let found = choices(labels.strings_in_use(input.points().len()).into_iter().take(8));
        let cause = format!(
            "no cell has a rule: the labels include {found}, and the rules are {}",
            choices(&grammar.rules)
        );
        cx.warn(Warning::new("no-rule", cause, "label the cells with the name of a rule"));
    }
    let number = |x: f64| vec![Value::Number(x).into()];
    Ok(vec![
        vec![tagged(derived.cells)],
        derived.trail.map(tagged).into_iter().collect(),
        number(derived.rounds as f64),
        number(converged.into()),
    ])
}

/// Hands a derivation what the `rules` that it fed have made.
fn replace_cells(
    cx: &Context,
    grammar: &Grammar,
    derivation: &mut Derivation,
    rules: &[usize],
    outputs: &Outputs,
) -> Result<(), Fault> {
    let mut made = Vec::new();
    for &rule in rules {
        for item in &outputs[rule] {
            let Some(geometry) = item.as_geometry() else {
                pcg_kernels::refuse!(
                    "rule {:?} gave an item that is not a geometry; spawn after the applyRules",
                    grammar.rules[rule]
                );
            };
            made.push((rule, geometry.planar().points()));
        }
    }
    derivation.replace(cx.exec, &made)
}
