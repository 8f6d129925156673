//! From the text syntax to a field's JSON form.

use std::str::FromStr;

use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::functions::Form;
use super::tokens::{self, Token};
use super::{Field, FieldFunction};
use crate::ceilings::{EXPRESSION_DEPTH, TEXT_BYTES, deeper};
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
    let mut parser = Parser { text, token: Token::End, start: 0, end: 0, depth: 0 };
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
            // A chain of operators nests without brackets. A level is two deep, and the last spec's
            // literals at most four.
            let levels = left.depth.saturating_sub(4) as usize / 2;
            EXPRESSION_DEPTH.check(levels).map_err(|error| error.at(mark))?;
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
            Token::Symbol("{") => self.object()?,
            _ => {
                let inner = self.nested(|this| this.expression(0))?;
                return self.expect(")").map(|()| inner);
            }
        };
        Ok(value.marked(mark))
    }

    fn object(&mut self) -> Result<Json> {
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
            Ok((key, this.expression(0)?))
        })?;
        Ok(Json::object(members))
    }

    fn call(&mut self, name: &str) -> Result<Json> {
        if !self.accept("(")? {
            let name = crate::error::shortened(name);
            let instead = match FieldFunction::named(&name) {
                Ok(_) => format!("{name}()"),
                Err(_) if name == "P" => "position()".to_owned(),
                Err(_) => format!("attribute({name:?}) or param({name:?})"),
            };
            return Err(Error::invalid(format!("`{name}` is a bare name; write {instead}")));
        }
        let function = FieldFunction::named(name)?;
        let given = self.list(")", |this, index| match this.token {
            Token::Name(base) if function.form == Form::Fbm && index == 0 => {
                let base = Json::from(base).marked(this.mark());
                this.advance().map(|_| base)
            }
            _ => this.expression(0),
        })?;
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
fn spec_of(function: &FieldFunction, mut given: Vec<Json>) -> Result<Json> {
    let form = function.form;
    let keys = if form == Form::Param { &["name", "opts"] } else { form.named_keys() };
    let operands = if function.is_variadic() { given.len().max(1) } else { function.args.len() };
    let optional = keys.iter().filter(|key| form.is_optional(key)).count();
    let most = operands + keys.len();
    if !(most - optional..=most).contains(&given.len()) {
        let operands = function.args.iter().map(|(name, _)| (*name).to_owned());
        let keys =
            keys.iter().map(|key| format!("{key}{}", ["", "?"][form.is_optional(key) as usize]));
        let (name, usage) = (function.name, operands.chain(keys).collect::<Vec<_>>().join(", "));
        let amount = if given.len() > most { "many" } else { "few" };
        return Err(Error::invalid(format!("too {amount} arguments for {name}({usage})")));
    }
    let literals = given.split_off(operands);
    let mut members = vec![(SmolStr::new_static("fn"), function.name.into())];
    members.extend((operands > 0).then(|| ("args".into(), Json::array(given))));
    for (&key, literal) in keys.iter().zip(literals) {
        match (form, key) {
            (Form::Param, "opts") => {
                members.extend_from_slice(literal.closed(&form.named_keys()[1..])?.0.members()?);
            }
            _ => members.push((key.into(), literal)),
        }
    }
    Ok(Json::object(members))
}
