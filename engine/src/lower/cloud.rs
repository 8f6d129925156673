//! One domain of a geometry, as tape values.

use pcg_kernels::geometry::ids::{self, ID};
use pcg_kernels::geometry::{Attributes, Column, Domain, Frame, Geometry, Shape, Type, identity};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::tape::{F32, F64, Mask, Trace, U32};
use pcg_kernels::{Exec, Fault, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::PointTopology;
use super::guard::Guard;
use super::snapshot::Snapshot;
use super::{Number, Runner, Tuple};
use crate::param::{Source, Varying};

/// What the tape knows of one plane.
#[derive(Clone, Copy)]
enum Cell<'t> {
    Untouched,
    Read(U32<'t>),
    Written(U32<'t>),
}

/// The elements that flow through a pipeline. Each node in turn reads and rewrites their attributes,
/// and a [`Snapshot`] after any node asks the tape to store what that node's output needs.
pub(crate) struct Cloud<'t> {
    pub trace: &'t Trace,
    /// What a warning calls the node that is being lowered.
    pub node_id: &'t str,
    pub(super) runner: &'t Runner<'t>,
    /// The topology and the other domains.
    pub(super) surroundings: Geometry,
    /// The current names, shapes and defaults, over the input's planes and with the input's length.
    pub(super) attributes: Attributes,
    /// What `P` is now measured from, in cell space.
    pub(super) frame: Option<&'t Frame>,
    cells: FxHashMap<SmolStr, SmallVec<[Cell<'t>; 4]>>,
    seed: (u32, U32<'t>),
    /// Where the indices of a filter that keeps topology are stored.
    survivors: Option<usize>,
    /// Evaluate each guarded param by itself first, to say which element fails its guard.
    pub(super) diagnosing: bool,
    /// The node's own guards, while diagnosing.
    pub(super) guards: Vec<Guard<'t>>,
}

impl<'t> Cloud<'t> {
    pub fn new(trace: &'t Trace, runner: &'t Runner<'t>, input: &Geometry, domain: Domain) -> Self {
        Self {
            trace,
            node_id: "",
            runner,
            surroundings: input.clone(),
            attributes: input[domain].clone(),
            frame: runner.exec.frame,
            cells: FxHashMap::default(),
            seed: (0, trace.literal_word(0)),
            survivors: None,
            diagnosing: false,
            guards: Vec::new(),
        }
    }

    /// Makes guards name their first bad element. Only for a pipeline of one node.
    pub fn diagnose(&mut self) {
        self.diagnosing = true;
    }

    /// Hands the elements to the next node.
    pub fn begin_node(&mut self, seed: u32) {
        self.attributes.mark_copied();
        self.reseed(seed);
    }

    pub fn exec(&self) -> &'t Exec<'t> {
        &self.runner.exec
    }

    /// The seed that fields see: the node's, unless it has called [`reseed`](Self::reseed).
    pub fn seed(&self) -> U32<'t> {
        self.seed.1
    }

    /// [`seed`](Self::seed), on the host.
    pub fn seed_bits(&self) -> u32 {
        self.seed.0
    }

    pub fn reseed(&mut self, seed: u32) {
        self.seed = (seed, self.trace.uniform_word(seed));
    }

    /// The attributes' names and shapes. Their planes and length are those of the pipeline's input.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// Starts from this many standard points, as a source does.
    pub fn emit(&mut self, count: usize) {
        self.attributes = Attributes::standard(count);
    }

    /// Each element's index. The plan cuts a chain before a node that would need it after a filter.
    pub fn index(&self) -> U32<'t> {
        assert_eq!(self.trace.stage(), 0, "indices are not known after a filter");
        self.trace.index()
    }

    /// One component of an attribute, as it is stored.
    pub fn word(&mut self, name: &str, component: usize) -> Result<U32<'t>> {
        let column = self.attributes.require(name)?;
        let cells = self
            .cells
            .entry(name.into())
            .or_insert_with(|| smallvec![Cell::Untouched; column.width()]);
        Ok(match cells[component] {
            Cell::Read(word) | Cell::Written(word) => word,
            Cell::Untouched => {
                let word = self.trace.load(&column.planes()[component]);
                cells[component] = Cell::Read(word);
                word
            }
        })
    }

    /// One component of a numeric attribute.
    pub fn read(&mut self, name: &str, component: usize) -> Result<Number<'t>> {
        let stored =
            Number::stored(self.attributes.require(name)?.ty(), self.word(name, component)?);
        Ok(self.frame_of(name).map_or(stored, |frame| Self::place(frame, component, stored)))
    }

    /// The first three components of `P`, as a place in the world.
    pub fn position(&mut self) -> Result<[Number<'t>; 3]> {
        self.attributes.require_vector("P")?;
        Ok([self.read("P", 0)?, self.read("P", 1)?, self.read("P", 2)?])
    }

    /// An attribute's components, if it is there as exactly `N` f32.
    pub fn floats<const N: usize>(&mut self, name: &str) -> Option<[F32<'t>; N]> {
        self.attributes.shaped(name, Shape::f32(N))?;
        let words: Option<SmallVec<[_; N]>> =
            (0..N).map(|k| Some(self.word(name, k).ok()?.as_f32())).collect();
        words?.into_inner().ok()
    }

    /// Stores words in the first components of an attribute that exists.
    pub fn write_words(&mut self, name: &str, words: impl IntoIterator<Item = U32<'t>>) {
        if name == ID {
            self.attributes.mark_ids(false);
        }
        let width = self.attributes.get(name).map_or(0, Column::width);
        let cells =
            self.cells.entry(name.into()).or_insert_with(|| smallvec![Cell::Untouched; width]);
        cells.iter_mut().zip(words).for_each(|(cell, word)| *cell = Cell::Written(word));
    }

    /// Stores a word in one component of an attribute that exists, and is not the ids.
    pub fn write_word(&mut self, name: &str, component: usize, word: U32<'t>) {
        let width = self.attributes.get(name).map_or(0, Column::width);
        let cells =
            self.cells.entry(name.into()).or_insert_with(|| smallvec![Cell::Untouched; width]);
        cells[component] = Cell::Written(word);
    }

    /// Adds or replaces an attribute, as [`Attributes::set_slot`] does, with these words.
    pub fn set_slot(
        &mut self,
        column: Column,
        words: impl IntoIterator<Item = U32<'t>>,
    ) -> Result<()> {
        self.attributes.check_slot(column.name(), column.shape())?;
        self.replace(column, words);
        Ok(())
    }

    /// [`set`](Self::set), with these words.
    pub fn replace(&mut self, column: Column, words: impl IntoIterator<Item = U32<'t>>) {
        let name = SmolStr::new(column.name());
        self.set(column);
        self.write_words(&name, words);
    }

    /// Writes the words of a copy of `source` where there is a hit. Elsewhere an attribute of its shape
    /// keeps its value, and any other, or none, gives way to its default.
    pub fn overlay(
        &mut self,
        name: &str,
        source: &Column,
        is_hit: Mask<'t>,
        words: impl IntoIterator<Item = U32<'t>>,
    ) -> Result<()> {
        if self.attributes.shaped(name, source.shape()).is_none() {
            self.set(source.at_default().renamed(name));
        }
        let merge = |(k, word): (usize, U32<'t>)| Ok(word.when(is_hit, self.word(name, k)?));
        let words =
            words.into_iter().enumerate().map(merge).collect::<Result<SmallVec<[_; 4]>>>()?;
        let own = self.attributes.require(name)?;
        self.replace(own.with_planes(own.planes().to_vec()), words);
        Ok(())
    }

    /// [`Attributes::set_missed`].
    pub fn set_missed(&mut self, name: &str, original: &str, column: Option<&Column>) {
        let shape = self.attributes.get(name).map(Column::shape);
        self.attributes.set_missed(name, original, column);
        if self.attributes.get(name).map(Column::shape) != shape {
            self.cells.remove(name);
        }
    }

    /// Whether the points have primitives, or anything on their vertices.
    pub fn has_topology(&self) -> bool {
        !self.surroundings.topology().counts.is_empty()
            || !self.surroundings[Domain::Vertex].columns().is_empty()
    }

    /// Removes the attributes that are not `wanted`.
    pub fn retain(&mut self, wanted: impl Fn(&str) -> bool) {
        let names = self.attributes.columns().iter().map(Column::name);
        let unwanted = Vec::from_iter(names.filter(|name| !wanted(name)).map(SmolStr::new));
        self.remove_all(&unwanted.iter().map(SmolStr::as_str).collect());
    }

    /// Gives the points the ids that have these low and high words.
    pub fn write_ids(&mut self, words: [U32<'t>; 2]) {
        self.set(Column::zeroed(ID, ids::SHAPE));
        self.write_words(ID, words);
        self.attributes.mark_ids(true);
    }

    /// Stores numbers in the first components of an attribute that exists, converted to its type.
    pub fn write(&mut self, name: &str, values: impl IntoIterator<Item = F64<'t>>) {
        if let Some(frame) = self.frame_of(name) {
            return self.write_places(frame, values.into_iter());
        }
        let ty = self.attributes.get(name).map_or(Type::F32, Column::ty);
        let word = |value: F64<'t>| match ty {
            Type::F32 => value.narrow().as_word(),
            Type::Bool => value.wrap().low_byte(),
            _ => value.wrap(),
        };
        self.write_words(name, values.into_iter().map(word));
    }

    /// Makes sure that an f32 attribute as wide as `default` exists. One that does is left as it is.
    pub fn provide(&mut self, name: &str, default: &[f64]) {
        if self.attributes.shaped(name, Shape::f32(default.len())).is_none() {
            self.set(Column::filled(name, Type::F32, default));
        }
    }

    /// Adds or replaces an attribute, as [`Attributes::set`] does.
    pub fn set(&mut self, column: Column) {
        self.cells.remove(column.name());
        self.attributes.set(column);
    }

    /// Removes an attribute.
    pub fn remove(&mut self, name: &str) {
        self.cells.remove(name);
        self.attributes.remove(name);
    }

    /// Removes whichever of the named attributes there are.
    pub fn remove_all(&mut self, names: &FxHashSet<&str>) {
        self.cells.retain(|name, _| !names.contains(name.as_str()));
        self.attributes.remove_all(names);
    }

    /// What each element's randomness is keyed on.
    pub fn identity(&mut self) -> Result<U32<'t>> {
        match self.attributes.domain() {
            Domain::Point if self.attributes.has_ids() => self.word(ID, 0),
            Domain::Point => Ok(U32::hash(self.identity_keys()?)),
            Domain::Primitive => {
                Ok(self.trace.load(&identity::primitives(self.exec(), &self.surroundings)?.into()))
            }
            Domain::Vertex | Domain::Detail => Ok(self.index()),
        }
    }

    /// The bits of each point's position, and its seed.
    pub fn identity_keys(&mut self) -> Result<[U32<'t>; 4]> {
        let zero = self.trace.literal_word(0);
        let has_seed = match identity::sources(&self.attributes) {
            Ok((_, seed)) => seed.is_some(),
            Err(fault) if self.trace.stage() == 0 && !self.attributes.is_empty() => {
                return Err(fault);
            }
            // It is only refused if there is a point, which after a filter the tape must find out.
            Err(_) => {
                self.trace.require(self.trace.literal_mask(false));
                return Ok([zero; 4]);
            }
        };
        let [x, y, z] = self.position_keys()?;
        Ok([x, y, z, if has_seed { self.read("seed", 0)?.wide().wrap() } else { zero }])
    }

    /// A param's value for each element, of whatever width it has.
    pub fn tuple<const WIDTH: usize>(&mut self, param: &Varying<WIDTH>) -> Result<Tuple<'t>> {
        let field = match &param.source {
            Source::Plain(numbers) => {
                return Ok(numbers.iter().map(|&x| Number::F64(self.trace.uniform(x))).collect());
            }
            Source::Field(field) => field,
        };
        if self.diagnosing && param.guarded {
            self.runner.evaluate_any(
                param,
                &self.surroundings,
                self.attributes.domain(),
                self.seed.0,
            )?;
        }
        let mut tuple = self.field(field).map_err(|fault| match fault {
            Fault::Refused(reason) => Fault::Refused(format!("param {:?} {reason}", param.name)),
            other => other,
        })?;
        for component in tuple.iter_mut().filter(|it| matches!(it, Number::F32(_) | Number::F64(_)))
        {
            if param.guarded {
                self.trace.require(component.single().is_finite());
            }
            if !param.is_unrounded {
                *component = Number::F32(component.single());
            }
        }
        Ok(tuple)
    }

    /// A param's value for each element, at the param's own width.
    pub fn param<const WIDTH: usize>(
        &mut self,
        param: &Varying<WIDTH>,
    ) -> Result<[Number<'t>; WIDTH]> {
        let tuple = self.tuple(param)?;
        check_width(param, tuple.len())?;
        Ok(std::array::from_fn(|component| tuple[component % tuple.len()]))
    }

    /// Drops the points for which `condition` does not hold.
    pub fn keep(&mut self, condition: Mask<'t>, topology: PointTopology) {
        self.trace.keep(condition);
        match topology {
            PointTopology::Drop => {
                self.surroundings = Geometry::cloud(Attributes::new(Domain::Point, 0))
            }
            PointTopology::Keep => self.survivors = Some(self.trace.store(self.trace.index())),
        }
    }

    /// Asks the tape for each point's matrix. A `rot` or `scale` of another shape counts as none.
    pub fn store_transforms(&mut self) -> Result<()> {
        self.attributes.require_shaped("P", Shape::f32(3))?;
        let (trace, position) = (self.trace, self.offsets()?);
        let rotation =
            self.floats("rot").unwrap_or_else(|| IDENTITY.map(|x| trace.literal_f32(x as f32)));
        let scale = self.floats("scale").unwrap_or_else(|| [trace.literal_f32(1.0); 3]);
        trace.store_transform(position, rotation, scale);
        Ok(())
    }

    /// Asks the tape for whichever planes the geometry, as it now stands, does not already have.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let (attributes, surroundings) = (self.attributes.clone(), self.surroundings.clone());
        if let Some(survivors) = self.survivors {
            return Ok(Snapshot::Subset { input: surroundings, survivors });
        }
        let (stage, mut stored) = (self.trace.stage(), Vec::new());
        for (place, column) in attributes.columns().iter().enumerate() {
            for (component, plane) in column.planes().iter().enumerate() {
                let cell = self.cells.get(column.name()).map(|cells| cells[component]);
                if matches!(cell, Some(Cell::Written(_)))
                    || (stage > 0 && plane.as_uniform().is_none())
                {
                    stored.push((
                        place,
                        component,
                        self.trace.store(self.word(column.name(), component)?),
                    ));
                }
            }
        }
        Ok(Snapshot::Edited { surroundings, attributes, stage, stored })
    }
}

/// Refuses a value that is neither as wide as its param nor one number for every component.
pub(super) fn check_width<const WIDTH: usize>(param: &Varying<WIDTH>, width: usize) -> Result<()> {
    let wanted = if WIDTH == 1 { "" } else { ", or 1 for every component" };
    ensure!(
        width == WIDTH || width == 1,
        "param {:?} has tuple size {width}, but takes {WIDTH}{wanted}",
        param.name
    );
    Ok(())
}
