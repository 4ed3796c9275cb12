//! Finds and reads what a command line names: a suite, a folder of cases, or single cases.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::limits::{MAX_CASES, MAX_DEPTH};
use crate::problem::{Problem, Problems, Result};
use crate::spelling::suggest;
use crate::suite_file::{self, Listed, absolute};
use crate::{Case, Suite, source};

pub const SUITE_FILE: &str = "qa-suite.md";

/// The widest kind of thing that was named. Only suite and folder runs update the App Map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Cases,
    Folder,
    Suite,
}

#[derive(Clone, Debug)]
pub struct Loaded {
    pub suite: Suite,
    /// The selected cases, and others of the suite that they may depend on.
    pub cases: Vec<Case>,
    /// The ids of the cases that were asked for.
    pub selected: Vec<String>,
    pub scope: Scope,
}

/// The `qa-suite.md` at or above a file or folder.
pub fn nearest_suite(path: &Path) -> Option<PathBuf> {
    absolute(path).ok()?.ancestors().map(|dir| dir.join(SUITE_FILE)).find(|suite| suite.is_file())
}

pub fn load(paths: &[PathBuf]) -> Result<Loaded> {
    let mut problems = Problems::default();
    let named: Vec<_> = paths.iter().filter_map(|path| problems.keep(Named::resolve(path))).collect();
    let named = problems.or(named)?;
    let first =
        named.first().ok_or_else(|| Problem::new(Path::new("."), 0, "nothing was named", "Name a suite."))?;
    let owner = &named.iter().find(|named| named.scope == Scope::Suite).unwrap_or(first).suite;
    let owner_dir = owner.as_deref().and_then(Path::parent);
    // A suite of another name, given beside its cases, stands in for the `qa-suite.md` of that folder.
    let foreign = |named: &&Named| match (named.scope, &named.suite) {
        (Scope::Suite, suite) => suite != owner,
        (_, Some(suite)) => suite.parent() != owner_dir,
        (_, None) => owner_dir.is_some_and(|dir| !named.path.starts_with(dir)),
    };
    if let Some(other) = named.iter().find(foreign) {
        let fix = "Run one suite at a time.";
        return Err(Problem::new(&other.path, 0, "belongs to another suite than the other paths", fix).into());
    }
    let (suite, listed) = match owner {
        Some(path) => suite_file::parse(path, &source::read(path)?)?,
        None => (suite_of_its_own(&first.path), Vec::new()),
    };

    let mut reader = Reader::default();
    for named in &named {
        match named.scope {
            Scope::Suite => reader.listed(&suite, &listed),
            Scope::Folder => reader.folder(&named.path),
            Scope::Cases => drop(reader.case(&named.path)),
        }
    }
    let Reader { mut cases, problems, .. } = reader;
    problems.or(())?;
    let selected = cases.iter().map(|case| case.id.clone()).collect();
    let scope = named.iter().map(|named| named.scope).max().unwrap_or(Scope::Cases);
    if scope == Scope::Folder {
        skip_as_listed(&suite, &listed, &mut cases);
    }
    add_dependencies(&suite, &listed, &mut cases)?;
    Ok(Loaded { suite, cases, selected, scope })
}

struct Named {
    path: PathBuf,
    scope: Scope,
    suite: Option<PathBuf>,
}

impl Named {
    fn resolve(given: &Path) -> Result<Self, Problem> {
        let path = absolute(given)?;
        if !path.exists() {
            return Err(Problem::new(given, 0, "no such file or folder", similar_file(&path)));
        }
        let suite = if path.is_dir() {
            // A project's root stands for the suite in its `tests` folder.
            let below = nearest_suite(&path).is_none().then(|| path.join("tests").join(SUITE_FILE));
            [path.join(SUITE_FILE)].into_iter().chain(below).find(|suite| suite.is_file())
        } else {
            suite_file::is_suite(&path, &source::read(&path)?).then(|| path.clone())
        };
        Ok(match suite {
            Some(_) => Self { path, scope: Scope::Suite, suite },
            None if path.is_dir() => Self { suite: nearest_suite(&path), path, scope: Scope::Folder },
            None => Self { suite: nearest_suite(&path), path, scope: Scope::Cases },
        })
    }
}

