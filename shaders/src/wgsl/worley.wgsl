// Worley noise, with the bits of `kernels/src/noise/reference.rs`.
//
// A search in f32 finds the cells of the nearest feature points, and only those are measured in
// f64. Where it cannot tell which is nearer, the whole search is made again in f64.

// Twice what a square below 4 can be out by: under 2^−16 from rounding, and 2^−15 from its tag.
const DOUBT = 0x1p-13f;
// The low bits of a square say which of the 5 × 5 × 5 cells it belongs to.
const CELL_TAG = 127u;

// How far apart the cells of a row are in the shell of this radius. Shell 1 is the whole cube.
fn shell_stride(radius: i32, a: i32, b: i32) -> i32 {
    return select(2 * radius, 1, (radius == 1) | (abs(a) == radius) | (abs(b) == radius));
}

fn cell_state(seed: u32, cell: vec3<u32>) -> u32 {
    return hash_in(hash_in(hash_in(hash_in(hash_start(5u), seed), cell.x), cell.y), cell.z);
}

fn draw(state: u32, channel: u32) -> u32 {
    return hash_finish(hash_in(state, channel));
}

fn draws(state: u32) -> vec3<u32> {
    return vec3(draw(state, 0u), draw(state, 1u), draw(state, 2u));
}

struct Shortlist {
    first: vec3<u32>,
    second: vec3<u32>,
    certain: bool,
}

fn tagged_cell(home: vec3<u32>, square: u32) -> vec3<u32> {
    let tag = square & CELL_TAG;
    return home + vec3(tag / 25u, tag / 5u % 5u, tag % 5u) - 2u;
}

fn shortlist(seed: u32, point: Vector, shells: i32, needs_second: bool) -> Shortlist {
    let home = lattice_cell(point);
    // Both this and the draws are 1 too large.
    let inside = bitcast<vec3<f32>>(vec3<u32>(lattice_fraction(point) >> vec3(41u)) | vec3(0x3F800000u));
    // The three least squares, whose bits sort as they do.
    var best = vec3(0x7F000000u);
    var needed: f32;
    for (var radius = 1; radius <= min(shells, 2); radius++) {
        for (var x = -radius; x <= radius; x++) {
            for (var y = -radius; y <= radius; y++) {
                for (var z = -radius; z <= radius; z += shell_stride(radius, x, y)) {
                    let step = vec3(x, y, z);
                    let drawn = draws(cell_state(seed, home + bitcast<vec3<u32>>(step)));
                    let feature = bitcast<vec3<f32>>((drawn >> vec3(9u)) | vec3(0x3F800000u));
                    let delta = feature + (vec3<f32>(step) - inside);
                    let square = (bitcast<u32>(dot(delta, delta)) & ~CELL_TAG) | u32(25 * x + 5 * y + z + 62);
                    best = min(best, vec3(square, max(best.xy, vec2(square))));
                }
            }
        }
        // No point of a further shell is nearer than this one's radius.
        needed = bitcast<f32>(select(best.x, best.y, needs_second)) + DOUBT;
        if needed < 1f {
            break;
        }
    }
    let squares = bitcast<vec3<f32>>(best);
    let apart = (squares.y - squares.x > DOUBT) & (!needs_second | (squares.z - squares.y > DOUBT));
    let certain = apart & (needed < 4f) & is_within(point, 26u);
    return Shortlist(tagged_cell(home, best.x), tagged_cell(home, best.y), certain);
}

// A cell below 2^27, plus a draw. The last bit of 1.5 × 2^28 is worth 2^−24.
fn feature_coordinate(cell: u32, hash: u32) -> f64 {
    let upper = 0x41B80000u + bitcast<u32>(bitcast<i32>(cell) >> 8u);
    return from_halves(upper, (cell << 24u) | (hash >> 8u)) - 0x1.8p28;
}

