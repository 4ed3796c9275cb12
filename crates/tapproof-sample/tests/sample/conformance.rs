use tapproof_protocol::App;
use tapproof_sample::{APP_ID, Phone};
use tapproof_testkit::conformance::{Subject, run};

#[test]
fn the_sample_phone_conforms() {
    let connection = Phone::default().connection();
    run(Subject { connection, app: App(APP_ID.into()), links: "pocket://".into(), except: &[] });
}
