//! From the text syntax to a field's JSON form.

use std::str::FromStr;

use indexmap::IndexSet;
use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::functions::Form;
use super::tokens::{self, Token};
use super::{Field, FieldFunction};
use crate::ceilings::{EXPRESSION_DEPTH, JSON_DEPTH, TEXT_BYTES, deeper};
use crate::json::{Json, Mark, Shape};
use crate::{Error, Result};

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

/// Reads the text syntax, as in `clamp(perlinNoise({ frequency: 0.1 }) * 2, 0, 1)`.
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
    TEXT_BYTES.check(text.len())?;
    let mut parser =
        Parser { text, token: Token::End, start: 0, end: 0, depth: 0, scope: IndexSet::new() };
    let tree = parser.advance().and_then(|_| parser.expression(0));
    let value = tree.and_then(|tree| match parser.token {
        Token::End => interpret(&tree),
        _ => Err(parser.expected("an operator or the end")),
    });
    // Marks here count bytes.
    value.map_err(|error| error.located(text, Some))
}

/// A spec whose only key is `args`.
pub(super) fn call(function: &str, args: impl IntoIterator<Item = Json>) -> Json {
    Json::object([("fn", function.into()), ("args", Json::array(args))])
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    start: usize,
    end: usize,
    depth: usize,
    /// The names that the enclosing `let`s have bound, outermost first.
    scope: IndexSet<SmolStr>,
}

impl<'a> Parser<'a> {
    /// Gives the current token, and moves to the next.
    fn advance(&mut self) -> Result<Token<'a>> {
        let token;
        (token, self.start, self.end) = tokens::next(self.text, self.end)?;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn mark(&self) -> Mark {
        Mark::token(self.start)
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
        let mut left = self.primary()?;
        while let Some(&(_, function, level)) =
            OPERATORS.iter().find(|it| self.token == Token::Symbol(it.0) && it.2 > floor)
        {
            let mark = self.mark();
            self.advance()?;
            left = call(function, [left, self.expression(level)?]).marked(mark);
            // A chain of operators nests without brackets. Compiling counts its levels exactly.
            if left.depth as usize > JSON_DEPTH.most {
                return Err(EXPRESSION_DEPTH.exceeded().at(mark));
            }
        }
        Ok(left)
    }

    fn primary(&mut self) -> Result<Json> {
        let mark = self.mark();
        if matches!(self.token, Token::End)
            || matches!(self.token, Token::Symbol(it) if !["-", "(", "[", "{"].contains(&it))
        {
            return Err(self.expected("an expression"));
        }
        let value = match self.advance()? {
            Token::Number(x) => x.into(),
            Token::Text(text) => text.as_str().into(),
            Token::Name("true") => true.into(),
            Token::Name("false") => false.into(),
            Token::Name(name) => self.call(name).map_err(|error| error.at(mark))?,
            Token::Symbol("-") => negated(self.nested(Self::primary)?)?,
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
            if !seen.insert(key.clone()) {
                return Err(Error::invalid(format!("key {key:?} is repeated")).at(this.mark()));
            }
            this.advance()?;
            this.expect(":")?;
            let value = this.expression(0)?;
            after_member(this, &key);
            Ok((key, value))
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
        if !is_function && self.scope.contains(name) {
            return Ok(Json::object([("fn", "var".into()), ("name", name.into())]));
        }
        let name = crate::error::shortened(name);
        let instead = match name.as_str() {
            _ if is_function => format!("{name}()"),
            "P" => "position()".to_owned(),
            _ => format!("attribute({name:?}) or param({name:?}), or bind it first with `let`"),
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
