//! These use a component that compiles at once. `tests/cache.rs` runs the real one.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use super::*;

const SHA256: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

struct Cache {
    engine: Engine,
    home: tempfile::TempDir,
}

impl Cache {
    fn empty() -> Cache {
        Cache { engine: Engine::default(), home: tempfile::tempdir().unwrap() }
    }

    fn filled() -> Cache {
        let cache = Cache::empty();
        assert_eq!(cache.compile(), "");
        assert!(cache.is_used());
        cache
    }

    fn folder(&self) -> PathBuf {
        self.home.path().join("cache")
    }

    fn entry(&self) -> PathBuf {
        self.folder().join(format!("{SHA256}{ENTRY_ENDING}"))
    }

    /// Gives the fault in words, which are empty if there is none.
    fn compile(&self) -> String {
        let bytes = wat::parse_str("(component (core module (func (export \"f\"))))").unwrap();
        let (_, fault) = compiled(&self.engine, &bytes, SHA256, &self.folder()).unwrap();
        fault.map(|fault| fault.to_string()).unwrap_or_default()
    }

    /// These bytes do not compile, so a component can come only from the entry.
    fn is_used(&self) -> bool {
        compiled(&self.engine, b"no component", SHA256, &self.folder()).is_ok()
    }

    #[track_caller]
    fn assert_refused_because(&self, cause: &str) {
        assert!(!self.is_used());
        let fault = self.compile();
        assert!(fault.contains(cause), "{fault}");
    }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o7777
}

#[test]
fn a_damaged_entry_is_compiled_again() {
    let damages: [fn(&mut Vec<u8>); 6] = [
        |bytes| bytes[4096..8192].fill(0),
        |bytes| bytes[4100] ^= 1,
        |bytes| *bytes.last_mut().unwrap() ^= 1,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0),
        Vec::clear,
    ];
    let cache = Cache::filled();
    for damage in damages {
        let mut bytes = fs::read(cache.entry()).unwrap();
        damage(&mut bytes);
        fs::write(cache.entry(), bytes).unwrap();
        cache.assert_refused_because("it is damaged");
        assert!(cache.is_used());
    }
}

#[test]
fn an_entry_is_not_run_under_another_components_name() {
    let (cache, other) = (Cache::filled(), SHA256.replace('0', "1"));
    fs::rename(cache.entry(), cache.folder().join(format!("{other}{ENTRY_ENDING}"))).unwrap();
    assert!(compiled(&cache.engine, b"no component", &other, &cache.folder()).is_err());
}

#[test]
fn an_entry_that_others_can_write_or_that_is_a_link_is_replaced() {
    let cache = Cache::filled();
    for mode in [0o620, 0o602] {
        set_mode(&cache.entry(), mode);
        cache.assert_refused_because("other users can write to it");
    }
    let moved = cache.home.path().join("moved");
    fs::rename(cache.entry(), &moved).unwrap();
    symlink(moved, cache.entry()).unwrap();
    cache.assert_refused_because("it is a link");
    assert!(cache.is_used());
}

/// Only root can give a file away. For anyone else, the system's own folder is another user's.
#[test]
fn what_belongs_to_another_user_is_not_loaded() {
    let cache = Cache::filled();
    let mut foreign = PathBuf::from("/");
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(cache.entry(), Some(65534), None).unwrap();
        cache.assert_refused_because("it belongs to another user");
        foreign = cache.folder();
        std::os::unix::fs::chown(&foreign, Some(65534), None).unwrap();
    }
    assert_eq!(Folder::open(&foreign).err().unwrap().to_string(), "it belongs to another user");
}

#[test]
fn a_folder_that_is_a_link_is_not_used() {
    let cache = Cache::filled();
    let moved = cache.home.path().join("moved");
    fs::rename(cache.folder(), &moved).unwrap();
    symlink(moved, cache.folder()).unwrap();
    cache.assert_refused_because("cannot be used, because it is a link");
    assert!(Folder::open(&cache.folder().join("")).is_err());
}

#[test]
fn a_folder_that_others_can_write_is_emptied_and_made_private_unless_it_is_shared() {
    let cache = Cache::filled();
    set_mode(&cache.folder(), 0o775);
    assert!(!cache.is_used());
    assert_eq!((cache.compile().as_str(), mode(&cache.folder())), ("", 0o700));
    assert!(cache.is_used());

    set_mode(&cache.folder(), 0o1777);
    cache.assert_refused_because("other users can write to it");
    fs::write(cache.folder().join("notes.txt"), "").unwrap();
    set_mode(&cache.folder(), 0o775);
    cache.assert_refused_because("other users can write to it");
    assert_eq!(mode(&cache.folder()), 0o775);
}

#[test]
fn whoever_misses_the_entry_while_another_compiles_it_waits_for_that() {
    let cache = Cache::filled();
    let moved = cache.home.path().join("moved");
    fs::rename(cache.entry(), &moved).unwrap();
    let compiling = File::open(cache.folder().join(format!("{SHA256}.lock"))).unwrap();
    compiling.lock().unwrap();
    std::thread::scope(|scope| {
        let waiting = [(); 4].map(|()| scope.spawn(|| cache.is_used()));
        // Without the lock, they would have failed by the time that another component is compiled.
        Cache::filled();
        fs::rename(&moved, cache.entry()).unwrap();
        drop(compiling);
        assert_eq!(waiting.map(|thread| thread.join().unwrap()), [true; 4]);
    });
}
