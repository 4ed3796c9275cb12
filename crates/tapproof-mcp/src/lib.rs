//! Serves commands of the command line as tools of the Model Context Protocol.
//! A call is turned back into words and parsed by the one grammar, so the two can never disagree.

mod server;
mod tool;

pub use server::{Answer, Backend, Work, serve};
pub use tool::{Nature, Tool};
