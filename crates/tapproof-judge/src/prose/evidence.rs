//! Checks a model's opinion against the record. Only here does a prose item become a Pass.

use tapproof_record::{Evidence, ItemReport, ItemVerdict};
use tapproof_screen::text::{Quoted, fold, shorten};
use tapproof_screen::{Role, Screen, Visibility};

use super::dossier::Dossier;
use super::line::{Line, Place};
use super::question::{Leaning, Opinion};
use super::text::{holds, mentions, numbers, plain, states};
use super::wording::{Demand, Kind, Presence, Wording};
use crate::finding::{Finding, Grounds};
use crate::foreground::has_left_the_app;

const LEAST_CONFIDENCE: f64 = 0.7;
const MOST_QUOTES: usize = 50;
const MOST_TEXT: usize = 300;

pub(super) struct Check<'a> {
    dossier: &'a Dossier<'a>,
    item: &'a str,
    wording: Wording,
    opinion: &'a Opinion,
    /// The lines that the quotes were found on.
    cited: Vec<&'a Line>,
    invented: Option<&'a str>,
}

impl<'a> Check<'a> {
    pub(super) fn new(dossier: &'a Dossier<'a>, item: &'a str, opinion: &'a Opinion) -> Self {
        let wording = Wording::of(&dossier.teller.marked(item));
        let mut check = Self { dossier, item, wording, opinion, cited: Vec::new(), invented: None };
        for quote in &opinion.quotes {
            // Several lines given as one quote are as good as several quotes.
            if !check.cite(quote) && !quote.lines().all(|line| check.cite(line)) {
                check.invented.get_or_insert(quote);
            }
        }
        check
    }

    /// Whether the quote is in the record. Equal quotes cite equal lines in turn, as rows of a list do.
    fn cite(&mut self, quote: &str) -> bool {
        let bare = fold(quote.trim().trim_start_matches("+ "));
        if !bare.contains(|c: char| !c.is_ascii_punctuation() && !c.is_whitespace()) {
            return true;
        }
        let said = |line: &Line| fold(&self.dossier.teller.named(&line.node.label)).into_owned();
        let found = self
            .dossier
            .lines
            .iter()
            .filter(|line| fold(&line.shown).contains(&*bare) || said(line).contains(&*bare));
        let is_cited = |line: &Line| self.cited.iter().any(|cited| std::ptr::eq(*cited, line));
        let is_whole =
            |line: &Line| said(line) == bare || line.shown.starts_with(&*bare) && bare.contains('"');
        match found.min_by_key(|line| (!is_whole(line), line.place, is_cited(line))) {
            Some(line) if is_cited(line) || self.cited.len() == MOST_QUOTES => true,
            Some(line) => {
                self.cited.push(line);
                true
            }
            // An action or a removed line is truly quoted, though it shows nothing that is there.
            None => self.dossier.text.contains(quote.trim()),
        }
    }

    /// Whether the item is about looks, by its words or by the judge's account.
    pub(super) fn needs_screenshot(&self) -> bool {
        let is_app_text = |word: &&str| self.cited.iter().any(|line| mentions(&line.said, word));
        self.opinion.verdict == Leaning::NeedsScreenshot
            || (self.opinion.verdict == Leaning::Pass
                && self.wording.words_for_looks().any(|word| !is_app_text(&word)))
    }

    pub(super) fn finding(&self, saw_screenshot: bool) -> Finding {
        let observed =
            shorten(&fold(&self.dossier.teller.with_values(&self.opinion.observed)), MOST_TEXT).into_owned();
        let observed = observed.replace(char::is_control, "");
        let confident = (LEAST_CONFIDENCE..=1.0).contains(&self.opinion.confidence);
        let (verdict, observed) = match (self.opinion.verdict, self.invented) {
            _ if self.needs_screenshot() && !saw_screenshot => (
                ItemVerdict::Unclear,
                "It is about looks, which needs a screenshot and a model that reads images.".into(),
            ),
            (Leaning::Pass | Leaning::Fail, Some(quote)) => (
                ItemVerdict::Unclear,
                format!(
                    "The judge quoted {}, which is not in the record.",
                    Quoted(&shorten(quote, MOST_TEXT))
                ),
            ),
            (Leaning::Pass | Leaning::Fail, None) if !confident => {
                (ItemVerdict::Unclear, format!("The judge was not confident. {observed}"))
            }
            (Leaning::Pass, None) => match self.flaw() {
                Some(flaw) => (
                    ItemVerdict::Unclear,
                    format!("The judge passed it, but {}.", self.dossier.teller.with_values(&flaw)),
                ),
                None => (ItemVerdict::Pass, observed),
            },
            (Leaning::Fail, None) => (ItemVerdict::Fail, observed),
            _ => (ItemVerdict::Unclear, observed),
        };
        let quote = |line: &&Line| Evidence {
            quote: shorten(&self.dossier.teller.with_values(&line.shown), MOST_TEXT).into_owned(),
            bounds: (line.place == Place::Final && line.node.visibility == Visibility::Visible)
                .then_some(line.node.bounds),
        };
        let item = ItemReport {
            expected: self.dossier.teller.with_values(self.item),
            exact: false,
            verdict,
            observed,
            evidence: self.cited.iter().map(quote).collect(),
            confidence: Some(self.opinion.confidence.clamp(0.0, 1.0)),
        };
        Finding { item, grounds: self.grounds() }
    }

