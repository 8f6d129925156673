// Searching a cloud among itself: `widen_cells` and `enlist` put its points in a grid, and then
// `count_neighbours` runs, or `win` and `lose` for each round and at last `conclude`.
//
// The grid is in plan and wraps round, so it needs no bounds. Each bucket is a linked list, in an order
// that depends on timing; no result does. Heads lie in `status` after the records, and links in `scratch`.

// The slots of a segment. Each input's is its place, or a flag and its one word.
const GIVEN_DISTANCE = 0u;
const X = 1u;
const Y = 2u;
const Z = 3u;
const DISTANCE = 4u;
const PRIORITY = 5u;
const IDENTITY = 6u;
// Its tallies.
const UNDECIDED = FLAGS;
const WIDEST = FLAGS + 1u;

const LOST = 0u;
const WON = 1u;
const PENDING = 2u;
// A point that compares more is left to the CPU, which has searches for piles and wide distances.
const MOST_COMPARED = 8192u;

fn word_of(input: u32, point: u32) -> u32 {
    let place = slot(input);
    if (place >> 32u) != u64(0u) {
        return u32(place);
    }
    return inputs[u32(place) + point];
}

fn words_of(point: u32) -> vec3<u32> {
    return vec3(word_of(X, point), word_of(Y, point), word_of(Z, point));
}

fn position_of(words: vec3<u32>) -> Vector {
    return Vector(widen(words.x), widen(words.y), widen(words.z));
}

fn is_placed(words: vec3<u32>) -> bool {
    return word_is_finite(words.x) && word_is_finite(words.y) && word_is_finite(words.z);
}

// NaN and all below 0 count as 0.
fn distance_of(point: u32) -> f64 {
    var own = number(GIVEN_DISTANCE);
    if !IS_GIVEN {
        own = widen(word_of(DISTANCE, point));
    }
    return pick(high(own) >= SIGN || is_nan(own), 0.0, own);
}

fn widest() -> f64 {
    if IS_GIVEN {
        return distance_of(0u);
    }
    return widen(atomicLoad(&status[own_status + WIDEST]));
}

struct Grid {
    heads: u32,
    // How many bits of a bucket's number are its column's, and the masks of a column and a row.
    shift: u32,
    masks: vec2<u32>,
}

// At least 8 by 8 buckets, and fewer than two for each point.
fn grid_of(segment: Segment) -> Grid {
    let bits = max(32u - countLeadingZeros(segment.len - 1u), 6u);
    let masks = (vec2(1u) << vec2(bits - bits / 2u, bits / 2u)) - vec2(1u);
    return Grid(job.segments * job.status_pitch + 2u * segment.start, bits - bits / 2u, masks);
}

fn head_of(grid: Grid, cell: vec2<u32>) -> u32 {
    return grid.heads + ((cell.x & grid.masks.x) | ((cell.y & grid.masks.y) << grid.shift));
}

// The head of one of the nine buckets around a cell.
fn head_beside(grid: Grid, cell: vec2<u32>, side: u32) -> u32 {
    return atomicLoad(&status[head_of(grid, cell + vec2(side % 3u, side / 3u) - vec2(1u))]);
}

fn cell_of(segment: Segment, point: u32) -> vec2<u32> {
    let at = segment.start + point;
    return vec2(scratch[job.stride + at], scratch[2u * job.stride + at]);
}

fn rough_squared(a: vec3<u32>, b: vec3<u32>) -> f32 {
    let offset = bitcast<vec3<f32>>(a) - bitcast<vec3<f32>>(b);
    return offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
}

fn exact_squared(a: vec3<u32>, b: vec3<u32>) -> f64 {
    let offset = position_of(b) - position_of(a);
    return dot_product(offset, offset);
}

fn has_given_up() -> bool {
    return atomicLoad(&status[own_status + TOO_HARD]) != 0u;
}

@compute @workgroup_size(WORKGROUP)
fn widen_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < enter(id.y).len {
        tally_greatest(WIDEST, narrow(distance_of(id.x)));
    }
}

@compute @workgroup_size(WORKGROUP)
fn enlist(@builtin(global_invocation_id) id: vec3<u32>) {
    let segment = enter(id.y);
    if id.x >= segment.len {
        return;
    }
    let at = segment.start + id.x;
    let words = words_of(id.x);
    let size = widest();
    outputs[at] = select(WON, PENDING, is_placed(words) && high(size) != 0u);
    if outputs[at] == WON {
        // A distance whose upper half is 0 is 0, or else far too small.
        if low(size) != 0u && high(size) == 0u {
            flag(TOO_HARD);
        }
        return;
    }
    // Cells are a little wider than any distance, so that rounding cannot hide a neighbour.
    let scale = 0.999999 / size;
    let column = floor(widen(words.x) * scale);
    let row = floor(widen(words.z) * scale);
    let own = high(distance_of(id.x));
    let suits_f32 = high(size) < 0x43000000u && (own == 0u || own > 0x3DD00000u);
    if !suits_f32 || max(high(column) & ~SIGN, high(row) & ~SIGN) >= 0x41D00000u {
        flag(TOO_HARD);
        return;
    }
    let cell = vec2(wrap(column), wrap(row));
    scratch[job.stride + at] = cell.x;
    scratch[2u * job.stride + at] = cell.y;
    scratch[at] = atomicExchange(&status[head_of(grid_of(segment), cell)], id.x + 1u);
}

