//! Writing a tape's entry point.
//!
//! One invocation takes one element through every stage, and returns at the filter that drops it.
//! Whatever is the same for every element, literals included, is worked out by the host and read
//! from a buffer. So the text depends on the tape's structure alone.

use pcg_kernels::tape::{Class, Op, Scheduled, Tape, ValueId};
use rustc_hash::FxHashMap;

use crate::expression::expression;
use crate::{Cost, library};

/// The rows of the scratch slab that come before its planes. See `job.wgsl`.
pub(crate) const SCRATCH_HEADER: usize = 2;

/// A tape as WGSL, and where its operands and results lie.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) entry_point: String,
    files: Vec<&'static str>,
    /// The values at the front of the `numbers` buffer.
    pub(crate) uniforms: Vec<ValueId>,
    /// The plane of the bindings that fills each row of the input slab.
    pub(crate) inputs: Vec<usize>,
    /// The stage of each row of the output slab, ascending.
    pub(crate) rows: Vec<usize>,
    /// Where each stored plane comes from.
    pub(crate) stores: Vec<Source>,
    pub(crate) stages: usize,
    pub(crate) stores_transforms: bool,
    pub(crate) cpu_nanoseconds: f64,
}

/// Where a stored plane comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// This one of the uniforms.
    Uniform(usize),
    /// This row of the output slab.
    Row(usize),
}

impl Shader {
    /// Writes the shader of a tape.
    pub fn new(tape: &Tape) -> Self {
        let schedule = tape.schedule();
        let mut shader = Self {
            entry_point: String::new(),
            files: library::CORE.to_vec(),
            uniforms: Vec::new(),
            inputs: Vec::new(),
            rows: Vec::new(),
            stores: Vec::new(),
            stages: 1 + schedule.iter().filter(|s| s.instruction.op == Op::Keep).count(),
            stores_transforms: false,
            cpu_nanoseconds: Cost::of(tape).cpu_nanoseconds,
        };
        let prologue = schedule.partition_point(|scheduled| scheduled.stage.is_none());
        let mut writer = Writer { schedule, prologue, slots: FxHashMap::default() };
        let mut lines = Vec::new();
        for (place, Scheduled { instruction, stage }) in schedule.iter().enumerate() {
            match (stage, instruction.op) {
                (Some(stage), _) => lines.push(writer.statement(&mut shader, place, *stage)),
                (None, Op::Store(plane)) => {
                    let slot = writer.slot(&mut shader, instruction.operands[0]);
                    shader.store(plane, Source::Uniform(slot));
                }
                (None, _) => {}
            }
        }
        if shader.stages > 1 {
            lines.push(format!("scratch[element] = {}u;", shader.stages - 1));
        }
        shader.entry_point = format!(
            "const TABLES = {}u;\n\n\
             @compute @workgroup_size(WORKGROUP)\n\
             fn main(@builtin(global_invocation_id) id: vec3<u32>) {{\n    \
             let element = id.x;\n    \
             if element >= job.len {{ return; }}\n    \
             {}\n}}\n",
            shader.uniforms.len(),
            lines.join("\n    ")
        );
        shader
    }

    /// The whole shader: the library files that it needs, then its entry point.
    pub fn source(&self) -> String {
        format!("{}\n{}", self.files.join("\n"), self.entry_point)
    }

    /// How many rows of the output slab are written before any filter.
    pub(crate) fn unfiltered_rows(&self) -> usize {
        self.rows.partition_point(|&stage| stage == 0)
    }

    fn store(&mut self, plane: u32, source: Source) {
        let plane = plane as usize;
        self.stores.resize(self.stores.len().max(plane + 1), source);
        self.stores[plane] = source;
    }
}

struct Writer<'a> {
    schedule: &'a [Scheduled],
    /// How many instructions at the front are the same for every element.
    prologue: usize,
    slots: FxHashMap<ValueId, usize>,
}

impl Writer<'_> {
    fn slot(&mut self, shader: &mut Shader, value: ValueId) -> usize {
        *self.slots.entry(value).or_insert_with(|| {
            shader.uniforms.push(value);
            shader.uniforms.len() - 1
        })
    }

    fn name(&mut self, shader: &mut Shader, value: ValueId) -> String {
        let results = self.schedule[value.instruction()].instruction.op.results();
        match (value.instruction().checked_sub(self.prologue), results) {
            (None, (Class::Word, _)) => format!("u32(numbers[{}])", self.slot(shader, value)),
            (None, (Class::Wide, _)) => format!("number({}u)", self.slot(shader, value)),
            (Some(place), (_, 1)) => format!("v{place}"),
            (Some(place), _) => format!("v{place}[{}]", value.result()),
        }
    }

    fn statement(&mut self, shader: &mut Shader, place: usize, stage: usize) -> String {
        let instruction = &self.schedule[place].instruction;
        let (op, name) = (instruction.op, place - self.prologue);
        let operands: Vec<_> = instruction.operands.iter().map(|&v| self.name(shader, v)).collect();
        for file in library::files(op) {
            if !shader.files.contains(file) {
                shader.files.push(file);
            }
        }
        match op {
            Op::Load(plane) => {
                let row = shader.inputs.len();
                shader.inputs.push(plane as usize);
                format!("let v{name} = inputs[{row}u * job.stride + element];")
            }
            Op::Require => format!("if {} == 0u {{ flag(UNMET); }}", operands[0]),
            Op::Keep => {
                format!("if {} == 0u {{ scratch[element] = {stage}u; return; }}", operands[0])
            }
            Op::Store(plane) => {
                let row = shader.rows.len();
                shader.store(plane, Source::Row(row));
                shader.rows.push(stage);
                let (slab, row) = match stage {
                    0 => ("outputs", row),
                    _ => ("scratch", SCRATCH_HEADER + row - shader.unfiltered_rows()),
                };
                format!("{slab}[{row}u * job.stride + element] = {};", operands[0])
            }
            Op::StoreTransform => {
                shader.stores_transforms = true;
                let columns = operands.chunks(3).enumerate().map(|(column, entries)| {
                    let (entries, last) = (entries.join(", "), f32::from(column == 3).to_bits());
                    format!("transforms[4u * element + {column}u] = vec4({entries}, {last:#X}u);")
                });
                columns.collect::<Vec<_>>().join("\n    ")
            }
            _ => format!("let v{name} = {};", expression(op, &operands)),
        }
    }
}
