//! One submission: a table of segments, and the dispatches that cover them all.
//!
//! Planes are the rows of slabs, so a shader has the same eight bindings however many it touches.
//! Survivors are gathered only once their counts have been read back, into slabs of just that size.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use pcg_kernels::Exec;
use wgpu::{BindGroup, BufferBinding, CommandEncoder, ComputePass, ComputePipeline, MapMode};

use crate::device::Mapping;
use crate::pool::{Lease, Purpose};
use crate::resident::{Packing, WORD};
use crate::shader::{FLAGS, Source};
use crate::{Error, Gpu, Input, Outcome, Result, Shader, Stored, Task, Traffic};

/// As in `job.wgsl`.
pub(crate) const WORKGROUP: usize = 256;
pub(crate) const MATRIX_WORDS: usize = 16;
/// Segments start at multiples of this many words, so that a host can bind any result as storage.
const ALIGNMENT: usize = 64;

/// Some of a task's elements, and where they start in a slab's rows.
pub(crate) struct Segment {
    pub task: usize,
    pub elements: Range<usize>,
    pub start: usize,
}

/// A stage's rows, with where each segment starts in a row, and then the stride.
type Slab = (Arc<Lease>, Vec<u32>);

impl Segment {
    pub fn padded(&self) -> usize {
        self.elements.len().next_multiple_of(ALIGNMENT)
    }

    /// The words of a row that holds them all.
    pub fn stride(all: &[Self]) -> usize {
        all.last().map_or(0, |last| last.start + last.padded())
    }
}

/// As in `job.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Job {
    zeros: [u32; 2],
    stride: u32,
    pitch: u32,
    status_pitch: u32,
    segments: u32,
    groups: u32,
    sums: u32,
    stage: u32,
    rows: u32,
    scratch_row: u32,
    padding: u32,
}

/// A range of a buffer's words.
pub(crate) struct Binding {
    pub buffer: Arc<Lease>,
    pub words: Range<usize>,
}

impl Binding {
    /// A binding cannot be empty, so one that is not used has room for one vector.
    pub fn new(gpu: &Gpu, words: usize) -> Result<Self> {
        let words = words.max(4);
        Ok(Self { buffer: gpu.pool.take(Purpose::Storage, words as u64 * WORD)?, words: 0..words })
    }

    fn holding<T: Pod>(gpu: &Gpu, values: &[T]) -> Result<Self> {
        let binding = Self::new(gpu, size_of_val(values) / WORD as usize)?;
        gpu.queue.write_buffer(&binding.buffer, 0, bytemuck::cast_slice(values));
        Ok(binding)
    }

    fn resource(&self) -> BufferBinding<'_> {
        let [offset, size] = [self.words.start, self.words.len()].map(|words| words as u64 * WORD);
        BufferBinding { buffer: &self.buffer, offset, size: NonZeroU64::new(size) }
    }
}

/// What all of a batch's dispatches bind.
struct Bound<'a> {
    gpu: &'a Gpu,
    /// A [`Job`] for each stage.
    jobs: Arc<Lease>,
    numbers: Binding,
    transforms: Binding,
    scratch: Binding,
    status: Binding,
    shelf: wgpu::Buffer,
}

/// A batch that the device is working on.
pub(crate) struct Batch<'a> {
    shader: &'a Shader,
    segments: &'a [Segment],
    bound: Bound<'a>,
    /// The rows that are stored before any filter.
    unfiltered: Binding,
    status: Mapping,
    /// It cannot be mapped for another upload until the device has read it.
    _staging: Option<Arc<Lease>>,
}

/// The planes that a batch reads, in one slab.
struct Inputs {
    slab: Binding,
    /// Each segment's slots for them.
    slots: Vec<u64>,
    staging: Option<Arc<Lease>>,
}

