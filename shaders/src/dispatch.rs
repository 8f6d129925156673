//! Running a shader over any number of elements, a chunk at a time.
//!
//! A chunk's planes are the rows of one slab, so a shader has the same seven bindings however many
//! planes it touches. Each chunk is compacted by itself and becomes one piece of each result.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use pcg_kernels::Exec;
use pcg_kernels::tape::{Bindings, Tape};
use wgpu::{BufferBinding, CommandEncoder, ComputePipeline};

use crate::device::guarded;
use crate::generate::{SCRATCH_HEADER, Source};
use crate::pool::{Lease, Purpose};
use crate::resident::WORD;
use crate::transfer::pop_beyond;
use crate::{Error, Gpu, Resident, Result, Shader, Traffic};

/// As in `job.wgsl`. Chunks are multiples of it, which also aligns their bindings.
const WORKGROUP: usize = 256;
const MATRIX_WORDS: usize = 16;
/// The flags `UNMET` and `HANDED_BACK` come before the counts in the status buffer.
const FLAGS: usize = 2;
const LARGEST_CHUNK: usize = 1 << 22;
/// A chunk is at most this much work for one CPU thread, which keeps even a slow device far from
/// the two seconds after which some systems reset it.
const CHUNK_NANOSECONDS: f64 = 6e8;
const CHUNKS_IN_FLIGHT: usize = 3;

/// Where the words of a plane of the bindings are.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Input<'a> {
    Host(&'a [u32]),
    Device(&'a Resident),
}

/// How a run ended.
#[derive(Debug)]
pub enum Outcome {
    /// With what the tape stored.
    Done(Output),
    /// An `Op::Require` was not met.
    Unmet,
    /// It met an angle so large that only the CPU reduces it exactly.
    HandedBack,
}

/// What a tape stored: the device's counterpart of [`Results`](pcg_kernels::tape::Results).
#[derive(Debug)]
pub struct Output {
    /// How many elements reached each stage.
    pub counts: Vec<usize>,
    /// The plane of each `Op::Store`.
    pub planes: Vec<Stored>,
    /// The matrices, 16 words each, in as few buffers as the device allows.
    pub transforms: Resident,
}

/// A stored plane.
#[derive(Debug)]
pub enum Stored {
    /// The same word for every element.
    Uniform(u32),
    /// A word for each element.
    Dense(Resident),
}

/// As in `job.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Job {
    zeros: [u32; 2],
    first: u32,
    len: u32,
    stride: u32,
    stage: u32,
    rows: u32,
    scratch_row: u32,
    output_row: u32,
    count_slot: u32,
    padding: [u32; 2],
}

/// A run in progress.
struct Run<'a> {
    gpu: &'a Gpu,
    shader: &'a Shader,
    pipeline: ComputePipeline,
    len: usize,
    /// The elements of a full chunk, and so the words of a slab's row.
    stride: usize,
    jobs: Arc<Lease>,
    numbers: Binding,
    inputs: Binding,
    scratch: Binding,
    status: Binding,
    /// Each chunk's output slab.
    slabs: Vec<Arc<Lease>>,
    transforms: Resident,
    /// The rest of the buffer that the last chunk's matrices went to.
    room_for_transforms: Option<Binding>,
}

/// A range of a buffer's words.
struct Binding {
    buffer: Arc<Lease>,
    words: Range<usize>,
}

impl Binding {
    /// A binding cannot be empty, so one that is not used has room for one vector.
    fn new(gpu: &Gpu, words: usize) -> Result<Self> {
        let words = words.max(4);
        Ok(Self { buffer: gpu.pool.take(Purpose::Storage, words as u64 * WORD)?, words: 0..words })
    }

    fn resource(&self) -> BufferBinding<'_> {
        let [offset, size] = [self.words.start, self.words.len()].map(|words| words as u64 * WORD);
        BufferBinding { buffer: &self.buffer, offset, size: NonZeroU64::new(size) }
    }
}

