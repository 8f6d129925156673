//! The payload of an `applyRules`: which of its pins are rules, and what each may depend on.
//!
//! An exposed output and the input of the same name are a *rule*. Any other input is a *broadcast*.

use pcg_kernels::grammar::{Grammar, ROOT};
use smallvec::SmallVec;

use super::{ExposedPin, Node, Payload, Wrapper};
use crate::{Error, Param, Result};

const RESERVED: [&str; 9] =
    ["", "in", "out", "trail", "rounds", "converged", "each", "eachPoint", "carry"];

fn place_of(pins: &[ExposedPin], name: &str) -> Option<usize> {
    pins.iter().position(|pin| pin.name == name)
}

pub(super) fn check_names(inputs: &[ExposedPin], outputs: &[ExposedPin]) -> Result<()> {
    let mut names = inputs.iter().chain(outputs).map(|pin| pin.name.as_str());
    let unmatched = outputs.iter().find(|output| place_of(inputs, &output.name).is_none());
    Err(Error::invalid(if let Some(name) = names.find(|name| RESERVED.contains(name)) {
        format!("an applyRules reserves the pin name {name:?}; name each rule after its label")
    } else if place_of(outputs, ROOT).is_some() {
        r#"a rule cannot be named "root", which scopeOf uses for the points of "in""#.to_owned()
    } else if let Some(ExposedPin { name, .. }) = unmatched {
        format!("rule {name:?} has an exposed output, but no exposed input of that name")
    } else if outputs.is_empty() {
        "an applyRules needs a rule: an exposed input and output, both named after a label".into()
    } else {
        return Ok(());
    }))
}

impl Node {
    /// The rules and own params of an `applyRules`.
    pub fn grammar(&self) -> Grammar<'_> {
        use Param::{Number, Text, Texts};
        let (
            Some(payload),
            [
                ..,
                Number(max_depth),
                Text(label),
                Text(depth),
                Text(roll),
                Text(parent),
                Texts(scoped),
                Texts(scope_of),
            ],
        ) = (self.payload(), &self.values[..])
        else {
            unreachable!("an applyRules ends with its own params")
        };
        let rules = payload.outputs.iter().map(|rule| rule.name.as_str()).collect();
        Grammar {
            rules,
            max_depth: *max_depth as usize,
            label,
            depth,
            roll,
            parent,
            scoped,
            scope_of,
        }
    }
}

impl Payload {
    /// The exposed input of each rule. Other wrappers have none.
    pub fn rule_inputs(&self) -> Vec<usize> {
        let rules = self.outputs.iter().filter(|_| self.wrapper == Wrapper::ApplyRules);
        rules.filter_map(|rule| place_of(&self.inputs, &rule.name)).collect()
    }

    /// The exposed inputs that the wrapper fills anew each time that its body runs.
    pub fn looped_inputs(&self) -> Vec<usize> {
        if self.wrapper == Wrapper::WithNormals {
            return vec![self.surface_input()];
        }
        let driver = self.inputs.iter().position(|pin| Wrapper::loops_over(&pin.name));
        driver.map_or_else(|| self.rule_inputs(), |driver| vec![driver])
    }

    /// The exposed inputs that are pins of the wrapper: all but those of rules.
    pub fn outer_inputs(&self) -> impl Iterator<Item = usize> + use<> {
        let rules = self.rule_inputs();
        (0..self.inputs.len()).filter(move |input| !rules.contains(input))
    }

    /// Refuses a rule that does not work on its own cells alone, and a broadcast that none reads.
    pub(super) fn check_rules(&self) -> Result<()> {
        let (body, rule_inputs) = (&self.body, self.rule_inputs());
        // Two of the rules whose cells reach a node are enough to name one that should not.
        let mut reached_by = vec![SmallVec::<[usize; 2]>::new(); body.nodes.len()];
        for (rule, &input) in rule_inputs.iter().enumerate() {
            let mut waiting = vec![self.inputs[input].port.node];
            while let Some(node) = waiting.pop() {
                if reached_by[node].len() < 2 && !reached_by[node].contains(&rule) {
                    reached_by[node].push(rule);
                    waiting.extend(body.index.wiring.consumers(node));
                }
            }
        }
        for (rule, ExposedPin { name, port }) in self.outputs.iter().enumerate() {
            let (id, reached_by) = (&body.nodes[port.node].id, &reached_by[port.node]);
            if let Some(&other) = reached_by.iter().find(|&&other| other != rule) {
                let other = &self.outputs[other].name;
                return Err(Error::invalid(format!(
                    "rule {name:?} ends at node {id:?}, which the cells of rule {other:?} reach; \
                     give each rule nodes of its own, and pass cells on by their label"
                )));
            }
            if reached_by.is_empty() {
                return Err(Error::invalid(format!(
                    "rule {name:?} ends at node {id:?}, which its input does not lead to"
                )));
            }
        }

        let mut sources = vec![Vec::new(); body.nodes.len()];
        body.connections.iter().for_each(|it| sources[it.to.node].push(it.from.node));
        let mut is_used = vec![false; body.nodes.len()];
        let mut waiting: Vec<_> = self.outputs.iter().map(|rule| rule.port.node).collect();
        while let Some(node) = waiting.pop() {
            is_used[node] = true;
            waiting.append(&mut sources[node]);
        }
        match self.outer_inputs().map(|it| &self.inputs[it]).find(|it| !is_used[it.port.node]) {
            Some(ExposedPin { name, .. }) => Err(Error::invalid(format!(
                "no rule reads input {name:?}; to make it a rule, expose an output of that name"
            ))),
            None => Ok(()),
        }
    }
}
