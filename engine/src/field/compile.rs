//! From a field's JSON form to its terms, with every check that needs no named value.

use std::fmt::Write;
use std::sync::OnceLock;

use indexmap::IndexMap;
use pcg_kernels::hash;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::apart::Apart;
use super::functions::Form;
use super::intern::{Interner, Key};
use super::scope::Variable;
use super::{Expr, FieldFunction, Reference, Term, TermId};
use crate::ceilings::{EXPRESSION_DEPTH, EXPRESSION_SIZE, deeper};
use crate::json::{Json, Mark, Object, Shape, utf16_order};
use crate::param::Bounds;
use crate::{Error, Result};

const MOST_TABLE_ENTRIES: usize = 32;

pub(super) fn compile(spec: &Json) -> Result<Expr> {
    let mut compiler = Compiler::default();
    let size = compiler.spec(spec).and_then(|_| compiler.written_out_size());
    let size = size.map_err(|error| blame(error.at(spec.mark), spec, compiler.path()))?;
    Ok(Expr {
        terms: compiler.terms,
        spec: spec.clone(),
        references: compiler.references,
        size,
        apart: OnceLock::new(),
    })
}

/// The terms of a compiled spec, in a list whose shape does not depend on which numbers are equal.
/// Only equal noises are still one term, since they cost too much to evaluate twice.
pub(super) fn terms_apart(spec: &Json) -> Option<Vec<Term>> {
    let mut compiler = Compiler { apart: Some(Apart::default()), ..Compiler::default() };
    let root = compiler.spec(spec).ok()?;
    compiler.terms.truncate(root + 1);
    Some(compiler.terms)
}

/// Names the path of a fault, unless the spec was typed as text in a file, where nobody sees its keys.
pub(super) fn blame(error: Error, spec: &Json, path: String) -> Error {
    if spec.mark.token().and(spec.mark.offset()).is_some() { error } else { error.within(path) }
}

/// The path and mark of the place where a term of a compiled spec is first written.
pub(super) fn place(spec: &Json, term: TermId) -> (String, Mark) {
    let mut compiler = Compiler { sought: Some(term), ..Compiler::default() };
    let _ = compiler.spec(spec);
    compiler.found.unwrap_or_else(|| ("$".to_owned(), spec.mark))
}

pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A reference's name, and the bits of its inline value and bounds.
type ReferenceKey = (SmolStr, Vec<u64>, [Option<u64>; 2]);

#[derive(Default)]
pub(super) struct Compiler<'a> {
    terms: Vec<Term>,
    interner: Interner,
    apart: Option<Apart>,
    pub references: Vec<Reference>,
    slots: FxHashMap<ReferenceKey, usize>,
    /// How many functions and operand numbers have been read.
    size: usize,
    /// The level of the function being read.
    pub depth: usize,
    /// The deepest level so far in the binding being read.
    pub deepest: usize,
    /// The names that the enclosing `let`s have bound, outermost first.
    pub scope: IndexMap<&'a str, Variable>,
    /// The way to the value being read. A failure leaves it there.
    steps: Vec<Step<'a>>,
    sought: Option<TermId>,
    found: Option<(String, Mark)>,
}

impl<'a> Compiler<'a> {
    fn path(&self) -> String {
        let mut path = "$".to_owned();
        for step in &self.steps {
            let _ = match step {
                Step::Key(key) => write!(path, ".{key}"),
                Step::Index(index) => write!(path, "[{index}]"),
            };
        }
        path
    }

