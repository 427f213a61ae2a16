//! Whether something holds for a call, where the gate may not be able to tell.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

impl Fit {
    pub fn when(is_so: bool) -> Fit {
        if is_so { Fit::Yes } else { Fit::No }
    }

    pub fn best(fits: impl IntoIterator<Item = Fit>) -> Fit {
        fits.into_iter().max().unwrap_or(Fit::No)
    }

    /// The second is worked out only if it matters, since that may take a look at the disk.
    pub fn and(self, other: impl FnOnce() -> Fit) -> Fit {
        if self == Fit::No { self } else { self.min(other()) }
    }

    pub fn negated(self) -> Fit {
        match self {
            Fit::No => Fit::Yes,
            Fit::Maybe => Fit::Maybe,
            Fit::Yes => Fit::No,
        }
    }
}
