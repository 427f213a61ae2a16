//! Globs, and an index that keeps thousands of them as quick as a few.

mod names;
mod paths;
mod sieve;
mod urls;

pub use names::{Glob, GlobMap, GlobSet, has_wildcard};
pub use paths::{PathGlob, PathGlobSet, PathView, expand_braces};
pub use sieve::{Conditions, Sieve};
pub use urls::{UrlGlob, is_plain_url};
