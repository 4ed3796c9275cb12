//! `tapproof app` on both runtimes.

use tapproof_adbd::{Fault, Model};
use tapproof_testkit::eventually;

use crate::Bench;

#[test]
#[ignore = "needs adb"]
fn no_verb_installs_launches_or_stops_an_app() {
    for stock in [false, true] {
        let bench = Bench::new(Model::Emulator);
        if stock {
            bench.device.suffer(Fault::NoHelper);
        }
        let verbs = "doctor; targets; attach; status; snapshot; screenshot --output shot.png --annotate; selftest; \
            tap --label Chat; fill --label Message hello; type !; expect --label Message --value hello!; keyboard hide; \
            tap --label More; tap --label Preferences; set --label Reminders on; set --label 'Text size' Large; swipe up; \
            scroll-to --label Apply; press back; wait --text Preferences; logs; reconnect; detach";
        for verb in verbs.split("; ") {
            let ran = bench.home.run(&format!("app {verb}"));
            // The doctor also looks for a browser.
            assert!(ran.status == 0 || verb == "doctor", "{verb}: {ran:?}");
        }
        let allowed = [
            "getprop",
            "echo",
            "logcat",
            "pidof",
            "CLASSPATH=",
            "rm -f",
            "uiautomator",
            "dumpsys window",
            "wm size",
            "input",
            "screencap",
        ];
        let journal = bench.device.journal();
        let commands: Vec<&str> = journal.iter().filter_map(|entry| entry.strip_prefix("run ")).collect();
        assert_eq!(commands.iter().any(|command| command.starts_with("input")), stock);
        let others: Vec<_> = commands
            .iter()
            .filter(|command| !allowed.iter().any(|start| command.starts_with(start)))
            .collect();
        assert!(others.is_empty(), "{others:?}");
        eventually("the helper exits", || !bench.device.helper_is_running());
        assert!(bench.device.phone().is_running());
    }
}

#[test]
#[ignore = "needs adb"]
fn status_and_doctor_say_which_runtime_is_in_use_and_why() {
    let bench = Bench::new(Model::Emulator);
    bench.device.suffer(Fault::NoHelper);
    bench.home.run("app attach").ok();
    for line in ["app status", "app doctor"] {
        let said = bench.home.run(line).stdout;
        assert!(said.contains("stock") && said.contains("the helper could not start"), "{said}");
    }
    let capabilities = bench.home.run("app status --json").stdout;
    assert!(capabilities.contains("\"tap\"") && !capabilities.contains("unicode_text"), "{capabilities}");
}

#[test]
#[ignore = "needs adb"]
fn a_device_that_leaves_is_offline_until_it_is_reconnected() {
    let bench = Bench::new(Model::Emulator);
    bench.home.run("app attach").ok();
    bench.device.suffer(Fault::Unplugged);
    eventually("status notices", || {
        bench.home.run("app status --json").json()["health"]["operable"] == false
    });
    assert_eq!(bench.refusal("app tap --label Shop"), "target_offline");
    bench.device.recover();
    bench.server.plug(&bench.device);
    bench.home.run("app reconnect").ok();
    bench.home.run("app tap --label Shop --expect-text Coffee").ok();
}
