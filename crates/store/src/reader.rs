//! Reads through the audit log, and past any damage in it.

use std::vec;

use anyhow::Result;

use crate::Store;
use crate::fault::is_damage;
use crate::filter::Filter;
use crate::record::{Detail, Record};
use crate::sql::{Row, sql};

const PAGE: u32 = 200;

/// A tenant's records that pass a filter, newest first.
pub struct Reader {
    pub store: Store,
    pub tenant: String,
    pub filter: Filter,
    page: vec::IntoIter<Record>,
    salvage: Option<Salvage>,
}

/// The rest of a damaged store. Each record is read alone, so that a bad page costs only its own.
struct Salvage {
    cause: anyhow::Error,
    /// The id and row number of each record that is yet to be read, oldest first.
    rows: Vec<(String, i64)>,
}

impl Reader {
    pub fn new(store: Store, tenant: String, filter: Filter) -> Reader {
        Reader { store, tenant, filter, page: Default::default(), salvage: None }
    }

    /// The damage that was met so far. With it, some records may have been left out.
    pub fn into_damage(self) -> Option<anyhow::Error> {
        self.salvage.map(|salvage| salvage.cause)
    }

    pub async fn next(&mut self, detail: Detail) -> Result<Option<Record>> {
        if self.salvage.is_none() && self.page.as_slice().is_empty() {
            match self.store.records(&self.tenant, &self.filter, PAGE, detail).await {
                Ok(page) => self.page = page.into_iter(),
                Err(cause) if is_damage(&cause) => {
                    self.salvage = Some(Salvage { cause, rows: self.readable_rows().await? });
                }
                Err(error) => return Err(error),
            }
        }
        while let Some((_, row)) = self.salvage.as_mut().and_then(|salvage| salvage.rows.pop()) {
            let select = self.filter.select_row(&Record::columns(detail), &self.tenant, row);
            if let Some(record) = past_damage(self.store.query(select, Record::read).await)?.pop() {
                return Ok(Some(record));
            }
        }
        Ok(self.page.next().inspect(|record| self.filter.before = Some(record.id.clone())))
    }

    /// Walks the table from its last row to its first, without the index, which may be the damaged part.
    async fn readable_rows(&self) -> Result<Vec<(String, i64)>> {
        let (mut rows, mut next, mut batch) = (Vec::new(), self.last_row().await?, PAGE);
        while next > 0 {
            let select = "SELECT id, rowid FROM records NOT INDEXED
                WHERE rowid <= $1 ORDER BY rowid DESC LIMIT $2";
            let read = |row: &mut Row| Ok((row.take()?, row.take()?));
            match self.store.query(sql!(select, next, batch), read).await {
                Ok(found) => {
                    next = found.last().map_or(0, |(_, row): &(String, i64)| row - 1);
                    rows.extend(found);
                    batch = PAGE.min(batch * 2);
                }
                Err(error) if !is_damage(&error) => return Err(error),
                Err(_) if batch > 1 => batch = 1,
                Err(_) => next -= 1,
            }
        }
        rows.sort();
        Ok(rows)
    }

    /// The table's end may be on the bad page, and the index's end too.
    async fn last_row(&self) -> Result<i64> {
        let row_from = async |select| {
            let found = self.store.query(select, Row::take::<i64>).await;
            past_damage(found).map(|mut rows| rows.pop())
        };
        let in_table = sql!("SELECT rowid FROM records NOT INDEXED ORDER BY rowid DESC LIMIT 1");
        let in_index = "SELECT rowid FROM records WHERE tenant = $1 ORDER BY id DESC LIMIT 1";
        for select in [in_table, sql!(in_index, self.tenant.as_str())] {
            if let Some(last) = row_from(select).await? {
                return Ok(last);
            }
        }
        let after = "SELECT rowid FROM records NOT INDEXED WHERE rowid > $1 ORDER BY rowid LIMIT 1";
        let mut last = 0;
        while let Some(row) = row_from(sql!(after, last)).await? {
            last = row;
        }
        Ok(last)
    }
}

fn past_damage<T>(rows: Result<Vec<T>>) -> Result<Vec<T>> {
    rows.or_else(|error| if is_damage(&error) { Ok(Vec::new()) } else { Err(error) })
}
