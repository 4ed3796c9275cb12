//! Turns the windows that Android reports into a [`Screen`].

mod labels;
mod outline;
pub mod raw;
mod reach;
mod roles;

use std::collections::HashMap;

use outline::Outline;
use raw::{Display, Flags, Window};
use tapproof_protocol::{Code, Result};
use tapproof_screen::{Keyboard, Node, Point, Rect, Role, Screen, States, Viewport};

const SYSTEM_UI: &str = "com.android.systemui";
/// The helper has the same limits.
pub const MAX_NODES: usize = 50_000;
pub const MAX_DEPTH: u16 = 500;

#[derive(Debug)]
pub struct Reading {
    pub screen: Screen,
    /// By handle, where to tap the nodes whose middle is covered.
    pub aims: HashMap<u64, Point>,
}

pub fn interpret(display: &Display) -> Result<Reading> {
    let viewport = Viewport::pixels(display.width.into(), display.height.into());
    let front = front_window(display)?;
    let mut aims = HashMap::new();
    let mut loading = false;
    let mut layers = Vec::new();
    let mut above = Vec::new();
    for window in &display.windows {
        let mut outline = Outline::new(window);
        reach::place(&mut outline, viewport.rect(), &above);
        labels::refine(&mut outline);
        reach::cover(&mut outline, &above, &mut aims);
        loading |= has_empty_page(&outline, viewport.rect());
        let marks = match window.kind {
            Window::KEYBOARD => States::KEYBOARD,
            Window::APPLICATION => States::empty(),
            _ if window.package == front.package && (window.active || window.package != SYSTEM_UI) => {
                States::empty()
            }
            _ => States::SYSTEM,
        };
        if marks.is_empty()
            && floats(window.bounds, viewport.rect())
            && let Some(root) = outline.nodes.first_mut()
            && root.role == Role::Group
        {
            root.role = Role::Dialog;
        }
        layers.push(flatten(outline, marks));
        above.push(touchable(window, viewport.rect()));
    }
    let mut nodes: Vec<Node> = layers.into_iter().rev().flatten().collect();
    let is_own = display.toast_package.as_ref().is_none_or(|package| *package == front.package);
    if let Some(toast) = display.toast.as_ref().filter(|_| is_own) {
        // Android does not say where a toast is, only that it is near the bottom.
        let place = Rect::new(
            viewport.width * 0.25,
            viewport.height * 0.85,
            viewport.width * 0.5,
            viewport.height * 0.05,
        );
        nodes.push(Node::new(Role::Alert, toast, place, 0));
    }
    let mut screen = Screen::new(nodes, viewport);
    screen.app = Some(front.package.clone()).filter(|package| !package.is_empty());
    screen.loading = loading;
    screen.partial = display.lost_window;
    if display.windows.iter().any(|window| window.kind == Window::KEYBOARD && !window.bounds.is_empty()) {
        screen.keyboard = Keyboard::Shown;
    }
    Ok(Reading { screen, aims })
}

/// The window that a person is working in.
fn front_window(display: &Display) -> Result<&Window> {
    if !display.awake {
        return Err(Code::TargetLocked
            .error("the device's screen is off")
            .next("Ask the phone's owner to wake and unlock it."));
    }
    let tall = |window: &Window| window.bounds.height > f64::from(display.height) / 8.0;
    // A status bar is "active" while it is touched; the notification shade and system dialogs are larger.
    let active = |window: &&Window| {
        window.active && (window.kind == Window::APPLICATION || window.kind == Window::SYSTEM && tall(window))
    };
    let windows = || display.windows.iter().filter(|window| !window.nodes.is_empty());
    let front =
        windows().find(active).or_else(|| windows().find(|window| window.kind == Window::APPLICATION));
    match front {
        // An app may show itself over the lock screen, as a call does.
        _ if display.keyguard && front.is_none_or(|front| front.package == SYSTEM_UI) => {
            Err(Code::TargetLocked.error("the device shows its lock screen"))
        }
        Some(front) => Ok(front),
        None => Err(Code::TreeUnreadable.error("no app's window can be read yet")),
    }
}

/// Whether a window is a dialog or menu. The window of an activity lacks at most the system's bars.
fn floats(window: Rect, screen: Rect) -> bool {
    window.width < screen.width
        && window.y > 0.0
        && (window.bottom() < screen.height || window.area() < screen.area() / 2.0)
}

/// Where a window takes touches. Its bounds enclose all its parts, so a floating keyboard with a toolbar seems
/// to cover half the screen, and an overlay that dims or decorates the screen seems to cover all of it.
fn touchable(window: &Window, screen: Rect) -> Rect {
    let keys = window.nodes.iter().filter(|raw| raw.flags.contains(Flags::CLICKABLE | Flags::VISIBLE));
    let keys = keys.map(|key| key.bounds).reduce(|a, b| {
        let (x, y) = (a.x.min(b.x), a.y.min(b.y));
        Rect::new(x, y, a.right().max(b.right()) - x, a.bottom().max(b.bottom()) - y)
    });
    match window.kind {
        Window::KEYBOARD => {
            keys.filter(|keys| keys.area() < window.bounds.area() * 0.4).unwrap_or(window.bounds)
        }
        Window::APPLICATION => window.bounds,
        _ if !window.active && window.bounds.area() > screen.area() / 2.0 => keys.unwrap_or_default(),
        _ => window.bounds,
    }
}

/// A web view builds its tree only once it is asked for one, so the first reads of a page find nothing.
fn has_empty_page(outline: &Outline<'_>, screen: Rect) -> bool {
    outline.all().any(|index| {
        let node = &outline.nodes[index];
        node.role == Role::Webview
            && !outline.dropped[index]
            && node.bounds.area() > screen.area() / 2.0
            && outline.descendants(index).all(|inner| outline.nodes[inner].role == Role::Webview)
    })
}

/// The nodes that were not dropped, each followed by the text that it shows beside its label.
fn flatten(outline: Outline<'_>, marks: States) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(outline.nodes.len());
    // The depth of each node's children, which move up where it is dropped.
    let mut depths: Vec<u16> = Vec::with_capacity(outline.nodes.len());
    for (index, mut node) in outline.nodes.into_iter().enumerate() {
        let depth = outline.parents[index].map_or(0, |parent| depths[parent]);
        depths.push(depth + u16::from(!outline.dropped[index]));
        if outline.dropped[index] {
            continue;
        }
        node.depth = depth;
        node.states |= marks;
        let raw = &outline.raws[index];
        let aside = |role, text: &str, depth| {
            let label = Some(roles::clean(text)).filter(|text| !text.is_empty() && *text != node.label)?;
            Some(Node {
                role,
                label,
                depth,
                bounds: node.bounds,
                states: marks,
                visibility: node.visibility,
                handle: node.handle,
                ..Node::default()
            })
        };
        let described = node.is_control() && node.value.is_none() && !raw.description.is_empty();
        let text = if described { aside(Role::Text, roles::shown_text(raw), depth + 1) } else { None };
        // Not a child: what lies inside a field does not count as text that the app shows.
        let error = if outline.raws.get(index + 1).is_none_or(|next| next.depth <= raw.depth) {
            aside(Role::Alert, &raw.error, depth)
        } else {
            None
        };
        nodes.push(node);
        nodes.extend(text.into_iter().chain(error));
    }
    nodes
}
