// Where a place is pressed to. It repeats `proximity/press`, but keeps no list of claims: each step of
// the iteration walks the tree again.

alias Planar = vec2<f64>;

const PIECE_WORDS = 26u;
const STRIP = 0u;
const WEDGE = 1u;
const OUTLINE = 2u;
const TOUCHING = 1e-8;
const GIVE = 0.001953125;

fn piece_number(piece: u32, which: u32) -> f64 {
    return from_halves(shelf[piece + 3u + 2u * which], shelf[piece + 2u + 2u * which]);
}

fn piece_pair(piece: u32, which: u32) -> Planar {
    return Planar(piece_number(piece, which), piece_number(piece, which + 1u));
}

fn planar_dot(a: Planar, b: Planar) -> f64 {
    return a.x * b.x + a.y * b.y;
}

fn perp_dot(a: Planar, b: Planar) -> f64 {
    return a.x * b.y - a.y * b.x;
}

fn up_to(x: f64, most: f64) -> f64 {
    return pick(x < 0.0, 0.0, pick(x > most, most, x));
}

fn shorter(a: Planar, b: Planar) -> Planar {
    if planar_dot(b, b) < planar_dot(a, a) {
        return b;
    }
    return a;
}

fn trapezoid_offset(place: Planar, span: f64, near: f64, far: f64) -> Planar {
    let from_corner = Planar(place.x, place.y - near);
    if near == far {
        return Planar(place.x - up_to(place.x, span), pick(from_corner.y > 0.0, from_corner.y, 0.0));
    }
    let side = Planar(span, far - near);
    if place.x >= 0.0 && place.x <= span && perp_dot(side, from_corner) <= 0.0 {
        return Planar(0.0, 0.0);
    }
    let share = up_to(planar_dot(from_corner, side) / planar_dot(side, side), 1.0);
    let start = Planar(place.x, place.y - pick(place.y < near, place.y, near));
    let end = Planar(place.x - span, place.y - pick(place.y < far, place.y, far));
    return shorter(shorter(from_corner - side * share, start), end);
}

fn strip_offset(piece: u32, place: Planar) -> Planar {
    let heading = piece_pair(piece, 2u);
    let away = place - piece_pair(piece, 0u);
    let across = perp_dot(heading, away);
    let local = Planar(planar_dot(heading, away), magnitude(across));
    let offset = trapezoid_offset(local, piece_number(piece, 4u), piece_number(piece, 5u), piece_number(piece, 6u));
    return heading * offset.x + Planar(negate(heading.y), heading.x) * flip(offset.y, high(across));
}

fn wedge_offset(piece: u32, whole_place: Planar) -> Planar {
    let place = whole_place - piece_pair(piece, 0u);
    let first = piece_pair(piece, 2u);
    let second = piece_pair(piece, 4u);
    let radius = piece_number(piece, 6u);
    if planar_dot(place, first) <= 0.0 && planar_dot(place, second) <= 0.0 {
        let squared = planar_dot(place, place);
        if squared > radius * radius {
            let size = sqrt(squared);
            return place - Planar(place.x / size, place.y / size) * radius;
        }
        return Planar(0.0, 0.0);
    }
    var side = Planar(negate(first.y), first.x);
    let other = Planar(second.y, negate(second.x));
    if planar_dot(place, side) < planar_dot(place, other) {
        side = other;
    }
    return place - side * up_to(planar_dot(place, side), radius);
}

struct Claim {
    // Where its piece is on the shelf, or MISS.
    piece: u32,
    cost: f64,
    height: f64,
    across: f64,
    slack: f64,
    across_slope: Planar,
}

fn no_claim() -> Claim {
    return Claim(MISS, 0.0, 0.0, 0.0, 0.0, Planar(0.0, 0.0));
}

