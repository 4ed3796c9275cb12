//! What code can tell from the words of an expected result, in English or Japanese.
//!
//! None of this can pass an item. It only names what a model's Pass must show.

use super::text::{Number, mentions, numbers, plain};

/// Stand around a variable's value, which counts as quoted.
pub(super) const VALUE_MARKS: (char, char) = ('\u{fff9}', '\u{fffb}');
const QUOTE_MARKS: [(char, char); 8] =
    [VALUE_MARKS, ('"', '"'), ('“', '”'), ('「', '」'), ('『', '』'), ('`', '`'), ('‘', '’'), ('\'', '\'')];
/// Stands for a quoted text in the words around it.
const SLOT: char = '\u{fffc}';

// In these lists `|` parts the phrases.
const NEGATING: &str = "no|not|never|none|nothing|neither|nor|cannot|isn't|aren't|doesn't|don't|gone|absent|\
    hidden|empty|disappear|disappears|disappeared|removed|deleted|closes|closed|cleared|\
    ない|なく|ません|ず|消え|非表示|削除|閉じ|空";
/// These deny only what follows them.
const EXCLUDING: &str = "without|instead";
/// These deny what the item does not name.
const LIMITING: &str = "only|だけ|のみ";
/// These hold a negating word, and deny nothing.
const NOT_NEGATING: [&str; 5] = ["削除後", "削除した後", "削除すると", "必ず", "まず"];
const GONE: &str = "is gone|are gone|is absent|disappears|disappeared|not shown|not displayed|not listed|not visible|\
    not appear|not in the|no longer in|no longer shown|no longer listed|no longer appears|no longer displayed|\
    表示されない|表示されていない|表示されません|表示されず|表示されなく|消え|なくな|存在しない|残っていない";
const PASSING: &str = "briefly|toast|snackbar|while|during|before|at first|appeared|asked|asks|dialog|confirmation|\
    banner|spinner|from|than|一時|トースト|の間|途中|処理中|の前|る前|以前|直前|ダイアログ|確認画面|確認メッセージ|確認が|確認を|から|より";
/// These say as much, except of a list: a message that is in one, or was added to one, must stay.
const MAYBE_PASSING: &str = "then|was|were|message|notice|メッセージ|通知";
const LIST: &str = "list|listed|history|inbox|thread|conversation|一覧|リスト|履歴";
const FIELD: &str = "field|fields|input|box|textbox|editor|form|欄|フィールド|フォーム|ボックス";
const STORED: &str =
    "saved|sent|stored|added|created|posted|submitted|list|listed|保存|送信|登録|追加|投稿|一覧|リスト";
const LOOKS: &str = "red|green|blue|yellow|orange|purple|grey|gray|colour|color|bold|italic|font|centred|centered|\
    aligned|overlap|overlaps|strikethrough|struck|underlined|blurry|色|赤|青|緑|太字|フォント|中央揃え|重な|取り消し線|下線";
const OPERATING_BEFORE: &str = "tap|tapping|press|pressing|click|clicking|choosing|selecting";
const OPERATING_AFTER: [&str; 5] = ["を押", "をタップ", "をクリック", "ボタンを", "を選"];
const COMPARING: &str =
    "than|least|most|under|over|below|above|between|within|up to|以上|以下|未満|以内|より|超";
const ORDINAL_AFTER: [&str; 8] = ["st", "nd", "rd", "th", "番", "つ目", "行目", "件目"];
const PLACE_AFTER: [&str; 7] = ["画面", "タブ", "ページ", "に", "で", "を", "の"];

/// A text or a number that an item names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Demand {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) presence: Presence,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Amount,
    /// A whole number of things, which rows may show as well as digits can.
    Count {
        of: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Required,
    /// Its clause denies something, which may or may not be its presence.
    Either,
    Forbidden,
}

pub(super) struct Wording {
    /// The words outside quotes, with a slot for each quoted text.
    frame: String,
    pub(super) demands: Vec<Demand>,
}

