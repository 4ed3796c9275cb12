//! What a platform must provide. Drivers are dumb: they read trees, send input and give pictures.
//! Selecting, settling and verifying are the surface's.

use std::{
    sync::Arc,
    thread,
    time::{Duration, SystemTime},
};

use tapproof_protocol::{
    App, Capability, Check, Code, Control, Crash, Deadline, Environment, Image, Key, LogLine, PlatformKind,
    Result, Start, Target,
};
use tapproof_screen::{Node, Point, Screen, Visibility};

/// Finds and connects the targets of one kind.
pub trait Platform: Send + Sync {
    fn kind(&self) -> PlatformKind;

    /// Reads only properties: nothing is pushed to a device or read from its screen.
    /// A missing toolchain is `tool_missing`; a platform that cannot exist on this machine lists nothing.
    fn targets(&self, environment: &Environment, deadline: Deadline) -> Result<Vec<Target>>;

    /// Starts the control runtime. Called only once the target is claimed and approved, and again to
    /// reconnect, after the old connection has been dropped. Dropping the connection ends the runtime and
    /// leaves the app running.
    fn connect(&self, target: &Target, environment: &Environment, deadline: Deadline) -> Result<Connection>;

    fn doctor(&self, environment: &Environment, deadline: Deadline) -> Vec<Check>;

    /// Starts a target, on the platforms that [`Start`] names.
    fn start(&self, _start: &Start, _environment: &Environment, _deadline: Deadline) -> Result<Target> {
        Err(Code::Unsupported.error(format!("tapproof does not start {} targets", self.kind())))
    }

    /// Ends a target that `start` began.
    fn stop(&self, _id: &str) {}
}

pub struct Connection {
    pub driver: Arc<dyn Driver>,
    pub lifecycle: Arc<dyn Lifecycle>,
}

/// Installs, launches and resets apps. It is apart from [`Driver`] so that `app` verbs cannot reach it.
pub trait Lifecycle: Send + Sync {
    fn control(&self, app: &App, control: &Control, deadline: Deadline) -> Result<()>;
}

/// One connection to one target. `read`, `aim` and `send` are called by one thread at a time; the other
/// methods may run beside them.
///
/// Errors: `target_offline` when the target is gone, `target_stale` when it is there but its runtime died or
/// does not answer, `tree_unreadable` when another read may work, `app_crashed` when there is no app left to
/// read. No call outlasts its deadline.
pub trait Driver: Send + Sync {
    fn runtime(&self) -> Runtime;

    /// The screen now.
    fn read(&self, deadline: Deadline) -> Result<Screen>;

    /// The screen now, to show it or to choose an element on it; nothing is verified on it. A driver may give its
    /// last tree again when it can vouch, as of this call, that nothing changed.
    fn glance(&self, deadline: Deadline) -> Result<Screen> {
        self.read(deadline)
    }

    /// Whether the latest read was made a moment ago, and no input or sign of change has followed it. The next
    /// action then starts from that read. Nothing is ever verified on it.
    fn recall(&self) -> bool {
        false
    }

    /// Where a finger reaches this node of the latest read. A driver that can hit-test does so here.
    fn aim(&self, screen: &Screen, node: &Node, _deadline: Deadline) -> Result<Aim> {
        Ok(Aim::by_tree(screen, node))
    }

    /// Sends the input once, and never again by a retry. It returns when the platform has taken it.
    /// `unsupported`, `invalid_value`, `not_editable` and `element_moving` promise that nothing reached the app; after a lost
    /// connection the surface reports the outcome as unknown.
    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()>;

    /// Returns when the screen, its motion or its loading may have changed since the latest read, or at the
    /// deadline. Returning early is harmless. The default polls.
    fn wait_for_change(&self, deadline: Deadline) {
        thread::sleep(deadline.remaining().min(Duration::from_millis(40)));
    }

    /// An upright PNG, `screenshot_scale` times the viewport's size.
    fn screenshot(&self, deadline: Deadline) -> Result<Image>;

