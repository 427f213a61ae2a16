//! Normalised paths. Scope and patterns compare these, never the text of a call.

use std::borrow::Cow;
use std::fmt;

use crate::text::{fold, is_printable_ascii, lower, split_at_bytes};
use crate::words::words;

/// A path with `.` and `..` worked out and `/` before each component. It starts with its anchor:
/// nothing (the POSIX root), `d:`, `\\host`, `~`, or `.` for a base that the gate was not told.
/// Windows paths are in lower case, so they also keep the text that a person is shown.
#[derive(Clone, Debug, Eq)]
pub struct Place(String, Option<Box<str>>);

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// As on Linux, where no longer path can be opened.
pub const LONGEST_PATH_BYTES: usize = 4096;

words! {
    /// Why a path names no place that the gate can be sure of.
    Unclear {
        TooLong = "it is longer than 4096 bytes",
        Control = "it holds a control character, or is not valid Unicode",
        Backslash = "a backslash is part of a name on this system, but a separator to some programs",
        DriveRelative = "it is relative to a drive's current folder",
        OthersHome = "it names another user's home folder",
        Variable = "it starts with a variable",
        Url = "it is a URL",
        OnlyDots = "a component is only dots and spaces",
        DataStream = "it names an alternate data stream",
        ShortName = "it uses a short (8.3) name",
        Device = "it names a device",
        WildcardClimbs = "a wildcard in it may lead up a folder",
        SearchClimbs = "a search's glob leads up a folder",
        SeveralFolders = "the call names more than one folder to start from",
        Unresolved = "the host cannot tell, or would have to look at too many files",
    }
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

pub fn looks_like_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with("\\\\")
}

pub fn is_anchored(path: &str) -> bool {
    has_drive(path) || path.starts_with(['/', '\\']) || after_home(path).is_some()
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    split_at_bytes(path, |byte| matches!(byte, b'/' | b'\\'))
}

pub fn climbs(path: &str) -> bool {
    components(path).any(|name| name == "..")
}

pub fn after_home(path: &str) -> Option<&str> {
    path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
}

impl Place {
    fn of(text: String) -> Self {
        Place(text, None)
    }

