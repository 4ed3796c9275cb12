//! `report.html`: one file that needs no script and no network.

mod chart;
mod embed;
mod film;
mod pictures;

use std::collections::HashMap;
use std::path::Path;

use askama::Template;
use tapproof_record::{CaseReport, MapReport, Origin, Report, Verdict};

use self::chart::{Chart, THUMB_HEIGHT, THUMB_WIDTH};
use self::pictures::Pictures;
use crate::wording;

/// The most bytes of a page with up to 100 cases, and of each further hundred.
const MOST_BYTES: usize = 19_900_000;

/// The text of `report.html`. A picture that is missing from the run's folder is left out.
pub fn html(report: &Report, run: &Path) -> String {
    let screens = report.map.iter().flat_map(|map| &map.screens);
    let names = screens.map(|screen| (screen.id.as_str(), screen.name.as_str())).collect();
    let page = Page { report, pictures: Pictures::of(report, run), names };
    let mut text = page.to_string();
    let most = MOST_BYTES / 100 * report.cases.len().max(100);
    // However much text there is, the pictures keep a share.
    let room = most.saturating_sub(text.len()).max(most / 5);
    text.push_str("\n<svg class=\"store\" aria-hidden=\"true\">\n");
    embed::embed(&mut text, &page.pictures.all, room);
    text + "</svg>\n</body>\n</html>\n"
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    pictures: Pictures,
    /// Of the map's screens, by id.
    names: HashMap<&'a str, &'a str>,
}

impl Page<'_> {
    const STYLE: &'static str = include_str!("../../templates/report.css");

    fn chart<'m>(&self, map: &'m MapReport) -> Chart<'m> {
        Chart::new(map, &self.pictures)
    }

    fn screen_name<'s>(&'s self, id: &'s str) -> &'s str {
        self.names.get(id).copied().unwrap_or(id)
    }

    fn step_shot(&self, case: &CaseReport, frame: &tapproof_record::Frame) -> Option<String> {
        film::step(&self.pictures, case, frame)
    }

    fn last_shot(&self, case: &CaseReport) -> Option<String> {
        film::last(&self.pictures, case)
    }

    /// What needs reading is open from the start, and in a green run the first case, as an example.
    fn starts_open(&self, case: &CaseReport, place: usize) -> bool {
        matches!(case.verdict, Verdict::Fail | Verdict::Inconclusive)
            || self.report.counts_as_failure(case)
            || (place == 0 && self.report.exit_status == 0)
    }

    fn counts(&self) -> [(Verdict, usize); 4] {
        let totals = &self.report.totals;
        [
            (Verdict::Pass, totals.pass),
            (Verdict::Fail, totals.fail),
            (Verdict::Inconclusive, totals.inconclusive),
            (Verdict::Skipped, totals.skipped),
        ]
    }
}

/// The CSS class of a verdict.
fn class(verdict: impl std::fmt::Display) -> String {
    verdict.to_string().to_lowercase()
}

fn origin(origin: Origin) -> Option<&'static str> {
    match origin {
        Origin::Exact => None,
        Origin::Model => Some("model"),
        Origin::Route => Some("replayed"),
        Origin::Healed => Some("healed"),
    }
}

/// The label in an action such as `tap Button "Save"`, since an arrow has room for little else.
fn operated(action: &str) -> &str {
    action.split('"').nth(1).filter(|label| !label.is_empty()).unwrap_or(action)
}

/// SVG text neither wraps nor clips, so it is cut to about `columns` Latin letters.
fn clip(text: &str, columns: usize) -> String {
    let mut used = 0;
    let fits = |c: &char| {
        used += if *c < '\u{1100}' { 1 } else { 2 };
        used <= columns
    };
    let kept: String = text.chars().take_while(fits).collect();
    if kept.len() == text.len() { kept } else { format!("{}…", kept.trim_end()) }
}
