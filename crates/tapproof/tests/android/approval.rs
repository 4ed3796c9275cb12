//! A phone is untouched until a person approves it.

use tapproof_adbd::{Device, Model};

use crate::Bench;

#[track_caller]
fn assert_untouched(phone: &Device) {
    let journal = phone.journal();
    assert!(!journal.is_empty() && journal.iter().all(|entry| entry.ends_with("getprop")), "{journal:?}");
}

#[test]
#[ignore = "needs adb"]
fn no_command_touches_a_phone_that_is_not_approved() {
    let bench = Bench::new(Model::Phone("3A1F"));
    crate::suite::write_demo(&bench.home);
    assert_eq!(bench.home.run("app targets --json").ok().json()["targets"][0]["kind"], "physical");
    bench.home.run("app doctor");
    for line in ["app attach", "app selftest"] {
        assert_eq!(bench.refusal(line), "approval_required");
    }
    let run = bench
        .home
        .run(&format!("qa run cases/TC-004-delete-note.md --target {} --json", bench.device.serial));
    assert!(run.status != 0 && run.stdout.contains("approval_required"), "{run:?}");
    // An answer that comes down a pipe is not a person's.
    assert_eq!(bench.home.run_with_input("app attach", "y\n").status, 1);
    assert_untouched(&bench.device);
}

#[test]
#[ignore = "needs adb"]
fn a_run_that_names_no_target_takes_the_only_emulator_and_never_a_phone() {
    let bench = Bench::new(Model::Phone("3A1F"));
    crate::suite::write_demo(&bench.home);
    let run = "qa run cases/TC-004-delete-note.md --frozen";
    let suite = std::fs::read_to_string(bench.home.folder().join("qa-suite.md")).unwrap();
    bench.home.write("qa-suite.md", suite.replace("app_sample: true", ""));
    assert_eq!(bench.refusal(run), "no_target");
    let emulator = Device::start(Model::Emulator);
    bench.server.plug(&emulator);
    bench.home.run(run).ok();
    assert!(emulator.journal().contains(&"helper touch".into()));
    assert_untouched(&bench.device);
}

/// Runs a command on a terminal, which util-linux's `script` provides, and answers the question.
#[cfg(target_os = "linux")]
fn on_a_terminal(bench: &Bench, line: &str, answer: &str) -> String {
    let tapproof = bench.home.command();
    let mut script = std::process::Command::new("script");
    for (name, value) in tapproof.get_envs() {
        match value {
            Some(value) => script.env(name, value),
            None => script.env_remove(name),
        };
    }
    script.current_dir(bench.home.folder()).env("BINARY", tapproof.get_program());
    script.args(["-qec", &format!("\"$BINARY\" {line}"), "/dev/null"]);
    let limit = tapproof_host::Deadline::after_ms(120_000);
    tapproof_host::process::run(script, answer.as_bytes(), limit, &tapproof_host::Cancel::default())
        .unwrap()
        .stdout_text()
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs adb"]
fn approval_on_a_terminal_holds_for_that_hardware_at_any_address_until_it_is_revoked() {
    let bench = Bench::new(Model::Phone("3A1F"));
    let refused = on_a_terminal(&bench, "app attach", "n\n");
    assert!(refused.contains("[y/N]") && refused.contains("the answer was no"), "{refused}");
    assert_untouched(&bench.device);
    let attached = on_a_terminal(&bench, "app attach", "y\n");
    assert!(attached.contains("2 notes"), "{attached}");

    let [same, other] = [Model::Phone("3A1F"), Model::Phone("77B2")].map(Device::start);
    bench.server.plug(&same);
    bench.server.plug(&other);
    assert_eq!(bench.refusal(&format!("app attach {} --task second", same.serial)), "target_in_use");
    assert_eq!(bench.refusal(&format!("app attach {} --task second", other.serial)), "approval_required");
    assert_untouched(&other);
    bench.home.run("app detach").ok();
    bench.home.run(&format!("app attach {}", same.serial)).ok();

    bench.home.run_args(["approvals", "revoke", "android:Test Device:3A1F"]).ok();
    tapproof_testkit::eventually("the helper exits", || !same.helper_is_running());
    assert_eq!(bench.refusal(&format!("app attach {}", same.serial)), "approval_required");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs adb"]
fn a_run_on_a_terminal_asks_before_it_touches_a_phone() {
    let bench = Bench::new(Model::Phone("3A1F"));
    crate::suite::write_demo(&bench.home);
    let run = format!("qa run cases/TC-004-delete-note.md --frozen --target {}", bench.device.serial);
    let refused = on_a_terminal(&bench, &run, "no\n");
    assert!(refused.contains("the answer was no"), "{refused}");
    assert_untouched(&bench.device);
    on_a_terminal(&bench, &run, "yes\n");
    assert!(bench.device.journal().contains(&"helper touch".into()));
}
