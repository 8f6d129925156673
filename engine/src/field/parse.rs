//! From the text syntax to a field's JSON form.

use std::str::FromStr;

use indexmap::IndexSet;
use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::functions::Form;
use super::tokens::{self, Token};
use super::typed::Typed;
use super::{Field, FieldFunction};
use crate::ceilings::{EXPRESSION_DEPTH, JSON_DEPTH, TEXT_BYTES, deeper};
use crate::json::{Json, Mark, Shape};
use crate::{Error, Param, Result};

/// Each binary operator's symbol, function and level. Higher levels bind tighter.
pub(super) const OPERATORS: [(&str, &str, u8); 12] = [
    ("||", "max", 1),
    ("&&", "mul", 2),
    ("==", "eq", 3),
    ("!=", "ne", 3),
    ("<", "lt", 4),
    ("<=", "le", 4),
    (">", "gt", 4),
    (">=", "ge", 4),
    ("+", "add", 5),
    ("-", "sub", 5),
    ("*", "mul", 6),
    ("/", "div", 6),
];

/// Reads the text syntax, as in `clamp(perlinNoise({ frequency: 0.1 }) * $gain + @P.y, 0, 1)`.
impl FromStr for Field {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text, |spec| match spec.shape {
            Shape::Object(_) => Self::from_spec(spec),
            _ => Err(spec.refuse("a plain value is not a field; write constant(value)")),
        })
    }
}

/// Parses `text` and hands the tree to `interpret`. An error from either gets a line and column.
pub(crate) fn parse<T>(text: &str, interpret: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
    let _mode = FloatMode::standard();
    let value = tree(text, Mark::NONE).and_then(|tree| interpret(&tree));
    value.map_err(|error| error.located(text, Mark::offset))
}

/// Whether it is a string, or an array of strings that are its lines.
pub(crate) fn is_text(json: &Json) -> bool {
    json.items()
        .map_or(Some(json), <[_]>::first)
        .is_some_and(|it| matches!(it.shape, Shape::Text(_)))
}

/// [`parse`] for what [is text](is_text), with a field keeping it. If that is in a document, an error
/// is left to get its place there.
pub(crate) fn parse_typed(
    typed: &Json,
    interpret: impl FnOnce(&Json) -> Result<Param>,
) -> Result<Param> {
    let (text, is_array) = match &typed.shape {
        Shape::Text(text) => (text.clone(), false),
        _ => (typed.texts()?.join("\n").into(), true),
    };
    let value = match typed.mark {
        Mark::NONE => parse(&text, interpret)?,
        mark => interpret(&tree(&text, mark)?)?,
    };
    let Param::Field(field) = value else { return Ok(value) };
    Ok(field.typed_as(Typed { text, is_array, source: None }).into())
}

/// Where the operand ends that starts at this offset of a valid text.
pub(super) fn end_of_operand(text: &str, start: usize) -> usize {
    let mut parser = Parser { end: start, ..Parser::new(text, Mark::NONE) };
    _ = parser.advance().and_then(|_| parser.operand());
    text[..parser.start].trim_end().len()
}

fn tree(text: &str, whole: Mark) -> Result<Json> {
    TEXT_BYTES.check(text.len())?;
    let mut parser = Parser::new(text, whole);
    let tree = parser.advance().and_then(|_| parser.expression(0))?;
    match parser.token {
        Token::End => Ok(tree),
        _ => Err(parser.expected("an operator or the end")),
    }
}

/// A spec whose only key is `args`.
pub(super) fn call(function: &str, args: impl IntoIterator<Item = Json>) -> Json {
    Json::object([("fn", function.into()), ("args", Json::array(args))])
}

