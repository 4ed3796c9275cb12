//! The film strip: a picture of each screen that a gesture meets. It is taken before the gesture and fetched
//! after it, so that the target can draw and encode it meanwhile.

use std::sync::Arc;

use tapproof_screen::{Changes, Screen};

use crate::attempt::Attempt;

pub(crate) struct Frame {
    screen: Arc<Screen>,
    /// The digest of a screen that a preset crosses.
    key: Option<String>,
    /// Set for a screen that has a picture already.
    path: Option<String>,
}

impl Attempt<'_, '_> {
    pub fn shoot(&mut self) -> Option<Frame> {
        let screen = self.film.as_ref().and(self.latest.clone())?;
        let last =
            self.pictured.clone().filter(|(pictured, _)| Changes::between(pictured, &screen).is_empty());
        if let Some((screen, path)) = last {
            return Some(Frame { screen, key: None, path: Some(path) });
        }
        let key =
            self.preset.as_ref().and_then(|_| serde_json::to_vec(&screen).ok()).map(tapproof_host::digest);
        let path = key.as_ref().and_then(|key| self.stage.run.evidence.familiar.lock().get(key).cloned());
        if path.is_none() {
            self.stage.lease.expose().ok()?;
        }
        Some(Frame { screen, key, path })
    }

    /// Stores the picture, and gives its path.
    pub fn develop(&mut self, Frame { screen, key, path }: Frame) -> Option<String> {
        let run = self.stage.run;
        let path = path.or_else(|| {
            let name = format!("{}-{:02}", self.film.as_ref()?, self.record.entries.len() + 1);
            run.keep_picture(&name, &self.stage.lease.develop().ok()?)
        })?;
        run.evidence.familiar.lock().extend(key.map(|key| (key, path.clone())));
        self.pictured = Some((screen, path.clone()));
        Some(path)
    }
}