impl<'a> Batch<'a> {
    /// It is `None` if the tables of its lookups do not fit the device.
    pub fn submit(
        gpu: &'a Gpu,
        exec: &Exec,
        passes: &[ComputePipeline],
        (shader, tasks, segments): (&'a Shader, &[&Task], &'a [Segment]),
        transforms: Binding,
        traffic: &mut Traffic,
    ) -> Result<Option<Self>> {
        let lookups = segments.iter().flat_map(|it| &tasks[it.task].lookups).map(|it| &**it);
        let Some((shelf, places)) = gpu.stock(exec, &Vec::from_iter(lookups))? else {
            return Ok(None);
        };
        let mut encoder = gpu.encoder();
        let inputs = load(gpu, exec, &mut encoder, tasks, segments, traffic)?;
        let numbers = records(tasks, segments, &inputs.slots, &places);

        let (stride, groups, filters) =
            (Segment::stride(segments), groups(segments), shader.stages - 1);
        let (sums, reported) =
            (shader.scratch_rows * stride, segments.len() * shader.status_pitch());
        let mut jobs = vec![0; shader.stages * job_pitch(gpu)];
        for (stage, bytes) in jobs.chunks_mut(job_pitch(gpu)).enumerate() {
            let rows = shader.rows_of(stage);
            let job = Job {
                stride: stride as u32,
                pitch: (numbers.len() / segments.len()) as u32,
                status_pitch: shader.status_pitch() as u32,
                segments: segments.len() as u32,
                groups,
                sums: sums as u32,
                stage: stage as u32,
                rows: rows.len() as u32,
                scratch_row: if stage == 0 { 0 } else { shader.scratch_row(rows.start) as u32 },
                ..Job::default()
            };
            bytes[..size_of::<Job>()].copy_from_slice(bytemuck::bytes_of(&job));
        }
        let bound = Bound {
            gpu,
            jobs: gpu.pool.take(Purpose::Parameters, jobs.len() as u64)?,
            numbers: Binding::holding(gpu, &numbers)?,
            transforms,
            scratch: Binding::new(gpu, sums + filters * segments.len() * groups as usize)?,
            status: Binding::new(gpu, reported + if shader.is_crowd { 2 * stride } else { 0 })?,
            shelf,
        };
        gpu.queue.write_buffer(&bound.jobs, 0, &jobs);
        encoder.clear_buffer(&bound.status.buffer, 0, Some(bound.status.words.end as u64 * WORD));
        let unfiltered = Binding::new(gpu, shader.rows_of(0).len() * stride)?;

        let (group, [count, scan, _]) =
            (bound.group(&inputs.slab, &unfiltered), &gpu.pipelines.compaction);
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_bind_group(0, &group, &[0]);
        let across = segments.len() as u32;
        passes.iter().for_each(|it| dispatch(&mut pass, it, [groups, across, 1], traffic));
        if filters > 0 {
            dispatch(&mut pass, count, [groups, across, filters as u32], traffic);
            dispatch(&mut pass, scan, [1, across, filters as u32], traffic);
        }
        drop(pass);

        let bytes = reported as u64 * WORD;
        let readback = gpu.pool.take(Purpose::Download, bytes)?;
        encoder.copy_buffer_to_buffer(&bound.status.buffer, 0, &readback, 0, bytes);
        gpu.submit(encoder)?;
        let status = Mapping::start(readback, MapMode::Read, bytes);
        Ok(Some(Self { shader, segments, bound, unfiltered, status, _staging: inputs.staging }))
    }

