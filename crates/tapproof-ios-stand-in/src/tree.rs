//! The sample phone's screen as the runtime would give it: class names, wrappers that repeat labels, scroll
//! bars, shuffled traits, placeholders for values, lists that run under the bars, and covered screens.

use serde_json::{Value, json};
use tapproof_ios::wire::InfoRequest;
use tapproof_sample::{APP_ID, HEIGHT, WIDTH};
use tapproof_screen::{Keyboard, Node, Point, Rect, Role, Screen, States, Visibility};
use tonic::Status;

use crate::{Fault, SCALE, SPRINGBOARD_PID, State};

const SCREEN: Rect = Rect::new(0.0, 0.0, WIDTH, HEIGHT);

/// The topmost node at a point.
pub fn hit(screen: &Screen, at: Point) -> Option<&Node> {
    let parents = screen.parents();
    let clipped = |index: usize| {
        let mut above =
            std::iter::successors(parents[index], |&above| parents[above]).map(|at| &screen.nodes()[at]);
        above.any(|list| list.role == Role::List && !list.bounds.contains(at))
    };
    let under = |&(index, node): &(usize, &Node)| {
        node.visibility != Visibility::Behind && node.bounds.contains(at) && !clipped(index)
    };
    screen.nodes().iter().enumerate().rfind(under).map(|(_, node)| node)
}

fn view(kind: &str, Rect { x, y, width, height }: Rect, traits: &[&str], children: Vec<Value>) -> Value {
    let mut traits = [traits, &["Scrollable"]].concat();
    fastrand::shuffle(&mut traits);
    let mut view = json!({
        "type": kind, "frame": {"x": x, "y": y, "width": width, "height": height}, "traits": traits,
        "label": null, "value": null, "identifier": null, "enabled": null, "subrole": null, "title": null,
        "role_description": null, "help": null, "custom_actions": [], "content_required": false,
    });
    view["children"] = Value::Array(children);
    view
}

/// Views of one frame, each inside the one before.
fn nest(kinds: &[&str], frame: Rect, children: Vec<Value>) -> Value {
    kinds.iter().rfold(children, |inner, kind| vec![view(kind, frame, &[], inner)]).remove(0)
}

fn named(mut view: Value, label: &str, id: Option<&str>) -> Value {
    (view["label"], view["identifier"]) = (Some(label).filter(|label| !label.is_empty()).into(), id.into());
    view
}

fn placeholder(field: &Node) -> String {
    format!("Your {}", field.label.to_lowercase())
}

impl State {
    pub(crate) fn read(&self, request: &InfoRequest) -> Result<String, Status> {
        let flat = request.backend <= 1;
        if !flat && self.has(Fault::NoReader) {
            let missing = "The SimulatorFrameworkBridge guest binary was not found in the companion Resources directory";
            return Err(Status::internal(missing));
        }
        let screen = self.phone.screen();
        // A permission prompt is SpringBoard's, and replaces the app's tree.
        let prompt = screen.nodes().iter().any(|node| node.label == "Don't allow");
        let pid = self.pid.filter(|_| screen.app.as_deref() == Some(APP_ID) && !prompt);
        let mut root = match (&self.canned_tree, request.point) {
            (Some(tree), None) => return Ok(tree.clone()),
            (_, Some(at)) => {
                let found = hit(&screen, Point::new(at.x, at.y)).filter(|_| self.canned_tree.is_none());
                let node =
                    found.ok_or_else(|| Status::internal("No translation object returned for simulator."))?;
                let mut element = self.element(node, Vec::new());
                if flat && node.role == Role::Textbox && !self.has(Fault::HidesPlaceholders) {
                    element["placeholder"] = placeholder(node).into();
                }
                element
            }
            (None, None) => {
                let root = if flat { self.flat(&screen) } else { self.windows(&screen, prompt) };
                named(root, if pid.is_some() { "Pocket" } else { " " }, None)
            }
        };
        root["pid"] = pid.unwrap_or(SPRINGBOARD_PID).into();
        if request.format != 2 || self.has(Fault::OldRuntime) {
            return Ok(json!([root]).to_string());
        }
        let display = json!({"rotation": 0, "scale": SCALE});
        let mut document = json!({
            "backend": if flat { "ax" } else { "axbridge-exclusive" }, "modal": null, "truncated": false,
            "screen": {"width": WIDTH, "height": HEIGHT, "coordinate_space": "screen", "display": display},
        });
        document["elements"] = Value::Array(vec![root]);
        Ok(document.to_string())
    }

