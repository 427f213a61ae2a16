//! Keeps compiled components on disk, since compiling takes hundreds of times longer than a decision.

use std::fs::DirBuilder;
use std::io::Write;
use std::path::Path;

use wasmtime::Engine;
use wasmtime::component::Component;

/// A cache that cannot be used only costs time.
pub fn compiled(
    engine: &Engine,
    bytes: &[u8],
    sha256: &str,
    folder: &Path,
) -> wasmtime::Result<Component> {
    let file = folder.join(format!("{sha256}.cwasm"));
    if is_private(folder) {
        #[allow(unsafe_code)]
        // SAFETY: only `save` writes this file, whole and by renaming, into a folder that no other user
        // can write to. wasmtime itself refuses a file from another version, configuration or processor.
        if let Ok(component) = unsafe { Component::deserialize_file(engine, &file) } {
            return Ok(component);
        }
    }
    let component = Component::new(engine, bytes)?;
    save(&component, folder, &file).ok();
    Ok(component)
}

fn save(component: &Component, folder: &Path, file: &Path) -> wasmtime::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&component.serialize()?)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

/// The cache holds native code, so whoever can write there can run anything as this user.
#[cfg(unix)]
fn is_private(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    folder.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o022 == 0)
}

#[cfg(not(unix))]
fn is_private(folder: &Path) -> bool {
    folder.is_dir()
}
