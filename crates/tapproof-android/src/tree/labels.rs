//! Makes one labelled control out of the several nodes that toolkits build it from.

use tapproof_screen::{Rect, Role, States, Visibility};

use super::{outline::Outline, raw::Flags};

/// Past this a container's label stops growing; the rest of its text is listed on its own.
const LONGEST_JOINED: usize = 160;

pub fn refine(outline: &mut Outline<'_>) {
    restore_selected_siblings(outline);
    // Children first, so that a container sees what has become of them.
    for index in outline.all().rev() {
        if outline.dropped[index] {
            continue;
        }
        if outline.nodes[index].role.is_control() {
            take_role_from_below(outline, index);
            if is_backdrop(outline, index) {
                let node = &mut outline.nodes[index];
                node.role = if node.label.is_empty() { Role::Group } else { Role::Text };
            } else {
                take_text_from_below(outline, index);
            }
        }
        let in_list = outline.parents[index].is_some_and(|list| {
            outline.nodes[list].role == Role::List && !outline.raws[list].widget().ends_with("ScrollView")
        });
        if in_list && outline.nodes[index].role == Role::Group {
            outline.nodes[index].role = Role::Item;
        }
    }
    for index in outline.all() {
        let node = &outline.nodes[index];
        let takes_value = node.role.is_toggle()
            || matches!(node.role, Role::Textbox | Role::Date | Role::Slider | Role::Select);
        if takes_value
            && node.label.is_empty()
            && let Some(caption) = caption(outline, index)
        {
            outline.nodes[index].label = caption;
        }
    }
}

/// Compose and Material make the selected one of several tabs unclickable.
fn restore_selected_siblings(outline: &mut Outline<'_>) {
    for parent in outline.all() {
        let is_button = |&child: &usize| matches!(outline.nodes[child].role, Role::Button | Role::Tab);
        let Some(sibling) = outline.children(parent).find(is_button) else { continue };
        let selected = outline.children(parent).find(|&child| {
            outline.raws[child].is(Flags::SELECTED)
                && outline.raws[child].class == outline.raws[sibling].class
                && !outline.nodes[child].role.is_control()
        });
        if let Some(selected) = selected {
            outline.nodes[selected].role = outline.nodes[sibling].role;
        }
    }
}

/// What lies below a node, apart from other controls and what lies below those.
fn own_parts(outline: &Outline<'_>, index: usize) -> (Vec<usize>, Vec<usize>) {
    let (mut parts, mut controls) = (Vec::new(), Vec::new());
    let mut below = outline.descendants(index);
    while let Some(at) = below.next() {
        if outline.dropped[at] {
            continue;
        }
        if outline.nodes[at].role.is_control() {
            controls.push(at);
            below.start = outline.descendants(at).end;
        } else {
            parts.push(at);
        }
    }
    (parts, controls)
}

/// Compose puts the role on an empty child that takes no taps. A row of Settings holds its switch likewise.
fn take_role_from_below(outline: &mut Outline<'_>, index: usize) {
    let passive = |&at: &usize| {
        let role = outline.nodes[at].role;
        let bare = outline.nodes[at].label.is_empty() && outline.descendants(at).is_empty();
        !outline.raws[at].is(Flags::CLICKABLE)
            && (role.is_toggle() || bare && matches!(role, Role::Button | Role::Tab | Role::Select))
    };
    let passives: Vec<usize> = own_parts(outline, index).1.into_iter().filter(passive).collect();
    let [inner] = passives[..] else { return };
    if !matches!(outline.nodes[index].role, Role::Button | Role::Checkbox) {
        return;
    }
    let role = std::mem::take(&mut outline.nodes[inner].role);
    let checked = outline.nodes[inner].states & States::CHECKED;
    outline.nodes[inner].states -= States::CHECKED;
    if !outline.nodes[inner].label.is_empty() {
        outline.nodes[inner].role = Role::Text;
    }
    if role != Role::Button {
        outline.nodes[index].role = role;
        outline.nodes[index].states |= checked;
    }
}

/// A container that is clickable only to swallow taps, or that merely wraps one control.
fn is_backdrop(outline: &Outline<'_>, index: usize) -> bool {
    let node = &outline.nodes[index];
    if node.role != Role::Button || outline.raws[index].widget().ends_with("Button") {
        return false;
    }
    match own_parts(outline, index).1[..] {
        [] => false,
        [only] if node.label.is_empty() && outline.nodes[only].bounds.area() >= node.bounds.area() * 0.75 => {
            true
        }
        _ => node.bounds.area() >= outline.bounds.area() * 0.6,
    }
}

fn take_text_from_below(outline: &mut Outline<'_>, index: usize) {
    let parts = own_parts(outline, index).0;
    let mut texts: Vec<&str> =
        parts.iter().map(|&at| &*outline.nodes[at].label).filter(|t| !t.is_empty()).collect();
    texts.dedup();
    let Some(&first) = texts.first() else { return };
    let node = &outline.nodes[index];
    if node.role == Role::Select && node.value.as_deref().is_none_or(str::is_empty) {
        outline.nodes[index].value = Some(first.to_owned());
        // It is the select's value now, and would be listed twice.
        if let Some(&shown) = parts.iter().find(|&&at| !outline.nodes[at].label.is_empty()) {
            outline.nodes[shown].label.clear();
        }
    } else if node.label.is_empty() {
        let mut label = first.to_owned();
        // What follows the name of a toggle or a field is its summary or placeholder, which comes and goes.
        if !node.role.is_toggle() && node.role != Role::Textbox {
            for text in &texts[1..] {
                if label.len() + text.len() > LONGEST_JOINED {
                    break;
                }
                label.extend([", ", text]);
            }
        }
        outline.nodes[index].label = label;
    }
}

/// The text that a person would read as the name of a control that has none: the first on its line, else the
/// one right above it.
fn caption(outline: &Outline<'_>, index: usize) -> Option<String> {
    const REACH: usize = 12;
    let control = outline.nodes[index].bounds;
    let texts = || {
        let earlier = (index.saturating_sub(REACH)..index).rev();
        let in_control = |at: usize| {
            outline.ancestors(at).any(|above| {
                outline.nodes[above].role.is_control() && !outline.descendants(above).contains(&index)
            })
        };
        let earlier = earlier.filter(move |&at| {
            !outline.dropped[at] && !outline.descendants(at).contains(&index) && !in_control(at)
        });
        earlier
            .map(|at| &outline.nodes[at])
            .take_while(|node| !node.role.is_control() || node.role == Role::Button)
            .filter(|node| {
                node.role == Role::Text && node.visibility != Visibility::Offscreen && !node.label.is_empty()
            })
    };
    let beside = |text: Rect| {
        text.right() <= control.x + 1.0 && (control.y..control.bottom()).contains(&text.center().y)
    };
    let above = |text: Rect| {
        (-1.0..text.height * 1.25).contains(&(control.y - text.bottom()))
            && (text.x - control.x).abs() <= text.height
    };
    let found =
        texts().filter(|text| beside(text.bounds)).last().or_else(|| texts().find(|text| above(text.bounds)));
    found.map(|text| text.label.clone()).filter(|label| label.chars().count() <= 60)
}
