use std::path::Path;

use tapproof_suite::Route;

use crate::{Project, assert_refused};

const FORMAT_1: &str = include_str!("fixtures/route-1.yaml");

fn parse(text: &str) -> tapproof_suite::Result<Route> {
    Route::parse(Path::new("r.yaml"), text)
}

#[test]
fn format_1_still_opens() {
    let route = parse(FORMAT_1).unwrap();
    let actions = &route.legs[0].actions;
    assert_eq!((actions[0].optional, &*actions[1].step), (true, "fill --label Note \"Buy milk ${UNIQUE}\""));
    assert_eq!(route.screens[0].facts, ["uses Button \"Save\""]);
    assert_eq!(parse(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))).unwrap(), route);
    assert_eq!(route.render(), FORMAT_1.replace("\r\n", "\n"));
}

#[test]
fn a_damaged_or_newer_route_names_its_line() {
    assert_refused(parse(&FORMAT_1.replace("version: 1", "version: 2")), "r.yaml:2", "Update tapproof");
    assert_refused(parse(&FORMAT_1.replace("passed: true", "<<<<<<< ours")), "r.yaml:7", "merge conflict");
    assert_refused(parse(&FORMAT_1.replace("optional", "optinal")), "r.yaml:14", "optinal");
}

#[test]
fn writing_changes_only_what_differs_and_spares_what_it_cannot_read() {
    let (project, route) = (Project::new(&[]), parse(FORMAT_1).unwrap());
    let tests = project.path("tests");
    let path = Route::path(&tests, "TC-001", "web");
    assert_eq!(Route::read(&path), Ok(None));
    assert_eq!((route.write(&tests), route.write(&tests)), (Ok(true), Ok(false)));
    assert_eq!(Route::read(&path), Ok(Some(route.clone())));
    std::fs::write(&path, "format_version: 9").unwrap();
    assert!(route.write(&tests).is_err());
    assert_eq!(std::fs::read_to_string(path).unwrap(), "format_version: 9");
}

#[test]
fn the_version_is_read_as_yaml() {
    let (path, text) = (std::path::Path::new("route.yaml"), include_str!("fixtures/route-1.yaml"));
    for version in ["format_version: 1  # mine", "format_version: \"1\""] {
        let edited = text.replace("format_version: 1", version);
        assert_eq!(Route::parse(path, &edited).unwrap(), Route::parse(path, text).unwrap());
    }
}
