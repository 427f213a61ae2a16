//! getrandom over wasi:random.

use toolgate_core::DecisionId;

use crate::bindings::wasi::random::random::get_random_bytes;

/// Traps if the host has no randomness, which the host turns into a deny.
pub fn decision_id() -> DecisionId {
    let mut id = DecisionId::default();
    getrandom::fill(&mut id).expect("wasi:random gives the bytes that it is asked for");
    id
}

/// getrandom's custom backend. Version 0.4 kept the symbol of 0.3.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    buffer: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    let bytes = get_random_bytes(length as u64);
    if bytes.len() != length {
        return Err(getrandom::Error::UNEXPECTED);
    }
    // SAFETY: getrandom passes a buffer that is valid for `length` bytes, and `bytes` is another of that length.
    unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), length) };
    Ok(())
}
