//! The tree itself. The build script shares this file.

/// Its nodes and unescaped texts lie in an arena, or are static.
#[derive(Clone, Copy, Debug)]
// With a tag of one byte, the guest copies a node in odd pieces, and the processor stalls on them.
#[repr(u32)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Text(&'a str),
    List(&'a [Json<'a>]),
    Object(&'a [Member<'a>]),
}

pub type Member<'a> = (&'a str, Json<'a>);
