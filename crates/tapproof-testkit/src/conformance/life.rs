//! Checks of the app's life: launches, data, links, permissions and crashes.

use tapproof_protocol::{Code, Control, Launch, PermissionChange};

use super::lab::{Lab, budget, launch};

pub(super) fn relaunch(lab: &Lab) {
    lab.step("tap --label Count --expect-text \"Taps: 1\"");
    lab.step("tap --label Remember --expect-text \"Remembered: 1\"");
    lab.control(&Control::Launch(launch("lab")));
    lab.step("expect --text \"Taps: 0\" --text \"Remembered: 1\"");
    lab.control(&Control::Launch(Launch { clear_data: true, ..launch("lab") }));
    lab.step("expect --text \"Remembered: 0\"");
}

pub(super) fn launch_variables(lab: &Lab) {
    const VALUE: &str = "it's \"$(x)\" & -y";
    let mut launch = launch("lab");
    launch.env.insert("GREETING".into(), VALUE.into());
    lab.control(&Control::Launch(launch));
    lab.step(&format!("expect --text {:?}", format!("GREETING={VALUE}")));
}

pub(super) fn link(lab: &Lab) {
    lab.control(&Control::OpenUrl(format!("{}lab/rows", lab.links)));
    lab.step("expect --text \"Lab rows\"");
}

pub(super) fn background(lab: &Lab) {
    lab.step("tap --label Count --expect-text \"Taps: 1\"");
    lab.control(&Control::Background);
    lab.step("tap --label Count --expect-text \"Taps: 2\"");
}

pub(super) fn permission(lab: &Lab) {
    for (change, shown) in
        [(PermissionChange::Grant, "Camera ready"), (PermissionChange::Deny, "Camera access is off")]
    {
        lab.control(&Control::Permission { change, name: "camera".into() });
        // Phones end an app whose permissions change.
        lab.control(&Control::Launch(launch("lab")));
        lab.step(&format!("tap --label Camera --expect-text {shown:?}"));
    }
}

pub(super) fn crash(lab: &Lab) {
    let crash = || lab.surface.crash(&budget()).expect("the crash check answers");
    assert_eq!(crash(), None);
    lab.refused("tap --label Crash", Code::AppCrashed);
    assert!(crash().is_some_and(|crash| !crash.summary.is_empty()));
    lab.control(&Control::Launch(launch("lab")));
    assert_eq!(crash(), None);
    lab.step("tap --label Count --expect-text \"Taps: 1\"");
}