impl Gpu {
    /// Runs the shader of a tape over `len` elements, and waits for it. `input` says where a plane of
    /// the bindings is.
    pub fn run<'a>(
        &self,
        exec: &Exec,
        (tape, shader): (&Tape, &Shader),
        len: usize,
        bindings: &Bindings,
        input: impl Fn(usize) -> Input<'a>,
        traffic: &mut Traffic,
    ) -> Result<Outcome> {
        let matrix = if shader.stores_transforms { MATRIX_WORDS } else { 0 };
        exec.admit_bytes((len * (shader.unfiltered_rows() + matrix)) as f64 * WORD as f64)?;
        let mut numbers = tape.uniform_bits(exec.isa, bindings, &shader.uniforms);
        numbers.extend(bindings.tables.iter().map(|entry| entry.to_bits()));
        let inputs: Vec<_> = shader.inputs.iter().map(|&plane| input(plane)).collect();

        guarded(&self.device, || {
            let mut run = Run::new(self, shader, len, &numbers)?;
            let mut flying = VecDeque::new();
            for chunk in 0..run.chunks() {
                exec.check()?;
                let mut encoder = self.encoder();
                let staging = run.load(exec, &mut encoder, chunk, &inputs, traffic)?;
                let _unused_binding = run.dispatch(&mut encoder, chunk, traffic)?;
                flying.push_back((self.submit(encoder)?, staging));
                if let Some((oldest, _staging)) = pop_beyond(&mut flying, CHUNKS_IN_FLIGHT) {
                    self.wait(&oldest)?;
                }
            }
            run.finish(exec, &numbers)
        })
    }

    /// The most elements of a chunk, by the device's limits and by the time that they take.
    fn chunk_capacity(&self, shader: &Shader) -> Result<usize> {
        let limits = &self.limits;
        let words = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / WORD;
        let matrix = if shader.stores_transforms { MATRIX_WORDS } else { 0 };
        let rows = shader.inputs.len().max(shader.rows.len() + SCRATCH_HEADER).max(matrix);
        let brief = (CHUNK_NANOSECONDS / shader.cpu_nanoseconds) as usize;
        let groups = (words as usize / rows).min(brief.clamp(WORKGROUP, LARGEST_CHUNK)) / WORKGROUP;
        match groups.min(limits.max_compute_workgroups_per_dimension as usize) {
            0 => Err(Error::device(format!("{rows} planes are too many for one binding"))),
            groups => Ok(groups * WORKGROUP),
        }
    }
}

impl<'a> Run<'a> {
    fn new(gpu: &'a Gpu, shader: &'a Shader, len: usize, numbers: &[u64]) -> Result<Self> {
        let chunks = len.div_ceil(gpu.chunk_capacity(shader)?).max(1);
        let stride = len.div_ceil(chunks).max(1).next_multiple_of(WORKGROUP);
        let filtered = shader.rows.len() - shader.unfiltered_rows();
        let scratch_rows = if shader.stages > 1 { SCRATCH_HEADER + filtered } else { 0 };
        let job_bytes = chunks * shader.stages * job_pitch(gpu);
        let run = Self {
            gpu,
            shader,
            pipeline: gpu.pipelines.get(&gpu.device, shader)?,
            len,
            stride,
            jobs: gpu.pool.take(Purpose::Parameters, job_bytes as u64)?,
            numbers: Binding::new(gpu, 2 * numbers.len())?,
            inputs: Binding::new(gpu, shader.inputs.len() * stride)?,
            scratch: Binding::new(gpu, scratch_rows * stride)?,
            status: Binding::new(gpu, FLAGS + chunks * shader.stages)?,
            slabs: Vec::new(),
            transforms: Resident::default(),
            room_for_transforms: None,
        };
        let mut jobs = vec![0; job_bytes];
        let slots = jobs.chunks_mut(job_pitch(gpu)).take(run.chunks() * shader.stages);
        for (slot, bytes) in slots.enumerate() {
            let job = run.job(slot / shader.stages, slot % shader.stages);
            bytes[..size_of::<Job>()].copy_from_slice(bytemuck::bytes_of(&job));
        }
        gpu.queue.write_buffer(&run.jobs, 0, &jobs);
        gpu.queue.write_buffer(&run.numbers.buffer, 0, bytemuck::cast_slice(numbers));
        gpu.queue.write_buffer(&run.status.buffer, 0, &[0; FLAGS * WORD as usize]);
        Ok(run)
    }

    fn chunks(&self) -> usize {
        self.len.div_ceil(self.stride)
    }

    fn elements(&self, chunk: usize) -> Range<usize> {
        chunk * self.stride..self.len.min((chunk + 1) * self.stride)
    }

    /// The place of a chunk's stage among the jobs and among the counts.
    fn slot(&self, chunk: usize, stage: usize) -> usize {
        chunk * self.shader.stages + stage
    }

    fn job(&self, chunk: usize, stage: usize) -> Job {
        let (elements, rows) = (self.elements(chunk), &self.shader.rows);
        let output_row = rows.partition_point(|&row| row < stage);
        let filtered_row = output_row.saturating_sub(self.shader.unfiltered_rows());
        Job {
            first: elements.start as u32,
            len: elements.len() as u32,
            stride: self.stride as u32,
            stage: stage as u32,
            rows: rows.iter().filter(|&&row| row == stage).count() as u32,
            scratch_row: (SCRATCH_HEADER + filtered_row) as u32,
            output_row: output_row as u32,
            count_slot: (FLAGS + self.slot(chunk, stage)) as u32,
            ..Job::default()
        }
    }

    /// Fills the input slab. The staging that it returns is in use until the submission is done.
    fn load(
        &self,
        exec: &Exec,
        encoder: &mut CommandEncoder,
        chunk: usize,
        inputs: &[Input],
        traffic: &mut Traffic,
    ) -> Result<Option<Arc<Lease>>> {
        let (elements, slab) = (self.elements(chunk), &self.inputs.buffer);
        let (mut starts, mut sources) = (Vec::new(), Vec::new());
        for (input, start) in inputs.iter().zip((0..).step_by(self.stride)) {
            match input {
                Input::Device(words) => words.copy(encoder, elements.clone(), slab, start),
                Input::Host(words) => {
                    starts.push(start as u64 * WORD);
                    sources.push(&words[elements.clone()]);
                }
            }
        }
        if sources.is_empty() {
            return Ok(None);
        }
        let (staging, bytes) = (self.gpu.stage(exec, &sources)?, elements.len() as u64 * WORD);
        for (place, start) in (0..).zip(starts) {
            encoder.copy_buffer_to_buffer(&staging, place * bytes, slab, start, bytes);
            traffic.uploaded += bytes;
        }
        Ok(Some(staging))
    }

