//! The runtime on our resident helper, whose source is in `android-helper/`.

pub mod gesture;
mod link;
pub mod wire;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use link::Link;
use tapproof_protocol::{Capability, Code, Deadline, Error, Image, Key, Result};
use tapproof_screen::{Node, Role};
use tapproof_surface::{FrameSink, Input, MirrorGuard, Runtime};
use wire::{Reply, Request};

use crate::{
    adb::{Device, Hangup},
    runtime::{self, Control, LONG_PRESS_MS, QUIET, key_code},
    tree::raw::Display,
};

const JAR: &[u8] = include_bytes!("../../helper.jar");
const PATH: &str = "/data/local/tmp/tapproof-helper.jar";
/// Compose sends no events, so the screen is read again this often whatever the helper says.
const POLL: Duration = Duration::from_millis(50);

pub struct Helper {
    link: Arc<Link>,
    injection_denied: AtomicBool,
    _hangup: Hangup,
}

impl Helper {
    pub fn start(device: &Device, deadline: Deadline) -> Result<Self> {
        device.push(PATH, JAR, deadline)?;
        // With `exec` the hangup that adbd sends when the stream closes reaches the helper itself.
        let stream =
            device.spawn(&format!("CLASSPATH={PATH} exec app_process / tapproof.helper.Main"), deadline)?;
        let hangup = Hangup(stream.clone());
        let (link, first) = Link::open(stream, deadline);
        // A vendor's framework may let the helper connect and then fail its reads, which the stock tools can do.
        let read = |reply| {
            if matches!(reply, Reply::Ready) { link.call(&Request::Tree, deadline) } else { Ok(reply) }
        };
        let error = match first.and_then(read) {
            Ok(Reply::Tree(_)) => {
                return Ok(Self { link, injection_denied: AtomicBool::new(false), _hangup: hangup });
            }
            Ok(Reply::Failed { code, .. }) if code == "automation_held" => {
                runtime::held_elsewhere(device, deadline)
            }
            Ok(reply) => unexpected(reply),
            Err(error) => error,
        };
        drop(hangup);
        let _ = device.run(&["rm", "-f", PATH], deadline);
        Err(error)
    }

    fn tree(&self, deadline: Deadline) -> Result<Display> {
        match self.link.call(&Request::Tree, deadline)? {
            Reply::Tree(display) => Ok(display),
            reply => Err(unexpected(reply)),
        }
    }

    fn perform(&self, request: &Request<'_>, deadline: Deadline) -> Result<()> {
        match self.link.call(request, deadline)? {
            Reply::Done => Ok(()),
            Reply::Failed { code, .. } if code == "injection_denied" => {
                self.injection_denied.store(true, Ordering::Relaxed);
                Err(runtime::injection_denied())
            }
            // `unsupported` would promise that nothing reached the app, but the field has had a click.
            Reply::Failed { code, message }
                if code == "action_refused" && matches!(request, Request::SetText { .. }) =>
            {
                Err(Code::RuntimeFailed.error(message).next("Tap the field and use `type`."))
            }
            reply => Err(unexpected(reply)),
        }
    }
}

impl Control for Helper {
    fn describe(&self) -> Runtime {
        use Capability::{DoubleTap, Keys, RawTouch, Swipe, Tap};
        let denied = self.injection_denied.load(Ordering::Relaxed);
        let has = |can: &Capability| !denied || !matches!(can, Tap | DoubleTap | Swipe | Keys | RawTouch);
        Runtime {
            name: "helper".into(),
            note: denied.then(|| runtime::injection_denied().message.clone()),
            capabilities: Capability::ALL.iter().copied().filter(has).collect(),
            quiet: QUIET,
        }
    }

