//! When each key was last seen. This is gathered in memory, so that no request waits for a write.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use toolgate_store::Store;
use toolgate_store::keys::Key;
use toolgate_store::time::Time;

use crate::lock;

/// By the key's id.
#[derive(Default)]
pub struct Sightings(Mutex<HashMap<String, Time>>);

impl Sightings {
    pub fn see(&self, key: &Key) {
        lock(&self.0).insert(key.id.clone(), Time::now());
    }

    pub async fn save(&self, store: &Store) -> Result<()> {
        let seen = std::mem::take(&mut *lock(&self.0));
        store.note_seen(seen).await
    }
}
