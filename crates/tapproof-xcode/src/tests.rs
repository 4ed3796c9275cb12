//! Finding projects, and reading what `xcodebuild` prints.

use std::{fs, path::Path};

use proptest::{prelude::*, test_runner::RngSeed};
use tapproof_protocol::{Code, Result};

use crate::{Scheme, diagnostics::failure, project::Project, settings};

/// The project found among `folders`, for a suite in `tests` that names `project`.
fn found(folders: &[&str], project: Option<&str>) -> Result<String> {
    let root = tempfile::tempdir().unwrap();
    for folder in folders.iter().chain(&["tests", ".git"]) {
        fs::create_dir_all(root.path().join(folder)).unwrap();
    }
    let (project, suite) = (project.map(|path| root.path().join(path)), root.path().join("tests"));
    let found = Project::find(&Scheme {
        name: "Notes",
        project: project.as_deref(),
        suite_folder: &suite,
        udid: "U",
    })?;
    Ok(found.0.strip_prefix(root.path()).unwrap().display().to_string())
}

#[test]
fn a_workspace_is_preferred_to_the_project_beside_it() {
    let both = ["My App.xcodeproj", "My App.xcworkspace"];
    for named in [None, Some(""), Some("My App.xcodeproj"), Some("My App.xcodeproj/")] {
        assert_eq!(found(&both, named).unwrap(), "My App.xcworkspace", "{named:?}");
    }
}

#[test]
fn a_project_is_found_above_the_suite_in_ios_or_by_the_schemes_name() {
    assert_eq!(found(&["ios/Runner.xcodeproj"], None).unwrap(), "ios/Runner.xcodeproj");
    assert_eq!(found(&["A.xcodeproj", "Notes.xcodeproj"], None).unwrap(), "Notes.xcodeproj");
}

#[test]
fn a_missing_or_ambiguous_project_is_an_error_that_names_the_key() {
    for (error, cause) in [
        (found(&["A.xcodeproj", "B.xcodeproj"], None), "several"),
        (found(&["A.xcodeproj"], Some("Typo.xcodeproj")), "does not exist"),
        (found(&["A.xcodeproj"], Some("tests")), "no Xcode project"),
        (found(&[], None), "no Xcode project"),
    ] {
        let error = error.unwrap_err();
        assert_eq!(error.code, Code::BadFile);
        assert!(error.message.contains(cause) && error.next_action.contains("app_project_path"), "{error:?}");
    }
}

fn target(name: &str, platform: &str) -> String {
    format!(
        r#"{{"target": "{name}", "buildSettings": {{"PRODUCT_TYPE": "com.apple.product-type.application",
        "PLATFORM_NAME": "{platform}", "TARGET_BUILD_DIR": "/b d", "WRAPPER_NAME": "{name}.app",
        "PRODUCT_BUNDLE_IDENTIFIER": "dev.{name}"}}}}"#
    )
}

#[test]
fn the_ios_app_is_picked_from_settings_that_follow_warnings() {
    let (watch, app) = (target("Watch", "watchsimulator"), target("App", "iphonesimulator"));
    let product = settings::product(&format!("[MT] warning\n[{watch}, {app}]\ndone"), "All").unwrap();
    assert_eq!((product.path.as_path(), product.bundle_id.as_str()), (Path::new("/b d/App.app"), "dev.App"));
}

#[test]
fn two_apps_are_told_apart_only_by_the_schemes_name() {
    let output = format!("[{}, {}]", target("A", "iphonesimulator"), target("B", "iphonesimulator"));
    assert_eq!(settings::product(&output, "B").unwrap().bundle_id, "dev.B");
    assert!(settings::product(&output, "All").unwrap_err().message.contains("several apps"));
}

#[test]
fn a_failed_build_shows_each_placed_error_once_and_no_noise() {
    let line = "/My App/A.swift:3:9: error: cannot find 'x' in scope";
    let log = format!(
        "{}{line}\n{line}\nerror: emit-module command failed\n** BUILD FAILED **",
        "note\n".repeat(9999)
    );
    assert_eq!(failure("App", &log).message, format!("the scheme \"App\" did not build:\n{line}"));
    let many = (0..25).map(|n| format!("/A.swift:{n}: error: no")).collect::<Vec<_>>().join("\n");
    assert!(failure("App", &many).message.ends_with("/A.swift:9: error: no\nand 15 more"));
}

#[test]
fn linker_errors_and_unknown_failures_are_shown_too() {
    let log = "Ld App\nUndefined symbols for architecture arm64:\n  \"_f\", referenced from:\n  main.o\nok";
    assert!(failure("App", log).message.ends_with("arm64:\n\"_f\", referenced from:"));
    assert!(failure("App", "one\ntwo\n").message.ends_with("one\ntwo"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn mangled_output_gives_a_product_or_a_short_error(at in 0..240_usize, noise in "(?s).{0,40}") {
        let mut output = format!("[{}]", target("App", "iphonesimulator"));
        output.insert_str(at.min(output.len()), &noise);
        match settings::product(&output, "App") {
            Ok(product) => prop_assert!(!product.bundle_id.is_empty()),
            Err(error) => prop_assert_eq!(error.code, Code::BuildFailed),
        }
        prop_assert!(settings::schemes(&output).is_empty());
        prop_assert!(failure("App", &output.repeat(50)).message.lines().count() <= 12);
    }
}

mod captures {
    use super::*;

    fn capture(name: &str) -> String {
        let folder = std::env::var("TAPPROOF_CAPTURES").expect("TAPPROOF_CAPTURES names the captures");
        fs::read_to_string(format!("{folder}/ios/xcodebuild-{name}.json")).unwrap()
    }

    #[test]
    #[ignore = "needs the captures"]
    fn real_settings_give_the_app_or_say_that_there_is_none() {
        let product = |name| settings::product(&capture(name), "Scheme");
        let spaced = product("settings-app-name-with-space").unwrap();
        assert!(spaced.path.ends_with("Debug-iphonesimulator/iOS Example.app"), "{spaced:?}");
        let second = product("settings-extension-and-app").unwrap();
        assert!(
            second.path.ends_with("NetNewsWire.app") && !second.bundle_id.contains("Share"),
            "{second:?}"
        );
        for name in ["settings-framework-only", "settings-package-scheme-empty"] {
            assert!(product(name).unwrap_err().message.contains("builds no app"));
        }
    }

    #[test]
    #[ignore = "needs the captures"]
    fn real_listings_give_their_schemes() {
        let schemes = |name| settings::schemes(&capture(name));
        assert_eq!(schemes("list-project-names-with-spaces"), ["Broken Tests", "Probe", "Probe (Staging)"]);
        assert_eq!(schemes("list-workspace").len(), 7);
    }
}