struct Parser<'a> {
    text: &'a str,
    /// The mark of the string that holds the text, if one does.
    whole: Mark,
    token: Token<'a>,
    start: usize,
    end: usize,
    depth: usize,
    /// The names that the enclosing `let`s have bound, outermost first.
    scope: IndexSet<SmolStr>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, whole: Mark) -> Self {
        Self { text, whole, token: Token::End, start: 0, end: 0, depth: 0, scope: IndexSet::new() }
    }

    /// Gives the current token, and moves to the next.
    fn advance(&mut self) -> Result<Token<'a>> {
        let token;
        (token, self.start, self.end) = tokens::next(self.text, self.end, self.whole)?;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn mark(&self) -> Mark {
        self.whole.inside(self.start)
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            _ => format!("`{}`", crate::error::shortened(&self.text[self.start..self.end])),
        };
        Error::invalid(format!("expected {what}, found {found}")).at(self.mark())
    }

    fn accept(&mut self, symbol: &'static str) -> Result<bool> {
        Ok(self.token == Token::Symbol(symbol) && self.advance().map(|_| true)?)
    }

    fn expect(&mut self, symbol: &'static str) -> Result<()> {
        if self.accept(symbol)? { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        EXPRESSION_DEPTH.check(self.depth).map_err(|error| error.at(self.mark()))?;
        let value = deeper(|| read(self));
        self.depth -= 1;
        value
    }

    /// Items up to a closing symbol. A trailing comma is allowed.
    fn list<T>(
        &mut self,
        close: &'static str,
        mut read: impl FnMut(&mut Self, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.nested(|this| {
            let mut items = Vec::new();
            while !this.accept(close)? {
                items.push(read(this, items.len())?);
                if !this.accept(",")? && this.token != Token::Symbol(close) {
                    return Err(this.expected(&format!("`,` or `{close}`")));
                }
            }
            Ok(items)
        })
    }

    /// An expression whose operators all have a level above `floor`.
    fn expression(&mut self, floor: u8) -> Result<Json> {
        let mut left = self.operand()?;
        while let Some(&(_, function, level)) =
            OPERATORS.iter().find(|it| self.token == Token::Symbol(it.0) && it.2 > floor)
        {
            let mark = self.mark();
            self.advance()?;
            left = chained(call(function, [left, self.expression(level)?]).marked(mark))?;
        }
        Ok(left)
    }

    /// What binds tighter than any operator, with the components that are taken of it.
    fn operand(&mut self) -> Result<Json> {
        let mut value = self.primary()?;
        while let Token::Component(index) = self.token {
            let (of, index) = (Json::array([value]), Json::from(index as f64));
            let spec = Json::object([("fn", "component".into()), ("args", of), ("index", index)]);
            value = chained(spec.marked(self.mark()))?;
            self.advance()?;
        }
        Ok(value)
    }

    fn primary(&mut self) -> Result<Json> {
        let mark = self.mark();
        if matches!(self.token, Token::End | Token::Component(_))
            || matches!(self.token, Token::Symbol(it) if !["-", "(", "[", "{"].contains(&it))
        {
            return Err(self.expected("an expression"));
        }
        let value = match self.advance()? {
            Token::Number(x) => x.into(),
            Token::Text(text) => text.as_str().into(),
            Token::Name("true") => true.into(),
            Token::Name("false") => false.into(),
            Token::Attribute("P") => Json::object([("fn", "position".into())]),
            Token::Attribute(name) => named("attribute", name),
            Token::Name("$") => return Err(tokens::nameless('$', "param").at(mark)),
            Token::Name(name) if name.starts_with('$') => named("param", &name[1..]),
            Token::Name(name) => self.call(name).map_err(|error| error.at(mark))?,
            Token::Symbol("-") => negated(self.nested(Self::operand)?)?,
            Token::Symbol("[") => Json::array(self.list("]", |this, _| this.expression(0))?),
            Token::Symbol("{") => self.object(|_, _| ())?,
            _ => {
                let inner = self.nested(|this| this.expression(0))?;
                return self.expect(")").map(|()| inner);
            }
        };
        Ok(value.marked(mark))
    }

    /// The rest of an object. `after_member` is given each key once its value has been read.
    fn object(&mut self, after_member: fn(&mut Self, &SmolStr)) -> Result<Json> {
        let mut seen = FxHashSet::default();
        let members = self.list("}", |this, _| {
            let key: SmolStr = match &this.token {
                Token::Name(name) => (*name).into(),
                Token::Text(text) => text.into(),
                _ => return Err(this.expected("a key")),
            };
            let key_mark = this.mark();
            if !seen.insert(key.clone()) {
                return Err(Error::invalid(format!("key {key:?} is repeated")).at(key_mark));
            }
            this.advance()?;
            this.expect(":")?;
            let value = this.expression(0)?;
            after_member(this, &key);
            let mark = value.mark.with_key(key_mark);
            Ok((key, value.marked(mark)))
        })?;
        Ok(Json::object(members))
    }

    /// A `let`'s names and operands. Each name comes into scope after its operand.
    fn bindings(&mut self) -> Result<Json> {
        let mark = self.mark();
        if !self.accept("{")? {
            return Err(self.expected("the names to bind, as in `{ a: 1 }`"));
        }
        Ok(self.object(|this, name| _ = this.scope.insert(name.clone()))?.marked(mark))
    }

    fn bare_name(&self, name: &str) -> Result<Json> {
        let is_function = FieldFunction::find(name).is_some();
        let is_bound = self.scope.contains(name);
        if !is_function && is_bound {
            return Ok(named("var", name));
        }
        let name = crate::error::shortened(name);
        let instead = match name.as_str() {
            _ if is_function && is_bound => {
                format!("{name}() for the function, and bind another name")
            }
            _ if is_function => format!("{name}()"),
            "P" => "position() or @P".to_owned(),
            _ => format!(
                "@{name} for an attribute or ${name} for a param, or bind it first with `let`"
            ),
        };
        Err(Error::invalid(format!("`{name}` is a bare name; write {instead}")))
    }

    fn call(&mut self, name: &str) -> Result<Json> {
        if !self.accept("(")? {
            return self.bare_name(name);
        }
        let (function, outer) = (FieldFunction::named(name)?, self.scope.len());
        let given = self.list(")", |this, index| match this.token {
            Token::Name(base) if function.form == Form::Fbm && index == 0 => {
                let base = Json::from(base).marked(this.mark());
                this.advance().map(|_| base)
            }
            _ if function.form == Form::Let && index == 0 => this.bindings(),
            _ => this.expression(0),
        })?;
        self.scope.truncate(outer);
        spec_of(function, given)
    }
}

fn named(function: &str, name: &str) -> Json {
    Json::object([("fn", function.into()), ("name", name.into())])
}

/// A chain of operators or components nests without brackets. Compiling counts its levels exactly.
fn chained(spec: Json) -> Result<Json> {
    match spec.depth as usize > JSON_DEPTH.most {
        true => Err(EXPRESSION_DEPTH.exceeded().at(spec.mark)),
        false => Ok(spec),
    }
}

fn negated(value: Json) -> Result<Json> {
    match value.shape {
        Shape::Number(x) => Ok((-x).into()),
        Shape::Object(_) => Ok(call("sub", [0.0.into(), value])),
        _ => Err(value.expected("a number or an expression after `-`")),
    }
}

/// Gives each of a call's arguments its key.
fn spec_of(function: &FieldFunction, given: Vec<Json>) -> Result<Json> {
    let form = function.form;
    let keys = if form == Form::Param { &["name", "opts"] } else { function.keys() };
    let operands = function.args.len().max(if function.is_variadic() { given.len() } else { 0 });
    let optional = keys.iter().filter(|key| form.is_optional(key)).count();
    let most = keys.iter().map(|&key| if key == "args" { operands } else { 1 }).sum::<usize>();
    if !(most - optional..=most).contains(&given.len()) {
        let usage = keys.iter().map(|&key| match key {
            "args" => function.arg_names().join(", "),
            _ => format!("{key}{}", ["", "?"][form.is_optional(key) as usize]),
        });
        let (name, usage) = (function.name, usage.collect::<Vec<_>>().join(", "));
        let amount = if given.len() > most { "many" } else { "few" };
        return Err(Error::invalid(format!("too {amount} arguments for {name}({usage})")));
    }
    let mut given = given.into_iter();
    let mut members = vec![(SmolStr::new_static("fn"), function.name.into())];
    for &key in keys {
        let value = match key {
            "args" => Some(Json::array(given.by_ref().take(operands))),
            _ => given.next(),
        };
        match (form, key, value) {
            (Form::Param, "opts", Some(options)) => {
                members.extend_from_slice(options.closed(&function.keys()[1..])?.0.members()?);
            }
            (_, _, value) => members.extend(value.map(|value| (key.into(), value))),
        }
    }
    Ok(Json::object(members))
}
