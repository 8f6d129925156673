// Searching the trees, segments and rings that `proximity/table.rs` writes. Boxes are tested in f32,
// with room to spare, and whatever passes is measured in f64 as the CPU measures it.

alias Point = vec3<f32>;

const MISS = 0xFFFFFFFFu;
const FAR = 1e18f;
// An element that takes more is left to the CPU, whose searches suit awkward shapes.
const MOST_STEPS = 32768u;

var<private> steps_taken: u32;

fn may_step(steps: u32) -> bool {
    steps_taken += steps;
    if steps_taken > MOST_STEPS {
        flag(TOO_HARD);
    }
    return steps_taken <= MOST_STEPS;
}

// Whether there is a search to make for a place. One that f32 would flush or overflow on is too hard.
fn is_searched(place: vec3<u32>) -> bool {
    let size = place & vec3(~SIGN);
    if any(size >= vec3(0x7F800000u)) {
        return false;
    }
    let is_tame = !any(size > vec3(0x58635FA9u)) && !any(size - vec3(1u) < vec3(0x007FFFFFu));
    if !is_tame {
        flag(TOO_HARD);
    }
    return is_tame;
}

fn section(table: u32, which: u32) -> u32 {
    return table + shelf[table + which];
}

fn point_at(at: u32) -> Point {
    return bitcast<Point>(vec3(shelf[at], shelf[at + 1u], shelf[at + 2u]));
}

struct Tree {
    depth: u32,
    len: u32,
    boxes: u32,
    items: u32,
}

fn tree_at(at: u32) -> Tree {
    return Tree(shelf[at], shelf[at + 1u], at + 2u, at + 2u + (12u << shelf[at]));
}

// Where a leaf's items start. The next leaf's start is their end.
fn first_item(tree: Tree, leaf: u32) -> u32 {
    return tree.items + u32((u64(leaf - (1u << tree.depth)) * u64(tree.len)) >> tree.depth);
}

// The node that a walk meets after all those below this one, or 0.
fn after(node: u32) -> u32 {
    let left = node >> countTrailingZeros(~node);
    return left + u32(left != 0u);
}

// The first leaf from `node` on whose box meets this one, or 0.
fn leaf_from(tree: Tree, node: u32, least_corner: Point, greatest_corner: Point) -> u32 {
    var at = node;
    while at != 0u && may_step(1u) {
        let own = tree.boxes + 6u * at;
        if any(point_at(own) > greatest_corner) || any(point_at(own + 3u) < least_corner) {
            at = after(at);
        } else if (at >> tree.depth) != 0u {
            return at;
        } else {
            at *= 2u;
        }
    }
    return 0u;
}

fn gap_squared(a: Point, b: Point, point: Point) -> f32 {
    let gap = max(max(a - point, point - b), Point(0.0));
    return gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
}

fn node_gap(tree: Tree, node: u32, point: Point) -> f32 {
    return gap_squared(point_at(tree.boxes + 6u * node), point_at(tree.boxes + 6u * node + 3u), point);
}

// An f32 above a number that is not negative, by more than rounding in f32 can lose.
fn above(x: f64) -> f32 {
    return f32(pick(high(x) < 0x47A00000u, x, 1e37)) * 1.0001f + 1e-30f;
}

fn confine(x: f64, a: f32, b: f32) -> f64 {
    let lower = f64(min(a, b));
    let upper = f64(max(a, b));
    return pick(x > lower, pick(x < upper, x, upper), lower);
}

struct Nearest {
    segment: u32,
    share: f64,
    squared: f64,
}

fn measure(segment: u32, a: Point, b: Point, point: Vector) -> Nearest {
    let start = Vector(a);
    let along = Vector(b) - start;
    let ahead = dot_product(point - start, along);
    var share: f64 = 0.0;
    var place = start;
    if ahead > 0.0 {
        share = ahead / dot_product(along, along);
        if share >= 1.0 {
            share = 1.0;
            place = Vector(b);
        } else {
            let free = start + along * share;
            place = Vector(confine(free.x, a.x, b.x), confine(free.y, a.y, b.y), confine(free.z, a.z, b.z));
        }
    }
    let offset = place - point;
    return Nearest(segment, share, dot_product(offset, offset));
}

