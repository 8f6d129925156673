//! Counting the f64 operations in a shader, which set its speed on most cards.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, MathFunction, Module, Scalar,
    Statement,
};
use rustc_hash::FxHashMap;

use crate::{Result, Shader, fence};

/// About how many f64 operations a driver makes of a correctly rounded quotient or root.
const QUOTIENT_OR_ROOT: u32 = 9;

impl Shader {
    /// How many f64 operations an element takes in each stage, on the usual path.
    ///
    /// Each sum, product, comparison, floor and conversion from or to f64 counts 1 for each lane, and
    /// a quotient or root counts 9. Calls are followed. A branch on `rarely(..)` is left out, and of
    /// any other the costlier side counts. A loop that counts up from one literal to another is
    /// multiplied out, and any other counts once. Work that a driver may share or drop still counts.
    pub fn f64_operations(&self) -> Result<Vec<u32>> {
        let mut stretches = between_returns(&self.source())?;
        // The returns before the filters' are for invocations that have no element.
        let first = stretches.drain(..=stretches.len().saturating_sub(self.stages)).sum();
        stretches.insert(0, first);
        Ok(stretches)
    }
}

/// The operations of a shader's entry point, cut at each branch that returns.
pub(crate) fn between_returns(source: &str) -> Result<Vec<u32>> {
    let module = fence::read(source)?;
    let info = fence::analyse(&module)?;
    let calls = prices(&module, &info);
    let mut stretches = vec![0];
    for (place, entry) in module.entry_points.iter().enumerate() {
        let mut census = Census::new(&module, &calls, &entry.function, info.get_entry_point(place));
        for statement in &entry.function.body {
            let paths = census.statement(statement);
            let last = stretches.len() - 1;
            stretches[last] += paths.onward.max(paths.returning).unwrap_or(0);
            stretches.extend(paths.onward.and(paths.returning).map(|_| 0));
        }
    }
    Ok(stretches)
}

/// What a call of each function costs. A function comes after those that it calls.
fn prices(module: &Module, info: &ModuleInfo) -> Vec<u32> {
    let mut calls = Vec::new();
    for (handle, function) in module.functions.iter() {
        let paths = Census::new(module, &calls, function, &info[handle]).block(&function.body);
        calls.push(paths.onward.max(paths.returning).unwrap_or(0));
    }
    calls
}

/// The costliest way through some statements to the next, and the costliest to a return.
#[derive(Clone, Copy)]
struct Paths {
    onward: Option<u32>,
    returning: Option<u32>,
}

impl Paths {
    fn straight(operations: u32) -> Self {
        Self { onward: Some(operations), returning: None }
    }

    fn then(self, next: Self) -> Self {
        let after = |more: Option<u32>| Some(self.onward? + more?);
        Self { onward: after(next.onward), returning: self.returning.max(after(next.returning)) }
    }

    fn or(self, other: Self) -> Self {
        let returning = self.returning.max(other.returning);
        Self { onward: self.onward.max(other.onward), returning }
    }
}

struct Census<'a> {
    module: &'a Module,
    calls: &'a [u32],
    function: &'a Function,
    info: &'a FunctionInfo,
    /// What was last stored through each pointer.
    stored: FxHashMap<Handle<Expression>, Handle<Expression>>,
}

impl<'a> Census<'a> {
    fn new(
        module: &'a Module,
        calls: &'a [u32],
        function: &'a Function,
        info: &'a FunctionInfo,
    ) -> Self {
        Self { module, calls, function, info, stored: FxHashMap::default() }
    }

    fn block(&mut self, block: &Block) -> Paths {
        block.iter().fold(Paths::straight(0), |paths, next| paths.then(self.statement(next)))
    }

    fn statement(&mut self, statement: &Statement) -> Paths {
        match statement {
            Statement::Emit(range) => Paths::straight(range.clone().map(|it| self.price(it)).sum()),
            Statement::Call { function, .. } => Paths::straight(self.calls[function.index()]),
            Statement::Return { .. } => Paths { onward: None, returning: Some(0) },
            Statement::Block(inner) => self.block(inner),
            Statement::If { condition, reject, .. } if self.is_rare(*condition) => {
                self.block(reject)
            }
            Statement::If { accept, reject, .. } => self.block(accept).or(self.block(reject)),
            Statement::Switch { cases, .. } => {
                let cases = cases.iter().map(|case| self.block(&case.body));
                cases.fold(Paths::straight(0), Paths::or)
            }
            Statement::Loop { body, continuing, .. } => {
                let trips = self.trips(body).unwrap_or(1);
                let once = self.block(body).then(self.block(continuing));
                Paths { onward: Some(once.onward.unwrap_or(0) * trips), ..once }
            }
            Statement::Store { pointer, value } => {
                self.stored.insert(*pointer, *value);
                Paths::straight(0)
            }
            _ => Paths::straight(0),
        }
    }

    fn is_rare(&self, condition: Handle<Expression>) -> bool {
        matches!(self.function.expressions[condition], Expression::CallResult(function)
            if self.module.functions[function].name.as_deref() == Some("rarely"))
    }

    fn literal(&self, value: Handle<Expression>) -> Option<i64> {
        let expression = match self.function.expressions[value] {
            Expression::Constant(it) => {
                &self.module.global_expressions[self.module.constants[it].init]
            }
            ref other => other,
        };
        match *expression {
            Expression::Literal(Literal::I32(number)) => Some(number.into()),
            Expression::Literal(Literal::U32(number)) => Some(number.into()),
            _ => None,
        }
    }

    /// How often a `for` loop runs. Its test is the first branch of its body.
    fn trips(&self, body: &Block) -> Option<u32> {
        let expressions = &self.function.expressions;
        let test = body.iter().find_map(|statement| match statement {
            Statement::If { condition, .. } => Some(&expressions[*condition]),
            _ => None,
        });
        let &Expression::Binary { op, left, right } = test? else { return None };
        let Expression::Load { pointer } = expressions[left] else { return None };
        let Expression::LocalVariable(counter) = expressions[pointer] else { return None };
        let start = self.stored.get(&pointer).copied();
        let start = start.or(self.function.local_variables[counter].init)?;
        let span = self.literal(right)? - self.literal(start)?;
        match op {
            BinaryOperator::Less => span.try_into().ok(),
            BinaryOperator::LessEqual => (span + 1).try_into().ok(),
            _ => None,
        }
    }

    /// How many f64 a value holds.
    fn lanes(&self, value: Handle<Expression>) -> u32 {
        match self.info[value].ty.inner_with(&self.module.types).vector_size_and_scalar() {
            Some((size, Scalar::F64)) => size.map_or(1, |size| size as u32),
            _ => 0,
        }
    }

    fn price(&self, value: Handle<Expression>) -> u32 {
        let (operand, weight) = match self.function.expressions[value] {
            Expression::Binary { op: BinaryOperator::Divide, left: operand, .. }
            | Expression::Math { fun: MathFunction::Sqrt, arg: operand, .. } => {
                (operand, QUOTIENT_OR_ROOT)
            }
            Expression::Binary { left: operand, .. }
            | Expression::Math { arg: operand, .. }
            | Expression::As { expr: operand, convert: Some(_), .. } => (operand, 1),
            _ => return 0,
        };
        weight * self.lanes(value).max(self.lanes(operand))
    }
}
