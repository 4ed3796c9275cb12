//! Reads a model's command and turns it into an exact step that a route can keep.

use tapproof_model::Variables;
use tapproof_protocol::{Action, Element, Key, Query, Step, Wait, placeholders, substitute, words};

use crate::view::{View, looks_generated};

const LONGEST_WAIT_MS: u64 = 60_000;

#[derive(Debug)]
pub(crate) enum Command {
    /// `optional` marks a popup that may not show again.
    Step {
        step: Box<Step>,
        optional: bool,
    },
    Go(String),
    Look,
}

/// `view` is the screen that the model was shown, and `prose` the steps that it is doing.
/// The error is for the model to read.
pub(crate) fn read(
    line: &str,
    view: &View,
    variables: &Variables,
    prose: &[String],
) -> Result<Command, String> {
    let line = line.trim().trim_matches('`');
    let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
    let (line, optional) = match verb {
        "look" | "screenshot" => return Ok(Command::Look),
        "go" => return Ok(Command::Go(words::split(rest).map_err(|error| error.to_string())?.join(" "))),
        "dismiss" => (format!("tap {rest}"), true),
        _ => (line.to_owned(), false),
    };
    let step = line.parse::<Step>().and_then(|step| step.expand(|name| variables.value(name)));
    let step = match step.map_err(|error| error.to_string())? {
        Step::Action(action) => Step::Action(lasting(action.without_expectations(), view)?),
        Step::Query(Query::Wait(wait) | Query::Expect(wait)) => {
            let timeout = wait.timeout.map(|ms| ms.min(LONGEST_WAIT_MS));
            Step::Query(Query::Wait(Wait { conditions: wait.conditions, timeout, ..Wait::default() }))
        }
        _ => return Err(format!("`{verb}` is not one of your commands")),
    };
    let step =
        step.map_text(|text| with_placeholders(text, variables, prose)).map_err(|error| error.to_string())?;
    Ok(Command::Step { step: Box::new(step), optional })
}

/// The same action, addressed in a way that outlives this screen.
fn lasting(mut action: Action, view: &View) -> Result<Action, String> {
    match &mut action {
        Action::Press(press) if matches!(press.key, Key::Home | Key::AppSwitch) => {
            return Err("that key would leave the app".into());
        }
        Action::Fill(fill) if fill.submit => return Err("fill the field, then `press enter`".into()),
        Action::Tap(tap) => tap.if_present = false,
        _ => {}
    }
    if let Some(element) = action.element_mut() {
        if let Some(number) = element.ref_number() {
            let (node, selector) =
                view.resolve(number).ok_or_else(|| format!("the screen has no @e{number}"))?;
            *element = selector.map_or_else(
                || Element { at: Some(node.bounds.center()), ..Element::default() },
                Element::from,
            );
        } else if element.selector.id.as_deref().is_some_and(looks_generated) {
            return Err("that id may differ in the next run; use a ref or a label".into());
        }
    }
    Ok(action)
}

/// A short value is not named wherever it occurs, but it is where the steps spell out this very text.
fn with_placeholders(text: &str, variables: &Variables, prose: &[String]) -> String {
    let words = prose.iter().flat_map(|step| step.split(['"', '“', '”', '「', '」', '\''])).map(String::from);
    let names = prose.iter().flat_map(|step| placeholders(step)).map(|name| format!("${{{name}}}"));
    words
        .chain(names)
        .filter(|written| placeholders(written).next().is_some())
        .find(|written| {
            substitute(written, |name| variables.value(name)).is_ok_and(|expanded| expanded == text)
        })
        .unwrap_or_else(|| variables.by_name(text))
}
