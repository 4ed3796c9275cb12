use crate::project::{Outcome, Project};

fn sharded() -> Project {
    let project = Project::lab("")
        .count("A", "", 1)
        .count("B", "depends_on: [A]", 2)
        .count("C", "", 1)
        .count("D", "skip: true", 1)
        .count("E", "", 1);
    for shard in 1..=2 {
        project.qa(&format!("--frozen --shard {shard}/2 --out s{shard}")).ran.ok();
    }
    project
}

fn merge(project: &Project, words: &str) -> Outcome {
    project.run(&format!("qa merge --json {words}")).into()
}

#[test]
fn shards_merge_into_one_report_with_every_case_once_and_its_evidence() {
    let project = sharded();
    let merged = merge(&project, "s2 s1/report.json --out all").is(0, "pass pass pass skipped pass");
    assert!(project.folder().join("all").join(merged.case("E")["screenshot"].as_str().unwrap()).is_file());
    assert!(project.read("all/report.html").contains("data:image/"));

    let project = project.count("E", "", 9);
    let statuses =
        [1, 2].map(|shard| project.qa(&format!("--frozen --shard {shard}/2 --out s{shard}")).ran.status);
    assert_eq!(statuses.iter().sum::<i32>(), 1);
    merge(&project, "s1 s2 --out all").is(1, "pass pass pass skipped fail");
}

#[test]
fn a_merge_that_is_not_one_whole_plan_is_not_green() {
    let project = sharded();
    merge(&project, "s1 s2 --out all").ran.ok();
    merge(&project, "s1 --out all").refused(2, "shard 2/2 is missing");
    assert_eq!(project.read("all/report.json"), "");
    merge(&project, "s1 s1 s2").refused(2, "more than once");
    merge(&project, "s1 nowhere").refused(2, "nowhere");
    merge(&project, "s1 s2 --out s1").refused(2, "one of the shards");

    let mut report: serde_json::Value = serde_json::from_str(&project.read("s2/report.json")).unwrap();
    report["cases"].as_array_mut().unwrap().pop();
    project.write("cut/report.json", report.to_string());
    merge(&project, "s1 cut").refused(2, "is in no shard");
    report["formatVersion"] = 99.into();
    project.write("cut/report.json", report.to_string());
    merge(&project, "s1 cut").refused(2, "newer");

    let project = project.count("C", "", 2);
    project.qa("--frozen --shard 2/2 --out s2");
    merge(&project, "s1 s2").refused(2, "different plans");
}

#[test]
fn a_shard_with_no_case_does_not_spoil_the_run() {
    let project = Project::lab("").count("A", "", 1);
    for shard in 1..=2 {
        project.qa(&format!("--frozen --shard {shard}/2 --out s{shard}")).ran.ok();
    }
    merge(&project, "s1 s2").is(0, "pass");
}
