//! The App Map: screen identity, its file, updates, differences and the impact of a change.
//! Pure: no I/O and no clock.
//!
//! A [`Walk`] through the app gives a [`Lesson`], which updates the [`AppMap`]; a [`Trail`], which a
//! case's route stores; and [`Evidence`], against which stored trails are assessed. A [`Triage`] holds
//! that evidence through a run, and says which case must run next.

mod caution;
mod crossings;
mod deed;
mod diff;
mod drift;
mod element;
mod entered;
mod evidence;
mod file;
mod identity;
mod impact;
mod layout;
mod learn;
mod lesson;
mod naming;
mod need;
mod outline;
mod passage;
mod quote;
mod score;
mod sighting;
mod titles;
mod trail;
mod triage;
mod typed;
mod vocabulary;
mod walk;

pub use caution::{Risk, origin};
pub use crossings::Crossings;
pub use deed::Way;
pub use diff::Change;
pub use drift::drift;
pub use element::{Confidence, Element};
pub use entered::Entered;
pub use evidence::Evidence;
pub use file::{
    AppMap, Cause, Entry, FORMAT, Hop, Language, MAX_BYTES, MAX_ELEMENTS, MAX_SCREENS, MapError, MapScreen,
    Rating, Transition,
};
pub use identity::{Identity, NotAnIdentity, place};
pub use impact::{Assessment, Impact};
pub use layout::Layout;
pub use lesson::{Control, Effect, Fault, Learnt, Lesson};
pub use naming::Names;
pub use passage::{Passage, opening_passages, passages};
pub use score::{Level, Tally};
pub use trail::Trail;
pub use triage::{Candidate, Triage};
pub use typed::Typed;
pub use vocabulary::{dismisses, signs_in, sounds_harmful};
pub use walk::Walk;
