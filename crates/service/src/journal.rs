//! Group commit: records that arrive during one transaction share the next.

use tokio::sync::{mpsc, oneshot};
use toolgate_store::Store;
use toolgate_store::entry::Prepared;

const LARGEST_GROUP: usize = 128;

pub struct Journal(mpsc::Sender<(Prepared, oneshot::Sender<bool>)>);

impl Journal {
    pub fn start(store: Store) -> Self {
        let (sender, mut queue) =
            mpsc::channel::<(Prepared, oneshot::Sender<bool>)>(2 * LARGEST_GROUP);
        tokio::spawn(async move {
            let mut group = Vec::new();
            while queue.recv_many(&mut group, LARGEST_GROUP).await > 0 {
                let (entries, receipts): (Vec<_>, Vec<_>) = group.drain(..).unzip();
                match store.append(entries).await {
                    Ok(are_new) => (receipts.into_iter().zip(are_new))
                        .for_each(|(receipt, is_new)| receipt.send(is_new).unwrap_or_default()),
                    Err(error) => super::log_failure(&error.context("cannot store decisions")),
                }
            }
        });
        Journal(sender)
    }

    /// Returns once the record is committed. False if another record stands for it, and None if it
    /// could not be stored.
    pub async fn append(&self, entry: Prepared) -> Option<bool> {
        let (receipt, committed) = oneshot::channel();
        self.0.send((entry, receipt)).await.ok()?;
        committed.await.ok()
    }
}