    /// Why the evidence does not bear out a Pass.
    fn flaw(&self) -> Option<String> {
        let Some(end) = self.dossier.record.conclusion.as_ref().filter(|end| !end.screen.is_blank()) else {
            return Some("the final screen has nothing that can be read".into());
        };
        let shown = self.texts(&end.screen);
        let is_shown = |text: &str| shown.iter().any(|said| holds(said, text));
        let absent: Vec<_> =
            self.opinion.absent.iter().map(|text| plain(text)).filter(|text| !text.is_empty()).collect();
        let forbidden = self.wording.demands.iter().filter(|demand| demand.presence == Presence::Forbidden);
        if let Some(text) =
            absent.iter().chain(forbidden.map(|demand| &demand.text)).find(|text| is_shown(text))
        {
            return Some(format!("{} is on the final screen", Quoted(text)));
        }
        if end.screen.partial && (!absent.is_empty() || self.wording.denies_something()) {
            return Some("the platform cut the screen's tree short, so it proves no absence".into());
        }
        let names_nothing = absent.is_empty() && self.wording.demands.is_empty();
        if self.dossier.is_cut && names_nothing && self.wording.denies_something() {
            return Some(
                "it saw only part of a long screen, and named no text to look for in the rest".into(),
            );
        }
        if has_left_the_app(self.dossier.record) && self.wording.denies_something() {
            return Some("another app is in front, so an absence proves nothing".into());
        }
        let proof: Vec<&Line> = self.cited.iter().copied().filter(|line| self.is_admissible(line)).collect();
        let lacking = self.wording.demands.iter().find(|demand| match demand.presence {
            Presence::Forbidden => false,
            Presence::Either if !is_shown(&demand.text) => false,
            _ => !is_borne_out(demand, &proof, &shown),
        });
        let rests_on_absence = !absent.is_empty() && self.wording.denies_something();
        if lacking.is_none() && (rests_on_absence || proof.iter().any(|line| line.place != Place::Start)) {
            return None;
        }
        Some(match (self.cited.iter().find(|line| !self.is_admissible(line)), lacking) {
            (Some(line), _) if line.typed => {
                "text that the test typed into a field does not show that the app took it".into()
            }
            (Some(_), _) => "its evidence is no longer on the final screen".into(),
            (None, Some(demand)) => format!("its evidence does not hold {}", Quoted(&demand.text)),
            (None, None) => "it gave no evidence".into(),
        })
    }

    fn is_admissible(&self, line: &Line) -> bool {
        let may_have_passed =
            self.wording.looks_back() || matches!(line.node.role, Role::Alert | Role::Dialog);
        (!line.typed || self.wording.is_about_a_field()) && (line.place == Place::Final || may_have_passed)
    }

    /// All of a screen's text, whether or not the judge was sent it. A text that markup has split
    /// in two or three is there too.
    fn texts(&self, screen: &Screen) -> Vec<String> {
        let mut texts: Vec<_> =
            screen.texts().map(|(_, text)| plain(&self.dossier.teller.named(text))).collect();
        texts.dedup();
        let joined: Vec<_> = texts.windows(texts.len().clamp(1, 3)).map(|run| run.join(" ")).collect();
        let fields =
            screen.nodes().iter().filter(|node| node.is_editable() && self.wording.is_about_a_field());
        texts.extend(
            fields
                .filter_map(|node| Some(plain(&self.dossier.teller.named(node.value.as_ref()?))))
                .chain(joined),
        );
        texts
    }

    fn grounds(&self) -> Grounds {
        let held_at_first = self.dossier.record.first.as_ref().is_some_and(|first| {
            let was_there = |line: &&Line| {
                first.nodes().iter().any(|node| tapproof_screen::Changes::same_content(node, &line.node))
            };
            let shown = self.texts(first);
            let was_absent = |text: &String| !shown.iter().any(|said| holds(said, &plain(text)));
            self.cited.iter().all(was_there) && self.opinion.absent.iter().all(was_absent)
        });
        let lasting = self.cited.iter().filter(|line| line.place == Place::Final && !line.node.is_editable());
        Grounds { held_at_first, texts: lasting.map(|line| line.node.label.clone()).collect() }
    }
}

fn is_borne_out(demand: &Demand, proof: &[&Line], shown: &[String]) -> bool {
    let has_number =
        || proof.iter().any(|line| numbers(&line.said).any(|number| number.value == demand.text));
    match &demand.kind {
        Kind::Text => {
            states(&proof.iter().map(|line| line.said.as_str()).collect::<Vec<_>>().join(" "), &demand.text)
        }
        Kind::Amount => has_number(),
        // Rows stand in for digits only where the screen gives no count of its own.
        Kind::Count { of } => {
            let is_counted =
                shown.iter().any(|said| numbers(said).any(|number| !of.is_empty() && number.unit() == *of));
            // In "it is 2." and in 「2です」, no things are counted.
            let counts_things =
                of.starts_with(|c: char| c.is_alphabetic() && (c == 'つ' || !('ぁ'..='ゖ').contains(&c)));
            has_number()
                || (counts_things
                    && !is_counted
                    && demand.text.parse().is_ok_and(|count: usize| count <= proof.len()))
        }
    }
}
