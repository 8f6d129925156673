//! The rounds of a grammar.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::blocks::Blocks;
use super::lineage::{Ancestor, Lineage};
use super::{Grammar, SOURCE, Scope, stamp};
use crate::geometry::{Attributes, Domain, Geometry, Plane, Type, identity};
use crate::groups::Groups;
use crate::hash::{self, combine};
use crate::{Exec, Fault, Result, ensure, refuse};

/// A grammar at work. Call [`feed`](Self::feed) and [`replace`](Self::replace) in turn until
/// nothing is fed.
#[derive(Debug)]
pub struct Derivation<'a> {
    grammar: &'a Grammar<'a>,
    seed: u32,
    input: &'a Geometry,
    numbers: FxHashMap<&'a str, usize>,
    scopes: Vec<Option<Scope>>,
    round: usize,
    /// The cells that wait to be sorted.
    frontier: Option<(Attributes, Lineage)>,
    /// The cells that are with their rules.
    fed: Vec<Fed>,
    finished: Blocks,
    finished_count: usize,
    /// `None` if only its rows are counted.
    trail: Option<Blocks>,
    trail_rows: usize,
    cut_off: Vec<usize>,
}

/// The cells of one rule in this round.
#[derive(Debug)]
struct Fed {
    rule: usize,
    /// Their places among all that were fed.
    places: Range<usize>,
    /// What their children inherit.
    lineage: Lineage,
}

/// The result of a [`Derivation`].
#[derive(Debug)]
pub struct Derived {
    /// The cells that have no rule, or were cut off.
    pub cells: Geometry,
    /// Every cell that was fed to a rule, if that was asked for.
    pub trail: Option<Geometry>,
    /// How many times cells were fed.
    pub rounds: usize,
    /// How many cells of each rule were left when the rounds ran out.
    pub cut_off: Vec<usize>,
}

impl<'a> Derivation<'a> {
    /// Starts from the points of `input`. Rolls are drawn from `seed`.
    pub fn new(
        exec: &Exec,
        grammar: &'a Grammar<'a>,
        seed: u32,
        input: &'a Geometry,
        keeps_trail: bool,
    ) -> Result<Self> {
        let (scopes, points) = (grammar.scopes()?, input.points());
        grammar.check_attributes()?;
        grammar.check_cells(points)?;
        identity::Keys::new(exec, points)?;
        let origin = match points.get(SOURCE) {
            Some(_) => exec.collect(points.len(), |point| point as u32)?.into(),
            None => Plane::Uniform(0),
        };
        let mut lineage = Lineage { parent: Plane::uniform(-1), origin, ancestors: Vec::new() };
        for &scope in scopes.iter().flatten() {
            if lineage.ancestor(scope).is_none() {
                lineage.ancestors.push(match scope {
                    Scope::Root => Ancestor::own(scope, identity::points(exec, points)?.into()),
                    Scope::Rule(_) => Ancestor::none(scope),
                });
            }
        }
        Ok(Self {
            grammar,
            seed,
            input,
            numbers: grammar.rules.iter().copied().zip(0..).collect(),
            scopes,
            round: 0,
            frontier: Some((points.clone(), lineage)),
            fed: Vec::new(),
            finished: Blocks::default(),
            finished_count: 0,
            trail: keeps_trail.then(Blocks::default),
            trail_rows: 0,
            cut_off: vec![0; grammar.rules.len()],
        })
    }

