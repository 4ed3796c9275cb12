//! Keeping passwords and declared secrets out of every screen that leaves the surface.

use std::{borrow::Cow, collections::HashSet};

use tapproof_protocol::{Redactor, Secrets};
use tapproof_screen::{Node, Role, Screen, States};

#[derive(Default)]
pub(crate) struct Privacy {
    pub secrets: Secrets,
    declared: Secrets,
    pub redactor: Redactor,
    /// The fields ever seen secure: their apps, and their labels or else their ids.
    secure_names: HashSet<(Option<String>, String)>,
    /// The secure fields of the latest screen, to know them again when "show password" is on.
    secure_now: Vec<Node>,
    /// Plain fields that were given a secret, and its name. They may reformat it past the redactor.
    entrusted: Vec<(Node, String)>,
}

impl Privacy {
    /// Adds to the secrets that are redacted. Only the latest may be typed, but earlier ones may still be on
    /// screen.
    pub fn declare(&mut self, secrets: Secrets) {
        let earlier = &mut self.declared;
        for (name, value) in &secrets.0 {
            if let Some(replaced) = earlier.0.insert(name.clone(), value.clone()).filter(|old| old != value) {
                earlier.0.insert(format!("{name}~{}", earlier.0.len()), replaced);
            }
        }
        self.redactor = Redactor::new(earlier);
        self.secrets = secrets;
    }

    /// Notes what went into a field: the secret of this name, or plain text.
    pub fn entered(&mut self, screen: &Screen, field: &Node, secret: Option<&str>) {
        self.entrusted.retain(|(known, _)| !same_field(screen.stable_handles, known, field));
        self.entrusted
            .extend(secret.filter(|_| !field.is(States::SECURE)).map(|name| (field.clone(), name.into())));
    }

    /// Whether a picture could show something that must be blanked.
    pub fn is_guarding(&self) -> bool {
        !(self.redactor.is_empty() && self.secure_names.is_empty() && self.secure_now.is_empty())
    }

    pub fn protect(&mut self, screen: &mut Screen) {
        let (app, stable) = (screen.app.clone(), screen.stable_handles);
        let (mut secure, mut entrusted) = (Vec::new(), Vec::new());
        let name = |node: &Node| {
            let name = Some(&node.label).filter(|label| !label.is_empty()).or(node.id.as_ref())?;
            Some((app.clone(), name.clone()))
        };
        screen.edit(|_, node| {
            if node.is(States::SECURE) {
                self.secure_names.extend(name(node));
            } else if node.role == Role::Textbox
                && (self.secure_now.iter().any(|known| same_field(stable, known, node))
                    || name(node).is_some_and(|name| self.secure_names.contains(&name)))
            {
                node.states |= States::SECURE | States::REDACTED;
            } else if let Some((_, name)) =
                self.entrusted.iter().find(|(known, _)| same_field(stable, known, node))
            {
                entrusted.push((node.clone(), name.clone()));
                if node.value.as_deref().is_some_and(|value| !value.is_empty()) {
                    node.value = Some(format!("[secret {name}]"));
                    node.states |= States::REDACTED;
                }
            }
            if node.is(States::SECURE) {
                secure.push(Node { value: None, ..node.clone() });
            }
            if !self.redactor.is_empty() {
                let texts =
                    [Some(&mut node.label), node.value.as_mut(), node.id.as_mut(), node.href.as_mut()]
                        .into_iter()
                        .flatten();
                let found = texts.chain(&mut node.options).filter_map(|text| self.scrub(text)).count() > 0;
                node.states |= if found { States::REDACTED } else { States::empty() };
            }
        });
        screen.location.as_mut().and_then(|location| self.scrub(location));
        // A blank read between two good ones must not make a field lose its history.
        if !screen.is_blank() {
            (self.secure_now, self.entrusted) = (secure, entrusted);
        }
    }

    fn scrub(&self, text: &mut String) -> Option<()> {
        let Cow::Owned(clean) = self.redactor.redact(text) else { return None };
        *text = clean;
        Some(())
    }
}

/// Whether a field of the previous screen is this one.
fn same_field(stable_handles: bool, known: &Node, node: &Node) -> bool {
    let labels_agree = known.label == node.label || known.label.is_empty() || node.label.is_empty();
    let in_place = known.id == node.id && known.bounds.intersection(node.bounds).is_some();
    node.role == Role::Textbox
        && ((stable_handles && known.handle == node.handle)
            || (!known.label.is_empty() && known.label == node.label)
            || (labels_agree && in_place))
}
