//! When a note ends, from the ways in which people say that.

use anyhow::{Context, Result, ensure};
use jiff::civil::{Date, DateTime, Time};
use jiff::{Span, Timestamp, ZonedDateTime};

/// A date alone is the last day on which the note holds. A time alone is the next such time.
pub fn end_of(text: &str, now: &ZonedDateTime) -> Result<Timestamp> {
    let text = text.trim();
    let local = |time: DateTime| time.to_zoned_datetime(now.time_zone().clone()).ok();
    let after = |day: Date| local(day.tomorrow().ok()?.into());
    let next = |time: Time| {
        let today = local(now.date().to_datetime(time))?;
        if today > *now { Some(today) } else { today.tomorrow().ok() }
    };
    let end = match text.to_lowercase().as_str() {
        "midnight" | "today" => after(now.date()),
        _ if !text.contains(':') => {
            let in_a_while = || now.checked_add(text.parse::<Span>().ok()?).ok();
            text.parse().ok().and_then(after).or_else(in_a_while)
        }
        _ => (text
            .parse::<Timestamp>()
            .ok()
            .map(|time| time.to_zoned_datetime(now.time_zone().clone())))
        .or_else(|| local(text.parse().ok()?))
        .or_else(|| next(text.parse().ok()?)),
    };
    let end = end.with_context(|| {
        format!("`{text}` is no time; write one such as 30m, 2h, midnight, 18:00 or 2027-01-31")
    })?;
    ensure!(end > *now, "`{text}` is in the past");
    Ok(end.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_say_it_is_read_in_the_users_zone() {
        let now: ZonedDateTime = "2027-01-30T14:00+01:00[+01:00]".parse().unwrap();
        for (text, end) in [
            ("30m", "2027-01-30T13:30:00Z"),
            ("2 days", "2027-02-01T13:00:00Z"),
            (" Midnight", "2027-01-30T23:00:00Z"),
            ("2027-01-31", "2027-01-31T23:00:00Z"),
            ("18:00", "2027-01-30T17:00:00Z"),
            ("09:00", "2027-01-31T08:00:00Z"),
            ("2027-02-01 12:00", "2027-02-01T11:00:00Z"),
            ("2027-02-01T12:00:00-05:00", "2027-02-01T17:00:00Z"),
        ] {
            assert_eq!(end_of(text, &now).unwrap().to_string(), end, "{text}");
        }
        for text in ["", "soon", "30", "-5m", "2027-01-29", "25:00"] {
            assert!(end_of(text, &now).is_err(), "{text}");
        }
    }
}
