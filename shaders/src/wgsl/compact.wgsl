// Moves the survivors of a stage to the front of their rows, in order: `count` sums each
// workgroup's survivors, `scan` turns the sums into offsets, and `gather` moves the words.

var<workgroup> ballot: array<atomic<u32>, WORKGROUP / 32u>;
var<workgroup> sums: array<u32, WORKGROUP>;

fn vote(element: u32, lane: u32) -> bool {
    if lane < WORKGROUP / 32u {
        atomicStore(&ballot[lane], 0u);
    }
    workgroupBarrier();
    let survives = element < job.len && scratch[element] >= job.stage;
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

@compute @workgroup_size(WORKGROUP)
fn count(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let survives = vote(group.x * WORKGROUP + lane, lane);
    if lane == WORKGROUP - 1u {
        scratch[job.stride + group.x] = survivors_before(lane) + u32(survives);
    }
}

// One workgroup: each lane takes a run of the sums.
@compute @workgroup_size(WORKGROUP)
fn scan(@builtin(local_invocation_index) lane: u32) {
    let groups = (job.len + WORKGROUP - 1u) / WORKGROUP;
    let run = (groups + WORKGROUP - 1u) / WORKGROUP;
    let start = job.stride + min(lane * run, groups);
    let end = job.stride + min(lane * run + run, groups);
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
        atomicStore(&status[job.count_slot], through);
    }
}

@compute @workgroup_size(WORKGROUP)
fn gather(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let element = group.x * WORKGROUP + lane;
    if vote(element, lane) {
        let place = scratch[job.stride + group.x] + survivors_before(lane);
        for (var row = 0u; row < job.rows; row++) {
            let word = scratch[(job.scratch_row + row) * job.stride + element];
            outputs[(job.output_row + row) * job.stride + place] = word;
        }
    }
}
