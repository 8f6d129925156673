//! Whether what an earlier bake made of a cell is still right.

use std::fmt;
use std::path::Path;

use super::block::place;
use super::earlier::Earlier;
use super::encoder::CellEncoder;
use super::header::Header;
use super::lineage::{Ancestry, Lineage};
use super::record::Record;
use super::walk::Visit;
use crate::Result;
use crate::world::{CellMode, Change, Level};

/// Why a cell has to be cooked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The folder has no record of it.
    New,
    /// One of its files is missing, or has other bytes.
    Damaged,
    /// Its format or that format's options, its models, its baked outputs or the levels that it reads have changed.
    Options,
    /// Its level's graph, settings, binds or cells have changed, or a param or seed that it uses.
    Graph,
    /// What it gets of this input, from a file, the host or another level, has changed.
    Input(String),
    /// A mesh or table that its graph reads by this path has changed.
    File(String),
    /// Pixels that it reads of this image have changed.
    Image(String),
    /// Its level runs the host's code, which no key covers.
    HostCode,
    /// Something in the world has changed, and its record has no footprint to tell whether that matters.
    Unknown,
}

/// What to do with a cell.
pub(super) enum Standing {
    /// List it as this.
    Current(Record),
    /// Its files are right, but its record has no footprint.
    Untraced(Record),
    Due(Reason),
}

pub(super) struct Reviewer<'a> {
    pub encoder: &'a CellEncoder<'a>,
    pub header: &'a Header,
    pub earlier: &'a Earlier,
    pub root: &'a Path,
    /// For each level, whether the key in the header covers all that its cells depend on.
    pub keyed: Vec<bool>,
}

impl Reviewer<'_> {
    /// What to do with a cell that `is_updated`, or with one that is not.
    pub fn review_if(&self, is_updated: bool, visit: &Visit) -> Result<Standing> {
        if is_updated { self.review(visit) } else { self.leave(visit) }
    }

    /// Whether the folder has no record of a cell.
    pub fn is_new(&self, visit: &Visit) -> bool {
        self.records(visit).is_ok_and(|records| records.is_empty())
    }

    /// A stopped bake leaves several records of a cell. Any of them may be the one whose files are there.
    fn review(&self, visit: &Visit) -> Result<Standing> {
        let (ancestry, mut reason, mut untraced) = (Ancestry::of(self.encoder, visit), None, None);
        for record in self.records(visit)?.into_iter().rev() {
            match self.standing(visit, &ancestry, record, &|_| true)? {
                Standing::Current(record) | Standing::Untraced(record)
                    if !self.is_intact(&record) =>
                {
                    reason = Some(Reason::Damaged);
                }
                Standing::Due(why) => reason = reason.or(Some(why)),
                found @ Standing::Untraced(_) => untraced = Some(found),
                current => return Ok(current),
            }
        }
        Ok(untraced.unwrap_or(Standing::Due(reason.unwrap_or(Reason::New))))
    }

    /// For a cell that is to be left as it is, even if it is out of date. Nothing is cooked to tell but
    /// unbounded levels, which every cell may read.
    fn leave(&self, visit: &Visit) -> Result<Standing> {
        let mut records = self.records(visit)?;
        if records.len() > 1 {
            records.retain(|record| self.is_intact(record));
        }
        let Some(record) = records.pop() else { return Ok(Standing::Due(Reason::New)) };
        let (ancestry, is_lone) =
            (Ancestry::of(self.encoder, visit), |it: &Level| it.mode() == CellMode::Unbounded);
        Ok(Standing::Current(match self.standing(visit, &ancestry, record.clone(), &is_lone)? {
            Standing::Current(record) | Standing::Untraced(record) => record,
            Standing::Due(_) => self.header.keyed(Record { outdated: true, ..record }),
        }))
    }

    /// A record with its footprint and its key. The cell is cooked if it has not been.
    pub fn traced(&self, visit: &Visit, record: Record) -> Result<Record> {
        let ancestry = Ancestry::of(self.encoder, visit);
        Ok(self.sealed(record, ancestry.trace()?, &ancestry))
    }

    fn standing(
        &self,
        visit: &Visit,
        ancestry: &Ancestry,
        record: Record,
        may_cook: &dyn Fn(&Level) -> bool,
    ) -> Result<Standing> {
        let level = &self.encoder.blueprint.levels()[visit.level];
        let is_sealed = |it: &&Lineage| it.seal == self.header.seal(&record, &ancestry.shape());
        let stored = record.footprint.as_ref().filter(is_sealed);
        Ok(match stored {
            None if self.keyed[visit.level] && self.header.lists(&record) => {
                Standing::Untraced(record)
            }
            _ if level.runs_host_code => Standing::Due(Reason::HostCode),
            None if record.footprint.is_none() => Standing::Due(Reason::Unknown),
            Some(stored) if record.level == level.name() => {
                match ancestry.renew(stored, may_cook)? {
                    Ok(renewed) => Standing::Current(self.sealed(record, Some(renewed), ancestry)),
                    Err(change) => Standing::Due(change.into()),
                }
            }
            _ => Standing::Due(Reason::Options),
        })
    }

    fn sealed(&self, record: Record, footprint: Option<Lineage>, ancestry: &Ancestry) -> Record {
        let mut record = Record { footprint, outdated: false, ..record };
        let seal = self.header.seal(&record, &ancestry.shape());
        record.footprint.iter_mut().for_each(|footprint| footprint.seal.clone_from(&seal));
        self.header.keyed(record)
    }

    fn records(&self, visit: &Visit) -> Result<Vec<Record>> {
        let level = self.encoder.blueprint.levels()[visit.level].name();
        self.earlier.records.find(level, place(&visit.coord))
    }

    fn is_intact(&self, record: &Record) -> bool {
        self.earlier.is_intact(self.root, record)
    }
}

impl Reason {
    /// Its kind, as one word in kebab case that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Damaged => "damaged",
            Self::Options => "options",
            Self::Graph => "graph",
            Self::Input(_) => "input",
            Self::File(_) => "file",
            Self::Image(_) => "image",
            Self::HostCode => "host-code",
            Self::Unknown => "unknown",
        }
    }
}

impl From<Change> for Reason {
    fn from(change: Change) -> Self {
        match change {
            Change::Graph => Self::Graph,
            Change::Input(address) => Self::Input(address.trim_end_matches(".items").to_owned()),
            Change::File(path) => Self::File(path),
            Change::Image(path) => Self::Image(path),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => f.write_str("not baked yet"),
            Self::Damaged => f.write_str("a file is missing or damaged"),
            Self::Options => f.write_str(
                "the format, an option, a model, the baked outputs or the levels read changed",
            ),
            Self::Graph => f.write_str("the graph, a setting, a bind or a seed changed"),
            Self::Input(input) => write!(f, "input {input:?} changed"),
            Self::File(path) => write!(f, "file {path:?} changed"),
            Self::Image(path) => write!(f, "pixels of {path:?} changed"),
            Self::HostCode => f.write_str("the level runs the host's code"),
            Self::Unknown => f.write_str("the world changed, and no footprint was recorded"),
        }
    }
}
