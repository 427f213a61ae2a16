//! What the gate can fail to learn from a call's parameters.

use crate::words::words;

words! {
    /// Why a part of a call cannot be known.
    Gap {
        NoFile = "the edit names no file",
        Patch = "the patch cannot be read",
        Globs = "its globs are too long, or have too many alternatives",
        NoCommand = "the call holds no command",
        CommandForm = "the command has a form that cannot be read",
        OtherShell = "the policy says that its shell is none that can be read",
        InnerCall = "the inner call cannot be read",
    }
}
