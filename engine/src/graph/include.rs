//! Another graph's file as a wrapper's body.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::named::ExposedParam;
use super::repath::Repath;
use super::{ExposedPin, Graph, Kind, Loader, Payload, Port, Wrapper};
use crate::ceilings::EXPOSED;
use crate::file::{FileSource, folder_of, open_regular};
use crate::json::{Json, Source};
use crate::{Error, Param, ParamSchema, Result};

/// A file, and the wrapper that it is the body of.
type Use = (PathBuf, Option<Wrapper>);

/// The files that one load has met.
#[derive(Default)]
pub(super) struct Included {
    source: FileSource,
    /// Those being read, outermost first: what tells each apart, and its name for an error.
    open: RefCell<Vec<(PathBuf, PathBuf)>>,
    /// A file is read once, however many name it.
    read: RefCell<FxHashMap<Use, Arc<Payload>>>,
}

impl Included {
    pub fn new(source: &FileSource) -> Self {
        Self { source: source.clone(), ..Self::default() }
    }

    /// For a load that starts at this file.
    pub fn from(source: &FileSource, path: &Path) -> Self {
        let included = Self::new(source);
        let open = included.identity(path).map(|identity| (identity, path.to_owned()));
        included.open.borrow_mut().extend(open);
        included
    }

    /// What a file names depends on the folder that it is reached through, so a link to it is another.
    fn identity(&self, path: &Path) -> Result<PathBuf> {
        let folder = self.source.canonical(&Path::new(".").join(folder_of(path)))?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    }
}

impl Loader<'_> {
    /// The graph in a file as a payload, with its paths made relative to the folder that names it.
    pub(super) fn include(self, name: &str, wrapper: Option<Wrapper>) -> Result<Arc<Payload>> {
        let Some((folder, included)) = self.files else {
            return Err(Error::invalid("a primitive cannot name a file; write the body out"));
        };
        let path = folder.join(name);
        // A pipe or a device might never end.
        let regular =
            if included.source.is_on_disk(&path) { open_regular(&path).map(drop) } else { Ok(()) };
        let identity = regular.and_then(|()| included.identity(&path));
        let key = (identity.map_err(|error| error.in_file(&path).named_here())?, wrapper);
        let known = included.read.borrow().get(&key).cloned();
        let mut payload = match known {
            Some(payload) => payload,
            None => {
                refuse_cycle(&included.open.borrow(), &key.0, &path)?;
                included.open.borrow_mut().push((key.0.clone(), path.clone()));
                let payload = self.inner_file(&path, wrapper, included);
                included.open.borrow_mut().pop();
                let payload = Arc::new(payload.map_err(Error::named_here)?);
                included.read.borrow_mut().insert(key, Arc::clone(&payload));
                payload
            }
        };
        if let Some(inner) =
            folder_of(Path::new(name)).to_str().filter(|it| !["", "."].contains(it))
        {
            let path = |path: &str| format!("{inner}/{path}");
            Repath::new(&path, true).payload(&mut payload)?;
        }
        Ok(payload)
    }

    fn inner_file(
        self,
        path: &Path,
        wrapper: Option<Wrapper>,
        included: &Included,
    ) -> Result<Payload> {
        let source = Arc::new(Source::open(&included.source, path)?);
        let files = Some((folder_of(path), included));
        let loader = Loader { is_body: false, source: Some(&source), files, ..self };
        source.read(|json| Payload::of_graph(loader.nested(json)?, json, wrapper))
    }
}

fn refuse_cycle(open: &[(PathBuf, PathBuf)], identity: &Path, path: &Path) -> Result<()> {
    let Some(start) = open.iter().position(|(open, _)| open == identity) else { return Ok(()) };
    let names = open[start..].iter().map(|(_, name)| name.as_path()).chain([path]);
    let names: Vec<_> = names.map(|name| name.display().to_string()).collect();
    Err(Error::invalid(format!("the files form a cycle: {}", names.join(" -> "))))
}

impl Payload {
    /// Exposes a graph's params, `dataInput` nodes and outputs. `json` is its document.
    fn of_graph(mut body: Graph, json: &Json, wrapper: Option<Wrapper>) -> Result<Self> {
        let mut inputs = Vec::new();
        for (place, node) in body.nodes.iter_mut().enumerate() {
            if node.is_data_input() {
                Arc::make_mut(node).kind = Kind::Standard(crate::nodes::inlet());
                inputs
                    .push(ExposedPin { name: node.id.clone(), port: Port { node: place, pin: 0 } });
            }
        }
        let outputs = body.outputs.iter();
        let outputs: Vec<_> =
            outputs.map(|it| ExposedPin { name: it.name.clone(), port: it.port }).collect();
        if outputs.is_empty() {
            return Err(json.refuse(r#"it declares no "outputs", so its wrapper would have none"#));
        }
        EXPOSED.check(inputs.len().max(outputs.len()))?;
        body.clear_outputs();
        let (params, values) =
            (std::mem::take(&mut body.params), std::mem::take(&mut body.param_values));
        let mut payload = Self::new(body, inputs, outputs, wrapper)?;
        let mut declared = params.iter().zip(values.iter());
        crate::json::Object(json).each("params", |_| {
            let Some(((name, param), value)) = declared.next() else { return Ok(()) };
            payload.admit_param(name)?;
            let default = param.schema.admit(value.clone())?;
            let is_read = || payload.body.slots().any(|(_, held)| held.reads(name));
            if matches!((value, &default), (Param::Number(_), Param::Numbers(_))) && is_read() {
                return Err(Error::invalid(format!(
                    "graph param {name:?} is one number to its fields and several to its targets, \
                     which a wrapper's param cannot be; make it two params"
                )));
            }
            payload.schemas.push(ParamSchema {
                default,
                accepts_field: param.schema.accepts_field || param.targets.is_empty(),
                note: param.note.clone(),
                ..param.schema.clone()
            });
            let exposed = ExposedParam { targets: param.targets.clone(), is_variant: false };
            payload.params.insert(name.clone(), exposed);
            Ok(())
        })?;
        payload.finish(json, "graph param")?;
        Ok(payload)
    }
}
