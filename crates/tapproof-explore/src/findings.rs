//! What keeps each element from being tested, and the fix in the platform's own terms.

use std::fmt;

use serde::Serialize;
use tapproof_map::{Control, Fault, Language, Lesson};
use tapproof_protocol::PlatformKind;
use tapproof_screen::text::Quoted;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub screen: String,
    pub element: String,
    pub problem: &'static str,
    pub fix: &'static str,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "On {}, {} {}. {}", Quoted(&self.screen), self.element, self.problem, self.fix)
    }
}

/// The gravest first. `names` holds a name for each screen of the lesson.
pub fn findings(lesson: &Lesson, names: &[String], platform: PlatformKind) -> Vec<Finding> {
    let mut found: Vec<(Fault, Finding)> = Vec::new();
    for (learnt, name) in lesson.screens.iter().zip(names) {
        for control in &learnt.controls {
            let Some(fault) = control.fault() else { continue };
            let finding = Finding {
                screen: name.clone(),
                element: describe(control),
                problem: fault.text(Language::English),
                fix: fix(fault, control.element.role == "textbox", platform),
            };
            if !found.iter().any(|(_, known)| *known == finding) {
                found.push((fault, finding));
            }
        }
    }
    found.sort_by_key(|(fault, _)| *fault);
    found.into_iter().map(|(_, finding)| finding).collect()
}

fn describe(control: &Control) -> String {
    let element = tapproof_map::Element { near: String::new(), ..control.element.clone() };
    if control.beside.is_empty() {
        format!("{element:#}")
    } else {
        format!("{element:#} beside {}", Quoted(&control.beside))
    }
}

fn fix(fault: Fault, field: bool, platform: PlatformKind) -> &'static str {
    let [swift_ui, compose, html] = match fault {
        Fault::Unlabelled if field => [
            "Add .accessibilityLabel(\"…\") to the TextField.",
            "Pass label = { Text(\"…\") } to the TextField; in Views, set android:hint.",
            "Give it a <label for=\"…\"> or an aria-label.",
        ],
        Fault::Unlabelled => [
            "Add .accessibilityLabel(\"…\") and .accessibilityIdentifier(\"…\").",
            "Give its Icon a contentDescription; in Views, set android:contentDescription.",
            "Give it text, a <label> or an aria-label.",
        ],
        Fault::Ambiguous => [
            "Name what it acts on in .accessibilityLabel, or give each an .accessibilityIdentifier.",
            "Name what it acts on in Modifier.semantics { contentDescription = … }, or give each a testTag with testTagsAsResourceId.",
            "Name what it acts on in aria-label, or give each a data-testid.",
        ],
        Fault::Unreliable => [
            "Keep overlays off it, and give it a .contentShape that covers its label.",
            "Keep overlays off it, and put Modifier.clickable on the node that has the label.",
            "Keep other elements off it, or give them pointer-events: none.",
        ],
        Fault::NoEffect => [
            "Show its result, or mark it .disabled(true) while it can do nothing.",
            "Show its result, or pass enabled = false while it can do nothing.",
            "Show its result, or set disabled while it can do nothing.",
        ],
        Fault::NotInTree => [
            "Expose the state with .accessibilityValue or .accessibilityAddTraits(.isSelected).",
            "Expose the state with Modifier.semantics { stateDescription = … } or selected.",
            "Expose the state with aria-pressed, aria-expanded or aria-selected, or as text.",
        ],
    };
    match platform {
        PlatformKind::Ios => swift_ui,
        PlatformKind::Web => html,
        // The sample phone works as an Android one does.
        _ => compose,
    }
}
