//! Tells a known word from a misspelling of one, and both from a word of the author's own.

use unicode_normalization::UnicodeNormalization;

/// Letter case, character width and separators never change what a key or a heading means.
pub(crate) fn fold(word: &str) -> String {
    if word.is_ascii() {
        let mut folded = word.to_ascii_lowercase();
        folded.retain(|c| c.is_ascii_alphanumeric());
        return folded;
    }
    word.nfkc().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

/// Prose or a name without the differences that nobody can see: no-break spaces from a pasted page,
/// and accents stored apart from their letters. Exact steps and values are data, and stay as they are.
pub(crate) fn plain(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.replace('\u{a0}', " ").nfc().collect() }
}

/// The known word that `word` was probably meant to be.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word);
    let length = word.chars().count();
    known
        .into_iter()
        .filter_map(|candidate| {
            let folded = fold(candidate);
            let known_length = folded.chars().count();
            // One slip changes a short word into another real word: `id` and `os`, `tags` and `bugs`.
            let allowed = match known_length {
                0..=2 => usize::from(word.starts_with(&folded)),
                3..=7 => 1,
                _ => 2,
            };
            if length.abs_diff(known_length) > allowed {
                return None;
            }
            let distance = strsim::osa_distance(&word, &folded);
            (distance <= allowed).then_some((distance, candidate))
        })
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The fix for a name that refers to nothing.
pub(crate) fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    match nearest(name, known) {
        Some(meant) => format!("Did you mean `{meant}`? If not: {otherwise}"),
        None => otherwise.to_owned(),
    }
}
