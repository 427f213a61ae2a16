//! When a note ends, counted from when it was written.

use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime, Time};

const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// As the next day of this name begins. Any other name stands for the very next day.
    Day(&'static str),
    After(Duration),
    /// The next time that the clock shows this.
    Clock(Time),
}

impl End {
    /// For `18:00`, `6pm` or `6:30pm`.
    pub fn of_clock(word: &str) -> Option<End> {
        let word = word.to_ascii_lowercase();
        let half = |suffix, hours| word.strip_suffix(suffix).map(|digits| (digits, Some(hours)));
        let (digits, half) = half("am", 0).or(half("pm", 12)).unwrap_or((&word, None));
        let (hour, minute) = digits.split_once(':').or(half.map(|_| (digits, "0")))?;
        let hour: u8 = hour.parse().ok()?;
        let hour = half.map_or(hour, |hours| hour % 12 + hours);
        Time::from_hms(hour, minute.parse().ok()?, 0).ok().map(End::Clock)
    }

    pub fn counted_from(self, written: OffsetDateTime) -> Option<OffsetDateTime> {
        let next = |time, days| written.replace_time(time).checked_add(Duration::days(days));
        match self {
            End::After(length) => written.checked_add(length),
            End::Clock(time) => next(time, i64::from(time <= written.time())),
            End::Day(name) => {
                let today = usize::from(written.weekday().number_days_from_monday());
                let days = DAYS.iter().cycle().skip(today + 1).zip(1..=7);
                let days = days.filter(|(day, _)| **day == name).map(|(_, count)| count).next();
                next(Time::MIDNIGHT, days.unwrap_or(1))
            }
        }
    }
}

pub fn time_at(text: &str) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(text.trim(), &Rfc3339).ok()
}

/// In the form of RFC 3339. The crate's own formatter would add much to the editor's build.
pub fn spelt(time: OffsetDateTime) -> String {
    let (year, month, day) = (time.year(), u8::from(time.month()), time.day());
    let (hour, minute, second) = time.to_hms();
    let sign = if time.offset().is_negative() { '-' } else { '+' };
    let offset = time.offset().whole_minutes().abs();
    let (hours, minutes) = (offset / 60, offset % 60);
    format!(
        "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{sign}{hours:02}:{minutes:02}"
    )
}
