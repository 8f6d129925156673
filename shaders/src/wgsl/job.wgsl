// What one dispatch reads and writes. It covers many segments, each a cell's elements or a part of a
// long run: x counts a segment's elements, and y the segments. A slab holds its planes as rows of
// `job.stride` words, in which each segment has its own start.

struct Job {
    // Both always 0, which the driver cannot know. They stay first: `fence.rs` finds them there.
    zero: u32,
    other_zero: u32,
    stride: u32,
    // How far apart the segments' records are in `numbers`, and in `status`.
    pitch: u32,
    status_pitch: u32,
    segments: u32,
    // For compaction: the workgroups of the longest segment, and where their sums are in `scratch`.
    groups: u32,
    sums: u32,
    // The stage to gather, and its rows in `scratch`.
    stage: u32,
    rows: u32,
    scratch_row: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
// A record for each segment: two entries that are its `Segment`, and then its slots. Those are the
// values that are the same for every element, the places of its inputs and its lookups, and its tables.
@group(0) @binding(1) var<storage> numbers: array<u64>;
@group(0) @binding(2) var<storage> inputs: array<u32>;
@group(0) @binding(3) var<storage, read_write> outputs: array<u32>;
@group(0) @binding(4) var<storage, read_write> transforms: array<vec4<u32>>;
// Row 0 is the last stage that each element reached. The rest are the planes stored after a filter,
// not yet compacted.
@group(0) @binding(5) var<storage, read_write> scratch: array<u32>;
// A record for each segment: its flags, the count after each filter, and its tallies. It starts as zeros.
@group(0) @binding(6) var<storage, read_write> status: array<atomic<u32>>;
// The tables of lookups.
@group(0) @binding(7) var<storage> shelf: array<u32>;

const WORKGROUP = 256u;
const UNMET = 0u;
const HANDED_BACK = 1u;
const TOO_HARD = 2u;
const FLAGS = 3u;

struct Segment {
    len: u32,
    // The index of its first element in the whole input.
    first: u32,
    start: u32,
}

var<private> slots: u32;
var<private> own_status: u32;

fn enter(segment: u32) -> Segment {
    let record = segment * job.pitch;
    slots = record + 2u;
    own_status = segment * job.status_pitch;
    return Segment(u32(numbers[record]), u32(numbers[record] >> 32u), u32(numbers[record + 1u]));
}

fn slot(place: u32) -> u64 {
    return numbers[slots + place];
}

fn flag(which: u32) {
    atomicStore(&status[own_status + which], 1u);
}

// Few elements change a tally, and reading it first spares the others a contended write.
fn tally_greatest(place: u32, key: u32) {
    if key > atomicLoad(&status[own_status + place]) {
        atomicMax(&status[own_status + place], key);
    }
}

fn tally_union(place: u32, bits: u32) {
    if bits != 0u {
        atomicOr(&status[own_status + place], bits);
    }
}

// A word that sorts as an f32 does.
fn sort_key(word: u32) -> u32 {
    return word ^ select(0x80000000u, 0xFFFFFFFFu, word >= 0x80000000u);
}
