//! Putting text and values into controls, and reading them back.

use std::time::Duration;

use tapproof_protocol::{Code, Error, Fill, Gesture, Result, Set, Type};
use tapproof_screen::{
    Keyboard, Node, Role, Screen, States,
    text::{Quoted, fold, shorten},
};

use crate::{
    Input,
    act::Act,
    follow::same_element,
    locate::{Located, describe},
    settle::Watch,
};

/// How long an app may take to show a value after the screen has settled. Compose applies text late.
const READ_BACK: Duration = Duration::from_millis(700);

impl Act<'_> {
    pub fn fill(&mut self, fill: &Fill) -> Result<()> {
        let secret = fill.secret.as_deref();
        let text = match secret {
            Some(name) => self.session.privacy.secrets.0.get(name).cloned().ok_or_else(|| {
                Code::SecretNotDeclared
                    .error(format!("no running suite declares the secret {}", Quoted(name)))
            })?,
            None => fill.text.clone().unwrap_or_default(),
        };
        let refuse = |node: &Node| match node {
            _ if node.is(States::SECURE) && secret.is_none() => Err(secure(node)),
            _ if node.is(States::MAYBE_HINT) && node.value.as_ref() == Some(&text) => Err(Code::Unsupported
                .error(format!("{} shows this text already, perhaps only as its hint", describe(node)))
                .next("Fill in other text, which can be read back.")),
            _ if node.is_editable() => Ok(()),
            _ => Err(Code::NotEditable.error(format!("{} takes no text", describe(node)))),
        };
        let field =
            self.session.locate(&fill.element, |node| node.role == Role::Textbox, refuse, self.budget)?;
        self.aim_at(&field);
        self.session.privacy.entered(&field.screen, field.node(), secret);
        let input = Input::SetText { node: field.node(), at: field.at, text: &text };
        let mut watch = self.send(&input, Some(Gesture::Enter { at: field.at }))?;
        if secret.is_some() {
            watch.settle(self.session, self.budget)?;
            self.record(&watch, &field.screen);
            // A secret is never read back, so a field that already held one shows no change.
            self.trace.changed = true;
            return Ok(());
        }
        let expected =
            self.session.privacy.redactor.redact(fill.expect_value.as_ref().unwrap_or(&text)).into_owned();
        self.read_back(watch, &field, &expected, |node| node.value.as_deref().unwrap_or_default() == expected)
    }

    pub fn set(&mut self, set: &Set) -> Result<()> {
        let value = set.value.as_deref().unwrap_or_default();
        let settable = |node: &Node| {
            node.checked().is_some() || matches!(node.role, Role::Slider | Role::Select | Role::Date)
        };
        let refuse = |node: &Node| match node {
            _ if node.is(States::SECURE) => Err(secure(node)),
            _ if settable(node) => Ok(()),
            _ => Err(Code::NotEditable
                .error(format!("{} is no switch, checkbox, slider, select or date", describe(node)))
                .next("Use `fill` for a text field, and `tap` for other controls.")),
        };
        let control = self.session.locate(&set.element, settable, refuse, self.budget)?;
        self.aim_at(&control);
        let (node, at) = (control.node(), control.at);
        let wanted = node.checked().map(|_| toggle_state(node, value)).transpose()?;
        let holds = |node: &Node| match wanted {
            Some(_) => node.checked() == wanted,
            None => node.value.as_deref().is_some_and(|actual| same_value(actual, value)),
        };
        if holds(node) {
            self.skip();
            return Ok(());
        }
        let watch = match wanted {
            Some(_) => self.send(&Input::Tap(at), Some(Gesture::Tap { at }))?,
            None => self.send(&Input::SetValue { node, at, value }, Some(Gesture::Enter { at }))?,
        };
        self.read_back(watch, &control, value, holds)
    }

    pub fn type_text(&mut self, keys: &Type) -> Result<()> {
        let before = self.still_screen()?;
        let field = typing_target(&before)?;
        self.trace.element = field.cloned();
        let gesture = field.map(|field| Gesture::Enter { at: field.bounds.center() });
        // The focus may move on into a secure field, so beside one each character is sent on its own.
        let mut rest = keys.text.as_str();
        let mut guarded = before.nodes().iter().any(|node| node.is(States::SECURE));
        while let Some((second, _)) = rest.char_indices().nth(1).filter(|_| guarded) {
            let mut watch = self.send(&Input::Type(&rest[..second]), gesture)?;
            watch.settle(self.session, self.budget)?;
            typing_target(&watch.screen)?;
            guarded = watch.screen.nodes().iter().any(|node| node.is(States::SECURE));
            rest = &rest[second..];
        }
        let watch = self.send(&Input::Type(rest), gesture)?;
        self.verify(watch, &before, &keys.expectation)
    }

    /// The first read may show text that the app has not taken yet, so only a settled screen counts.
    fn read_back(
        &mut self,
        mut watch: Watch,
        control: &Located,
        expected: &str,
        holds: impl Fn(&Node) -> bool,
    ) -> Result<()> {
        let find = |screen: &Screen| {
            same_element(&control.screen, control.index, screen).map(|at| screen.nodes()[at].clone())
        };
        let taken = |watch: &Watch| {
            find(&watch.screen)
                .is_some_and(|node| !node.is(States::SECURE | States::MAYBE_HINT) && holds(&node))
        };
        watch.settle(self.session, self.budget)?;
        if !taken(&watch) {
            let limit = self.budget.deadline.within(READ_BACK);
            watch.until(self.session, limit, self.budget, |watch| taken(watch) && watch.is_settled())?;
        }
        self.record(&watch, &control.screen);
        if taken(&watch) {
            return Ok(());
        }
        let actual = find(&watch.screen).map(|node| match node.checked() {
            Some(on) => if on { "on" } else { "off" }.to_owned(),
            None => node.value.unwrap_or_default(),
        });
        let quote = |text: &str| Quoted(&shorten(text, 300)).to_string();
        let found = match actual.as_deref() {
            None => "is gone, so it cannot be seen to hold".into(),
            Some(actual) if find(&watch.screen).is_some_and(|node| node.is(States::MAYBE_HINT)) => {
                format!("shows {}, which may be its hint, so it cannot be seen to hold", quote(actual))
            }
            Some(actual) => format!("holds {}, not", quote(actual)),
        };
        let mut error =
            Code::ValueMismatch.error(format!("{} {found} {}", describe(control.node()), quote(expected)));
        if control.node().role != Role::Textbox {
            error = error.next("Use a value that the control offers; if it is one, the app ignored it.");
        }
        Err(error.with("expected", expected).with("actual", actual))
    }
}

