//! The readiness summary and the front matter, which follow from the rest of the map.

use jiff::ZonedDateTime;

use super::syntax::{end_of_text, field, structural};
use super::words::{MEASURES, SCORE, SUMMARY, Word};
use super::{AppMap, FORMAT, MapScreen};
use crate::quote::leading_digits;
use crate::score::{Level, Tally};

impl AppMap {
    pub fn score(&self) -> Option<u8> {
        let in_summary = || {
            let mut fields = structural(&self.section(SUMMARY)?.lines).filter_map(|(_, line)| field(line));
            leading_digits(fields.find(|(name, _)| SCORE.is(name))?.1).0.parse().ok()
        };
        self.header.number("qa_readiness_score").or_else(in_summary).map(|score| score.min(100) as u8)
    }

    /// The counts of the screens that the cap keeps out of the file.
    pub(super) fn unlisted_tally(&self) -> Option<Tally> {
        self.section(SUMMARY)?.lines.iter().find_map(|line| Tally::read(line))
    }

    pub(super) fn refresh(&mut self, now: &ZonedDateTime) {
        let tally: Tally = self.screens().filter_map(MapScreen::tally).chain(self.unlisted_tally()).sum();
        self.header.set("last_updated", now.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string());
        self.header.set("version", self.version().saturating_add(1));
        self.header.set("format_version", FORMAT);
        self.header.set("screens_count", self.screens().count());
        if tally == Tally::default() && self.score().is_some() {
            return;
        }
        let (score, level) = (tally.score(), Level::of(tally.score()));
        self.header.set("qa_readiness_score", score);
        self.header.set("qa_readiness_level", level.to_string());
        self.summarise(SCORE, &format!("{score}% ({level})"));
        for (word, share) in MEASURES.into_iter().zip(tally.measures()) {
            self.summarise(word, &format!("{share}%"));
        }
    }

    /// Sets one figure, keeping a remark that follows it.
    fn summarise(&mut self, word: Word, figure: &str) {
        let name = word.text(self.language);
        let lines = &mut self.section_mut(SUMMARY).lines;
        let found = structural(lines)
            .find_map(|(at, line)| Some((at, field(line).filter(|(name, _)| word.is(name))?.1)));
        let Some((at, value)) = found else {
            let tally = lines.iter().position(|line| Tally::read(line).is_some());
            lines.insert(tally.unwrap_or(end_of_text(lines)), format!("- **{name}**: {figure}"));
            return;
        };
        // A number that no per cent sign follows is part of the remark.
        let remark = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let bare = remark.is_empty() || remark.starts_with(" (");
        let remark =
            remark.trim_start().strip_prefix(['%', '％']).or(bare.then_some(remark)).unwrap_or(value);
        let remark = [Level::Ready, Level::Conditional, Level::NotReady]
            .iter()
            .find_map(|level| remark.trim_start().strip_prefix(&format!("({level})")))
            .unwrap_or(remark);
        let gap = if remark.len() == value.len() && !remark.is_empty() { " " } else { "" };
        let start = lines[at][..lines[at].len() - value.len()].trim_end();
        lines[at] = format!("{start} {figure}{gap}{remark}");
    }
}
