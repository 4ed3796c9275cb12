use std::{
    fs,
    path::{Path, PathBuf},
};

use tapproof_sample::PASSWORD;

use crate::project::Project;

const SIGN_IN: [&str; 4] = [
    "tap --label Account --role tab",
    "fill --label Email demo@example.com",
    "fill --label Password --secret PASSWORD",
    "tap --label 'Sign in'",
];

/// The files at or below `path` that hold the text.
pub fn holding(path: &Path, text: &str) -> Vec<PathBuf> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flatten().flat_map(|entry| holding(&entry.path(), text)).collect();
    }
    let bytes = if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).contains(text).then(|| path.into()).into_iter().collect()
}

#[cfg(unix)]
#[test]
fn a_password_that_the_app_and_the_commands_echo_is_in_no_output_and_no_file() {
    let after = |more: &[&'static str]| [&SIGN_IN[..], more].concat();
    let project = Project::pocket("reset: data\nsecrets: [PASSWORD]\nhooks: {leak: printenv PASSWORD}")
        .env("PASSWORD", PASSWORD)
        .case("A", "", &SIGN_IN, &["--text 'Signed in as'"])
        .case(
            "B",
            "teardown: echo $PASSWORD; false",
            &SIGN_IN,
            &["--text 'Your password' --text Never --timeout 200"],
        )
        .case("C", "", &after(&["tap --label 'Your password is'"]), &["--text Never"])
        .case("D", "setup: echo $PASSWORD >&2; false", &SIGN_IN, &["--text Never"])
        .case("E", "", &after(&["capture COPY --run leak"]), &["--not-text '${COPY}'"])
        .case(
            "F",
            "",
            &after(&["capture COPY --run leak", "expect --not-text '${COPY}' --timeout 200"]),
            &["--text Signed"],
        )
        .case(
            "H",
            "",
            &[
                "capture COPY --run leak",
                SIGN_IN[0],
                SIGN_IN[1],
                SIGN_IN[2],
                "tap --label 'Sign in' --expect-text Signed --expect-not-text '${COPY}' --timeout 3000",
            ],
            &["--text Signed"],
        )
        .case(
            "G",
            "",
            &[
                "capture COPY --run leak",
                "tap --label 'Add note'",
                "fill --label Note '${COPY}'",
                "tap --label Save --role button",
            ],
            &["--text '3 notes'"],
        );
    let phone = project.phone(&["echo-password"]);
    let outcome = project
        .qa(&format!("--target {phone}"))
        .is(1, "pass fail inconclusive inconclusive fail fail pass fail");
    let text = project.run(&format!("qa run tests --target {phone} --frozen --out frozen"));

    assert!(outcome.ran.stdout.contains("[secret PASSWORD]"));
    for output in [&outcome.ran.stdout, &outcome.ran.stderr, &text.stdout, &text.stderr] {
        assert!(!output.contains(PASSWORD), "{output}");
    }
    assert_ne!(holding(project.folder(), "[secret PASSWORD]"), [] as [PathBuf; 0]);
    assert_eq!(
        [holding(project.folder(), PASSWORD), holding(project.state(), PASSWORD)].concat(),
        [] as [PathBuf; 0]
    );
}

#[test]
fn a_secret_that_is_not_set_stops_the_run_before_it_begins() {
    let project = Project::pocket("secrets: [PASSWORD]").env("PASSWORD", "").case(
        "A",
        "",
        &SIGN_IN,
        &["--text Signed"],
    );
    project.qa("").refused(2, "A needs the secret PASSWORD");
    assert_eq!(project.daemon_pid(), None);
}