    /// The same picture for a run's film strip, in whichever format is the quickest to get and to keep. It
    /// returns as soon as no input can get into the picture any more.
    fn film(&self, deadline: Deadline) -> Result<Exposure> {
        self.screenshot(deadline).map(developed)
    }

    /// Gives `sink` a first frame, then one whenever the screen changes, until the guard is dropped.
    /// With `None` the surface polls screenshots instead.
    fn mirror(&self, _sink: FrameSink) -> Result<Option<MirrorGuard>> {
        Ok(None)
    }

    /// The foreground app's recent log, oldest first; at most about 1,000 lines.
    fn logs(&self, since: Option<SystemTime>, deadline: Deadline) -> Result<Vec<LogLine>>;

    /// The app's latest crash or hang since this connection began or the app was last launched, unless it has
    /// been running again since. It is asked after every action, so it must be cheap when there is none.
    fn crash(&self, deadline: Deadline) -> Result<Option<Crash>>;

    /// An error if the connection is known to be lost. It does no I/O, so that `status` answers at once.
    fn alive(&self) -> Result<()> {
        Ok(())
    }
}

/// A picture that has been taken, and may still be on its way. Calling it waits for it.
pub type Exposure = Box<dyn FnOnce() -> Result<Image> + Send>;

pub fn developed(image: Image) -> Exposure {
    Box::new(|| Ok(image))
}

/// Takes frames without blocking.
pub type FrameSink = Arc<dyn Fn(Image) + Send + Sync>;
pub type MirrorGuard = Box<dyn Send>;

/// Which control runtime is in use, and what it can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runtime {
    pub name: String,
    /// Why this runtime and not a better one.
    pub note: Option<String>,
    pub capabilities: Vec<Capability>,
    /// With [`tapproof_screen::Motion::Unknown`], how long reads must agree for the screen to count as still.
    pub quiet: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    At(Point),
    Offscreen,
    /// With words for what is on top, such as `the keyboard`.
    Covered(String),
    /// It has moved, changed or gone since the read.
    Changed,
}

impl Aim {
    /// The middle of the node's part of the screen, trusting its [`Visibility`].
    pub fn by_tree(screen: &Screen, node: &Node) -> Self {
        match (node.visibility, node.bounds.intersection(screen.viewport.rect())) {
            (Visibility::Behind, _) => Self::Covered("a dialog or overlay".into()),
            (Visibility::Covered, _) if screen.keyboard == tapproof_screen::Keyboard::Shown => {
                Self::Covered("the keyboard or a bar".into())
            }
            (Visibility::Covered, _) => Self::Covered("a bar or overlay".into()),
            (Visibility::Offscreen, _) | (_, None) => Self::Offscreen,
            (Visibility::Visible, Some(part)) => Self::At(part.center()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    Tap(Point),
    DoubleTap(Point),
    LongPress(Point),
    /// With `fling` the finger lifts at speed; without, it rests first, so that content moves only as far as
    /// the finger did.
    Swipe {
        from: Point,
        to: Point,
        fling: bool,
    },
    Key(Key),
    /// Focuses the field, which a finger reaches `at`, and replaces its text exactly, Unicode and newlines
    /// included. Text that cannot be entered is `unsupported` before the field is touched.
    SetText {
        node: &'a Node,
        at: Point,
        text: &'a str,
    },
    /// Sends characters one by one to whatever has the focus.
    Type(&'a str),
    /// Sets a slider (a number), a select or wheel (an option's label) or a date (YYYY-MM-DD).
    /// Toggles never come here: the surface taps them.
    SetValue {
        node: &'a Node,
        at: Point,
        value: &'a str,
    },
    /// Sends the platform's way to dismiss the keyboard, once. The surface has just seen it shown.
    HideKeyboard,
    /// One event of a person's finger in the panel.
    Touch(TouchPhase, Point),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TouchPhase {
    Down,
    Move,
    Up,
    Cancel,
}
