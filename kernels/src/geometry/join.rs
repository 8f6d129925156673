//! Laying the elements of several domains end to end.

use super::{Attributes, Column, Domain, EntryMap, NORMAL, Plane, Strings, Words, ids, staleness};
use crate::exec::split_by;
use crate::{Exec, Fault, MORSEL, Result, ensure};

/// One part's share of a joined plane.
struct Run<'a> {
    len: usize,
    words: Words<'a>,
    /// The joined table's number for each of the part's strings.
    renumbered: Option<&'a EntryMap>,
}

impl Attributes {
    /// The elements of each part in turn, with the union of their columns in order of first
    /// appearance. A column takes its default from the first part that has it, and that default
    /// fills the parts that lack it. If some parts have ids, the points of the others get theirs now.
    pub fn join(exec: &Exec, domain: Domain, parts: &[&Self]) -> Result<Self> {
        if !parts.iter().any(|part| part.has_ids()) {
            return Self::join_values(exec, domain, parts);
        }
        let mut identified = Vec::with_capacity(parts.len());
        for &part in parts {
            let Some(column) = ids::unless_foreign(exec, part)? else {
                return Self::join_foreign_ids(exec, parts);
            };
            let mut part = part.clone();
            part.set(column);
            identified.push(part);
        }
        let mut joined = Self::join_values(exec, domain, &identified.iter().collect::<Vec<_>>())?;
        joined.mark_ids(true);
        Ok(joined)
    }

    /// Some points have an `id` of the graph's own, which only the ids of no points give way to.
    fn join_foreign_ids(exec: &Exec, parts: &[&Self]) -> Result<Self> {
        ensure!(
            parts.iter().all(|part| part.is_empty() || !part.has_ids()),
            "one input has ids, and another has an attribute \"id\" that holds something else; \
             rename that where it is made, or drop it with removeAttribute"
        );
        let mut parts: Vec<_> = parts.iter().map(|&part| part.clone()).collect();
        for part in parts.iter_mut().filter(|part| part.is_empty()) {
            part.remove(ids::ID);
        }
        Self::join_values(exec, Domain::Point, &parts.iter().collect::<Vec<_>>())
    }

    fn join_values(exec: &Exec, domain: Domain, parts: &[&Self]) -> Result<Self> {
        let (mut union, mut placeholders) = (Self::new(domain, 0), Vec::new());
        for (place, column) in parts.iter().flat_map(|part| part.columns()).enumerate() {
            if place % MORSEL == 0 {
                exec.check()?;
            }
            match union.get(column.name()).map(Column::shape) {
                _ if column.is_placeholder() => placeholders.push(column),
                None => union.set(column.at_default()),
                Some(first) => ensure!(
                    first == column.shape(),
                    "{domain} attribute {:?} is {first} on one input and {} on another",
                    column.name(),
                    column.shape()
                ),
            }
        }
        // A stand-in takes the type of any real column of its name.
        placeholders.retain(|it| union.get(it.name()).is_none());
        let total = parts.iter().map(|part| part.len() as f64).sum();
        let bytes_each = parts.iter().map(|part| part.bytes_each()).max().unwrap_or(0);
        let len = exec.admit(total, bytes_each, "merged elements")?;
        let pieces = parts.len() as f64 * union.columns().len() as f64;
        exec.admit_work(pieces, "pieces of attributes to merge")?;
        let mut all = union.map(len, |blank| {
            let mut joined = join_column(exec, blank, parts)?;
            if blank.name() == NORMAL {
                joined.moves = staleness::common_moves(parts);
            }
            Ok(joined)
        })?;
        placeholders.into_iter().for_each(|column| all.set(column.clone()));
        Ok(all)
    }
}

impl Plane {
    /// The words of each part in turn, given its length.
    pub fn join<'a>(exec: &Exec, parts: impl Iterator<Item = (usize, &'a Self)>) -> Result<Self> {
        let parts: Vec<_> = parts.filter(|&(len, _)| len > 0).collect();
        if let [(_, only)] = parts[..] {
            return Ok(only.clone());
        }
        let run =
            |&(len, plane): &(usize, &'a Self)| Run { len, words: plane.words(), renumbered: None };
        join_plane(exec, &parts.iter().map(run).collect::<Vec<_>>())
    }
}

fn join_column(exec: &Exec, blank: &Column, parts: &[&Attributes]) -> Result<Column> {
    exec.check()?;
    let filled = parts.iter().filter(|part| !part.is_empty());
    let sources: Vec<_> = filled
        .map(|part| {
            (part.len(), part.get(blank.name()).filter(|it| !it.is_placeholder()).unwrap_or(blank))
        })
        .collect();
    // Parts of one column still share its table, and then so does their join.
    let is_shared = sources.iter().all(|(_, column)| column.shares_strings(blank));
    if let ([(_, only)], true) = (&sources[..], is_shared) {
        return Ok(blank.with_planes(only.planes().iter().cloned()));
    }
    let first = blank.strings().filter(|_| !is_shared);
    let mut table = first.map(|first| Strings::new(first.get(0)));
    let mut renumber = |&(len, column): &(usize, &Column)| {
        let tables = table.as_mut().zip(column.strings());
        tables.map(|(table, own)| table.absorb(exec, own, column.words(len))).transpose()
    };
    renumber(&(0, blank))?;
    let renumbered: Vec<_> = sources.iter().map(renumber).collect::<Result<_>>()?;

    let plane = |component: usize| {
        let runs = sources.iter().zip(&renumbered).map(|(&(len, column), renumbered)| Run {
            len,
            words: column.planes()[component].words(),
            renumbered: renumbered.as_ref(),
        });
        join_plane(exec, &runs.collect::<Vec<_>>())
    };
    let planes = (0..blank.width()).map(plane).collect::<Result<Vec<_>>>()?;
    let described = table.map(|table| Column::of_strings(blank.name(), table, planes.clone()));
    Ok(described.as_ref().unwrap_or(blank).with_planes(planes))
}

fn join_plane(exec: &Exec, runs: &[Run]) -> Result<Plane> {
    let word = |run: &Run, word: u32| run.renumbered.map_or(word, |numbers| numbers.reader()(word));
    let uniform = |run: &Run| run.words.dense().is_none().then(|| word(run, run.words.get(0)));
    let first = runs.first().map_or(Some(0), uniform);
    if let Some(word) = first.filter(|_| runs.iter().all(|run| uniform(run) == first)) {
        return Ok(Plane::Uniform(word));
    }
    let mut joined = exec.buffer(runs.iter().map(|run| run.len).sum())?;
    for (target, run) in split_by(&mut joined, runs.iter().map(|run| run.len)).zip(runs) {
        exec.workers.chunks(target, 4 * MORSEL, |start, part| {
            run.words.read(start, part);
            if let Some(renumber) = run.renumbered.map(EntryMap::reader) {
                part.iter_mut().for_each(|slot| *slot = renumber(*slot));
            }
            Ok::<_, Fault>(())
        })?;
    }
    Ok(joined.into())
}
