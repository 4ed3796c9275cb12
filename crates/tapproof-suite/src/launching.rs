//! Prose steps that ask for nothing but to launch the app, which a model cannot do.

use tapproof_protocol::Step;

use crate::Item;
use crate::spelling::fold;

// Longer words come before those that they start with.
const STARTING: &str = "build|install|launch|start|open|run|ビルド|インストール|起動|開く";
const RESTARTING: &str = "relaunch|restart|reopen|again|再起動|開き直す|再度";
const FILLERS: &str = "application|app|then|the|and|it|on|in|simulator|emulator|device|ios|android|アプリケーション|\
    アプリ|シミュレーター|シミュレータ|エミュレーター|エミュレータ|させる|します|して|する|し|を|で|と|に|上";
/// In "Open it in the app" the app is a place, not what is opened.
const ELSEWHERE: [&str; 6] = ["inapp", "intheapp", "ontheapp", "アプリで", "アプリ上", "アプリに"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Launching {
    Start,
    Restart,
}

pub(crate) fn meaning(text: &str) -> Option<Launching> {
    let folded = (text.len() <= 200).then(|| fold(text))?;
    let (mut rest, mut words) = (folded.as_str(), Vec::new());
    while !rest.is_empty() {
        let mut known = [STARTING, RESTARTING, FILLERS].into_iter().flat_map(|words| words.split('|'));
        let word = known.find(|word| rest.starts_with(word))?;
        words.push(word);
        rest = &rest[word.len()..];
    }
    let has = |any: &str| any.split('|').any(|word| words.contains(&word));
    // Alone, "Start" or "Open it" speaks of something on the screen.
    let names_app = has("application|app|アプリケーション|アプリ");
    if ELSEWHERE.iter().any(|words| folded.contains(words)) {
        None
    } else if has(RESTARTING) {
        names_app.then_some(Launching::Restart)
    } else {
        (has(STARTING) && (names_app || has("launch|起動"))).then_some(Launching::Start)
    }
}

/// Makes a `relaunch` of each step that asks for a restart, or for a launch once other steps have begun.
/// The launch phase is over by then, and a test of what survives would pass without one.
pub fn make_relaunches_exact(steps: &mut [Item]) {
    let begun = steps.iter().position(|step| !step.only_launches()).unwrap_or(steps.len());
    for step in &mut steps[begun..] {
        if step.exact.is_none() && meaning(&step.text).is_some() {
            *step = Item { line: step.line, ..Item::exact(Step::Relaunch {}) };
        }
    }
}
