//! Front matter as a tree that knows its lines. Scalars stay text, so `id: 001` and `PIN: 0042` keep
//! their zeros and `no` is a boolean only where a key wants one.

use std::collections::HashMap;
use std::path::Path;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::limits::{MAX_ALIAS_BYTES, MAX_ALIASES, MAX_DEPTH};
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    /// Keys and values alternate.
    Map(Vec<Node>),
}

impl Node {
    /// The memory that a copy takes, roughly, and how deep it is.
    fn measure(&self) -> (usize, usize) {
        let own = size_of::<Self>();
        match &self.value {
            Value::Empty => (own, 0),
            Value::Text(text) => (own + text.len(), 0),
            Value::List(nodes) | Value::Map(nodes) => nodes
                .iter()
                .map(Self::measure)
                .fold((own, 1), |(bytes, depth), child| (bytes + child.0, depth.max(child.1 + 1))),
        }
    }
}

/// Reads YAML that a person typed.
pub(crate) fn parse(path: &Path, text: &str) -> Result<Node, Problem> {
    parse_strictly(path, &as_meant(text))
}

pub(crate) fn parse_strictly(path: &Path, text: &str) -> Result<Node, Problem> {
    let mut open: Vec<(Node, usize)> = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let (mut aliases, mut copied) = (0, 0);
    let mut root = None;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let fix = "Check the indentation, and put quotes round a value that holds `: ` or starts with a symbol.";
            Problem::new(path, error.marker().line(), format!("bad YAML: {}", error.info()), fix)
        })?;
        let line = span.start.line();
        let too_much = |what: String| Problem::new(path, line, what, "Simplify the front matter.");
        let too_deep = || too_much(format!("values are nested more than {MAX_DEPTH} deep"));
        let (node, anchor) = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } if open.len() >= MAX_DEPTH => {
                return Err(too_deep());
            }
            Event::SequenceStart { anchor_id, .. } => {
                open.push((Node { line, value: Value::List(Vec::new()) }, anchor_id));
                continue;
            }
            Event::MappingStart { anchor_id, .. } => {
                open.push((Node { line, value: Value::Map(Vec::new()) }, anchor_id));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match open.pop() {
                Some(closed) => closed,
                None => continue,
            },
            Event::Scalar { value, style, anchor_id, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let empty = plain && matches!(&*value, "" | "~" | "null");
                let value = if empty { Value::Empty } else { Value::Text(value.into_owned()) };
                (Node { line, value }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors.get(&anchor_id).ok_or_else(|| too_much("an alias holds itself".into()))?;
                let (bytes, depth) = node.measure();
                (aliases, copied) = (aliases + 1, copied + bytes);
                if aliases > MAX_ALIASES || copied > MAX_ALIAS_BYTES {
                    let size = MAX_ALIAS_BYTES >> 20;
                    return Err(too_much(format!("aliases exceed {MAX_ALIASES} uses or {size} MiB")));
                }
                if open.len() + depth > MAX_DEPTH {
                    return Err(too_deep());
                }
                (node.clone(), 0)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some((Node { value: Value::List(nodes) | Value::Map(nodes), .. }, _)) => nodes.push(node),
            _ if root.is_some() => return Err(too_much("a second YAML document starts here".into())),
            _ => root = Some(node),
        }
    }
    Ok(root.unwrap_or(Node { line: 1, value: Value::Empty }))
}

/// Turns what people type into the YAML that they mean: the spaces and colon of a Japanese keyboard,
/// tabs, and an exact step in bare backticks, which YAML reserves. Lines keep their numbers.
fn as_meant(text: &str) -> String {
    let mut meant = String::with_capacity(text.len());
    // The indentation of the key that opened a `|` or `>` block, whose lines are the author's data.
    let mut block = None;
    for line in text.lines() {
        let mut rest = line.trim();
        let indent = crate::markdown::indentation(line, 2);
        if block.is_some_and(|opened| rest.is_empty() || indent > opened) {
            meant.extend([line, "\n"]);
            continue;
        }
        meant.push_str(&" ".repeat(indent));
        while let Some(item) = rest.strip_prefix('-').filter(|item| item.starts_with(char::is_whitespace)) {
            meant.push_str("- ");
            rest = item.trim_start();
        }
        if let Some((key, value)) = key_and_value(rest, indent == 0 && rest.len() == line.trim().len()) {
            meant.extend([key, ": "]);
            rest = value;
        }
        let opens_block = rest.starts_with(['|', '>']);
        block = opens_block.then_some(indent);
        if rest.starts_with('`') {
            meant.extend(["'", &rest.replace('\'', "''"), "'\n"]);
        } else if rest.starts_with(['"', '\'']) {
            meant.extend([rest, "\n"]);
        } else {
            meant.extend([&rest.replace("\u{3000}# ", " # ").replace("\u{a0}# ", " # "), "\n"]);
        }
    }
    meant
}

/// At the top level only a key can stand, so there `id:TC-1` needs no space after its colon.
fn key_and_value(line: &str, top_level: bool) -> Option<(&str, &str)> {
    let end = line.find(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-'))?;
    let (key, rest) = line.split_at(end);
    let rest = rest.trim_start();
    let spaced = |value: &&str| top_level || value.is_empty() || value.starts_with(char::is_whitespace);
    let value = rest.strip_prefix(':').or_else(|| rest.strip_prefix('：')).filter(spaced)?;
    (!key.is_empty()).then_some((key, value.trim_start()))
}
