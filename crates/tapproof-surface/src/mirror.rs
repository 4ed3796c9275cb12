//! The stream of pictures behind the panel's mirror.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use tapproof_protocol::{Deadline, Image, Result};

use crate::{FrameSink, MirrorGuard, picture, session::Board};

/// The gap between screenshots where the platform has no stream.
const POLL: Duration = Duration::from_millis(100);

/// A stream may be in the middle of a frame when it is stopped. That frame must not follow those of the next.
struct Gate(Arc<Mutex<Option<FrameSink>>>);

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.lock().take();
    }
}

pub(crate) fn start(board: &Arc<Mutex<Board>>, sink: FrameSink) -> Result<MirrorGuard> {
    let driver = board.lock().driver()?;
    let gate = Gate(Arc::new(Mutex::new(Some(sink))));
    let (watched, open) = (Arc::downgrade(board), gate.0.clone());
    let sink: FrameSink = Arc::new(move |frame: Image| {
        let screen = watched.upgrade().and_then(|board| board.lock().health.screen.clone());
        let areas: Vec<_> = screen.iter().flat_map(|screen| picture::secret_areas(screen)).collect();
        if let Ok(frame) = picture::finish(frame, &areas, None)
            && let Some(sink) = &*open.lock()
        {
            sink(frame);
        }
    });
    if let Some(guard) = driver.mirror(sink.clone())? {
        return Ok(Box::new((gate, guard)));
    }
    let driver = Arc::downgrade(&driver);
    let (guard, stop) = mpsc::channel::<()>();
    thread::spawn(move || {
        let mut last = None;
        while let Some(frame) =
            driver.upgrade().map(|driver| driver.screenshot(Deadline::after_ms(10_000)).ok())
        {
            if let Some(frame) = frame.filter(|frame| Some(frame) != last.as_ref()) {
                last = Some(frame.clone());
                sink(frame);
            }
            if stop.recv_timeout(POLL) != Err(mpsc::RecvTimeoutError::Timeout) {
                break;
            }
        }
    });
    Ok(Box::new((gate, guard)))
}