fn claim_of(table: u32, piece: u32, point: Point, margin: f64, shoulder: f64) -> Claim {
    var claim = no_claim();
    let kind = shelf[piece];
    let place = Planar(point.xz);
    if kind >= OUTLINE {
        if kind != OUTLINE || !polygon_holds(table, section(table, 2u), shelf[piece + 1u], point.xz) {
            return claim;
        }
    } else {
        var offset: Planar;
        if kind == STRIP {
            offset = strip_offset(piece, place);
        } else {
            offset = wedge_offset(piece, place);
        }
        let apart = sqrt(planar_dot(offset, offset));
        if apart > margin {
            if apart >= margin + shoulder {
                return claim;
            }
            claim.across = (apart - margin) / shoulder;
            if claim.across >= 1.0 {
                return claim;
            }
            let scale = apart * shoulder;
            let odds = claim.across / (1.0 - claim.across);
            claim.across_slope = Planar(offset.x / scale, offset.y / scale);
            claim.slack = odds * odds;
        }
    }
    let through = Planar(piece_number(piece, 7u), piece_number(piece, 9u));
    claim.height = piece_number(piece, 8u) + planar_dot(piece_pair(piece, 10u), place - through);
    claim.piece = piece;
    return claim;
}

// Ties go to the nearer and then the earlier.
fn cheaper(best: Claim, claim: Claim, cost: f64) -> Claim {
    let is_nearer = claim.slack < best.slack || (claim.slack == best.slack && claim.piece < best.piece);
    if best.piece == MISS || cost < best.cost || (cost == best.cost && is_nearer) {
        return Claim(claim.piece, cost, claim.height, claim.across, claim.slack, claim.across_slope);
    }
    return best;
}

fn slack_slope(claim: Claim) -> Planar {
    let rest = 1.0 - claim.across;
    return claim.across_slope * (2.0 * claim.across / (rest * rest * rest));
}

fn press_target(table: u32, x: u32, y: u32, z: u32, given_margin: f64, shoulder: f64) -> array<f64, 6> {
    if !is_searched(vec3(x, y, z)) {
        return array<f64, 6>();
    }
    let point = bitcast<Point>(vec3(x, y, z));
    let tree = tree_at(section(table, 0u));
    let margin = given_margin + TOUCHING;
    let reach = Point(above(margin + shoulder)) + abs(point) * 1e-6f;
    var strain: f64 = 0.0;
    var highest = no_claim();
    var lowest = no_claim();
    var nearest = no_claim();
    loop {
        highest.piece = MISS;
        lowest.piece = MISS;
        for (var leaf = leaf_from(tree, 1u, point - reach, point + reach); leaf != 0u; leaf = leaf_from(tree, after(leaf), point - reach, point + reach)) {
            for (var item = first_item(tree, leaf); item < first_item(tree, leaf + 1u); item++) {
                let claim = claim_of(table, section(table, 1u) + PIECE_WORDS * shelf[item], point, margin, shoulder);
                if claim.piece != MISS {
                    let stretch = strain * (claim.slack + GIVE);
                    highest = cheaper(highest, claim, stretch - claim.height);
                    lowest = cheaper(lowest, claim, stretch + claim.height);
                    nearest = cheaper(nearest, claim, claim.across);
                }
            }
        }
        if highest.piece == MISS {
            return array<f64, 6>();
        }
        let next = (highest.height - lowest.height) / (highest.slack + lowest.slack + 2.0 * GIVE);
        if !(next > strain) {
            break;
        }
        strain = next;
    }
    let low_slope = piece_pair(lowest.piece, 10u);
    let rise = piece_pair(highest.piece, 10u) - low_slope - (slack_slope(highest) + slack_slope(lowest)) * strain;
    let room = highest.slack + lowest.slack + 2.0 * GIVE;
    let slope = low_slope + slack_slope(lowest) * strain + Planar(rise.x / room, rise.y / room) * lowest.slack;
    let across = nearest.across;
    let weight_slope = nearest.across_slope * (-6.0 * across * (1.0 - across));
    let weight = 1.0 - across * across * (3.0 - 2.0 * across);
    return array<f64, 6>(lowest.height + strain * lowest.slack, weight, slope.x, slope.y, weight_slope.x, weight_slope.y);
}
