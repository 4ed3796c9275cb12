//! Four ways in which a Save looks as if it worked. Each case passes on the sound page, and never on the broken one.

use tapproof_testkit::{ExampleApps, TestHome};

use crate::examples::{run, verdicts};

#[test]
#[ignore = "needs Chromium and the example apps"]
fn a_save_that_only_seems_to_work_never_passes() {
    let (apps, home) = (ExampleApps::serve(), TestHome::new());
    let suite =
        home.write("qa-suite.md", "---\nsuite: Notes\napp_url: ${APP}\nvars:\n  APP: about:blank\n---\n");
    for (fault, note, expected, verdict) in [
        ("dead", "Dead ${UNIQUE}", "--text \"Dead ${UNIQUE}\"", "fail"),
        // The sound run leaves an equal note in the list.
        ("lost", "Same", "--text Same", "inconclusive"),
        ("late-error", "Late ${UNIQUE}", "--not-text \"Could not save\"", "fail"),
        ("rollback", "Undone ${UNIQUE}", "--text \"Undone ${UNIQUE}\"", "fail"),
    ] {
        let steps = format!("- `fill --label Note \"{note}\"`\n- `tap --label Save`");
        home.write("cases/TC-001.md", format!("## Steps\n{steps}\n\n## Expected\n- `expect {expected}`\n"));
        let on = |query: &str| verdicts(&run(&home, &suite, &format!("{}{query}#notes", apps.url("club"))));
        assert_eq!(on(""), ["TC-001 pass"], "without {fault}");
        assert_eq!(on(&format!("?fault={fault}")), [format!("TC-001 {verdict}")], "with {fault}");
    }
}
