//! How much a call takes to be let through.

use toolgate_shell::Effect;

/// Each objection has a tier, and a call has the greatest of its objections'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Rules approve it.
    #[default]
    Routine,
    /// It is open, and the judge may settle it.
    Judged,
    /// A person is asked, and their yes is remembered.
    Open,
    /// A person is asked each time.
    Grave,
    /// Nobody may approve it.
    Forbidden,
}

/// Who may set an objection aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Judge,
    Person,
    Nobody,
}

impl Tier {
    /// The same for a typed command and for one in a script. A typed one is open only if a grant can
    /// also name it, and a script is excused what it does to its own output.
    pub fn of_effect(effect: Effect) -> Tier {
        use Effect::*;
        match effect {
            Write | LocalGit | Commit | MovesUntracked | Build => Tier::Routine,
            RunsCode | Install | Network | Unknown | Opaque => Tier::Open,
            Endless | Delete | Force | Publish | Secrets | ChangesMachine | Privileged => {
                Tier::Grave
            }
            ControlsGate => Tier::Forbidden,
        }
    }

    pub fn weight(self) -> Weight {
        match self {
            Tier::Routine | Tier::Judged => Weight::Judge,
            Tier::Open | Tier::Grave => Weight::Person,
            Tier::Forbidden => Weight::Nobody,
        }
    }

    /// Whether neither the judge nor a remembered answer could settle it.
    pub fn is_grave(self) -> bool {
        self >= Tier::Grave
    }
}
