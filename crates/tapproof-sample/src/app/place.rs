//! The app's screens, how they nest, and the links that open them.

use super::shop::CATALOG_SIZE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    #[default]
    Notes,
    Editor,
    Shop,
    Cart,
    Catalog,
    Item(u32),
    Offers,
    Chat,
    Account,
    SignUp,
    Code,
    More,
    Preferences,
    Scanner,
    Stopwatch,
    Lab,
    LabFields,
    LabPickers,
    LabRows,
}

/// Each tab's screen, label and symbol.
pub(crate) const TABS: [(Place, &str, char); 5] = [
    (Place::Notes, "Notes", '📝'),
    (Place::Shop, "Shop", '👜'),
    (Place::Chat, "Chat", '💬'),
    (Place::Account, "Account", '👤'),
    (Place::More, "More", '🔧'),
];

impl Place {
    /// Where Back leads. Tabs have no parent.
    pub fn parent(self) -> Option<Self> {
        Some(match self {
            Self::Notes | Self::Shop | Self::Chat | Self::Account | Self::More => return None,
            Self::Editor | Self::Lab => Self::Notes,
            Self::Cart | Self::Catalog | Self::Offers => Self::Shop,
            Self::Item(_) => Self::Catalog,
            Self::SignUp => Self::Account,
            Self::Code => Self::SignUp,
            Self::Preferences | Self::Scanner | Self::Stopwatch => Self::More,
            Self::LabFields | Self::LabPickers | Self::LabRows => Self::Lab,
        })
    }

    /// The screen that a `pocket://` link names.
    pub fn from_link(url: &str) -> Option<Self> {
        Some(match url.strip_prefix("pocket://")? {
            "" | "notes" => Self::Notes,
            "shop" => Self::Shop,
            "cart" => Self::Cart,
            "catalog" => Self::Catalog,
            "chat" => Self::Chat,
            "account" => Self::Account,
            "sign-up" => Self::SignUp,
            "preferences" => Self::Preferences,
            "scanner" => Self::Scanner,
            "stopwatch" => Self::Stopwatch,
            "lab" => Self::Lab,
            "lab/fields" => Self::LabFields,
            "lab/pickers" => Self::LabPickers,
            "lab/rows" => Self::LabRows,
            path => Self::Item(
                path.strip_prefix("item/")?.parse().ok().filter(|n| (1..=CATALOG_SIZE).contains(n))?,
            ),
        })
    }
}
