//! Numbers, counts and tables in text reports.

use std::time::Duration;

use super::one_line;

/// A number as JavaScript prints it.
pub fn number_text(x: f64) -> String {
    ryu_js::Buffer::new().format(x).to_owned()
}

/// `x` rounded to at most `decimals` decimals, with ties away from zero.
pub fn fixed(x: f64, decimals: u8) -> String {
    if !x.is_finite() || x.abs() >= 1e21 {
        return number_text(x);
    }
    let (places, unit) = (usize::from(decimals), 10_u128.pow(decimals.into()));
    // Rust rounds ties to even. A float is a tie only if it is an odd multiple of 2^-(decimals + 1).
    let halves = x.abs() * f64::from(2_u32 << decimals);
    let digits = if halves % 2.0 == 1.0 {
        let scaled = (halves as u128 * 5_u128.pow(decimals.into())).div_ceil(2);
        format!("{}.{:0places$}", scaled / unit, scaled % unit)
    } else {
        format!("{:.places$}", x.abs())
    };
    let digits = match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.'),
        false => &digits,
    };
    if x < 0.0 && digits != "0" { format!("-{digits}") } else { digits.to_owned() }
}

/// A measured number, to six decimals.
pub fn statistic(x: f64) -> String {
    fixed(x, 6)
}

/// A time, as in `11.4 ms`.
pub fn time(time: Duration) -> String {
    format!("{:.1} ms", super::milliseconds(time))
}

/// A number of things, as in `1 batch` and `2 batches`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// Left-aligned columns two spaces apart, each row a line that starts with `indent` spaces.
pub fn table<Row: IntoIterator<Item: Into<String>>>(
    indent: usize,
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let cells =
        |row: Row| row.into_iter().map(|cell| one_line(&cell.into()).into_owned()).collect();
    let rows: Vec<Vec<String>> = rows.into_iter().map(cells).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.chars().count().max(widths[column]);
    }
    let line = |row: &Vec<String>| {
        let mut line = " ".repeat(indent);
        for (cell, width) in row.iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(width + 2 - cell.chars().count());
        }
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_round_away_from_zero_on_the_exact_value() {
        let cases = [
            (0.0625, 3, "0.063"),
            (-0.0625, 3, "-0.063"),
            (1.0005, 3, "1"),
            (0.0078125, 6, "0.007813"),
            (35_184_372_088_832.0 + 0.0078125, 6, "35184372088832.007813"),
            (-0.0001, 3, "0"),
            (100.0, 3, "100"),
            (1e21, 3, "1e+21"),
            (f64::NEG_INFINITY, 6, "-Infinity"),
        ];
        for (x, decimals, text) in cases {
            assert_eq!(fixed(x, decimals), text);
        }
    }

    #[test]
    fn a_table_has_no_trailing_spaces() {
        assert_eq!(table(2, [["é", "b", ""], ["long", "", ""]]), "  é     b\n  long\n");
    }
}