fn similar_file(missing: &Path) -> String {
    let siblings = missing.parent().and_then(|dir| dir.read_dir().ok()).into_iter().flatten().flatten();
    let names: Vec<_> = siblings.map(|entry| entry.file_name().display().to_string()).collect();
    let name = missing.file_name().unwrap_or_default().to_string_lossy();
    suggest(&name, names.iter().map(String::as_str), "Check the path.")
}

fn suite_of_its_own(path: &Path) -> Suite {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let dir = folder.parent().filter(|_| folder.ends_with("cases")).unwrap_or(folder).to_owned();
    Suite { name: path.file_stem().unwrap_or_default().display().to_string(), dir, ..Suite::default() }
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

pub(crate) fn is_case_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    is_markdown(path) && (name.starts_with("tc-") || name.starts_with("tc_"))
}

/// The case files under a folder, in the order of their names: `TC-*.md`, and any other Markdown
/// file that states expected results. A folder with a suite of its own is that suite's.
pub(crate) fn case_files(dir: &Path, depth: usize) -> Result<Vec<PathBuf>, Problem> {
    let entries = dir.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries
        .map_err(|error| Problem::new(dir, 0, format!("cannot be read: {error}"), "Check the path."))?;
    let mut paths: Vec<_> = entries.into_iter().map(|entry| entry.path()).collect();
    paths.sort();
    let mut files = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name == "node_modules" || name.eq_ignore_ascii_case("readme.md") {
            continue;
        }
        if path.is_dir() {
            if depth < MAX_DEPTH && !path.is_symlink() && !path.join(SUITE_FILE).exists() {
                files.extend(case_files(&path, depth + 1)?);
            }
        } else if is_case_name(&path) || (is_markdown(&path) && looks_like_case(&source::read(&path)?)) {
            files.push(path);
        }
    }
    Ok(files)
}

fn looks_like_case(text: &str) -> bool {
    text.lines().map(str::to_lowercase).any(|line| {
        line.starts_with("id:")
            || (line.starts_with('#') && (line.contains("expected") || line.contains("期待結果")))
    })
}

#[derive(Default)]
struct Reader {
    cases: Vec<Case>,
    /// A file that is named twice is read once.
    read: HashMap<PathBuf, Option<usize>>,
    problems: Problems,
}

impl Reader {
    fn case(&mut self, path: &Path) -> Option<&mut Case> {
        if !self.read.contains_key(path) {
            if self.read.len() == MAX_CASES {
                let message = format!("a run holds at most {MAX_CASES} cases");
                self.problems.push(Problem::new(path, 0, message, "Split the suite."));
            }
            let case = (self.read.len() < MAX_CASES).then(|| self.problems.keep(Case::read(path))).flatten();
            self.read.insert(path.to_owned(), case.is_some().then_some(self.cases.len()));
            self.cases.extend(case);
        }
        self.read[path].map(|at| &mut self.cases[at])
    }

    fn folder(&mut self, dir: &Path) {
        let Some(files) = self.problems.keep(case_files(dir, 0)) else { return };
        if files.is_empty() {
            let fix = "Name a folder that holds TC-*.md files, or run `tapproof qa init`.";
            self.problems.push(Problem::new(dir, 0, "holds no test case", fix));
        }
        for file in files {
            self.case(&file);
        }
    }

