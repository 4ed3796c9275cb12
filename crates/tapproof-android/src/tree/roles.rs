//! What one node says by itself: its role, label, value and states.

use tapproof_screen::{Node, Role, States};

use super::raw::{Flags, Raw};

pub fn node(raw: &Raw) -> Node {
    let role = role(raw);
    let mut node = Node::new(role, "", raw.bounds, raw.depth);
    node.handle = raw.handle.cast_unsigned();
    node.id = Some(raw.id.clone()).filter(|id| !id.is_empty());
    for (flag, state) in [
        (Flags::CHECKED, States::CHECKED),
        (Flags::SELECTED, States::SELECTED),
        (Flags::FOCUSED, States::FOCUSED),
        (Flags::SCROLLABLE, States::SCROLLABLE),
        (Flags::PASSWORD, States::SECURE),
    ] {
        node.states.set(state, raw.is(flag));
    }
    node.states.set(States::DISABLED, !raw.is(Flags::ENABLED));
    node.states.set(States::CHECKABLE, raw.is(Flags::CHECKABLE) && !role.is_toggle());
    node.states.set(States::MULTILINE, role == Role::Textbox && raw.is(Flags::MULTILINE));

    let text = shown_text(raw);
    let names = match role {
        Role::Textbox | Role::Date => {
            let showing_hint = raw.is(Flags::SHOWING_HINT);
            node.states.set(States::MAYBE_HINT, raw.is(Flags::HINT_UNKNOWN) && !showing_hint);
            node.value = Some(if showing_hint { String::new() } else { raw.text.clone() });
            [&*raw.description, &raw.labelled_by, &raw.hint, if showing_hint { &raw.text } else { "" }]
        }
        Role::Select => {
            node.value = Some(text.to_owned());
            [&*raw.description, &raw.labelled_by, &raw.hint, &raw.tooltip]
        }
        Role::Slider | Role::Progress => {
            // Flutter and Compose before Android 11 have no range, only words.
            let words = Some(raw.state.clone()).filter(|state| role == Role::Slider && !state.is_empty());
            node.value =
                raw.range.filter(|[least, most, _]| most > least).map(|[.., now]| now.to_string()).or(words);
            [&*raw.description, &raw.labelled_by, text, &raw.tooltip]
        }
        _ if role.is_control() => [&*raw.description, text, &raw.labelled_by, &raw.tooltip],
        _ => [text, &raw.description, &raw.tooltip, ""],
    };
    node.label = names.into_iter().map(clean).find(|name| !name.is_empty()).unwrap_or_default();
    if let Some(name) = without_tab_position(&node.label) {
        (node.role, node.label) = (Role::Tab, name.to_owned());
    }
    if node.role == Role::Group && !node.label.is_empty() {
        node.role = Role::Text;
    }
    node
}

/// The text that a node other than a field shows.
pub fn shown_text(raw: &Raw) -> &str {
    if raw.is(Flags::PASSWORD) {
        return "";
    }
    if !raw.widget().starts_with("Switch") {
        return &raw.text;
    }
    // Before Android 11 a switch adds its state to its text, in capitals and in the user's language.
    let (name, last) = raw.text.rsplit_once(' ').unwrap_or(("", &raw.text));
    let states: &[&str] = if raw.is(Flags::CHECKED) { &["ON", "オン"] } else { &["OFF", "オフ"] };
    if states.contains(&last) { name } else { &raw.text }
}

fn role(raw: &Raw) -> Role {
    let widget = raw.widget();
    if raw.is(Flags::EDITABLE) || widget.ends_with("EditText") || widget.ends_with("AutoCompleteTextView") {
        return if raw.is(Flags::DATE) { Role::Date } else { Role::Textbox };
    }
    let named = named_role(&raw.chrome_role).or_else(|| named_role(&raw.role_description.to_lowercase()));
    named.unwrap_or(match widget {
        "Switch" | "SwitchCompat" | "SwitchMaterial" | "ToggleButton" => Role::Switch,
        "RadioButton" => Role::Radio,
        "CheckBox" => Role::Checkbox,
        "SeekBar" | "RatingBar" => Role::Slider,
        "ProgressBar" => Role::Progress,
        "Spinner" => Role::Select,
        "Tab" => Role::Tab,
        "MenuItem" => Role::Menuitem,
        "WebView" => Role::Webview,
        // Chrome, before the page's own tree has come.
        "FrameLayout" if raw.description == "Web View" => Role::Webview,
        "AlertDialog" | "Dialog" => Role::Dialog,
        "Button" | "ImageButton" => Role::Button,
        "RecyclerView" | "ListView" | "AbsListView" | "ExpandableListView" | "GridView" => Role::List,
        _ if widget.ends_with("ScrollView") => Role::List,
        _ if raw.is(Flags::CHECKABLE) => Role::Checkbox,
        // Flutter calls a row scrollable when it can be swiped aside.
        _ if raw.is(Flags::CLICKABLE) && (!raw.is(Flags::SCROLLABLE) || !raw.description.is_empty()) => {
            Role::Button
        }
        _ if raw.is(Flags::HEADING) => Role::Heading,
        _ if raw.is(Flags::COLLECTION) => Role::List,
        _ if raw.range.is_some() => Role::Progress,
        "ImageView" | "Image" => Role::Image,
        "Toolbar" => Role::Toolbar,
        _ => Role::Group,
    })
}

/// Chromium's own role, or the description that Compose and React Native give on an English device.
fn named_role(name: &str) -> Option<Role> {
    Some(match name {
        "link" => Role::Link,
        "tab" => Role::Tab,
        "switch" => Role::Switch,
        "heading" | "header" => Role::Heading,
        "alert" => Role::Alert,
        "menuItem" | "menu item" => Role::Menuitem,
        "comboBoxSelect" => Role::Select,
        "listItem" => Role::Item,
        "row" => Role::Row,
        _ => return None,
    })
}

/// Drops the glyphs of icon fonts, and the commas with which React Native joins them to the text.
pub fn clean(text: &str) -> String {
    let glyph = |c: char| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
    if !text.contains(glyph) {
        return text.trim().into();
    }
    let plain = text.replace(glyph, "");
    plain.split(", ").map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// Flutter marks a tab only by a last line such as "Tab 1 of 3".
fn without_tab_position(label: &str) -> Option<&str> {
    let (name, position) = label.rsplit_once("\nTab ")?;
    let (index, count) = position.split_once(" of ")?;
    (index.parse::<u16>().is_ok() && count.parse::<u16>().is_ok()).then_some(name)
}
