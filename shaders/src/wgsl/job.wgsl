// What one dispatch reads and writes. A slab holds its planes as rows of `job.stride` words.

struct Job {
    // Both always 0, which the driver cannot know. They stay first: `fence.rs` finds them there.
    zero: u32,
    other_zero: u32,
    // The index of the chunk's first element in the whole input.
    first: u32,
    len: u32,
    stride: u32,
    // For compaction: the stage, its rows in each slab, and where its count goes in `status`.
    stage: u32,
    rows: u32,
    scratch_row: u32,
    output_row: u32,
    count_slot: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
// The values that are the same for every element, then the tables.
@group(0) @binding(1) var<storage> numbers: array<u64>;
@group(0) @binding(2) var<storage> inputs: array<u32>;
@group(0) @binding(3) var<storage, read_write> outputs: array<u32>;
@group(0) @binding(4) var<storage, read_write> transforms: array<vec4<u32>>;
// Row 0 is the last stage that each element reached, and row 1 a sum for each workgroup. The rest
// are the planes stored after a filter, not yet compacted.
@group(0) @binding(5) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(6) var<storage, read_write> status: array<atomic<u32>>;

const WORKGROUP = 256u;
const UNMET = 0u;
const HANDED_BACK = 1u;

fn flag(which: u32) {
    atomicStore(&status[which], 1u);
}
