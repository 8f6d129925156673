//! Keeping the driver from rewriting f64 arithmetic.
//!
//! Drivers fuse a product into a sum, reassociate, and fold `x + 0` and `x × 0`, and WGSL has no way
//! to forbid it. So each f64 operand in a parsed shader has its bits xored with `job.zero`. The
//! driver cannot see through that, and so must round every operation by itself. Doing it here lets
//! the library read like the Rust that it mirrors, and leaves no operation to be forgotten.

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{
    Arena, AtomicFunction, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle,
    Literal, MathFunction, Module, Range, Scalar, ScalarKind, Span, Statement, Type, TypeInner,
    UniqueArena,
};

use crate::{Error, Mended, Result};

type Value = Handle<Expression>;

/// Parses a shader that includes `job.wgsl`, mends it, and fences its arithmetic.
pub fn parse(source: &str, mended: Mended) -> Result<Module> {
    fenced(mended.parse("", source)?)
}

pub fn read(source: &str) -> Result<Module> {
    naga::front::wgsl::parse_str(source)
        .map_err(|error| Error::Device(error.emit_to_string(source)))
}

/// Works out the type of every expression.
pub fn analyse(module: &Module) -> Result<ModuleInfo> {
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module);
    info.map_err(|error| Error::Device(format!("{:?}", error.as_inner())))
}

pub fn fenced(mut module: Module) -> Result<Module> {
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = analyse(&module)?;
    let job =
        module.global_variables.iter().find(|(_, global)| global.name.as_deref() == Some("job"));
    let (job, _) = job.ok_or_else(|| unsupported("a shader without `job`"))?;
    for (handle, function) in module.functions.iter_mut() {
        fence(function, &info[handle], &mut module.types, job)?;
    }
    for (place, entry) in module.entry_points.iter_mut().enumerate() {
        fence(&mut entry.function, info.get_entry_point(place), &mut module.types, job)?;
    }
    Ok(module)
}

fn unsupported(what: impl std::fmt::Debug) -> Error {
    Error::Device(format!("cannot make this exact: {what:?}"))
}

/// A function's expressions as they are written out again, with the fences between them.
struct Rewrite<'a> {
    types: &'a mut UniqueArena<Type>,
    expressions: Arena<Expression>,
    /// What the bits are xored with.
    zeros: [Value; 2],
    /// For each old expression: the first new one that it led to, and its own new place.
    moved: Vec<(usize, Value)>,
}

fn fence(
    function: &mut Function,
    info: &FunctionInfo,
    types: &mut UniqueArena<Type>,
    job: Handle<GlobalVariable>,
) -> Result<()> {
    let mut expressions = Arena::new();
    let mut append = |expression| expressions.append(expression, Span::UNDEFINED);
    let base = append(Expression::GlobalVariable(job));
    let pointers = [0, 1].map(|index| append(Expression::AccessIndex { base, index }));
    let zeros = pointers.map(|pointer| {
        // Hiding the lower half is enough, and costs one 32-bit operation.
        let lower = append(Expression::Load { pointer });
        append(Expression::As { expr: lower, kind: ScalarKind::Uint, convert: Some(8) })
    });

    let mut rewrite = Rewrite { types, expressions, zeros, moved: Vec::new() };
    for (_, expression) in function.expressions.iter() {
        let first = rewrite.expressions.len();
        let expression = rewrite.expression(expression.clone(), info)?;
        let place = rewrite.append(expression);
        rewrite.moved.push((first, place));
    }
    rewrite.block(&mut function.body)?;
    for (_, local) in function.local_variables.iter_mut() {
        rewrite.follow(&mut local.init);
    }
    let load_zeros = Statement::Emit(Range::new_from_bounds(pointers[0], zeros[1]));
    function.body.splice(0..0, Block::from_vec(vec![load_zeros]));
    function.named_expressions.clear();
    function.expressions = rewrite.expressions;
    Ok(())
}

