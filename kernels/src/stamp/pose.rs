//! The point attributes of stamped copies.

use glam::DVec3;

use super::Stamp;
use crate::geometry::ids::{self, Ids};
use crate::geometry::{Attributes, Column, Numbers, Plane, Shape, Strings, Type, Vectors};
use crate::hash::combine;
use crate::paths::settle;
use crate::rotation::{IDENTITY, Quaternion, product, rotate};
use crate::{Exec, MORSEL, Result};

/// The attributes that a copy computes from its source's and its target's.
const POSED: [&str; 4] = ["P", "rot", "scale", "seed"];

/// One side's transforms. An attribute of an unusual shape counts as missing.
pub(super) struct Transforms<'a> {
    positions: Vectors<'a>,
    rotations: [Numbers<'a>; 4],
    pub scales: Vectors<'a>,
    seeds: Option<&'a Plane>,
}

impl<'a> Transforms<'a> {
    pub fn of(points: &'a Attributes) -> Result<Self> {
        let rotations = points.shaped("rot", Shape::f32(4));
        let rotation =
            |k: usize| rotations.map_or(Numbers::Constant(IDENTITY[k]), |c| c.numbers(k));
        let scales = points.shaped("scale", Shape::f32(3));
        Ok(Self {
            positions: points.require_shaped("P", Shape::f32(3))?.vectors(),
            rotations: [0, 1, 2, 3].map(rotation),
            scales: scales.map_or(Vectors::constant(DVec3::ONE), Column::vectors),
            seeds: points.shaped("seed", Shape::U32).map(|column| &column.planes()[0]),
        })
    }

    #[inline(always)]
    pub fn rotation(&self, point: usize) -> Quaternion {
        let [x, y, z, w] = &self.rotations;
        [x.get(point), y.get(point), z.get(point), w.get(point)]
    }

    /// Gives a point's seed, which is its index if there are none.
    fn seeds(&self) -> impl Fn(usize) -> u32 + Copy + Sync {
        let seeds = self.seeds.map(Plane::words);
        move |point| seeds.map_or(point as u32, |seeds| seeds.get(point))
    }
}

