use std::fs;

use tapproof_sample::BUGS;
use tapproof_testkit::TestHome;

use crate::project::Outcome;

#[test]
fn the_demo_is_green_and_writes_four_reports_in_a_folder_that_ignores_itself() {
    let home = TestHome::new();
    let outcome = Outcome::from(home.run("demo --json").ok());
    assert!(outcome.cases().len() > 10 && outcome.cases().iter().all(|case| case["verdict"] == "pass"));

    let runs = home.folder().join(".tapproof/runs");
    assert_eq!(fs::read_to_string(runs.join(".gitignore")).unwrap(), "*\n");
    let run =
        fs::read_dir(runs).unwrap().map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
    for name in ["report.md", "report.html", "junit.xml"] {
        assert!(fs::read_to_string(run.join(name)).unwrap().contains("TC-001"), "{name}");
    }
    assert_eq!(fs::read_to_string(run.join("report.json")).unwrap(), outcome.ran.stdout);
    for case in outcome.cases() {
        assert!(run.join(case["screenshot"].as_str().unwrap()).is_file());
        let record = tapproof_record::Record::read(&run.join(case["record"].as_str().unwrap())).unwrap();
        assert_eq!(record.entries.len(), case["actions"].as_array().unwrap().len());
    }
}

#[test]
fn bugs_are_listed_name_first_and_an_unknown_one_is_refused() {
    let home = TestHome::new();
    let listed = home.run("demo --list-bugs").ok().stdout;
    let names: Vec<_> = listed.lines().map(|line| line.split_whitespace().next().unwrap()).collect();
    assert_eq!(names, BUGS.iter().map(|bug| bug.name).collect::<Vec<_>>());
    Outcome::from(home.run("demo --json --bug dead-safe")).refused(2, "dead-safe");
}
