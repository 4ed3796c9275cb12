//! The App Map: screen identity, its file, updates, differences and the impact of a change.
//! Pure: no I/O and no clock.

mod element;
mod identity;
mod layout;
mod naming;
mod quote;
mod typed;

pub use element::{Confidence, Element};
pub use identity::{Identity, NotAnIdentity, place};
pub use layout::Layout;
pub use naming::Names;
pub use typed::Typed;
