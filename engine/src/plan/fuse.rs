//! Grouping steps into jobs.

use std::fmt;

use pcg_kernels::geometry::Domain;

use super::Request;
use super::step::{Role, Step, Wire};
use crate::nodes::{Fusion, PointTopology};

/// A longer pipeline gains nothing, and its registers and shader only grow.
const LONGEST_PIPELINE: usize = 128;

/// A pipeline of per-point steps, or one step of any other kind.
#[derive(Debug)]
pub(crate) struct Group {
    pub steps: Vec<usize>,
    /// Why a pipeline does not continue the job before it.
    pub cut: Option<Cut>,
    filtered: bool,
}

/// Why a per-point node starts a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    WholeInput,
    Shared,
    OtherDomain,
    KeepsTopology,
    NeedsCount,
    Invariant,
    Cached,
    TooLong,
    Disabled,
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WholeInput => "its input does not come from a per-point node",
            Self::Shared => "its input feeds other nodes too",
            Self::OtherDomain => "it, or the node before it, works on another domain than points",
            Self::KeepsTopology => "it, or the node before it, is a filter that keeps topology",
            Self::NeedsCount => "it follows a filter, and needs the count for index or fraction",
            Self::Invariant => "its input is the same in every run, and is cooked once",
            Self::Cached => "it, or the node before it, is a lookup, whose source a cache keys on",
            Self::TooLong => "the pipeline before it is full",
            Self::Disabled => "fusion is off",
        })
    }
}

impl Role {
    fn filters(self) -> bool {
        matches!(self.fusion, Fusion::FilteredSource | Fusion::Filter(_))
    }

    fn stands_alone(self) -> Result<(), Cut> {
        match self.fusion {
            Fusion::Map(domain) if domain != Domain::Point => Err(Cut::OtherDomain),
            Fusion::Filter(PointTopology::Keep) => Err(Cut::KeepsTopology),
            _ => Ok(()),
        }
    }
}

/// The jobs, each after all that it reads, and the job of each step.
///
/// Only a job's last step is read by other jobs, so they are in the order of those. When a pipeline
/// fails partway, every job that ends earlier in visit order can still run.
pub(super) fn fuse(
    steps: &[Step],
    roles: &[Option<Role>],
    request: &Request,
) -> (Vec<Group>, Vec<usize>) {
    let (mut groups, mut group_of) =
        (Vec::<Group>::new(), Vec::<usize>::with_capacity(steps.len()));
    for (index, step) in steps.iter().enumerate() {
        let continued = |role: Role, wires: &[Wire]| {
            role.stands_alone()?;
            let &[Wire::Step { step: before, .. }] = wires else { return Err(Cut::WholeInput) };
            let earlier =
                roles[before].filter(|it| it.fusion != Fusion::Spawn).ok_or(Cut::WholeInput)?;
            earlier.stands_alone()?;
            let group = &groups[group_of[before]];
            let cuts = [
                (steps[before].readers > 1, Cut::Shared),
                (role.counts && group.filtered, Cut::NeedsCount),
                (step.varying && !steps[before].varying, Cut::Invariant),
                (request.retain_all && (role.looks_up || earlier.looks_up), Cut::Cached),
                (group.steps.len() == LONGEST_PIPELINE, Cut::TooLong),
                (request.unfused, Cut::Disabled),
            ];
            cuts.into_iter()
                .find(|(applies, _)| *applies)
                .map_or(Ok(group_of[before]), |(_, cut)| Err(cut))
        };
        let group =
            match roles[index].zip(step.inputs.first()).map(|(role, wires)| continued(role, wires))
            {
                Some(Ok(group)) => group,
                other => {
                    groups.push(Group {
                        steps: Vec::new(),
                        cut: other.and_then(Result::err),
                        filtered: false,
                    });
                    groups.len() - 1
                }
            };
        groups[group].steps.push(index);
        groups[group].filtered |= roles[index].is_some_and(Role::filters);
        group_of.push(group);
    }
    groups.sort_unstable_by_key(|group| group.steps.last().copied());
    for (place, group) in groups.iter().enumerate() {
        group.steps.iter().for_each(|&step| group_of[step] = place);
    }
    (groups, group_of)
}
