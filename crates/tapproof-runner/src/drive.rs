//! The loop in which a model reads the screen and gives commands.

use std::collections::HashMap;
use std::sync::Arc;

use tapproof_model::{Model, ModelError, Variables};
use tapproof_protocol::{Action, Step};
use tapproof_record::{Ending, Origin};
use tapproof_screen::text::{Quoted, fold, shorten};
use tapproof_screen::{Changes, Role, Screen};

use crate::command::{self, Command};
use crate::hands::{Hands, Outcome};
use crate::prompt::{Reply, Status, Turn};
use crate::replay::Misfit;
use crate::view::{self, View};
use crate::{ACTION_LIMIT, Brief, Pitfall, Runner, bounds};

/// This many actions or replies in a row without progress is stuck.
const STUCK_AFTER: usize = 3;
/// Coming to the very same screen more often than this is going round in circles.
const MOST_VISITS: usize = 3;
const MOST_NOTE_CHARS: usize = 240;

struct Drive<'a, 'stage> {
    runner: &'a mut Runner,
    hands: &'a mut Hands<'stage>,
    brief: &'a Brief,
    misfit: Option<&'a Misfit<'a>>,
    /// How many of the hands' actions came from the route.
    replayed: usize,
    history: Vec<String>,
    visits: HashMap<String, usize>,
    idle: usize,
    wants_picture: bool,
}

impl Runner {
    pub(crate) fn drive(
        &mut self,
        brief: &Brief,
        misfit: Option<&Misfit<'_>>,
        hands: &mut Hands<'_>,
    ) -> Result<(), Ending> {
        let model = self
            .model
            .clone()
            .ok_or_else(|| Ending::Stuck("these steps have no route; name a model with --model".into()))?;
        let history = hands
            .done
            .iter()
            .filter(|action| !action.optional)
            .map(|action| format!("`{}`: done", action.step))
            .collect();
        let replayed = hands.done.len();
        let mut drive = Drive {
            runner: self,
            hands,
            brief,
            misfit,
            replayed,
            history,
            visits: HashMap::new(),
            idle: 0,
            wants_picture: false,
        };
        while !drive.turn(&model)? {
            if drive.idle >= STUCK_AFTER {
                let last = drive.history.last().map_or("", String::as_str);
                return Err(Ending::Stuck(format!(
                    "{STUCK_AFTER} actions made no progress; the last: {last}"
                )));
            }
        }
        Ok(())
    }
}

impl Drive<'_, '_> {
    /// One call and its commands. True when the steps are done.
    fn turn(&mut self, model: &Model) -> Result<bool, Ending> {
        self.hands.check_time()?;
        let view = View::of(&self.hands.screen);
        let reply = match self.ask(model, &view) {
            Ok(reply) => reply,
            // One slip is pointed out; a model that cannot keep to the form is a model error.
            Err(error @ ModelError::Malformed(_)) if self.idle == 0 => {
                return Ok(self.stall(format!("Nothing was done: {error}")));
            }
            Err(ModelError::Interrupted) => return Err(Ending::Interrupted),
            Err(error @ ModelError::Timeout) => return Err(Ending::Timeout(error.to_string())),
            Err(error) => return Err(Ending::Stuck(error.to_string())),
        };
        let variables = self.hands.stage.variables();
        let plain = |text: &str| {
            shorten(&variables.by_name(&fold(text)).replace("${$}{", "${"), MOST_NOTE_CHARS).into_owned()
        };
        if !reply.pitfall.trim().is_empty() {
            let screen = self.hands.stage.identify(&self.hands.screen);
            self.runner.pitfalls.push(Pitfall { screen, text: plain(&reply.pitfall) });
        }
        let note = Quoted(&plain(&reply.note)).to_string();
        match reply.status {
            Status::Blocked => return Err(Ending::Stuck(format!("the runner gave up: {note}"))),
            Status::PreconditionFailed => {
                return Err(Ending::PreconditionFailed(format!("the runner says: {note}")));
            }
            Status::Continue if reply.commands.is_empty() => {
                return Ok(self.stall("You gave no command.".into()));
            }
            Status::Continue | Status::Done => self.history.push(format!("Your note: {note}")),
        }
        self.hands.look_again()?;
        let mut before_last = Arc::clone(&self.hands.screen);
        for line in &reply.commands {
            before_last = Arc::clone(&self.hands.screen);
            if !self.obey(line, &view, model)? {
                return Ok(false);
            }
        }
        // The model could not know that its last command would be met by a question.
        let is_asked = has_dialog(&self.hands.screen) && !has_dialog(&before_last);
        Ok(reply.status == Status::Done && !is_asked)
    }