fn secure(node: &Node) -> Error {
    Code::SecureField.error(format!("{} is a secure field", describe(node)))
}

/// The focused field. Some one-time-code widgets hide theirs, and then the keyboard is the only sign of one.
fn typing_target(screen: &Screen) -> Result<Option<&Node>> {
    let has_secure = || screen.nodes().iter().any(|node| node.is(States::SECURE));
    match screen.focused().map(|index| &screen.nodes()[index]) {
        Some(node) if node.is(States::SECURE) => Err(secure(node)),
        Some(node) if node.is_editable() || node.role == Role::Date => Ok(Some(node)),
        _ if screen.keyboard == Keyboard::Shown && !has_secure() => Ok(None),
        _ => Err(Code::NotEditable
            .error("no text field has the focus")
            .next("Tap the field first, or use `fill`.")),
    }
}

fn toggle_state(node: &Node, value: &str) -> Result<bool> {
    let invalid = |next| {
        Code::InvalidValue.error(format!("{} cannot be set to {}", describe(node), Quoted(value))).next(next)
    };
    match value.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "checked" | "1" => Ok(true),
        "off" | "false" | "no" | "unchecked" | "0"
            if node.role == Role::Radio && node.checked() == Some(true) =>
        {
            Err(invalid("Set another button of its group to on."))
        }
        "off" | "false" | "no" | "unchecked" | "0" => Ok(false),
        _ => Err(invalid("Use on or off.")),
    }
}

/// Sliders word a number in their own way: 5 reads back as "5.0", 50 as "50%".
fn same_value(actual: &str, wanted: &str) -> bool {
    let number = |text: &str| text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    fold(actual) == fold(wanted)
        || number(actual).zip(number(wanted)).is_some_and(|(a, b)| (a - b).abs() < 1e-6)
}