    /// Waits for the flags and the counts, gathers the survivors, and adds to each task's outcome.
    pub fn finish(
        self,
        exec: &Exec,
        outcomes: &mut [Outcome],
        traffic: &mut Traffic,
    ) -> Result<()> {
        let Self { shader, segments, .. } = self;
        let view =
            self.status.finish(self.bound.gpu, exec)?.get_mapped_range().map_err(Error::device)?;
        let status: Vec<u32> = bytemuck::pod_collect_to_vec(&view);
        drop(view);
        let records = || status.chunks(shader.status_pitch()).zip(segments);
        let count = |(record, segment): (&[u32], &Segment), stage| match stage {
            0 => segment.elements.len(),
            _ => record[FLAGS + stage - 1] as usize,
        };
        let slabs = self.gather(|stage| records().map(|it| count(it, stage)).collect(), traffic)?;

        for (place, own @ (record, segment)) in records().enumerate() {
            let outcome = &mut outcomes[segment.task];
            // After a wrong value a guard may fail that the CPU would pass, so that flag comes last.
            match (&record[..FLAGS], &outcome) {
                ([_, 1, _], _) => {
                    *outcome = Outcome::HandedBack(
                        "an angle is above 1.6e6 radians, which only the CPU reduces",
                    );
                }
                ([_, _, 1], _) => {
                    *outcome =
                        Outcome::HandedBack("a search is too long, or too far out, for the device")
                }
                ([1, ..], Outcome::Done(_)) => *outcome = Outcome::Unmet,
                _ => {}
            }
            let Outcome::Done(output) = outcome else { continue };
            output.counts.iter_mut().enumerate().for_each(|(stage, all)| *all += count(own, stage));
            let keys = record[FLAGS + shader.stages - 1..].iter().zip(&shader.tallies);
            output
                .tallies
                .iter_mut()
                .zip(keys)
                .for_each(|(all, (&key, fold))| *all = fold.join(*all, key));
            for (plane, source) in output.planes.iter_mut().zip(&shader.stores) {
                if let (Stored::Dense(words), &Source::Row(row)) = (plane, source) {
                    let stage = shader.rows[row];
                    let Some((slab, starts)) = &slabs[stage] else { continue };
                    let row = (row - shader.rows_of(stage).start) * starts[segments.len()] as usize;
                    words.push(slab, row + starts[place] as usize, count(own, stage));
                }
            }
        }
        Ok(())
    }

    /// The slab of each stage that stores anything.
    fn gather(
        &self,
        counts: impl Fn(usize) -> Vec<usize>,
        traffic: &mut Traffic,
    ) -> Result<Vec<Option<Slab>>> {
        let (gpu, mut slabs, mut work) = (self.bound.gpu, Vec::new(), Vec::new());
        for stage in 0..self.shader.stages {
            let (rows, mut starts) = (self.shader.rows_of(stage).len(), vec![0]);
            let mut stride = 0;
            for count in if rows > 0 { counts(stage) } else { Vec::new() } {
                stride += count.next_multiple_of(ALIGNMENT);
                starts.push(stride as u32);
            }
            let slab = match stage {
                _ if stride == 0 => None,
                0 => Some(Arc::clone(&self.unfiltered.buffer)),
                _ => {
                    let (slab, places) =
                        (Binding::new(gpu, rows * stride)?, Binding::holding(gpu, &starts)?);
                    work.push((stage, self.bound.group(&places, &slab), places));
                    Some(slab.buffer)
                }
            };
            slabs.push(slab.map(|slab| (slab, starts)));
        }
        if !work.is_empty() {
            let mut encoder = gpu.encoder();
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for (stage, group, _) in &work {
                let size = [groups(self.segments), self.segments.len() as u32, 1];
                pass.set_bind_group(0, group, &[(stage * job_pitch(gpu)) as u32]);
                dispatch(&mut pass, &gpu.pipelines.compaction[2], size, traffic);
            }
            drop(pass);
            gpu.submit(encoder)?;
        }
        Ok(slabs)
    }
}

impl Bound<'_> {
    fn group(&self, inputs: &Binding, outputs: &Binding) -> BindGroup {
        let size = NonZeroU64::new(size_of::<Job>() as u64);
        let storage =
            [&self.numbers, inputs, outputs, &self.transforms, &self.scratch, &self.status];
        let resources = std::iter::once(BufferBinding { buffer: &self.jobs, offset: 0, size })
            .chain(storage.map(Binding::resource))
            .chain([self.shelf.as_entire_buffer_binding()]);
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(resource),
        });
        self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("pcg"),
            layout: &self.gpu.pipelines.bindings,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}

