//! One element's role, states and value in tapproof's vocabulary. Traits come first, since a type may be
//! any class name.

use tapproof_screen::{Node, Role, States};

use crate::document::Element;

pub fn node(element: &Element, depth: u16) -> Node {
    let role = role(element);
    let mut node = Node::new(role, plain(&element.label), element.frame, depth);
    // SwiftUI gives some bars a mangled class name as their identifier.
    node.id = Some(element.identifier.clone()).filter(|id| !id.is_empty() && !id.starts_with("_Tt"));
    let kind = element.kind.as_str();
    for (state, holds) in [
        (States::DISABLED, element.enabled == Some(false) || element.has("NotEnabled")),
        (States::SELECTED, element.has("Selected")),
        (States::FOCUSED, element.has("IsEditing")),
        (States::SECURE, is_secure(element)),
        (States::MULTILINE, element.has("TextArea") || matches!(kind, "TextView" | "TextArea")),
        (States::READONLY, role == Role::Textbox && element.has("ReadOnly")),
        (
            States::SCROLLABLE,
            matches!(kind, "ScrollView" | "ScrollArea" | "Table" | "CollectionView" | "WebView"),
        ),
        (States::CLICKABLE, kind == "Cell" && !element.label.is_empty()),
        (States::KEYBOARD, element.is_key() || matches!(kind, "Keyboard" | "UIInputSetHostView")),
        (States::SYSTEM, element.has("StatusBarElement") || kind == "StatusBar"),
    ] {
        node.states.set(state, holds);
    }
    let value = element.value_text();
    node.value = match role {
        // An empty secure field shows its placeholder, and a filled one a bullet a character.
        Role::Textbox if node.is(States::SECURE) => {
            Some(value).filter(|value| value.chars().all(|c| c == '•'))
        }
        // Safari's address begins with a left-to-right mark that nobody typed.
        Role::Textbox => Some(value.strip_prefix('\u{200e}').unwrap_or(&value).into()),
        Role::Slider | Role::Progress if kind != "ActivityIndicator" => {
            Some(percent(element).unwrap_or(value))
        }
        Role::Progress | Role::Tab => None,
        _ if role.is_toggle() => toggle(&mut node, value),
        _ => Some(plain(&value)).filter(|value| !value.is_empty() && *value != node.label),
    };
    node
}

fn is_secure(element: &Element) -> bool {
    element.has("SecureTextField")
        || element.kind == "SecureTextField"
        || element.subrole == "AXSecureTextField"
}

fn role(element: &Element) -> Role {
    match element.kind.as_str() {
        _ if element.has("TextEntry") || is_secure(element) => Role::Textbox,
        // One that cannot be edited lacks the trait `TextEntry`, and only shows text.
        "TextView" | "TextArea" if element.has("StaticText") => Role::Text,
        "TextField" | "SearchField" | "TextView" | "TextArea" => Role::Textbox,
        _ if element.has("TabButton") => Role::Tab,
        _ if element.has("Toggle") || element.subrole == "AXSwitch" => Role::Switch,
        _ if element.has("Alert") => Role::Dialog,
        "Switch" | "Toggle" => Role::Switch,
        "CheckBox" => Role::Checkbox,
        "RadioButton" => Role::Radio,
        "Tab" | "TabButton" => Role::Tab,
        "Slider" => Role::Slider,
        "PickerWheel" => Role::Select,
        "DatePicker" => Role::Date,
        "MenuItem" => Role::Menuitem,
        "Link" => Role::Link,
        "Button" | "Icon" | "Key" | "PopUpButton" => Role::Button,
        _ if element.has("Link") => Role::Link,
        _ if element.has("Button") => Role::Button,
        _ if element.has("Header") => Role::Heading,
        "Heading" => Role::Heading,
        "StaticText" => Role::Text,
        "Image" => Role::Image,
        "Alert" | "Sheet" | "Dialog" | "Popover" => Role::Dialog,
        "Table" | "CollectionView" => Role::List,
        "Cell" => Role::Item,
        "Menu" => Role::Menu,
        "ProgressIndicator" | "ActivityIndicator" => Role::Progress,
        "NavigationBar" | "TabBar" | "Toolbar" => Role::Toolbar,
        "WebView" | "WebArea" => Role::Webview,
        _ if element.has("StaticText") => Role::Text,
        _ if element.has("Image") => Role::Image,
        _ => Role::Group,
    }
}

/// Without the marks that stand for pictures and for the direction of writing.
fn plain(text: &str) -> String {
    text.replace(['\u{fffc}', '\u{200e}', '\u{200f}'], "").trim().into()
}

/// A position from 0 to 100, which iOS gives as a fraction or as text such as `25%`.
pub fn percent(element: &Element) -> Option<String> {
    let percent = match element.value.as_f64() {
        Some(fraction) => (0.0..=1.0).contains(&fraction).then_some(fraction * 100.0)?,
        None => element.value.as_str()?.strip_suffix('%')?.trim().parse().ok()?,
    };
    Some(format!("{percent:.0}"))
}

/// Sets the state, and gives back a value that the app has worded in a way that we do not know.
fn toggle(node: &mut Node, value: String) -> Option<String> {
    let (checked, value) = match value.to_lowercase().as_str() {
        "1" | "on" | "true" | "checked" | "selected" => (true, None),
        "0" | "off" | "false" | "unchecked" | "not checked" | "not selected" => (false, None),
        "" => (node.is(States::SELECTED), None),
        // Its state is unknown, and `--unchecked` must not hold by default.
        _ => {
            node.role = Role::Button;
            (false, Some(value))
        }
    };
    node.states.set(States::CHECKED, checked);
    value
}