    pub fn step<T>(
        &mut self,
        step: Step<'a>,
        json: &'a Json,
        read: impl FnOnce(&mut Self, &'a Json) -> Result<T>,
    ) -> Result<T> {
        self.steps.push(step);
        let value = read(self, json).map_err(|error| error.at(json.mark))?;
        self.steps.pop();
        Ok(value)
    }

    pub fn optional<T>(
        &mut self,
        object: &'a Json,
        key: &'a str,
        read: impl FnOnce(&mut Self, &'a Json) -> Result<T>,
    ) -> Result<Option<T>> {
        object.get(key).map(|json| self.step(Step::Key(key), json, read)).transpose()
    }

    pub fn required<T>(
        &mut self,
        object: &'a Json,
        key: &'a str,
        read: impl FnOnce(&mut Self, &'a Json) -> Result<T>,
    ) -> Result<T> {
        let value = self.optional(object, key, read)?;
        value.ok_or_else(|| object.refuse(format!("missing key {key:?}")))
    }

    pub fn count(&mut self, size: usize) -> Result<()> {
        self.size += size;
        EXPRESSION_SIZE.check(self.size)
    }

    /// Admits an operand that nests this many levels below the function being read.
    pub fn descend(&mut self, levels: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        EXPRESSION_DEPTH.check(self.depth + levels)
    }

    /// The size with each `var` written out, which also counts each reference's uses. Shared terms
    /// are evaluated once, but `vec` can double a width at every binding, and this bounds that.
    fn written_out_size(&mut self) -> Result<usize> {
        let (mut uses, mut size) = (vec![0_usize; self.terms.len()], 0_usize);
        uses[self.terms.len() - 1] = 1;
        for (id, term) in self.terms.iter().enumerate().rev() {
            size = size.saturating_add(uses[id].saturating_mul(term.size()));
            for operand in term.operands() {
                uses[operand] = uses[operand].saturating_add(uses[id]);
            }
            if let Term::Named(slot) = term {
                self.references[*slot].uses = uses[id];
            }
        }
        EXPRESSION_SIZE.check(size).map(|()| size)
    }

    pub fn add(&mut self, term: Term, written: &Json) -> Result<TermId> {
        self.count(term.size())?;
        let id = match &mut self.apart {
            None => self.interner.number(Key::of(&term, |operand| operand)),
            Some(apart) => apart.place(&term, &mut self.interner),
        };
        if id == self.terms.len() {
            self.terms.push(term);
            if self.sought == Some(id) {
                self.found = Some((self.path(), written.mark));
            }
        }
        Ok(id)
    }

    pub fn operand(&mut self, json: &'a Json) -> Result<TermId> {
        match json.shape {
            Shape::Object(_) => self.spec(json),
            Shape::Number(_) | Shape::Array(_) => self.add(Term::Constant(tuple(json)?), json),
            _ => {
                let error = json.expected("a field, a number or an array of numbers");
                Err(match (json.text(), json.mark.offset()) {
                    (Ok(_), Some(_)) => {
                        error.because("to compare text, use attributeIs(name, value)")
                    }
                    (Ok(_), None) => error.because("a field is all text or all JSON"),
                    (Err(_), _) => error,
                })
            }
        }
    }

    fn spec(&mut self, spec: &'a Json) -> Result<TermId> {
        spec.members()?;
        let function = self.required(spec, "fn", |_, name| FieldFunction::named(name.text()?))?;
        spec.closed(function.form.keys()).map_err(|error| error.within(function.name))?;
        // These three are as deep as what they stand for.
        let levels = usize::from(!matches!(function.form, Form::Let | Form::Var | Form::Box));
        self.descend(levels)?;
        self.depth += levels;
        let term = deeper(|| self.term(function, spec))?;
        self.depth -= levels;
        Ok(term)
    }

    fn term(&mut self, function: &FieldFunction, spec: &'a Json) -> Result<TermId> {
        let args =
            |this: &mut Self| this.required(spec, "args", |this, it| this.args(function, it));
        let name =
            |this: &mut Self| this.required(spec, "name", |_, it| Ok(it.name()?.to_string()));
        let key = |this: &mut Self| this.optional(spec, "key", |_, key| random_key(key));
        let whole = |json: &Json, min| Ok(json.whole(min, f64::INFINITY)? as usize);
        let term = match function.form {
            Form::Let => return self.let_body(function, spec),
            Form::Var => return self.variable(spec),
            Form::Box => return self.box_measure(spec),
            Form::Call(function) => Term::Call(function, args(self)?),
            Form::Constant => Term::Constant(self.required(spec, "value", |_, it| tuple(it))?),
            Form::Attribute => Term::Attribute {
                name: name(self)?,
                width: self.optional(spec, "tupleSize", |_, width| whole(width, 1.0))?,
            },
            Form::AttributeIs => Term::AttributeIs {
                name: name(self)?,
                value: self.required(spec, "value", |_, value| value.text())?.to_string(),
            },
            Form::ByAttribute => Term::ByAttribute {
                name: name(self)?,
                cases: self.required(spec, "cases", Self::cases)?,
                default: self.required(spec, "default", Self::operand)?,
            },
            Form::Position => Term::Position,
            Form::Index => Term::Index,
            Form::Fraction => Term::Fraction,
            Form::NodeSeed => Term::NodeSeed,
            Form::RandomField => Term::RandomField { key: key(self)?.unwrap_or(0) },
            Form::RandomFrom => {
                Term::RandomFrom { of: args(self)?[0], key: key(self)?.unwrap_or(0) }
            }
            Form::Param => Term::Named(self.reference(spec)?),
            Form::Component => Term::Component {
                of: args(self)?[0],
                index: self.required(spec, "index", |_, index| whole(index, 0.0))?,
            },
            Form::Ramp => {
                Term::Ramp { of: args(self)?[0], stops: self.required(spec, "stops", Self::stops)? }
            }
            Form::Lookup => Term::Lookup {
                of: args(self)?[0],
                table: self.required(spec, "table", |_, it| table(it))?,
            },
            Form::Noise(_) | Form::WorleyFeature | Form::Fbm => {
                Term::Noise(Box::new(self.noise(function.form, spec)?))
            }
        };
        self.add(term, spec)
    }

    pub fn args(&mut self, function: &FieldFunction, json: &'a Json) -> Result<Vec<TermId>> {
        let (args, wanted) = (json.items()?, function.args.len());
        if args.len() < wanted || args.len() > wanted && !function.is_variadic() {
            let (name, names, found) = (function.name, function.arg_names().join(", "), args.len());
            let more = if function.is_variadic() { " or more" } else { "" };
            return Err(
                json.refuse(format!("{name} takes {wanted}{more} ({names}), found {found}"))
            );
        }
        let operand = |(index, arg)| self.step(Step::Index(index), arg, Self::operand);
        args.iter().enumerate().map(operand).collect()
    }

    fn cases(&mut self, json: &'a Json) -> Result<Vec<(String, TermId)>> {
        let mut cases = Vec::new();
        for (key, case) in json.members()? {
            cases.push((key.to_string(), self.step(Step::Key(key), case, Self::operand)?));
        }
        cases.sort_by(|a, b| utf16_order(&a.0, &b.0));
        if cases.is_empty() { Err(json.refuse("expected at least one case")) } else { Ok(cases) }
    }

    fn stops(&mut self, json: &'a Json) -> Result<Vec<[f64; 2]>> {
        let mut stops: Vec<[f64; 2]> = Vec::new();
        for (index, stop) in json.items()?.iter().enumerate() {
            let stop = self.step(Step::Index(index), stop, |_, stop| match *stop.numbers()? {
                [position, _] if stops.last().is_some_and(|last| last[0] >= position) => {
                    Err(stop.refuse("each stop's position must be above the one before"))
                }
                [position, value] => Ok([position, value]),
                _ => Err(stop.expected("[position, value]")),
            })?;
            stops.push(stop);
        }
        if stops.is_empty() { Err(json.refuse("expected at least one stop")) } else { Ok(stops) }
    }

    /// The slot of a `param` spec.
    pub fn reference(&mut self, spec: &'a Json) -> Result<usize> {
        let name = self.required(spec, "name", |_, name| value_name(name))?.clone();
        let inline = self.optional(spec, "value", |_, value| tuple(value))?;
        let bounds = Bounds::read(Object(spec))?;
        let description = self.optional(spec, "description", |_, text| text.prose())?.cloned();
        match &inline {
            Some(inline) => bounds.check(inline)?,
            None if bounds == Bounds::default() && description.is_none() => {}
            None => {
                return Err(Error::invalid("min, max and description need a value beside them"));
            }
        }
        let bits = inline.iter().flatten().map(|x| x.to_bits()).collect();
        let key = (name.clone(), bits, [bounds.min, bounds.max].map(|end| end.map(f64::to_bits)));
        let slot = *self.slots.entry(key).or_insert(self.references.len());
        if slot == self.references.len() {
            self.references.push(Reference {
                name,
                inline,
                bounds,
                description,
                count: 0,
                uses: 0,
                is_variant: false,
            });
        }
        self.references[slot].count += 1;
        Ok(slot)
    }
}

/// The name of a named value. Addresses split at dots, so it has none.
pub(crate) fn value_name(json: &Json) -> Result<&SmolStr> {
    let name = json.name()?;
    if name.contains('.') { Err(json.expected("a name without a \".\"")) } else { Ok(name) }
}

fn tuple(json: &Json) -> Result<Vec<f64>> {
    match &json.shape {
        Shape::Number(_) => Ok(vec![json.number()?]),
        Shape::Array(items) if !items.is_empty() => json.numbers(),
        _ => Err(json.expected("a number or an array of one or more numbers")),
    }
}

fn random_key(json: &Json) -> Result<u32> {
    match &json.shape {
        Shape::Text(text) => Ok(hash::string(text)),
        Shape::Number(_) => json.number().map(hash::wrap),
        _ => Err(json.expected("a number or a string")),
    }
}

fn table(json: &Json) -> Result<Vec<f64>> {
    match json.items()?.len() {
        1..=MOST_TABLE_ENTRIES => json.numbers(),
        _ => Err(json.expected(&format!("1 to {MOST_TABLE_ENTRIES} numbers"))),
    }
}
