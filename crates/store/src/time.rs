//! Stored times, and ids that sort by them.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(crate) const DAY: i64 = 24 * 60 * 60 * 1000;

/// Milliseconds since 1970. In JSON it is RFC 3339 text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, schemars::JsonSchema)]
#[schemars(extend("format" = "date-time"))]
pub struct Time(#[schemars(with = "String")] pub i64);

impl Time {
    pub fn now() -> Self {
        Time(Timestamp::now().as_millisecond())
    }

    pub fn days_ago(days: u32) -> Self {
        Time(Time::now().0 - i64::from(days) * DAY)
    }

    pub fn after(span: Duration) -> Self {
        Time(Time::now().0.saturating_add(span.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    pub fn before(span: Duration) -> Self {
        Time(Time::now().0.saturating_sub(span.as_millis().try_into().unwrap_or(i64::MAX)))
    }

    /// A time, a date in UTC, or a span such as `90d` that starts now.
    pub fn ahead(text: &str) -> Result<Self, String> {
        let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        let Ok(span) = text.parse::<Span>() else {
            return text
                .parse()
                .map_err(|_| "expected a span such as 90d, a date, or an RFC 3339 time".into());
        };
        let end = now.checked_add(span).map_err(|error| error.to_string())?;
        Ok(Time(end.timestamp().as_millisecond()))
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// Sorts after the id of every earlier record, and before that of every other.
    pub(crate) fn first_id(self) -> String {
        format!("{:014x}", self.0.max(0) * 1000)
    }
}

impl std::str::FromStr for Time {
    type Err = String;

    /// A time, a date in UTC, a span such as `7d` that ends now, or the local start of `today` or `yesterday`.
    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(days) =
            ["today", "yesterday"].iter().position(|day| day.eq_ignore_ascii_case(text))
        {
            return start_of_day(days as i64).map_err(|error| error.to_string());
        }
        let in_utc = |time: DateTime| time.to_zoned_datetime(TimeZone::UTC);
        let ago =
            |span: Span| Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_sub(span.abs());
        let zoned = || text.parse().and_then(in_utc).or_else(|_| text.parse().and_then(ago));
        text.parse::<Timestamp>()
            .or_else(|_| zoned().map(|zoned| zoned.timestamp()))
            .map(|time| Time(time.as_millisecond()))
            .map_err(|_| {
                "expected today, yesterday, a span such as 2h or 7d, a date, or an RFC 3339 time"
                    .into()
            })
    }
}

fn start_of_day(days_ago: i64) -> Result<Time, jiff::Error> {
    let now = Timestamp::now().to_zoned_datetime(TimeZone::system());
    let start = now.checked_sub(Span::new().days(days_ago))?.start_of_day()?;
    Ok(Time(start.timestamp().as_millisecond()))
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("{:.3}", self.timestamp()))
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let time: Timestamp = String::deserialize(from)?.parse().map_err(de::Error::custom)?;
        Ok(Time(time.as_millisecond()))
    }
}

/// The time, and an id that starts with it. New rows then go to the end of the index, and an id
/// tells nothing of how many records other tenants have.
pub(crate) fn new_record_id() -> anyhow::Result<(Time, String)> {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let now = Timestamp::now().as_microsecond();
    LAST.fetch_max(now, Ordering::Relaxed);
    let micros = LAST.fetch_add(1, Ordering::Relaxed);
    Ok((Time(micros / 1000), format!("{micros:014x}{}", random_hex::<9>()?)))
}

/// The same for a decision that was made earlier, and elsewhere.
pub(crate) fn record_id_at(at: Time) -> anyhow::Result<(Time, String)> {
    Ok((at, at.first_id() + &random_hex::<9>()?))
}

pub(crate) fn random_hex<const BYTES: usize>() -> anyhow::Result<String> {
    random_bytes::<BYTES>().map(hex::encode)
}

pub fn random_bytes<const BYTES: usize>() -> anyhow::Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow::anyhow!("the system gave no random bytes: {error}"))?;
    Ok(bytes)
}