    /// Sets the finished cells aside, and gives the others, by rule in order.
    pub fn feed(&mut self, exec: &Exec) -> Result<Vec<(usize, Attributes)>> {
        let Some((mut cells, lineage)) = self.frontier.take().filter(|it| !it.0.is_empty()) else {
            return Ok(Vec::new());
        };
        cells.mark_copied();
        let (groups, rules) = self.sort(exec, &cells)?;
        blank(&mut cells, SOURCE);
        blank(&mut cells, self.grammar.depth);
        let take = |cells: &Attributes, members: &[u32]| match groups.len() {
            1 => Ok((cells.clone(), lineage.clone())),
            _ => Ok::<_, Fault>((cells.subset(exec, members)?, lineage.gather(exec, members)?)),
        };

        let finished = if groups.len() > rules.len() { groups.members(rules.len()) } else { &[] };
        let fed = &groups.all_members()[..cells.len() - finished.len()];
        let is_cut_off = self.round == self.grammar.max_depth;
        for members in [finished, if is_cut_off { fed } else { &[] }] {
            if !members.is_empty() {
                let (mut cells, lineage) = take(&cells, members)?;
                self.stamp_depth(&mut cells)?;
                self.finished_count += cells.len();
                self.finished.push(exec, self.input.points(), cells, &lineage)?;
            }
        }
        if is_cut_off {
            (0..rules.len()).for_each(|it| self.cut_off[rules[it]] = groups.members(it).len());
            return Ok(Vec::new());
        }

        let rows = (self.trail_rows + fed.len()) as f64;
        exec.admit(rows, 0, "cells given to rules")?;
        ensure!(rows <= i32::MAX.into(), "{rows} cells given to rules are too many to number");
        let mut clouds = Vec::with_capacity(rules.len());
        for (group, &rule) in rules.iter().enumerate() {
            let members = groups.members(group);
            let mut own = cells.clone();
            if let Some(label) = own.get_mut(self.grammar.label) {
                let word = label.planes()[0].words().get(members[0] as usize);
                label.planes_mut()[0] = Plane::Uniform(word);
            }
            blank(&mut own, self.grammar.roll);
            let (cells, lineage) = take(&own, members)?;
            clouds.push((
                rule,
                self.prepare(exec, rule, groups.blocks().range(group), cells, lineage)?,
            ));
        }
        Ok(clouds)
    }

    /// Groups cells by rule, with the finished ones last. It also gives the rule of each other group.
    fn sort(&self, exec: &Exec, cells: &Attributes) -> Result<(Groups, Vec<usize>)> {
        let (labels, none) = (cells.require(self.grammar.label)?, self.grammar.rules.len());
        let Some(table) = labels.strings() else { unreachable!("labels were checked") };
        let number = |label| self.numbers.get(label).copied().unwrap_or(none) as u32;
        let numbers = table.map(exec, labels.words(cells.len()), number)?;
        let (number, words) = (numbers.reader(), labels.planes()[0].words());
        let groups = Groups::by_key(exec, cells.len(), |cell| number(words.get(cell)))?;
        let rules = groups.firsts().map(|cell| number(words.get(cell)) as usize);
        let rules = rules.filter(|&rule| rule != none).collect();
        Ok((groups, rules))
    }

    /// Numbers and rolls the cells of one rule, and notes them in the trail.
    fn prepare(
        &mut self,
        exec: &Exec,
        rule: usize,
        places: Range<usize>,
        mut cells: Attributes,
        mut lineage: Lineage,
    ) -> Result<Attributes> {
        let identities = Plane::from(identity::points(exec, &cells)?);
        let sources = exec.collect(cells.len(), |cell| (places.start + cell + 1) as u32)?;
        stamp(&mut cells, SOURCE, Type::U32, sources.into())?;
        self.stamp_depth(&mut cells)?;
        if !self.grammar.roll.is_empty() {
            let rolls = self.rolls(exec, rule, cells.len(), &identities, &lineage)?;
            stamp(&mut cells, self.grammar.roll, Type::F32, rolls)?;
        }
        if let Some(trail) = &mut self.trail {
            trail.push(exec, self.input.points(), cells.clone(), &lineage)?;
        }
        if let Some(ancestor) = lineage.ancestor_mut(Scope::Rule(rule)) {
            *ancestor = Ancestor::own(ancestor.scope, identities);
        }
        lineage.parent = Plane::Uniform(0);
        self.fed.push(Fed { rule, places, lineage });
        Ok(cells)
    }

    fn stamp_depth(&self, cells: &mut Attributes) -> Result<()> {
        stamp(cells, self.grammar.depth, Type::I32, Plane::Uniform(self.round as u32))
    }

