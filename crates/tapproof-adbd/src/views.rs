//! The sample phone's screen as Android's Views would report it, with their habits: a hint stands as an empty
//! field's text, a button's text is a child, and a dialog hides the window behind it.

use std::fmt::Write;

use serde_json::{Value, json};
use tapproof_screen::{Node, Rect, Role, States, Visibility};

use crate::{Fault, device::Shared};

/// In the order of the helper's bits.
const FLAGS: [&str; 16] = [
    "checkable",
    "checked",
    "clickable",
    "long-clickable",
    "enabled",
    "focused",
    "scrollable",
    "password",
    "selected",
    "visible",
    "editable",
    "showing-hint",
    "heading",
    "collection",
    "date",
    "multiline",
];
/// How many of them `uiautomator dump` prints.
const DUMPED: usize = 9;

#[derive(Clone, Default)]
pub struct View {
    pub depth: u16,
    pub class: &'static str,
    pub id: String,
    pub text: String,
    pub description: String,
    pub hint: String,
    pub bounds: Rect,
    pub progress: Option<f32>,
    pub flags: Vec<&'static str>,
}

pub struct Window {
    pub package: String,
    pub keyboard: bool,
    /// The first is the root.
    pub views: Vec<View>,
}

fn view(class: &'static str, depth: u16, bounds: Rect) -> View {
    View { class, depth, bounds, flags: vec!["enabled", "visible"], ..View::default() }
}

/// Topmost first, so the last one is the app's.
pub fn windows(device: &Shared) -> Vec<Window> {
    let screen = device.phone.screen();
    let whole = screen.viewport.rect();
    if device.has(&Fault::Locked) {
        let prompt = View { text: "Enter your PIN".into(), ..view("android.widget.TextView", 1, whole) };
        let views = vec![view("android.widget.FrameLayout", 0, whole), prompt];
        return vec![Window { package: "com.android.systemui".into(), keyboard: false, views }];
    }
    let front = || screen.nodes().iter().filter(|node| node.visibility != Visibility::Behind);
    let window = |package: String, keyboard: bool| {
        let nodes = || front().filter(|node| node.is(States::KEYBOARD) == keyboard);
        let first = nodes().next()?;
        let bounds = if keyboard || first.role == Role::Dialog { first.bounds } else { whole };
        let mut views = vec![view("android.widget.FrameLayout", 0, bounds)];
        let mut clip = bounds;
        for node in nodes() {
            if node.depth == 0 {
                clip = if node.role == Role::List { node.bounds } else { bounds };
            }
            views.extend(views_of(node, &package, clip));
        }
        Some(Window { package, keyboard, views })
    };
    let app = window(screen.app.clone().unwrap_or_default(), false);
    window("com.android.inputmethod.latin".into(), true).into_iter().chain(app).collect()
}

/// The app's window, as `uiautomator dump` writes it.
pub fn dump(device: &Shared) -> String {
    windows(device).last().expect("the app's window").xml(device)
}

fn views_of(node: &Node, package: &str, clip: Rect) -> Vec<View> {
    let class = match node.role {
        Role::Textbox | Role::Date => "android.widget.EditText",
        Role::Text | Role::Heading | Role::Alert | Role::Link => "android.widget.TextView",
        Role::Switch => "android.widget.Switch",
        Role::Checkbox => "android.widget.CheckBox",
        Role::Slider => "android.widget.SeekBar",
        Role::Select => "android.widget.Spinner",
        Role::Progress => "android.widget.ProgressBar",
        Role::Tab => "androidx.appcompat.app.ActionBar$Tab",
        Role::List => "android.widget.ScrollView",
        _ => "android.widget.LinearLayout",
    };
    // Android clips each edge by itself.
    let (x, y) = (node.bounds.x.max(clip.x), node.bounds.y.max(clip.y));
    let bounds = Rect::new(
        x,
        y,
        node.bounds.right().min(clip.right()) - x,
        node.bounds.bottom().min(clip.bottom()) - y,
    );
    let value = node.value.clone().unwrap_or_default();
    let editable = matches!(node.role, Role::Textbox | Role::Date);
    let empty = value.is_empty() && !node.is(States::FILLED);
    let set = [
        node.role.is_toggle(),
        node.is(States::CHECKED),
        node.is_control() && node.role != Role::Slider,
        false,
        !node.is(States::DISABLED),
        node.is(States::FOCUSED),
        node.is(States::SCROLLABLE),
        node.is(States::SECURE),
        node.is(States::SELECTED),
        !bounds.is_empty(),
        editable,
        editable && empty,
        node.role == Role::Heading,
        false,
        node.role == Role::Date,
        node.is(States::MULTILINE),
    ];
    let mut own = view(class, node.depth + 1, bounds);
    own.flags = FLAGS.into_iter().zip(set).filter_map(|(flag, set)| set.then_some(flag)).collect();
    own.id = node.id.as_ref().map_or_default(|id| format!("{package}:id/{id}"));
    let label = node.label.clone();
    let mut inside = None;
    match node.role {
        _ if editable => {
            own.text = if empty {
                label.clone()
            } else if node.is(States::SECURE) {
                "••••••".into()
            } else {
                value
            };
            own.hint = label;
        }
        Role::Slider => (own.description, own.progress) = (label, value.parse().ok()),
        Role::Select => (own.description, inside) = (label, Some(value)),
        Role::Progress => own.description = label,
        Role::Button | Role::Option | Role::Tab => inside = Some(label),
        _ => own.text = label,
    }
    let child = inside.map(|text| {
        let flags = own.flags.iter().copied().filter(|flag| ["enabled", "visible"].contains(flag)).collect();
        View { text, flags, ..view("android.widget.TextView", own.depth + 1, bounds) }
    });
    [own].into_iter().chain(child).collect()
}

