//! The manual is held to the product.

use std::{collections::BTreeSet, fs, path::Path};

use tapproof_protocol::{Code, words};
use tapproof_testkit::TestHome;

fn pages() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [root.clone(), root.join("docs")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path());
    let markdown = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    markdown.map(|path| (path.display().to_string(), fs::read_to_string(&path).unwrap())).collect()
}

fn page(name: &str) -> String {
    pages().into_iter().find(|page| page.0.ends_with(name)).unwrap().1
}

/// The lines of the fenced blocks that open with `fence`.
fn blocks<'a>(text: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(fence))
        .flat_map(str::lines)
}

/// The words of a line that runs tapproof, up to any comment, pipe or redirection.
fn command(line: &str) -> Option<Vec<String>> {
    let line = line.trim().trim_start_matches("$ ");
    let line = line.strip_prefix("tapproof ").or_else(|| line.strip_prefix("cargo run -- "))?;
    let words = words::split(line.split("  #").next()?.trim_end_matches('\\'))
        .unwrap_or_else(|error| panic!("{line}: {error}"));
    Some(
        words
            .into_iter()
            .take_while(|word| !["#", "|", ">", "&&", "||", "&"].contains(&word.as_str()))
            .collect(),
    )
}

#[test]
fn each_transcript_runs_and_prints_what_it_shows() {
    let mut commands = 0;
    for (name, text) in pages()
        .into_iter()
        .filter(|page| ["README.md", "README.ja.md", "commands.md"].iter().any(|name| page.0.ends_with(name)))
    {
        let home = TestHome::new();
        let mut printed = String::new();
        for line in blocks(&text, "console\n") {
            if line.starts_with("$ ") {
                let ran = home.run_args(command(line).unwrap());
                printed = ran.stdout + &ran.stderr;
                commands += 1;
            } else {
                assert!(
                    line.split('…').all(|part| printed.contains(part)),
                    "{name} shows\n{line}\nbut tapproof printed\n{printed}"
                );
            }
        }
    }
    assert!(commands >= 10);
}

#[test]
fn every_command_and_flag_in_the_manual_exists() {
    let home = TestHome::new();
    let mut commands = BTreeSet::new();
    for (_, text) in pages() {
        commands.extend(blocks(&text, "sh\n").chain(blocks(&text, "console\n")).filter_map(command));
    }
    assert!(commands.len() > 20);
    for words in commands {
        let depth =
            if ["app", "qa", "start", "task", "approvals"].contains(&words[0].as_str()) { 2 } else { 1 };
        let help = home.run_args(words.iter().take(depth).map(String::as_str).chain(["--help"])).ok().stdout;
        for flag in words.iter().take_while(|word| *word != "--").filter(|word| word.starts_with("--")) {
            assert!(help.contains(flag.split('=').next().unwrap()), "{words:?}: {flag}");
        }
    }
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    for (name, text) in pages() {
        let prose: String =
            text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(Path::new(&name).with_file_name(target).exists(), "{name} links to {target}");
        }
    }
}

#[test]
fn the_error_page_lists_exactly_the_codes() {
    let page = page("errors.md");
    let listed: BTreeSet<String> =
        page.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0.into())).collect();
    assert_eq!(listed, Code::ALL.iter().map(ToString::to_string).collect());
}

#[test]
fn dependencies_point_down_the_architecture_table() {
    let (page, crates) = (page("architecture.md"), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let cells =
        page.lines().filter(|line| line.starts_with("| `tapproof")).map(|row| row.split('|').nth(1).unwrap());
    let full = |name: &str| format!("tapproof{}", name.trim_start_matches("tapproof"));
    let rows: Vec<Vec<String>> =
        cells.map(|cell| cell.split('`').skip(1).step_by(2).map(full).collect()).collect();
    let uses = |name: &str| {
        let manifest = fs::read_to_string(crates.join(name).join("Cargo.toml")).unwrap();
        let shipped = manifest.split("dev-dependencies]").next().unwrap().lines();
        let own = shipped.filter(|line| line.starts_with("tapproof-"));
        own.map(|line| line.split(['.', ' ']).next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert!(rows.len() > 10);
    for (level, row) in rows.iter().enumerate() {
        for (name, used) in row.iter().flat_map(|name| uses(name).into_iter().map(move |used| (name, used))) {
            assert!(
                rows[level..].concat().contains(&used),
                "{name} uses {used}, which is not at or below it"
            );
        }
    }
    for (name, barred) in [("-runner", "-judge"), ("-judge", "-runner"), ("-judge", "-map")] {
        assert!(!uses(&full(name)).contains(&full(barred)), "{name} uses {barred}");
    }
}