fn feature_in(seed: u32, cell: vec3<u32>) -> Vector {
    let drawn = draws(cell_state(seed, cell));
    return Vector(
        feature_coordinate(cell.x, drawn.x),
        feature_coordinate(cell.y, drawn.y),
        feature_coordinate(cell.z, drawn.z),
    );
}

fn feature_distance(feature: Vector, point: Vector) -> f64 {
    let delta = feature - point;
    return sqrt(dot_product(delta, delta));
}

struct Features {
    first: f64,
    second: f64,
    feature: Vector,
    value: u32,
}

// Of two feature points at one distance, the first in this order wins. `job.zero` keeps the driver
// from unrolling it.
fn worley_by_steps(seed: u32, point: Vector, shells: i32, needs_second: bool) -> Features {
    let home = round_down_each(point);
    var nearest = Features(infinity(), infinity(), Vector(nan()), CANONICAL_NAN);
    for (var radius = 1 + i32(job.zero); radius <= shells; radius++) {
        for (var z = -radius; z <= radius; z++) {
            for (var y = -radius; y <= radius; y++) {
                for (var x = -radius; x <= radius; x += shell_stride(radius, y, z)) {
                    let cell = home + Vector(vec3(x, y, z));
                    let state = cell_state(seed, vec3(wrap(cell.x), wrap(cell.y), wrap(cell.z)));
                    let drawn = draws(state);
                    let feature = cell + Vector(unit(drawn.x), unit(drawn.y), unit(drawn.z));
                    // These bits sort as the distances do, with NaN last.
                    let gap = feature_distance(feature, point);
                    if bitcast<u64>(gap) < bitcast<u64>(nearest.first) {
                        nearest = Features(gap, nearest.first, feature, unit_word(draw(state, 3u)));
                    } else if bitcast<u64>(gap) < bitcast<u64>(nearest.second) {
                        nearest.second = gap;
                    }
                }
            }
        }
        if pick(needs_second, nearest.second, nearest.first) <= f64(radius) {
            break;
        }
    }
    return nearest;
}

fn worley_f1(seed: u32, point: Vector, shells: i32) -> u32 {
    let cells = shortlist(seed, point, shells, false);
    if rarely(!cells.certain) {
        return narrow(worley_by_steps(seed, point, shells, false).first);
    }
    return narrow(feature_distance(feature_in(seed, cells.first), point));
}

fn worley_f2(seed: u32, point: Vector, shells: i32) -> u32 {
    let cells = shortlist(seed, point, shells, true);
    if rarely(!cells.certain) {
        return narrow(worley_by_steps(seed, point, shells, true).second);
    }
    return narrow(feature_distance(feature_in(seed, cells.second), point));
}

fn worley_gap(seed: u32, point: Vector, shells: i32) -> u32 {
    let cells = shortlist(seed, point, shells, true);
    if rarely(!cells.certain) {
        let nearest = worley_by_steps(seed, point, shells, true);
        return narrow(nearest.second - nearest.first);
    }
    let first = feature_distance(feature_in(seed, cells.first), point);
    return narrow(feature_distance(feature_in(seed, cells.second), point) - first);
}

fn worley_cell(seed: u32, point: Vector, shells: i32) -> u32 {
    let cells = shortlist(seed, point, shells, false);
    if rarely(!cells.certain) {
        return worley_by_steps(seed, point, shells, false).value;
    }
    return unit_word(draw(cell_state(seed, cells.first), 3u));
}

fn nearest_feature(seed: u32, point: Vector, shells: i32) -> Vector {
    let cells = shortlist(seed, point, shells, false);
    if rarely(!cells.certain) {
        return worley_by_steps(seed, point, shells, false).feature;
    }
    return feature_in(seed, cells.first);
}

fn worley_feature(seed: u32, position: Vector, frequency: f64, offset: Vector, shells: i32) -> vec3<u32> {
    let feature = (nearest_feature(seed, position * frequency + offset, shells) - offset) / frequency;
    return vec3(narrow(feature.x), narrow(feature.y), narrow(feature.z));
}
