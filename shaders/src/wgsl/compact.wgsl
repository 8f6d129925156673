// Moves the survivors of a stage to the front of their rows, in order: `count` sums each
// workgroup's survivors, `scan` turns the sums into offsets, and `gather` moves the words. The
// first two take all the stages at once, along z.

var<workgroup> ballot: array<atomic<u32>, WORKGROUP / 32u>;
var<workgroup> sums: array<u32, WORKGROUP>;

fn vote(segment: Segment, stage: u32, element: u32, lane: u32) -> bool {
    if lane < WORKGROUP / 32u {
        atomicStore(&ballot[lane], 0u);
    }
    workgroupBarrier();
    let survives = element < segment.len && scratch[segment.start + element] >= stage;
    if survives {
        atomicOr(&ballot[lane / 32u], 1u << (lane % 32u));
    }
    workgroupBarrier();
    return survives;
}

fn survivors_before(lane: u32) -> u32 {
    var total = countOneBits(atomicLoad(&ballot[lane / 32u]) & ((1u << (lane % 32u)) - 1u));
    for (var word = 0u; word < lane / 32u; word++) {
        total += countOneBits(atomicLoad(&ballot[word]));
    }
    return total;
}

// Where the sums of a segment's workgroups are.
fn sums_of(segment: u32, stage: u32) -> u32 {
    return job.sums + ((stage - 1u) * job.segments + segment) * job.groups;
}

@compute @workgroup_size(WORKGROUP)
fn count(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let survives = vote(enter(group.y), group.z + 1u, group.x * WORKGROUP + lane, lane);
    if lane == WORKGROUP - 1u {
        scratch[sums_of(group.y, group.z + 1u) + group.x] = survivors_before(lane) + u32(survives);
    }
}

// One workgroup for a segment: each lane takes a run of the sums.
@compute @workgroup_size(WORKGROUP)
fn scan(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = sums_of(group.y, group.z + 1u);
    let groups = (enter(group.y).len + WORKGROUP - 1u) / WORKGROUP;
    let run = (groups + WORKGROUP - 1u) / WORKGROUP;
    let start = first + min(lane * run, groups);
    let end = first + min(lane * run + run, groups);
    var own = 0u;
    for (var place = start; place < end; place++) {
        own += scratch[place];
    }

    var through = own;
    for (var reach = 1u; reach < WORKGROUP; reach *= 2u) {
        sums[lane] = through;
        workgroupBarrier();
        if lane >= reach {
            through += sums[lane - reach];
        }
        workgroupBarrier();
    }

    var offset = through - own;
    for (var place = start; place < end; place++) {
        let sum = scratch[place];
        scratch[place] = offset;
        offset += sum;
    }
    if lane == WORKGROUP - 1u {
        atomicStore(&status[own_status + FLAGS + group.z], through);
    }
}

// `inputs` has the start of each segment in the rows of `outputs`, and then their stride.
@compute @workgroup_size(WORKGROUP)
fn gather(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let segment = enter(group.y);
    let element = group.x * WORKGROUP + lane;
    if vote(segment, job.stage, element, lane) {
        let before = scratch[sums_of(group.y, job.stage) + group.x] + survivors_before(lane);
        let place = inputs[group.y] + before;
        for (var row = 0u; row < job.rows; row++) {
            let word = scratch[(job.scratch_row + row) * job.stride + segment.start + element];
            outputs[row * inputs[job.segments] + place] = word;
        }
    }
}
