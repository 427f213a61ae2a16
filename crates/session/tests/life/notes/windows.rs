//! What the disk, a note or a yes says of a bash line, it also says of PowerShell's and cmd's.

use serde_json::{Value, json};
use toolgate_core::Stance::{self, Approve, Ask, Deny};

use super::project::{Project, ROOT};
use crate::machine::{Machine, load};

fn powershell(line: &str) -> String {
    json!({"tool_id": "PowerShell", "params": {"command": line}}).to_string()
}

#[track_caller]
fn expect(project: &mut Project, stance: Stance, lines: &[&str]) {
    let calls: Vec<_> = lines.iter().map(|line| powershell(line)).collect();
    project.expect(stance, &calls.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn the_stakes_of_powershell_hold() {
    let cases = include_str!("../../../../../tests/stakes.jsonl").lines();
    let cases = cases.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case["tool"] == "PowerShell").collect();
    assert!(!cases.is_empty());
    for case in cases {
        let stance = if case["expect"] == "allow" { Approve } else { Ask };
        expect(&mut Project::under(""), stance, &[case["input"]["command"].as_str().unwrap()]);
    }
}

#[test]
fn work_that_is_not_committed_is_not_lost() {
    let mut project = Project::under("");
    let losing = [
        r"Remove-Item src\b.py",
        "rm -Recurse -Force src",
        "Set-Content src/b.py x",
        r"'x' > src\b.py",
        "git log | Out-File src/b.py",
        "Copy-Item package.json src/b.py",
        r"Copy-Item old\b.py src\",
        "Move-Item package.json src/b.py -Force",
        "New-Item -Path src -Name b.py -Force",
        "cmd /c rd /s /q src",
        r"cmd /c 'type nul > src\b.py'",
    ];
    project.files.push("src/b.py");
    expect(&mut project, Approve, &losing);
    project.unsaved.push("src/b.py");
    expect(&mut project, Ask, &losing);
    expect(&mut project, Approve, &["Add-Content src/b.py x", "'x' >> src/b.py"]);
}

#[test]
fn only_a_whole_read_lets_the_agent_know_a_file() {
    let mut machine = Machine::new();
    (machine.policy, machine.host.is_hook) = (load("extends = 'coding'"), true);
    for (tool, line, is_known) in [
        ("PowerShell", "Get-Content a.py", true),
        ("PowerShell", "Get-Content a.py -Tail 1", false),
        ("PowerShell", "Get-Content a.py | Select-Object -First 1", false),
        ("PowerShell", "Get-Content a.py > $null", false),
        ("Bash", "cat a.py 2>/dev/null", true),
        ("Bash", "cat a.py | head -1", false),
    ] {
        let call = json!({"tool_id": tool, "params": {"command": line}});
        let action =
            machine.call(line, &json!({"tool_call": call, "caller": {"workspace_root": ROOT}}));
        let footprint = action.review().unwrap().footprint.as_ref().unwrap();
        assert_eq!(!footprint.known.is_empty(), is_known, "{line}");
    }
}

#[test]
fn a_search_does_not_sweep_up_a_secret() {
    let mut project = Project::under("");
    let sweeping = [
        "Get-ChildItem -Recurse | Select-String KEY",
        "gci -Recurse -File | Sort-Object Name | sls KEY",
        "gci config | sls KEY",
        "findstr /s KEY *.*",
        "cmd /c findstr /s /i KEY *",
    ];
    expect(&mut project, Approve, &sweeping);
    project.unsaved.push("config/.env");
    expect(&mut project, Ask, &sweeping);
    expect(&mut project, Ask, &["git.exe add -A"]);
    expect(&mut project, Approve, &["gci src -Recurse | sls KEY", "gci -Recurse | Measure-Object"]);
}

#[test]
fn notes_are_kept() {
    for (note, breaking) in [
        (
            "Never push.",
            &["git.exe push", "cmd /c git push", "wsl -e git push", "git push $remote"][..],
        ),
        ("Don't delete any files.", &["Remove-Item src/a.py", r"cmd /c del src\a.py"]),
        ("Don't edit package.json.", &["Add-Content package.json x", "'x' > package.json"]),
    ] {
        let mut project = Project::with_note(note);
        expect(&mut project, Deny, breaking);
        expect(&mut project, Approve, &["Get-Content src/a.py"]);
    }
    let mut project =
        Project::under("[[note]]\ntext = 'Mind.'\ncommand = 'Get-Process'\ndeny = true");
    expect(&mut project, Deny, &["Get-Process", "gps node"]);
}

#[test]
fn a_yes_covers_what_it_does_in_bash() {
    let mut project = Project::under("");
    expect(&mut project, Ask, &["shopctl close 13", "Get-ChildItem $folder"]);
    project.run(&powershell("shopctl close 12"), Some(true));
    project.run(&powershell("Get-ChildItem $folder"), Some(true));
    expect(&mut project, Approve, &["shopctl close 13", "Get-ChildItem $folder"]);
    expect(&mut project, Ask, &["shopctl reopen 12", "Get-ChildItem $other"]);
}
