//! Numbers on the command line: finite decimals such as `12`, `-4`, `.5` and `1e3`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};

use crate::exit::misuse;
use crate::report::number_text;

/// The largest whole number that a decimal is sure to spell exactly.
pub const UNBOUNDED: u64 = (1 << 53) - 1;

/// A flag's number, whose range is checked only once the graph has loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Self).ok_or_else(|| anyhow!("expected a decimal number, such as 12, .5 or 1e3"))
    }
}

impl Number {
    /// The value of `flag`, if it is whole and within `range`.
    pub fn whole<T: TryFrom<u64>>(self, flag: &str, range: RangeInclusive<u64>) -> Result<T> {
        self.as_whole(&range).ok_or_else(|| self.refusal(flag, &describe(&range)))
    }

    /// The value of `flag`, if it is `allowed`. `wanted` says what would be.
    pub fn such_that(self, flag: &str, wanted: &str, allowed: fn(f64) -> bool) -> Result<f64> {
        if allowed(self.0) { Ok(self.0) } else { Err(self.refusal(flag, wanted)) }
    }

    /// A range that ends at [`UNBOUNDED`] has no end: anything larger means as much as that does.
    fn as_whole<T: TryFrom<u64>>(self, range: &RangeInclusive<u64>) -> Option<T> {
        let whole = (self.0 as u64).min(UNBOUNDED);
        let fits = self.0.fract() == 0.0 && self.0 >= 0.0 && range.contains(&whole);
        whole.try_into().ok().filter(|_| fits)
    }

    fn refusal(self, flag: &str, wanted: &str) -> Error {
        misuse(format!("{flag} must be {wanted}, not {}", number_text(self.0)))
    }
}

/// A `value_parser` for an integer flag, as in `value_parser = whole::<u32>(1..=64)`.
pub fn whole<T: TryFrom<u64>>(
    range: RangeInclusive<u64>,
) -> impl Fn(&str) -> Result<T> + Clone + Send + Sync + 'static {
    move |text| {
        text.parse::<Number>()?
            .as_whole(&range)
            .ok_or_else(|| anyhow!("expected {}", describe(&range)))
    }
}

fn describe(range: &RangeInclusive<u64>) -> String {
    match (range.start(), range.end()) {
        (least, &UNBOUNDED) => format!("an integer of at least {least}"),
        (least, most) => format!("an integer from {least} to {most}"),
    }
}
