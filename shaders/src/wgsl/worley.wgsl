// Worley noise, with the bits of `kernels/src/noise/reference.rs`.

fn draw(state: u32, channel: u32) -> f64 {
    return unit(hash_finish(hash_in(state, channel)));
}

fn feature_in(cell: Vector, state: u32) -> Vector {
    return cell + Vector(draw(state, 0u), draw(state, 1u), draw(state, 2u));
}

// How far apart the cells of a row are in the shell of this radius. Shell 1 is the whole cube.
fn shell_stride(radius: i32, a: i32, b: i32) -> i32 {
    return select(2 * radius, 1, (radius == 1) | (abs(a) == radius) | (abs(b) == radius));
}

// The distances to the two nearest feature points. They do not depend on the order of the search,
// so it runs in the order that shares the most hashing, and compares squares.
fn worley_distances(seed: u32, point: Vector, shells: i32, needs_second: bool) -> vec2<f64> {
    let home = floor(point);
    let start = hash_in(hash_start(5u), seed);
    var first = infinity();
    var second = infinity();
    for (var radius = 1; radius <= shells; radius++) {
        for (var x = -radius; x <= radius; x++) {
            let cell_x = home.x + f64(x);
            let slab = hash_in(start, wrap_whole(cell_x));
            for (var y = -radius; y <= radius; y++) {
                let cell_y = home.y + f64(y);
                let row = hash_in(slab, wrap_whole(cell_y));
                for (var z = -radius; z <= radius; z += shell_stride(radius, x, y)) {
                    let cell = Vector(cell_x, cell_y, home.z + f64(z));
                    let delta = feature_in(cell, hash_in(row, wrap_whole(cell.z))) - point;
                    let square = dot_product(delta, delta);
                    second = pick(square < first, first, pick(square < second, square, second));
                    first = pick(square < first, square, first);
                }
            }
        }
        if radius < shells && sqrt(pick(needs_second, second, first)) <= f64(radius) {
            break;
        }
    }
    return vec2(sqrt(first), sqrt(second));
}

struct Nearest {
    feature: Vector,
    value: f64,
}

// The nearest feature point. Of two at one distance, the first in this order wins.
fn worley_nearest(seed: u32, point: Vector, shells: i32) -> Nearest {
    let home = floor(point);
    let start = hash_in(hash_start(5u), seed);
    var nearest = Nearest(Vector(nan()), nan());
    var first = infinity();
    for (var radius = 1; radius <= shells; radius++) {
        for (var z = -radius; z <= radius; z++) {
            for (var y = -radius; y <= radius; y++) {
                for (var x = -radius; x <= radius; x += shell_stride(radius, y, z)) {
                    let cell = home + Vector(vec3(x, y, z));
                    let row = hash_in(hash_in(start, wrap_whole(cell.x)), wrap_whole(cell.y));
                    let state = hash_in(row, wrap_whole(cell.z));
                    let feature = feature_in(cell, state);
                    let gap = sqrt(dot_product(feature - point, feature - point));
                    if gap < first {
                        first = gap;
                        nearest = Nearest(feature, draw(state, 3u));
                    }
                }
            }
        }
        if first <= f64(radius) {
            break;
        }
    }
    return nearest;
}

fn worley_f1(seed: u32, point: Vector, shells: i32) -> f64 {
    return worley_distances(seed, point, shells, false).x;
}

fn worley_f2(seed: u32, point: Vector, shells: i32) -> f64 {
    return worley_distances(seed, point, shells, true).y;
}

fn worley_gap(seed: u32, point: Vector, shells: i32) -> f64 {
    let distances = worley_distances(seed, point, shells, true);
    return distances.y - distances.x;
}

fn worley_cell(seed: u32, point: Vector, shells: i32) -> f64 {
    return worley_nearest(seed, point, shells).value;
}

fn worley_feature(seed: u32, position: Vector, frequency: f64, offset: Vector, shells: i32) -> vec3<u32> {
    let feature = (worley_nearest(seed, position * frequency + offset, shells).feature - offset) / frequency;
    return vec3(narrow(feature.x), narrow(feature.y), narrow(feature.z));
}
