//! What a model may not do, whatever it was told by a screen: leave the app, or misplace a secret.

use tapproof_protocol::{Action, Key};
use tapproof_screen::{Node, Role, Screen, States};

use crate::Brief;

/// Parts of the ids of the system's permission prompts, pickers and sign-in sheets.
const SHEETS: [&str; 13] = [
    "permissioncontroller",
    "packageinstaller",
    "documentsui",
    "providers.media",
    "photopicker",
    "intentresolver",
    "credentialmanager",
    "com.google.android.gms",
    "com.android.chrome",
    "safariviewservice",
    "authenticationservices",
    "mobileslideshow",
    "documentmanager",
];

/// Parts of the addresses of sign-in pages on other sites, and words that only happen to hold one.
const SIGN_IN: [&str; 7] = ["auth", "login", "signin", "sign-in", "sign_in", "sso", "account"];
const NO_SIGN_IN: [&str; 3] = ["author", "esso", "asso"];

/// Why the model may not do this here. `targets` are the elements that it addresses.
pub(crate) fn refusal(action: &Action, targets: &[&Node], screen: &Screen, brief: &Brief) -> Option<String> {
    let goes_back = matches!(action, Action::Press(press) if press.key == Key::Back);
    if !goes_back && !is_in_app(screen, &brief.apps) {
        return Some("this screen is outside the app; only `press back` is allowed here".into());
    }
    let Action::Fill(fill) = action else { return None };
    let name = fill.secret.as_ref()?;
    if !brief.secrets.contains(name) {
        return Some(format!("the suite declares no secret {name}"));
    }
    let named = brief.steps.iter().any(|step| step.contains(name));
    let secure = targets.iter().all(|field| field.is(States::SECURE)) && !targets.is_empty();
    (!named && !secure).then(|| "a secret goes only into a secure field, or where a step names it".into())
}

fn is_in_app(screen: &Screen, apps: &[String]) -> bool {
    let Some(front) = screen.app.as_deref() else { return true };
    let holds = |text: &str, parts: &[&str]| parts.iter().any(|part| text.to_lowercase().contains(part));
    let has_dialog = || screen.nodes().iter().any(|node| matches!(node.role, Role::Dialog | Role::Alert));
    if apps.iter().any(|app| app == front) {
        true
    } else if front.contains("://") {
        let url = screen.location.as_deref().unwrap_or_default().to_lowercase();
        url.contains("authoriz")
            || holds(&NO_SIGN_IN.iter().fold(url, |url, word| url.replace(word, "")), &SIGN_IN)
    } else {
        // The home screen's process also draws the permission alerts of iOS.
        front == "android" || holds(front, &SHEETS) || (front == "com.apple.springboard" && has_dialog())
    }
}