fn dispatch(
    pass: &mut ComputePass,
    code: &ComputePipeline,
    [x, y, z]: [u32; 3],
    traffic: &mut Traffic,
) {
    pass.set_pipeline(code);
    pass.dispatch_workgroups(x, y, z);
    traffic.dispatches += 1;
}

/// The workgroups of the longest segment.
fn groups(segments: &[Segment]) -> u32 {
    segments.iter().map(|it| it.elements.len().div_ceil(WORKGROUP) as u32).max().unwrap_or(0)
}

/// How far apart the jobs lie in their buffer.
fn job_pitch(gpu: &Gpu) -> usize {
    size_of::<Job>().next_multiple_of(gpu.limits.min_uniform_buffer_offset_alignment as usize)
}

/// Fills a slab with the planes that are on the device, and then those from the host.
fn load(
    gpu: &Gpu,
    exec: &Exec,
    encoder: &mut CommandEncoder,
    tasks: &[&Task],
    segments: &[Segment],
    traffic: &mut Traffic,
) -> Result<Inputs> {
    let all = || {
        segments
            .iter()
            .flat_map(|it| tasks[it.task].inputs.iter().map(|input| (input, it.elements.clone())))
    };
    let packing = Packing::of(all().filter_map(|(input, elements)| match input {
        Input::Device(words) => Some((words, elements)),
        Input::Host(_) => None,
    }));
    let (mut packed, mut sent, mut end) = (packing.starts.iter(), Vec::new(), packing.words);
    let mut slots = Vec::new();
    for (input, elements) in all() {
        slots.push(match input {
            Input::Device(_) => packed.next().map_or(0, |&start| start as u64),
            Input::Host(plane) => match plane.words().dense() {
                None => 1 << 32 | u64::from(plane.words().get(0)),
                Some(words) => {
                    end += elements.len();
                    sent.push(&words[elements.clone()]);
                    (end - elements.len()) as u64
                }
            },
        });
    }
    let slab = Binding::new(gpu, end)?;
    packing.record(encoder, &slab.buffer);
    let staging = (!sent.is_empty()).then(|| gpu.stage(exec, &sent)).transpose()?;
    if let Some(staging) = &staging {
        let [start, bytes] = [packing.words, end - packing.words].map(|words| words as u64 * WORD);
        encoder.copy_buffer_to_buffer(staging, 0, &slab.buffer, start, bytes);
        traffic.uploaded += bytes;
    }
    Ok(Inputs { slab, slots, staging })
}

/// The table of `numbers`, given all the segments' slots for inputs and the places of their lookups.
fn records(tasks: &[&Task], segments: &[Segment], inputs: &[u64], lookups: &[u32]) -> Vec<u64> {
    let size = |Task { uniforms, inputs, lookups, tables, .. }: &Task| {
        2 + uniforms.len() + inputs.len() + lookups.len() + tables.len()
    };
    let pitch = segments.iter().map(|it| size(tasks[it.task])).max().unwrap_or(0);
    let (mut inputs, mut lookups) = (inputs.iter(), lookups.iter());
    let mut numbers = Vec::with_capacity(pitch * segments.len());
    for (place, Segment { task, elements, start }) in segments.iter().enumerate() {
        let task = tasks[*task];
        numbers.extend([(elements.start as u64) << 32 | elements.len() as u64, *start as u64]);
        numbers.extend(&task.uniforms);
        numbers.extend(inputs.by_ref().take(task.inputs.len()));
        numbers.extend(lookups.by_ref().take(task.lookups.len()).map(|&it| u64::from(it)));
        numbers.extend(task.tables.iter().map(|entry| entry.to_bits()));
        numbers.resize((place + 1) * pitch, 0);
    }
    numbers
}
