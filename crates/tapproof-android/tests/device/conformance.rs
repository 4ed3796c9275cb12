//! The suite that every driver passes.

use tapproof_adbd::Fault;
use tapproof_protocol::App;
use tapproof_testkit::conformance::{Subject, run};

use crate::rig::Rig;

fn conforms(rig: &Rig, runtime: &str) {
    let connection = rig.connect(None).unwrap();
    assert_eq!(connection.driver.runtime().name, runtime);
    run(Subject {
        connection,
        app: App(tapproof_sample::APP_ID.into()),
        links: "pocket://".into(),
        except: &[],
    });
}

#[test]
#[ignore = "needs adb"]
fn the_helper_conforms() {
    conforms(&Rig::new(), "helper");
}

#[test]
#[ignore = "needs adb"]
fn the_stock_tools_conform() {
    let rig = Rig::new();
    rig.device.suffer(Fault::NoHelper);
    conforms(&rig, "stock");
}