    /// A tree with holes proves no absence. But some apps always list a child that they do not have, so holes
    /// that a second read finds too are the app's own.
    fn display(&self, deadline: Deadline) -> Result<Display> {
        let first = self.tree(deadline)?;
        if !first.partial {
            return Ok(first);
        }
        let second = self.tree(deadline)?;
        let sizes =
            |display: &Display| display.windows.iter().map(|window| window.nodes.len()).collect::<Vec<_>>();
        if second.partial && sizes(&first) != sizes(&second) {
            return Err(Code::TreeUnreadable.error("the screen changed while it was being read"));
        }
        Ok(second)
    }

    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()> {
        let handle = |node: &Node| node.handle.cast_signed();
        let request = match *input {
            Input::Tap(at) => Request::Touch { steps: &gesture::press(at, 0, gesture::TAP_MS) },
            Input::DoubleTap(at) => Request::Touch { steps: &gesture::double_tap(at) },
            Input::LongPress(at) => Request::Touch { steps: &gesture::press(at, 0, LONG_PRESS_MS) },
            Input::Swipe { from, to, fling } => Request::Touch { steps: &gesture::swipe(from, to, fling) },
            Input::Touch(phase, at) => Request::Touch { steps: &[gesture::step(phase, at, 0)] },
            Input::Key(key) => Request::Key { code: key_code(key) },
            // A keyboard that is showing takes Back for itself. Escape would close dialogs too.
            Input::HideKeyboard => Request::Key { code: key_code(Key::Back) },
            Input::Type(text) => Request::Type { text: within_binder_limit(text)? },
            Input::SetText { node, text, .. } => {
                Request::SetText { handle: handle(node), text: within_binder_limit(text)? }
            }
            Input::SetValue { node, value, .. } if node.role == Role::Date => {
                Request::SetText { handle: handle(node), text: value }
            }
            Input::SetValue { node, value, .. } => {
                let number = value.trim().parse().ok().filter(|number: &f32| number.is_finite());
                let value = number.ok_or_else(|| {
                    Code::InvalidValue.error(format!("a slider takes a number, not {value:?}"))
                })?;
                Request::SetProgress { handle: handle(node), value }
            }
        };
        self.perform(&request, deadline)
    }

    fn picture(&self, deadline: Deadline) -> Result<Option<Vec<u8>>> {
        match self.link.call(&Request::Picture { jpeg: false }, deadline)? {
            Reply::Picture(png) => Ok(Some(png)),
            Reply::Failed { code, .. } if code == "no_picture" => Ok(None),
            reply => Err(unexpected(reply)),
        }
    }

    fn wait_for_change(&self, deadline: Deadline) {
        self.link.wait_for_change(deadline.within(POLL));
    }

    /// Polls JPEG screenshots, and less often the longer the screen stands still.
    fn mirror(&self, sink: FrameSink) -> Option<MirrorGuard> {
        const FASTEST: Duration = Duration::from_millis(20);
        const SLOWEST: Duration = Duration::from_millis(320);
        let (guard, dropped) = mpsc::channel::<()>();
        let link = Arc::clone(&self.link);
        thread::spawn(move || {
            let (mut last, mut pause) = (Vec::new(), Duration::ZERO);
            while dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) && link.alive().is_ok() {
                match link.call(&Request::Picture { jpeg: true }, Deadline::after_ms(10_000)) {
                    Ok(Reply::Picture(frame)) if frame != last => {
                        last.clone_from(&frame);
                        pause = FASTEST;
                        sink(Image::jpeg(frame));
                    }
                    _ => pause = (pause * 2).clamp(FASTEST, SLOWEST),
                }
            }
        });
        Some(Box::new(guard))
    }

    fn alive(&self) -> Result<()> {
        self.link.alive()
    }
}

/// Text crosses Binder as UTF-16, in a buffer of 1 MB that the app shares with all its other calls.
fn within_binder_limit(text: &str) -> Result<&str> {
    if text.encode_utf16().count() > 100_000 {
        return Err(Code::TooLarge.error("Android takes at most 100,000 characters of text at once"));
    }
    Ok(text)
}

fn unexpected(reply: Reply) -> Error {
    let Reply::Failed { code, message } = reply else {
        return Code::TargetStale.error("the helper gave a reply that does not fit the request");
    };
    match &*code {
        "too_large" => Code::TooLarge.error(message),
        "out_of_range" => Code::InvalidValue.error(message),
        "node_gone" => Code::StaleRef.error(message),
        "no_focus" => Code::NotEditable.error(message).next("Tap a text field first."),
        "action_refused" => Code::Unsupported.error(message).next("Tap it and use `type`, or use `swipe`."),
        "input_refused" => {
            Code::NoEffect.error(message).next("Wait until the app has drawn its window, then try again.")
        }
        _ => Code::RuntimeFailed.error(format!("the helper failed: {message}")),
    }
}
