//! Bringing edits about on a cloud.

use glam::{DVec3, Vec3};

use super::setting::Setting;
use super::table::{Edits, Fate, Row, in_row};
use crate::geometry::ids::{self, ID};
use crate::geometry::{Attributes, Column, Domain, Shape};
use crate::memory::Buffer;
use crate::{Exec, Fault, Result, ensure};

/// The thing of a point that no row names.
const UNEDITED: u32 = u32::MAX;

/// A box that has its low faces and not its high ones.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The low corner.
    pub min: DVec3,
    /// The high corner.
    pub max: DVec3,
}

impl Window {
    /// Whether it has no face at all.
    pub fn is_endless(&self) -> bool {
        (0..3).all(|axis| self.is_open(axis))
    }

    pub(super) fn is_open(&self, axis: usize) -> bool {
        self.min[axis] == f64::NEG_INFINITY && self.max[axis] == f64::INFINITY
    }

    /// Whether a position is inside, unless that turns on a coordinate that is NaN.
    #[inline]
    pub fn holds(&self, position: DVec3) -> Option<bool> {
        (0..3).filter(|&axis| !self.is_open(axis)).try_fold(true, |is_inside, axis| {
            let is_between = (self.min[axis]..self.max[axis]).contains(&position[axis]);
            (!position[axis].is_nan()).then_some(is_inside && is_between)
        })
    }
}

/// The result of [`Edits::apply`].
#[derive(Debug)]
pub struct Edited {
    /// The points that stay, in their order, and then the pinned things that had no original.
    pub points: Attributes,
    /// The rows that found nothing to remove or change.
    pub unmatched: Vec<Row>,
    /// The first thing that lost values by being moved too far.
    pub distant: Option<DistantMove>,
    /// The numbers of the rows whose things start from no original and name no asset, where the
    /// graph's things name theirs.
    pub unnamed: Vec<u32>,
}

/// A thing that was pinned too far from its original to inherit from it.
#[derive(Debug)]
pub struct DistantMove {
    /// The number of the row that pinned it.
    pub row: u32,
    /// How far that is from the original.
    pub distance: f64,
    /// The attributes that go back to their defaults.
    pub lost: Vec<String>,
}

