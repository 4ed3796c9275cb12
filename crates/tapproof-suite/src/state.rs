//! How the app is prepared and cleaned up. A suite, a preset and a case can each say so.

use std::collections::BTreeMap;

use crate::fields::{self, Fields};
use crate::yaml::Value;

/// Sorts from the gentlest to the most thorough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reset {
    None,
    /// Restarts the app and keeps its data.
    Restart,
    /// Clears the app's data.
    Data,
}

impl Reset {
    pub const ALL: [Self; 3] = [Self::None, Self::Restart, Self::Data];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Restart => "restart",
            Self::Data => "data",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub reset: Option<Reset>,
    pub launch_args: Vec<String>,
    pub launch_env: BTreeMap<String, String>,
    /// Shell commands.
    pub setup: Vec<String>,
    pub teardown: Vec<String>,
}

impl State {
    pub(crate) fn take(fields: &mut Fields) -> Self {
        Self {
            reset: fields.choice("reset", &Reset::ALL.map(|reset| (reset.as_str(), reset))),
            launch_args: launch_args(fields),
            launch_env: fields.pairs("launch_env"),
            setup: fields.texts("setup"),
            teardown: fields.texts("teardown"),
        }
    }

    /// Adds a more specific layer: its settings win, its setup runs later and its teardown sooner.
    pub(crate) fn layer(&mut self, inner: &Self) {
        self.reset = inner.reset.or(self.reset);
        self.launch_args.extend_from_slice(&inner.launch_args);
        self.launch_env.extend(inner.launch_env.clone());
        self.setup.extend_from_slice(&inner.setup);
        self.teardown.splice(..0, inner.teardown.iter().cloned());
    }

    /// One line for each setting, as a digest takes them.
    pub(crate) fn facts(&self) -> impl Iterator<Item = String> {
        let named = |key: &'static str, values: &[String]| -> Vec<_> {
            values.iter().map(|value| format!("{key} {value}")).collect()
        };
        (self.reset.iter().map(|reset| format!("reset {}", reset.as_str())))
            .chain(named("arg", &self.launch_args))
            .chain(self.launch_env.iter().map(|(name, value)| format!("env {name}={value}")))
            .chain(named("setup", &self.setup))
            .chain(named("teardown", &self.teardown))
    }
}

/// A list is taken word for word; one text is split as a shell would split it.
fn launch_args(fields: &mut Fields) -> Vec<String> {
    let Some(node) = fields.take("launch_args") else { return Vec::new() };
    if let Value::Text(line) = &node.value {
        return shlex::split(line).unwrap_or_else(|| {
            fields.faults.add(node.line, "a quote in `launch_args` is never closed", "Close it.");
            Vec::new()
        });
    }
    fields::list(node).into_iter().filter_map(|arg| fields::text(arg, "launch_args", fields.faults)).collect()
}
