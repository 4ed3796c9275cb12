//! App text inside Markdown: it shows as typed and reads back the same.

use std::fmt::Write;

/// Escapes whatever could end a quote, a line or a table cell, or start markup.
pub(crate) fn escape(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let mut out = String::with_capacity(text.len());
    for (index, &c) in chars.iter().enumerate() {
        let at_edge = index == 0 || index + 1 == chars.len();
        let inside_word =
            !at_edge && chars[index - 1].is_alphanumeric() && chars[index + 1].is_alphanumeric();
        match c {
            '_' if inside_word => out.push(c),
            '\\' | '"' | '|' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' => {
                out.extend(['\\', c]);
            }
            ' ' if !at_edge => out.push(c),
            // A backslash cannot protect a backtick in a code span, and arrows and dashes
            // separate the parts of an entry.
            _ if matches!(c, '`' | '→' | '—') || c.is_control() || c.is_whitespace() => {
                let _ = write!(out, "&#{};", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out
}

pub(crate) fn unescape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        if c == '\\' && rest.starts_with(|next: char| next.is_ascii_punctuation()) {
            out.extend(chars.next());
        } else if c == '&'
            && let Some((decoded, rest)) = numeric_reference(rest)
        {
            out.push(decoded);
            chars = rest.chars();
        } else {
            out.push(c);
        }
    }
    out
}

fn numeric_reference(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = leading_digits(text.strip_prefix('#')?);
    Some((char::from_u32(digits.parse().ok()?)?, rest.strip_prefix(';')?))
}

pub(crate) fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

/// Reads the quoted text that `text` starts with, and returns it with what follows.
pub(crate) fn unquote(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let close = match chars.next()? {
        '"' => '"',
        '“' => '”',
        '「' => '」',
        _ => return None,
    };
    let body = chars.as_str();
    let mut escaped = false;
    let end = body.find(|c| {
        let closes = c == close && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    Some((unescape(&body[..end]), &body[end + close.len_utf8()..]))
}

pub(crate) const OPENING_QUOTES: [char; 3] = ['"', '“', '「'];

/// Every quoted text in a sentence.
pub(crate) fn quoted_texts(mut text: &str) -> Vec<String> {
    let mut found = Vec::new();
    while let Some((inner, rest)) = text.find(OPENING_QUOTES).and_then(|at| unquote(&text[at..])) {
        found.push(inner);
        text = rest;
    }
    found
}

/// A short digest that is the same in every release, since maps and routes store it (FNV-1a).
pub(crate) fn digest(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
