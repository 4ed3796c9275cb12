//! The demo suite and the sample phone's planted bugs, through the binary.

mod bugs;
mod flows;

use serde_json::Value;
use tapproof_sample::demo;
use tapproof_testkit::TestHome;

/// The demo suite's files, and a sample phone to run them on.
struct Demo {
    home: TestHome,
    target: String,
}

impl Demo {
    fn new(bug: Option<&str>) -> Self {
        let home = TestHome::new().env(demo::SECRET.0, demo::SECRET.1);
        for (path, text) in demo::FILES {
            home.write(path, text);
        }
        let bug = bug.map_or_default(|bug| format!("--bug {bug}"));
        let target = home.run(&format!("start demo {bug} --json")).ok().json()["id"].as_str().unwrap().into();
        Self { home, target }
    }

    fn run(&self, path: &str) -> Vec<Value> {
        let report = self.home.run(&format!("qa run {path} --target {} --json", self.target)).json();
        report["cases"].as_array().unwrap_or_else(|| panic!("{report}")).clone()
    }
}

/// The path and text of the demo case with this id.
fn case(id: &str) -> (&'static str, &'static str) {
    *demo::FILES.iter().find(|(path, _)| path.contains(id)).unwrap()
}

#[test]
fn the_demo_passes_with_nothing_installed() {
    let home = TestHome::new().env("PATH", "");
    let report = home.run("demo --out out --json").ok().json();
    let verdicts: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
    assert_eq!(verdicts, vec!["pass"; demo::FILES.len() - 1]);
    for name in ["report.md", "report.html", "report.json", "junit.xml"] {
        let text = std::fs::read_to_string(home.folder().join("out").join(name)).unwrap();
        assert!(text.contains("TC-008") && !text.contains(demo::SECRET.1), "{name}");
    }
}
