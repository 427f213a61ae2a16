//! The project's scripts, judged by their text. The disk is a table, and no line is ever run.

mod answers;
mod cleaning;
mod just;
mod make;
mod other_runners;
mod package;
mod project;
mod same_as_typed;
mod shell_files;
mod unread;
mod workspaces;
