//! The cmdlets and built-ins, and the programs of Windows that share a name with one in the tables.

use crate::word::among;
use crate::{Dialect, Effect};
use Deed::*;

/// What a command does, in the words of the tables where it has any.
#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    List,
    Read,
    Hash,
    Search,
    /// It writes what it is given or fed, with this command.
    Write(&'static str),
    Create,
    Copy,
    Move,
    Rename,
    Remove,
    /// `cd`, `pushd` or `popd`.
    Enter(&'static str),
    /// It hands on some of what it is fed.
    Filter,
    Sort,
    /// It does as little as this command, which is given its `text`.
    Like(&'static str),
    Fetch,
    /// It runs its words as a command.
    Start,
    /// cmd's `set`.
    Set,
    Harm(Effect),
    Unfollowed,
}

pub struct Row {
    names: &'static str,
    pub deed: Deed,
    /// The parameters that take the words without a name, in order. One with a `*` takes all the rest.
    pub positions: &'static str,
    /// Each is its spellings, of which the first is its name. One that ends in `=` takes a value.
    /// PowerShell takes any start of a name, but only those that are listed here are followed.
    pub parameters: &'static str,
}

impl Row {
    /// The first of its names. The others are aliases.
    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }
}

const fn row(
    names: &'static str,
    deed: Deed,
    positions: &'static str,
    parameters: &'static str,
) -> Row {
    Row { names, deed, positions, parameters }
}

/// Those of every cmdlet that only choose what is said.
pub const COMMON_PARAMETERS: &str = "erroraction|ea= warningaction|wa= verbose confirm";
const OF_REQUEST: &str =
    "uri= outfile= method= body= infile= contenttype= timeoutsec= usebasicparsing";

#[rustfmt::skip]
const CMDLETS: &[Row] = &[
    row("get-childitem gci ls dir", List, "path filter", "path= literalpath= filter= include= exclude= depth= recurse|r force name file directory hidden"),
    row("get-item gi", List, "path", "path= literalpath= force"),
    row("resolve-path rvpa", List, "path", "path= literalpath= relative"),
    row("test-path", List, "path", "path= literalpath= pathtype="),
    row("get-content gc cat type", Read, "path", "path= literalpath= raw force encoding= tail|last= totalcount|head|first="),
    row("get-filehash", Hash, "path algorithm", "path= literalpath= algorithm="),
    row("select-string sls", Search, "pattern path", "pattern= path= literalpath= simplematch casesensitive notmatch allmatches list quiet raw context= encoding= include= exclude="),
    row("set-content", Write("tee"), "path value", "path= literalpath= value= encoding= nonewline force"),
    row("add-content ac", Write("tee -a"), "path value", "path= literalpath= value= encoding= nonewline force"),
    row("out-file", Write("tee"), "path encoding", "path|filepath= literalpath= append encoding= width= nonewline force"),
    row("tee-object tee", Write("tee"), "path", "path|filepath= literalpath= append"),
    row("clear-content clc", Write("truncate -s 0"), "path", "path= literalpath= force"),
    row("compress-archive", Write("zip -r"), "path destinationpath", "path= literalpath= destinationpath= force"),
    row("new-item ni", Create, "path", "path= name= itemtype|type= value= force"),
    row("mkdir md", Write("mkdir -p"), "path", "path|p= force"),
    row("copy-item cpi cp copy", Copy, "path destination", "path= literalpath= destination= recurse|r force"),
    row("move-item mi mv move", Move, "path destination", "path= literalpath= destination= force"),
    row("rename-item rni ren", Rename, "path newname", "path= literalpath= newname= force"),
    row("remove-item ri rm rmdir rd del erase", Remove, "path", "path= literalpath= recurse|r force|fo"),
    row("set-location sl cd chdir", Enter("cd"), "path", "path= literalpath="),
    row("push-location pushd", Enter("pushd"), "path", "path= literalpath="),
    row("pop-location popd", Enter("popd"), "", ""),
    row("select-object select", Filter, "property", "property= expandproperty|expand= first= last= skip= index= unique"),
    row("where-object where", Filter, "property value", "property= value= eq ne gt ge lt le like notlike match notmatch"),
    row("measure-object measure", Filter, "property", "property= line word character sum average minimum maximum"),
    row("group-object group", Filter, "property", "property= noelement"),
    row("format-table ft", Filter, "property", "property= autosize wrap hidetableheaders"),
    row("format-list fl", Filter, "property", "property="),
    row("out-string", Filter, "", "width= stream"),
    row("out-null", Filter, "", ""),
    row("out-host oh", Filter, "", ""),
    row("convertfrom-json", Filter, "", ""),
    row("sort-object sort", Sort, "property", "property= descending unique"),
    row("write-output write echo", Like("echo"), "text*", ""),
    row("write-host", Like("echo"), "text*", "nonewline foregroundcolor="),
    row("get-location gl pwd", Like("pwd"), "", ""),
    row("get-date", Like("date"), "", "format="),
    row("get-command gcm", Like("which"), "text", "text|name= all"),
    row("get-process gps ps", Like("ps"), "name", "name= id="),
    row("start-sleep sleep", Like("sleep"), "text", "text|seconds|s|milliseconds="),
    row("clear-host clear cls", Like("clear"), "", ""),
    row("invoke-webrequest iwr", Fetch, "uri", OF_REQUEST),
    row("invoke-restmethod irm", Fetch, "uri", OF_REQUEST),
    row("invoke-expression iex", Start, "", "command"),
    row("start-process saps start", Start, "", "filepath argumentlist args wait nonewwindow passthru"),
    row("stop-process spps", Harm(Effect::RunsCode), "", ""),
    row("get-clipboard gcb get-credential get-secret get-history ghy", Harm(Effect::Secrets), "", ""),
    row("format-volume clear-disk clear-recyclebin clear-item cli", Harm(Effect::Delete), "", ""),
    row("set-executionpolicy set-itemproperty sp new-itemproperty set-acl set-mppreference add-mppreference install-module \
         install-package new-service set-service start-service stop-service restart-service register-scheduledtask \
         stop-computer restart-computer", Harm(Effect::ChangesMachine), "", ""),
    row("foreach-object invoke-command icm invoke-item ii invoke-history r import-module ipmo add-type set-alias sal new-alias nal \
         set-variable set sv set-item si new-psdrive ndr expand-archive", Unfollowed, "", ""),
];

#[rustfmt::skip]
const BUILT_INS: &[Row] = &[
    row("dir", List, "path*", "recurse|s a|ad|a-d= o|on|od|o-d|os|o-s= b w d n q x l"),
    row("type", Read, "path*", ""),
    row("mkdir md", Write("mkdir -p"), "path*", ""),
    row("copy", Copy, "path destination", "y b v"),
    row("move", Move, "path destination", "y"),
    row("ren rename", Rename, "path newname", ""),
    row("del erase", Remove, "path*", "everywhere|s f q"),
    row("rd rmdir", Remove, "path*", "recurse|s q"),
    row("cd chdir", Enter("cd"), "path", "d"),
    row("pushd", Enter("pushd"), "path", ""),
    row("popd", Enter("popd"), "", ""),
    row("echo echo.", Like("echo"), "text*", ""),
    row("cls", Like("clear"), "", ""),
    row("ver", Like("uname"), "", ""),
    row("set", Set, "", ""),
    row("call", Start, "", ""),
    row("start", Start, "", "wait b min"),
    row("assoc ftype", Harm(Effect::ChangesMachine), "", ""),
    row("path prompt setlocal mklink date time exit", Unfollowed, "", ""),
];

#[rustfmt::skip]
const PROGRAMS: &[Row] = &[
    row("findstr", Search, "words path*", "pattern|c= recurse|s notmatch|v i n r l m b e x p"),
    row("find", Search, "pattern path*", "notmatch|v i n c"),
    row("more", Read, "path*", ""),
    row("sort", Read, "path*", "r"),
    row("tree", List, "path", "f a"),
    row("where", Like("which"), "text*", "q"),
    row("timeout", Like("sleep"), "text", "t nobreak"),
    row("chcp", Like("true"), "text", ""),
    row("tasklist", Like("ps"), "", ""),
    row("taskkill icacls takeown", Harm(Effect::RunsCode), "", ""),
    row("runas gsudo", Harm(Effect::Privileged), "", ""),
    row("cmdkey", Harm(Effect::Secrets), "", ""),
    row("format diskpart cipher vssadmin robocopy", Harm(Effect::Delete), "", ""),
    row("reg regedit setx sc schtasks net netsh bcdedit msiexec dism", Harm(Effect::ChangesMachine), "", ""),
    row("xcopy", Copy, "path destination", "recurse|s|e i y q h"),
    row("expand replace fc forfiles doskey", Unfollowed, "", ""),
];

/// A command of the shell itself. `name` is in lower case.
pub fn own(name: &str, dialect: Dialect) -> Option<&'static Row> {
    let rows = if dialect == Dialect::Cmd { BUILT_INS } else { CMDLETS };
    rows.iter().find(|row| among(row.names, name))
}

/// Where the shell's own command ends in a word such as `cd..` or cmd's `rd/s`.
pub fn end_of_own(word: &str, dialect: Dialect) -> Option<usize> {
    let (word, end) = (word.to_ascii_lowercase(), word.find(['.', '/', '\\', ':', '+'])?);
    let is_own =
        word[..end] == *"cd" || (dialect == Dialect::Cmd && own(&word[..end], dialect).is_some());
    (is_own && own(&word, dialect).is_none()).then_some(end)
}

/// A program that comes with Windows.
pub fn program(name: &str) -> Option<&'static Row> {
    PROGRAMS.iter().find(|row| among(row.names, name))
}
