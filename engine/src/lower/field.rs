//! A field's terms as tape values over a [`Cloud`].

use pcg_kernels::geometry::{Domain, NORMAL, Type};
use pcg_kernels::tape::{F64, Mask, U32};
use pcg_kernels::{Fault, Result, ensure, refuse};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::function::{broadcast_width, call};
use super::noise::noise;
use super::{Cloud, Number, Tuple};
use crate::Field;
use crate::ceilings::deeper;
use crate::field::{Binding, NoiseSeed, Term, TermId};

/// The values of the fields that are bound to names, each lowered once however often it is read.
type Bound<'t> = FxHashMap<*const (String, Binding), Tuple<'t>>;

/// Says where a term was refused. A bound field has given its own place, and lacks only its name.
fn located(field: &Field, term: TermId, reason: &str) -> String {
    if let Term::Named(slot) = field.expr().terms[term]
        && let (name, Binding::Field(_)) = &field.references()[slot]
    {
        return format!("in ${name}, {reason}");
    }
    format!("at {}: {reason}", field.path(term))
}

impl<'t> Cloud<'t> {
    /// The value of a field for each element, with no guard.
    pub(super) fn field(&mut self, field: &Field) -> Result<Tuple<'t>> {
        self.terms(field, &mut Bound::default())
    }

    /// The value of a field whose numbers vary between cooks, with those as uniforms. A refusal is
    /// left to the field's own terms, which know their places.
    fn varying(&mut self, field: &Field, bound: &mut Bound<'t>) -> Option<Tuple<'t>> {
        let (terms, mut values) = (field.varying_terms()?, Vec::new());
        let before = self.trace.vary_literals(true);
        let lowered = terms
            .iter()
            .try_for_each(|term| self.term(field, term, &values, bound).map(|it| values.push(it)));
        self.trace.vary_literals(before);
        lowered.ok().and(values.pop())
    }

    fn terms(&mut self, field: &Field, bound: &mut Bound<'t>) -> Result<Tuple<'t>> {
        if let Some(value) = self.varying(field, bound) {
            return Ok(value);
        }
        let mut values = Vec::with_capacity(field.expr().terms.len());
        for (id, term) in field.expr().terms.iter().enumerate() {
            values.push(self.term(field, term, &values, bound).map_err(|fault| match fault {
                Fault::Refused(reason) => Fault::Refused(located(field, id, &reason)),
                other => other,
            })?);
        }
        Ok(values.pop().unwrap_or_default())
    }

    fn term(
        &mut self,
        field: &Field,
        term: &Term,
        values: &[Tuple<'t>],
        bound: &mut Bound<'t>,
    ) -> Result<Tuple<'t>> {
        let (trace, precision) = (self.trace, self.precision());
        let scalar = |of: &TermId, function: &str| match values[*of][..] {
            [number] => Ok(number),
            _ => refuse!("{function} takes an operand of width 1, not {}", values[*of].len()),
        };
        let draw = |seed, key: &u32, word| U32::hash([seed, trace.literal_word(*key), word]).unit();
        let single = match term {
            Term::Constant(numbers) => {
                return Ok(numbers.iter().map(|&x| precision.literal(trace, x)).collect());
            }
            Term::Named(slot) => return self.named(&field.references()[*slot], bound),
            Term::Attribute { name, width } => return self.attribute(name, *width),
            Term::Position => return self.attribute("P", Some(3)),
            Term::Index => return Ok(smallvec![Number::U32(self.index())]),
            Term::ByAttribute { name, cases, default } => {
                return self.by_attribute(name, cases, *default, values);
            }
            Term::Call(function, operands) => {
                let operands: SmallVec<[_; 5]> =
                    operands.iter().map(|&operand| &values[operand]).collect();
                return call(trace, precision, *function, &operands);
            }
            Term::Noise(term) => {
                let [x, y, z] = values[term.position][..] else {
                    refuse!("a noise's position has width 3, not {}", values[term.position].len());
                };
                let seed = self.noise_seed(field, term.seed)?;
                return Ok(noise(trace, term, seed, [x, y, z].map(Number::wide)));
            }
            Term::AttributeIs { name, value } => self.holds_text(name, value)?.as_number(),
            Term::Fraction => {
                let last = self.attributes().len().saturating_sub(1).max(1);
                (self.index().unsigned() / trace.uniform(last as f64)).narrow()
            }
            Term::NodeSeed => self.seed().unsigned().narrow(),
            Term::RandomField { key } => draw(self.seed(), key, self.identity()?),
            Term::RandomFrom { key, of } => {
                draw(self.seed(), key, precision.key(scalar(of, "randomFrom")?))
            }
            Term::Component { of, index } => {
                let width = values[*of].len();
                ensure!(
                    *index < width,
                    "there is no component {index} in a tuple of width {width}"
                );
                return Ok(smallvec![precision.float(values[*of][*index])]);
            }
            Term::Ramp { of, stops } => {
                let value = scalar(of, "ramp")?.wide().ramp(trace.table(stops.as_flattened()));
                return Ok(smallvec![precision.round(value)]);
            }
            Term::Lookup { of, table } => {
                let entry = self.round(scalar(of, "lookup")?.wide()).entry(trace.table(table));
                return Ok(smallvec![precision.round(entry)]);
            }
        };
        Ok(smallvec![Number::F32(single)])
    }

    /// To the nearest whole number, with halves going up.
    fn round(&self, x: F64<'t>) -> F64<'t> {
        (x.floor() + 1.0).when(self.trace.literal(0.5).le(x - x.floor()), x.floor())
    }

    fn named(&mut self, reference: &(String, Binding), bound: &mut Bound<'t>) -> Result<Tuple<'t>> {
        if let Some(value) = bound.get(&std::ptr::from_ref(reference)) {
            return Ok(value.clone());
        }
        let value: Tuple = match reference {
            (name, Binding::Unbound) => {
                refuse!(
                    "param {name:?} has no value; declare it in the graph's params, or give it a value here"
                )
            }
            (_, Binding::Literal(numbers)) => {
                numbers.iter().map(|&x| self.precision().uniform(self.trace, x)).collect()
            }
            (_, Binding::Field(field)) => deeper(|| self.terms(field, bound))?,
        };
        bound.insert(reference, value.clone());
        Ok(value)
    }

    fn attribute(&mut self, name: &str, width: Option<usize>) -> Result<Tuple<'t>> {
        if name == NORMAL
            && self.attributes().domain() == Domain::Point
            && let Err(Fault::Refused(reason)) = self.attributes().require(name)
        {
            refuse!("{reason}; get one from withNormals, or from a mesh with transferAttribute");
        }
        let wanted = "numeric; read a string with attributeIs or byAttribute";
        let shape = self
            .attributes()
            .require_where(name, wanted, |shape| shape.ty != Type::String)?
            .shape();
        let width = width.unwrap_or(shape.width);
        ensure!(
            width == shape.width,
            "attribute {name:?} is {shape}, but is read with tupleSize {width}"
        );
        (0..width).map(|component| self.read(name, component)).collect()
    }

    /// Whether the first component of a string attribute is `text`.
    pub fn holds_text(&mut self, name: &str, text: &str) -> Result<Mask<'t>> {
        let number = match self.attributes().require_text(name)?.strings() {
            Some(table) => table.find(text),
            None => text.is_empty().then_some(0),
        };
        let number = number.unwrap_or(u32::MAX);
        Ok(self.word(name, 0)?.eq(self.trace.uniform_word(number)))
    }

    fn by_attribute(
        &mut self,
        name: &str,
        cases: &[(String, TermId)],
        default: TermId,
        values: &[Tuple<'t>],
    ) -> Result<Tuple<'t>> {
        let operands = cases.iter().map(|&(_, case)| case).chain([default]);
        let width = broadcast_width(&operands.map(|operand| &values[operand]).collect::<Vec<_>>())?;
        let precision = self.precision();
        let component =
            |operand: TermId, k: usize| precision.float(values[operand][k % values[operand].len()]);
        let mut chosen: SmallVec<[_; 4]> = (0..width).map(|k| component(default, k)).collect();
        for (text, case) in cases {
            let matches = self.holds_text(name, text)?;
            chosen.iter_mut().enumerate().for_each(|(k, value)| {
                *value = precision.select(matches, component(*case, k), *value)
            });
        }
        Ok(chosen)
    }

    fn noise_seed(&self, field: &Field, seed: NoiseSeed) -> Result<U32<'t>> {
        let variant = match seed {
            NoiseSeed::Fixed(seed) => return Ok(self.trace.literal_word(seed)),
            NoiseSeed::Node(variant) => self.trace.literal_word(variant),
            NoiseSeed::NodeNamed(slot) => {
                let (name, binding) = &field.references()[slot];
                let refused = |error| Fault::Refused(format!("param {name:?}: {error}"));
                self.trace.uniform_word(binding.variant().map_err(refused)?)
            }
        };
        Ok(U32::hash([self.seed(), variant]))
    }
}
