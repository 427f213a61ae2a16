//! Reads files and standard input, within a limit.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// For a policy, a manifest or a profile.
const MOST_FILE_BYTES: usize = 64 << 20;

/// A file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(BufReader::new(
        File::open(path).with_context(|| format!("cannot read {}", path.display()))?,
    )))
}

pub fn read_text(path: &Path) -> Result<String> {
    read_limited(open(path)?, MOST_FILE_BYTES)
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Stops reading as soon as the limit is passed.
pub fn read_limited(reader: impl Read, most_bytes: usize) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    text_within(&bytes, most_bytes)
}

fn text_within(bytes: &[u8], most_bytes: usize) -> Result<String> {
    ensure!(bytes.len() <= most_bytes, "it is larger than the limit of {most_bytes} bytes");
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed, "it is not UTF-8 text");
    Ok(text.into_owned())
}

/// The next line, or why it is no text. A line past the limit is skipped, not held in memory.
pub fn next_line(
    reader: &mut impl BufRead,
    most_bytes: usize,
) -> io::Result<Option<Result<String>>> {
    let mut line = Vec::new();
    if reader.by_ref().take((most_bytes as u64).saturating_add(2)).read_until(b'\n', &mut line)?
        == 0
    {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    let content =
        line.strip_suffix(b"\n").map_or(&line[..], |rest| rest.strip_suffix(b"\r").unwrap_or(rest));
    Ok(Some(text_within(content, most_bytes)))
}