fn intern(types: &mut UniqueArena<Type>, inner: TypeInner) -> Handle<Type> {
    types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

impl Rewrite<'_> {
    fn append(&mut self, expression: Expression) -> Value {
        self.expressions.append(expression, Span::UNDEFINED)
    }

    fn follow<'v>(&self, values: impl IntoIterator<Item = &'v mut Value>) {
        values.into_iter().for_each(|value| *value = self.moved[value.index()].1);
    }

    fn scalar(&mut self, value: Value, zero: Value) -> Value {
        let bitcast = |expr, kind| Expression::As { expr, kind, convert: None };
        let left = self.append(bitcast(value, ScalarKind::Uint));
        let op = BinaryOperator::ExclusiveOr;
        let hidden = self.append(Expression::Binary { op, left, right: zero });
        self.append(bitcast(hidden, ScalarKind::Float))
    }

    /// Follows an operand, and fences it if it is of f64. Returns whether it is.
    fn operand(&mut self, value: &mut Value, zero: Value, info: &FunctionInfo) -> bool {
        let inner = info[*value].ty.inner_with(self.types).clone();
        self.follow([&mut *value]);
        *value = match inner {
            TypeInner::Scalar(Scalar::F64) => self.scalar(*value, zero),
            TypeInner::Vector { size, scalar: Scalar::F64 } => {
                let components = (0..size as u32).map(|index| {
                    let component = self.append(Expression::AccessIndex { base: *value, index });
                    self.scalar(component, zero)
                });
                let components = components.collect();
                let ty = intern(self.types, inner);
                self.append(Expression::Compose { ty, components })
            }
            _ => return false,
        };
        true
    }

    fn is_nonzero_literal(&self, value: Value) -> bool {
        let expression = &self.expressions[self.moved[value.index()].1];
        matches!(expression, Expression::Literal(Literal::F64(number)) if *number != 0.0)
    }

    fn expression(
        &mut self,
        mut expression: Expression,
        info: &FunctionInfo,
    ) -> Result<Expression> {
        use Expression as E;
        let [zero, other_zero] = self.zeros;
        match &mut expression {
            E::Binary { op, left, right } => {
                // Behind one fence, `x − x`, `x / x` and `x == x` could still be folded.
                let commutes = matches!(op, BinaryOperator::Add | BinaryOperator::Multiply);
                for (value, zero) in
                    [(left, zero), (right, if commutes { zero } else { other_zero })]
                {
                    // A known divisor would become a rounded reciprocal, and a known zero be folded.
                    if *op != BinaryOperator::Divide && self.is_nonzero_literal(*value) {
                        self.follow([value]);
                    } else {
                        self.operand(value, zero, info);
                    }
                }
            }
            E::Math { fun, arg, arg1, arg2, arg3 } => {
                let exact = matches!(fun, MathFunction::Floor | MathFunction::Sqrt);
                if self.operand(arg, zero, info) && !exact {
                    return Err(unsupported(fun));
                }
                self.follow([arg1, arg2, arg3].into_iter().flatten());
            }
            E::As { expr, convert: Some(_), .. } => _ = self.operand(expr, zero, info),
            E::Compose { components, .. } => self.follow(components),
            E::Access { base, index } => self.follow([base, index]),
            E::Select { condition, accept, reject } => self.follow([condition, accept, reject]),
            E::AccessIndex { base: value, .. }
            | E::Splat { value, .. }
            | E::Swizzle { vector: value, .. }
            | E::Load { pointer: value }
            | E::Unary { expr: value, .. }
            | E::Relational { argument: value, .. }
            | E::ArrayLength(value)
            | E::As { expr: value, convert: None, .. } => self.follow([value]),
            E::Literal(_)
            | E::Constant(_)
            | E::ZeroValue(_)
            | E::FunctionArgument(_)
            | E::GlobalVariable(_)
            | E::LocalVariable(_)
            | E::CallResult(_)
            | E::AtomicResult { .. }
            | E::WorkGroupUniformLoadResult { .. } => {}
            other => return Err(unsupported(other)),
        }
        Ok(expression)
    }

    fn block(&self, block: &mut Block) -> Result<()> {
        for statement in block.iter_mut() {
            match statement {
                Statement::Emit(range) => {
                    let Some((first, last)) = range.first_and_last() else { continue };
                    let (start, end) = (self.moved[first.index()].0, self.moved[last.index()].1);
                    let places = start as u32..end.index() as u32 + 1;
                    *range = Range::from_index_range(places, &self.expressions);
                }
                Statement::Block(inner) => self.block(inner)?,
                Statement::If { condition, accept, reject } => {
                    self.follow([condition]);
                    self.block(accept)?;
                    self.block(reject)?;
                }
                Statement::Loop { body, continuing, break_if } => {
                    self.block(body)?;
                    self.block(continuing)?;
                    self.follow(break_if);
                }
                Statement::Switch { selector, cases } => {
                    self.follow([selector]);
                    cases.iter_mut().try_for_each(|case| self.block(&mut case.body))?;
                }
                Statement::Atomic { pointer, fun, value, result } => {
                    self.follow([pointer, value].into_iter().chain(result));
                    if let AtomicFunction::Exchange { compare } = fun {
                        self.follow(compare);
                    }
                }
                Statement::WorkGroupUniformLoad { pointer, result } => {
                    self.follow([pointer, result]);
                }
                Statement::Return { value } => self.follow(value),
                Statement::Store { pointer, value } => self.follow([pointer, value]),
                Statement::Call { arguments, result, .. } => {
                    self.follow(arguments.iter_mut().chain(result));
                }
                Statement::Break
                | Statement::Continue
                | Statement::ControlBarrier(_)
                | Statement::MemoryBarrier(_) => {}
                other => return Err(unsupported(other)),
            }
        }
        Ok(())
    }
}
