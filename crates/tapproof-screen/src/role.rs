//! The one vocabulary of roles that every platform is mapped to.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Role {
    Button,
    Textbox,
    Text,
    Heading,
    Link,
    Image,
    Checkbox,
    Radio,
    Switch,
    Slider,
    Select,
    Option,
    Date,
    Tab,
    Menu,
    Menuitem,
    List,
    Item,
    Table,
    Row,
    Cell,
    Dialog,
    Alert,
    Progress,
    Toolbar,
    Webview,
    #[default]
    Group,
}

impl Role {
    /// Whether elements of this role exist to be operated.
    pub const fn is_control(self) -> bool {
        self.is_toggle()
            || matches!(
                self,
                Self::Button
                    | Self::Textbox
                    | Self::Link
                    | Self::Slider
                    | Self::Select
                    | Self::Option
                    | Self::Date
                    | Self::Tab
                    | Self::Menuitem
            )
    }

    pub const fn is_toggle(self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch)
    }

    /// The role with this name.
    pub fn named(name: &str) -> Option<Self> {
        <Self as ValueEnum>::from_str(name, true).ok()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
