//! What a runner needs from the engine.

use std::sync::Arc;
use std::time::Duration;

use tapproof_model::Variables;
use tapproof_protocol::{Step, Trace};
use tapproof_record::{Ending, Origin};
use tapproof_screen::Screen;

/// The app under test, and what is known about it. An `Err` means that the attempt cannot go on.
pub trait Stage {
    /// The screen now, with secrets redacted.
    fn screen(&mut self) -> Result<Arc<Screen>, Ending>;

    /// Expands, performs and records an action or a wait. Its own failure is in the trace.
    fn perform(&mut self, step: &Step, origin: Origin) -> Result<Trace, Ending>;

    /// The screen once loading, spinners and streaming text have ended, or have had their time.
    fn rest(&mut self) -> Result<Arc<Screen>, Ending>;

    /// An image with secrets blanked.
    fn picture(&mut self) -> Result<Vec<u8>, Ending>;

    fn time_left(&self) -> Duration;

    fn variables(&self) -> Variables;

    /// Which screen this is, whatever data it shows, as a route stores it.
    fn identify(&self, screen: &Screen) -> String;

    fn recognises(&self, identity: &str, screen: &Screen) -> bool;

    /// The App Map as a model reads it.
    fn map_text(&self) -> Option<&str> {
        None
    }

    /// The App Map's name for this screen.
    fn name_of(&self, _screen: &Screen) -> Option<String> {
        None
    }

    /// The App Map's steps from this screen to the one named.
    fn path(&self, _from: &Screen, _to: &str) -> Option<Vec<Step>> {
        None
    }
}
