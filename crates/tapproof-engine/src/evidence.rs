//! A run's folder, and the pictures and records in it.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Error, Image, ImageFormat, Result};
use tapproof_record::{Record, Report};

const FOLDER: &str = "evidence";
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
                let error = Code::BadUsage.error(format!("cannot write to {}: {error}", named.display()));
                error.next("Give --out a folder that can be written.")
            }),
            None => fresh(&self.current).map_err(|error| Error::io(&self.current.join(".tapproof"), &error)),
        };
        self.folder.get_or_init(make).as_deref().map_err(Error::clone)
    }

    /// Removes the reports of an earlier run, which would speak for this one if it ended without its own.
    pub fn forget_earlier(&self) -> Result<()> {
        match &self.named {
            Some(named) if named.exists() => self.folder().map(drop),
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

fn claim(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Only a run's own folder is cleared; files that merely have these names are not ours to remove.
    if Report::read(folder).is_ok() {
        let removed = REPORTS.map(|name| fs::remove_file(folder.join(name)));
        for result in removed.into_iter().chain([fs::remove_dir_all(folder.join(FOLDER))]) {
            result
                .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        }
    }
    tempfile::tempfile_in(folder).map(drop)
}

fn fresh(current: &Path) -> io::Result<PathBuf> {
    let runs = current.join(".tapproof").join("runs");
    fs::create_dir_all(&runs)?;
    tapproof_host::write_atomically(&runs.join(".gitignore"), "*\n")?;
    let prefix = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
    Ok(tempfile::Builder::new().prefix(&prefix).rand_bytes(4).tempdir_in(runs)?.keep())
}
