//! Waiting until conditions hold on one screen. Other commands take their turns between the reads.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Deadline, Result, Trace, Wait};
use tapproof_screen::{Changes, Conditions, ConnectionState, Screen, States};

use crate::{
    Budget,
    session::{Session, pause},
    settle::{QUIET_WINDOW, Watch},
};

const DEFAULT_TIMEOUT_MS: u64 = 10_000;
pub(crate) const STILL_LOADING: &str = "the app is still loading, which proves no absence";

/// Checks `--stable`, which needs more than one screen.
pub(crate) struct Stability {
    needed: Duration,
    content: Vec<String>,
    since: Instant,
}

impl Stability {
    pub fn new(conditions: &Conditions) -> Self {
        let needed = Duration::from_millis(conditions.stable.unwrap_or(0));
        Self { needed, content: Vec::new(), since: Instant::now() }
    }

    /// Takes the next screen, and says what is amiss if the text has not stood long enough.
    /// A clock is passed over only if it was there before the last input: a counter that the input began
    /// is what is being waited for.
    pub fn miss(
        &mut self,
        conditions: &Conditions,
        screen: &Screen,
        before_input: Option<&Screen>,
    ) -> Option<String> {
        conditions.stable?;
        let nodes = screen.nodes();
        let watched: Vec<usize> = if conditions.element.is_empty() {
            let mut listed = screen.listed();
            let old = before_input.map(|old| Changes::between(old, screen).kept);
            let was_there =
                |index: usize| old.as_ref().is_none_or(|kept| kept.iter().any(|pair| pair.1 == index));
            listed.retain(|&index| !(nodes[index].is(States::AMBIENT) && was_there(index)));
            listed
        } else {
            conditions.element.find(screen).into_iter().flat_map(|index| screen.subtree(index)).collect()
        };
        let text = |index: usize| {
            format!("{}\n{}", nodes[index].label, nodes[index].value.as_deref().unwrap_or_default())
        };
        let content: Vec<String> = watched.into_iter().map(text).collect();
        if content != self.content || content.is_empty() {
            (self.content, self.since) = (content, Instant::now());
        }
        (self.content.is_empty() || self.since.elapsed() < self.needed)
            .then(|| format!("the text has not been stable for {} ms", self.needed.as_millis()))
    }

    /// The moment at which an unchanged text will have stood long enough, if that is still to come.
    pub fn due(&self) -> Option<Deadline> {
        Some(Deadline::after(self.needed.saturating_sub(self.since.elapsed()))).filter(|due| !due.passed())
    }
}

pub(crate) fn wait(session: &Mutex<Session>, wait: &Wait, budget: &Budget, trace: &mut Trace) -> Result<()> {
    let conditions = &wait.conditions;
    let milliseconds = wait.timeout.unwrap_or(DEFAULT_TIMEOUT_MS);
    let timeout = budget.deadline.within(Duration::from_millis(milliseconds));
    let only_connection =
        *conditions == Conditions { connection: conditions.connection, ..Conditions::default() };
    let mut stability = Stability::new(conditions);
    let mut watch: Option<Watch> = None;
    let mut unseen = conditions.absences();
    loop {
        let mut held = session.lock();
        let read = match &mut watch {
            Some(watch) => held.read(budget).map(|screen| watch.take(screen)),
            None => Watch::begin(&mut held, budget).map(|begun| watch = Some(begun)),
        };
        let connection = held.board.lock().health.connection;
        let mut misses = Vec::new();
        let mut window = None;
        if read.is_err() && conditions.connection.is_some_and(|wanted| wanted != connection) {
            misses.push(format!("the connection is {connection:?}").to_lowercase());
        }
        match (read, &watch) {
            (Ok(()), Some(watch)) => {
                let screen = &watch.screen;
                trace.before.get_or_insert_with(|| screen.clone());
                trace.passing.clone_from(&watch.passing);
                trace.settled = watch.is_settled();
                let before_input = held.last_input.as_ref().and_then(|input| input.screen.as_deref());
                misses.extend(conditions.misses(screen));
                misses.extend(stability.miss(conditions, screen, before_input));
                // What was there and went is gone. What was never there may be on its way from the last input.
                unseen.retain(|absence| {
                    !before_input.into_iter().chain([&**screen]).any(|s| absence.is_contradicted(s))
                });
                if !unseen.is_empty() {
                    window = held
                        .last_input
                        .as_ref()
                        .map(|i| Deadline::at(i.at + QUIET_WINDOW))
                        .filter(|w| !w.passed());
                    misses.extend(
                        screen
                            .is_busy_since(before_input.unwrap_or(screen))
                            .then(|| STILL_LOADING.to_owned()),
                    );
                }
            }
            (Err(error), _) if error.code == Code::TreeUnreadable => misses.push(error.message.clone()),
            (Err(error), _) if connection == ConnectionState::Online || conditions.connection.is_none() => {
                return Err(error);
            }
            _ => misses.extend((!only_connection).then(|| "the screen cannot be read".to_owned())),
        }
        if misses.is_empty() && window.is_none() {
            return Ok(());
        }
        if !misses.is_empty() && timeout.passed() {
            let message = format!("after {milliseconds} ms, {}", misses.join("; "));
            return Err(Code::ConditionNotMet.error(message).with("misses", misses).with("timedOut", true));
        }
        let driver = held.driver().ok();
        drop(held);
        let until = window.filter(|_| misses.is_empty()).unwrap_or(timeout);
        pause(
            driver.as_deref().filter(|_| connection == ConnectionState::Online),
            stability.due().map_or(until, |due| due.min(until)),
        );
        budget.wanted()?;
    }
}
