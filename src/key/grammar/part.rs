//! Cutting a key's text at marks that no backslash protects.

use crate::error::{Error, printable};
use crate::key::definition::SPACES;

/// A stretch of the key's text, which errors can point at.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Part<'a> {
    pub fn whole(text: &'a str) -> Result<Self, Error> {
        let end = text.len();
        if text.chars().rev().take_while(|&c| c == '\\').count() % 2 == 1 {
            let backslash = Self { text, start: end - 1, end };
            return Err(backslash
                .error("a backslash needs a character after it", "write \\\\ for a backslash"));
        }
        Ok(Self { text, start: 0, end })
    }

    /// As it was typed, and trimmed.
    pub fn raw(self) -> &'a str {
        self.text[self.start..self.end].trim_matches(SPACES)
    }

    /// With the escapes undone, and trimmed.
    pub fn literal(self) -> String {
        self.unescaped().trim_matches(SPACES).into()
    }

    /// With the escapes undone, and trimmed of the spaces that were not escaped.
    pub fn unescaped(self) -> String {
        let mut chars = self.text[self.start..self.end].trim_start_matches(SPACES).chars();
        let mut unescaped = String::new();
        let mut kept = 0;
        while let Some(c) = chars.next() {
            unescaped.extend(if c == '\\' { chars.next() } else { Some(c) });
            if !SPACES.contains(&c) {
                kept = unescaped.len();
            }
        }
        unescaped.truncate(kept);
        unescaped
    }

    /// The first of `marks` to occur, with what is before and after it.
    pub fn split_at_first<'m>(self, marks: &[&'m str]) -> Option<(Self, &'m str, Self)> {
        let mut escaped = false;
        for (offset, c) in self.text[self.start..self.end].char_indices() {
            let at = self.start + offset;
            let mark = marks.iter().find(|&mark| self.text[at..self.end].starts_with(mark));
            if let Some(mark) = mark.filter(|_| !escaped) {
                return Some((
                    Self { end: at, ..self },
                    mark,
                    Self { start: at + mark.len(), ..self },
                ));
            }
            escaped = c == '\\' && !escaped;
        }
        None
    }

    pub fn split_once(self, mark: char) -> (Self, Option<Self>) {
        let found = self.split_at_first(&[mark.encode_utf8(&mut [0; 4])]).map(|(a, _, b)| (a, b));
        found.map_or((self, None), |(before, after)| (before, Some(after)))
    }

    pub fn split(self, mark: char) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut rest = Some(self);
        while let Some(whole) = rest {
            let (first, after) = whole.split_once(mark);
            parts.push(first);
            rest = after;
        }
        parts
    }

    pub fn error(self, cause: &str, remedy: &str) -> Error {
        let from = self.text.floor_char_boundary(self.start.saturating_sub(40));
        let show = |start: usize, end: usize| printable(&self.text.as_bytes()[start..end], 40);
        let before = format!("{}{}", if from > 0 { "..." } else { "" }, show(from, self.start));
        let part = show(self.start, self.end);
        let after = show(self.end, self.text.len());
        let pointer = " ".repeat(before.chars().count()) + &"^".repeat(part.chars().count().max(1));
        Error::usage(cause.to_owned())
            .note(format!("| {before}{part}{after}"))
            .note(format!("| {pointer}"))
            .note(remedy.to_owned())
    }
}