// Of the segments whose tree is in a section and whose ends are in the next. The lowest wins a tie.
fn nearest_segment(table: u32, which: u32, point: Point, limit: f64) -> Nearest {
    let tree = tree_at(section(table, which));
    let ends = section(table, which + 1u);
    var best = Nearest(MISS, 0.0, pick(limit > 0.0, limit * limit, infinity()));
    var bound = above(best.squared);
    var node = 1u;
    // A bit for each level above the node whose other child is still to be visited.
    var trail = 0u;
    while may_step(1u) {
        if node_gap(tree, node, point) <= bound {
            if (node >> tree.depth) == 0u {
                node = 2u * node + u32(node_gap(tree, 2u * node + 1u, point) < node_gap(tree, 2u * node, point));
                trail = 2u * trail + 1u;
                continue;
            }
            for (var item = first_item(tree, node); item < first_item(tree, node + 1u); item++) {
                let segment = shelf[item];
                let a = point_at(ends + 6u * segment);
                let b = point_at(ends + 6u * segment + 3u);
                if gap_squared(min(a, b), max(a, b), point) <= bound {
                    let found = measure(segment, a, b, Vector(point));
                    if found.squared < best.squared || (found.squared == best.squared && segment < best.segment) {
                        best = found;
                        bound = above(best.squared);
                    }
                }
            }
        }
        if trail == 0u {
            break;
        }
        let levels = countTrailingZeros(trail);
        node = (node >> levels) ^ 1u;
        trail = (trail >> levels) ^ 1u;
    }
    return best;
}

// The exact sign of the turn from `a` to `b` to `c`. A product of two f32 is exact in f64, so close
// calls are settled by adding six of those up without rounding.
fn turn(a: vec2<f32>, b: vec2<f32>, c: vec2<f32>) -> i32 {
    let left = (a.x - c.x) * (b.y - c.y);
    let right = (a.y - c.y) * (b.x - c.x);
    if abs(left - right) > 1e-5f * (abs(left) + abs(right)) + 1e-20f {
        return select(-1, 1, left > right);
    }
    let firsts = array(a.x, -a.x, -a.y, a.y, b.x, -b.y);
    let seconds = array(b.y, c.y, b.x, c.x, c.y, c.x);
    var parts: array<f64, 6>;
    for (var term = 0u; term < 6u; term++) {
        var carried = f64(firsts[term]) * f64(seconds[term]);
        for (var part = 0u; part < term; part++) {
            let sum = carried + parts[part];
            let taken = sum - carried;
            parts[part] = (carried - (sum - taken)) + (parts[part] - taken);
            carried = sum;
        }
        parts[term] = carried;
    }
    var found = 0;
    for (var part = 0u; part < 6u; part++) {
        if ((high(parts[part]) & ~SIGN) | low(parts[part])) != 0u {
            found = select(1, -1, high(parts[part]) >= SIGN);
        }
    }
    return found;
}

// What an edge adds to the winding number, by crossing the ray from a point along +X.
fn crossing(a: vec2<f32>, b: vec2<f32>, point: vec2<f32>) -> i32 {
    if (a.y <= point.y) == (b.y <= point.y) {
        return 0;
    }
    let rise = select(-1, 1, a.y <= point.y);
    return select(0, rise, turn(a, b, point) == rise);
}

fn ring_holds(table: u32, record: u32, point: vec2<f32>) -> bool {
    let corners = table + shelf[record];
    let count = shelf[record + 1u];
    if !may_step(count) {
        return false;
    }
    var winding = 0;
    var before = bitcast<vec2<f32>>(vec2(shelf[corners + 2u * count - 2u], shelf[corners + 2u * count - 1u]));
    for (var at = corners; at < corners + 2u * count; at += 2u) {
        let corner = bitcast<vec2<f32>>(vec2(shelf[at], shelf[at + 1u]));
        winding += crossing(before, corner, point);
        before = corner;
    }
    return winding != 0;
}

// Whether a ring of the section `rings` holds a point, and none of its holes does.
fn polygon_holds(table: u32, rings: u32, ring: u32, point: vec2<f32>) -> bool {
    let record = rings + 4u * ring;
    var holds = true;
    for (var place = 0u; holds && place <= shelf[record + 3u]; place++) {
        let tried = select(shelf[table + shelf[record + 2u] + place - 1u], ring, place == 0u);
        holds = ring_holds(table, rings + 4u * tried, point) == (place == 0u);
    }
    return holds;
}
