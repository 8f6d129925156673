//! Running a shader for any number of tasks, of any length.
//!
//! Tasks are cut into segments that fit the device, and as many segments as fit make one batch. Each
//! segment is compacted by itself, and becomes one piece of each of its task's results.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use pcg_kernels::Exec;

use crate::batch::{Batch, Binding, MATRIX_WORDS, Segment, WORKGROUP};
use crate::device::guarded;
use crate::pool::Purpose;
use crate::resident::{GAP, WORD};
use crate::shader::Source;
use crate::transfer::pop_beyond;
use crate::{Error, Gpu, Outcome, Output, Resident, Result, Shader, Stored, Task, Traffic};

const LARGEST_BATCH: usize = 1 << 23;
/// A batch is at most this much work for one CPU thread, which keeps even a slow device far from
/// the two seconds after which some systems reset it.
const BATCH_NANOSECONDS: f64 = 6e8;
const BATCHES_IN_FLIGHT: usize = 3;

impl Gpu {
    /// Runs a shader for each task, and waits. A thread of the pool does other work meanwhile.
    pub fn run(
        &self,
        exec: &Exec,
        shader: &Shader,
        tasks: &[&Task],
        traffic: &mut Traffic,
    ) -> Result<Vec<Outcome>> {
        let matrix = if shader.stores_transforms { MATRIX_WORDS } else { 0 };
        let bytes =
            |task: &&Task| (task.len * (shader.rows_of(0).len() + matrix)) as f64 * WORD as f64;
        exec.admit_bytes(tasks.iter().map(bytes).fold(0.0, f64::max))?;
        let mut outcomes = Vec::from_iter(tasks.iter().map(|task| nothing_yet(shader, task)));
        let batches = self.batches(shader, tasks, &mut outcomes)?;
        guarded(&self.device, || {
            let pipelines = self.pipelines.get(&self.device, shader)?;
            let transforms = self.place_transforms(shader, &batches, &mut outcomes)?;
            let mut flying = VecDeque::new();
            for (segments, transforms) in batches.iter().zip(transforms) {
                exec.check()?;
                let batch = (shader, tasks, &segments[..]);
                match Batch::submit(self, exec, &pipelines, batch, transforms, traffic)? {
                    Some(batch) => flying.push_back(batch),
                    None => segments.iter().for_each(|segment| {
                        outcomes[segment.task] =
                            Outcome::HandedBack("its images and indices do not fit the device");
                    }),
                }
                if let Some(oldest) = pop_beyond(&mut flying, BATCHES_IN_FLIGHT - 1) {
                    oldest.finish(exec, &mut outcomes, traffic)?;
                }
            }
            flying.into_iter().try_for_each(|batch| batch.finish(exec, &mut outcomes, traffic))
        })?;
        Ok(outcomes)
    }

    /// The most elements of a batch, by the device's limits and by the time that they take.
    fn capacity(&self, shader: &Shader) -> Result<usize> {
        let matrix = if shader.stores_transforms { MATRIX_WORDS } else { 0 };
        // One more row has room for the sums of compaction, or the records before a grid.
        let rows =
            shader.inputs.len().max(shader.rows.len().max(shader.scratch_rows) + 2).max(matrix);
        let brief = (BATCH_NANOSECONDS / shader.cpu_nanoseconds) as usize;
        match (self.binding_words() / rows).min(brief.clamp(2 * WORKGROUP, LARGEST_BATCH))
            / WORKGROUP
        {
            0 | 1 => Err(Error::device(format!("{rows} planes are too many for one binding"))),
            groups => Ok(groups * WORKGROUP),
        }
    }