    /// Where a chunk's matrices go: after the last chunk's, for as long as one buffer can grow.
    fn place_transforms(&mut self, elements: Range<usize>) -> Result<Binding> {
        if !self.shader.stores_transforms {
            return Binding::new(self.gpu, 0);
        }
        let room = match self.room_for_transforms.take().filter(|room| !room.words.is_empty()) {
            Some(room) => room,
            None => {
                let most = (self.gpu.limits.max_buffer_size / WORD) as usize / MATRIX_WORDS;
                let matrices = (self.len - elements.start).min(most / self.stride * self.stride);
                let room = Binding::new(self.gpu, matrices * MATRIX_WORDS)?;
                self.transforms.push(&room.buffer, 0, room.words.len());
                room
            }
        };
        let Binding { buffer, words } = room;
        let end = words.start + elements.len() * MATRIX_WORDS;
        self.room_for_transforms =
            Some(Binding { buffer: Arc::clone(&buffer), words: end..words.end });
        Ok(Binding { buffer, words: words.start..end })
    }

    /// Records a chunk's dispatches. What it returns must live until they are submitted.
    fn dispatch(
        &mut self,
        encoder: &mut CommandEncoder,
        chunk: usize,
        traffic: &mut Traffic,
    ) -> Result<Binding> {
        let (gpu, elements) = (self.gpu, self.elements(chunk));
        let groups = elements.len().div_ceil(WORKGROUP) as u32;
        let outputs = Binding::new(gpu, self.shader.rows.len() * self.stride)?;
        let transforms = self.place_transforms(elements)?;
        let size = NonZeroU64::new(size_of::<Job>() as u64);
        let storage =
            [&self.numbers, &self.inputs, &outputs, &transforms, &self.scratch, &self.status];
        let resources = std::iter::once(BufferBinding { buffer: &self.jobs, offset: 0, size })
            .chain(storage.map(Binding::resource));
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(resource),
        });
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("pcg"),
            layout: &gpu.pipelines.bindings,
            entries: &entries.collect::<Vec<_>>(),
        });

        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        let mut dispatch = |pipeline, stage, groups| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[(self.slot(chunk, stage) * job_pitch(gpu)) as u32]);
            pass.dispatch_workgroups(groups, 1, 1);
            traffic.dispatches += 1;
        };
        dispatch(&self.pipeline, 0, groups);
        let [count, scan, gather] = &gpu.pipelines.compaction;
        for stage in 1..self.shader.stages {
            dispatch(count, stage, groups);
            dispatch(scan, stage, 1);
            if self.shader.rows.contains(&stage) {
                dispatch(gather, stage, groups);
            }
        }
        self.slabs.push(outputs.buffer);
        Ok(transforms)
    }

    /// Waits for the flags and the counts, and cuts the slabs into planes.
    fn finish(self, exec: &Exec, numbers: &[u64]) -> Result<Outcome> {
        let mut status = Resident::default();
        status.push(&self.status.buffer, 0, self.status.words.len());
        let status = self.gpu.download(exec, &[&status], &mut Traffic::default())?.remove(0);
        // After a wrong angle a guard may fail that the CPU would pass, so that flag comes first.
        match status[..FLAGS] {
            [0, 0] => {}
            [_, 0] => return Ok(Outcome::Unmet),
            _ => return Ok(Outcome::HandedBack),
        }
        let count = |chunk, stage| match stage {
            0 => self.elements(chunk).len(),
            _ => status[FLAGS + self.slot(chunk, stage)] as usize,
        };
        let total = |stage| (0..self.chunks()).map(|chunk| count(chunk, stage)).sum();
        let counts: Vec<usize> = (0..self.shader.stages).map(total).collect();
        let planes = self.shader.stores.iter().map(|&source| match source {
            Source::Uniform(slot) => Ok(Stored::Uniform(numbers[slot] as u32)),
            Source::Row(row) => {
                let (stage, mut plane) = (self.shader.rows[row], Resident::default());
                exec.admit_bytes(counts[stage] as f64 * WORD as f64)?;
                for (chunk, slab) in self.slabs.iter().enumerate() {
                    plane.push(slab, row * self.stride, count(chunk, stage));
                }
                Ok(Stored::Dense(plane))
            }
        });
        let planes = planes.collect::<Result<_>>()?;
        Ok(Outcome::Done(Output { counts, planes, transforms: self.transforms }))
    }
}

/// How far apart the jobs lie in their buffer.
fn job_pitch(gpu: &Gpu) -> usize {
    size_of::<Job>().next_multiple_of(gpu.limits.min_uniform_buffer_offset_alignment as usize)
}
