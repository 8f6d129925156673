//! `setAttribute` and `removeAttribute`.

use glam::DVec3;
use pcg_kernels::geometry::{Column, Domain, Plane, Shape, Strings, Type};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::tape::{Arithmetic, Comparison, F64, Trace, U32};
use pcg_kernels::{Result, ensure};
use rustc_hash::FxHashSet;

use crate::lower::{Cloud, Number};
use crate::nodes::{Fusion, Pin, Placing, Pointwise, Reach, declare};
use crate::param::{List, Scalar, Seed, Source};

/// The largest sum of weights that f64 counts exactly.
const MOST_WEIGHT: f64 = ((1_u64 << 53) - 1) as f64;

declare! {
    /// Creates or overwrites one attribute, from a number, a field or a list of strings. Its default
    /// becomes zero, or the empty string.
    struct SetAttribute("setAttribute", Attribute, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The attribute to write.
        name: String = "value";
        /// Its domain.
        domain: Domain = Domain::Point;
        /// Its type.
        r#type: Type = Type::F32;
        /// How many components it has.
        tuple_size: i64 = 1, at_least(1), at_most(4);
        /// The number to store or, for a string, an index into `values`.
        value: Scalar = 0.0;
        /// For a string: a number whose fraction picks from `values`, by their `weights`.
        select: Scalar = 0.0;
        /// For a string: the strings to pick from.
        values: Vec<String> = [];
        /// A whole-number share for each of `values`, used with `select`. Empty gives equal shares.
        weights: Vec<f64> = [];
        /// For a string: what to store when `values` is empty.
        string_value: String = "";
        /// Mixed into the seed that `value` and `select` see, unless it is 0.
        seed: Seed = 0;
        /// In place of `weights`: a share of any size for each of `values`, as a list or a field. In a
        /// field, less than 0 counts as 0, and an element with no share at all gets the empty string.
        shares: List = &[], added();
    }
}

/// Anything but the plain number 0.
fn is_set(param: &Scalar) -> bool {
    param.plain() != Some(0.0)
}

impl Pointwise for SetAttribute {
    fn placing(&self) -> Placing<'_> {
        let (is_position, spans) = (self.name == "P", self.value.spans());
        let shift = |axis| {
            let near = spans.iter().find(|it| it.distance_from(axis) < Placing::FAR);
            near.map_or(f64::NAN, |it| it.middle())
        };
        let place_shift = DVec3::new(shift(0), f64::NAN, shift(2));
        let is_place = place_shift.is_finite_mask().any();
        Placing {
            moves_points: is_position && self.domain == Domain::Point,
            stores_place: (is_place && !is_position && self.r#type == Type::F32)
                .then_some(&self.name),
            place_shift,
            ..Placing::naming(&["name"])
        }
    }

    fn reach(&self) -> Reach {
        if self.name != "P" || self.domain != Domain::Point {
            return Reach::OWN;
        }
        let spans = self.value.spans();
        Reach::OWN.moving([0, 1, 2].map(|axis| spans[axis].distance_from(axis)))
    }

    fn fusion(&self) -> Fusion {
        Fusion::Map(self.domain)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        self.refuse_unused_params()?;
        cloud.reseed(self.seed.when_set(cloud.seed_bits()));
        let shape = Shape { ty: self.r#type, width: self.tuple_size as usize };
        if self.name == "P" && cloud.exec().frame.is_some() {
            self.write_places(cloud, shape)?;
        } else {
            let (column, words) = match shape.ty {
                Type::String => self.strings(cloud, shape)?,
                _ => (Column::zeroed(&self.name, shape), self.numbers(cloud)?),
            };
            cloud.set(column);
            cloud.write_words(&self.name, words);
        }
        if self.name == "P" && self.domain == Domain::Point && cloud.has_normals() {
            let spans = self.value.spans();
            if !(0..3).all(|axis| spans[axis].is_shift(axis)) {
                cloud.outdate_normals(IDENTITY);
            }
        }
        Ok(())
    }
}

impl SetAttribute {
    fn write_places(&self, cloud: &mut Cloud, shape: Shape) -> Result<()> {
        let column = Column::zeroed("P", shape);
        ensure!(column.is_position(), "in cell space, attribute \"P\" must be f32x3, not {shape}");
        let places: Vec<_> = self.components(cloud, &self.value)?.map(Number::wide).collect();
        cloud.set(column);
        cloud.write("P", places);
        Ok(())
    }