    fn ask(&mut self, model: &Model, view: &View) -> Result<Reply, ModelError> {
        let wants_picture = std::mem::take(&mut self.wants_picture) || view.needs_picture();
        // An app may forbid pictures, and the tree is still worth sending.
        let picture =
            (wants_picture && model.reads_images()).then(|| self.hands.stage.picture().ok()).flatten();
        let actions_left = ACTION_LIMIT - self.runner.actions_taken;
        let turn = Turn {
            brief: self.brief,
            misfit: self.misfit,
            history: &self.history,
            view,
            actions_left,
            picture,
        };
        model.ask(&turn.prompt(self.hands), self.hands.stage.time_left(), &mut self.runner.transcript)
    }

    /// True when the next command may follow.
    fn obey(&mut self, line: &str, view: &View, model: &Model) -> Result<bool, Ending> {
        if self.runner.actions_taken == ACTION_LIMIT {
            return Err(Ending::Timeout(format!(
                "the steps took more than {ACTION_LIMIT} actions; split the case or make some steps exact"
            )));
        }
        self.runner.actions_taken += 1;
        match command::read(line, view, &self.hands.stage.variables(), &self.brief.steps) {
            Err(why) => Ok(self.stall(format!("{}: not done, {why}", Quoted(line)))),
            Ok(Command::Step { step, optional }) => self.step(&step, optional),
            Ok(Command::Look) if model.reads_images() => {
                self.wants_picture = true;
                Ok(self.stall("`look`: the screenshot is attached".into()))
            }
            Ok(Command::Look) => Ok(self.stall("`look`: not done, you cannot be sent images".into())),
            Ok(Command::Go(name)) => {
                let Some(path) = self.hands.stage.path(&self.hands.screen, &name) else {
                    return Ok(self.stall(format!(
                        "go {}: not done, the App Map has no path from here",
                        Quoted(&name)
                    )));
                };
                for step in &path {
                    if !self.step(step, false)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }

    fn step(&mut self, step: &Step, optional: bool) -> Result<bool, Ending> {
        if let Some(why) = self.refusal(step) {
            return Ok(self.stall(format!("`{step}`: not done, {why}")));
        }
        let before = Arc::clone(&self.hands.screen);
        let origin = if self.misfit.is_some() { Origin::Healed } else { Origin::Model };
        let outcome = self.hands.perform(step, origin, optional)?;
        let variables = self.hands.stage.variables();
        let said = match outcome {
            Outcome::Changed => news(&before, &self.hands.screen, &variables),
            Outcome::Satisfied => "done".into(),
            Outcome::NoEffect => return Ok(self.stall(format!("`{step}`: sent, and nothing changed"))),
            Outcome::Missed(error) => {
                return Ok(self.stall(format!("`{step}`: sent, but {}", variables.by_name(&error.message))));
            }
            Outcome::Refused(error) => {
                return Ok(self.stall(format!("`{step}`: not done, {}", variables.by_name(&error.message))));
            }
        };
        self.history.push(format!("`{step}`: {said}"));
        let visits = self.visits.entry(self.hands.screen.to_string()).or_default();
        *visits += 1;
        self.idle = if *visits > MOST_VISITS { self.idle + 1 } else { 0 };
        Ok(self.idle < STUCK_AFTER)
    }

    fn refusal(&self, step: &Step) -> Option<String> {
        let Step::Action(action) = step else { return None };
        // Entering the same text again would paper over an app that lost it the first time.
        if let (Some(misfit), Action::Fill(_) | Action::Type(_)) = (self.misfit, action) {
            let text = step.to_string();
            let holds =
                |actions: &[tapproof_suite::RouteAction]| actions.iter().any(|action| action.step == text);
            if holds(&self.hands.done[..self.replayed]) && !holds(misfit.left) {
                return Some("this text has been entered already".into());
            }
        }
        bounds::refusal(action, &self.hands.targets(step), &self.hands.screen, self.brief)
    }

    /// Notes a lack of progress. Always false, since nothing may follow it blindly.
    fn stall(&mut self, what: String) -> bool {
        self.history.push(what);
        self.idle += 1;
        false
    }
}

fn has_dialog(screen: &Screen) -> bool {
    screen.listed().into_iter().any(|index| screen.nodes()[index].role == Role::Dialog)
}

/// The first few things that an action brought up, since that screen will not be shown again.
fn news(before: &Screen, after: &Screen, variables: &Variables) -> String {
    const MOST: usize = 3;
    let changes = Changes::between(before, after);
    let new = changes.updated.iter().map(|&(_, new)| new).chain(changes.added).take(MOST);
    let lines: Vec<_> = new.map(|index| view::line(&after.nodes()[index], variables)).collect();
    if lines.is_empty() { "done".into() } else { format!("done, now {}", lines.join("; ")) }
}