    fn listed(&mut self, suite: &Suite, listed: &[Listed]) {
        let file = suite.path.as_deref().unwrap_or(&suite.dir);
        // A suite with no list runs what is in its `cases` folder, which may be nothing yet.
        if listed.is_empty() && suite.cases_dir().is_dir() {
            for file in self.problems.keep(case_files(&suite.cases_dir(), 0)).unwrap_or_default() {
                self.case(&file);
            }
        }
        let by_id = std::cell::LazyCell::new(|| neighbours(suite, &[], &[]).0);
        for entry in listed {
            let by_id = || Some(by_id.get(entry.id.as_ref()?)?.path.clone());
            let found = entry.file(suite).or_else(by_id);
            let Some(path) = found.clone().filter(|path| path.exists()) else {
                let name = entry.path.as_ref().or(entry.id.as_ref()).cloned().unwrap_or_default();
                let found = found.filter(|_| self.problems.room_for_suggestions() > 0);
                let fix = found.map_or_else(|| "Give its `path`.".to_owned(), |path| similar_file(&path));
                self.problems.push(Problem::new(file, entry.line, format!("there is no case `{name}`"), fix));
                continue;
            };
            let Some(case) = self.case(&path) else { continue };
            entry.apply(case);
            if let Some(id) = entry.id.as_ref().filter(|id| **id != case.id) {
                let message = format!("this entry says `{id}`, but the case's own id is `{}`", case.id);
                self.problems.push(Problem::new(file, entry.line, message, "Make them the same."));
            }
        }
    }
}

impl Listed {
    /// Relative to the suite. Suites also give paths from the project's root, or a bare file name.
    fn file(&self, suite: &Suite) -> Option<PathBuf> {
        let written = self.path.as_ref()?.replace('\\', "/");
        let bases =
            [Some(suite.dir.clone()), suite.dir.parent().map(Path::to_owned), Some(suite.cases_dir())];
        let found = bases.into_iter().flatten().map(|base| base.join(&written)).find(|path| path.is_file());
        absolute(&found.unwrap_or_else(|| suite.dir.join(&written))).ok()
    }

    /// A case is skipped if either file says so.
    fn apply(&self, case: &mut Case) {
        case.skip |= self.skip == Some(true);
        case.status = self.status.unwrap_or(case.status);
    }
}

/// A case that the suite's list skips stays skipped when it is reached by another way.
fn skip_as_listed(suite: &Suite, listed: &[Listed], cases: &mut [Case]) {
    let skipped = listed.iter().filter(|entry| entry.skip == Some(true));
    let files: HashSet<_> = skipped.clone().filter_map(|entry| entry.file(suite)).collect();
    let ids: HashSet<_> = skipped.filter_map(|entry| entry.id.as_ref()).collect();
    for case in cases {
        case.skip |= files.contains(&case.path) || ids.contains(&case.id);
    }
}

/// The suite's other cases by id, and the problems of those that could not be read.
fn neighbours(suite: &Suite, listed: &[Listed], beside: &[Case]) -> (HashMap<String, Case>, Problems) {
    let mut folders: Vec<_> =
        beside.iter().filter_map(|case| case.path.parent()).map(Path::to_owned).collect();
    folders.push(suite.cases_dir());
    folders.sort();
    folders.dedup();
    let mut reader = Reader::default();
    let in_folders = folders.iter().flat_map(|dir| case_files(dir, 0).unwrap_or_default());
    for file in listed.iter().filter_map(|entry| entry.file(suite)).chain(in_folders) {
        reader.case(&file);
    }
    skip_as_listed(suite, listed, &mut reader.cases);
    (reader.cases.into_iter().rev().map(|case| (case.id.clone(), case)).collect(), reader.problems)
}

/// Reads further files only when a dependency is missing, so that one case runs although another is broken.
fn add_dependencies(suite: &Suite, listed: &[Listed], cases: &mut Vec<Case>) -> Result<()> {
    let mut known: HashSet<_> = cases.iter().map(|case| case.id.clone()).collect();
    let mut wanted: Vec<_> =
        cases.iter().flat_map(|case| &case.depends_on).filter(|id| !known.contains(*id)).cloned().collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let (mut others, unread) = neighbours(suite, listed, cases);
    while let Some(id) = wanted.pop() {
        if !known.insert(id.clone()) {
            continue;
        }
        match others.remove(&id) {
            Some(case) => {
                wanted.extend_from_slice(&case.depends_on);
                cases.push(case);
            }
            // The missing case may be in one of the broken files. If none is, planning reports the id.
            None => unread.clone().or(())?,
        }
    }
    Ok(())
}