pub fn edges(rect: Rect) -> [i32; 4] {
    [rect.x, rect.y, rect.right(), rect.bottom()].map(|edge| edge.round() as i32)
}

impl Window {
    /// As the helper writes it. A handle is the view's position in the window.
    pub fn json(&self, keyboard: Option<Rect>) -> Value {
        let node = |(index, view): (usize, &View)| {
            // Android calls a view invisible when the keyboard covers all of it.
            let covered = !self.keyboard && keyboard.is_some_and(|keyboard| view.bounds.y >= keyboard.y);
            let has = |flag: &&str| view.flags.contains(flag) && !(covered && *flag == "visible");
            let flags: u32 =
                FLAGS.iter().enumerate().filter(|(_, flag)| has(flag)).map(|(bit, _)| 1 << bit).sum();
            let mut node = json!({
                "depth": view.depth, "handle": index + usize::from(self.keyboard) * 1_000_000, "bounds": edges(view.bounds),
                "flags": flags, "class": view.class,
            });
            for (name, text) in [
                ("id", &view.id),
                ("text", &view.text),
                ("description", &view.description),
                ("hint", &view.hint),
            ] {
                if !text.is_empty() {
                    node[name] = text.as_str().into();
                }
            }
            if let Some(progress) = view.progress {
                node["range"] = json!([0.0, 100.0, progress]);
            }
            node
        };
        json!({
            "kind": 1 + u8::from(self.keyboard), "active": !self.keyboard, "package": self.package,
            "bounds": edges(self.views[0].bounds), "nodes": self.views.iter().enumerate().map(node).collect::<Vec<_>>(),
        })
    }

    /// Without the views that are not visible.
    fn xml(&self, device: &Shared) -> String {
        let (rotation, hints) =
            (u8::from(device.has(&Fault::ScaledAndTurned)), !device.has(&Fault::HintlessDump));
        let escape = |text: &str| -> String {
            let special = |c: char| "&<>\"\n".contains(c) || c > '\u{ffff}';
            text.chars().map(|c| if special(c) { format!("&#{};", u32::from(c)) } else { c.into() }).collect()
        };
        let mut xml = format!(
            "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"{rotation}\">"
        );
        let mut open = 0;
        for view in self.views.iter().filter(|view| view.flags.contains(&"visible")) {
            xml += &"</node>".repeat(open - usize::from(view.depth));
            open = usize::from(view.depth) + 1;
            let [text, id, description, hint] =
                [&view.text, &view.id, &view.description, &view.hint].map(|text| escape(text));
            let _ = write!(
                xml,
                "<node index=\"0\" text=\"{text}\" resource-id=\"{id}\" class=\"{}\" package=\"{}\" content-desc=\"{description}\"",
                view.class, self.package
            );
            for flag in &FLAGS[..DUMPED] {
                let _ = write!(xml, " {flag}=\"{}\"", view.flags.contains(flag));
            }
            let [left, top, right, bottom] = edges(view.bounds);
            let newer = if hints { format!(" drawing-order=\"0\" hint=\"{hint}\"") } else { String::new() };
            let _ = write!(xml, " bounds=\"[{left},{top}][{right},{bottom}]\"{newer}>");
        }
        xml + &"</node>".repeat(open) + "</hierarchy>"
    }
}
