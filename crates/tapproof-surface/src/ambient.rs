//! Learning which nodes change by themselves, like a clock. Only behaviour counts, never the shape of a text.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use tapproof_screen::{Changes, Motion, Node, Screen, States};

/// The score at which a node is ambient: two spontaneous changes, or four in the wake of an input.
const AMBIENT: u8 = 4;
/// Changes this soon after an input may be its doing, like "Saving" turning to "Saved", unless the platform
/// has said that the app was at rest.
const WAKE: Duration = Duration::from_secs(2);

/// A single spontaneous change is followed up for this long: two ticks of a clock that shows seconds.
pub(crate) const SUSPICION: Duration = Duration::from_millis(2300);

/// A node's history of changing with no input.
#[derive(Clone, Copy)]
struct Pulse {
    score: u8,
    spontaneous: bool,
    changed: Instant,
    /// The shortest time between two changes.
    period: Option<Duration>,
}

impl Pulse {
    fn is_suspect(self) -> bool {
        self.spontaneous && self.score < AMBIENT && self.changed.elapsed() < SUSPICION
    }

    fn has_stopped(self, now: Instant) -> bool {
        let allowed = self.period.map_or(Duration::from_secs(130), |period| (period * 3).max(WAKE));
        now - self.changed > allowed
    }
}

#[derive(Default)]
pub(crate) struct Ambience {
    /// The pulses of the latest screen's nodes, by index.
    pulses: HashMap<usize, Pulse>,
    /// How long this screen has been watched with no input. Whatever ticks faster has shown itself.
    pub watched: Duration,
    /// When the layout last shifted with no input, and the time before that.
    shifts: [Option<Instant>; 2],
}

impl Ambience {
    /// Learns from two reads in a row, and marks the ambient nodes of the second.
    pub fn observe(
        &mut self,
        (old, read_at): (&Screen, Instant),
        new: &mut Screen,
        last_input: Option<Instant>,
    ) {
        let now = Instant::now();
        let across_input = last_input.is_some_and(|input| input >= read_at);
        if old.nodes().len() != new.nodes().len() {
            self.watched = Duration::ZERO;
        } else if !across_input {
            self.watched += now - read_at;
        }
        if self.pulses.is_empty() && (across_input || old.nodes() == new.nodes()) {
            return;
        }
        let at_rest = old.motion == Motion::Still && !old.is_busy();
        let spontaneous =
            at_rest || last_input.is_none_or(|input| read_at.saturating_duration_since(input) >= WAKE);
        let changes = Changes::between(old, new);
        if changes.moved && !changes.in_content() && spontaneous && !across_input {
            self.shifts = [Some(now), self.shifts[0]];
        }
        let mut pulses = HashMap::new();
        for (from, to) in self.pairs(old, new, &changes) {
            let known = self.pulses.get(&from).copied();
            let pulse = if !ticked(&old.nodes()[from], &new.nodes()[to]) {
                known.filter(|pulse| !pulse.has_stopped(now))
            } else if across_input {
                known
                    .filter(|p| p.score >= AMBIENT)
                    .map(|p| Pulse { changed: now, ..p })
                    .or(known.filter(|p| p.is_suspect()))
            } else {
                Some(Pulse {
                    score: known.map_or(0, |pulse| pulse.score).saturating_add(1 + u8::from(spontaneous)),
                    spontaneous: spontaneous || known.is_some_and(|pulse| pulse.spontaneous),
                    changed: now,
                    period: known
                        .map(|pulse| (now - pulse.changed).min(pulse.period.unwrap_or(Duration::MAX))),
                })
            };
            pulses.extend(pulse.map(|pulse| (to, pulse)));
        }
        self.pulses = pulses;
        new.edit(|index, node| {
            node.states
                .set(States::AMBIENT, self.pulses.get(&index).is_some_and(|pulse| pulse.score >= AMBIENT));
        });
    }

    /// Whether this node has changed by itself, though not yet often enough to be sure.
    pub fn suspects(&self, index: usize) -> bool {
        self.pulses.get(&index).is_some_and(|pulse| pulse.is_suspect())
    }

    /// How often the layout has lately shifted by itself, up to two. After two, movement proves nothing.
    pub fn shifts(&self) -> usize {
        self.shifts.iter().flatten().filter(|shift| shift.elapsed() < SUSPICION * 2).count()
    }

    /// The same nodes, old and new. A ticking node amid other changes is found by its place.
    fn pairs(&self, old: &Screen, new: &Screen, changes: &Changes) -> HashMap<usize, usize> {
        let mut pairs: HashMap<usize, usize> = changes.kept.iter().chain(&changes.updated).copied().collect();
        for &from in self.pulses.keys().take(64) {
            let was = &old.nodes()[from];
            let in_place = |&&to: &&usize| {
                let is = &new.nodes()[to];
                (is.role, &is.id) == (was.role, &was.id)
                    && (is.bounds.y - was.bounds.y).abs() < 1.0
                    && is.bounds.intersection(was.bounds).is_some()
            };
            if let Some(&to) = changes.added.iter().find(in_place) {
                pairs.entry(from).or_insert(to);
            }
        }
        pairs
    }
}

/// Text that only grows is a reply streaming in, which is an effect however long it lasts.
fn ticked(old: &Node, new: &Node) -> bool {
    let replaced =
        |old: &str, new: &str| !new.starts_with(old.trim_end_matches(|c: char| !c.is_alphanumeric()));
    let dots = old.label != new.label && new.label.len() <= old.label.len();
    let value = old.value.as_deref().zip(new.value.as_deref()).is_some_and(|(old, new)| replaced(old, new));
    !new.is_editable() && (value || dots || replaced(&old.label, &new.label))
}
