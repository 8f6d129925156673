// Instructions that read `len` numbers from `start` on.

// How many of the ascending entries, `stride` apart, are below `x`, or also equal to it.
fn entries_before(x: f64, start: u32, len: u32, stride: u32, inclusive: bool) -> u32 {
    var first = 0u;
    var end = select(len, 0u, is_nan(x));
    while first < end {
        let middle = (first + end) / 2u;
        let entry = number(start + middle * stride);
        if !is_nan(entry) & (ordinal(entry) < ordinal(x) + i64(u32(inclusive))) {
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
    let along = divide(t - number(left), number(right) - number(left));
    let between = number(left + 1u) + (number(right + 1u) - number(left + 1u)) * along;
    let last = start + len - 2u;
    let after = !is_nan(number(last)) & (ordinal(t) >= ordinal(number(last)));
    let before = !is_nan(number(start)) & (ordinal(t) <= ordinal(number(start)));
    return pick(is_nan(t), t, pick(before, number(start + 1u), pick(after, number(last + 1u), between)));
}

fn table_entry(place: f64, start: u32, len: u32) -> f64 {
    let within = select(min(wrap(place), len - 1u), len - 1u, biased_exponent(place) >= 1023u + 32u);
    return number(start + select(within, 0u, is_nan(place) | (high(place) >= SIGN)));
}

fn rank(x: f64, start: u32, len: u32) -> f64 {
    return from_u32(entries_before(x, start, len, 1u, true));
}
