//! Sets a drop-down list. Android has no call for it, so the list is opened and the option tapped.

use std::time::Duration;

use tapproof_protocol::{Code, Deadline, Key, Result};
use tapproof_screen::{Point, Rect, Role, Screen, Selector, States};
use tapproof_surface::{Aim, Driver, Input};

use crate::runtime::QUIET;

/// How many times a long list is scrolled each way.
const MOST_SWIPES: usize = 30;

pub fn choose(driver: &impl Driver, at: Point, option: &str, deadline: Deadline) -> Result<()> {
    // The select may stand in a dialog, which is not its list.
    let before = driver.read(deadline)?;
    let host = popup(&before).map(|dialog| before.nodes()[dialog].bounds);
    driver.send(&Input::Tap(at), deadline)?;
    let mut screen = open_list(driver, host, deadline)?;
    // The list opens at the current option, so the wanted one may lie either way.
    for (from, to) in [(0.8, 0.2), (0.2, 0.8)] {
        for _ in 0..MOST_SWIPES {
            let popup = screen.subtree(popup(&screen).unwrap_or_default());
            for index in
                Selector::labelled(option).find(&screen).into_iter().filter(|index| popup.contains(index))
            {
                if let Aim::At(point) = driver.aim(&screen, &screen.nodes()[index], deadline)? {
                    return driver.send(&Input::Tap(point), deadline);
                }
            }
            let Some(list) = screen.nodes()[popup].iter().find(|node| node.is(States::SCROLLABLE)) else {
                break;
            };
            let point =
                |share: f64| Point::new(list.bounds.center().x, list.bounds.y + list.bounds.height * share);
            driver.send(&Input::Swipe { from: point(from), to: point(to), fling: false }, deadline)?;
            let scrolled = open_list(driver, host, deadline)?;
            if scrolled.to_string() == screen.to_string() {
                break;
            }
            screen = scrolled;
        }
    }
    driver.send(&Input::Key(Key::Back), deadline)?;
    Err(Code::InvalidValue
        .error(format!("the list has no option {option:?}; it was opened and closed again"))
        .with("dispatched", true))
}

/// The topmost dialog or menu.
fn popup(screen: &Screen) -> Option<usize> {
    screen.nodes().iter().rposition(|node| node.role == Role::Dialog)
}

/// The screen once it shows a popup that has come to rest.
fn open_list(driver: &impl Driver, host: Option<Rect>, deadline: Deadline) -> Result<Screen> {
    let patience = deadline.within(Duration::from_secs(8));
    let mut seen: Option<(Vec<_>, Deadline)> = None;
    while !patience.passed() {
        match driver.read(deadline) {
            Ok(screen)
                if let Some(popup) =
                    popup(&screen).filter(|&popup| Some(screen.nodes()[popup].bounds) != host) =>
            {
                let nodes = &screen.nodes()[screen.subtree(popup)];
                match &seen {
                    Some((earlier, rested)) if earlier == nodes && rested.passed() => return Ok(screen),
                    Some((earlier, _)) if earlier == nodes => {}
                    _ => seen = Some((nodes.to_vec(), Deadline::after(QUIET))),
                }
            }
            Err(error) if error.code != Code::TreeUnreadable => return Err(error),
            _ => {}
        }
        driver.wait_for_change(patience);
    }
    Err(Code::NoEffect.error("the select was tapped, but opened no list"))
}
