//! The suite that every driver passes, on a web copy of the sample app's Lab screens.

use tapproof_protocol::App;
use tapproof_testkit::conformance::{Subject, run};

use crate::{page::Page, site};

#[test]
#[ignore = "needs Chromium"]
fn the_web_driver_conforms() {
    let origin = site::serve(include_str!("lab.html"));
    let page = Page::at("about:blank");
    // A page cannot crash its tab at once; `life` kills its process instead.
    run(Subject {
        connection: page.connection,
        links: format!("{origin}/?SCREEN="),
        app: App(origin),
        except: &["crash"],
    });
}
