//! `toolgate serve` and the commands that read its log, as processes on real databases.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

/// Makes each scenario a test on SQLite and a test on PostgreSQL.
macro_rules! on_both_databases {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            #[test]
            fn sqlite() {
                super::$scenario(crate::harness::Site::sqlite());
            }

            #[test]
            fn postgres() {
                super::$scenario(crate::harness::Site::postgres());
            }
        }
    )*};
}

mod access;
mod admin;
mod answers;
mod approvals;
mod audit;
mod backup;
mod connections;
mod damage;
mod decide;
mod faults;
mod harness;
mod history;
mod laptop;
mod laptop_inbox;
mod laptop_policy;
mod logging;
mod migration;
mod openapi;
mod policy;
mod postgres;
mod postgres_setups;
mod released;
mod replicas;
mod suggest;
#[path = "../support/mod.rs"]
mod support;
mod webhook;
