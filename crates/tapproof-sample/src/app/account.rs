//! The Account tab: signing in with a secure field, and signing up with a one-time code.

use super::{App, Place};
use crate::bugs::Quirk;
use crate::page::{Entry, Id, Kind, Look, Page, Part, Row, Tone};

/// The address of the account that exists from the start.
const EMAIL: &str = "demo@example.com";
/// That account's password.
pub const PASSWORD: &str = "tulip-Harbor-42";
/// The code that the app's pretend server sends to every new address.
const ONE_TIME_CODE: &str = "4816";

pub(super) const DIGITS: [Id; 4] = ["digit-1", "digit-2", "digit-3", "digit-4"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Act {
    SignIn,
    Answered { email: String, password: String },
    SignOut,
    SendCode,
    Verify,
}

impl App {
    pub(super) fn account_page(&self) -> Page {
        if let Some(email) = &self.stored.user {
            return Page::new("Account")
                .row(Part::text(Tone::Body, format!("Signed in as {email}")).id("user"))
                .rows(self.notice())
                .row(Part::button(Look::Tinted, "Sign out", Act::SignOut).id("sign-out"));
        }
        let secret = Entry::Secret { revealed: self.value("show-password") == "on" };
        Page::new("Account")
            .row(self.control(Kind::Field(Entry::Line), "Email", "email"))
            .row(self.control(Kind::Field(secret), "Password", "password"))
            .row(self.control(Kind::Switch, "Show password", "show-password"))
            .row(Part::button(Look::Filled, "Sign in", Act::SignIn).id("sign-in"))
            .rows(self.notice())
            .row(Part::link("Create account", Place::SignUp).id("create-account"))
    }

    pub(super) fn sign_up_page(&self) -> Page {
        Page::new("Sign up")
            .row(self.control(Kind::Field(Entry::Line), "Email", "new-email"))
            .row(self.control(Kind::Field(Entry::Line), "Phone", "phone"))
            .row(Part::button(Look::Filled, "Send code", Act::SendCode).id("send-code"))
            .rows(self.notice())
    }

    pub(super) fn code_page(&self) -> Page {
        let phone = self.value("phone");
        let receiver = if phone.is_empty() { self.value("new-email") } else { phone };
        Page::new("Enter code")
            .row(Part::text(Tone::Muted, format!("We sent a code to {receiver}")))
            .row(self.digit_boxes())
            .row(Part::button(Look::Filled, "Verify", Act::Verify).id("verify"))
            .rows(self.notice())
    }

    pub(super) fn digit_boxes(&self) -> Row {
        let boxes = (1..)
            .zip(DIGITS)
            .map(|(n, id)| self.control(Kind::Field(Entry::Digit), &format!("Digit {n}"), id));
        Row::Columns(boxes.collect())
    }

    pub(super) fn on_account(&mut self, act: Act) {
        match act {
            Act::SignIn => {
                let (email, password) = (self.value("email").into(), self.value("password").into());
                self.work("Signing in", 200, Act::Answered { email, password });
            }
            Act::Answered { email, password } => {
                if email == EMAIL && (password == PASSWORD || self.has(Quirk::AnyPassword)) {
                    self.sign_in(email);
                } else {
                    self.log(true, "POST /session failed with 401");
                    self.say(Tone::Bad, "Wrong email or password");
                }
                if self.has(Quirk::EchoPassword) {
                    self.log(false, &format!("POST /session password={password}"));
                    self.say(Tone::Bad, &format!("Your password is {password}"));
                }
            }
            Act::SignOut => {
                self.stored.user = None;
                self.run.notice = None;
            }
            Act::SendCode => match self.value("new-email") {
                email if !email.contains('@') => self.say(Tone::Bad, "Enter an email address"),
                email if email == EMAIL || self.registered.contains(email) => {
                    self.say(Tone::Bad, "That address is taken");
                }
                _ => self.go(Place::Code),
            },
            Act::Verify => {
                if DIGITS.map(|id| self.value(id)).concat() == ONE_TIME_CODE && !self.has(Quirk::RejectedCode)
                {
                    let email = self.value("new-email").to_owned();
                    self.registered.insert(email.clone());
                    self.sign_in(email);
                    self.say(Tone::Good, "Welcome aboard");
                } else {
                    self.say(Tone::Bad, "Wrong code");
                }
            }
        }
    }

    fn sign_in(&mut self, email: String) {
        self.log(false, "Signed in");
        self.stored.user = Some(email);
        self.go(Place::Account);
    }
}

/// Up to ten digits as `(555) 010-4477`.
pub(super) fn format_phone(text: &str) -> String {
    let mut formatted = String::new();
    for (index, digit) in text.chars().filter(char::is_ascii_digit).take(10).enumerate() {
        formatted += match index {
            0 => "(",
            3 => ") ",
            6 => "-",
            _ => "",
        };
        formatted.push(digit);
    }
    formatted
}
