//! Crash reports, which the Simulator's apps leave on the Mac as `.ips` files.

use std::{fmt::Write, fs, path::Path, time::SystemTime};

use serde::Deserialize;
use serde::de::IgnoredAny;

const FRAMES_SHOWN: usize = 20;
const LARGEST_REPORT: u64 = 16 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    pub pid: u64,
    proc_name: String,
    exception: Exception,
    termination: Termination,
    faulting_thread: usize,
    last_exception_backtrace: Vec<Frame>,
    threads: Vec<Thread>,
    used_images: Vec<Image>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Exception {
    r#type: String,
    signal: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Termination {
    indicator: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Thread {
    frames: Vec<Frame>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    image_index: usize,
    image_offset: u64,
    symbol: Option<String>,
    source_file: Option<String>,
    source_line: u64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Image {
    name: String,
}

impl Report {
    /// A report is two JSON values: a header line, then the body.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = serde_json::Deserializer::from_slice(bytes);
        IgnoredAny::deserialize(&mut reader).ok()?;
        Self::deserialize(&mut reader).ok().filter(|report| !report.exception.r#type.is_empty())
    }

    /// The report of process `pid`, among those that every process on the Mac wrote after `since`.
    pub fn find(folder: &Path, pid: u64, since: SystemTime) -> Option<Self> {
        fs::read_dir(folder)
            .ok()?
            .flatten()
            .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "ips"))
            .filter(|entry| {
                entry.metadata().is_ok_and(|file| {
                    file.len() <= LARGEST_REPORT && file.modified().is_ok_and(|at| at >= since)
                })
            })
            .filter_map(|entry| Self::parse(&fs::read(entry.path()).ok()?))
            .find(|report| report.pid == pid)
    }

    pub fn summary(&self) -> String {
        let Exception { r#type: kind, signal } = &self.exception;
        format!("{} crashed: {kind} ({signal}) {}", self.proc_name, self.termination.indicator)
            .trim_end()
            .to_owned()
    }

    /// Where it crashed. An uncaught exception's own trace says more than the thread that aborted.
    pub fn trace(&self) -> String {
        let frames = match self.threads.get(self.faulting_thread) {
            Some(thread) if self.last_exception_backtrace.is_empty() => &thread.frames,
            _ => &self.last_exception_backtrace,
        };
        let mut text = String::new();
        for (index, frame) in frames.iter().take(FRAMES_SHOWN).enumerate() {
            let image = self.used_images.get(frame.image_index).map_or("?", |image| &image.name);
            let _ = match &frame.symbol {
                Some(symbol) => write!(text, "{index:>2} {image} {symbol}"),
                None => write!(text, "{index:>2} {image} + {:#x}", frame.image_offset),
            };
            if let Some(file) = &frame.source_file {
                let _ = write!(text, " ({file}:{})", frame.source_line);
            }
            text.push('\n');
        }
        text
    }
}
