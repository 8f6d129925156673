//! The one channel for "this cooked, but is probably not what you meant".

mod tally;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use crate::{Error, ErrorKind, Result};

const ROUNDING: &str = "rounding";

/// Something that cooked, but is probably not what was meant. `docs/warnings.md` lists the codes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(Arc<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    source: Source,
    message: String,
    fix: String,
    tally: Option<Vec<tally::Miss>>,
}

/// What makes two warnings the same one, whichever cell or iteration raised them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Source {
    code: &'static str,
    level: Option<String>,
    /// The node's id, then those of the wrappers around it.
    nodes: Vec<String>,
    file: Option<PathBuf>,
    subject: Option<String>,
}

impl Warning {
    /// `code` is in kebab case, and never changes once released.
    pub(crate) fn new(
        code: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let source = Source { code, level: None, nodes: Vec::new(), file: None, subject: None };
        Self(Arc::new(Details { source, message: message.into(), fix: fix.into(), tally: None }))
    }

    fn edited(mut self, edit: impl FnOnce(&mut Details)) -> Self {
        edit(Arc::make_mut(&mut self.0));
        self
    }

    /// Tells it from others of its code on the same node, by a column's or an attribute's name.
    pub(crate) fn about(self, subject: &str) -> Self {
        self.edited(|it| it.source.subject = Some(subject.to_owned()))
    }

    /// Says that it is only about how f32 rounds a far place, which cell space does not do.
    #[cfg(feature = "light-io")]
    pub(crate) fn about_rounding(self, is_so: bool) -> Self {
        if is_so { self.about(ROUNDING) } else { self }
    }

    pub(crate) fn is_about_rounding(&self) -> bool {
        self.code() == "map-coordinates" && self.0.source.subject.as_deref() == Some(ROUNDING)
    }

    /// Puts where it happened in front of the message.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        self.edited(|it| it.message = format!("{place}: {}", it.message))
    }

    /// Names the file that it is about. The innermost call decides.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self.file() {
            Some(_) => self,
            None => self.within(path.display()).edited(|it| it.source.file = Some(path.into())),
        }
    }

    /// Blames a node, and then each wrapper around it.
    pub(crate) fn in_node(self, id: &str, type_name: &str) -> Self {
        let named = self.within(format_args!("node {id:?} ({type_name})"));
        named.edited(|it| it.source.nodes.push(id.to_owned()))
    }

    /// Blames a world's level.
    pub(crate) fn in_level(self, name: &str) -> Self {
        let named = self.within(format_args!("level {name:?}"));
        named.edited(|it| it.source.level = Some(name.to_owned()))
    }

    /// What sort of warning it is, such as `map-coordinates`. A code keeps its meaning for good.
    pub fn code(&self) -> &str {
        self.0.source.code
    }

    /// The id of the node that raised it. For one inside a wrapper's body, it is the wrapper's.
    pub fn node(&self) -> Option<&str> {
        self.0.source.nodes.last().map(String::as_str)
    }

    /// The name of the world's level that raised it.
    pub fn level(&self) -> Option<&str> {
        self.0.source.level.as_deref()
    }

    /// The file that it is about.
    pub fn file(&self) -> Option<&Path> {
        self.0.source.file.as_deref()
    }

    /// Where it happened, and what.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.0.fix
    }

    /// Fails with [`ErrorKind::Warning`] if there are any, as `--deny-warnings` does.
    pub fn deny<'a>(warnings: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let mut warnings = warnings.into_iter();
        let Some(first) = warnings.next() else { return Ok(()) };
        let others = match warnings.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        let message = format!("warnings are denied: {first}{others}");
        Err(Error::new(ErrorKind::Warning, message).of_node(first.node()))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {} [{}]", self.message(), self.fix(), self.code())
    }
}

/// Keeps the first warning of each code from each level, node and file, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(IndexMap<Source, Warning, FxBuildHasher>);

impl Warnings {
    /// Whether it has something new to say: it is the first of its kind, or a tally.
    pub fn add(&mut self, warning: &Warning) -> bool {
        match self.0.entry(warning.0.source.clone()) {
            Entry::Occupied(mut entry) if warning.is_tally() => {
                entry.get_mut().intersect(warning);
                true
            }
            Entry::Occupied(_) => false,
            Entry::Vacant(entry) => {
                entry.insert(warning.clone());
                true
            }
        }
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0.into_values().collect()
    }

    /// The first of each kind among these.
    pub fn distinct<'a>(all: impl IntoIterator<Item = &'a Warning>) -> Vec<Warning> {
        let mut distinct = Self::default();
        all.into_iter().for_each(|warning| _ = distinct.add(warning));
        distinct.into_vec()
    }
}