    fn batches(
        &self,
        shader: &Shader,
        tasks: &[&Task],
        outcomes: &mut [Outcome],
    ) -> Result<Vec<Vec<Segment>>> {
        let (capacity, most_groups) =
            (self.capacity(shader)?, self.limits.max_compute_workgroups_per_dimension as usize);
        let longest = (capacity - WORKGROUP).min(most_groups * WORKGROUP);
        let (mut batches, mut filled, mut widest) = (Vec::<Vec<Segment>>::new(), capacity, 0);
        for (place, task) in tasks.iter().enumerate() {
            if shader.is_crowd && task.len > longest {
                outcomes[place] = Outcome::HandedBack("it has too many points for one dispatch");
                continue;
            }
            let size = task.len.div_ceil(task.len.div_ceil(longest).max(1)).max(1);
            let size = size.next_multiple_of(WORKGROUP);
            for first in (0..task.len).step_by(size) {
                let elements = first..task.len.min(first + size);
                let segment = Segment { task: place, elements, start: 0 };
                let (room, count) =
                    (segment.padded() + GAP, batches.last().map_or(0, Vec::len) + 1);
                // Every segment is given the workgroups of the longest, and the record of the largest.
                let record = 2 * task.tables.len() + 2 * task.uniforms.len() + 256;
                widest = widest.max(room);
                if filled + room > capacity
                    || count > most_groups
                    || count * widest > 4 * capacity
                    || count * record > self.binding_words() / 2
                {
                    (filled, widest) = (0, room);
                    batches.push(Vec::new());
                }
                filled += room;
                if let Some(batch) = batches.last_mut() {
                    batch.push(Segment { start: Segment::stride(batch), ..segment });
                }
            }
        }
        Ok(batches)
    }

    /// Where each batch's matrices go: after the last batch's, for as long as one buffer can grow. The
    /// number of matrices in each piece follows them, for indirect draws.
    fn place_transforms(
        &self,
        shader: &Shader,
        batches: &[Vec<Segment>],
        outcomes: &mut [Outcome],
    ) -> Result<Vec<Binding>> {
        if !shader.stores_transforms {
            return batches.iter().map(|_| Binding::new(self, 0)).collect();
        }
        let words = |batch: &Vec<Segment>| Segment::stride(batch) * MATRIX_WORDS;
        let (mut bindings, mut rest) = (Vec::new(), batches);
        while !rest.is_empty() {
            let mut room = (self.limits.max_buffer_size / WORD) as usize;
            let fits =
                |it: &&Vec<_>| room.checked_sub(words(it) + it.len()).map(|it| room = it).is_some();
            let sharing;
            (sharing, rest) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            let (mut pieces, mut ranges, mut end) =
                (Vec::<(usize, Range<usize>)>::new(), Vec::new(), 0);
            for batch in sharing {
                for Segment { task, elements, start } in batch {
                    let start = end + start * MATRIX_WORDS;
                    let own = start..start + elements.len() * MATRIX_WORDS;
                    match pieces.last_mut() {
                        Some((last, words)) if last == task => words.end = own.end,
                        _ => pieces.push((*task, own)),
                    }
                }
                ranges.push(end..end + words(batch));
                end += words(batch);
            }
            let buffer = self.pool.take(Purpose::Storage, (end + pieces.len()) as u64 * WORD)?;
            let counts = Vec::from_iter(pieces.iter().map(|it| (it.1.len() / MATRIX_WORDS) as u32));
            self.queue.write_buffer(&buffer, end as u64 * WORD, bytemuck::cast_slice(&counts));
            for ((task, words), count) in pieces.into_iter().zip(end..) {
                if let Outcome::Done(Output { transforms: Some(all), .. }) = &mut outcomes[task] {
                    all.push_counted(&buffer, words, count);
                }
            }
            let bind = |words| Binding { buffer: Arc::clone(&buffer), words };
            bindings.extend(ranges.into_iter().map(bind));
        }
        Ok(bindings)
    }
}

/// The outcome of no elements, which each segment then adds to.
fn nothing_yet(shader: &Shader, task: &Task) -> Outcome {
    let planes = shader.stores.iter().map(|&source| match source {
        Source::Uniform(slot) => Stored::Uniform(task.uniforms[slot] as u32),
        Source::Row(_) => Stored::Dense(Resident::default()),
    });
    Outcome::Done(Output {
        counts: vec![0; shader.stages],
        planes: planes.collect(),
        transforms: shader.stores_transforms.then(Resident::default),
        tallies: vec![0; shader.tallies.len()],
    })
}
