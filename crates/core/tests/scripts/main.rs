//! The project's scripts, judged by their text. The disk is a table, and no line is ever run.

mod just;
mod make;
mod package;
mod project;
mod shell_files;
