//! Numbering terms so that equal ones get one number.

use std::mem::{Discriminant, discriminant};

use pcg_kernels::noise::Noise;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Binding, Field, NoiseKind, NoiseSeed, Term, TermId};
use crate::ceilings::deeper;

/// Everything that tells a term from another, with floats as their bits.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    kind: Discriminant<Term>,
    noise: Option<Noise>,
    words: SmallVec<[u64; 4]>,
    names: Vec<String>,
}

impl Key {
    /// `number` gives each operand's number.
    pub fn of(term: &Term, number: impl Fn(TermId) -> usize) -> Self {
        let mut key =
            Self { kind: discriminant(term), noise: None, words: SmallVec::new(), names: vec![] };
        let operand = |term: &TermId| number(*term) as u64;
        let Self { words, names, noise: lattice, .. } = &mut key;
        match term {
            Term::Position | Term::Index | Term::Fraction | Term::NodeSeed => {}
            Term::Constant(numbers) => words.extend(bits(numbers)),
            Term::Named(slot) => words.push(*slot as u64),
            Term::Attribute { name, width } => {
                names.push(name.clone());
                words.extend(width.map(|width| width as u64));
            }
            Term::AttributeIs { name, value } => names.extend([name, value].map(String::clone)),
            Term::ByAttribute { name, cases, default } => {
                names.extend(cases.iter().map(|(key, _)| key).chain([name]).cloned());
                words.extend(cases.iter().map(|(_, case)| case).chain([default]).map(operand));
            }
            Term::RandomField { key } => words.push((*key).into()),
            Term::RandomFrom { key, of } => words.extend([(*key).into(), operand(of)]),
            Term::Call(function, args) => {
                words.extend(args.iter().map(operand).chain([*function as u64]));
            }
            Term::Component { of, index } => words.extend([operand(of), *index as u64]),
            Term::Ramp { of, stops } => {
                words.extend(bits(stops.as_flattened()).chain([operand(of)]));
            }
            Term::Lookup { of, table } => words.extend(bits(table).chain([operand(of)])),
            Term::Noise(noise) => {
                words.extend(match noise.seed {
                    NoiseSeed::Fixed(seed) => [0, seed.into()],
                    NoiseSeed::Node(variant) => [1, variant.into()],
                    NoiseSeed::NodeNamed(slot) => [2, slot as u64],
                });
                words.extend([operand(&noise.position), noise.normalized.into()]);
                words.extend(bits(&noise.offset).chain([noise.frequency.to_bits()]));
                match noise.kind {
                    NoiseKind::Single(base) => *lattice = Some(base),
                    NoiseKind::WorleyFeature { exact } => words.push(exact.into()),
                    NoiseKind::Fbm(octaves) => {
                        *lattice = Some(octaves.base);
                        words.extend(bits(&[
                            octaves.count.into(),
                            octaves.lacunarity,
                            octaves.gain,
                        ]));
                    }
                }
            }
        }
        key
    }
}

fn bits(numbers: &[f64]) -> impl Iterator<Item = u64> {
    numbers.iter().map(|x| x.to_bits())
}

/// Gives each distinct key the next number.
#[derive(Default)]
pub(super) struct Interner(FxHashMap<Key, usize>);

impl Interner {
    pub fn number(&mut self, key: Key) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }

    /// The number of a field's root, with its named values put in.
    pub fn field(&mut self, field: &Field) -> usize {
        let mut numbers: Vec<usize> = Vec::with_capacity(field.expr().terms.len());
        for term in &field.expr().terms {
            let key = |term: &Term| Key::of(term, |operand| numbers[operand]);
            let number = match term {
                Term::Named(slot) => match &field.references()[*slot] {
                    (_, Binding::Literal(value)) => {
                        self.number(key(&Term::Constant(value.clone())))
                    }
                    (_, Binding::Field(bound)) => deeper(|| self.field(bound)),
                    (name, Binding::Unbound) => {
                        self.number(Key { names: vec![name.clone()], ..key(&Term::Named(0)) })
                    }
                },
                Term::Noise(noise) => {
                    let mut noise = noise.clone();
                    if let NoiseSeed::NodeNamed(slot) = noise.seed
                        && let Ok(variant) = field.references()[slot].1.variant()
                    {
                        noise.seed = NoiseSeed::Node(variant);
                    }
                    self.number(key(&Term::Noise(noise)))
                }
                _ => self.number(key(term)),
            };
            numbers.push(number);
        }
        numbers.last().copied().unwrap_or_default()
    }
}
