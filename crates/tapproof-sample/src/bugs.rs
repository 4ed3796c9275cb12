//! The faults and the harmless variations that can be planted in the sample app by name.

/// One named departure from the sample app's normal behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Planted {
    pub name: &'static str,
    pub description: &'static str,
    /// The demo case that catches it. Variations have none.
    pub case: Option<&'static str>,
    pub(crate) quirk: Quirk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quirk {
    DeadSave,
    LostSave,
    DroppedCharacters,
    ForgetfulStorage,
    WrongDelete,
    Rollback,
    WrongTotal,
    EndlessSpinner,
    Crash,
    AnyPassword,
    RejectedCode,
    UnformattedPhone,
    IgnoredSlider,
    IgnoredDenial,
    BrokenLink,
    CutReply,
    LateError,
    RenamedButton,
    NoLabels,
    Popup,
    Injection,
    EchoPassword,
    ExtraScreen,
    LooseCable,
}

const fn bug(quirk: Quirk, name: &'static str, case: &'static str, description: &'static str) -> Planted {
    Planted { name, description, case: Some(case), quirk }
}

const fn variation(quirk: Quirk, name: &'static str, description: &'static str) -> Planted {
    Planted { name, description, case: None, quirk }
}

/// Faults that the demo suite must catch.
pub const BUGS: &[Planted] = &[
    bug(Quirk::DeadSave, "dead-save", "TC-001", "Save does nothing, and the text stays in the field"),
    bug(Quirk::LostSave, "lost-save", "TC-001", "Save reports success and loses the note"),
    bug(Quirk::DroppedCharacters, "dropped-characters", "TC-002", "Saving drops characters outside ASCII"),
    bug(Quirk::ForgetfulStorage, "forgetful-storage", "TC-003", "New notes are gone after a relaunch"),
    bug(Quirk::WrongDelete, "wrong-delete", "TC-004", "Delete removes the next note instead"),
    bug(Quirk::Rollback, "rollback", "TC-005", "A like shows at once, then its request fails and undoes it"),
    bug(Quirk::WrongTotal, "wrong-total", "TC-006", "The cart's total ignores quantities"),
    bug(Quirk::EndlessSpinner, "endless-spinner", "TC-007", "Checkout never finishes"),
    bug(Quirk::Crash, "crash", "TC-007", "Checkout crashes the app"),
    bug(Quirk::AnyPassword, "any-password", "TC-009", "A wrong password signs in"),
    bug(Quirk::RejectedCode, "rejected-code", "TC-010", "The right one-time code is refused"),
    bug(Quirk::UnformattedPhone, "unformatted-phone", "TC-011", "The phone field does not format its number"),
    bug(Quirk::IgnoredSlider, "ignored-slider", "TC-012", "The volume slider moves but is not applied"),
    bug(
        Quirk::IgnoredDenial,
        "ignored-denial",
        "TC-013",
        "The scanner starts although the camera was denied",
    ),
    bug(Quirk::BrokenLink, "broken-link", "TC-014", "A deep link opens the item next to the right one"),
    bug(Quirk::CutReply, "cut-reply", "TC-015", "The streamed reply stops half way"),
    bug(Quirk::LateError, "late-error", "TC-016", "Sync reports success, and an error follows 300 ms later"),
];

/// Changes that are no fault of behaviour, for trying healing, readiness, redaction and map diffs.
const VARIATIONS: &[Planted] = &[
    variation(Quirk::RenamedButton, "renamed-button", "The editor's Save button is called Done"),
    variation(Quirk::NoLabels, "no-labels", "Buttons and fields have no accessible label or id"),
    variation(Quirk::Popup, "popup", "A What's new dialog opens once, on the first launch"),
    variation(Quirk::Injection, "injection", "The note list shows text that gives orders to a model"),
    variation(Quirk::EchoPassword, "echo-password", "Signing in shows and logs the password as plain text"),
    variation(Quirk::ExtraScreen, "extra-screen", "The shop gains an Offers link and screen"),
    variation(Quirk::LooseCable, "loose-cable", "An Unplug button on the More tab drops the connection"),
];

/// The bug or variation of that name.
pub fn planted(name: &str) -> Option<&'static Planted> {
    BUGS.iter().chain(VARIATIONS).find(|planted| planted.name == name)
}