    fn has_shares(&self) -> bool {
        !matches!(&self.shares.source, Source::Plain(shares) if shares.is_empty())
    }

    fn refuse_unused_params(&self) -> Result<()> {
        let (selects, weighs) = (is_set(&self.select), !self.weights.is_empty());
        let lists = !self.values.is_empty();
        if self.r#type != Type::String {
            let given = [
                ("values", lists),
                ("weights", weighs),
                ("shares", self.has_shares()),
                ("select", selects),
                ("stringValue", !self.string_value.is_empty()),
            ];
            for (name, given) in given {
                ensure!(
                    !given,
                    "param {name:?} is only for type \"string\", but the type is \"{}\"",
                    self.r#type
                );
            }
        }
        ensure!(lists || !selects, "param \"select\" needs \"values\" to pick from");
        ensure!(selects || !weighs, "param \"weights\" needs \"select\" and \"values\"");
        ensure!(selects || !self.has_shares(), "param \"shares\" needs \"select\" and \"values\"");
        ensure!(!(weighs && self.has_shares()), "set only one of \"weights\" and \"shares\"");
        ensure!(
            !(selects && is_set(&self.value)),
            "\"value\" and \"select\" both pick from \"values\"; set only one"
        );
        Ok(())
    }

    /// A param's value for each component of the attribute.
    fn components<'t>(
        &self,
        cloud: &mut Cloud<'t>,
        param: &Scalar,
    ) -> Result<impl Iterator<Item = Number<'t>> + use<'t>> {
        let (tuple, width) =
            (cloud.tuple(&param.unrounded(cloud.exec()).rounded())?, self.tuple_size as usize);
        let (name, found) = (&param.name, tuple.len());
        ensure!(
            found == 1 || found == width,
            "param {name:?} has tuple size {found}, but \"tupleSize\" is {width}"
        );
        Ok((0..width).map(move |component| tuple[component % found]))
    }

    fn numbers<'t>(&self, cloud: &mut Cloud<'t>) -> Result<Vec<U32<'t>>> {
        let zero = Number::zero(cloud.trace);
        let word = |number: Number<'t>| match self.r#type {
            Type::F32 => number.single().as_word(),
            Type::Bool => number.compare(Comparison::Ne, zero).gives(1),
            _ => number.wide().wrap(),
        };
        Ok(self.components(cloud, &self.value)?.map(word).collect())
    }

    fn strings<'t>(&self, cloud: &mut Cloud<'t>, shape: Shape) -> Result<(Column, Vec<U32<'t>>)> {
        let (trace, mut table) = (cloud.trace, Strings::new(""));
        if let Some(old) = cloud.attributes().shaped(&self.name, shape).and_then(Column::strings) {
            // Strings that the column already has are listed first, in their old order.
            let written = self.values.iter().chain([&self.string_value]);
            table.absorb(cloud.exec(), old, written.filter_map(|text| old.find(text)))?;
        }
        let words = if self.values.is_empty() {
            vec![trace.uniform_word(table.intern(&self.string_value)); shape.width]
        } else {
            let texts = self.values.iter().map(String::as_str);
            let texts = texts.chain(self.has_shares().then_some(""));
            let numbers: Vec<f64> = texts.map(|text| table.intern(text).into()).collect();
            let numbers = trace.table(&numbers);
            let picks: Vec<_> = if self.has_shares() {
                let select = self.components(cloud, &self.select.unguarded())?;
                let pick = |x: Number<'t>| self.pick_by_shares(cloud, fraction(x.wide()));
                select.map(pick).collect::<Result<_>>()?
            } else if is_set(&self.select) {
                let ends = self.running_weights()?;
                let select = self.components(cloud, &self.select.unguarded())?;
                select.map(|x| pick_by_fraction(trace, x.wide(), &ends)).collect()
            } else {
                self.components(cloud, &self.value.unguarded())?.map(|x| x.wide().floor()).collect()
            };
            picks.into_iter().map(|pick| pick.entry(numbers).wrap()).collect()
        };
        Ok((Column::of_strings(&self.name, table, vec![Plane::Uniform(0); shape.width]), words))
    }

    /// The entry whose share a `fraction` falls in, or one past the last if none has a share.
    fn pick_by_shares<'t>(&self, cloud: &mut Cloud<'t>, fraction: F64<'t>) -> Result<F64<'t>> {
        let (trace, wanted) = (cloud.trace, self.values.len());
        let check_count = |given: usize| {
            ensure!(
                given == wanted,
                "there are {given} weights for {wanted} names; give one for each"
            );
            Ok(())
        };
        if let Source::Plain(shares) = &self.shares.source {
            check_count(shares.len())?;
            let (mut ends, mut total) = (Vec::new(), 0.0);
            for share in shares {
                ensure!(*share >= 0.0, "a weight must be 0 or more, but one is {share}");
                total += share;
                ends.push(total);
            }
            ensure!(
                total.is_normal(),
                "the weights must add up to a number above 0, not {total:?}"
            );
            return Ok((fraction * trace.uniform(total)).rank(trace.table(&ends)));
        }
        let (shares, zero) = (cloud.tuple(&self.shares)?, trace.literal(0.0));
        check_count(shares.len())?;
        let (mut ends, mut total) = (Vec::new(), zero);
        for share in shares {
            total = total + share.wide().max(zero);
            ends.push(total);
        }
        let place = fraction * total;
        Ok(ends.iter().fold(zero, |passed, end| passed + end.le(place).as_number().widen()))
    }

    /// Where each entry's share ends.
    fn running_weights(&self) -> Result<Vec<f64>> {
        let (given, wanted) = (self.weights.len(), self.values.len());
        ensure!(
            given == 0 || given == wanted,
            "there are {given} \"weights\" for {wanted} \"values\""
        );
        let (mut ends, mut total) = (Vec::new(), 0.0);
        for entry in 0..wanted {
            let weight = self.weights.get(entry).copied().unwrap_or(1.0);
            ensure!(
                weight >= 0.0 && weight.fract() == 0.0,
                "\"weights\" must be whole and not negative, but one is {weight}"
            );
            total += weight;
            ends.push(total);
        }
        ensure!(
            total > 0.0 && total <= MOST_WEIGHT,
            "\"weights\" must add up to between 1 and {MOST_WEIGHT}, not {total}"
        );
        Ok(ends)
    }
}

