//! Standing in for the operations that a driver rounds loosely.
//!
//! Vulkan promises f64 division and square root only to single precision, and no direction of
//! rounding in f32. Where the self-test finds one of these wanting, every shader gets our own steps.

use naga::valid::FunctionInfo;
use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, MathFunction, Module, Range,
    ScalarKind, Statement, Type, TypeInner, UniqueArena,
};
use rustc_hash::FxHashMap;

use crate::{Result, fence};

/// The operations that a device does by our own steps, because its driver's are not exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mended {
    /// f64 division.
    pub division: bool,
    /// f64 square root.
    pub square_root: bool,
    /// f32 sums and products.
    pub singles: bool,
}

impl Mended {
    /// Their names, for a person to read.
    pub fn names(self) -> Vec<&'static str> {
        let operations = [
            (self.division, "f64 division"),
            (self.square_root, "f64 square root"),
            (self.singles, "f32 sums and products"),
        ];
        operations.into_iter().filter_map(|(mended, name)| mended.then_some(name)).collect()
    }

    /// Parses a shader with these mended. Whatever is in `front` comes before our steps.
    pub(crate) fn parse(self, front: &str, source: &str) -> Result<Module> {
        let source = match self.singles {
            true => source.replace("ROUNDS_TO_NEAREST = true", "ROUNDS_TO_NEAREST = false"),
            false => source.to_owned(),
        };
        let operations = [(self.division, "divide"), (self.square_root, "sqrt")];
        let operations: Vec<_> = operations.iter().filter(|it| it.0).map(|it| it.1).collect();
        if operations.is_empty() {
            return fence::read(&format!("{front}{source}"));
        }
        let (steps, vectors) = (include_str!("wgsl/exact.wgsl"), vector_forms("exact"));
        let mut module = fence::read(&format!("{front}{steps}{vectors}{source}"))?;
        substitute(&mut module, "exact", &operations)?;
        Ok(module)
    }
}

/// The f64 division and square root of a family of stand-ins, for vectors of each size.
pub(crate) fn vector_forms(family: &str) -> String {
    let forms = (2..=4).map(|size| {
        let each = |call: &str| {
            let lanes = (0..size).map(|lane| call.replace('#', &lane.to_string()));
            lanes.map(|call| format!("{family}_{call}")).collect::<Vec<_>>().join(", ")
        };
        let (quotients, roots) = (each("divide_f64(a[#], b[#])"), each("sqrt_f64(a[#])"));
        let ty = format!("vec{size}<f64>");
        format!(
            "fn {family}_divide_f64x{size}(a: {ty}, b: {ty}) -> {ty} {{ return {ty}({quotients}); }}\n\
             fn {family}_sqrt_f64x{size}(a: {ty}) -> {ty} {{ return {ty}({roots}); }}\n"
        )
    });
    forms.collect()
}

/// Turns these operations into calls of functions with names like `exact_divide_f64x3`, where there
/// is one. The family must come first in the source, and is itself left alone.
pub(crate) fn substitute(module: &mut Module, family: &str, operations: &[&str]) -> Result<()> {
    let info = fence::analyse(module)?;
    let members = module.functions.iter().filter_map(|(handle, function)| {
        Some((function.name.as_ref()?.strip_prefix(family)?.to_owned(), handle))
    });
    let members: FxHashMap<_, _> = members.collect();
    let last = members.values().max().copied();
    let stand_ins = StandIns { members, operations, types: &module.types };
    for (handle, function) in module.functions.iter_mut().filter(|it| Some(it.0) > last) {
        stand_ins.block(&mut function.body, &mut function.expressions, &info[handle]);
    }
    for (place, entry) in module.entry_points.iter_mut().enumerate() {
        let Function { body, expressions, .. } = &mut entry.function;
        stand_ins.block(body, expressions, info.get_entry_point(place));
    }
    Ok(())
}

struct StandIns<'a> {
    members: FxHashMap<String, Handle<Function>>,
    operations: &'a [&'a str],
    types: &'a UniqueArena<Type>,
}

impl StandIns<'_> {
    fn call(
        &self,
        expression: &Expression,
        ty: &TypeInner,
    ) -> Option<(Handle<Function>, Vec<Handle<Expression>>)> {
        use {BinaryOperator as B, Expression as E, MathFunction as M};
        let (operation, arguments) = match *expression {
            E::Binary { op: B::Add, left, right } => ("add", vec![left, right]),
            E::Binary { op: B::Multiply, left, right } => ("multiply", vec![left, right]),
            E::Binary { op: B::Divide, left, right } => ("divide", vec![left, right]),
            E::Math { fun: M::Sqrt, arg, .. } => ("sqrt", vec![arg]),
            E::Math { fun: M::InverseSqrt, arg, .. } => ("inverse_sqrt", vec![arg]),
            _ => return None,
        };
        let (size, scalar) = ty.vector_size_and_scalar()?;
        if scalar.kind != ScalarKind::Float || !self.operations.contains(&operation) {
            return None;
        }
        let lanes = size.map_or(String::new(), |size| format!("x{}", size as u8));
        let name = format!("_{operation}_f{}{lanes}", 8 * scalar.width);
        Some((*self.members.get(&name)?, arguments))
    }

    fn block(&self, block: &mut Block, expressions: &mut Arena<Expression>, info: &FunctionInfo) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut inner = |block: &mut Block| self.block(block, expressions, info);
            match &mut statement {
                Statement::Block(body) => inner(body),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    [first, second].into_iter().for_each(inner);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| inner(&mut case.body));
                }
                // A call is a statement, so it cuts the run of expressions in two.
                Statement::Emit(rest) => {
                    for value in rest.clone() {
                        let ty = info[value].ty.inner_with(self.types);
                        let Some((function, arguments)) = self.call(&expressions[value], ty) else {
                            continue;
                        };
                        let (places, at) = (rest.index_range(), value.index() as u32);
                        let before = Range::from_index_range(places.start..at, expressions);
                        *rest = Range::from_index_range(at + 1..places.end, expressions);
                        expressions[value] = Expression::CallResult(function);
                        block.push(Statement::Emit(before), span);
                        let result = Some(value);
                        block.push(Statement::Call { function, arguments, result }, span);
                    }
                }
                _ => {}
            }
            if !matches!(&statement, Statement::Emit(rest) if rest.first_and_last().is_none()) {
                block.push(statement, span);
            }
        }
    }
}
