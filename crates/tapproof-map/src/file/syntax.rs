//! The little of Markdown that the map's structure rests on, read a line at a time so that every
//! other line can be kept as it is.

use jiff::civil::Date;

/// Ends a line that an update may replace or remove.
pub(super) const GENERATED: &str = " <!-- tapproof -->";

pub(super) fn heading(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    (level > 0 && text.starts_with(char::is_whitespace)).then(|| (level, text.trim()))
}

/// A list item's indentation, and its text.
pub(super) fn bullet(line: &str) -> Option<(usize, &str)> {
    let item = line.trim_start();
    let text = item.strip_prefix(['-', '*', '+'])?;
    text.starts_with(char::is_whitespace).then(|| (indent(line), text.trim_start()))
}

pub(super) fn indent(line: &str) -> usize {
    let blanks = line.chars().take_while(|c| c.is_whitespace());
    blanks.map(|c| if c == ' ' { 1 } else { 2 }).sum()
}

/// The name and the value of an item such as `- **Score**: 72%`.
pub(super) fn field(line: &str) -> Option<(&str, &str)> {
    let (_, text) = bullet(line)?;
    let (name, value) = match text.strip_prefix("**") {
        Some(bold) => bold.split_once("**")?,
        None => text.split_once([':', '：'])?,
    };
    let value = value.trim_start().trim_start_matches([':', '：']).trim_start();
    Some((name.trim_end_matches([':', '：']).trim(), value))
}

pub(super) fn read_date(text: &str) -> Option<Date> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    let year = numbers.next().filter(|year| year.len() == 4)?.parse().ok()?;
    Date::new(year, numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?).ok()
}

/// A stamp such as `[HIGH, 2027-01-05]`, with what a person wrote in the one that it replaces. `old` is
/// what stood where the date belongs.
pub(super) fn restamp(stamp: &str, old: &str) -> String {
    match remark(old) {
        "" => stamp.to_owned(),
        remark => format!("{}, {remark}]", stamp.trim_end_matches(']')),
    }
}

/// What follows the date, or the word that stands for none.
pub(super) fn remark(text: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    let text = text.trim();
    let rest = if text.starts_with(is_digit) && read_date(text).is_some() {
        let after_number =
            |rest| str::trim_start_matches(rest, |c| !is_digit(c)).trim_start_matches(is_digit);
        after_number(after_number(after_number(text))).trim_start_matches('日')
    } else {
        let starts =
            |word: &&str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        ["unverified", "未検証"].into_iter().find(starts).map_or(text, |word| &text[word.len()..])
    };
    rest.trim_start_matches([',', '、', '，']).trim_start()
}

/// Where a line goes that is to follow the text of `lines`, ahead of the blank lines after it.
pub(super) fn end_of_text(lines: &[String]) -> usize {
    lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1)
}

/// Tracks code fences and comments, whose content is never structure.
#[derive(Default)]
pub(super) struct Verbatim {
    until: Option<&'static str>,
}

impl Verbatim {
    /// Takes the next line, and says whether it belongs to a fence or a comment.
    pub(super) fn holds(&mut self, line: &str) -> bool {
        let line = line.trim();
        if let Some(end) = self.until {
            if line.starts_with(end) || (end == "-->" && line.contains(end)) {
                self.until = None;
            }
            return true;
        }
        let opens =
            |fence: &&str| line.starts_with(fence) && !line.trim_start_matches(['`', '~']).contains('`');
        self.until = ["```", "~~~"].into_iter().find(opens);
        if line.starts_with("<!--") && !line.contains("-->") {
            self.until = Some("-->");
        }
        self.until.is_some()
    }

    pub(super) fn is_open(&self) -> bool {
        self.until.is_some()
    }
}

/// The numbered lines outside fences and comments.
pub(super) fn structural(lines: &[String]) -> impl Iterator<Item = (usize, &str)> {
    let mut verbatim = Verbatim::default();
    lines.iter().map(String::as_str).enumerate().filter(move |(_, line)| !verbatim.holds(line))
}
