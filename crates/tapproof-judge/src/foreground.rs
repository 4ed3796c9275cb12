//! Whether the final screen is still the app's.

use tapproof_record::Record;
use tapproof_screen::{Role, Screen};

/// Parts of the ids of home screens.
const HOME_SCREENS: [&str; 3] = ["launcher", "com.miui.home", "com.apple.springboard"];

/// Whether the case ends in another app than it began in, as when the app has closed itself.
pub(crate) fn has_left_the_app(record: &Record) -> bool {
    let app = |screen: Option<&std::sync::Arc<Screen>>| screen?.app.clone();
    app(record.first.as_ref()).zip(app(record.last_screen())).is_some_and(|(first, last)| first != last)
}

/// The home screen shows the app's name among many words, so it can meet expectations that were not
/// meant for it. A case that does mean it says so with `--package`.
pub(crate) fn has_strayed_home(record: &Record) -> bool {
    let Some(screen) = record.last_screen().filter(|_| has_left_the_app(record)) else { return false };
    let is_home = screen.app.as_ref().is_some_and(|app| HOME_SCREENS.iter().any(|home| app.contains(home)));
    // On iOS its process also draws the app's permission alerts.
    let has_alert = screen.nodes().iter().any(|node| matches!(node.role, Role::Dialog | Role::Alert));
    let mut exact = record.expected.iter().filter_map(|item| item.exact.as_ref());
    is_home && !has_alert && !exact.any(|wait| wait.conditions.package.is_some())
}
