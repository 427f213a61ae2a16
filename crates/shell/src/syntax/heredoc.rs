//! Lifts here-documents. Each becomes the here-string `<<<$(N)`.

use super::lift::{End, Lifter, PartKind};
use crate::Obstacle;

/// A here-document whose body starts on the next line.
pub(super) struct Pending {
    tag: String,
    expands: bool,
    strips_tabs: bool,
    part: usize,
}

impl Lifter<'_> {
    pub fn document_tag(&mut self) -> Result<(), Obstacle> {
        let strips_tabs = self.cursor.eat("-");
        self.cursor.take_while(|c| c == ' ' || c == '\t');
        let quote = ["'", "\"", "\\"].into_iter().find(|quote| self.cursor.eat(quote));
        let tag = self.cursor.take_while(|c| c.is_alphanumeric() || "_-.".contains(c));
        let closed = quote.is_none_or(|quote| quote == "\\" || self.cursor.eat(quote));
        if tag.is_empty() || !closed || !self.cursor.at_word_end() {
            return Err(Obstacle::UnusualSyntax);
        }
        let part = self.script.parts.len();
        self.script.text += "<<<";
        self.push_part(tag, PartKind::Literal(String::new()))?;
        self.pending.push(Pending { tag: tag.into(), expands: quote.is_none(), strips_tabs, part });
        Ok(())
    }

    pub fn document_bodies(&mut self, end: End) -> Result<(), Obstacle> {
        for document in std::mem::take(&mut self.pending) {
            let body = self.body(&document, end)?;
            self.script.parts[document.part].kind = if document.expands {
                let mut inner = Lifter::new(&body, self.depth + 1)?;
                inner.expanding_text(None)?;
                PartKind::Document(inner.script)
            } else {
                PartKind::Literal(body)
            };
        }
        Ok(())
    }

    fn body(&mut self, document: &Pending, end: End) -> Result<String, Obstacle> {
        let mut body = String::new();
        while self.cursor.peek().is_some() {
            let line = self.cursor.take_while(|c| c != '\n');
            self.cursor.eat("\n");
            let line = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
            if line == document.tag {
                return Ok(body);
            }
            // Bash also ends the body at a tag that is continued over lines, or followed by `)`.
            if (document.expands && line.ends_with('\\'))
                || (end == End::Parenthesis
                    && line.starts_with(&document.tag)
                    && line.contains(')'))
            {
                return Err(Obstacle::UnusualSyntax);
            }
            body.extend([line, "\n"]);
        }
        Err(Obstacle::OpenDocument)
    }
}