    fn flat(&self, screen: &Screen) -> Value {
        let listed = |node: &&Node| {
            node.visibility != Visibility::Behind
                && node.role != Role::Tab
                && (node.is_control() || !node.label.is_empty())
        };
        view(
            "Application",
            SCREEN,
            &[],
            screen.nodes().iter().filter(listed).map(|node| self.element(node, vec![])).collect(),
        )
    }

    fn windows(&self, screen: &Screen, prompt: bool) -> Value {
        let [mut page, mut tabs, mut floating, mut alert, mut keys] = [const { Vec::new() }; 5];
        for (index, node) in screen.nodes().iter().enumerate().filter(|(_, node)| node.depth == 0) {
            let layer = match node.role {
                _ if node.is(States::KEYBOARD) => &mut keys,
                Role::Dialog => &mut alert,
                Role::Alert => &mut floating,
                Role::Toolbar if node.bounds.y > 0.0 => &mut tabs,
                _ => &mut page,
            };
            layer.push(self.subtree(screen, index));
        }
        let page =
            nest(&["UIViewControllerWrapperView", "HostingView", "UILayoutContainerView"], SCREEN, page);
        let tabs = nest(&["UIKit._UITabBarContainerView"], SCREEN, tabs);
        let content = [vec![nest(&["UILayoutContainerView"], SCREEN, vec![page, tabs])], floating].concat();
        let app = nest(&["UITransitionView", "UIDropShadowView", "_UIHostingView"], SCREEN, content);
        let mut layers = if prompt { Vec::new() } else { vec![app] };
        if !alert.is_empty() {
            alert.insert(0, nest(&["UIView"], SCREEN, Vec::new()));
            layers.push(nest(&["UITransitionView"], SCREEN, alert));
        }
        let hidden = screen.keyboard == Keyboard::Hidden || self.has(Fault::MisplacesKeyboard);
        if hidden && screen.focused().is_some() {
            let key = named(
                view("Key", Rect::new(5.0, HEIGHT + 85.0, 39.0, 54.0), &["KeyboardKey"], vec![]),
                "q",
                None,
            );
            keys = vec![nest(
                &["UIInputSetHostView", "Keyboard"],
                Rect::new(0.0, HEIGHT, WIDTH, 250.0),
                vec![key],
            )];
        }
        let keyboard = nest(&["Application", "UIInputSetContainerView"], SCREEN, keys);
        view("Other", SCREEN, &[], vec![nest(&["Application"], SCREEN, layers), keyboard])
    }

    fn subtree(&self, screen: &Screen, index: usize) -> Value {
        let (node, below) = (&screen.nodes()[index], screen.subtree(index));
        let direct = below.filter(|&child| screen.nodes()[child].depth == node.depth + 1);
        let mut children: Vec<Value> = direct.map(|child| self.subtree(screen, child)).collect();
        let (mut frame, id) = (node.bounds, node.id.as_deref());
        let part = |kind, label: &str, id| {
            named(view(kind, Rect { width: 20.0, ..node.bounds }, &[kind], vec![]), label, id)
        };
        match node.role {
            Role::List => {
                let has_tabs = screen.nodes().iter().any(|node| node.role == Role::Tab);
                let under = has_tabs || screen.keyboard == Keyboard::Shown;
                frame = Rect { height: if under { HEIGHT } else { frame.bottom() }, ..SCREEN };
                let mut bar = view(
                    "_UIScrollViewScrollIndicator",
                    Rect { width: 30.0, ..frame },
                    &["Adjustable"],
                    vec![],
                );
                bar["value"] = format!("{}%", fastrand::u8(..100)).into();
                children.push(named(bar, "Vertical scroll bar, 2 pages", None));
            }
            Role::Toolbar if frame.y == 0.0 => (frame.y, frame.height) = (46.0, frame.height - 46.0),
            Role::Group if node.is(States::KEYBOARD) => {
                let padding =
                    view("Key", Rect { width: 0.0, height: 0.0, ..frame }, &["KeyboardKey"], vec![]);
                children.insert(0, named(padding, "Padding-Left", None));
                children = vec![nest(&["Keyboard", "UIKeyboardImpl"], frame, children)];
            }
            Role::Tab => children.push(part("Image", "play", None)),
            Role::Button | Role::Switch if node.is_app() => {
                children.push(part("StaticText", &node.label, None));
            }
            _ => {}
        }
        let element = self.element(&Node { bounds: frame, ..node.clone() }, children);
        if node.role == Role::Button && node.is_app() && node.bounds.y < 100.0 && frame.height < 44.0 {
            return named(
                nest(&["UIKitBarItemHost", "SwiftUI.AccessibilityNode"], frame, vec![element]),
                &node.label,
                id,
            );
        }
        element
    }

