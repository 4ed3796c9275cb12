//! `tapproof app` and the daemon, through the binary, on the sample phone.

mod commands;
#[cfg(unix)]
mod daemon;
mod leaks;
mod manual;
mod tasks;

use tapproof_testkit::{Ran, TestHome};

/// A home whose task is attached to a sample phone.
fn attached(start: &str) -> TestHome {
    let home = TestHome::new();
    home.run(&format!("start demo {start}")).ok();
    home.run("app attach").ok();
    home
}

/// The code of the error in a JSON answer, which must have failed with a next action.
#[track_caller]
fn code(ran: &Ran) -> String {
    let json = ran.json();
    assert!(
        ran.status != 0
            && json["ok"] == false
            && json["error"]["nextAction"].as_str().is_some_and(|next| !next.is_empty()),
        "{json}"
    );
    json["error"]["code"].as_str().unwrap().into()
}
