//! Flows with state give the same verdicts however often and in whatever order they run.

use crate::{Demo, case};

/// Relaunch, one-time code, phone number, pickers, denied permission, deep link and streamed reply.
const FLOWS: [&str; 7] = ["TC-003", "TC-010", "TC-011", "TC-012", "TC-013", "TC-014", "TC-015"];

#[test]
fn they_pass_twice_in_a_row_and_in_reverse_order() {
    let demo = Demo::new(None);
    let (settings, _) = case("qa-suite").1.split_once("## Test cases").unwrap();
    let mut reversed = FLOWS;
    reversed.reverse();
    for order in [FLOWS, FLOWS, reversed] {
        // With equal priorities, the list's order is the run's.
        for (path, text) in order.map(case) {
            demo.home.write(
                path,
                text.replace("priority: critical", "priority: medium")
                    .replace("priority: high", "priority: medium"),
            );
        }
        demo.home.write(
            "qa-suite.md",
            format!("{settings}## Test cases\n- {}\n", order.map(|id| case(id).0).join("\n- ")),
        );
        assert_eq!(
            demo.home.run("qa plan qa-suite.md --json").ok().json()["order"],
            serde_json::json!(order)
        );
        let results = demo.run("qa-suite.md");
        assert_eq!(results.len(), FLOWS.len());
        for result in results {
            assert_eq!(result["verdict"], "pass", "{}: {}", result["id"], result["reason"]);
        }
    }
}
