//! Printing answers and errors.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use serde_json::json;
use tapproof_protocol::Error;

/// Prints a line. A reader that has gone, as in `| head`, is no error.
pub fn print(line: impl AsRef<[u8]>) {
    let _ = io::stdout().lock().write_all(&[line.as_ref(), b"\n"].concat());
}

/// Reports the error, and gives the exit status that goes with it.
pub fn fail(error: &Error, json: bool) -> ExitCode {
    if json {
        print(json!({ "ok": false, "error": error }).to_string());
    } else {
        let _ = writeln!(anstream::stderr(), "{}", error.explained());
    }
    error.code.exit_status().into()
}
