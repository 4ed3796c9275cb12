//! The App Map: screen identity, its file, updates, differences and the impact of a change.
//! Pure: no I/O and no clock.
//!
//! A [`Walk`] through the app gives a [`Lesson`], which updates the [`AppMap`]; a [`Trail`], which a
//! case's route stores; and [`Evidence`], against which stored trails are assessed.

mod caution;
mod deed;
mod diff;
mod drift;
mod element;
mod file;
mod identity;
mod impact;
mod layout;
mod learn;
mod lesson;
mod naming;
mod need;
mod quote;
mod score;
mod trail;
mod typed;
mod walk;

pub use caution::{Risk, dismisses, origin, signs_in, sounds_harmful};
pub use deed::Way;
pub use diff::Change;
pub use drift::drift;
pub use element::{Confidence, Element};
pub use file::{
    AppMap, Cause, Entry, FORMAT, Hop, Language, MAX_BYTES, MAX_ELEMENTS, MAX_SCREENS, MapError, MapScreen,
    Rating, Transition,
};
pub use identity::{Identity, NotAnIdentity, place};
pub use impact::{Assessment, Evidence, Impact};
pub use layout::Layout;
pub use lesson::{Control, Effect, Fault, Learnt, Lesson};
pub use naming::Names;
pub use score::{Level, Tally};
pub use trail::{Passage, Trail, passages};
pub use typed::Typed;
pub use walk::Walk;
