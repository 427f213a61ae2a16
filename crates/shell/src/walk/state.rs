//! What the shell may look like at one point of a line.

use std::rc::Rc;

use crate::head::Head;
use crate::report::bounded;
use crate::word::{NUMBER, Value, Word};

#[derive(Clone, PartialEq)]
pub struct State {
    /// Every folder that may be the current one. The start is the empty string.
    pub folders: Rc<[String]>,
    /// Where `cd -` leads, and `popd`.
    pub previous: Option<Rc<[String]>>,
    pub pushed: Vec<Rc<[String]>>,
    pub variables: Vec<(Rc<str>, Rc<Value>)>,
    pub head: Head,
    /// The place of each entry that has surely succeeded.
    pub succeeded: Vec<usize>,
    /// A pipeline surely fails if any of its commands does.
    pub has_pipefail: bool,
    /// No run gets here, because of an `exit`.
    pub exited: bool,
}

impl State {
    pub fn new() -> Self {
        Self {
            folders: [String::new()].into(),
            previous: None,
            pushed: Vec::new(),
            variables: Vec::new(),
            head: Head::Start,
            succeeded: Vec::new(),
            has_pipefail: false,
            exited: false,
        }
    }

    /// `None` if the line has not set it.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables.iter().find(|(known, _)| **known == *name).map(|(_, value)| &**value)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.variables.retain(|(known, _)| **known != *name);
        self.variables.push((name.into(), value.into()));
    }

    /// A state that covers both.
    pub fn or(mut self, other: &Self) -> Self {
        if other.exited || self == *other {
            return self;
        }
        if self.exited {
            return other.clone();
        }
        self.folders = bounded([&*self.folders, &*other.folders].concat()).into();
        if self.previous != other.previous {
            self.previous = None;
        }
        if self.pushed != other.pushed {
            self.pushed.clear();
        }
        self.head = self.head.or(&other.head);
        self.has_pipefail &= other.has_pipefail;
        self.succeeded.retain(|entry| other.succeeded.contains(entry));
        for (name, value) in &mut self.variables {
            match other.get(name) {
                Some(theirs) if *theirs == **value => {}
                Some(theirs) if is_number(theirs) && is_number(value) => *value = number().into(),
                _ => *value = None.into(),
            }
        }
        for (name, _) in &other.variables {
            if self.get(name).is_none() {
                self.set(name, None);
            }
        }
        self
    }
}

pub fn number() -> Value {
    Some(vec![Word::literal(NUMBER)])
}

pub fn is_number(value: &Value) -> bool {
    matches!(value.as_deref(), Some([word]) if word.is_number())
}

/// How a command may end.
pub struct Ending {
    pub success: State,
    pub failure: State,
    pub output: Value,
}

impl Ending {
    pub fn either(state: State) -> Self {
        Self { success: state.clone(), failure: state, output: None }
    }

    pub fn merged(self) -> State {
        self.success.or(&self.failure)
    }

    /// As seen from outside a subshell, which only a change of branch and what has succeeded outlive.
    pub fn seen_from(self, outer: &State) -> Self {
        let carry =
            |inner: State| State { head: inner.head, succeeded: inner.succeeded, ..outer.clone() };
        Self { success: carry(self.success), failure: carry(self.failure), output: self.output }
    }
}
