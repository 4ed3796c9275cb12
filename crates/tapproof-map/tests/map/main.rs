//! The App Map through its public face.

mod caution;
mod file;
mod identity;
mod properties;
mod selection;
mod sketch;
mod update;
