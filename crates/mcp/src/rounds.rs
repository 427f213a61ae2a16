//! Calls that wait for a stateless client to come back with input.
//!
//! The `requestState` that the client gets is only a random handle. What it stands for stays here,
//! so it cannot be forged, moved to another call, used late or used twice.

use std::collections::VecDeque;
use std::time::Instant;

use toolgate_session::Fingerprint;

use crate::peer::random_name;
use crate::question::TIME_TO_ANSWER;

const MAX_OPEN: usize = 1024;

pub struct Rounds<T> {
    open: VecDeque<Round<T>>,
}

struct Round<T> {
    handle: String,
    call: Fingerprint,
    opened_at: Instant,
    state: T,
}

impl<T> Default for Rounds<T> {
    fn default() -> Self {
        Rounds { open: VecDeque::new() }
    }
}

impl<T> Rounds<T> {
    pub fn open(&mut self, call: Fingerprint, state: T, now: Instant) -> String {
        if self.open.len() == MAX_OPEN {
            self.open.pop_front();
        }
        let handle = random_name();
        self.open.push_back(Round { handle: handle.clone(), call, opened_at: now, state });
        handle
    }

    /// Any try uses the handle up.
    pub fn redeem(&mut self, handle: &str, call: &Fingerprint, now: Instant) -> Option<T> {
        let round = self.open.remove(self.open.iter().position(|round| round.handle == handle)?)?;
        (round.call == *call && now.duration_since(round.opened_at) <= TIME_TO_ANSWER)
            .then_some(round.state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_expires() {
        let (mut rounds, call, start) =
            (Rounds::default(), Fingerprint::of(&["call"]), Instant::now());
        let (early, late) =
            (rounds.open(call.clone(), "early", start), rounds.open(call.clone(), "late", start));
        assert_eq!(rounds.redeem(&early, &call, start + TIME_TO_ANSWER), Some("early"));
        assert_eq!(rounds.redeem(&late, &call, start + 2 * TIME_TO_ANSWER), None);
    }

    #[test]
    fn the_oldest_handle_makes_room() {
        let (mut rounds, call, now) =
            (Rounds::default(), Fingerprint::of(&["call"]), Instant::now());
        let handles: Vec<_> =
            (0..=MAX_OPEN).map(|number| rounds.open(call.clone(), number, now)).collect();
        assert_eq!(rounds.redeem(&handles[0], &call, now), None);
        assert_eq!(rounds.redeem(&handles[1], &call, now), Some(1));
    }
}
