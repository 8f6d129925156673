//! What one cook is asked for.

use std::fmt;

use pcg_kernels::choices;
use pcg_scheduler::Cancel;
use smol_str::SmolStr;

use super::NodeReport;
use crate::graph::Port;
use crate::{Error, Graph, Result};

pub(super) type Progress<'a> = dyn Fn(&NodeReport) + Send + Sync + 'a;

/// Which outputs to cook, and how to follow or stop the cook.
#[derive(Default)]
#[must_use]
pub struct CookOptions<'a> {
    target: Target,
    pub(super) checks_connections: bool,
    pub(super) cancel: Cancel,
    pub(super) progress: Option<Box<Progress<'a>>>,
}

#[derive(Debug, Default)]
enum Target {
    #[default]
    AllOutputs,
    Outputs(Vec<String>),
    Pin(String, String),
}

impl<'a> CookOptions<'a> {
    /// Every declared output.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only these declared outputs. Nodes that they do not need are not run, and cannot fail.
    pub fn outputs(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { target: Target::Outputs(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Only this output pin of this node, declared or not. The result names it `node.pin`.
    pub fn pin(self, node: impl Into<String>, pin: impl Into<String>) -> Self {
        Self { target: Target::Pin(node.into(), pin.into()), ..self }
    }

    /// Fails before anything cooks if a node that is needed has a
    /// [required](crate::Pin::is_required) input with no connection. Otherwise it fails in its turn.
    pub fn check_connections(self) -> Self {
        Self { checks_connections: true, ..self }
    }

    /// Ends the cook with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) once `cancel` is thrown.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Calls `progress` for each node as it finishes, in visit order, from whichever thread.
    pub fn on_progress(self, progress: impl Fn(&NodeReport) + Send + Sync + 'a) -> Self {
        Self { progress: Some(Box::new(progress)), ..self }
    }

    /// The names and pins to cook, in the order they were declared.
    pub(crate) fn select(&self, graph: &Graph) -> Result<(Vec<SmolStr>, Vec<Port>)> {
        let declared = graph.outputs.iter().map(|output| (output.name.clone(), output.port));
        match &self.target {
            Target::AllOutputs => Ok(declared.unzip()),
            Target::Pin(node, pin) => {
                Ok((vec![format!("{node}.{pin}").into()], vec![graph.output_port((node, pin))?]))
            }
            Target::Outputs(names) => {
                let known = || graph.outputs.iter().map(|output| output.name.as_str());
                match names.iter().find(|name| !known().any(|known| known == *name)) {
                    Some(name) => Err(unknown_output(name, known())),
                    None => Ok(declared
                        .filter(|(name, _)| names.iter().any(|wanted| wanted == name))
                        .unzip()),
                }
            }
        }
    }
}

pub(super) fn unknown_output<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error::invalid(format!("no output {name:?}; there are: {}", choices(known)))
}

impl fmt::Debug for CookOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CookOptions").field("target", &self.target).finish_non_exhaustive()
    }
}
