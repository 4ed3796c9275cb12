//! The distinct screenshots of a report, each with a number by which the page refers to it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};

use image::{ImageFormat, ImageReader};
use tapproof_record::{Report, Verdict};

const LARGEST_FILE: u64 = 64 << 20;

/// Only its header has been read, so that memory does not grow with the size of the originals.
pub(crate) struct Picture {
    pub path: PathBuf,
    pub format: ImageFormat,
    pub size: usize,
    pub width: u32,
    pub height: u32,
    /// It is of a case that did not pass.
    pub troubled: bool,
}

#[derive(Default)]
pub(crate) struct Pictures {
    pub all: Vec<Picture>,
    by_path: HashMap<String, Option<usize>>,
    /// The first picture of each size, until a second one gives a reason to read it.
    by_size: HashMap<usize, Option<usize>>,
    by_content: HashMap<(usize, u64), usize>,
}

impl Pictures {
    pub fn of(report: &Report, run: &Path) -> Self {
        let of_cases = report.cases.iter().flat_map(|case| {
            let paths = case.actions.iter().flat_map(|frame| &frame.screenshot).chain(&case.screenshot);
            paths.map(|path| (path, case.verdict != Verdict::Pass))
        });
        let of_map = report.map.iter().flat_map(|map| &map.screens).flat_map(|screen| &screen.screenshot);
        let mut pictures = Self::default();
        for (name, troubled) in of_cases.chain(of_map.map(|path| (path, false))) {
            if !pictures.by_path.contains_key(name) {
                let number = open(run, name).map(|picture| pictures.add(picture));
                pictures.by_path.insert(name.clone(), number);
            }
            if let Some(number) = pictures.by_path[name] {
                pictures.all[number].troubled |= troubled;
            }
        }
        pictures
    }

    /// Its number, which is that of an equal picture if there is one.
    fn add(&mut self, picture: Picture) -> usize {
        let next = self.all.len();
        let mut number = next;
        if let Some(first) = self.by_size.get_mut(&picture.size) {
            self.by_content.extend(first.take().and_then(|first| Some((content(&self.all[first])?, first))));
            number =
                content(&picture).map_or(next, |content| *self.by_content.entry(content).or_insert(next));
        } else {
            self.by_size.insert(picture.size, Some(next));
        }
        self.all.extend((number == next).then_some(picture));
        number
    }

    /// The picture's number and the picture, unless its file is missing or no picture.
    pub fn get(&self, path: Option<&str>) -> Option<(usize, &Picture)> {
        let number = (*self.by_path.get(path?)?)?;
        Some((number, &self.all[number]))
    }
}

/// A stored report may come from another machine, so it can name only files inside its own folder.
fn open(run: &Path, name: &str) -> Option<Picture> {
    let inside =
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let path = inside.then(|| run.join(name))?;
    let file = path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_FILE)?;
    let reader = ImageReader::open(&path).and_then(ImageReader::with_guessed_format).ok()?;
    let format = reader.format()?;
    let (width, height) = reader.into_dimensions().ok()?;
    Some(Picture { path, format, size: file.len() as usize, width, height, troubled: false })
}

fn content(picture: &Picture) -> Option<(usize, u64)> {
    let mut hasher = DefaultHasher::new();
    std::fs::read(&picture.path).ok()?.hash(&mut hasher);
    Some((picture.size, hasher.finish()))
}
