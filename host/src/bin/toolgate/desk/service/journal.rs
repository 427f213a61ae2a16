//! Group commit: records that arrive during one transaction share the next.

use anyhow::{Result, ensure};
use tokio::sync::{mpsc, oneshot};

use crate::store::Store;
use crate::store::entry::Prepared;

const LARGEST_GROUP: usize = 128;

pub struct Journal(mpsc::Sender<(Prepared, oneshot::Sender<()>)>);

impl Journal {
    pub fn start(store: Store) -> Self {
        let (sender, mut queue) =
            mpsc::channel::<(Prepared, oneshot::Sender<()>)>(2 * LARGEST_GROUP);
        tokio::spawn(async move {
            let mut group = Vec::new();
            while queue.recv_many(&mut group, LARGEST_GROUP).await > 0 {
                let (entries, receipts): (Vec<_>, Vec<_>) = group.drain(..).unzip();
                match store.append(entries).await {
                    Ok(()) => receipts
                        .into_iter()
                        .for_each(|receipt| receipt.send(()).unwrap_or_default()),
                    Err(error) => {
                        crate::terminal::print_error(&error.context("cannot store decisions"))
                    }
                }
            }
        });
        Journal(sender)
    }

    /// Returns once the record is committed.
    pub async fn append(&self, entry: Prepared) -> Result<()> {
        let (receipt, committed) = oneshot::channel();
        let is_stored = self.0.send((entry, receipt)).await.is_ok() && committed.await.is_ok();
        ensure!(is_stored, "the decision could not be stored");
        Ok(())
    }
}
