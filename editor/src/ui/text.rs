//! Numbers as the editor shows them.

use std::time::Duration;

pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        milliseconds @ ..0.9995 => format!("{:.0} µs", milliseconds * 1e3),
        milliseconds @ ..999.5 => format!("{milliseconds:.1} ms"),
        milliseconds => format!("{:.2} s", milliseconds / 1e3),
    }
}
