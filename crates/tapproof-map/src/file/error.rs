//! Why a map cannot be read. Such a map is never written over.

use super::{FORMAT, MAX_BYTES};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct MapError {
    pub line: usize,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("the App Map holds a merge-conflict marker")]
    Conflict,
    #[error("the App Map has format {0}, and this tapproof reads formats 1 to {FORMAT}")]
    NewerFormat(u64),
    #[error("the App Map's header is broken: {0}")]
    Header(String),
    #[error("a code fence or comment in the App Map is never closed")]
    Unclosed,
    #[error("the App Map is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
}

impl MapError {
    pub fn next_action(&self) -> &'static str {
        match self.cause {
            Cause::Conflict => {
                "Resolve the conflict. Either side will do: the next run adds what is missing."
            }
            Cause::NewerFormat(_) => "Upgrade tapproof.",
            Cause::Header(_) => {
                "Correct the front matter between the two `---` lines at the top of the file."
            }
            Cause::Unclosed => "Close it, or remove that line.",
            Cause::TooLarge => "Shorten the file, or move it away and run `tapproof qa readiness`.",
        }
    }
}
