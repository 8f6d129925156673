//! How a cell gets into its level's graph.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::Exec;
use pcg_kernels::hash::combine;
use smol_str::SmolStr;

use super::crop::Crop;
use super::{CellContext, CellMode, Level, refusal};
use crate::{Error, Graph, Item, Param, ParamType, Result};

/// A value that a level writes to one address of its graph, as a pure function of the cell.
///
/// A corner or a coordinate fills a vector of three. On an `xz` level it replaces X and Z, and Y
/// keeps the graph's own value.
#[derive(Clone, Debug)]
pub struct Bind(pub(super) Source, pub(super) Option<Crop>);

#[derive(Clone, Debug)]
pub(super) enum Source {
    Key(Key),
    Seed(SeedScope, Option<u32>),
    Parent(SmolStr),
    /// A level's name, and its output.
    Level(SmolStr, SmolStr),
    Items(Vec<Item>),
    Host(HostBind<Param>),
    /// The host's items for a cell, which may change.
    Supply(HostBind<Vec<Item>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Min,
    Max,
    HaloMin,
    HaloMax,
    Coord,
    ArcMin,
    ArcMax,
    PathLength,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SeedScope {
    Cell,
    Level,
    World,
}

type HostFn<T> = dyn Fn(&CellContext) -> Result<T> + Send + Sync;

#[derive(Clone)]
pub(super) struct HostBind<T>(Arc<HostFn<T>>);

impl<T> HostBind<T> {
    /// It tells two functions apart while both are alive.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl<T> fmt::Debug for HostBind<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostBind")
    }
}

macro_rules! keys {
    ($($(#[$doc:meta])+ $name:ident = $key:ident;)*) => {$(
        $(#[$doc])+
        pub fn $name() -> Self {
            Self(Source::Key(Key::$key), None)
        }
    )*};
}

impl Bind {
    keys! {
        /// The cell's low corner.
        min = Min;
        /// The cell's high corner.
        max = Max;
        /// The cell's low corner, less the halo.
        halo_min = HaloMin;
        /// The cell's high corner, plus the halo.
        halo_max = HaloMax;
        /// The cell's coordinate. On a path level it is one number.
        coord = Coord;
        /// Where a path level's sector starts.
        arc_min = ArcMin;
        /// Where a path level's sector ends.
        arc_max = ArcMax;
        /// The length of a path level's path.
        path_length = PathLength;
        /// Whether a path level's path is closed. A number gets 1 or 0.
        closed = Closed;
    }

    /// The cell's own seed, hashed with the salt if there is one. It is for content that never
    /// looks across a border.
    pub fn cell_seed(salt: impl Into<Option<u32>>) -> Self {
        Self(Source::Seed(SeedScope::Cell, salt.into()), None)
    }

    /// The seed that the level's cells share, hashed with the salt if there is one.
    pub fn level_seed(salt: impl Into<Option<u32>>) -> Self {
        Self(Source::Seed(SeedScope::Level, salt.into()), None)
    }

    /// The seed that all levels share, hashed with the salt if there is one.
    pub fn world_seed(salt: impl Into<Option<u32>>) -> Self {
        Self(Source::Seed(SeedScope::World, salt.into()), None)
    }

    /// An output of the parent cell, for the `items` of a `dataInput`. They are shared, not copied.
    pub fn parent(output: &str) -> Self {
        Self(Source::Parent(output.into()), None)
    }

    /// An output of any earlier level, for the `items` of a `dataInput`. It comes from the cell of
    /// that level that holds this cell's centre, which is cooked for it whatever its radius.
    pub fn level(level: &str, output: &str) -> Self {
        Self(Source::Level(level.into(), output.into()), None)
    }

    /// Whatever `value` returns. It runs on any thread, and must depend on nothing but the cell.
    pub fn with<T: Into<Param>>(
        value: impl Fn(&CellContext) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        Self(Source::Host(HostBind(Arc::new(move |cell| value(cell).map(Into::into)))), None)
    }

    /// These items, for the `items` of a `dataInput`. With a [`reach`](Self::reach), each cell gets
    /// its own part of them.
    pub fn items(items: impl IntoIterator<Item = impl Into<Item>>) -> Self {
        Self(Source::Items(items.into_iter().map(Into::into).collect()), None)
    }

    /// The host's own items for each cell, for the `items` of a `dataInput`. It runs on any thread, and
    /// sees no [parent](CellContext::parent).
    ///
    /// Unlike [`with`](Self::with), it may read data that changes, as long as the host then
    /// [invalidates](super::World::invalidate_region) the cells. [`Error::host`] wraps its own errors.
    pub fn supply(
        items: impl Fn(&CellContext) -> Result<Vec<Item>> + Send + Sync + 'static,
    ) -> Self {
        Self(Source::Supply(HostBind(Arc::new(items))), None)
    }

    /// Gives each cell only what touches its box, widened by `distance`. The cell then goes stale only
    /// when that part changes.
    #[must_use]
    pub fn reach(self, distance: f64) -> Self {
        Self(self.0, Some(Crop { reach: distance, cuts_loops: false }))
    }

    /// As [`reach`](Self::reach), but closed polylines are cut too, and not kept whole as areas.
    #[must_use]
    pub fn reach_cutting_loops(self, distance: f64) -> Self {
        Self(self.0, Some(Crop { reach: distance, cuts_loops: true }))
    }

    /// Whether two cells of a level can get different values.
    pub(super) fn varies(&self) -> bool {
        match self.0 {
            Source::Seed(SeedScope::Level | SeedScope::World, _)
            | Source::Key(Key::PathLength | Key::Closed) => false,
            Source::Items(_) => self.1.is_some(),
            _ => true,
        }
    }

    /// What a cell gets, if this is a bind of items.
    pub(super) fn handed(
        &self,
        address: &str,
        cell: &CellContext,
        exec: &Exec,
    ) -> Result<Option<Vec<Item>>> {
        let part =
            |item: &Item| self.1.map_or(Ok(item.clone()), |it| it.part(address, item, cell, exec));
        let parts = |items: &[Item]| items.iter().map(part).collect();
        let handed = match &self.0 {
            Source::Parent(output) => {
                let parent = cell.parent().ok_or_else(no_parent);
                parent.and_then(|(_, cooked)| cooked.output(output)).and_then(parts)
            }
            Source::Level(level, output) => cell.source(level)?.output(output).and_then(parts),
            Source::Items(items) => parts(items),
            Source::Supply(supply) => supply.0(&cell.alone()).and_then(|items| parts(&items)),
            Source::Key(_) | Source::Seed(..) | Source::Host(_) => return Ok(None),
        };
        handed.map(Some).map_err(|error| blame(address, error))
    }

    /// Sets `address` for a cell, unless this is a bind of [items](Self::handed).
    pub(super) fn apply(&self, graph: &mut Graph, address: &str, cell: &CellContext) -> Result<()> {
        let value = match &self.0 {
            Source::Key(key) => key.value(graph, address, cell),
            Source::Seed(scope, salt) => {
                let seed = match scope {
                    SeedScope::Cell => cell.seed(),
                    SeedScope::Level => cell.level_seed(),
                    SeedScope::World => cell.world_seed(),
                };
                Ok(salt.map_or(seed, |salt| combine(&[seed, salt])).into())
            }
            Source::Host(bind) => {
                let set = bind.0(cell).and_then(|value| graph.set_varying(address, value));
                return set.map_err(|error| blame(address, error));
            }
            Source::Parent(_) | Source::Level(..) | Source::Items(_) | Source::Supply(_) => {
                return Ok(());
            }
        };
        value.and_then(|value| graph.set(address, value)).map_err(|error| blame(address, error))
    }

    /// Refuses now what would fail in every cell, by binding `graph` to one that has read nothing yet.
    pub(super) fn check(
        &self,
        graph: &mut Graph,
        address: &str,
        cell: &CellContext,
        earlier: &[Level],
    ) -> Result<()> {
        let outcome = match (&self.0, self.1) {
            (Source::Key(_) | Source::Seed(..) | Source::Host(_), Some(_)) => {
                Err(refusal("only a bind of items has a reach; remove it"))
            }
            (Source::Host(_), _) => graph.feed(address),
            (Source::Key(_) | Source::Seed(..), _) => return self.apply(graph, address, cell),
            _ => self.check_items(graph, address, cell.level(), earlier),
        };
        outcome.map_err(|error| blame(address, error))
    }

    fn check_items(
        &self,
        graph: &mut Graph,
        address: &str,
        level: &Level,
        earlier: &[Level],
    ) -> Result<()> {
        let read = self.0.output_among(earlier).transpose()?;
        self.1.map_or(Ok(()), |crop| crop.check(level))?;
        if !matches!(graph.get(address)?, Param::Items(_)) {
            let what = if read.is_some() { "a level's output" } else { "it" };
            return Err(refusal(format!("{what} goes to the \"items\" of a dataInput")));
        }
        let shared = match &self.0 {
            Source::Items(items) if !self.varies() => items.clone(),
            _ => Vec::new(),
        };
        graph.set(address, shared).and_then(|()| graph.feed(address))
    }
}

impl Source {
    /// If it gives a level's output, which of `earlier` that is, and the output's name.
    pub fn output_among<'a>(&self, earlier: &'a [Level]) -> Option<Result<(&'a Level, &SmolStr)>> {
        let (level, output) = match self {
            Self::Parent(output) => (earlier.last().ok_or_else(no_parent), output),
            Self::Level(name, output) => (Level::named(earlier, name), output),
            _ => return None,
        };
        Some(level.and_then(|level| level.check_output(output).map(|()| (level, output))))
    }
}

impl Key {
    fn value(self, graph: &Graph, address: &str, cell: &CellContext) -> Result<Param> {
        let (own, level, coord) = (graph.get(address)?, cell.level(), cell.coord());
        let vector = match (self, cell.arc()) {
            (Self::Min, None) => cell.min(),
            (Self::Max, None) => cell.max(),
            (Self::HaloMin, None) => cell.halo_min(),
            (Self::HaloMax, None) => cell.halo_max(),
            (Self::Coord, None) => [0, 1, coord.len() - 1].map(|k| coord[k] as f64).into(),
            (Self::Coord, Some(_)) if is_list(graph, address) => {
                return Ok([coord[0] as f64].into());
            }
            (Self::Coord, Some(_)) => return Ok(coord[0].into()),
            (Self::ArcMin, Some(arc)) => return Ok(arc.start.into()),
            (Self::ArcMax, Some(arc)) => return Ok(arc.end.into()),
            (Self::PathLength, Some(_)) => return Ok(level.path_length().unwrap_or(0.0).into()),
            (Self::Closed, Some(_)) if matches!(own, Param::Bool(_)) => {
                return Ok(level.is_closed().into());
            }
            (Self::Closed, Some(_)) => return Ok(u32::from(level.is_closed()).into()),
            (_, Some(_)) => {
                return Err(refusal("a path level's cell has no box; bind sMin and sMax"));
            }
            (_, None) => return Err(refusal("only a path level has this key; bind min and max")),
        };
        let DVec3 { x, z, .. } = vector;
        let own_numbers = own.numbers().or_else(|| own.field()?.as_constant());
        match own_numbers {
            _ if level.mode() == CellMode::Xyz => Ok(vector.into()),
            _ if is_list(graph, address) => Ok([x, z].into()),
            Some(&[_, y, _]) => Ok([x, y, z].into()),
            Some([_, _]) => Ok([x, z].into()),
            _ => Err(refusal(format!(
                "it replaces X and Z and keeps Y, so the graph must hold three plain numbers here, not {}",
                crate::error::shortened(&own.to_json())
            ))),
        }
    }
}

fn is_list(graph: &Graph, address: &str) -> bool {
    let slot = address.rsplit_once('.').and_then(|(node, param)| graph.slot(node, param).ok());
    slot.is_some_and(|slot| graph.schema_at(slot).ty == ParamType::NumberList)
}

fn no_parent() -> Error {
    refusal("the first level has no parent; add a level above it")
}

fn blame(address: &str, error: Error) -> Error {
    error.within(format_args!("bind {address:?}"))
}
