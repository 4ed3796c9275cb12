//! Prose expected results: a model gives its opinion, and code decides what that is worth.

mod dossier;
mod evidence;
mod exam;
mod line;
mod question;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod wording;

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tapproof_host::Deadline;
use tapproof_model::{Model, ModelError, Prompt, Transcript};
use tapproof_record::{Ending, ItemVerdict, Record, Verdict};
use tapproof_screen::text::{Quoted, shorten};

use self::dossier::Dossier;
use self::evidence::Check;
pub use self::exam::{Exam, Mark};
use self::line::Detail;
use self::question::{Leaning, Memory, Reply};
use self::wording::Wording;
use crate::Judgement;
use crate::finding::Finding;
use crate::verdict::weigh;

/// A model in the judge's seat. It is shared by a run's cases, and keeps nothing of one for the next.
#[derive(Debug)]
pub struct Judge {
    model: Model,
    cache: PathBuf,
    rejudge: bool,
    exam: Mutex<Option<Exam>>,
}

#[derive(Debug)]
pub struct Hearing {
    pub judgement: Judgement,
    pub transcript: Transcript,
    /// The model's reply came from the cache.
    pub reused: bool,
    /// The exam, if the model sat it for this case.
    pub exam: Option<Exam>,
}

impl Judge {
    /// Replies are kept under `cache`. With `rejudge`, those on cases are not reused.
    pub fn new(model: Model, cache: PathBuf, rejudge: bool) -> Self {
        Self { model, cache, rejudge, exam: Mutex::new(None) }
    }

    /// Gives the exam again, whatever is remembered.
    pub fn examine(&self) -> Exam {
        exam::sit(self, true)
    }

    /// Judges a record whose pictures lie under `run`. The exam does not count toward `deadline`.
    pub fn hear(&self, record: &Record, run: &Path, deadline: Deadline) -> Hearing {
        let mut hearing = Hearing {
            judgement: crate::decide(record),
            transcript: Transcript::default(),
            reused: false,
            exam: None,
        };
        let items: Vec<&str> = record
            .expected
            .iter()
            .filter(|item| item.exact.is_none())
            .map(|item| item.text.as_str())
            .collect();
        // No opinion could change a Fail, or finish steps that were not finished.
        let is_open = record.ending == Ending::Completed
            && record.conclusion.is_some()
            && hearing.judgement.verdict() != Verdict::Fail;
        if !is_open || !record.needs_judge() {
            return hearing;
        }
        let (mut findings, reply) =
            match self.opinions(record, &items, run, deadline, &mut hearing.transcript) {
                Ok(opinions) => opinions,
                Err(error) => {
                    let why = format!("It was not judged: {error}.");
                    let dossier = dossier(record, Detail::Full);
                    let findings = items
                        .iter()
                        .map(|item| Finding::unclear(dossier.teller.with_values(item), &why))
                        .collect();
                    hearing.judgement = weigh(record, findings, Some(why));
                    return hearing;
                }
            };
        hearing.reused = hearing.transcript.calls.is_empty();
        let mut doubt = Some(reply.step_not_done.trim())
            .filter(|step| !step.is_empty())
            .map(|step| format!("The judge found a step not done: {}", Quoted(&shorten(step, 300))));
        if let Some(why) = &doubt {
            // What follows from the runner's slip is no fault of the app.
            for finding in &mut findings {
                finding.doubt(ItemVerdict::Fail, why);
            }
        }
        let approves = items.is_empty()
            || reply.items.iter().any(|opinion| opinion.verdict == Leaning::Pass)
            || findings.iter().any(|finding| finding.item.verdict == ItemVerdict::Pass);
        if approves && let Some(why) = self.distrust(&mut hearing.exam) {
            for finding in &mut findings {
                finding.doubt(ItemVerdict::Pass, &why);
            }
            doubt.get_or_insert(why);
        }
        hearing.judgement = weigh(record, findings, doubt);
        hearing
    }

    /// Asks about the repeatable record, then about the full one for the items that need it.
    fn opinions(
        &self,
        record: &Record,
        items: &[&str],
        run: &Path,
        deadline: Deadline,
        transcript: &mut Transcript,
    ) -> Result<(Vec<Finding>, Reply), ModelError> {
        let brief = dossier(record, Detail::Repeatable);
        let mut reply =
            self.ask(&question::prompt(&brief, items, None), self.rejudge, deadline, transcript)?;
        let mut findings = checked(&brief, items, &reply, false);
        let is_visual = |&index: &usize| {
            reply
                .on(index)
                .is_some_and(|opinion| Check::new(&brief, items[index], opinion).needs_screenshot())
        };
        let picture = record
            .picture
            .as_ref()
            .filter(|_| self.model.reads_images() && (0..items.len()).any(|index| is_visual(&index)));
        let picture = picture.and_then(|path| picture_in(run, path));
        let needs_values =
            |index: &usize| reply.on(*index).is_some_and(|opinion| opinion.verdict == Leaning::NeedsValues);
        let again: Vec<usize> = (0..items.len())
            .filter(|index| needs_values(index) || (picture.is_some() && is_visual(index)))
            .collect();
        if !again.is_empty() {
            let (full, saw_screenshot) = (dossier(record, Detail::Full), picture.is_some());
            let asked: Vec<&str> = again.iter().map(|&index| items[index]).collect();
            let second =
                self.ask(&question::prompt(&full, &asked, picture), self.rejudge, deadline, transcript)?;
            for (index, finding) in again.into_iter().zip(checked(&full, &asked, &second, saw_screenshot)) {
                findings[index] = finding;
            }
            // A wrong value may show only now that the values are there.
            if reply.step_not_done.trim().is_empty() {
                reply.step_not_done = second.step_not_done;
            }
        }
        Ok((findings, reply))
    }

    fn ask(
        &self,
        prompt: &Prompt,
        afresh: bool,
        deadline: Deadline,
        transcript: &mut Transcript,
    ) -> Result<Reply, ModelError> {
        let memory = Memory::of(&self.cache, &self.model, prompt);
        if !afresh && let Some(reply) = memory.recall() {
            return Ok(reply);
        }
        self.model.ask(prompt, deadline.remaining(), transcript).inspect(|reply| memory.keep(reply))
    }

    /// Cases that are judged at the same time wait for one sitting.
    fn distrust(&self, sat: &mut Option<Exam>) -> Option<String> {
        let mut known = self.exam.lock();
        if !known.as_ref().is_some_and(Exam::is_complete) {
            *sat = Some(exam::sit(self, false));
            known.clone_from(sat);
        }
        known.as_ref()?.distrust()
    }
}

fn dossier(record: &Record, detail: Detail) -> Dossier<'_> {
    Dossier::of(record, detail, |item| {
        Wording::of(item).demands.into_iter().map(|demand| demand.text).collect()
    })
}

fn checked(dossier: &Dossier<'_>, items: &[&str], reply: &Reply, saw_screenshot: bool) -> Vec<Finding> {
    let finding = |(index, item): (usize, &&str)| match reply.on(index) {
        Some(opinion) => Check::new(dossier, item, opinion).finding(saw_screenshot),
        None => Finding::unclear(dossier.teller.with_values(item), "The judge gave no single verdict on it."),
    };
    items.iter().enumerate().map(finding).collect()
}

/// A stored run may come from elsewhere, and must not have some other file sent to a model.
fn picture_in(run: &Path, path: &str) -> Option<Vec<u8>> {
    let file = run.join(path).canonicalize().ok()?;
    file.starts_with(run.canonicalize().ok()?).then(|| std::fs::read(file).ok())?
}
