//! The words that the tables may use. `build.rs` reads this file too, and refuses any other word.

/// Declares an enum with each variant's spelling in the tables.
macro_rules! vocabulary {
    ($(#[$about:meta])* $name:ident { $($(#[$meaning:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$meaning])* $variant,)* }

        impl $name {
            #[allow(dead_code, reason = "only the build script reads the tables' text")]
            pub fn spelt(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

vocabulary! {
    /// A property of a command or a flag. `CONTRIBUTING.md` explains each.
    Mark {
        Here = "here",
        Needs = "needs",
        Assigns = "assigns",
        Toolchain = "toolchain",
        Npm = "npm",
        Py = "py",
        Local = "local",
        Open = "open",
        Plain = "plain",
        Posix = "posix",
        Bsd = "bsd",
        Words = "words",
        Apart = "apart",
        Tame = "tame",
        Endings = "endings",
        Attached = "attached",
        Info = "info",
        Instead = "instead",
        Given = "given",
        Recursive = "recursive",
        Brief = "brief",
        Appends = "appends",
        Limit = "limit",
        Reads = "reads",
        Checks = "checks",
        Rewrites = "rewrites",
        Helps = "helps",
        Rest = "rest",
        Partial = "partial",
        Slashes = "slashes",
        Setup = "setup",
    }
}

vocabulary! {
    /// What an operand or a flag's value is to its program.
    WordRole {
        Text = "text",
        /// Left to the entry's handler.
        Own = "own",
        Enter = "enter",
        List = "list",
        Read = "read",
        /// A file whose whole text is replaced.
        Write = "write",
        /// A file that is made, added to or changed in place.
        Edit = "edit",
        Tree = "tree",
        /// A file whose matching lines are shown.
        Search = "search",
        /// A file of which only a count, a hash or a type is shown.
        Measure = "measure",
        /// The folder that the rest of the command works in.
        Folder = "chdir",
        /// A pattern for the names of the files to search.
        Filter = "filter",
        /// A file that a development tool reads, runs or rewrites.
        File = "file",
        /// Text that may hold such files.
        Loose = "loose",
        Url = "url",
        Revision = "rev",
        Pathspec = "pathspec",
        Branch = "branch",
        Remote = "remote",
        GitSetting = "setting",
        /// A script or target of the project.
        Script = "script",
        /// A Maven or Gradle goal.
        Goal = "goal",
        /// A Java system property.
        Property = "property",
        /// A string for the shell.
        Line = "line",
        /// Any program, with all further operands.
        Command = "command",
        /// A program from npm, with all further operands.
        Package = "package",
        /// A Python module, with all further operands.
        Module = "module",
        /// Either a script or a program from npm, with all further operands.
        Task = "task",
    }
}

vocabulary! {
    /// What a command prints.
    Printed {
        Number = "number",
        /// A number for a single file, and names with numbers for several.
        Count = "count",
        Revision = "revision",
        /// A revision for a revision, and any other operand as it is.
        Parsed = "parsed",
        /// The top folder of the repository.
        Top = "top",
        /// The current folder.
        Folder = "folder",
        /// Its operands, or the names in those that are folders.
        Entries = "entries",
        /// Those of the files that it searches which match.
        Matches = "matches",
        /// Files that git knows, within its pathspecs.
        Tracked = "tracked",
        /// The files whose names match a regular expression, as `fd` finds them.
        Found = "found",
        /// Lines of its input.
        Given = "given",
        /// The lines of its input that match a regular expression.
        Filtered = "filtered",
    }
}
