//! The driver interface, and the loop that selects, acts, settles and verifies.

mod act;
mod ambient;
mod budget;
mod conclude;
mod driver;
mod effect;
mod enter;
mod follow;
mod hints;
mod idle;
mod listing;
mod locate;
mod mirror;
mod person;
mod picture;
mod privacy;
mod refs;
mod scroll;
mod session;
mod settle;
mod surface;
mod timeline;
mod verify;
mod wait;

pub use budget::Budget;
pub use driver::{
    Aim, Connection, Driver, Exposure, FrameSink, Input, Lifecycle, MirrorGuard, Platform, Runtime,
    TouchPhase, developed,
};
pub use effect::Effect;
pub use listing::Listing;
pub use picture::picture_size;
pub use session::Health;
pub use surface::Surface;
pub use timeline::{Outcome, Recent};
