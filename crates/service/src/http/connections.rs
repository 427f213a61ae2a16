//! The connections that have shown no key yet. They may hold only a share of the process's descriptors,
//! and when that is used up, the oldest makes way for the next.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use crate::{Ground, Served, lock};

const MOST_STRANGERS: u64 = 4096;
/// Even in a crowd, a new connection has this long to send its request.
const TIME_TO_SPEAK: Duration = Duration::from_millis(100);
const BETWEEN_DISMISSALS: Duration = Duration::from_millis(5);

pub struct Strangers {
    room: Arc<Semaphore>,
    arrivals: AtomicU64,
    /// By their order of arrival. One whose key is being looked up is not among them.
    dismissible: Mutex<BTreeMap<u64, (Instant, Arc<Notify>)>>,
}

/// One connection.
pub struct Visit {
    strangers: Arc<Strangers>,
    number: u64,
    arrived: Instant,
    dismissed: Arc<Notify>,
    /// None once it has shown a key.
    place: Mutex<Option<OwnedSemaphorePermit>>,
}

impl Strangers {
    pub fn new() -> Arc<Strangers> {
        let places = (take_all_descriptors() / 4).clamp(1, MOST_STRANGERS);
        Arc::new(Strangers {
            room: Arc::new(Semaphore::new(places as usize)),
            arrivals: AtomicU64::new(0),
            dismissible: Mutex::default(),
        })
    }

    /// Waits until there is a place for a connection that has just been accepted.
    pub async fn receive(self: &Arc<Self>) -> Arc<Visit> {
        let mut place = self.room.clone().try_acquire_owned().ok();
        while place.is_none() {
            self.dismiss_oldest();
            let freed = tokio::time::timeout(BETWEEN_DISMISSALS, self.room.clone().acquire_owned());
            place = freed.await.ok().and_then(Result::ok);
        }
        let visit = Visit {
            strangers: self.clone(),
            number: self.arrivals.fetch_add(1, Ordering::Relaxed),
            arrived: Instant::now(),
            dismissed: Arc::default(),
            place: Mutex::new(place),
        };
        visit.become_dismissible();
        Arc::new(visit)
    }

    pub fn dismiss_oldest(&self) {
        let mut dismissible = lock(&self.dismissible);
        if let Some(oldest) = dismissible.first_entry()
            && oldest.get().0.elapsed() >= TIME_TO_SPEAK
        {
            oldest.remove().1.notify_one();
        }
    }
}

impl Visit {
    pub async fn until_dismissed(&self) {
        self.dismissed.notified().await;
    }

    /// Runs the check of a key. After a real one, the connection is no stranger, whatever its role.
    pub async fn show_key<T>(&self, admitting: impl Future<Output = Served<T>>) -> Served<T> {
        if lock(&self.place).is_none() {
            return admitting.await;
        }
        lock(&self.strangers.dismissible).remove(&self.number);
        let admitted = admitting.await;
        match admitted.as_ref().map_err(|refusal| refusal.ground) {
            Err(Ground::NoKey | Ground::Unavailable) => self.become_dismissible(),
            _ => *lock(&self.place) = None,
        }
        admitted
    }

    fn become_dismissible(&self) {
        lock(&self.strangers.dismissible)
            .insert(self.number, (self.arrived, self.dismissed.clone()));
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        lock(&self.strangers.dismissible).remove(&self.number);
    }
}

/// Raises the limit on open files as far as it may go, and gives it.
#[cfg(unix)]
fn take_all_descriptors() -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    // macOS refuses "no limit", and the old one then stays.
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).ok();
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn take_all_descriptors() -> u64 {
    u64::MAX
}
