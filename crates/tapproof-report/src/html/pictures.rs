//! The screenshots of a report, each embedded once, within a budget of bytes.
//!
//! Most fit as they are and are never decoded, which is what makes writing a report fast.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, ImageReader};
use tapproof_record::{Report, Verdict};

/// For up to 100 cases. Base64 makes it 16 MB, which leaves 4 MB of the promised 20 for text.
const BUDGET: usize = 12_000_000;
/// Enough for a sharp picture at the largest size that the page shows.
const MOST_EACH: usize = 120_000;
const LARGEST_FILE: u64 = 64 << 20;
/// A picture of a case that went wrong gets this many times the bytes of one that passed.
const TROUBLE_WEIGHT: usize = 4;

pub(crate) struct Picture {
    pub width: u32,
    pub height: u32,
    /// A `data:` URL.
    pub url: String,
}

#[derive(Default)]
pub(crate) struct Pictures {
    pub all: Vec<Option<Picture>>,
    by_path: HashMap<String, usize>,
}

/// A distinct file. Its bytes are read again when needed, so that memory stays within the budget.
struct Source {
    path: PathBuf,
    size: usize,
    weight: usize,
}

impl Pictures {
    pub fn load(report: &Report, run: &Path) -> Self {
        let of_cases = report.cases.iter().flat_map(|case| {
            let weight = if case.verdict == Verdict::Pass { 1 } else { TROUBLE_WEIGHT };
            let paths = case.actions.iter().flat_map(|frame| &frame.screenshot).chain(&case.screenshot);
            paths.map(move |path| (path, weight))
        });
        let of_map = report.map.iter().flat_map(|map| &map.screens).flat_map(|screen| &screen.screenshot);
        let (mut sources, mut by_content, mut by_path) =
            (Vec::<Source>::new(), HashMap::new(), HashMap::new());
        for (name, weight) in of_cases.chain(of_map.map(|path| (path, 1))) {
            if !by_path.contains_key(name) {
                let Some((path, bytes)) = read(run, name) else { continue };
                let mut content = DefaultHasher::new();
                bytes.hash(&mut content);
                let at = *by_content.entry((content.finish(), bytes.len())).or_insert_with(|| {
                    sources.push(Source { path, size: bytes.len(), weight });
                    sources.len() - 1
                });
                by_path.insert(name.clone(), at);
            }
            let source = &mut sources[by_path[name]];
            source.weight = source.weight.max(weight);
        }
        let allowances = allot(&sources, BUDGET / 100 * report.cases.len().max(100));
        let jobs: Vec<_> = sources.iter().zip(allowances).collect();
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let all = std::thread::scope(|scope| {
            let work = |jobs: &[(&Source, usize)]| {
                jobs.iter().map(|(source, most)| embed(source, *most)).collect::<Vec<_>>()
            };
            let chunks = jobs.chunks(jobs.len().div_ceil(threads).max(1));
            let running: Vec<_> = chunks.map(|jobs| (jobs.len(), scope.spawn(move || work(jobs)))).collect();
            let lost = |count| std::iter::repeat_with(|| None).take(count).collect();
            running
                .into_iter()
                .flat_map(|(count, thread)| thread.join().unwrap_or_else(|_| lost(count)))
                .collect()
        });
        Self { all, by_path }
    }

    /// The picture's number and the picture, unless its file is missing or broken.
    pub fn get(&self, path: Option<&str>) -> Option<(usize, &Picture)> {
        let at = *self.by_path.get(path?)?;
        Some((at, self.all[at].as_ref()?))
    }
}

/// A stored report may come from another machine, so it can name only files inside its own folder.
fn read(run: &Path, name: &str) -> Option<(PathBuf, Vec<u8>)> {
    let inside =
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let path = inside.then(|| run.join(name))?;
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_FILE)?;
    std::fs::read(&path).ok().map(|bytes| (path, bytes))
}

/// The bytes that each picture may take. What the small ones leave over goes to the large ones.
fn allot(sources: &[Source], mut budget: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..sources.len()).collect();
    order.sort_by_key(|&at| sources[at].size.min(MOST_EACH) / sources[at].weight);
    let mut weights: usize = sources.iter().map(|source| source.weight).sum();
    let mut allowances = vec![0; sources.len()];
    for at in order {
        let Source { size, weight, .. } = sources[at];
        allowances[at] = (budget / weights * weight).min(size).min(MOST_EACH);
        budget -= allowances[at];
        weights -= weight;
    }
    allowances
}

fn embed(source: &Source, most: usize) -> Option<Picture> {
    let bytes = std::fs::read(&source.path).ok()?;
    let format = image::guess_format(&bytes).ok()?;
    let reader = || ImageReader::with_format(Cursor::new(&bytes), format);
    let (width, height) = reader().into_dimensions().ok()?;
    let (format, bytes) = if bytes.len() <= most {
        (format, bytes)
    } else {
        (ImageFormat::Jpeg, shrink(&reader().decode().ok()?, most)?)
    };
    let url = format!("data:{};base64,{}", format.to_mime_type(), BASE64_STANDARD.encode(bytes));
    Some(Picture { width, height, url })
}

fn shrink(picture: &DynamicImage, most: usize) -> Option<Vec<u8>> {
    // About what a screen of text takes at this quality, so that the first try usually fits.
    const BYTES_PER_PIXEL: f64 = 0.16;
    let area = f64::from(picture.width()) * f64::from(picture.height());
    let mut scale = (most as f64 / BYTES_PER_PIXEL / area).sqrt().min(1.0);
    loop {
        let [width, height] =
            [picture.width(), picture.height()].map(|side| (f64::from(side) * scale) as u32);
        if width.min(height) < 16 {
            return None;
        }
        let mut jpeg = Vec::new();
        let small = picture.thumbnail_exact(width, height).into_rgb8();
        JpegEncoder::new_with_quality(&mut jpeg, 70).encode_image(&small).ok()?;
        if jpeg.len() <= most {
            return Some(jpeg);
        }
        scale *= (most as f64 / jpeg.len() as f64).sqrt() * 0.9;
    }
}
