//! Splitting a line of an exact step or a batch into words, and parsing words with a grammar.
//!
//! Quoting is a shell's, with three differences: `\n`, `\t`, `\r` and `\u{…}` work in double quotes, since a
//! step has one line; `#` starts no comment, which would drop part of an expectation; and the quotes and spaces
//! that editors and Japanese keyboards put in are read as the plain ones.

use std::{iter::Peekable, str::Chars};

use crate::{Code, Error, Result};

pub fn split(line: &str) -> Result<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        if c.is_whitespace() {
            words.extend(word.take());
            continue;
        }
        let starts = word.is_none();
        let word = word.get_or_insert_default();
        match c {
            '\\' => word.push(chars.next().unwrap_or('\\')),
            '"' => quoted(&mut chars, word, '"', true)?,
            '\'' => quoted(&mut chars, word, '\'', false)?,
            '“' if starts => quoted(&mut chars, word, '”', true)?,
            '‘' if starts => quoted(&mut chars, word, '’', false)?,
            '$' if starts && chars.next_if_eq(&'\'').is_some() => quoted(&mut chars, word, '\'', true)?,
            _ => word.push(c),
        }
    }
    words.extend(word);
    Ok(words)
}

fn quoted(chars: &mut Peekable<Chars<'_>>, word: &mut String, close: char, escapes: bool) -> Result<()> {
    while let Some(c) = chars.next() {
        match c {
            _ if c == close => return Ok(()),
            '\\' if escapes => word.push(escaped(chars, close).unwrap_or('\\')),
            _ => word.push(c),
        }
    }
    Err(Code::BadUsage.error(format!("a quote is not closed; add {close}")).next("Close the quote."))
}

/// The character that a backslash introduces. Before any other, the backslash stands for itself.
fn escaped(chars: &mut Peekable<Chars<'_>>, close: char) -> Option<char> {
    let mut ahead = chars.clone();
    let c = match ahead.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' if ahead.next() == Some('{') => {
            let digits: String = ahead.by_ref().take(7).take_while(|&c| c != '}').collect();
            char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
        }
        c if c == close || c == '\\' => c,
        _ => return None,
    };
    *chars = ahead;
    Some(c)
}

/// Parses words with `grammar`, a command whose subcommands are `T`. A leading `tapproof app` is passed over.
pub fn parse<T: clap::FromArgMatches>(grammar: &mut clap::Command, words: &[String]) -> Result<T> {
    let start = usize::from(words.first().is_some_and(|word| word == "tapproof"));
    let start = start + usize::from(words.get(start).is_some_and(|word| word == "app"));
    let matches = grammar.try_get_matches_from_mut(&words[start..]).map_err(|error| usage_error(&error))?;
    T::from_arg_matches(&matches).map_err(|error| usage_error(&error))
}

/// A grammar for [`parse`].
pub fn grammar<T: clap::Subcommand>() -> clap::Command {
    let root = clap::Command::new("tapproof app").no_binary_name(true).subcommand_required(true);
    T::augment_subcommands(root).disable_help_subcommand(true)
}

/// The parser's complaint and tips on one line, without its usage text.
pub fn usage_error(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let lines = text
        .lines()
        .map(str::trim)
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let message = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").replace(" tip: ", "; ");
    Code::BadUsage.error(message.trim_start_matches("error: "))
}
