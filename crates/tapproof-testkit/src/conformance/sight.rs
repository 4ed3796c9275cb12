//! Checks of what a driver reads: trees, pictures and logs.

use std::sync::{Arc, mpsc};

use tapproof_screen::{Role, States, Visibility};

use super::lab::{Lab, budget, deadline};

pub(super) fn tree(lab: &Lab) {
    let screen = lab.screen();
    assert!(screen.app.is_some(), "the foreground app is named");
    assert!(screen.shows("Taps: 0"), "{screen}");
    let count = lab.node("Count");
    assert_eq!((count.role, count.visibility), (Role::Button, Visibility::Visible));
    assert!(screen.viewport.rect().contains(count.bounds.center()), "{count:?}");
    assert!(!count.is(States::DISABLED) && lab.node("Locked").is(States::DISABLED));
    lab.step("expect --id count --label Count");
    lab.step("expect --label Pick --count 2");
}

pub(super) fn screenshot(lab: &Lab) {
    let take = || lab.connection.driver.screenshot(deadline()).expect("a screenshot").bytes;
    let (first, viewport) = (take(), lab.screen().viewport);
    assert!(first.starts_with(b"\x89PNG"));
    // A PNG's width and height follow its signature and the header's length and name.
    for (offset, length) in [(16, viewport.width), (20, viewport.height)] {
        let pixels = u32::from_be_bytes(*first[offset..].first_chunk().expect("a PNG header"));
        assert!(
            (f64::from(pixels) - length * viewport.screenshot_scale).abs() <= 1.0,
            "{pixels} for {viewport:?}"
        );
    }
    lab.step("tap --label Ask --expect-text \"Are you sure?\"");
    assert!(take() != first, "the picture follows the screen");
}

pub(super) fn mirror(lab: &Lab) {
    let (sender, frames) = mpsc::channel();
    let guard =
        lab.connection.driver.mirror(Arc::new(move |frame| _ = sender.send(frame))).expect("a mirror");
    if guard.is_none() {
        // The surface polls screenshots for this driver, and those have their own check.
        return;
    }
    let next = || frames.recv_timeout(deadline().remaining()).expect("a frame");
    let first = next();
    let first = frames.try_iter().last().unwrap_or(first);
    lab.step("tap --label Ask --expect-text \"Are you sure?\"");
    let limit = deadline();
    while next() == first {
        assert!(!limit.passed(), "the frames never showed the change");
    }
}

pub(super) fn late_change(lab: &Lab) {
    lab.step("tap --label Load --expect-text Arrived --timeout 30000");
    assert!(!lab.screen().has_spinner());
}

pub(super) fn logs(lab: &Lab) {
    lab.step("tap --label Log --expect-text Logged");
    let limit = deadline();
    let logged = || lab.surface.logs(None, &budget()).expect("the log");
    while !logged().iter().any(|line| line.text.contains("Hello from the lab")) {
        assert!(!limit.passed(), "the line is not in {:?}", logged());
        lab.connection.driver.wait_for_change(tapproof_protocol::Deadline::after_ms(50));
    }
}