    pub fn written_as(self, text: &str) -> Self {
        let written = self.is_windows().then(|| text.trim_start_matches(r"\\?\").into());
        Place(self.0, written)
    }

    /// How a Windows path was written.
    pub fn written(&self) -> Option<&str> {
        self.1.as_deref()
    }

    pub fn shown(&self) -> String {
        self.written().map_or_else(|| self.to_string(), String::from)
    }

    /// The start of that text which names `folder`, if it names this place from there on.
    pub fn written_up_to(&self, folder: &Place) -> Option<&str> {
        let mut names = self.below(folder)?.rsplit('/').filter(|name| !name.is_empty());
        names.try_fold(self.written()?, |text, name| {
            let (start, last) = text.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\'])?;
            (lower(last) == name).then_some(start)
        })
    }

    /// `C:\Users\NAME`, if this lies in such a folder.
    pub fn windows_home(&self) -> Option<Place> {
        let inside = self.0.get(2..).filter(|_| has_drive(&self.0))?.strip_prefix("/users/")?;
        let rest = inside.find('/').map_or(0, |slash| inside.len() - slash);
        self.0.get(..self.0.len() - rest).map(|home| Place::of(home.into()))
    }

    pub fn unknown_base() -> Self {
        Place::of(".".into())
    }

    /// Where `path` leads from here, with both slashes as separators.
    pub fn join(&self, path: &str, home: Option<&Place>) -> Result<Place, Unclear> {
        if path.len() > LONGEST_PATH_BYTES {
            return Err(Unclear::TooLong);
        }
        let is_unreadable = |c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER;
        if !is_printable_ascii(path) && path.contains(is_unreadable) {
            return Err(Unclear::Control);
        }
        let (start, rest) = self.start_of(path, home)?;
        let mut place = Place::of(String::with_capacity(start.len() + rest.len() + 1));
        place.0.push_str(&start);
        if place.is_posix() && rest.as_bytes().contains(&b'\\') {
            return Err(Unclear::Backslash);
        }
        let is_windows = place.is_windows();
        // Windows drops the dots at the end of Go's `./...`.
        let rest = match rest.strip_suffix("...") {
            Some(folder) if is_windows && folder.ends_with(['/', '\\']) => folder,
            _ => rest,
        };
        for component in components(rest) {
            match component {
                "" | "." => {}
                ".." => place.step_up(),
                name if is_windows => place.push(&windows_name(name)?),
                name => place.push(name),
            }
        }
        Ok(place)
    }

    fn start_of<'p>(
        &'p self,
        path: &'p str,
        home: Option<&'p Place>,
    ) -> Result<(Cow<'p, str>, &'p str), Unclear> {
        let is_slash = |c: char| c == '/' || c == '\\';
        let path = path.strip_prefix("\\\\?\\").filter(|rest| has_drive(rest)).unwrap_or(path);
        if let Some((drive, rest)) = path.split_at_checked(2).filter(|_| has_drive(path)) {
            if !rest.starts_with(is_slash) {
                return Err(Unclear::DriveRelative);
            }
            return Ok((lower(drive), rest));
        }
        let after_two_slashes =
            path.strip_prefix(is_slash).and_then(|rest| rest.strip_prefix(is_slash));
        if let Some(rest) =
            after_two_slashes.filter(|_| self.is_windows() || path.starts_with('\\'))
        {
            let (host, rest) = rest.split_once(is_slash).unwrap_or((rest, ""));
            return Ok((format!("\\\\{}", lower(host)).into(), rest));
        }
        if path.starts_with(is_slash) {
            return Ok((if self.is_windows() { self.anchor() } else { "" }.into(), path));
        }
        if let Some(rest) = after_home(path) {
            return Ok((home.map_or("~", Place::as_str).into(), rest));
        }
        let first = components(path).next().unwrap_or_default();
        if first.starts_with('~') && !first.contains('.') {
            Err(Unclear::OthersHome)
        } else if names_variable(first) {
            Err(Unclear::Variable)
        } else if first.ends_with(':') {
            Err(Unclear::Url)
        } else {
            Ok((self.as_str().into(), path))
        }
    }

    fn push(&mut self, name: &str) {
        self.0.push('/');
        self.0.push_str(name);
    }

    fn step_up(&mut self) {
        match self.0.rfind('/') {
            Some(slash) if !self.0.ends_with("/..") => self.0.truncate(slash),
            _ if self.is_absolute() => {}
            _ => self.push(".."),
        }
    }

    fn anchor(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    pub fn is_absolute(&self) -> bool {
        !self.0.starts_with(['.', '~'])
    }

    pub fn is_windows(&self) -> bool {
        looks_like_windows(&self.0)
    }

    fn is_posix(&self) -> bool {
        self.0.is_empty() || self.0.starts_with('/')
    }

    /// The rest of the path after `folder`, if it lies there. Empty for the folder itself.
    pub fn below(&self, folder: &Place) -> Option<&str> {
        let rest = self.0.strip_prefix(&folder.0)?;
        let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        (rest != ".." && !rest.starts_with("../")).then_some(rest)
    }

    pub fn is_within(&self, folder: &Place) -> bool {
        self.below(folder).is_some()
    }

    /// The same place seen from `new`, if it lies in `old`.
    pub fn moved(&self, old: &Place, new: &Place) -> Option<Place> {
        let rest = self.below(old)?;
        Some(if rest.is_empty() { new.clone() } else { Place::of(format!("{}/{rest}", new.0)) })
    }

    /// Whether this folder holds a user's or the system's own files, and so is no one project.
    pub fn is_no_project(&self, home: Option<&Place>) -> bool {
        const OF_SYSTEM: [&str; 21] = [
            "",
            "bin",
            "boot",
            "etc",
            "home",
            "lib",
            "opt",
            "private",
            "private/etc",
            "private/tmp",
            "sbin",
            "tmp",
            "usr",
            "usr/bin",
            "usr/local",
            "usr/local/bin",
            "var",
            "library",
            "users",
            "windows",
            "program files",
        ];
        const OF_USER: [&str; 11] = [
            ".config",
            ".local",
            ".local/bin",
            ".local/share",
            ".ssh",
            ".aws",
            ".gnupg",
            ".kube",
            "library",
            "appdata",
            "appdata/roaming",
        ];
        let place = self.folded();
        let from_top = place.0.split_once('/').map_or("", |(_, rest)| rest);
        let is_home = match home.map(Place::folded) {
            Some(home) => {
                home.is_within(&place)
                    || place.below(&home).is_some_and(|rest| OF_USER.contains(&rest))
            }
            None => {
                from_top == "root"
                    || matches!(from_top.rsplit_once('/'), Some(("home" | "users", _)))
            }
        };
        place.0 == "~" || (self.is_absolute() && (is_home || OF_SYSTEM.contains(&from_top)))
    }

    /// For comparisons that tighten.
    pub fn folded(&self) -> Place {
        Place::of(fold(&self.0).into_owned())
    }

    pub fn name(&self) -> &str {
        self.as_str().rsplit('/').next().unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_empty() {
            "/"
        } else {
            self.0.strip_prefix("./").unwrap_or(&self.0)
        })
    }
}

/// `$HOME`, `${x}` or `%APPDATA%`, which some tools expand; but not a route file such as `$id.tsx`.
fn names_variable(component: &str) -> bool {
    let after_dollar = component.strip_prefix('$');
    after_dollar.is_some_and(|name| {
        name.starts_with(|c: char| c.is_ascii_uppercase() || c == '{' || c == '(')
    }) || after_dollar.is_some_and(|name| name.starts_with("env:"))
        || component.strip_prefix('%').is_some_and(|name| name.contains('%'))
}

/// Windows has several spellings for one file. Those that text alone cannot undo are unclear.
fn windows_name(component: &str) -> Result<String, Unclear> {
    const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
    let name = lower(component.trim_end_matches(['.', ' '])).into_owned();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    if name.is_empty() {
        Err(Unclear::OnlyDots)
    } else if name.contains(':') {
        Err(Unclear::DataStream)
    } else if stem.rsplit_once('~').is_some_and(|(_, number)| number.parse::<u32>().is_ok()) {
        Err(Unclear::ShortName)
    } else if DEVICES.contains(&stem)
        || port.is_some_and(|number| number.parse::<u8>().is_ok_and(|n| n < 10))
    {
        Err(Unclear::Device)
    } else {
        Ok(name)
    }
}
