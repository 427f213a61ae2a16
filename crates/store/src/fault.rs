//! Why a SQLite store cannot be used, and the way out.

use std::io;
use std::path::{self, Path};

use rusqlite::ErrorCode;

use crate::time::Time;

/// Marks an error as damage to the store's file, which no retry will mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Damaged(String);

/// Whether the error comes from damage to the store.
pub(crate) fn is_damage(error: &anyhow::Error) -> bool {
    error.is::<Damaged>()
}

/// `error` with what a person can do about it, where that is known.
pub(crate) fn explain(error: anyhow::Error, store: &Path) -> anyhow::Error {
    use io::ErrorKind::{
        AlreadyExists, FileTooLarge, NotADirectory, PermissionDenied, QuotaExceeded,
        ReadOnlyFilesystem, StorageFull,
    };
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    let kind = error.downcast_ref().map(io::Error::kind);
    let store = path::absolute(store).unwrap_or_else(|_| store.into());
    let folder = store.parent().unwrap_or(&store).display();
    let remedy = match (code, kind) {
        (Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt), _) => {
            return damaged(&error.to_string(), &store);
        }
        (Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure), _)
        | (_, Some(StorageFull | QuotaExceeded | FileTooLarge)) => {
            format!("The disk that holds {folder} is full or failing: free some space on it")
        }
        (Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied), _)
        | (_, Some(PermissionDenied | ReadOnlyFilesystem)) => format!(
            "It must be a file, and this user must be able to write both it and {folder}. \
             Mend their owner and mode, or start a new store with {}",
            command_to_set_aside(&store)
        ),
        (_, Some(AlreadyExists | NotADirectory)) => {
            format!("{folder} must be a folder: move away the file that is in its way")
        }
        (Some(ErrorCode::DatabaseBusy), _) => {
            "Another process keeps the store locked: end that process, or wait for it".into()
        }
        _ => return error,
    };
    anyhow::anyhow!("{error}. {remedy}")
}

/// The error for a store in which `cause` was found.
pub(crate) fn damaged(cause: &str, store: &Path) -> anyhow::Error {
    let command = command_to_set_aside(&path::absolute(store).unwrap_or_else(|_| store.into()));
    let message = format!(
        "{cause}. The store is damaged. To set it aside and start a new one, stop any \
         `toolgate serve` that uses it and run {command}"
    );
    Damaged(message).into()
}

/// SQLite's side files hold the latest records, so they move with the store.
fn command_to_set_aside(store: &Path) -> String {
    let quoted = |path: &Path| {
        let text = path.to_string_lossy();
        shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
    };
    let name = format!("set-aside-{}", Time::now().timestamp().strftime("%Y%m%d-%H%M%S"));
    let (aside, store) = (quoted(&store.with_file_name(name)), quoted(store));
    format!("`mkdir {aside} && mv {store}* {aside}`")
}
