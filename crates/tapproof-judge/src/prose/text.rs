//! How the words and numbers of an item are compared with those on a screen.

use unicode_normalization::UnicodeNormalization;

/// Text as it is compared here: full-width digits, letter case and spacing make no difference.
pub(super) fn plain(text: &str) -> String {
    text.nfkc()
        .flat_map(char::to_lowercase)
        .collect::<String>()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether plain `text` holds plain `part`, and not just within a longer number.
pub(super) fn holds(text: &str, part: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    text.match_indices(part).any(|(at, _)| {
        let longer_before = part.starts_with(digit) && text[..at].ends_with(digit);
        let longer_after = part.ends_with(digit) && text[at + part.len()..].starts_with(digit);
        !longer_before && !longer_after
    })
}

/// Like [`holds`], for a text that must be there: `paid` is not in `unpaid`, nor `$7` in `$7.50`.
pub(super) fn states(text: &str, part: &str) -> bool {
    let letter = |c: char| c.is_ascii_alphabetic();
    let values = |text| numbers(text).map(|number| number.value).collect::<Vec<_>>();
    let starts_a_word = |(at, _): (usize, &str)| !(part.starts_with(letter) && text[..at].ends_with(letter));
    holds(text, part)
        && text.match_indices(part).any(starts_a_word)
        && values(part).iter().all(|value| values(text).contains(value))
}

/// Whether `text` has one of the phrases, which `|` parts. An English one matches whole words.
pub(super) fn mentions(text: &str, phrases: &str) -> bool {
    let letter = |c: char| c.is_ascii_alphabetic();
    phrases.split('|').any(|phrase| {
        text.match_indices(phrase).any(|(at, _)| {
            !phrase.is_ascii()
                || !(text[..at].ends_with(letter) || text[at + phrase.len()..].starts_with(letter))
        })
    })
}

pub(super) struct Number<'a> {
    /// Without grouping commas or trailing zeros, so that `$7` is `$7.00`.
    pub(super) value: String,
    pub(super) has_fraction: bool,
    pub(super) before: &'a str,
    pub(super) after: &'a str,
}

pub(super) fn numbers(text: &str) -> impl Iterator<Item = Number<'_>> {
    let bytes = text.as_bytes();
    let is_digit = move |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..bytes.len()).find(|&at| is_digit(at))?;
        let goes_on = |at: usize| match bytes.get(at) {
            Some(b'.') => is_digit(at + 1),
            Some(b',') => (1..=3).all(|ahead| is_digit(at + ahead)) && !is_digit(at + 4),
            _ => is_digit(at),
        };
        end = (start..=bytes.len()).find(|&at| !goes_on(at))?;
        let digits = text[start..end].replace(',', "");
        let has_fraction = digits.contains('.');
        let value = if has_fraction { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
        let value = value.trim_start_matches('0').to_owned();
        Some(Number {
            value: if value.is_empty() { "0".into() } else { value },
            has_fraction,
            before: &text[..start],
            after: &text[end..],
        })
    })
}

impl Number<'_> {
    /// The start of the word that follows, which is alike in the singular and the plural.
    pub(super) fn unit(&self) -> String {
        let word = self.after.trim_start().split(' ').next().unwrap_or_default();
        word.chars().take(if word.is_ascii() { 4 } else { 1 }).collect()
    }
}
