//! Normalised paths. Scope and patterns compare these, never the text of a call.

use std::fmt;

use crate::text::{fold, has_control, split_at_bytes};

/// A path with `.` and `..` worked out and `/` before each component. It starts with its anchor:
/// nothing (the POSIX root), `d:`, `\\host`, `~`, or `.` for a base that the gate was not told.
/// Windows paths are in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place(String);

/// Why a path names no place that the gate can be sure of.
pub type Unclear = &'static str;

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
    pub fn unknown_base() -> Self {
        Place(".".into())
    }

    /// Where `path` leads from here, with both slashes as separators.
    pub fn join(&self, path: &str, home: Option<&Place>) -> Result<Place, Unclear> {
        if has_control(path) {
            return Err("it holds a control character");
        }
        let (mut place, rest) = self.start_of(path, home)?;
        if place.is_posix() && rest.as_bytes().contains(&b'\\') {
            return Err(
                "a backslash is part of a name on this system, but a separator to some programs",
            );
        }
        place.0.reserve(rest.len() + 1);
        let is_windows = place.is_windows();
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
        &self,
        path: &'p str,
        home: Option<&Place>,
    ) -> Result<(Place, &'p str), Unclear> {
        let is_slash = |c: char| c == '/' || c == '\\';
        let path = path.strip_prefix("\\\\?\\").filter(|rest| has_drive(rest)).unwrap_or(path);
        if let Some((drive, rest)) = path.split_at_checked(2).filter(|_| has_drive(path)) {
            if !rest.starts_with(is_slash) {
                return Err("it is relative to a drive's current folder");
            }
            return Ok((Place(drive.to_ascii_lowercase()), rest));
        }
        let after_two_slashes =
            path.strip_prefix(is_slash).and_then(|rest| rest.strip_prefix(is_slash));
        if let Some(rest) =
            after_two_slashes.filter(|_| self.is_windows() || path.starts_with('\\'))
        {
            let (host, rest) = rest.split_once(is_slash).unwrap_or((rest, ""));
            return Ok((Place(format!("\\\\{}", fold(host))), rest));
        }
        if path.starts_with(is_slash) {
            return Ok((
                Place(if self.is_windows() { self.anchor().into() } else { String::new() }),
                path,
            ));
        }
        if let Some(rest) = after_home(path) {
            return Ok((home.cloned().unwrap_or_else(|| Place("~".into())), rest));
        }
        let first = components(path).next().unwrap_or_default();
        if first.starts_with('~') && !first.contains('.') {
            Err("it names another user's home folder")
        } else if names_variable(first) {
            Err("it starts with a variable")
        } else if first.ends_with(':') {
            Err("it is a URL")
        } else {
            let mut start = String::with_capacity(self.0.len() + 1 + path.len());
            start.push_str(&self.0);
            Ok((Place(start), path))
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
        Some(if rest.is_empty() { new.clone() } else { Place(format!("{}/{rest}", new.0)) })
    }

    /// For comparisons that tighten, since many disks ignore letter case.
    pub fn folded(&self) -> Place {
        Place(fold(&self.0).into_owned())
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
    let name = fold(component.trim_end_matches(['.', ' '])).into_owned();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    if name.is_empty() {
        Err("a component is only dots and spaces")
    } else if name.contains(':') {
        Err("it names an alternate data stream")
    } else if stem.rsplit_once('~').is_some_and(|(_, number)| number.parse::<u32>().is_ok()) {
        Err("it uses a short (8.3) name")
    } else if DEVICES.contains(&stem)
        || port.is_some_and(|number| number.parse::<u8>().is_ok_and(|n| n < 10))
    {
        Err("it names a device")
    } else {
        Ok(name)
    }
}
