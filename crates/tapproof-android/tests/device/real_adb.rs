//! The test device is what the real `adb` command takes for a device.

use crate::rig::Rig;

#[test]
#[ignore = "needs adb"]
fn shell_keeps_output_errors_and_status_apart() {
    let rig = Rig::new();
    assert_eq!(rig.server.adb(&["shell", "getprop", "ro.hardware"]).stdout_text(), "ranchu\n");
    let missing = rig.server.adb(&["shell", "nothing"]);
    assert!(
        !missing.succeeded() && missing.stdout.is_empty() && missing.stderr_text().contains("not found"),
        "{missing:?}"
    );
}

#[test]
#[ignore = "needs adb"]
fn push_and_exec_out_carry_bytes_unchanged() {
    let (rig, file) = (Rig::new(), tempfile::NamedTempFile::new().unwrap());
    let bytes: Vec<u8> = (0..700_000_u32).map(|n| (n % 251) as u8).collect();
    std::fs::write(&file, &bytes).unwrap();
    assert!(rig.server.adb(&["push", file.path().to_str().unwrap(), "/data/local/tmp/x"]).succeeded());
    assert!(rig.server.adb(&["exec-out", "cat", "/data/local/tmp/x"]).stdout == bytes);
    let picture = image::load_from_memory(&rig.server.adb(&["exec-out", "screencap", "-p"]).stdout).unwrap();
    assert_eq!((picture.width(), picture.height()), (390, 844));
}

#[test]
#[ignore = "needs adb"]
fn install_streams_an_apk() {
    let (rig, file) = (Rig::new(), tempfile::NamedTempFile::with_suffix(".apk").unwrap());
    std::fs::write(&file, "PK dev.tapproof.pocket").unwrap();
    let installed = rig.server.adb(&["install", "-r", "-t", file.path().to_str().unwrap()]);
    assert!(installed.stdout_text().contains("Success"), "{installed:?}");
}
