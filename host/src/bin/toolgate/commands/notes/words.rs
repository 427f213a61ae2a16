//! A note in plain words, in the user's language. The gate says how it reads the note, and this adds the rest.

use anyhow::Result;
use jiff::Timestamp;
use toolgate_core::{NoteFile, NoteReading};
use toolgate_sandbox::{Sandbox, printable};

/// The English or the Chinese, as the user's locale has it.
macro_rules! say {
    ($english:literal, $chinese:literal) => {
        if toolgate_local::notes::speaks_chinese() { format!($chinese) } else { format!($english) }
    };
}
pub(super) use say;

/// A note with what the gate makes of it.
pub struct Read {
    pub note: NoteFile,
    pub reading: NoteReading,
}

pub fn title(NoteFile { text, about, .. }: &NoteFile) -> String {
    let about = about.0.join(", ");
    printable(&if about.is_empty() {
        format!("\"{text}\"")
    } else {
        say!("\"{text}\" (about {about})", "\"{text}\"（涉及 {about}）")
    })
}

impl Read {
    pub fn of(note: NoteFile, sandbox: &Sandbox) -> Result<Read> {
        let reading = sandbox.read_note(&serde_json::to_string(&note)?, &say!("en", "zh"))?;
        Ok(Read { note, reading })
    }

    /// Who keeps it, what is stopped and what passes.
    pub fn effect(&self, has_judge: bool) -> String {
        let NoteReading { explanation, rules, is_understood, .. } = &self.reading;
        let mut said = explanation.join(&say!(" ", ""));
        printable(&if *is_understood && !rules.iter().any(NoteFile::is_for_judge) {
            said.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
            say!(
                "toolgate enforces it: {said} Other calls go on as before.",
                "由规则执行：{said}其他调用不受影响。"
            )
        } else if has_judge {
            say!(
                "{said} The judge reads it before it approves one.",
                "{said}评审模型会在批准前阅读这条备注。"
            )
        } else {
            say!(
                "{said} No model is set up to read it, so those calls will be asked about.",
                "{said}目前没有设置模型，因此这些调用都会询问你。"
            )
        })
    }

    fn end(&self) -> Option<Timestamp> {
        self.reading.until.as_ref()?.parse().ok()
    }

    /// Where and how long it holds.
    pub fn reach(&self) -> String {
        let place = self.note.project.clone().unwrap_or_else(|| say!("every project", "所有项目"));
        let ends_in_part =
            self.reading.rules.iter().filter_map(|rule| rule.until.as_ref()?.parse().ok()).min();
        printable(&match (
            self.end().map(local),
            ends_in_part.filter(|_| self.reading.is_understood).map(local),
        ) {
            (Some(end), _) if self.has_ended() => say!(
                "It held in {place}, and ended {end}.",
                "它曾在{place}中有效，已于 {end} 结束。"
            ),
            (Some(end), _) => {
                say!("It holds in {place} until {end}.", "它在{place}中有效，直到 {end}。")
            }
            (None, Some(end)) => say!(
                "It holds in {place} until you lift it, and a part of it until {end}.",
                "它在{place}中有效，直到你撤销；其中一部分到 {end} 为止。"
            ),
            (None, None) => {
                say!("It holds in {place} until you lift it.", "它在{place}中有效，直到你撤销。")
            }
        })
    }

    fn has_ended(&self) -> bool {
        self.end().is_some_and(|end| end <= Timestamp::now())
    }

    /// All that a list says of it below its title.
    pub fn standing(&self, has_judge: bool) -> String {
        let written = self.note.written.as_ref().and_then(|time| time.parse().ok()).map(age);
        let sentences =
            [written, Some(self.reach()), (!self.has_ended()).then(|| self.effect(has_judge))];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

fn local(time: Timestamp) -> String {
    crate::terminal::local(time, "%Y-%m-%d %H:%M")
}

fn age(time: Timestamp) -> String {
    let minutes = Timestamp::now().duration_since(time).as_mins();
    let (count, unit) = match minutes {
        ..1 => return say!("Written just now.", "刚刚写下。"),
        1..60 => (minutes, say!("minute", "分钟")),
        60..1440 => (minutes / 60, say!("hour", "小时")),
        _ => (minutes / 1440, say!("day", "天")),
    };
    let plural = if count == 1 { "" } else { "s" };
    say!("Written {count} {unit}{plural} ago.", "写于 {count} {unit}前。")
}
