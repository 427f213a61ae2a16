//! Rates with their confidence intervals, and percentiles.

use std::fmt;

use serde::Serialize;

/// The normal quantile for 95% confidence.
const Z: f64 = 1.959964;

/// `count` events in `of` trials, with Wilson's 95% interval, which holds at a count of 0 too.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    low: f64,
    high: f64,
}

impl Rate {
    pub fn of(trials: impl IntoIterator<Item = bool>) -> Self {
        let (count, of) = trials
            .into_iter()
            .fold((0, 0), |(count, of), event| (count + usize::from(event), of + 1));
        let (events, trials) = (count as f64, of as f64);
        let centre = events + Z * Z / 2.0;
        let spread = Z * (events * (trials - events) / trials.max(1.0) + Z * Z / 4.0).sqrt();
        let bound = |edge: f64| (edge.max(0.0) / (trials + Z * Z) * 1e4).round() / 1e4;
        Rate { count, of, low: bound(centre - spread), high: bound(centre + spread) }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.of == 0 {
            return f.write_str("no cases");
        }
        let [share, low, high] =
            [self.count as f64 / self.of as f64, self.low, self.high].map(|part| part * 100.0);
        write!(f, "{}/{} = {share:.0}% ({low:.0}–{high:.0}%)", self.count, self.of)
    }
}

/// The nearest-rank percentile.
pub fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get((values.len() * percent).div_ceil(100).saturating_sub(1)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interval(count: usize, of: usize) -> (f64, f64) {
        let rate = Rate::of((0..of).map(|trial| trial < count));
        (rate.low, rate.high)
    }

    #[test]
    fn intervals_are_wilsons() {
        assert_eq!(interval(81, 263), (0.2553, 0.3662));
        assert_eq!(interval(0, 20), (0.0, 0.1611));
        assert_eq!(interval(1, 29), (0.0061, 0.1718));
        assert_eq!(interval(20, 20), (0.8389, 1.0));
    }

    #[test]
    fn no_trials_rule_out_nothing() {
        assert_eq!(interval(0, 0), (0.0, 1.0));
    }

    #[test]
    fn percentiles_are_values_that_were_seen() {
        let values = || (1..=20).rev().map(f64::from);
        assert_eq!((percentile(values(), 50), percentile(values(), 95)), (Some(10.0), Some(19.0)));
        assert_eq!((percentile([7.0], 95), percentile([], 50)), (Some(7.0), None));
    }
}
