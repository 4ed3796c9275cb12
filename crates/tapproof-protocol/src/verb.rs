//! Each verb, defined once. Command-line flags, MCP schemas and exact steps all derive from these.

use std::path::PathBuf;

use clap::Subcommand;
use serde::{Deserialize, Serialize};

use crate::{Element, Expectation, Fill, Key, KeyboardCommand, Press, ScrollTo, Set, Swipe, Tap, Type, Wait};

/// A verb that sends input.
// Only the verb in use builds its flags. Its own help then opens with its struct's comment, not the variant's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[command(defer = true)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// Tap an element and report what changed
    #[command(after_help = "Example: tapproof app tap --label Save --role button --expect-text Saved")]
    Tap(Tap),
    /// Replace a field's text and read it back
    #[command(after_help = "Example: tapproof app fill --label Email ada@example.com")]
    Fill(Fill),
    /// Send keys to the focused field, following the focus
    #[command(after_help = "Example: tapproof app type 123456 --expect-text Welcome")]
    Type(Type),
    /// Set a switch, slider, select or date and read it back
    #[command(after_help = "Example: tapproof app set --label Notifications on")]
    Set(Set),
    /// Swipe in the direction that the finger moves
    #[command(after_help = "Example: tapproof app swipe left --label \"Buy milk\" --expect-text Delete")]
    Swipe(Swipe),
    /// Swipe until an element is on screen
    #[command(after_help = "Example: tapproof app scroll-to --label \"Sign out\"")]
    ScrollTo(ScrollTo),
    /// Press a key, such as back or enter
    #[command(after_help = "Example: tapproof app press enter --expect-text \"1 item left\"")]
    Press(Press),
    /// Hide the on-screen keyboard
    #[command(after_help = "Example: tapproof app keyboard hide")]
    Keyboard { command: KeyboardCommand },
}

/// A verb that only reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Query {
    /// List the screen's elements, with refs
    #[command(after_help = "Example: tapproof app snapshot --all --json")]
    Snapshot {
        /// Keep every node, not only those that matter
        #[arg(long)]
        all: bool,
    },
    /// Take a picture of the screen
    #[command(after_help = "Example: tapproof app screenshot --output shots/home.png --annotate")]
    Screenshot {
        /// The PNG file to write
        // Only MCP's grammar lets it be left out; the picture is then in the answer.
        #[arg(long, short, required = true, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Draw the refs on it
        #[arg(long)]
        annotate: bool,
    },
    /// Wait until all conditions hold on one screen
    #[command(after_help = "Example: tapproof app wait --not-text Loading --stable 500")]
    Wait(Wait),
    /// Wait, and fail if the conditions do not come to hold
    #[command(after_help = "Example: tapproof app expect --label Email --value ada@example.com")]
    Expect(Wait),
    /// Print the app's recent log or console
    #[command(after_help = "Example: tapproof app logs --since a1a2e7ad190a")]
    Logs {
        /// Only what came since this action
        #[arg(long, value_name = "ACTION_ID")]
        since: Option<String>,
    },
}

impl Action {
    pub fn element(&self) -> Option<&Element> {
        match self {
            Self::Tap(Tap { element, .. })
            | Self::Fill(Fill { element, .. })
            | Self::Set(Set { element, .. })
            | Self::Swipe(Swipe { element, .. })
            | Self::ScrollTo(ScrollTo { element, .. }) => Some(element).filter(|element| !element.is_empty()),
            Self::Type(_) | Self::Press(_) | Self::Keyboard { .. } => None,
        }
    }

    pub fn element_mut(&mut self) -> Option<&mut Element> {
        match self {
            Self::Tap(Tap { element, .. })
            | Self::Fill(Fill { element, .. })
            | Self::Set(Set { element, .. })
            | Self::Swipe(Swipe { element, .. })
            | Self::ScrollTo(ScrollTo { element, .. }) => Some(element).filter(|element| !element.is_empty()),
            Self::Type(_) | Self::Press(_) | Self::Keyboard { .. } => None,
        }
    }

    pub fn expectation(&self) -> Option<&Expectation> {
        match self {
            Self::Tap(Tap { expectation, .. })
            | Self::Type(Type { expectation, .. })
            | Self::Swipe(Swipe { expectation, .. })
            | Self::Press(Press { expectation, .. })
            | Self::Fill(Fill { submit: true, expectation, .. }) => Some(expectation),
            _ => None,
        }
    }

    /// The two actions that `fill --submit` stands for.
    pub fn parts(&self) -> Option<[Self; 2]> {
        let Self::Fill(fill @ Fill { submit: true, .. }) = self else { return None };
        let plain = Fill { submit: false, expectation: Expectation::default(), ..fill.clone() };
        Some([
            Self::Fill(plain),
            Self::Press(Press { key: Key::Enter, expectation: fill.expectation.clone() }),
        ])
    }

    /// The same input with nothing expected of it, as a runner may see it.
    pub fn without_expectations(mut self) -> Self {
        match &mut self {
            Self::Tap(Tap { expectation, .. })
            | Self::Type(Type { expectation, .. })
            | Self::Swipe(Swipe { expectation, .. })
            | Self::Press(Press { expectation, .. }) => *expectation = Expectation::default(),
            Self::Fill(fill) => (fill.expect_value, fill.expectation) = (None, Expectation::default()),
            _ => {}
        }
        self
    }
}

impl Query {
    pub fn wait(&self) -> Option<&Wait> {
        match self {
            Self::Wait(wait) | Self::Expect(wait) => Some(wait),
            _ => None,
        }
    }
}
