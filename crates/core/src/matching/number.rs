//! Numbers in a call's parameters, however they are written.

use std::cmp::Ordering;
use std::fmt;

use crate::json::Json;

/// From here on, a float stands for more than one whole number.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

/// `7` and `7.0` are the same one.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Unsigned(u64),
    Negative(i64),
    Float(f64),
}

impl Number {
    pub fn of(value: &Json<'_>) -> Option<Number> {
        Some(match *value {
            Json::Unsigned(whole) => Number::Unsigned(whole),
            Json::Negative(whole) => {
                u64::try_from(whole).map_or(Number::Negative(whole), Number::Unsigned)
            }
            Json::Float(float) if float.abs() < EXACT_FLOATS && float as i64 as f64 == float => {
                return Number::of(&Json::Negative(float as i64));
            }
            Json::Float(float) if float.is_finite() => Number::Float(float),
            _ => return None,
        })
    }

    /// What some tool may take a text for, such as ` 7`, `+7`, `007`, `7e0`, `0x7` or `7_000`.
    pub fn maybe_in(text: &str) -> Option<Number> {
        let text = text.trim();
        if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
            return None;
        }
        let text = text.replace('_', "");
        let (digits, radix) = match text.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (digits, 16),
            _ => (text.strip_suffix(".0").unwrap_or(&text), 10),
        };
        let whole = u64::from_str_radix(digits, radix).map(Json::Unsigned);
        let whole = whole.or_else(|_| digits.parse().map(Json::Negative));
        Number::of(&whole.or_else(|_| text.parse().map(Json::Float)).ok()?)
    }

    /// The number in a text on which all tools agree. To some, `010` is 8 and `1e3` is 1.
    pub fn surely_in(text: &str) -> Option<Number> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let are_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let is_plain =
            are_digits(whole) && are_digits(fraction) && (whole == "0" || !whole.starts_with('0'));
        Number::maybe_in(text).filter(|_| is_plain)
    }

    /// None for two numbers that differ, but not to a tool that reads them as floats.
    pub fn compare(self, other: Number) -> Option<Ordering> {
        let order = self.as_float().partial_cmp(&other.as_float())?;
        (order.is_ne() || self == other).then_some(order)
    }

    /// Equal numbers have the same one.
    pub fn spelling(self) -> String {
        let value = match self {
            Number::Unsigned(whole) => Json::Unsigned(whole),
            Number::Negative(whole) => Json::Negative(whole),
            Number::Float(float) => Json::Float(float),
        };
        value.scalar().unwrap_or_default().into()
    }

    fn as_float(self) -> f64 {
        match self {
            Number::Unsigned(whole) => whole as f64,
            Number::Negative(whole) => whole as f64,
            Number::Float(float) => float,
        }
    }
}

/// The derived one would add a second printer of floats to the build.
impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling())
    }
}
