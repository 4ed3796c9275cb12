//! A Markdown body as a flat run of headings and pieces of text, each with its line. Everything that
//! a reader of the file would see ends up in one of them; only comments and rules are left out.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::limits::MAX_DEPTH;
use crate::problem::Faults;

/// The level of a title that has no `#`.
pub(crate) const UNMARKED: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Heading(usize),
    /// A paragraph, table or code block.
    Text,
    /// A list item, and how many lists enclose it.
    Item(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub kind: Kind,
    pub line: usize,
    /// As written, without the list marker or the heading's hashes.
    pub text: String,
}

/// The width of a line's leading space, however it was typed.
pub(crate) fn indentation(line: &str, tab: usize) -> usize {
    let width = |c| match c {
        '\t' => tab,
        '\u{3000}' => 2,
        _ => 1,
    };
    line.chars().take_while(|c| c.is_whitespace()).map(width).sum()
}

/// The content of text that is wholly one code span.
pub(crate) fn code_span(text: &str) -> Option<String> {
    if !text.starts_with('`') {
        return None;
    }
    let mut events = Parser::new(text).filter(|event| !matches!(event, Event::Start(_) | Event::End(_)));
    match (events.next(), events.next()) {
        (Some(Event::Code(code)), None) => Some(code.trim().to_owned()),
        _ => None,
    }
}

/// Where the first link in `text` leads.
pub(crate) fn link(text: &str) -> Option<String> {
    Parser::new(text).find_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    })
}

/// `is_title` says which words name a section, since people also write those as `**Expected**`,
/// `Expected:` or `【期待結果】`, and the items below them must not be taken for steps.
pub(crate) fn pieces(body: &str, is_title: fn(&str) -> bool, faults: &mut Faults) -> Vec<Piece> {
    let body = as_meant(&without_comments(body, faults), is_title);
    let starts: Vec<_> = std::iter::once(0).chain(body.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let line_of = |offset: usize| starts.partition_point(|&start| start <= offset);
    let mut pieces = Vec::new();
    // The enclosing list items, each with the offset up to which its text has been taken.
    let mut items: Vec<usize> = Vec::new();
    let mut emit = |kind: Kind, range: Range<usize>| {
        let raw = body.get(range.clone()).unwrap_or_default();
        let text = raw.lines().map(str::trim).collect::<Vec<_>>().join("\n").trim().to_owned();
        // The marks of a quotation and empty bullets say nothing.
        if text.contains(|c: char| !c.is_whitespace() && !">-".contains(c)) {
            let line = line_of(range.start + raw.len() - raw.trim_start().len());
            pieces.push(Piece { kind, line, text });
        }
    };
    // Top-level text is taken as whatever lies between the other pieces, so none can be missed.
    let mut taken = 0;
    for (event, range) in Parser::new_ext(&body, Options::ENABLE_TABLES).into_offset_iter() {
        let depth = items.len();
        match event {
            Event::Start(Tag::Item) if depth >= MAX_DEPTH => {
                let message = format!("lists are nested more than {MAX_DEPTH} deep");
                faults.add(line_of(range.start), message, "Flatten the list.");
                break;
            }
            Event::Start(Tag::Item) => {
                match items.last() {
                    Some(&from) => emit(Kind::Item(depth - 1), from..range.start),
                    None => emit(Kind::Text, taken..range.start),
                }
                items.push(range.end - after_marker(&body[range]).len());
            }
            Event::End(pulldown_cmark::TagEnd::Item) => {
                if let Some(from) = items.pop() {
                    emit(Kind::Item(items.len()), from..range.end);
                }
                *items.last_mut().unwrap_or(&mut taken) = range.end;
            }
            Event::Start(Tag::Heading { level, .. }) if body[range.clone()].starts_with('#') => {
                let from = items.last_mut().unwrap_or(&mut taken);
                emit(depth.checked_sub(1).map_or(Kind::Text, Kind::Item), *from..range.start);
                *from = range.end;
                let title = body[range.clone()].trim_start_matches('#');
                let start = range.end - title.len();
                emit(
                    Kind::Heading(level as usize),
                    start..start + title.trim_end().trim_end_matches('#').len(),
                );
            }
            Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::CodeBlock(_)) if depth == 0 => {
                emit(Kind::Text, taken..range.start);
                unclosed_fence(&body[range.clone()], line_of(range.start), faults);
                taken = range.end;
                emit(Kind::Text, range);
            }
            _ => {}
        }
    }
    emit(Kind::Text, taken..body.len());
    pieces
}

fn after_marker(item: &str) -> &str {
    let rest = item.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = rest.strip_prefix(['-', '*', '+', '.', ')']).unwrap_or(rest).trim_start();
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|checkbox| rest.strip_prefix(checkbox)).unwrap_or(rest)
}

fn is_fence(line: &str) -> bool {
    line.starts_with("~~~")
        || line.strip_prefix("```").is_some_and(|rest| !rest.trim_start_matches('`').contains('`'))
}

