//! `tapproof mcp`, driven by the official TypeScript SDK's client in `client.test.js`, and line by line.

mod wire;

use std::process::Command;

use tapproof_testkit::{Ran, TestHome};

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn the_official_client_operates_an_app_and_runs_a_suite() {
    let home = TestHome::new();
    let tapproof = home.command();
    let mut node = Command::new("node");
    node.arg("--test").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/client.test.js"));
    node.envs(tapproof.get_envs().filter_map(|(name, value)| Some((name, value?))));
    node.env("TAPPROOF", tapproof.get_program()).env_remove("CI").current_dir(home.folder());
    Ran::from(node.output().unwrap()).ok();
}