/// From 0 up to 1, and 0 for what is not finite.
fn fraction(x: F64) -> F64 {
    let fraction = x - x.floor();
    fraction.when(fraction.lt(x.literal(1.0)), x.literal(0.0))
}

/// The entry whose share the fraction of `x` falls in. NaN and −∞ pick the first that has a share,
/// and +∞ the last.
fn pick_by_fraction<'t>(trace: &'t Trace, x: F64<'t>, ends: &[f64]) -> F64<'t> {
    let total = trace.uniform(ends[ends.len() - 1]);
    let slot = total.when(x.eq(trace.literal(f64::INFINITY)), (fraction(x) * total).floor());
    slot.binary(Arithmetic::Min, total - 1.0).rank(trace.table(ends))
}

declare! {
    /// Deletes attributes from one domain.
    struct RemoveAttribute("removeAttribute", Attribute, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The attributes to delete. A point's `P` cannot go.
        names: Vec<String> = [];
        /// Their domain.
        domain: Domain = Domain::Point;
        /// Whether a name that is not there is an error.
        strict: bool = true;
    }
}

impl Pointwise for RemoveAttribute {
    fn placing(&self) -> Placing<'_> {
        Placing::naming(&["names"])
    }

    fn fusion(&self) -> Fusion {
        Fusion::Map(self.domain)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let mut names = FxHashSet::default();
        for name in &self.names {
            ensure!(
                name != "P" || self.domain != Domain::Point,
                "point attribute \"P\" cannot be removed"
            );
            if self.strict {
                cloud.attributes().require(name)?;
            }
            let is_new = names.insert(name.as_str());
            ensure!(is_new || !self.strict, "\"names\" lists {name:?} twice");
        }
        cloud.remove_all(&names);
        Ok(())
    }
}
