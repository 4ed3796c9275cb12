//! Selectors, conditions and differences, on screens written as indented text.

mod conditions;
mod differences;
mod selectors;

use clap::{Args, Command, FromArgMatches};
use tapproof_screen::{Node, Rect, Role, Screen, States, Viewport, Visibility};

/// Each line is `role|label|words`. A line is 40 high; the word `beside` puts it level with the one above.
fn screen(text: &str) -> Screen {
    let mut y = 0.0;
    let node = |line: &str| {
        let mut parts = line.trim_start().split('|');
        let role = Role::named(parts.next().unwrap()).unwrap();
        let depth = (line.len() - line.trim_start().len()) as u16;
        y += 40.0;
        let mut node =
            Node::new(role, parts.next().unwrap_or_default(), Rect::new(0.0, y, 100.0, 40.0), depth);
        for word in parts {
            match word.split_once('=') {
                Some(("value", value)) => node.value = Some(value.into()),
                Some((_, id)) => node.id = Some(id.into()),
                None if word == "behind" => node.visibility = Visibility::Behind,
                None if word == "beside" => {
                    y -= 40.0;
                    node.bounds = Rect::new(200.0, y, 100.0, 40.0);
                }
                None => node.states |= States::from_name(&word.to_uppercase()).unwrap(),
            }
        }
        node
    };
    Screen::new(
        text.lines().filter(|line| !line.trim().is_empty()).map(node).collect(),
        Viewport::pixels(400.0, 2000.0),
    )
}

/// Parses flags, separated by `|`.
fn flags<T: Args + FromArgMatches>(line: &str) -> T {
    let command = T::augment_args(Command::new("test").no_binary_name(true));
    T::from_arg_matches(&command.get_matches_from(line.split('|'))).unwrap()
}
