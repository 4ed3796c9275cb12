//! What a model adds to an exploration: names for screens, text for forms, and drafts from a description.

use std::fmt::Write;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tapproof_map::{Language, Layout, Lesson, Risk};
use tapproof_model::{Model, ModelError, Prompt, Transcript, object_schema};
use tapproof_protocol::{Action, Fill, Tap};
use tapproof_screen::text::{fold, shorten};
use tapproof_screen::{Node, Selector, States};

const PATIENCE: Duration = Duration::from_mins(3);
const MAX_FIELDS: usize = 12;

#[derive(Clone)]
pub struct Adviser(pub Model);

#[derive(Deserialize)]
pub(crate) struct Outline {
    pub title: String,
    pub steps: Vec<String>,
    pub expected: Vec<String>,
}

fn list_of(properties: &Value) -> Value {
    json!({"type": "array", "items": object_schema(properties)})
}

impl Adviser {
    fn ask<T: DeserializeOwned>(
        &self,
        system: &str,
        user: String,
        properties: &Value,
    ) -> Result<T, ModelError> {
        let prompt =
            Prompt { system: system.to_owned(), user, images: Vec::new(), schema: object_schema(properties) };
        self.0.ask(&prompt, PATIENCE, &mut Transcript::default())
    }

    /// Names and describes every screen of the lesson, in one call.
    pub fn name(&self, lesson: &mut Lesson, language: Language) -> Result<(), ModelError> {
        #[derive(Deserialize)]
        struct Reply {
            screens: Vec<Named>,
        }
        #[derive(Deserialize)]
        struct Named {
            number: usize,
            name: String,
            description: String,
        }
        let mut user = format!("Language: {language:?}\n");
        for (number, (learnt, name)) in lesson.screens.iter().zip(lesson.own_names()).enumerate().take(60) {
            let controls: Vec<String> =
                learnt.controls.iter().take(20).map(|control| format!("{:#}", control.element)).collect();
            let _ = writeln!(user, "{number}. {name:?}: {}", controls.join(", "));
        }
        let text = json!({"type": "string"});
        let screens = list_of(&json!({"number": {"type": "integer"}, "name": text, "description": text}));
        let reply: Reply =
            self.ask(include_str!("../prompts/name.md"), user, &json!({"screens": screens}))?;
        for named in reply.screens {
            if let Some(learnt) = lesson.screens.get_mut(named.number) {
                learnt.name = shorten(&fold(&named.name), 60).into_owned();
                learnt.description = shorten(&fold(&named.description), 200).into_owned();
            }
        }
        Ok(())
    }

    /// The actions that fill in and send the screen's form. Whatever the model says, they overwrite
    /// no text, touch no secure field and press nothing destructive or costly.
    pub(crate) fn fill(&self, layout: &Layout) -> Result<Vec<Action>, ModelError> {
        #[derive(Deserialize)]
        struct Reply {
            fields: Vec<Field>,
            submit: String,
        }
        #[derive(Deserialize)]
        struct Field {
            label: String,
            text: String,
        }
        let text = json!({"type": "string"});
        let properties = json!({"fields": list_of(&json!({"label": text, "text": text})), "submit": text});
        let elements = shorten(&layout.screen.to_string(), 8000).into_owned();
        let reply: Reply = self.ask(include_str!("../prompts/fill.md"), elements, &properties)?;
        let find = |label: &str, suits: &dyn Fn(usize) -> bool| {
            let index = layout
                .controls()
                .find(|&index| layout.label(index) == fold(label) && !label.is_empty() && suits(index))?;
            Selector::for_node(layout.screen, index)
        };
        let is_empty_field = |node: &Node| {
            node.is_editable() && !node.is(States::SECURE) && node.value.as_deref().is_none_or(str::is_empty)
        };
        let Some(submit) = find(&reply.submit, &|index| layout.risk(index) < Risk::Untouchable) else {
            return Ok(Vec::new());
        };
        let fills = reply.fields.into_iter().take(MAX_FIELDS).filter_map(|field| {
            let element = find(&field.label, &|index| is_empty_field(layout.node(index)))?.into();
            Some(Action::Fill(Fill {
                element,
                text: Some(shorten(&field.text, 200).into_owned()),
                ..Fill::default()
            }))
        });
        let mut actions: Vec<Action> = fills.collect();
        if !actions.is_empty() {
            actions.push(Action::Tap(Tap { element: submit.into(), ..Tap::default() }));
        }
        Ok(actions)
    }

    pub(crate) fn outline(&self, description: &str, map: &str) -> Result<Vec<Outline>, ModelError> {
        #[derive(Deserialize)]
        struct Reply {
            cases: Vec<Outline>,
        }
        let texts = json!({"type": "array", "items": {"type": "string"}});
        let cases = list_of(&json!({"title": {"type": "string"}, "steps": texts, "expected": texts}));
        let user = format!("Description:\n{description}\n\nMap:\n{map}");
        Ok(self.ask::<Reply>(include_str!("../prompts/draft.md"), user, &json!({"cases": cases}))?.cases)
    }
}
