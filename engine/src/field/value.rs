//! A field as a param holds it: a shared expression, and what its named values stand for.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::intern::Interner;
use super::noise_options::LAST_VARIANT;
use super::typed::{Typed, inline_json, reads};
use super::{Expr, Reference, Term, TermId, compile, widths};
use crate::ceilings::{EXPRESSION_SIZE, deeper};
use crate::json::{self, Json, Layout, Mark, Shape, Source};
use crate::{Error, Param, Result};

/// An expression that gives each element of a domain its own value. Cloning shares it.
///
/// Parse one from text, read one [from JSON](Self::from_json), or [build](crate::field) one. It
/// displays in the text syntax.
#[derive(Clone)]
pub struct Field {
    expr: Arc<Expr>,
    references: Arc<[(String, Binding)]>,
    /// Inline values set since the expression was written. They stay out of `expr`, so that turning
    /// one changes nothing that was compiled from it.
    turned: Arc<[(SmolStr, Vec<f64>)]>,
    width: Option<usize>,
    /// The expression's size with every named value written out.
    size: usize,
    typed: Option<Arc<Typed>>,
    /// Whether its numbers are expected to differ in the next cook. It changes no result.
    pub(super) varies: bool,
}

/// What a `param` reference stands for.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    /// Nothing: evaluating it is refused.
    Unbound,
    /// A constant, from a binder or the reference's own inline value.
    Literal(Vec<f64>),
    /// A field, evaluated in the reader's context.
    Field(Field),
}

impl Field {
    /// Reads a field from its JSON form, such as `{"fn": "position"}`.
    pub fn from_json(text: &str) -> Result<Self> {
        json::read(text, Self::from_spec)
    }

    /// The field's JSON form as its author wrote it, without whitespace.
    pub fn to_json(&self) -> String {
        self.spec().print(Layout::Compact)
    }

    /// The field as a file's string would hold it: as it was typed if it came from one, and
    /// otherwise with `@name`, `$name` and `.x`, which its `Display` form spells out.
    pub fn to_text(&self) -> String {
        self.typed_text().unwrap_or_else(|| format!("{self:#}"))
    }

    /// The text that it was typed as, with its inline values as they now are.
    fn typed_text(&self) -> Option<String> {
        Some(self.typed.as_ref()?.with_values(&self.expr.spec, &self.turned))
    }

    /// That text, as a file holds it.
    pub(crate) fn typed_json(&self) -> Option<Json> {
        let text = self.typed_text()?;
        Some(if self.typed.as_ref()?.is_array {
            Json::array(text.split('\n'))
        } else {
            text.as_str().into()
        })
    }

    /// Keeps the text that its spec was parsed from.
    pub(super) fn typed_as(self, typed: Typed) -> Self {
        Self { typed: Some(Arc::new(typed)), ..self }
    }

    /// Says which file its text is in, if it has one.
    pub(crate) fn note_source(&mut self, source: &Arc<Source>) {
        if let Some(typed) = &mut self.typed {
            Arc::make_mut(typed).source = Some(Arc::clone(source));
        }
    }

    /// Each reference is bound to its own inline value, or to nothing.
    pub(crate) fn from_spec(spec: &Json) -> Result<Self> {
        let expr = Arc::new(compile::compile(spec)?);
        let inline = |it: &Reference| it.inline.clone().map_or(Binding::Unbound, Binding::Literal);
        let references: Arc<[_]> =
            expr.references.iter().map(|it| (it.name.to_string(), inline(it))).collect();
        let width = widths::infer(&expr, &references)?;
        Ok(Self {
            size: expr.size,
            expr,
            references,
            turned: Arc::default(),
            width,
            typed: None,
            varies: false,
        })
    }

    pub(crate) fn expr(&self) -> &Expr {
        &self.expr
    }

    /// The name and binding of each `param` reference, by slot.
    pub(crate) fn references(&self) -> &[(String, Binding)] {
        &self.references
    }

    /// Where a term is first written, as in `$.args[1].opts.position` or, for typed text,
    /// `hills.json:12:40`. Only errors ask.
    pub(crate) fn path(&self, term: TermId) -> String {
        let (path, mark) = compile::place(&self.expr.spec, term);
        self.typed.as_ref().map_or(path, |typed| typed.place(mark))
    }

    /// The term that reads a reference.
    pub(crate) fn reader_of(&self, reference: usize) -> Option<TermId> {
        self.expr.terms.iter().position(|term| matches!(term, Term::Named(it) if *it == reference))
    }

    /// Where its typed text first reads a reference.
    pub(crate) fn typed_mark(&self, reference: usize) -> Mark {
        let term = self.typed.as_ref().and(self.reader_of(reference));
        term.map_or(Mark::NONE, |term| compile::place(&self.expr.spec, term).1)
    }

    /// The tree as written, with its inline values as they now are.
    pub(crate) fn spec(&self) -> Json {
        let rewrite = |spec, (name, value): &(SmolStr, Vec<f64>)| rewritten(&spec, name, value);
        self.turned.iter().fold(self.expr.spec.clone(), rewrite)
    }

    /// The inline value that one of this field's references now has.
    pub(crate) fn inline<'a>(&'a self, reference: &'a Reference) -> Option<&'a [f64]> {
        let written = reference.inline.as_deref()?;
        let turned = self.turned.iter().find(|(name, _)| *name == reference.name);
        Some(turned.map_or(written, |(_, value)| value))
    }