impl Stamp<'_> {
    /// Whether copies compute the attribute of this name.
    pub fn computes(name: &str) -> bool {
        POSED.contains(&name)
    }

    /// The source's point attributes for every copy, each moved, turned and scaled by its target.
    pub fn points(&self, exec: &Exec) -> Result<Attributes> {
        let (standard, originals) = (Attributes::standard(0), self.source.points());
        let (source, target) =
            (&Transforms::of(originals)?, &Transforms::of(self.target.points())?);
        let is_computed = |column: &Column| {
            Self::computes(column.name())
                && standard.shaped(column.name(), column.shape()).is_some()
        };
        let mut points =
            originals.map(self.copies.total(), |column| match is_computed(column) {
                true => Ok(column.at_default()),
                false if self.directions.includes(column) => {
                    self.turned(exec, column, &self.copies, |target| self.sources(target))
                }
                false => self.copied(exec, column),
            })?;
        for name in POSED.into_iter().filter(|name| originals.get(name).is_none()) {
            points.set(standard.require(name)?.clone());
        }

        let position = |on| {
            let (origin, scale) = (target.positions.get(on), target.scales.get(on));
            let rotation = target.rotation(on);
            move |of| (origin + rotate(rotation, source.positions.get(of) * scale)).to_array()
        };
        let rotation = |on| {
            let rotation = target.rotation(on);
            move |of| product(rotation, source.rotation(of))
        };
        let scale = |on| {
            let scale = target.scales.get(on);
            move |of| (scale * source.scales.get(of)).to_array()
        };
        let (source_seed, target_seed) = (source.seeds(), target.seeds());
        let seed = |on| move |of| [f64::from(combine(&[source_seed(of), target_seed(on)]))];

        let varies = |numbers: &[Numbers]| numbers.iter().any(|n| n.as_constant().is_none());
        let turns = [varies(&source.rotations), varies(&target.rotations)];
        let scales = [varies(&source.scales.0), varies(&target.scales.0)];
        let float = |value: f64| (value as f32).to_bits();
        for column in points.columns_mut() {
            let (is_standard, both) = (is_computed(column), [true; 2]);
            *column = match (column.name(), is_standard) {
                ("P", _) => column.with_planes(self.compute(exec, both, position, float)?),
                ("rot", true) => column.with_planes(self.compute(exec, turns, rotation, float)?),
                ("scale", true) => column.with_planes(self.compute(exec, scales, scale, float)?),
                ("seed", true) => column.with_planes(self.compute(exec, both, seed, |x| x as u32)?),
                ("rot", false) => self.overlay(exec, column, rotation)?,
                ("scale", false) => self.overlay(exec, column, scale)?,
                ("seed", false) => self.overlay(exec, column, seed)?,
                _ => continue,
            };
        }
        if originals.has_ids() || self.target.points().has_ids() {
            points.set(self.ids(exec)?);
        }
        Ok(points)
    }

    /// Each copy's id, from its source's and its target's.
    fn ids(&self, exec: &Exec) -> Result<Column> {
        // The source is a shape around the world's origin, whatever the target's frame.
        let source = ids::own_or_new(&Exec { frame: None, ..*exec }, self.source.points())?;
        let target = ids::own_or_new(exec, self.target.points())?;
        let (source, target) = (Ids::of(&source), Ids::of(&target));
        Ok(ids::column(self.copies.fill(exec, |on| {
            let of = self.sources(on);
            move |rank| ids::words(ids::derive(source.get(of(rank)), target.get(on)))
        })?))
    }

    /// A target's column, with each copy holding its target's value.
    pub fn handed_down(&self, exec: &Exec, column: &Column) -> Result<Column> {
        let handed = self.copies.spread_column(exec, column, |target| target)?;
        // Strings are listed in the order of all targets, whether or not they have copies.
        match table_by_first_use(exec, column, self.target.points().len())? {
            Some(table) => handed.over_table(exec, self.copies.total(), table),
            None => Ok(handed),
        }
    }

    fn copied(&self, exec: &Exec, column: &Column) -> Result<Column> {
        let copy = |plane: &Plane| {
            let Some(words) = plane.words().dense() else { return Ok(plane.clone()) };
            let [copied] = self.copies.fill(exec, |target| {
                let source = self.sources(target);
                move |rank| [words[source(rank)]]
            })?;
            Ok(copied.into())
        };
        Ok(column.with_planes(column.planes().iter().map(copy).collect::<Result<Vec<_>>>()?))
    }

    /// The `word`s of `value(target)(source)` for each copy. `varies` tells whether it depends on
    /// the source, and whether on the target.
    fn compute<const N: usize, F: Fn(usize) -> [f64; N]>(
        &self,
        exec: &Exec,
        varies: [bool; 2],
        value: impl Fn(usize) -> F + Sync,
        word: impl Fn(f64) -> u32 + Copy + Sync,
    ) -> Result<[Plane; N]> {
        if varies == [false; 2] {
            return Ok(value(0)(0).map(|x| Plane::Uniform(word(x))));
        }
        let words = self.copies.fill(exec, |target| {
            let (source, value) = (self.sources(target), value(target));
            let shared = (!varies[0]).then(|| value(0).map(word));
            move |rank| shared.unwrap_or_else(|| value(source(rank)).map(word))
        })?;
        Ok(words.map(settle))
    }

    /// Writes `N` numbers a copy over a column of another shape, scalar by scalar from its start, as
    /// pcg-ts does. In a string column, a number picks an entry of the table.
    fn overlay<const N: usize, F: Fn(usize) -> [f64; N]>(
        &self,
        exec: &Exec,
        column: &Column,
        value: impl Fn(usize) -> F + Sync,
    ) -> Result<Column> {
        let (len, mut column, mut strings) = (self.copies.total(), column.clone(), None);
        if let Some(mut table) = table_by_first_use(exec, &column, len)? {
            let entries = table.entries().len() as u32;
            strings = Some((entries, table.intern("")));
            column = column.over_table(exec, len, table)?;
        }
        let (ty, width): (Type, usize) = (column.ty(), column.width());
        let overlaid = |(component, plane): (usize, &Plane)| {
            let copied = plane.words();
            let word = |element| {
                let (copy, part) =
                    ((element * width + component) / N, (element * width + component) % N);
                if copy >= len {
                    return copied.get(element);
                }
                let target = self.copies.owner(copy);
                let source = self.sources(target)(copy - self.copies.range(target).start);
                let word = ty.encode(value(target)(source)[part]);
                strings.filter(|&(entries, _)| word >= entries).map_or(word, |(_, blank)| blank)
            };
            exec.collect(len, word)
        };
        let planes = column.planes().iter().enumerate().map(overlaid);
        Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    }
}

/// The default of a string column, and then its strings as its `len` elements first use them.
fn table_by_first_use(exec: &Exec, column: &Column, len: usize) -> Result<Option<Strings>> {
    let Some(mut table) = column.strings().map(|own| Strings::new(own.get(0))) else {
        return Ok(None);
    };
    let copy = column.with_planes(column.planes().to_vec());
    for texts in copy.strings_in_use(len).chunks(MORSEL) {
        exec.check()?;
        texts.iter().for_each(|text| _ = table.intern(text));
    }
    Ok(Some(table))
}