    fn rolls(
        &self,
        exec: &Exec,
        rule: usize,
        len: usize,
        identities: &Plane,
        lineage: &Lineage,
    ) -> Result<Plane> {
        let name = self.grammar.rules[rule];
        let (seed, name_hash, round) = (self.seed, hash::string(name), self.round as u32);
        let rolls = match self.scopes[rule].and_then(|scope| lineage.ancestor(scope)) {
            None => {
                let own = identities.words();
                exec.collect(len, |i| {
                    hash::unit_f32(combine(&[seed, name_hash, own.get(i), round]))
                })
            }
            Some(ancestor) => {
                let (exists, shared) = (ancestor.exists.words(), ancestor.identity.words());
                if let (Scope::Rule(scope), Some(cell)) =
                    (ancestor.scope, (0..len).find(|&cell| exists.get(cell) == 0))
                {
                    refuse!(
                        "rule {name:?} is scoped to {:?}, but its cell {cell} does not descend from one with that label",
                        self.grammar.rules[scope]
                    );
                }
                exec.collect(len, |i| hash::unit_f32(combine(&[seed, name_hash, shared.get(i)])))
            }
        };
        Ok(rolls?.into())
    }

    /// Takes what the rules made of the cells that were fed, in the order of the rules.
    pub fn replace(&mut self, exec: &Exec, made: &[(usize, &Attributes)]) -> Result<()> {
        let fed = std::mem::take(&mut self.fed);
        let total: usize = made.iter().map(|(_, cells)| cells.len()).sum();
        exec.admit((self.finished_count + total) as f64, 0, "cells")?;
        let mut lineages = Vec::with_capacity(made.len());
        for &(rule, cells) in made.iter().filter(|(_, cells)| !cells.is_empty()) {
            let parents = &fed[fed.partition_point(|it| it.rule < rule)];
            let lineage = self.inherit(exec, parents, cells).map_err(|fault| match fault {
                Fault::Refused(why) => Fault::Refused(format!(
                    "in what rule {:?} gave: {why}",
                    self.grammar.rules[rule]
                )),
                other => other,
            })?;
            lineages.push((cells.len(), lineage));
        }
        let parts: Vec<_> = made.iter().map(|&(_, cells)| cells).collect();
        let cells = Attributes::join(exec, Domain::Point, &parts)?;
        if !lineages.is_empty() {
            self.frontier = Some((cells, Lineage::join(exec, &lineages)?));
        }
        self.trail_rows += fed.last().map_or(0, |last| last.places.end);
        self.round += 1;
        Ok(())
    }

    /// The lineage of cells that one rule made.
    fn inherit(&self, exec: &Exec, parents: &Fed, cells: &Attributes) -> Result<Lineage> {
        const KEEP: &str =
            "a rule must make its cells from those it is given, and keep that attribute";
        self.grammar.check_cells(cells)?;
        let Ok(sources) = cells.require_scalar(SOURCE) else {
            refuse!("the points have no number in {SOURCE:?}, which names their parent; {KEEP}");
        };
        let (sources, first, count) =
            (sources.numbers(0), (parents.places.start + 1) as f64, parents.places.len() as u32);
        let places = exec.collect(cells.len(), |cell| {
            let place = sources.get(cell) - first;
            if f64::from(place as u32) == place { place as u32 } else { u32::MAX }
        })?;
        if let Some(cell) = places.iter().position(|&place| place >= count) {
            let source = sources.get(cell);
            refuse!(
                "point {cell} has {SOURCE:?} {source}, which is no cell that it was given; {KEEP}"
            );
        }
        let mut lineage = parents.lineage.gather(exec, &places)?;
        if !self.grammar.parent.is_empty() {
            let (places, first_row) = (&*places, (self.trail_rows + parents.places.start) as u32);
            lineage.parent = exec.collect(places.len(), |cell| first_row + places[cell])?.into();
        }
        Ok(lineage)
    }

    /// Joins what was set aside.
    pub fn finish(self, exec: &Exec) -> Result<Derived> {
        let Self { grammar, input, cut_off, .. } = self;
        Ok(Derived {
            cells: self.finished.into_cells(exec, grammar, input, &cut_off)?,
            trail: self.trail.map(|it| it.into_trail(exec, grammar, input)).transpose()?,
            rounds: self.round,
            cut_off,
        })
    }
}

/// Forgets the values of a column that is about to be overwritten, so that they are not gathered.
fn blank(cells: &mut Attributes, name: &str) {
    if let Some(column) = cells.get_mut(name).filter(|_| !name.is_empty()) {
        *column = column.at_default();
    }
}