impl Wording {
    pub(super) fn of(item: &str) -> Self {
        let (frame, quoted) = take_quoted(item);
        let frame = plain(&frame);
        let mut quoted = quoted.into_iter();
        let mut demands = Vec::new();
        let parted =
            [". ", ", ", " and ", " but "].iter().fold(frame.clone(), |text, joint| text.replace(joint, ";"));
        for clause in parted.split([';', '、', '。']) {
            let denies = mentions(
                &NOT_NEGATING.iter().fold(clause.to_owned(), |text, word| text.replace(word, "")),
                NEGATING,
            );
            let unsure = |before: &str| {
                if denies || mentions(before, EXCLUDING) { Presence::Either } else { Presence::Required }
            };
            for ((at, _), text) in clause.match_indices(SLOT).zip(&mut quoted) {
                let (before, after) = (&clause[..at], &clause[at + SLOT.len_utf8()..]);
                let is_operated =
                    before.split_whitespace().rev().take(2).any(|word| mentions(word, OPERATING_BEFORE))
                        || OPERATING_AFTER.iter().any(|words| after.starts_with(words));
                let is_subject = !PLACE_AFTER.iter().any(|word| after.starts_with(word))
                    && !before.split_whitespace().any(|word| mentions(word, "on|in|at|under|of|from"));
                let own_words = after.split(SLOT).next().unwrap_or_default();
                let presence = if is_subject && mentions(own_words, GONE) {
                    Presence::Forbidden
                } else {
                    unsure(before)
                };
                if !is_operated && !text.is_empty() {
                    demands.push(Demand { text, kind: Kind::Text, presence });
                }
            }
            if !mentions(clause, COMPARING) {
                demands.extend(numbers(clause).filter_map(|number| number.demand(unsure(number.before))));
            }
        }
        Self { frame, demands }
    }

    pub(super) fn denies_something(&self) -> bool {
        [NEGATING, EXCLUDING, LIMITING].iter().any(|phrases| mentions(&self.frame, phrases))
    }

    /// Whether it may be about a screen before the final one.
    pub(super) fn looks_back(&self) -> bool {
        let says = |phrases| mentions(&self.frame, phrases);
        says(PASSING) || (says(MAYBE_PASSING) && !says(LIST))
    }

    /// Whether it asks only what a field holds, which typed text can show.
    pub(super) fn is_about_a_field(&self) -> bool {
        mentions(&self.frame, FIELD) && !mentions(&self.frame, STORED)
    }

    /// Its words about looks. The caller sets aside those that are the app's text, as in "green tea".
    pub(super) fn words_for_looks(&self) -> impl Iterator<Item = &'static str> {
        LOOKS.split('|').filter(|word| mentions(&self.frame, word))
    }
}

/// Parts an item into its own words and the texts that it quotes. A variable counts as quoted.
fn take_quoted(item: &str) -> (String, Vec<String>) {
    let (mut frame, mut quoted) = (String::new(), Vec::new());
    let mut rest = item;
    while let Some(next) = rest.chars().next() {
        let after = &rest[next.len_utf8()..];
        let is_apostrophe = next == '\'' && frame.ends_with(char::is_alphanumeric);
        let closing = QUOTE_MARKS.iter().find(|(open, _)| *open == next && !is_apostrophe);
        let span = match closing {
            Some((_, close)) => after.split_once(*close),
            None if rest.starts_with("${") && !rest.starts_with("${$}") => {
                rest.find('}').map(|end| rest.split_at(end + 1))
            }
            None => None,
        };
        if let Some((text, after)) = span {
            quoted.push(
                plain(&text.replace(<[char; 2]>::from(VALUE_MARKS), ""))
                    .trim_end_matches(['.', ',', '。'])
                    .to_owned(),
            );
            frame.push(SLOT);
            rest = after;
        } else {
            frame.extend((next != SLOT).then_some(next));
            rest = after;
        }
    }
    (frame, quoted)
}

impl Number<'_> {
    fn demand(&self, presence: Presence) -> Option<Demand> {
        let is_position = ORDINAL_AFTER.iter().any(|suffix| self.after.starts_with(suffix))
            || ["step ", "手順", "第"].iter().any(|word| self.before.ends_with(word));
        let is_amount = self.has_fraction
            || self.before.ends_with(['$', '€', '£', '¥'])
            || self.after.starts_with(['%', '円']);
        let kind = if is_amount { Kind::Amount } else { Kind::Count { of: self.unit() } };
        (!is_position).then_some(Demand { text: self.value.clone(), kind, presence })
    }
}
