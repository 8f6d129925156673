//! The one error type.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_kernels::Fault;

use crate::mark::Mark;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A document, an edit or an argument is not valid, or names something that does not exist.
    Invalid,
    /// A node refused its input or its params while cooking.
    Refused,
    /// The work is larger than a limit allows.
    Limit,
    /// The system gave no memory.
    OutOfMemory,
    /// [`Backend::Gpu`](crate::Backend::Gpu) was chosen, and no adapter is fit or the device failed.
    Gpu,
    /// The work was cancelled.
    Cancelled,
    /// A job panicked. The engine is still usable.
    Panic,
    /// A world refused its levels, its binds or a call's arguments.
    World,
    /// There was a [`Warning`](crate::Warning), and warnings were denied.
    Warning,
    /// The host's own code gave an error, which is this one's [`source`](std::error::Error::source).
    Host,
    /// The engine has been [shut down](crate::Engine::shut_down).
    ShutDown,
}

impl ErrorKind {
    /// Its name as other languages give it, such as `"out-of-memory"`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Io => "io",
            Self::Invalid => "invalid",
            Self::Refused => "refused",
            Self::Limit => "limit",
            Self::OutOfMemory => "out-of-memory",
            Self::Gpu => "gpu",
            Self::Cancelled => "cancelled",
            Self::Panic => "panic",
            Self::World => "world",
            Self::Warning => "warning",
            Self::Host => "host",
            Self::ShutDown => "shut-down",
        }
    }
}

/// What went wrong, and where. Its text names the cause and lists the valid choices.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: ErrorKind,
    message: String,
    node: Option<String>,
    choices: Vec<String>,
    suggestion: Option<String>,
    file: Option<PathBuf>,
    /// The value at fault, until the reader of its text makes a `position` of it.
    mark: Mark,
    position: Option<[usize; 2]>,
    cause: Option<Cause>,
}

/// The host's error. It is only ever read, so no panic can leave it half changed.
#[derive(Clone, Debug)]
struct Cause(Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>);

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Error {
    /// An error of the host's own, or a message, for its callbacks to return.
    pub fn host(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let cause = cause.into();
        let mut error = Self::new(ErrorKind::Host, cause.to_string());
        error.0.cause = Some(Cause(Arc::new(AssertUnwindSafe(cause))));
        error
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            node: None,
            choices: Vec::new(),
            suggestion: None,
            file: None,
            mark: Mark::default(),
            position: None,
            cause: None,
        }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// A name that is none of the valid choices. The message lists them, and the nearest.
    pub(crate) fn unknown(
        what: &str,
        name: &str,
        choices: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self::unknown_among(what, name, &mut choices.into_iter().map(|it| it.as_ref().to_owned()))
    }

    fn unknown_among(what: &str, name: &str, choices: &mut dyn Iterator<Item = String>) -> Self {
        const MOST_LISTED: usize = 100;
        let choices = Vec::from_iter(choices);
        let name = shortened(name);
        let suggestion = nearest(&name, &choices).cloned();
        let hint = suggestion.as_ref().map(|it| format!(" (did you mean {it:?}?)"));
        let mut listed = pcg_kernels::choices(choices.iter().take(MOST_LISTED));
        if choices.len() > MOST_LISTED {
            listed += &format!(" and {} more", choices.len() - MOST_LISTED);
        }
        let hint = hint.unwrap_or_default();
        let mut error = Self::invalid(format!("unknown {what} {name:?}{hint}; valid: {listed}"));
        (error.0.choices, error.0.suggestion) = (choices, suggestion);
        error
    }

    /// Blames a value of a document. The innermost call decides.
    pub(crate) fn at(mut self, mark: Mark) -> Self {
        if self.0.mark == Mark::NONE && self.0.position.is_none() {
            self.0.mark = mark;
        }
        self
    }

    /// Blames a value of a document, in place of one that may be of another.
    pub(crate) fn instead_at(mut self, mark: Mark) -> Self {
        self.0.mark = mark;
        self
    }

    /// Turns the blamed value into a position, given the offset of a mark in the text.
    pub(crate) fn located(mut self, text: &str, offset: impl Fn(Mark) -> Option<usize>) -> Self {
        match offset(std::mem::take(&mut self.0.mark)) {
            Some(offset) => self.at_offset(text, offset),
            None => self,
        }
    }

    pub(crate) fn at_offset(mut self, text: &str, offset: usize) -> Self {
        self.0.position = Some(line_and_column(text, offset));
        self
    }

    /// Names the file at fault. The innermost call decides.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.to_owned());
        self
    }

    /// For a fault in a file that another names. One that has no place in its own file can then
    /// get the place that named it.
    pub(crate) fn named_here(self) -> Self {
        match (self.file(), self.line()) {
            (Some(_), None) => {
                let mut error = Self::new(self.kind(), self.to_string());
                error.0.cause = self.0.cause;
                error
            }
            _ => self,
        }
    }

    /// Drops the place, for a text that the user has never seen.
    pub(crate) fn unplaced(mut self) -> Self {
        self.0.position = None;
        self
    }

    /// Adds a likely cause after the message.
    pub(crate) fn because(mut self, cause: impl fmt::Display) -> Self {
        self.0.message = format!("{} ({cause})", self.0.message);
        self
    }

    /// Puts where it happened in front of the message.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        if self.0.kind != ErrorKind::Cancelled {
            self.0.message = format!("{place}: {}", self.0.message);
        }
        self
    }

    /// Makes an invalid value one of a world's refusals.
    pub(crate) fn in_world(mut self) -> Self {
        if self.0.kind == ErrorKind::Invalid {
            self.0.kind = ErrorKind::World;
        }
        self
    }

    /// Blames a node. The outermost call decides [`node`](Self::node).
    pub(crate) fn in_node(mut self, id: &str, type_name: &str) -> Self {
        self.0.node = (self.0.kind != ErrorKind::Cancelled).then(|| id.to_owned());
        self.within(format_args!("node {id:?} ({type_name})"))
    }

    /// Sets [`node`](Self::node), for a message that names it already.
    pub(crate) fn of_node(mut self, id: Option<&str>) -> Self {
        self.0.node = id.map(str::to_owned);
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The id of the node at fault. For a fault inside a wrapper's body, it is the wrapper's.
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line of the text at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.position.map(|[line, _]| line)
    }

    /// The column in that line, counted in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.position.map(|[_, column]| column)
    }

    /// The valid names, when the fault is an unknown one.
    pub fn choices(&self) -> &[String] {
        &self.0.choices
    }

    /// The valid name that is spelled most like the unknown one, if any is close.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }
}

