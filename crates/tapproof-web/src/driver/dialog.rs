//! `alert`, `confirm`, `prompt` and the question before leaving. They are the browser's, not the page's, and
//! a headless browser draws none, so the driver lays them out itself.

use serde_json::json;
use tapproof_protocol::{Code, Deadline, Image, ImageFormat, Key, Result};
use tapproof_screen::{Motion, Node, Rect, Role, Screen, States, Visibility};
use tapproof_surface::{Input, TouchPhase};

use crate::browser::{
    Browser, picture,
    tab::{Dialog, VIEWPORT},
};

const BOX: Rect = Rect::new(25.0, 290.0, 340.0, 250.0);
const MESSAGE: Rect = Rect::new(45.0, 310.0, 300.0, 110.0);
const ANSWER: Rect = Rect::new(45.0, 428.0, 300.0, 40.0);
const CANCEL: Rect = Rect::new(145.0, 480.0, 95.0, 44.0);
const ACCEPT: Rect = Rect::new(250.0, 480.0, 95.0, 44.0);

/// Draws each of the nodes that it is given as a box with its text.
const DRAW: &str = "nodes => {
    document.head.innerHTML = '<meta name=viewport content=width=device-width>';
    document.body.style.cssText = 'background: #777; font: 16px sans-serif; white-space: pre-wrap';
    for (const { role, label, value, bounds: { x, y, width, height } } of nodes) {
        const part = document.body.appendChild(document.createElement(role === 'button' ? 'button' : 'div'));
        part.textContent = role === 'textbox' ? value : label ?? '';
        part.style.cssText = `position: fixed; overflow: hidden; background: white; border-radius: 8px;
            left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
        if (role === 'textbox') part.style.outline = '1px solid #777';
    }
}";

fn nodes(dialog: &Dialog) -> Vec<Node> {
    let (message, accept) = match dialog.kind.as_str() {
        "beforeunload" => ("Leave this page? Changes that you made may not be saved.", "Leave"),
        _ => (dialog.message.as_str(), "OK"),
    };
    let mut nodes = vec![Node::new(Role::Dialog, "", BOX, 0), Node::new(Role::Text, message, MESSAGE, 1)];
    if dialog.kind == "prompt" {
        let field = Node::new(Role::Textbox, message, ANSWER, 1);
        nodes.push(Node { value: Some(dialog.answer.clone()), states: States::FOCUSED, ..field });
    }
    if dialog.kind != "alert" {
        nodes.push(Node::new(Role::Button, "Cancel", CANCEL, 1));
    }
    nodes.push(Node::new(Role::Button, accept, ACCEPT, 1));
    for (node, part) in nodes.iter_mut().zip(1..) {
        node.handle = u64::from(dialog.serial) << 32 | part;
    }
    nodes
}

/// The dialog in front of the page as it was last read; a page cannot be read while it waits for its answer.
pub fn screen(dialog: &Dialog, page: Option<&Screen>) -> Screen {
    let behind = |node: &Node| Node {
        visibility: Visibility::Behind,
        states: node.states - States::FOCUSED,
        ..node.clone()
    };
    let behind = page.into_iter().flat_map(Screen::nodes).map(behind);
    let mut screen = Screen::new(behind.chain(nodes(dialog)).collect(), VIEWPORT);
    screen.app = page.and_then(|page| page.app.clone());
    screen.location = page.and_then(|page| page.location.clone());
    screen.motion = Motion::Still;
    screen.stable_handles = true;
    // The page may have changed between that read and the dialog.
    screen.partial = true;
    screen
}

pub fn operate(browser: &Browser, dialog: &Dialog, input: &Input<'_>) -> Result<()> {
    let write = |answer: String| {
        browser.front(|tab| tab.dialog.iter_mut().for_each(|dialog| dialog.answer.clone_from(&answer)))
    };
    let accept = match *input {
        Input::Tap(at) | Input::DoubleTap(at) | Input::Touch(TouchPhase::Up, at) if ACCEPT.contains(at) => {
            true
        }
        Input::Tap(at) | Input::DoubleTap(at) | Input::Touch(TouchPhase::Up, at)
            if CANCEL.contains(at) && dialog.kind != "alert" =>
        {
            false
        }
        Input::Key(Key::Enter) => true,
        Input::Key(Key::Escape | Key::Back) => false,
        Input::SetText { node, text, .. } if node.bounds == ANSWER => return write(text.into()),
        Input::Type(text) if dialog.kind == "prompt" => return write(format!("{}{text}", dialog.answer)),
        Input::SetText { .. } | Input::SetValue { .. } => {
            return Err(Code::NotEditable.error("the page has opened a dialog, which must be answered first"));
        }
        _ => return Ok(()),
    };
    let answer = json!({ "accept": accept, "promptText": dialog.answer });
    browser.front(|tab| {
        tab.dialog = None;
        browser.wire.outbox.post(&tab.session, "Page.handleJavaScriptDialog", &answer);
    })
}

/// The page's own process is held up, so the dialog is drawn in a tab of its own.
pub fn picture(browser: &Browser, dialog: &Dialog, deadline: Deadline) -> Result<Image> {
    let storage = browser.empty_storage(deadline)?;
    let draw = || {
        // It draws by itself, since a frame of the page may be out until the dialog closes.
        let (_, session) = browser.open_tab(&storage, json!({}), deadline)?;
        let expression = format!("({DRAW})({})", json!(nodes(dialog)));
        browser.wire.call(&session, "Runtime.evaluate", &json!({ "expression": expression }), deadline)?;
        Ok(picture::take(&browser.wire, &session, ImageFormat::Png, deadline)?)
    };
    let image = draw();
    browser.drop_storage(&storage, deadline);
    image
}
