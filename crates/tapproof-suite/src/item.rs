//! One step or expected result: exact, or prose for a model.

use std::path::Path;

use tapproof_protocol::{Query, Step, words};

use crate::launching::{self, Launching};
use crate::problem::Problem;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    /// As written, with its placeholders and without the backticks of an exact item.
    pub text: String,
    pub exact: Option<Step>,
    /// 0 for an item that no file holds.
    pub line: usize,
}

impl Item {
    pub fn prose(text: impl Into<String>) -> Self {
        Self { text: text.into(), exact: None, line: 0 }
    }

    pub fn exact(step: Step) -> Self {
        Self { text: step.to_string(), exact: Some(step), line: 0 }
    }

    /// An action of two parts is an item each, so that a record shows the screen between them.
    pub(crate) fn parse_exact(code: &str, file: &Path, line: usize) -> Result<Vec<Self>, Problem> {
        let problem = |cause: &str, fix: &str| Problem::new(file, line, format!("`{code}`: {cause}"), fix);
        let step: Step = code.parse().map_err(|error: tapproof_protocol::Error| {
            let fix = "An item that is one code span is an exact step: see `tapproof app --help`. For prose, remove the backticks.";
            problem(&error.message, fix)
        })?;
        if matches!(&step, Step::Query(query) if query.wait().is_none()) {
            return Err(problem(
                "this checks nothing",
                "Remove it: a run records screens and pictures by itself.",
            ));
        }
        if let Step::Action(action) = &step
            && action.element().is_some_and(|element| element.ref_number().is_some())
        {
            return Err(problem(
                "a ref holds for one screen of one run",
                "Address the element by --label or --id.",
            ));
        }
        if let Step::Action(action) = &step
            && let Some(parts) = action.parts()
        {
            return Ok(parts.map(|part| Self { line, ..Self::exact(Step::Action(part)) }).into());
        }
        Ok(vec![Self { text: code.to_owned(), exact: Some(step), line }])
    }

    /// As a file holds it: an exact item in backticks.
    pub fn written(&self) -> String {
        match &self.exact {
            // Printing a step escapes what would end a code span.
            Some(step) if self.text.contains(['`', '\n']) => format!("`{step}`"),
            Some(_) => format!("`{}`", self.text),
            None => self.text.clone(),
        }
    }

    /// Whether it is an exact `expect` or `wait`.
    pub fn is_condition(&self) -> bool {
        self.exact
            .as_ref()
            .is_some_and(|step| matches!(step, Step::Query(query) if Query::wait(query).is_some()))
    }

    /// Whether it is prose that only asks to build or launch the app, which the launch phase does.
    pub fn only_launches(&self) -> bool {
        self.exact.is_none() && launching::meaning(&self.text) == Some(Launching::Start)
    }

    /// Whether it is prose that a model has to carry out.
    pub fn needs_runner(&self) -> bool {
        self.exact.is_none() && !self.only_launches()
    }

    /// The names of the variables that it uses.
    pub(crate) fn variables(&self) -> Vec<String> {
        match &self.exact {
            _ if !self.text.contains('$') => Vec::new(),
            Some(step) => step.variables(),
            None => tapproof_protocol::placeholders(&self.text).map(str::to_owned).collect(),
        }
    }
}

/// Whether code reads as a step: it parses, or it is a verb with flags that went wrong.
pub(crate) fn is_command(code: &str) -> bool {
    let mut words = code.split_whitespace();
    let has_verb = words.next().is_some_and(is_verb);
    has_verb && (words.any(|word| word.starts_with("--")) || code.parse::<Step>().is_ok())
}

/// Like [`is_command`], for text with no backticks: there `type something` is prose.
pub(crate) fn is_bare_command(text: &str) -> bool {
    is_command(text) && (!text.starts_with("type ") || text.contains(['"', '$']) || text.contains(" --"))
}

fn is_verb(word: &str) -> bool {
    static VERBS: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        words::grammar::<Step>().get_subcommands().map(|verb| verb.get_name().to_owned()).collect()
    });
    word == "tapproof" || VERBS.iter().any(|verb| verb == word)
}
