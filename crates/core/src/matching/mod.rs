//! Globs, and an index that keeps thousands of them as quick as a few.

mod addresses;
mod areas;
mod commands;
mod names;
mod number;
mod path_set;
mod paths;
mod pattern;
mod sieve;
mod urls;
pub mod values;

pub use addresses::{addresses_in, is_address_glob};
pub use areas::Areas;
pub use commands::CommandGlob;
pub use names::{Glob, GlobMap, GlobSet};
pub use number::Number;
pub use path_set::PathGlobSet;
pub use paths::{PathGlob, PathView, expand_braces};
pub use pattern::{before_wildcard, has_wildcard};
pub use sieve::{Conditions, Sieve};
pub use urls::{UrlGlob, host_of, is_plain_url, origin_of};
