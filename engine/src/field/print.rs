//! From a field's JSON form to the text syntax.

use std::fmt::{self, Display, Formatter, Result};

use pcg_scheduler::FloatMode;
use smol_str::SmolStr;

use super::functions::Form;
use super::parse::OPERATORS;
use super::tokens::{COMPONENTS, is_name, own_name};
use super::{Field, FieldFunction};
use crate::ceilings::deeper;
use crate::json::{Json, Layout, Shape, quoted};

/// The level of a leading `-`, which is above every operator's. Only a component binds tighter.
const NEGATION: u8 = 7;

/// The text syntax. Parsing it gives the same field. With `{:#}` it uses `@name`, `$name` and `.x`.
impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let _mode = FloatMode::standard();
        expression(&self.spec(), 0, f)
    }
}

/// A number or an array of them.
pub(super) fn literal(json: &Json) -> String {
    fmt::from_fn(|f| expression(json, 0, f)).to_string()
}

/// An operator whose level is not above `floor` gets parentheses.
fn expression(json: &Json, floor: u8, f: &mut Formatter) -> Result {
    let function = json.get("fn").and_then(|name| FieldFunction::find(name.text().ok()?));
    deeper(|| match (&json.shape, function) {
        (_, Some(function)) => spec(function, json, floor, f),
        (Shape::Number(x), _) if *x == 0.0 && x.is_sign_negative() => f.write_str("-0"),
        (Shape::Array(items), _) => list(["[", "]"], items, f, |item, f| expression(item, 0, f)),
        (Shape::Object(members), _) => object(members, f),
        _ => f.write_str(&json.print(Layout::Compact)),
    })
}

fn spec(function: &FieldFunction, json: &Json, floor: u8, f: &mut Formatter) -> Result {
    let args = json.get("args").and_then(|args| args.items().ok()).unwrap_or_default();
    if f.alternate()
        && let Some(written) = shorthand(function, json, args, floor, f)
    {
        return written;
    }
    // `||` and `&&`, the two loosest, are only other spellings of `max` and `*`.
    let operator = OPERATORS[2..].iter().find(|(_, name, _)| *name == function.name);
    if let (Some(&(symbol, _, level)), [left, right]) = (operator, args) {
        let [open, close] = if level > floor { ["", ""] } else { ["(", ")"] };
        f.write_str(open)?;
        expression(left, level - 1, f)?;
        write!(f, " {symbol} ")?;
        expression(right, level, f)?;
        return f.write_str(close);
    }
    // A checked `var` is in scope and is named like no function, so its bare name parses back.
    if let (Form::Var, Some(Ok(name))) = (function.form, json.get("name").map(Json::text)) {
        return f.write_str(name);
    }
    let mut given = Vec::new();
    for &key in function.keys() {
        match key {
            "args" => given.extend(args.iter().map(|arg| (key, arg.clone()))),
            _ => given.extend(json.get(key).map(|literal| (key, literal.clone()))),
        }
    }
    if function.form == Form::Param && given.len() > 1 {
        let options = Json::object(given.split_off(1));
        given.push(("opts", options));
    }
    f.write_str(function.name)?;
    list(["(", ")"], &given, f, |(key, value), f| match &value.shape {
        Shape::Text(base) if *key == "base" => f.write_str(base),
        _ => expression(value, 0, f),
    })
}

/// Writes a spec in its short form, if it has one.
fn shorthand(
    function: &FieldFunction,
    json: &Json,
    args: &[Json],
    floor: u8,
    f: &mut Formatter,
) -> Option<Result> {
    let lone_name = || {
        let name = json.get("name")?.text().ok()?;
        (json.members().ok()?.len() == 2 && own_name(name) == name).then_some(name)
    };
    let is_spec = |operand: &Json| matches!(operand.shape, Shape::Object(_));
    Some(match (function.form, args) {
        (Form::Position, _) => f.write_str("@P"),
        (Form::Attribute, _) => write!(f, "@{}", lone_name().filter(|name| *name != "P")?),
        (Form::Param, _) => write!(f, "${}", lone_name()?),
        (Form::Component, [of]) if is_spec(of) => {
            let component = COMPONENTS.get(json.get("index")?.number().ok()? as usize)?;
            expression(of, NEGATION, f).and_then(|()| write!(f, ".{component}"))
        }
        (_, [zero, of]) if function.name == "sub" && floor < NEGATION && is_spec(of) => {
            zero.number().ok().filter(|x| x.to_bits() == 0)?;
            f.write_str("-").and_then(|()| expression(of, NEGATION, f))
        }
        _ => return None,
    })
}

fn object(members: &[(SmolStr, Json)], f: &mut Formatter) -> Result {
    let braces = if members.is_empty() { ["{", "}"] } else { ["{ ", " }"] };
    list(braces, members, f, |(key, value), f| {
        write!(f, "{}: ", if is_name(key) { key.to_string() } else { quoted(key) })?;
        expression(value, 0, f)
    })
}

fn list<T>(
    [open, close]: [&str; 2],
    items: &[T],
    f: &mut Formatter,
    write: impl Fn(&T, &mut Formatter) -> Result,
) -> Result {
    f.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index > 0 { ", " } else { "" })?;
        write(item, f)?;
    }
    f.write_str(close)
}