/// Both are counted from 1, and the column in characters.
pub(crate) fn line_and_column(text: &str, offset: usize) -> [usize; 2] {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count();
    [before.matches('\n').count() + 1, column + 1]
}

/// A user's text, cut to a length that a message can hold.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The choice that a slip or two of the keys would have turned into `name`.
pub(crate) fn near_miss<'a>(name: &str, choices: &'a [String]) -> Option<&'a String> {
    let name = name.to_lowercase();
    let reach = (name.len() / 3).max(1);
    let alike = choices.iter().filter(|choice| choice.len().abs_diff(name.len()) <= reach);
    let edits = alike.map(|choice| (strsim::osa_distance(&name, &choice.to_lowercase()), choice));
    let close = edits.filter(|&(edits, _)| edits <= reach && edits < name.len());
    close.min_by_key(|&(edits, _)| edits).map(|(_, choice)| choice)
}

fn nearest<'a>(name: &str, choices: &'a [String]) -> Option<&'a String> {
    near_miss(name, choices).or_else(|| {
        let name = name.to_lowercase();
        choices.iter().find(|choice| name.len() > 2 && choice.to_lowercase().contains(&name))
    })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file().map(Path::display), self.0.position) {
            (Some(file), Some([line, column])) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some([line, column])) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.cause.as_ref()?.0.0)
    }
}

impl From<std::convert::Infallible> for Error {
    fn from(never: std::convert::Infallible) -> Self {
        match never {}
    }
}

#[doc(hidden)]
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let kind = match fault {
            Fault::Refused(_) => ErrorKind::Refused,
            Fault::OverLimit(_) => ErrorKind::Limit,
            Fault::OutOfMemory(_) => ErrorKind::OutOfMemory,
            Fault::Gpu(_) => ErrorKind::Gpu,
            Fault::Cancelled => ErrorKind::Cancelled,
        };
        Self::new(kind, fault.to_string())
    }
}

#[doc(hidden)]
impl From<pcg_scheduler::Cancelled> for Error {
    fn from(cancelled: pcg_scheduler::Cancelled) -> Self {
        Fault::from(cancelled).into()
    }
}

#[doc(hidden)]
impl From<pcg_scheduler::Panic> for Error {
    fn from(panic: pcg_scheduler::Panic) -> Self {
        Self::new(ErrorKind::Panic, format!("panicked: {}", panic.0))
    }
}
