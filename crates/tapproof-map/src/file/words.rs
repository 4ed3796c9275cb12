//! The map's headings and field names in both languages.

pub use tapproof_protocol::Language;

/// The English name, the Japanese name, then other names that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Word(&'static [&'static str]);

// Japanese maps have English section headings too.
pub(super) const SUMMARY: Word =
    Word(&["QA Readiness Summary", "QA Readiness Summary", "QA Readiness", "QA Readiness サマリー"]);
pub(super) const SCREENS: Word = Word(&["Screens", "Screens", "画面", "画面一覧"]);
pub(super) const TRANSITIONS: Word = Word(&["Transitions", "Transitions", "遷移", "画面遷移"]);
pub(super) const PATTERNS: Word = Word(&["Operation Patterns", "Operation Patterns", "操作パターン"]);
pub(super) const KNOWN_ISSUES: Word = Word(&["Known Issues", "Known Issues", "既知の問題"]);
pub(super) const SECTIONS: [Word; 4] = [SUMMARY, SCREENS, TRANSITIONS, PATTERNS];

pub(super) const SCORE: Word = Word(&["Score", "Score", "スコア"]);
pub(super) const MEASURES: [Word; 5] = [
    Word(&["Identifiability", "要素識別性"]),
    Word(&["Operability", "操作可能性"]),
    Word(&["Observability", "状態観測性"]),
    Word(&["Transition traceability", "遷移追跡性"]),
    Word(&["Input compatibility", "入力互換性"]),
];

pub(super) const IDENTIFY: Word =
    Word(&["Identify", "識別", "Identification", "Identity", "Recognise", "Recognize"]);
pub(super) const PRESENTATION: Word = Word(&["Presentation", "表示形式"]);
pub(super) const PATTERN: Word = Word(&["UI pattern", "UIパターン", "UI パターン"]);
pub(super) const OPERABLE: Word =
    Word(&["Operable elements", "操作可能要素", "Elements", "Interactive elements", "要素"]);
pub(super) const OBSERVE: Word = Word(&["Elements to observe", "観測用要素", "Observable elements"]);
pub(super) const IN_PROGRESS: Word = Word(&["States in progress", "処理中の中間状態"]);
pub(super) const ON_ERROR: Word = Word(&["On error", "エラー発生時"]);
pub(super) const QA_ISSUES: Word = Word(&["QA Issues", "QA Issues"]);
pub(super) const FIELDS: [Word; 8] =
    [IDENTIFY, PRESENTATION, PATTERN, OPERABLE, OBSERVE, IN_PROGRESS, ON_ERROR, QA_ISSUES];

pub(super) const DIALOG: Word = Word(&["Dialog", "ダイアログ"]);
pub(super) const FULL_SCREEN: Word = Word(&["Full screen", "全画面"]);

pub(super) const COLUMNS: [Word; 4] = [
    Word(&["From", "From", "遷移元"]),
    Word(&["Action", "Action", "操作"]),
    Word(&["To", "To", "遷移先"]),
    Word(&["Confidence", "信頼度"]),
];

impl Word {
    pub(super) fn text(self, language: Language) -> &'static str {
        self.0[usize::from(language == Language::Japanese)]
    }

    pub(super) fn is(self, text: &str) -> bool {
        let text = text.trim().replace(char::is_whitespace, " ");
        self.0.iter().any(|name| name.eq_ignore_ascii_case(&text))
    }
}

/// The language of a heading or a field name, when it is one of ours in only one of them.
pub(super) fn language_of(name: &str) -> Option<Language> {
    let word = FIELDS.iter().chain(&MEASURES).chain(&SECTIONS).find(|word| word.is(name))?;
    if name.is_ascii() {
        (word.0[0] != word.0[1]).then_some(Language::English)
    } else {
        Some(Language::Japanese)
    }
}
