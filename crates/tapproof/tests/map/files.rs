//! When the map and routes are written, and when never.

use std::thread;

use crate::pocket::Pocket;

#[test]
fn a_bad_map_is_reported_with_its_line_and_never_overwritten() {
    let pocket = Pocket::with_cases();
    pocket.run("qa run tests --frozen --out frozen").ok();
    for (text, line) in [
        (&b"---\napp: Pocket\n---\n<<<<<<< HEAD\n"[..], 4),
        (b"---\napp: Pocket\nformat_version: 6\n---\n", 3),
        (b"---\napp: Pocket\n", 1),
        (b"---\napp: \x83\x81\x83\x82\n---\n", 2),
    ] {
        let path = pocket.write("tests/app-map.md", text);
        for command in ["qa run tests", "qa readiness", "qa diff", "qa draft", "qa accept frozen"] {
            let ran = pocket.run(command);
            assert!(
                ran.status == 2 && ran.stderr.contains(&format!("app-map.md:{line}: ")),
                "{command}: {}",
                ran.stderr
            );
        }
        assert_eq!(std::fs::read(path).unwrap(), text);
    }
}

#[test]
fn a_single_case_writes_its_route_but_not_the_map() {
    let pocket = Pocket::with_cases();
    pocket.run("qa run tests/cases/TC-1.md").ok();
    assert!(pocket.has("tests/routes/TC-1.sample.yaml") && !pocket.has("tests/app-map.md"));
}

#[test]
fn a_frozen_run_only_proposes_and_accepting_keeps_what_was_written_since() {
    let pocket = Pocket::with_cases();
    pocket.run("qa run tests --frozen --out out").ok();
    assert!(!pocket.has("tests/app-map.md") && !pocket.has("tests/routes"));
    assert!(pocket.has("out/proposed/app-map.md") && pocket.has("out/proposed/routes/TC-1.sample.yaml"));
    pocket.write("tests/app-map.md", "---\napp: Pocket\n---\nA person's words.\n");
    assert_eq!(pocket.run("qa accept out --json").ok().json()["files"].as_array().unwrap().len(), 5);
    let map = pocket.read("tests/app-map.md");
    assert!(map.contains("A person's words.") && map.contains("### Preferences"), "{map}");
    assert!(pocket.run("qa accept out").ok().stdout.contains("up to date"));
    assert_eq!(pocket.run("qa accept tests").status, 2);
}

#[test]
fn the_first_release_s_proposal_is_accepted() {
    let pocket = Pocket::empty();
    pocket.write("out/proposed/proposal.json", include_str!("proposal-1.json"));
    pocket.run("qa accept out").ok();
    assert!(
        pocket.read("tests/app-map.md").contains("Tab \"Shop\" → Shop")
            && pocket.has("tests/routes/TC-1.sample.yaml")
    );
}

#[test]
fn two_runs_at_once_lose_neither_s_update() {
    let pocket = Pocket::with_cases();
    thread::scope(|scope| {
        for shard in ["1/2", "2/2"] {
            let pocket = &pocket;
            scope.spawn(move || pocket.run(&format!("qa run tests --shard {shard}")).ok());
        }
    });
    let map = pocket.read("tests/app-map.md");
    assert!(
        ["version: 2\n", "### Shop", "### Preferences", "### New note"].iter().all(|text| map.contains(text)),
        "{map}"
    );
}

#[test]
fn merged_shards_make_one_update() {
    let pocket = Pocket::with_cases();
    for shard in [1, 2] {
        pocket.run(&format!("qa run tests --frozen --shard {shard}/2 --out shard{shard}")).ok();
    }
    pocket.run("qa merge shard1 shard2 --out all").ok();
    assert!(!pocket.has("tests/app-map.md"));
    pocket.run("qa accept all").ok();
    let map = pocket.read("tests/app-map.md");
    assert!(
        ["\nversion: 1\n", "### Shop", "### Preferences", "### New note"]
            .iter()
            .all(|text| map.contains(text)),
        "{map}"
    );
}

#[test]
fn neither_another_case_s_text_nor_an_echoed_secret_reaches_the_map() {
    let pocket = Pocket::empty();
    pocket.write(
        "tests/qa-suite.md",
        "---\nsuite: Pocket\napp_sample: true\nsecrets: [POCKET_PASSWORD]\n---\n",
    );
    let add = ["tap --label \"Add note\"", "fill --label Note \"Ring the plumber\"", "tap --label Save"];
    pocket.case("TC-1", &add, "--text plumber");
    pocket.case("TC-2", &["tap --label Like --near \"Ring the plumber\""], "--text \"1 like\"");
    let sign_in = [
        "tap --label Account --role tab",
        "fill --label Email demo@example.com",
        "fill --label Password --secret POCKET_PASSWORD",
        "tap --label \"Sign in\"",
    ];
    pocket.case("TC-3", &sign_in, "--text \"Signed in\"");
    let phone = pocket.phone("echo-password");
    for command in ["qa run tests", "qa readiness"] {
        pocket.run(&format!("{command} {phone}")).ok();
        let map = pocket.read("tests/app-map.md");
        assert!(map.contains("Button \"Like\" (near=\"⟨Note⟩\")"), "{map}");
        assert!(["plumber", "demo@", "tulip"].iter().all(|text| !map.contains(text)), "{map}");
    }
    assert!(!pocket.read("tests/routes/TC-3.sample.yaml").contains("tulip"));
}
