// Lookups in a list. `table` is where a lookup's words start on the shelf.

fn listed_word(table: u32, index: u32) -> u32 {
    if index >= shelf[table] {
        return 0u;
    }
    return shelf[table + 1u + index];
}

fn place_of_id(table: u32, lower: u32, upper: u32) -> u32 {
    var first = 0u;
    var end = shelf[table];
    while first < end {
        let middle = (first + end) / 2u;
        let entry = table + 1u + 3u * middle;
        if shelf[entry + 1u] == upper && shelf[entry] == lower {
            return shelf[entry + 2u];
        }
        if shelf[entry + 1u] < upper || (shelf[entry + 1u] == upper && shelf[entry] < lower) {
            first = middle + 1u;
        } else {
            end = middle;
        }
    }
    return 0xFFFFFFFFu;
}

fn pixel_index(whole: f64, size: u32) -> u32 {
    let index = select(min(wrap(whole), size - 1u), size - 1u, high(whole) >= 0x41E00000u);
    return select(index, 0u, high(whole) >= SIGN);
}

// The table is a width, a height, and an f64 for each pixel.
fn pixel(table: u32, column: u32, row: u32) -> f64 {
    let at = table + 2u + 2u * (row * shelf[table] + column);
    return from_halves(shelf[at + 1u], shelf[at]);
}

fn pixels(table: u32, left: f64, right: f64, top: f64, bottom: f64) -> vec4<f64> {
    let x = vec2(pixel_index(left, shelf[table]), pixel_index(right, shelf[table]));
    let y = vec2(pixel_index(top, shelf[table + 1u]), pixel_index(bottom, shelf[table + 1u]));
    return vec4(pixel(table, x[0], y[0]), pixel(table, x[1], y[0]), pixel(table, x[0], y[1]), pixel(table, x[1], y[1]));
}
