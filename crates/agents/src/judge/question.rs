//! The prompt, as text in which an agent finds nothing to act on.

use toolgate_core::Prompt;

pub fn instructions(prompt: &Prompt) -> String {
    turns(prompt, |role| role == "system")
}

/// With no tool and no hook, an agent attaches what a name after one of these `marks` stands for, and
/// runs a command that the text starts with. The question is JSON, so an escape means the same to the model.
pub fn inert(prompt: &Prompt, marks: &[char]) -> String {
    let escape =
        |text: String, mark: &char| text.replace(*mark, &format!("\\u{:04x}", *mark as u32));
    let text = marks.iter().fold(turns(prompt, |role| role != "system"), escape);
    if text.starts_with('{') { text } else { format!("The question:\n{text}") }
}

fn turns(prompt: &Prompt, is_wanted: fn(&str) -> bool) -> String {
    let wanted = prompt.messages.iter().filter(|message| is_wanted(&message.role));
    wanted.map(|message| message.content.as_str()).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use toolgate_core::Message;

    use super::*;

    fn sent(content: &str) -> String {
        let messages = vec![Message { role: "user".into(), content: content.into() }];
        inert(
            &Prompt { messages, chatml: String::new(), verdict_schema: String::new() },
            &['@', '$'],
        )
    }

    #[test]
    fn marks_go_and_the_json_means_the_same() {
        let question = json!({"@key": r"cat @.env \@x $HOME"});
        let text = sent(&question.to_string());
        assert!(!text.contains(['@', '$']), "{text}");
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), question);
    }

    #[test]
    fn no_text_starts_with_a_command() {
        assert_eq!(sent("/init"), "The question:\n/init");
    }
}
