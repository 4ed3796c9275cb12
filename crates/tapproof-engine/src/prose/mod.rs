//! Prose: steps for a model or a route, expected results for a judge, and requests in words.

mod legs;
mod models;
mod one_off;
mod player;
mod rejudge;
mod request;

pub use models::check_model;
pub(crate) use models::{Models, check};
pub(crate) use player::{Played, Player};
pub use rejudge::judge_again;
pub use request::{Request, interpret};
pub use tapproof_judge::Exam;
