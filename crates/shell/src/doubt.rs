//! Why the analysis cannot say all that a command does.

use std::fmt;

/// It displays as a short clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The tables lack this word. Comes with [`Effect::Unknown`](crate::Effect::Unknown).
    Unknown(Lacking, String),
    /// Comes with [`Effect::Opaque`](crate::Effect::Opaque).
    Opaque(Obstacle),
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(kind, word) => write!(out, "the {} `{word}` is not known", kind.text()),
            Self::Opaque(obstacle) => out.write_str(obstacle.text()),
        }
    }
}

/// Declares an enum with the words for each variant.
macro_rules! worded {
    ($(#[$about:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $(#[doc = $text] $variant,)* }

        impl $name {
            fn text(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}

worded! {
    /// The kind of word that the tables lack.
    Lacking {
        Program = "program",
        Subcommand = "subcommand",
        Operand = "subcommand or operand",
        BareCommand = "bare command",
        Flag = "flag",
        Value = "value",
        Argument = "argument",
        Test = "test",
        Mode = "mode",
        Task = "task",
        Goal = "goal",
        Property = "property",
        Variable = "variable",
        GitSetting = "git setting",
    }
}

worded! {
    /// What keeps the analysis from following a line or a command.
    Obstacle {
        NoParse = "the line does not parse as bash",
        TooDeep = "the line is nested too deeply",
        TooLong = "the line is too long",
        UnusualSyntax = "the line uses syntax that is not followed",
        ControlCharacter = "the line holds a control character",
        OpenDocument = "a here-document is not closed",
        MisplacedDocument = "a here-document is misplaced",
        IntricateParameter = "a parameter expansion is too intricate to follow",
        IntricateArithmetic = "arithmetic holds more than names and numbers",
        TooLarge = "the line is too large to follow",
        BadArguments = "the arguments are missing or hold a control character",
        UnfollowedExpansion = "an expansion is not followed",
        IntricateBraces = "a brace expansion is too large or intricate to follow",
        ActiveParameter = "a parameter expansion may assign or run commands",
        ComputedArithmetic = "arithmetic on unknown text may run commands",
        Subscript = "a subscript may run commands",
        VariableTest = "a test of a variable may run commands",
        Function = "the line defines a function",
        Coprocess = "the line starts a coprocess",
        TooManyVariables = "the line sets too many variables",
        ExecInput = "`exec` changes what the rest of the line reads",
        ShellOption = "`set` changes how the rest of the line is read",
        ZshClobber = "`>!` names another file in zsh",
        ComputedValue = "a variable's value is only known when the line runs",
        ComputedName = "a variable's name is computed or has a subscript",
        ValueForShell = "a variable's value may reach a shell",
        ArgumentForShell = "an argument may reach a shell",
        ComputedPath = "a path is only known when the line runs",
        TooManyPaths = "the paths are too many or too long",
        AmbiguousPath = "a path may be absolute or relative",
        ListedFiles = "the files to change come from a listing",
        WholeListing = "it shows every file of a listing that no name narrows",
        ListedFolder = "the folder comes from a listing",

        TooManyArguments = "the arguments are too many or too long",
        OpaqueProgram = "what the program runs or touches cannot be known",
        ComputedProgram = "the program's name is only known when the line runs",
        ComputedWord = "a computed word may be a flag or a path",
        SeveralOperands = "a computed word may be several operands",
        NameAsFlag = "a file's name may turn into a flag",
        GlobAsFlag = "a glob may turn into a flag",
        BundledValue = "a flag in a bundle takes its value from the next word",
        TooManyFlags = "the flags are too many",
        SeveralValues = "a flag's value may be several words, or none",
        ValueAsFlag = "a flag's value may be read as another flag",
        SeveralBeforeCommand = "a word before the command may be several",
        ComputedScript = "the script is only known when the line runs",
        ScriptOption = "an option changes how the script is read",
        ScriptFromInput = "the shell runs its input",
        SourcedFile = "a sourced file may do anything to the shell",
        ComputedPlaceholder = "the placeholder is only known when the line runs",
        ComputedRevision = "a computed revision may name a file",
        PathspecMagic = "a pathspec has magic that is not followed",
        FoundThroughLinks = "the files are found through links",
        ComputedCommand = "the command is computed, or one of too many",
        SeveralTargets = "the target may be several files",
        Archive = "the files of an archive cannot be known",
        DataUrl = "a `data:` URL holds code",
        ArgumentFile = "further arguments come from a file",
        CodeFromPipe = "a tool may load code from a pipe",
        AwkProgram = "the awk program may open files or run commands",
        FilterFile = "the filter comes from a file",
        FilterImports = "the filter may open other files",
        PrintfAssigns = "printf may assign to a variable",
        FormatWrites = "the format writes to a file",
        SedScript = "the sed script is not understood",
        SedLateFlag = "a flag after an operand is a file to BSD's sed",
        SedBackup = "the backup may go to another folder",
        ZshSyntax = "zsh parses the line in another way than bash",
        ZshWord = "zsh expands a word in another way than bash",
        NotLiteral = "only literal lines of PowerShell and cmd are followed",
        UnfollowedCommand = "what this command of Windows does is not followed",
        UnfollowedArgument = "a parameter, a path or what is piped to it is not followed",
        WordsReadAnew = "on Windows, the program may get other words than the line shows",
        UnknownShell = "on Windows, it is not known which shell runs the text",
        EncodedScript = "the script is encoded",

        SeveralInputs = "zsh joins a pipe and a redirect into one input",
        TooManyGuesses = "an unknown command's arguments name too many programs",
    }
}

impl Obstacle {
    /// Whether the text was refused before any of its commands was seen.
    pub fn is_syntax(self) -> bool {
        matches!(
            self,
            Self::NoParse
                | Self::NotLiteral
                | Self::TooDeep
                | Self::TooLong
                | Self::UnusualSyntax
                | Self::ZshSyntax
                | Self::ControlCharacter
                | Self::OpenDocument
                | Self::IntricateParameter
                | Self::IntricateArithmetic
        )
    }
}