    fn element(&self, node: &Node, children: Vec<Value>) -> Value {
        let (kind, role_traits): (_, &[&str]) = match node.role {
            Role::Button if node.is(States::KEYBOARD) => ("Key", &["KeyboardKey", "PlaysSound"]),
            Role::Group => ("UIInputSetHostView", &[]),
            Role::Button if node.id.as_deref() == Some("back") => ("Button", &["Button", "BackButton"]),
            Role::Button | Role::Option => ("Button", &["Button"]),
            Role::Textbox if node.is(States::SECURE) => {
                ("SecureTextField", &["TextEntry", "SecureTextField"])
            }
            Role::Textbox if node.is(States::MULTILINE) => ("TextView", &["TextEntry", "TextArea"]),
            Role::Textbox => ("TextField", &["TextEntry", "TextOperationsAvailable"]),
            Role::Heading => ("StaticText", &["Header"]),
            Role::Link => ("Link", &["Link"]),
            Role::Tab => ("Button", &["Button", "TabButton"]),
            Role::Switch => ("Switch", &["Button", "Toggle"]),
            Role::Checkbox => ("Toggle", &["Button", "Toggle"]),
            Role::Slider => ("Slider", &["Adjustable"]),
            Role::Select => ("PickerWheel", &["Adjustable"]),
            Role::Date => ("DatePicker", &[]),
            Role::Progress => ("ActivityIndicator", &[]),
            Role::List => ("CollectionView", &[]),
            Role::Item => ("Cell", &[]),
            Role::Toolbar if node.bounds.y < 100.0 => ("NavigationBar", &[]),
            Role::Toolbar => ("TabBar", &[]),
            Role::Dialog => ("Group", &["Alert"]),
            _ => ("StaticText", &["StaticText"]),
        };
        let states = [
            (States::DISABLED, "NotEnabled"),
            (States::SELECTED, "Selected"),
            (States::FOCUSED, "IsEditing"),
        ];
        let held = states.into_iter().filter(|(state, _)| node.is(*state)).map(|(_, name)| name);
        let traits: Vec<_> = role_traits.iter().copied().chain(held).collect();
        let label = if kind == "TabBar" { "Tab Bar" } else { &node.label };
        let mut element = named(view(kind, node.bounds, &traits, children), label, node.id.as_deref());
        let text = node
            .id
            .as_deref()
            .map_or_else(|| node.value.clone().unwrap_or_default(), |id| self.phone.value(id));
        element["value"] = match kind {
            "TextField" | "SecureTextField" if text.is_empty() => placeholder(node).into(),
            "SecureTextField" => "•".repeat(text.chars().count()).into(),
            "TextField" | "TextView" | "PickerWheel" | "DatePicker" if !text.is_empty() => text.into(),
            "Slider" => format!("{text}%").into(),
            "Switch" => u8::from(node.is(States::CHECKED)).to_string().into(),
            "Toggle" => if node.is(States::CHECKED) { "Checked" } else { "Unchecked" }.into(),
            "ActivityIndicator" => "1".into(),
            _ => Value::Null,
        };
        element
    }
}
