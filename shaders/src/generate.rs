//! Writing a tape's entry point.
//!
//! One invocation takes one element through every stage, and returns at the filter that drops it.
//! Whatever is the same for every element, literals included, is worked out by the host and read
//! from a buffer. So the text depends on the tape's structure alone.

use pcg_kernels::tape::{Class, Fold, Op, Question, Scheduled, Tape, ValueId};
use rustc_hash::FxHashMap;

use crate::expression::expression;
use crate::shader::{FLAGS, Source};
use crate::{Cost, Shader, library};

impl Shader {
    /// Writes the shader of a tape.
    pub fn new(tape: &Tape) -> Self {
        Self::of_tape(tape, true)
    }

    /// The same without any matrices, which the host makes faster than it can read them back.
    pub fn without_transforms(tape: &Tape) -> Self {
        Self::of_tape(tape, false)
    }

    fn of_tape(tape: &Tape, wants_transforms: bool) -> Self {
        let schedule = tape.schedule();
        let stages = 1 + schedule.iter().filter(|s| s.instruction.op == Op::Keep).count();
        let shader = Self {
            stages,
            cpu_nanoseconds: Cost::of(tape).cpu_nanoseconds,
            ..Self::empty(vec!["main"])
        };
        let prologue = schedule.partition_point(|scheduled| scheduled.stage.is_none());
        let mut writer = Writer { shader, schedule, prologue, slots: FxHashMap::default() };
        let mut lines = Vec::new();
        for (place, Scheduled { instruction, stage }) in schedule.iter().enumerate() {
            match (stage, instruction.op) {
                (_, Op::Matrix | Op::StoreTransform) if !wants_transforms => {}
                (Some(stage), _) => lines.push(writer.statement(place, *stage)),
                (None, Op::Store(plane)) => {
                    let slot = writer.slot(instruction.operands[0]);
                    writer.store(plane, Source::Uniform(slot));
                }
                (None, _) => {}
            }
        }
        if stages > 1 {
            lines.push(format!("scratch[at] = {}u;", stages - 1));
        }
        let mut shader = writer.shader;
        shader.scratch_rows = usize::from(stages > 1) + shader.rows.len() - shader.rows_of(0).end;
        shader.entry_point = format!(
            "const INPUTS = {}u;\n\
             const LOOKUPS = INPUTS + {}u;\n\
             const TABLES = LOOKUPS + {}u;\n\n\
             @compute @workgroup_size(WORKGROUP)\n\
             fn main(@builtin(global_invocation_id) id: vec3<u32>) {{\n    \
             let segment = enter(id.y);\n    \
             let element = id.x;\n    \
             if element >= segment.len {{ return; }}\n    \
             let at = segment.start + element;\n    \
             {}\n}}\n",
            shader.uniforms.len(),
            shader.inputs.len(),
            shader.lookups.len(),
            lines.join("\n    ")
        );
        shader
    }
}

struct Writer<'a> {
    shader: Shader,
    schedule: &'a [Scheduled],
    /// How many instructions at the front are the same for every element.
    prologue: usize,
    slots: FxHashMap<ValueId, usize>,
}

impl Writer<'_> {
    fn slot(&mut self, value: ValueId) -> usize {
        *self.slots.entry(value).or_insert_with(|| push(&mut self.shader.uniforms, value))
    }

    fn store(&mut self, plane: u32, source: Source) {
        let (stores, plane) = (&mut self.shader.stores, plane as usize);
        stores.resize(stores.len().max(plane + 1), source);
        stores[plane] = source;
    }

    fn name(&mut self, value: ValueId) -> String {
        let results = self.schedule[value.instruction()].instruction.op.results();
        match (value.instruction().checked_sub(self.prologue), results) {
            (None, (Class::Word, _)) => format!("u32(slot({}u))", self.slot(value)),
            (None, (Class::Wide, _)) => format!("number({}u)", self.slot(value)),
            (Some(place), (_, 1)) => format!("v{place}"),
            (Some(place), _) => format!("v{place}[{}]", value.result()),
        }
    }

    fn statement(&mut self, place: usize, stage: usize) -> String {
        let instruction = &self.schedule[place].instruction;
        let (op, name) = (instruction.op, place - self.prologue);
        let operands: Vec<_> = instruction.operands.iter().map(|&it| self.name(it)).collect();
        let (shader, first) = (&mut self.shader, operands.first().map_or("", String::as_str));
        for file in library::files(op) {
            if !shader.files.contains(file) {
                shader.files.push(file);
            }
        }
        match op {
            Op::Index => format!("let v{name} = segment.first + element;"),
            Op::Load(plane) => {
                let input = push(&mut shader.inputs, plane as usize);
                format!("let v{name} = inputs[u32(slot(INPUTS + {input}u)) + element];")
            }
            Op::Lookup(question, lookup) => {
                let (table, operands) =
                    (push(&mut shader.lookups, lookup as usize), operands.join(", "));
                let function = answering(question);
                format!("let v{name} = {function}(u32(slot(LOOKUPS + {table}u)), {operands});")
            }
            Op::Tally(fold, _) => {
                let place = FLAGS + shader.stages - 1 + push(&mut shader.tallies, fold);
                match fold {
                    Fold::Least => format!("tally_greatest({place}u, ~sort_key({first}));"),
                    Fold::Greatest => format!("tally_greatest({place}u, sort_key({first}));"),
                    Fold::First => format!("tally_greatest({place}u, ~{first});"),
                    Fold::Union => format!("tally_union({place}u, {first});"),
                }
            }
            Op::Require => format!("if {first} == 0u {{ flag(UNMET); }}"),
            Op::Keep => format!("if {first} == 0u {{ scratch[at] = {stage}u; return; }}"),
            Op::Store(plane) => {
                let row = push(&mut shader.rows, stage);
                let (slab, place) = match stage {
                    0 => ("outputs", row),
                    _ => ("scratch", shader.scratch_row(row)),
                };
                self.store(plane, Source::Row(row));
                format!("{slab}[{place}u * job.stride + at] = {first};")
            }
            Op::StoreTransform => {
                shader.stores_transforms = true;
                let columns = operands.chunks(3).enumerate().map(|(column, entries)| {
                    let (entries, last) = (entries.join(", "), f32::from(column == 3).to_bits());
                    format!("transforms[4u * at + {column}u] = vec4({entries}, {last:#X}u);")
                });
                columns.collect::<Vec<_>>().join("\n    ")
            }
            _ => format!("let v{name} = {};", expression(op, &operands)),
        }
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

fn answering(question: Question) -> &'static str {
    match question {
        Question::Word => "listed_word",
        Question::Id => "place_of_id",
        Question::Pixels => "pixels",
        Question::Path => "nearest_path",
        Question::Area => "area_around",
        Question::Press => "press_target",
        Question::Point | Question::Ray => unreachable!("only the CPU answers {question:?}"),
    }
}