// The graph format drops a pair that rounding puts two cells apart on a lattice of the widest radius.
fn is_split(a: vec3<u32>, b: vec3<u32>) -> bool {
    let lattice = 1.0 / widest();
    let apart = floor(position_of(b) * lattice) - floor(position_of(a) * lattice);
    return magnitude(apart.x) > 1.0 || magnitude(apart.y) > 1.0 || magnitude(apart.z) > 1.0;
}

@compute @workgroup_size(WORKGROUP)
fn count_neighbours(@builtin(global_invocation_id) id: vec3<u32>) {
    let segment = enter(id.y);
    if id.x >= segment.len || has_given_up() {
        return;
    }
    let radius = distance_of(id.x);
    var found = 0u;
    if outputs[segment.start + id.x] == PENDING && high(radius) != 0u {
        let own = words_of(id.x);
        let grid = grid_of(segment);
        let cell = cell_of(segment, id.x);
        let rough = f32(radius) * f32(radius);
        var compared = 0u;
        for (var side = 0u; side < 9u; side++) {
            for (var link = head_beside(grid, cell, side); link != 0u; link = scratch[segment.start + link - 1u]) {
                compared++;
                if compared > MOST_COMPARED {
                    flag(TOO_HARD);
                    return;
                }
                let other = words_of(link - 1u);
                let roughly = rough_squared(own, other);
                if roughly < 0.98f * rough {
                    found++;
                } else if roughly < 1.0001f * rough {
                    let squared = exact_squared(own, other);
                    found += u32(squared <= radius * radius && (squared < 0.99 * radius * radius || !is_split(own, other)));
                }
            }
        }
        found -= u32(!COUNTS_SELF);
    }
    outputs[segment.start + id.x] = found;
}

fn outranks(a: u32, b: u32) -> bool {
    let priorities = vec2(word_of(PRIORITY, a), word_of(PRIORITY, b));
    let keys = select(priorities, vec2(0u), priorities == vec2(SIGN));
    if keys.x != keys.y {
        return sort_key(keys.x) > sort_key(keys.y);
    }
    return word_of(IDENTITY, a) < word_of(IDENTITY, b) || (word_of(IDENTITY, a) == word_of(IDENTITY, b) && a < b);
}

fn are_rivals(point: u32, own: vec3<u32>, other: u32) -> bool {
    var rough = f32(number(GIVEN_DISTANCE));
    if !IS_GIVEN {
        let asked = max(bitcast<vec2<f32>>(vec2(word_of(DISTANCE, point), word_of(DISTANCE, other))), vec2(0.0));
        rough = select(max(asked.x, asked.y), 0.5f * (asked.x + asked.y), TAKES_MEAN);
    }
    let words = words_of(other);
    let roughly = rough_squared(own, words);
    if roughly > 1.0001f * rough * rough {
        return false;
    }
    if roughly < 0.9999f * rough * rough {
        return true;
    }
    let a = distance_of(point);
    let b = distance_of(other);
    let needed = pick(TAKES_MEAN, (a + b) * 0.5, pick(a > b, a, b));
    return exact_squared(own, words) < needed * needed;
}

// Whether a pending point has a rival that has won or, for `by_rank`, one that outranks it and has not
// lost. Earlier rounds' winners have no pending rivals, and no pass changes what it reads of others.
fn is_beaten(segment: Segment, point: u32, by_rank: bool) -> bool {
    let own = words_of(point);
    let grid = grid_of(segment);
    let cell = cell_of(segment, point);
    var compared = 0u;
    for (var side = 0u; side < 9u; side++) {
        for (var link = head_beside(grid, cell, side); link != 0u; link = scratch[segment.start + link - 1u]) {
            compared++;
            if compared > MOST_COMPARED {
                flag(TOO_HARD);
                return false;
            }
            let other = link - 1u;
            let state = outputs[segment.start + other];
            let counts = select(state == WON, state != LOST && outranks(other, point), by_rank);
            if counts && are_rivals(point, own, other) {
                return true;
            }
        }
    }
    return false;
}

fn is_pending(segment: Segment, point: u32) -> bool {
    return point < segment.len && outputs[segment.start + point] == PENDING && !has_given_up();
}

@compute @workgroup_size(WORKGROUP)
fn win(@builtin(global_invocation_id) id: vec3<u32>) {
    let segment = enter(id.y);
    if is_pending(segment, id.x) && !is_beaten(segment, id.x, true) {
        outputs[segment.start + id.x] = WON;
    }
}

@compute @workgroup_size(WORKGROUP)
fn lose(@builtin(global_invocation_id) id: vec3<u32>) {
    let segment = enter(id.y);
    if is_pending(segment, id.x) && is_beaten(segment, id.x, false) {
        outputs[segment.start + id.x] = LOST;
    }
}

@compute @workgroup_size(WORKGROUP)
fn conclude(@builtin(global_invocation_id) id: vec3<u32>) {
    let segment = enter(id.y);
    if is_pending(segment, id.x) {
        outputs[segment.start + id.x] = LOST;
        atomicAdd(&status[own_status + UNDECIDED], 1u);
    }
}
