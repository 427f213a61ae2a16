//! The library and the program, through the built component.

#[cfg(unix)]
mod build_output;
#[path = "../../../tests/cases.rs"]
mod cases;
mod cli;
mod client;
#[cfg(unix)]
mod disk;
#[cfg(unix)]
mod disk_properties;
mod docs;
#[cfg(unix)]
mod help;
#[cfg(unix)]
mod leaks;
#[cfg(unix)]
mod loss;
mod policy_files;
mod properties;
#[cfg(unix)]
mod repository;
mod sandbox;
#[cfg(unix)]
mod scripts;
mod shared_cases;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod surroundings;
#[cfg(unix)]
mod walkthroughs;
