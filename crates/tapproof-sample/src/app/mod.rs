//! The sample app, Pocket: its state, the page that shows it, and the events that change it.

mod account;
mod chat;
mod controls;
mod feedback;
mod lab;
mod more;
mod notes;
mod place;
mod shop;
mod timers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Instant;

pub use account::PASSWORD;
pub(crate) use place::{Place, TABS};

use crate::bugs::Quirk;
use crate::page::{Dialog, Id, Look, Page, Part};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    Nothing,
    Back,
    Go(Place),
    Set(Id, String),
    HideToast,
    Notes(notes::Act),
    Shop(shop::Act),
    Chat(chat::Act),
    Account(account::Act),
    More(more::Act),
    Lab(lab::Act),
}

macro_rules! into_event {
    ($($variant:ident($source:ty)),*) => {$(
        impl From<$source> for Event {
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        }
    )*};
}
into_event!(Go(Place), Notes(notes::Act), Shop(shop::Act), Chat(chat::Act));
into_event!(Account(account::Act), More(more::Act), Lab(lab::Act));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Process {
    Foreground,
    Background,
    #[default]
    Ended,
}

/// What survives a relaunch.
#[derive(Debug)]
struct Stored {
    notes: Vec<notes::Note>,
    user: Option<String>,
    remembered: u32,
}

impl Default for Stored {
    fn default() -> Self {
        Self { notes: notes::first_notes(), user: None, remembered: 0 }
    }
}

/// What ends with the app's process.
#[derive(Debug, Default)]
pub(crate) struct Run {
    pub process: Process,
    pub place: Place,
    pub scroll: f64,
    pub focus: Option<Id>,
    pub keyboard: bool,
    pub dialog: Option<Dialog>,
    pub toast: Option<&'static str>,
    pub crash: Option<&'static str>,
    values: BTreeMap<Id, String>,
    timers: Vec<timers::Timer>,
    /// The label of the spinner, while one shows.
    working: Option<&'static str>,
    notice: Option<Part>,
    cart: shop::Cart,
    messages: Vec<(&'static str, String)>,
    synced: bool,
    laps: u32,
}

#[derive(Debug)]
pub(crate) struct App {
    pub run: Run,
    /// The answer to the camera prompt, once given.
    pub camera: Option<bool>,
    /// The simulated cable is out.
    pub unplugged: bool,
    /// The arguments and variables of the latest launch.
    pub launched_with: String,
    pub log: VecDeque<feedback::Logged>,
    pub quirks: Vec<Quirk>,
    stored: Stored,
    /// The pretend server's accounts, which clearing the app's data leaves alone.
    registered: BTreeSet<String>,
    popup_due: bool,
    launched: Instant,
    now: Instant,
}

impl App {
    pub fn new(quirks: Vec<Quirk>) -> Self {
        let now = Instant::now();
        let mut app = Self {
            run: Run::default(),
            camera: None,
            unplugged: false,
            launched_with: String::new(),
            log: VecDeque::new(),
            popup_due: quirks.contains(&Quirk::Popup),
            quirks,
            stored: Stored::default(),
            registered: BTreeSet::new(),
            launched: now,
            now,
        };
        app.resume();
        app
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// Brings the app to the front, starting it if it has ended.
    pub fn resume(&mut self) {
        if self.run.process == Process::Ended {
            self.run = Run::default();
            self.launched = self.now;
            self.load_notes();
            self.log(false, "Pocket started");
            if std::mem::take(&mut self.popup_due) {
                let close = Part::button(Look::Filled, "Got it", Event::Nothing);
                self.run.dialog = Some(Dialog::new("What's new", "Notes now sync faster.", [close]));
            }
        }
        self.run.process = Process::Foreground;
    }

    pub fn leave(&mut self) {
        if self.run.process == Process::Foreground {
            self.run.process = Process::Background;
            self.blur();
        }
    }

    pub fn end(&mut self) {
        self.run = Run::default();
    }

    pub fn clear_data(&mut self) {
        self.end();
        self.stored = Stored::default();
        self.camera = None;
    }

    pub fn page(&self) -> Page {
        match self.run.place {
            Place::Notes => self.notes_page(),
            Place::Editor => self.editor_page(),
            Place::Shop => self.shop_page(),
            Place::Cart => self.cart_page(),
            Place::Catalog => shop::catalog_page(),
            Place::Item(number) => shop::item_page(number),
            Place::Offers => shop::offers_page(),
            Place::Chat => self.chat_page(),
            Place::Account => self.account_page(),
            Place::SignUp => self.sign_up_page(),
            Place::Code => self.code_page(),
            Place::More => self.more_page(),
            Place::Preferences => self.preferences_page(),
            Place::Scanner => self.scanner_page(),
            Place::Stopwatch => self.stopwatch_page(),
            Place::Lab => self.lab_page(),
            Place::LabFields => self.lab_fields_page(),
            Place::LabPickers => self.lab_pickers_page(),
            Place::LabRows => self.lab_rows_page(),
        }
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Nothing => {}
            Event::Back => match self.run.place.parent() {
                Some(parent) => self.go(parent),
                None => self.leave(),
            },
            Event::Go(place) => self.go(place),
            Event::Set(id, value) => self.store(id, &value),
            Event::HideToast => self.run.toast = None,
            Event::Notes(act) => self.on_notes(act),
            Event::Shop(act) => self.on_shop(&act),
            Event::Chat(act) => self.on_chat(&act),
            Event::Account(act) => self.on_account(act),
            Event::More(act) => self.on_more(&act),
            Event::Lab(act) => self.on_lab(act),
        }
    }

    /// Follows a link to `place`.
    pub fn open(&mut self, place: Place) {
        self.resume();
        self.run.dialog = None;
        self.go(match place {
            Place::Item(number) if self.has(Quirk::BrokenLink) => Place::Item(number - 1),
            place => place,
        });
    }

    fn go(&mut self, place: Place) {
        self.blur();
        self.run.place = place;
        self.run.scroll = 0.0;
        self.run.notice = None;
        self.run.toast = None;
        self.run.values.retain(|id, _| !["note", "password"].contains(id) && !account::DIGITS.contains(id));
    }
}
