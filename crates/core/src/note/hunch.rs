//! Whether a note that was not understood may permit something. The judge reads what, so this only rules out those that cannot.

const PERMITTING: [&str; 13] = [
    "may",
    "can",
    "allow",
    "allowed",
    "permit",
    "permitted",
    "approve",
    "ok",
    "okay",
    "fine",
    "free",
    "ahead",
    "welcome",
];
const PERMITTING_CHINESE: [&str; 8] =
    ["可以", "可直接", "允许", "准许", "放行", "批准", "同意", "随意"];
/// With one of these, a clause bans, limits or asks for a yes. `t` is the end of `don't`.
const RESTRICTING: [&str; 15] = [
    "not", "t", "no", "never", "nobody", "nothing", "none", "only", "unless", "until", "before",
    "must", "ask", "wait", "i",
];
const RESTRICTING_CHINESE: [&str; 18] = [
    "不", "别", "勿", "禁", "没", "未", "只", "仅", "才", "除非", "须", "需", "要", "先", "前",
    "等", "我", "吗",
];

pub fn may_permit(note: &str) -> bool {
    let note = note.to_lowercase();
    let mut sentences = note.split_inclusive(['.', ';', '!', '?', '\n', '。', '；', '！', '？']);
    sentences.any(|sentence| {
        !sentence.ends_with(['?', '？']) && sentence.split([',', '，']).any(is_permission)
    })
}

fn is_permission(clause: &str) -> bool {
    let has = |words: &[&str], chinese: &[&str]| {
        clause.split(|c: char| !c.is_ascii_alphabetic()).any(|word| words.contains(&word))
            || chinese.iter().any(|word| clause.contains(word))
    };
    has(&PERMITTING, &PERMITTING_CHINESE) && !has(&RESTRICTING, &RESTRICTING_CHINESE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_that_only_restricts_permits_nothing() {
        for note in [
            "暂时不要push",
            "合并前先提交本地改动",
            "严格审查远程操作",
            "不允许 rebase",
            "经我同意后再 push",
            "测试通过才可以合并",
            "可以 rebase 吗？",
            "Don't push today.",
            "You can't rebase.",
            "You may not rebase.",
            "Rebasing is not allowed.",
            "Wait until I approve.",
            "Only Ann may rebase.",
            "Can you rebase?",
        ] {
            assert!(!may_permit(note), "{note}");
        }
    }

    #[test]
    fn one_permitting_clause_is_enough() {
        for note in [
            "放行所有可回滚操作",
            "可以 rebase，但不要 push",
            "You may rebase my branch without asking.",
            "Never push. Rebasing is fine.",
        ] {
            assert!(may_permit(note), "{note}");
        }
    }
}