fn unclosed_fence(block: &str, line: usize, faults: &mut Faults) {
    let mut lines = block.trim().lines().map(str::trim);
    if lines.next().is_some_and(is_fence) && !lines.next_back().is_some_and(is_fence) {
        faults.add(line, "this code block is never closed, so it hides the rest", "Close it with ```.");
    }
}

/// Blanks `<!-- comments -->`, keeping their lines. One inside a code span is data.
fn without_comments(body: &str, faults: &mut Faults) -> String {
    if !body.contains("<!--") {
        return body.to_owned();
    }
    let (mut kept, mut from) = (String::new(), 0);
    for (event, range) in Parser::new(body).into_offset_iter() {
        if !matches!(event, Event::Html(_) | Event::InlineHtml(_)) || range.end <= from {
            continue;
        }
        while let Some(start) = body.get(range.start.max(from)..range.end).and_then(|html| html.find("<!--"))
        {
            let start = range.start.max(from) + start;
            let Some(length) = body[start..].find("-->") else {
                let line = body[..start].matches('\n').count() + 1;
                faults.add(
                    line,
                    "this comment is never closed, so it hides the rest",
                    "Close it with `-->`.",
                );
                return kept + &body[from..];
            };
            kept.push_str(&body[from..start]);
            from = start + length + "-->".len();
            kept.extend(body[start..from].matches('\n'));
        }
    }
    kept + &body[from..]
}

/// Turns what people type into the Markdown that they mean. Lines keep their numbers.
fn as_meant(body: &str, is_title: fn(&str) -> bool) -> String {
    let mut meant = String::with_capacity(body.len());
    let mut fenced = false;
    // Four spaces before a list would make it a code block, so lists are measured from their first item.
    let mut margin = None;
    for line in body.lines() {
        let text = line.trim();
        fenced ^= is_fence(text);
        if fenced || is_fence(text) {
            meant.extend([line, "\n"]);
            continue;
        }
        let indent = indentation(line, 4);
        let title = text.trim_start_matches(['#', '＃']);
        let hashes = text[..text.len() - title.len()].chars().count();
        if let Some((marker, item)) = list_item(text).filter(|_| !is_rule(text)) {
            let margin = *margin.insert(margin.unwrap_or(indent).min(indent));
            meant.extend([&" ".repeat(indent - margin), marker, item]);
        } else if is_title(title) || hashes > 1 || (hashes == 1 && title.starts_with(char::is_whitespace)) {
            let level = if hashes == 0 { UNMARKED } else { hashes.min(6) };
            meant.extend([&"#".repeat(level), " ", title.trim_start()]);
            margin = None;
        } else if !is_rule(text) {
            meant.extend([&" ".repeat(margin.map_or(0, |margin| indent.saturating_sub(margin))), text]);
        }
        meant.push('\n');
    }
    meant
}

/// A line's list marker, as Markdown spells it, and the rest. Numbers become bullets, because Markdown
/// lets only `1.` interrupt a paragraph and would fold a `2.` into the line above.
fn list_item(line: &str) -> Option<(&'static str, &str)> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit() || ('０'..='９').contains(&c));
    let (rest, needs_space) = if numbered.len() < line.len() {
        (numbered.strip_prefix(['.', ')', '．', '）'])?, true)
    } else {
        match line.strip_prefix(['・', '•', '●', '◦', '‣']) {
            Some(rest) => (rest, false),
            None => (line.strip_prefix(['-', '*', '+', '－', '–', '—', '＊'])?, true),
        }
    };
    let starts_item = |c: char| c.is_whitespace() || c == '`' || (c.is_alphabetic() && !c.is_ascii());
    let emphasis = line.starts_with('*') && !rest.starts_with(char::is_whitespace) && rest.contains('*');
    let bare = rest.is_empty() && numbered.len() == line.len();
    (!emphasis && (!needs_space || bare || rest.starts_with(starts_item))).then(|| ("- ", rest.trim_start()))
}

/// A line of prose, say from an app's screen, made so that it cannot be read back as an exact step, a
/// heading, a code block or a comment.
pub(crate) fn escape(line: &str) -> String {
    let text = line.trim();
    let mut item = text;
    while let Some((_, rest)) = list_item(item) {
        item = rest;
    }
    // A nested list is the author's own structure, as long as its items stay prose.
    let structural = item.starts_with(['#', '＃', '<', '>', '=', '`', '~', '['])
        || is_fence(text)
        || is_rule(text)
        || crate::sections::is_title(text);
    let line = if structural { format!("\"{text}\"") } else { line.to_owned() };
    line.replace("<!--", "<\\!--").replace(['\0', '\u{1b}'], "\u{fffd}")
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && ['-', '=', '*', '_'].iter().any(|&mark| line.chars().all(|c| c == mark))
}
