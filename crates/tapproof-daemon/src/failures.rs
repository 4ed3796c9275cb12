//! The folder that a failed action leaves behind.

use std::{fs, io, path::PathBuf};

use serde_json::json;
use tapproof_protocol::{Error, Trace};
use tapproof_surface::Surface;

use crate::daemon::{Call, Daemon};

const FORMAT_VERSION: u32 = 1;
const FOLDERS_KEPT: usize = 50;

impl Daemon {
    /// Saves the failure and names the folder in the error. A full disk must not hide the error itself.
    pub fn keep_failure(&self, call: &Call, surface: &Surface, trace: &Trace, error: Error) -> Error {
        match self.save(call, surface, trace, &error) {
            Ok(folder) => error.with("folder", folder),
            Err(_) => error,
        }
    }

    fn save(&self, call: &Call, surface: &Surface, trace: &Trace, error: &Error) -> io::Result<PathBuf> {
        let all = self.home.folder("actions")?;
        // Ids grow with time, so the order of names is the order of age.
        let mut old: Vec<PathBuf> = fs::read_dir(&all)?.flatten().map(|entry| entry.path()).collect();
        old.sort_unstable();
        for folder in old.iter().rev().skip(FOLDERS_KEPT - 1) {
            let _ = fs::remove_dir_all(folder);
        }
        let folder = all.join(&trace.action_id);
        fs::create_dir_all(&folder)?;
        let step = surface
            .recent()
            .into_iter()
            .find(|recent| recent.action_id == trace.action_id)
            .map(|recent| recent.step);
        let record = json!({ "formatVersion": FORMAT_VERSION, "ok": false, "actionId": trace.action_id, "step": step, "error": error, "trace": trace });
        fs::write(folder.join("action.json"), serde_json::to_vec_pretty(&record)?)?;
        if !error.is_disconnection() {
            let _ = surface.picture(false, &call.budget(Call::USUAL));
        }
        if let Some(picture) = surface.health().picture {
            fs::write(folder.join("screenshot.png"), &picture.bytes)?;
        }
        Ok(folder)
    }
}
