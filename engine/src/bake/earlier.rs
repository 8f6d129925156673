//! What earlier bakes left in a folder, and so which of its files are a bake's.

use std::collections::BTreeSet;
use std::path::Path;

use super::Shard;
use super::disk::file_names;
use super::gaps::Gaps;
use super::header::Header;
use super::journal::Journal;
use super::manifest::{self, Found};
use super::names::{Listing, cell_named};
use super::record::Record;
use super::record_file::{RecordFile, RecordWriter};
use super::shared::Intact;
use super::signature::Signature;
use crate::{Error, Result};

pub(super) struct Earlier {
    pub listings: Vec<Listing>,
    /// Those that have lost records.
    pub damaged: Vec<Listing>,
    /// Those of the manifests.
    pub headers: Vec<(Shard, Header)>,
    /// What the listings say. A file is a bake's if one of these names it.
    pub records: RecordFile,
    pub gaps: Gaps,
    pub shared: Intact,
}

impl Earlier {
    /// Keeps the records that `concern` this bake. A file that has a manifest's name, but is not a
    /// bake's, is refused. The records are kept in a temporary file in `scratch`.
    pub fn read(root: &Path, scratch: &Path, concerns: &dyn Fn(&Record) -> bool) -> Result<Self> {
        let names = root.exists().then(|| file_names(root)).transpose()?.into_iter().flatten();
        let mut listings: Vec<_> = names.filter_map(|it| Listing::named(&it)).collect();
        listings.sort_unstable();
        let (mut damaged, mut headers, mut gaps) = (Vec::new(), Vec::new(), Gaps::default());
        let (mut records, mut written) = (RecordWriter::new(scratch)?, Ok(()));
        let mut keep = |record: Record| {
            if written.is_ok() && concerns(&record) {
                written = records.push(&record);
            }
        };
        for &listing in &listings {
            let path = root.join(listing.file_name());
            let blame = |error: Error| error.in_file(&path);
            let is_complete = match listing {
                Listing::Manifest(shard) => {
                    let found =
                        manifest::read(&path, shard, &mut gaps, &mut keep).map_err(blame)?;
                    let is_complete = matches!(found, Found::Complete(_));
                    match found {
                        Found::Complete(header) | Found::Damaged(Some(header)) => {
                            headers.push((shard, header))
                        }
                        Found::Damaged(None) => {}
                        Found::Unrecognisable if shard != Shard::WHOLE || holds_cells(root)? => {}
                        Found::Unrecognisable | Found::Foreign => {
                            let fault = "no bake wrote this file, so it is left alone; move it, or bake elsewhere";
                            return Err(blame(Error::invalid(fault)));
                        }
                    }
                    is_complete
                }
                Listing::Journal(_) => {
                    let is_complete = Journal::read(&path, &mut keep).map_err(blame)?;
                    if !is_complete {
                        gaps.add_everything();
                    }
                    is_complete
                }
            };
            damaged.extend((!is_complete).then_some(listing));
        }
        let records = written.and_then(|()| records.finish()).map_err(|it| it.in_file(root))?;
        Ok(Self { listings, damaged, headers, records, gaps, shared: Intact::default() })
    }

    /// Whether all the files that a record names are there, with their bytes.
    pub fn is_intact(&self, root: &Path, record: &Record) -> bool {
        record.files.iter().all(|file| file.is_intact(root))
            && record.shared.iter().all(|file| self.shared.holds(root, file))
    }

    /// The header of the last bake that was finished.
    pub fn whole(&self) -> Option<&Header> {
        self.headers.iter().find(|(shard, _)| *shard == Shard::WHOLE).map(|(_, header)| header)
    }

    pub fn is_complete(&self, listing: Listing) -> bool {
        self.listings.contains(&listing) && !self.damaged.contains(&listing)
    }

    /// Whether a file that differs from its record may be a later bake's, and not an edited one. The
    /// manifest of the whole is older than every other listing.
    pub fn may_have_lost_a_later_record(&self) -> bool {
        self.damaged.iter().any(|&listing| listing != Listing::Manifest(Shard::WHOLE))
    }

    /// The levels that its headers and gaps name.
    pub fn levels(&self) -> BTreeSet<String> {
        let levels = self.headers.iter().flat_map(|(_, header)| &header.levels);
        levels.map(|level| level.name.clone()).chain(self.gaps.levels().map(String::from)).collect()
    }

    /// What a file in a level's folder shows of its writer. Where no record is lost, that is nothing.
    pub fn signature(&self, level: &str, file: &Path) -> Signature {
        let cell = file.file_name().and_then(|name| cell_named(name.to_str()?));
        match cell.filter(|&(place, format)| self.gaps.covers(level, place, format)) {
            Some((_, format)) => Signature::of(file, format),
            None => Signature::Foreign,
        }
    }
}

/// Whether any folder in it holds a cell that the engine wrote.
fn holds_cells(root: &Path) -> Result<bool> {
    Ok(file_names(root)?.map(|name| root.join(name)).any(|folder| {
        file_names(&folder).into_iter().flatten().any(|name| {
            let signature = |(_, format)| Signature::of(&folder.join(&name), format);
            cell_named(&name).map(signature) == Some(Signature::Whole)
        })
    }))
}
