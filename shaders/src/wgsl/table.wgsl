// Instructions that read `len` numbers from `start` on.

// How many of the ascending entries, `stride` apart, are below `x`, or also equal to it.
fn entries_before(x: f64, start: u32, len: u32, stride: u32, inclusive: bool) -> u32 {
    var first = 0u;
    var end = select(len, 0u, is_nan(x));
    while first < end {
        let middle = (first + end) / 2u;
        let entry = number(start + middle * stride);
        if (entry < x) | (inclusive & (entry == x)) {
            first = middle + 1u;
        } else {
            end = middle;
        }
    }
    return first;
}

fn ramp(t: f64, start: u32, len: u32) -> f64 {
    let stops = len / 2u;
    let end = min(max(entries_before(t, start, stops, 2u, false), 1u), stops - 1u);
    let left = start + 2u * (max(end, 1u) - 1u);
    let right = start + 2u * end;
    let along = (t - number(left)) / (number(right) - number(left));
    let between = number(left + 1u) + (number(right + 1u) - number(left + 1u)) * along;
    let last = start + len - 2u;
    let upper = pick(t >= number(last), number(last + 1u), between);
    return pick(is_nan(t), t, pick(t <= number(start), number(start + 1u), upper));
}

fn table_entry(place: f64, start: u32, len: u32) -> f64 {
    let within = select(low_bits(floor(place)), len - 1u, place >= f64(len));
    return number(start + select(within, 0u, is_nan(place) | (high(place) >= SIGN)));
}

fn rank(x: f64, start: u32, len: u32) -> f64 {
    return f64(entries_before(x, start, len, 1u, true));
}
