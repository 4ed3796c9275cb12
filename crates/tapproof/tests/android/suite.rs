//! The demo suite on Android.

use serde_json::Value;
use tapproof_adbd::{Fault, Model};
use tapproof_sample::{APP_ID, demo};
use tapproof_testkit::TestHome;

use crate::Bench;

pub fn write_demo(home: &TestHome) {
    for (path, text) in demo::FILES {
        home.write(path, text);
    }
}

/// The report of `qa run` with these arguments.
fn run(bench: &Bench, arguments: &str) -> Value {
    let mut command = bench.home.command();
    command.env(demo::SECRET.0, demo::SECRET.1).args([
        "qa",
        "run",
        "--json",
        "--frozen",
        "--timeout",
        "3600",
        "--target",
        &bench.device.serial,
    ]);
    tapproof_testkit::Ran::from(command.args(arguments.split(' ')).output().unwrap()).json()
}

/// The id, verdict and reason of each case that did not pass.
fn failures(report: &Value) -> Vec<(&str, &str, &str)> {
    let cases = report["cases"].as_array().unwrap_or_else(|| panic!("{report}"));
    let brief = cases
        .iter()
        .map(|case| ["id", "verdict", "reason"].map(|key| case[key].as_str().unwrap_or_default()).into());
    let mut failures: Vec<(&str, &str, &str)> = brief.filter(|&(_, verdict, _)| verdict != "pass").collect();
    failures.sort_unstable();
    failures
}

#[test]
#[ignore = "needs adb"]
fn the_demo_suite_passes_on_the_helper() {
    let bench = Bench::new(Model::Emulator);
    write_demo(&bench.home);
    let report = run(&bench, "qa-suite.md");
    assert_eq!(failures(&report), []);
    assert_eq!(report["cases"].as_array().unwrap().len(), demo::FILES.len() - 1);
    assert!(bench.device.journal().contains(&"helper setText".into()));
}

#[test]
#[ignore = "needs adb"]
fn on_the_stock_tools_it_passes_but_for_unicode_and_a_slider() {
    let bench = Bench::new(Model::Emulator);
    bench.device.suffer(Fault::NoHelper);
    write_demo(&bench.home);
    let report = run(&bench, "qa-suite.md");
    let [("TC-002", "inconclusive", unicode), ("TC-012", "inconclusive", slider)] = failures(&report)[..]
    else {
        panic!("{:?}", failures(&report))
    };
    assert!(unicode.contains("only printable ASCII") && slider.contains("slider"), "{unicode}; {slider}");
}

#[test]
#[ignore = "needs adb"]
fn the_build_is_installed_and_its_crash_fails_the_case_with_the_log() {
    let bench = Bench::new(Model::Emulator);
    write_demo(&bench.home);
    let build = format!("app_build: echo PK {APP_ID} crash > pocket.apk\napp_apk: pocket.apk");
    bench.home.write("qa-suite.md", demo::FILES[0].1.replace("app_sample: true", &build));
    let report = run(&bench, "cases/TC-007-checkout.md --out out");
    let [("TC-007", "fail", reason)] = failures(&report)[..] else { panic!("{report}") };
    assert!(reason.contains("crashed"), "{reason}");
    let markdown = std::fs::read_to_string(bench.home.folder().join("out/report.md")).unwrap();
    assert!(markdown.contains("FATAL EXCEPTION: main"), "{markdown}");
}

#[test]
#[ignore = "needs adb"]
fn a_failed_build_runs_nothing_and_a_built_apk_goes_to_every_target() {
    let (bench, second) = (Bench::new(Model::Emulator), tapproof_adbd::Device::start(Model::Emulator));
    bench.server.plug(&second);
    write_demo(&bench.home);
    let build = "app_build: echo unresolved reference && exit 1\napp_apk: pocket.apk";
    bench.home.write("qa-suite.md", demo::FILES[0].1.replace("app_sample: true", build));
    let ran = |device: &tapproof_adbd::Device, what: &str| {
        device.journal().iter().any(|entry| entry.contains(what))
    };
    let cases = "cases/TC-004-delete-note.md cases/TC-014-deep-link.md";

    let failed = run(&bench, cases).to_string();
    assert!(failed.contains("build_failed") && failed.contains("unresolved reference"), "{failed}");
    assert!(!ran(&bench.device, "am start"));

    assert_eq!(failures(&run(&bench, &format!("{cases} --no-build"))), []);
    assert!(!ran(&bench.device, "install"));

    bench.home.write("built.apk", format!("PK {APP_ID}"));
    assert_eq!(failures(&run(&bench, &format!("{cases} --app built.apk --target {}", second.serial))), []);
    assert!(ran(&bench.device, "package install") && ran(&second, "package install"));
}