impl Edits<'_> {
    /// The edited points that lie in `window`. A pinned thing starts from its original if that is
    /// within `inherit_distance`, and otherwise from the attributes' defaults.
    pub fn apply(
        &self,
        exec: &Exec,
        points: &Attributes,
        asset_attr: &str,
        window: Window,
        inherit_distance: f64,
    ) -> Result<Edited> {
        let mut points = points.clone();
        if points.is_empty() && !points.has_ids() {
            points.set(ids::own_or_new(exec, &points)?);
        }
        let things = &*self.things_of(exec, &points)?;
        let positions = points.require_shaped("P", Shape::f32(3))?.vectors();
        let settings = self.settings(exec, &points, asset_attr)?;
        let is_here = self.pinned_within(window)?;
        let distance = |point: usize, to: Vec3| {
            let from = positions.get(point);
            from.distance(DVec3::select(to.is_nan_mask(), from, to.as_dvec3()))
        };

        let (mut is_made, mut distant) = (vec![false; self.things.len()], None);
        let mut inherits = is_made.clone();
        for &point in exec.select(points.len(), |point| things[point] != UNEDITED)?.iter() {
            let (point, thing) = (point as usize, things[point as usize] as usize);
            is_made[thing] = true;
            let Fate::Pinned(row, to) = self.things[thing].fate else { continue };
            let distance = distance(point, to);
            if distance <= inherit_distance {
                inherits[thing] = true;
            } else if distant.is_none() {
                let lost = lost(&points, point, &settings, thing, to);
                distant = (!lost.is_empty()).then_some(DistantMove { row, distance, lost });
            }
        }
        let survivors = exec.select(points.len(), |point| {
            let thing = things[point] as usize;
            match self.things.get(thing).map_or(Fate::InPlace, |thing| thing.fate) {
                Fate::InPlace => window.holds(positions.get(point)) == Some(true),
                Fate::Removed => false,
                Fate::Pinned(_, to) => is_here[thing] && distance(point, to) <= inherit_distance,
            }
        })?;
        let fresh = &*exec.select(is_here.len(), |thing| is_here[thing] && !inherits[thing])?;

        let mut added = points.map(fresh.len(), |column| Ok(blank(column)))?;
        let id = |place: usize| ids::words(self.things[fresh[place] as usize].id);
        added.set(ids::column(exec.planes(fresh.len(), id)?));
        let kept = points.subset(exec, &survivors)?;
        let mut edited = Attributes::join(exec, Domain::Point, &[&kept, &added])?;
        drop(kept);

        let things = self.things_of(exec, &edited)?;
        let settings = self.settings(exec, &edited, asset_attr)?;
        for setting in settings.into_iter().chain([self.placement(&edited)?]) {
            edited.set(setting.written(exec, &things)?);
        }
        let assets = edited.shaped(asset_attr, Shape::STRING);
        let assets = assets.filter(|_| names_assets(&points, asset_attr));
        let unnamed = |(point, &thing): (usize, &u32)| match self.things[thing as usize].fate {
            Fate::Pinned(row, _) if assets?.text(point, 0).is_empty() => Some(row),
            _ => None,
        };
        let unnamed = (survivors.len()..).zip(fresh).filter_map(unnamed).collect();
        Ok(Edited { points: edited, unmatched: self.unmatched(&is_made), distant, unnamed })
    }

    /// Sets the rows' attributes on the points that have their ids, and does nothing else.
    pub fn set_attributes(
        &self,
        exec: &Exec,
        points: &mut Attributes,
        asset_attr: &str,
    ) -> Result<()> {
        let things = self.things_of(exec, points)?;
        for setting in self.settings(exec, points, asset_attr)? {
            points.set(setting.written(exec, &things)?);
        }
        Ok(())
    }

    /// The place of each point's thing.
    fn things_of(&self, exec: &Exec, points: &Attributes) -> Result<Buffer<u32>> {
        let ids = points.ids();
        ensure!(
            ids.is_some() || points.is_empty(),
            "input \"in\" has no ids; put an assignId before this node"
        );
        let thing = |point| self.places.get(&ids?.get(point)).copied();
        exec.collect(points.len(), |point| thing(point).unwrap_or(UNEDITED))
    }

    /// For each thing, whether it is pinned inside the window.
    pub(super) fn pinned_within(&self, window: Window) -> Result<Vec<bool>> {
        let is_inside = |fate| match fate {
            Fate::Pinned(row, to) => window.holds(to.as_dvec3()).ok_or_else(|| {
                let cause = "it needs a y, since the box has a top or a bottom".to_owned();
                in_row(row, &Fault::Refused(cause)).on_input("edits")
            }),
            _ => Ok(false),
        };
        self.things.iter().map(|thing| is_inside(thing.fate)).collect()
    }
}

/// Whether the graph gives its things assets. In a cell with no things, only the attribute says so.
fn names_assets(points: &Attributes, asset_attr: &str) -> bool {
    points.shaped(asset_attr, Shape::STRING).is_some_and(|assets| {
        points.is_empty() || (0..points.len()).any(|point| !assets.text(point, 0).is_empty())
    })
}

/// What a thing without an original has. Writing `scale` makes 0 its default, which would hide the thing.
fn blank(column: &Column) -> Column {
    let standard = Attributes::standard(0);
    standard.shaped(column.name(), column.shape()).unwrap_or(column).at_default()
}

/// The attributes in which an original differs from the default, and that no row gives its thing.
/// No draw reads the seed of a point that has an id.
fn lost(
    points: &Attributes,
    point: usize,
    settings: &[Setting],
    thing: usize,
    to: Vec3,
) -> Vec<String> {
    let is_lost = |column: &&Column| {
        let setting = settings.iter().find(|setting| setting.column.name() == column.name());
        (0..column.width()).any(|component| {
            let is_given = match column.name() {
                "P" => !to[component].is_nan(),
                ID | "seed" => true,
                _ => setting.is_some_and(|setting| setting.words[component][thing].is_some()),
            };
            let word = column.planes()[component].words().get(point);
            !is_given && Some(word) != blank(column).planes()[component].as_uniform()
        })
    };
    points.columns().iter().filter(is_lost).map(|column| column.name().to_owned()).collect()
}
