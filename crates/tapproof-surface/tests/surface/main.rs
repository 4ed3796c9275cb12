//! The act-and-verify loop against a scripted driver, where the timing of an app can be chosen exactly.

mod effects;
mod hints;
mod privacy;
mod quiet;
mod refs;
mod script;
mod verdicts;
