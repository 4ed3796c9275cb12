//! Replays a route with no model, and hands over to the model where it stops fitting.

use std::time::Duration;

use tapproof_protocol::{Action, Code, Deadline, Query, Step};
use tapproof_record::{Ending, Heal, Origin};
use tapproof_suite::{Leg, RouteAction};

use crate::hands::{Hands, Outcome};
use crate::{Brief, Runner, bounds};

/// How long a screen may lag behind its recording, which had a model's thinking time to arrive in.
const GRACE: Duration = Duration::from_secs(2);
/// No condition can name a screen by its identity, so its arrival is polled for.
const POLL: Duration = Duration::from_millis(100);

/// Where a route stopped fitting. No input has been sent for what is left.
pub(crate) struct Misfit<'a> {
    pub(crate) reason: String,
    pub(crate) left: &'a [RouteAction],
}

impl Runner {
    pub(crate) fn replay(&mut self, brief: &Brief, route: &Leg, hands: &mut Hands<'_>) -> Result<(), Ending> {
        let Some(misfit) = follow(brief, route, hands, &mut self.lost_effect)? else { return Ok(()) };
        if self.model.is_none() {
            let reason =
                format!("the route no longer fits: {}; name a model with --model to heal it", misfit.reason);
            if !misfit.left.is_empty() {
                return Err(Ending::Stuck(reason));
            }
            // Every step was sent, so a missed expectation is still a Fail.
            self.doubt = Some(reason);
            return Ok(());
        }
        let replayed = hands.done.len();
        self.drive(brief, Some(&misfit), hands)?;
        let steps = |actions: &[RouteAction]| {
            let is_pause = |action: &RouteAction| action.optional && action.step.starts_with("wait");
            actions
                .iter()
                .filter(|action| !is_pause(action))
                .map(|action| action.step.clone())
                .collect::<Vec<_>>()
        };
        let (mut old, mut new) = (steps(misfit.left), steps(&hands.done[replayed..]));
        while !old.is_empty() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        let listed = |steps: &[String]| if steps.is_empty() { "(no step)".into() } else { steps.join("; ") };
        self.heals.push(if old == new {
            Heal {
                old: format!("({})", misfit.reason),
                new: "(the same steps, on the screen as it is now)".into(),
            }
        } else {
            Heal { old: listed(&old), new: listed(&new) }
        });
        Ok(())
    }
}

fn follow<'a>(
    brief: &Brief,
    route: &'a Leg,
    hands: &mut Hands<'_>,
    lost_effect: &mut Option<String>,
) -> Result<Option<Misfit<'a>>, Ending> {
    let mut sent = None;
    for (index, recorded) in route.actions.iter().enumerate() {
        let misfit = |reason: String| Ok(Some(Misfit { reason, left: &route.actions[index..] }));
        let step = parse(&recorded.step)?;
        if recorded.optional && !applies(recorded, &step, hands) {
            // It is kept, since the popup may come again.
            hands.done.push(recorded.clone());
            continue;
        }
        if !arrives_on(&recorded.screen, hands)? {
            if let Some(step) = led_nowhere(sent, hands) {
                return Err(Ending::Stuck(format!(
                    "`{}` no longer has any effect",
                    lost_effect.insert(step)
                )));
            }
            return misfit(format!("`{step}` was recorded on another screen"));
        }
        if let Step::Action(action) = &step
            && let Some(why) = bounds::refusal(action, &hands.targets(&step), &hands.screen, brief)
        {
            return misfit(format!("`{step}` is refused: {why}"));
        }
        match hands.perform(&step, Origin::Route, recorded.optional)? {
            Outcome::NoEffect | Outcome::Satisfied if recorded.effect => {
                *lost_effect = Some(recorded.step.clone());
                // After the last step the expected results can still be judged, and may show a Fail.
                let is_last = route.actions[index + 1..].iter().all(|later| later.optional);
                return if is_last {
                    Ok(None)
                } else {
                    Err(Ending::Stuck(format!("`{step}` no longer has any effect")))
                };
            }
            Outcome::Missed(error) => return Err(Ending::Missed(error.to_string())),
            Outcome::Refused(_) if recorded.optional => hands.done.push(recorded.clone()),
            Outcome::Refused(error) if is_not_found(error.code) => return misfit(error.to_string()),
            Outcome::Refused(error) => {
                return Err(Ending::Stuck(format!("`{step}` could not be replayed: {error}")));
            }
            _ if recorded.optional => {}
            _ => sent = Some(recorded),
        }
    }
    if arrives_on(&route.ends_on, hands)? {
        return Ok(None);
    }
    *lost_effect = led_nowhere(sent, hands);
    Ok(lost_effect
        .is_none()
        .then(|| Misfit { reason: "it ends on another screen than it did".into(), left: &[] }))
}

/// The action last sent, if the screen that it once left is still there. It may have closed the keyboard
/// or brought up an error, but a model that took over could only send it again or work round it.
fn led_nowhere(sent: Option<&RouteAction>, hands: &Hands<'_>) -> Option<String> {
    let stayed =
        |action: &&RouteAction| action.effect && hands.stage.recognises(&action.screen, &hands.screen);
    sent.filter(stayed).map(|action| action.step.clone())
}

/// A route is a file that anyone may edit, and it gets no more than the model that wrote it.
fn parse(text: &str) -> Result<Step, Ending> {
    match text.parse() {
        Ok(step @ (Step::Action(_) | Step::Query(Query::Wait(_)))) => Ok(step),
        _ => Err(Ending::Stuck(format!(
            "the route holds {text:?}, which is no action or wait; delete its file to learn it afresh"
        ))),
    }
}

fn applies(recorded: &RouteAction, step: &Step, hands: &Hands<'_>) -> bool {
    let is_present = match step {
        Step::Action(Action::Tap(_)) => !hands.targets(step).is_empty(),
        Step::Query(Query::Wait(wait)) => {
            !wait.conditions.hold(&hands.screen) || !step.variables().is_empty()
        }
        _ => true,
    };
    is_present && hands.stage.recognises(&recorded.screen, &hands.screen)
}

fn arrives_on(identity: &str, hands: &mut Hands<'_>) -> Result<bool, Ending> {
    let grace = Deadline::after(GRACE);
    while !hands.stage.recognises(identity, &hands.screen) {
        if grace.passed() {
            return Ok(false);
        }
        hands.check_time()?;
        std::thread::sleep(POLL);
        hands.look_again()?;
    }
    Ok(true)
}

/// A disabled element was found, and the app is refusing it: that is not healed around.
fn is_not_found(code: Code) -> bool {
    use Code::{
        AmbiguousElement, ConditionNotMet, ElementCovered, ElementNotFound, ElementOffscreen, NotEditable,
    };
    matches!(
        code,
        ElementNotFound
            | AmbiguousElement
            | ElementCovered
            | ElementOffscreen
            | NotEditable
            | ConditionNotMet
    )
}
