//! Two ways to a screen in less time than a call and a walk take: sending the read along with an input, and
//! vouching that the last tree still stands.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tapproof_protocol::{Deadline, Result};
use tapproof_screen::{Motion, Screen};

use super::{
    WebDriver,
    latest::{Ahead, Renewals},
    read::Walked,
};
use crate::browser::{
    Running,
    tab::World,
    wire::{Failure, Pending},
};

/// A page that is slower to answer is walked, which tells a navigation from a hang.
const VOUCHING: Duration = Duration::from_millis(200);

impl WebDriver {
    /// Sends an input together with the read that follows it, which the page holds back until the input has ended.
    pub(super) fn and_read(&self, world: Option<World>, input: impl FnOnce() -> Result<()>) -> Result<()> {
        let read = world.as_ref().map(|world| self.browser.begin(world, "readAfterInput", &json!([])));
        input()?;
        let expires = Deadline::after_ms(5);
        self.latest.lock().ahead = world.zip(read).map(|(world, read)| Ahead { world, read, expires });
        Ok(())
    }

    pub(super) fn walk_after_input(&self, world: &World, deadline: Deadline) -> Result<Walked, Failure> {
        let ahead = self.latest.lock().ahead.take();
        let ahead = ahead.filter(|ahead| ahead.world == *world && !ahead.expires.passed());
        let (json, changes) = match ahead.map(|ahead| ahead.read.finish(deadline)).transpose()? {
            Some(read) if !read.0.is_null() => read,
            _ => self.begin_walk(world).finish(deadline)?,
        };
        Ok(Walked { json, changes, renewals: None })
    }

    /// A walk that can be vouched for later.
    pub(super) fn walk_to_vouch(&self, world: &World, deadline: Deadline) -> Result<Walked, Failure> {
        let (metrics, walk) = (self.begin_metrics(world), self.begin_walk(world));
        // The two calls take different ways to the page. A later count could hide a change that the walk missed.
        let renewals = renewals(metrics, deadline).filter(|_| !walk.is_finished());
        let (json, changes) = walk.finish(deadline)?;
        Ok(Walked { json, changes, renewals })
    }

    /// The last tree, if nothing can have changed in it. The page answers for what needs neither styles nor
    /// layout, and brings those two up to date; the browser's counts then show whether there was anything to do.
    pub(super) fn vouched(&self, deadline: Deadline) -> Option<Screen> {
        let deadline = deadline.within(VOUCHING);
        let (world, counted, seen) = {
            let latest = self.latest.lock();
            latest.loaded_view().filter(|_| latest.motion == Motion::Still)?;
            (latest.sole_untouched()?, latest.renewals?, latest.changes)
        };
        let quiet = || {
            self.browser.wire.state(|state| {
                state.changes == seen && state.front().is_some_and(|tab| !tab.is_undrawn_for(VOUCHING))
            })
        };
        let same = quiet()
            && self.browser.run(&world, "unchanged", &json!([]), deadline) == Ok(Value::Bool(true))
            && renewals(self.begin_metrics(&world), deadline) == Some(counted)
            && quiet();
        let mut latest = same.then(|| self.latest.lock())?;
        latest.ended = Some(Instant::now());
        latest.screen.clone()
    }

    fn begin_walk(&self, world: &World) -> Running {
        self.browser.begin(world, "read", &json!([null]))
    }

    fn begin_metrics(&self, world: &World) -> Pending {
        self.browser.wire.begin(&world.session, "Performance.getMetrics", &json!({}))
    }
}

fn renewals(metrics: Pending, deadline: Deadline) -> Option<Renewals> {
    let (reply, _) = metrics.reply(deadline).ok()?;
    let count = |name: &str| {
        reply["metrics"].as_array()?.iter().find(|metric| metric["name"] == name)?["value"].as_f64()
    };
    // Every page has been styled and laid out, so none means that the browser does not count.
    Some([count("RecalcStyleCount")?, count("LayoutCount")?])
        .filter(|counts| counts.iter().all(|&count| count > 0.0))
}