    /// The first reference of each name that has an inline value, and that value as it now is.
    pub(crate) fn inline_values(&self) -> IndexMap<&str, (&Reference, Param)> {
        let mut values = IndexMap::new();
        for reference in &self.expr.references {
            let value = match self.inline(reference) {
                None => continue,
                Some(&[x]) => x.into(),
                Some(tuple) => tuple.into(),
            };
            values.entry(reference.name.as_str()).or_insert((reference, value));
        }
        values
    }

    /// The same expression with each reference bound to the binder's value, or failing that to its
    /// inline value.
    pub(crate) fn bind<'a>(&self, binder: impl Fn(&str) -> Option<&'a Param>) -> Result<Self> {
        if self.references.is_empty() {
            return Ok(self.clone());
        }
        let (mut references, mut size) = (Vec::new(), self.expr.size);
        for reference in &self.expr.references {
            let name = &reference.name;
            let binding = match binder(name).map(Binding::of) {
                None | Some(Binding::Unbound) => self
                    .inline(reference)
                    .map_or(Binding::Unbound, |it| Binding::Literal(it.into())),
                Some(binding) => binding,
            };
            let check = binding.check(reference.is_variant);
            check.map_err(|error| error.within(format_args!("named value {name:?}")))?;
            size = size.saturating_add(binding.size().saturating_mul(reference.uses));
            references.push((name.to_string(), binding));
        }
        EXPRESSION_SIZE.check(size)?;
        let mut pairs = references.iter().zip(self.references());
        let width = match pairs.all(|(new, old)| new.1.width() == old.1.width()) {
            true => self.width,
            false => widths::infer(&self.expr, &references)?,
        };
        Ok(Self { references: references.into(), width, size, ..self.clone() })
    }

    /// The field with another inline value for a name. It takes effect at the next `bind`.
    pub(crate) fn turn(&self, name: &str, value: &Param) -> Result<Self> {
        let inline = self.expr.references.iter().filter(|reference| reference.inline.is_some());
        let named = inline.clone().filter(|reference| reference.name == name);
        let Some(width) = named.clone().find_map(|first| first.inline.as_ref().map(Vec::len))
        else {
            return Err(Error::unknown("inline value", name, inline.map(|it| &it.name)));
        };
        let Some(numbers) = value.numbers().filter(|numbers| numbers.len() == width) else {
            let array = format!("an array of {width} numbers");
            return Err(value.json().expected(if width == 1 { "a number" } else { &array }));
        };
        named.into_iter().try_for_each(|reference| reference.bounds.check(numbers))?;
        let others = self.turned.iter().filter(|(other, _)| other != name).cloned();
        Ok(Self { turned: others.chain([(name.into(), numbers.into())]).collect(), ..self.clone() })
    }
}

fn rewritten(json: &Json, name: &str, value: &[f64]) -> Json {
    deeper(|| match &json.shape {
        Shape::Array(items) => Json::array(items.iter().map(|item| rewritten(item, name, value))),
        Shape::Object(members) => Json::object(members.iter().map(|(key, member)| {
            let is_inline = key == "value" && reads(json, name);
            (
                key.clone(),
                if is_inline { inline_json(value) } else { rewritten(member, name, value) },
            )
        })),
        _ => json.clone(),
    })
}

impl Binding {
    /// Only numbers and fields can be read by name.
    pub fn of(value: &Param) -> Self {
        match (value, value.numbers()) {
            (Param::Field(field), _) => Self::Field(field.clone()),
            (_, Some(numbers)) if !numbers.is_empty() => Self::Literal(numbers.into()),
            _ => Self::Unbound,
        }
    }

    pub(crate) fn width(&self) -> Option<usize> {
        match self {
            Self::Unbound => None,
            Self::Literal(numbers) => Some(numbers.len()),
            Self::Field(field) => field.width,
        }
    }

    fn size(&self) -> usize {
        if let Self::Field(field) = self { field.size } else { self.width().unwrap_or(0) }
    }

    /// The value as the variant of a noise's seed.
    pub fn variant(&self) -> Result<u32> {
        let found = match self {
            Self::Literal(numbers) => match numbers[..] {
                [x] => return Ok(Json::from(x).whole(0.0, LAST_VARIANT)? as u32),
                _ => "an array",
            },
            Self::Unbound => "no value",
            Self::Field(_) => "a field",
        };
        Err(Error::invalid(format!("a noise seed's variant needs a whole number, found {found}")))
    }

    fn check(&self, is_variant: bool) -> Result<()> {
        match self {
            _ if is_variant => self.variant().map(drop),
            Self::Literal(numbers) => {
                numbers.iter().try_for_each(|&x| Json::from(x).number().map(drop))
            }
            _ => Ok(()),
        }
    }
}

impl PartialEq for Binding {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unbound, Self::Unbound) => true,
            (Self::Literal(a), Self::Literal(b)) => {
                a.iter().map(|x| x.to_bits()).eq(b.iter().map(|x| x.to_bits()))
            }
            (Self::Field(a), Self::Field(b)) => deeper(|| a == b),
            _ => false,
        }
    }
}

/// Equal expressions once their named values are put in.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        if Arc::ptr_eq(&self.expr, &other.expr) {
            return Arc::ptr_eq(&self.references, &other.references)
                || self.references == other.references;
        }
        let mut interner = Interner::default();
        interner.field(self) == interner.field(other)
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({self})")
    }
}
