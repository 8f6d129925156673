//! A checked field expression.

use std::sync::OnceLock;

use pcg_kernels::noise::Noise;

use super::Binding;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use crate::json::Json;
use crate::param::Bounds;

/// A term's place in its [`Expr`].
pub(crate) type TermId = usize;

/// An expression as a list in which operands come before their users, and the root is last.
/// Equal subexpressions are one term.
#[derive(Debug)]
pub(crate) struct Expr {
    pub terms: Vec<Term>,
    /// The tree as its author wrote it.
    pub spec: Json,
    /// The distinct `param` references, by slot, in the order they are written.
    pub references: Vec<Reference>,
    /// How many functions and operand numbers it has, with each `var` written out.
    pub size: usize,
    /// The same terms [kept apart](super::apart), once they have been asked for.
    pub apart: OnceLock<Option<Vec<Term>>>,
}

/// A `param` reference as written.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub name: SmolStr,
    pub inline: Option<Vec<f64>>,
    pub bounds: Bounds,
    pub description: Option<SmolStr>,
    /// How often it is written.
    pub count: usize,
    /// How often it is an operand, with each `var` written out.
    pub uses: usize,
    /// Whether a noise takes its seed's variant from it.
    pub is_variant: bool,
}

impl super::Field {
    /// Its numbers as written, if it is nothing but a `constant`.
    pub(crate) fn as_constant(&self) -> Option<&[f64]> {
        if let [Term::Constant(numbers)] = &self.expr().terms[..] { Some(numbers) } else { None }
    }

    /// Its terms, and those of every field that is bound to it. A bound field may be shared many
    /// times over, so each is gone through once.
    pub(crate) fn all_terms(&self) -> impl Iterator<Item = &Term> {
        let (mut pending, mut seen) = (vec![self], rustc_hash::FxHashSet::default());
        let fields = std::iter::from_fn(move || {
            let field = pending.pop()?;
            pending.extend(field.references().iter().filter_map(|(_, binding)| match binding {
                Binding::Field(bound) if seen.insert(std::ptr::from_ref(bound)) => Some(bound),
                _ => None,
            }));
            Some(field)
        });
        fields.flat_map(|field| &field.expr().terms)
    }

    /// The names of the attributes that it reads by name, some perhaps more than once.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = &str> {
        self.all_terms().filter_map(|term| match term {
            Term::Attribute { name, .. }
            | Term::AttributeIs { name, .. }
            | Term::ByAttribute { name, .. } => Some(name.as_str()),
            _ => None,
        })
    }

    /// Whether it reads `index` or `fraction`, and so depends on the whole population.
    pub(crate) fn counts_elements(&self) -> bool {
        let bound = |(_, binding): &(String, Binding)| matches!(binding, Binding::Field(field) if field.counts_elements());
        self.expr().terms.iter().any(|term| matches!(term, Term::Index | Term::Fraction))
            || self.references().iter().any(bound)
    }
}

/// One function applied to earlier terms.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    /// As written; evaluation rounds it.
    Constant(Vec<f64>),
    /// A `param` reference, by its slot in the [`Field`](super::Field).
    Named(usize),
    Attribute {
        name: String,
        width: Option<usize>,
    },
    AttributeIs {
        name: String,
        value: String,
    },
    /// The cases are sorted by key.
    ByAttribute {
        name: String,
        cases: Vec<(String, TermId)>,
        default: TermId,
    },
    Position,
    Index,
    Fraction,
    NodeSeed,
    /// The key is already hashed or wrapped.
    RandomField {
        key: u32,
    },
    RandomFrom {
        key: u32,
        of: TermId,
    },
    Call(Function, Vec<TermId>),
    Component {
        of: TermId,
        index: usize,
    },
    Ramp {
        of: TermId,
        stops: Vec<[f64; 2]>,
    },
    Lookup {
        of: TermId,
        table: Vec<f64>,
    },
    Noise(Box<NoiseTerm>),
}

impl Term {
    /// The terms that it reads, as often as it reads them.
    pub fn operands(&self) -> SmallVec<[TermId; 5]> {
        match self {
            Self::ByAttribute { cases, default, .. } => {
                cases.iter().map(|&(_, case)| case).chain([*default]).collect()
            }
            Self::RandomFrom { of, .. }
            | Self::Component { of, .. }
            | Self::Ramp { of, .. }
            | Self::Lookup { of, .. } => smallvec![*of],
            Self::Call(_, operands) => operands[..].into(),
            Self::Noise(noise) => smallvec![noise.position],
            _ => SmallVec::new(),
        }
    }

    /// The attributes that it reads of a point, leaving aside what its operands read.
    pub fn attributes(&self) -> SmallVec<[&str; 2]> {
        match self {
            Self::Attribute { name, .. }
            | Self::AttributeIs { name, .. }
            | Self::ByAttribute { name, .. } => smallvec![name.as_str()],
            Self::Position => smallvec!["P"],
            Self::RandomField { .. } => smallvec!["P", "seed"],
            _ => SmallVec::new(),
        }
    }

    /// What it adds to an expression's size.
    pub fn size(&self) -> usize {
        if let Self::Constant(numbers) = self { numbers.len() } else { 1 }
    }
}

/// A function whose only key is `args`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub(crate) enum Function {
    Add, Sub, Mul, Div, Min, Max, Abs, Floor, Trunc, Fract, Sign, Mod, Rem, Sqrt,
    Pow, Exp, Exp2, Log, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Atan2,
    Clamp, Lerp, Remap, Smoothstep, Step, Select, Lt, Le, Gt, Ge, Eq, Ne,
    Dot, Length, Distance, Normalize, Cross, Vec, Choose,
}

/// Any of the six noise functions, with its defaults filled in.
#[derive(Clone, Debug)]
pub(crate) struct NoiseTerm {
    pub kind: NoiseKind,
    pub seed: NoiseSeed,
    pub frequency: f64,
    pub offset: [f64; 3],
    pub position: TermId,
    pub normalized: bool,
}

impl NoiseTerm {
    pub fn width(&self) -> usize {
        if matches!(self.kind, NoiseKind::WorleyFeature { .. }) { 3 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum NoiseKind {
    Single(Noise),
    Fbm(Octaves),
    WorleyFeature { exact: bool },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum NoiseSeed {
    /// Already wrapped.
    Fixed(u32),
    /// The context's seed, hashed with this variant.
    Node(u32),
    /// The same, with the variant taken from the `param` reference in this slot.
    NodeNamed(usize),
}

/// The layers of an `fbm`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Octaves {
    pub base: Noise,
    pub count: u32,
    pub lacunarity: f64,
    pub gain: f64,
}

impl Octaves {
    /// The defaults.
    pub fn over(base: Noise) -> Self {
        Self { base, count: 4, lacunarity: 2.0, gain: 0.5 }
    }

    /// Each octave's amplitude, as a running product.
    pub fn amplitudes(self) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(1.0), move |amplitude| Some(amplitude * self.gain))
            .take(self.count as usize)
    }

    /// The lowest and highest sum that the octaves can give.
    pub fn range(self) -> [f64; 2] {
        let [low, high] = self.base.range();
        self.amplitudes().fold([0.0; 2], |[sum_low, sum_high], amplitude| {
            let (low, high) = if amplitude >= 0.0 { (low, high) } else { (high, low) };
            [sum_low + amplitude * low, sum_high + amplitude * high]
        })
    }
}
