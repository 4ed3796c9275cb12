//! A run's folder, and the pictures and records in it.

use std::{
    collections::HashMap,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Error, Image, ImageFormat, Result};
use tapproof_record::{Record, Report};

const FOLDER: &str = "evidence";
/// Shows that tapproof made the folder. It is not hidden, since CI artifacts leave hidden files out.
const MARKER: &str = "written-by-tapproof.txt";
const REPORTS: [&str; 4] = [Report::FILE, "report.md", "report.html", "junit.xml"];

pub(crate) struct Evidence {
    current: PathBuf,
    named: Option<PathBuf>,
    folder: OnceLock<Result<PathBuf>>,
    /// Pictures of the screens that presets cross, by the screen's digest. Most cases cross the same ones.
    pub familiar: Mutex<HashMap<String, String>>,
}

impl Evidence {
    pub fn new(current: &Path, named: Option<&Path>) -> Self {
        let named = named.map(|named| current.join(named));
        Self { current: current.into(), named, folder: OnceLock::new(), familiar: Mutex::default() }
    }

    pub fn folder(&self) -> Result<&Path> {
        let make = || match &self.named {
            Some(named) => claim(named).map(|()| named.clone()).map_err(|error| {
                let message = format!("cannot write to {}: {error}", named.display());
                match error.kind() {
                    ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                        Code::Io.error(message)
                    }
                    _ => Code::BadUsage.error(message).next("Give --out a folder that can be written."),
                }
            }),
            None => fresh(&self.current).map_err(|error| Error::io(&self.current.join(".tapproof"), &error)),
        };
        self.folder.get_or_init(make).as_deref().map_err(Error::clone)
    }

    /// Removes the reports and the proposal of an earlier run, which would speak for this one if it ended without its own.
    pub fn forget_earlier(&self) -> Result<()> {
        match &self.named {
            Some(named) if named.exists() => self.folder().and_then(crate::mapping::forget_proposal),
            _ => Ok(()),
        }
    }

    pub fn keep_picture(&self, name: &str, image: &Image) -> Result<String> {
        let extension = if image.format == ImageFormat::Png { "png" } else { "jpg" };
        self.keep(&format!("{FOLDER}/{name}.{extension}"), &image.bytes)
    }

    pub fn keep_record(&self, name: &str, record: &Record) -> Result<String> {
        let json = serde_json::to_vec(record).map_err(|error| Code::Internal.error(error.to_string()))?;
        self.keep(&format!("{FOLDER}/{name}.json"), &json)
    }

    /// Copies in the evidence of another run. Links are left out: that run may come from another machine,
    /// and must not lead to this one's files.
    pub fn adopt(&self, run: &Path) -> Result<()> {
        let mut pending = vec![FOLDER.to_owned()];
        while let Some(relative) = pending.pop() {
            let source = run.join(&relative);
            let failed = |error| Error::io(&source, &error);
            match fs::symlink_metadata(&source) {
                Ok(found) if found.is_dir() => {
                    for entry in fs::read_dir(&source).map_err(failed)? {
                        pending.push(format!("{relative}/{}", entry.map_err(failed)?.file_name().display()));
                    }
                }
                Ok(found) if found.is_file() => {
                    self.keep(&relative, &fs::read(&source).map_err(failed)?)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn keep(&self, relative: &str, bytes: &[u8]) -> Result<String> {
        let folder = self.folder()?;
        // The folder alone is named, so that a full disk is one warning and not one for each file.
        tapproof_host::write_atomically(&folder.join(relative), bytes).map_err(|error| {
            Code::Io.error(format!(
                "Evidence could not be written to {}: {}.",
                folder.display(),
                error.kind()
            ))
        })?;
        Ok(relative.into())
    }
}

/// Clears what an earlier run left in the folder, and nothing else.
fn claim(folder: &Path) -> io::Result<()> {
    let (evidence, ours) = (folder.join(FOLDER), folder.join(FOLDER).join(MARKER).exists());
    if !ours && fs::read_dir(&evidence).is_ok_and(|mut files| files.next().is_some()) {
        return Err(io::Error::other(format!(
            "its folder `{FOLDER}` holds files that tapproof did not write"
        )));
    }
    if ours || Report::read(folder).is_ok() {
        let removed = REPORTS.map(|name| fs::remove_file(folder.join(name)));
        for result in removed.into_iter().chain([fs::remove_dir_all(&evidence)]) {
            result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        }
    }
    fs::create_dir_all(&evidence)?;
    fs::write(evidence.join(MARKER), "The next run with this --out folder replaces all that is here.\n")
}

fn fresh(current: &Path) -> io::Result<PathBuf> {
    let runs = current.join(".tapproof").join("runs");
    fs::create_dir_all(&runs)?;
    tapproof_host::write_atomically(&runs.join(".gitignore"), "*\n")?;
    let prefix = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
    let folder = tempfile::Builder::new().prefix(&prefix).rand_bytes(4).tempdir_in(runs)?.keep();
    claim(&folder).map(|()| folder)
}
