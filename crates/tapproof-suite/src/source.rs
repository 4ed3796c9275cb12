//! Reads a file's text and cuts it into front matter and body.

use std::io::Read;
use std::path::Path;

use crate::limits::MAX_FILE_BYTES;
use crate::problem::Problem;

pub(crate) fn read(path: &Path) -> Result<String, Problem> {
    let unreadable = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::InvalidData => {
            Problem::new(path, 0, "the file is not UTF-8 text", "Save it as UTF-8.")
        }
        _ => Problem::new(path, 0, format!("cannot be read: {error}"), "Check the path."),
    };
    let metadata = std::fs::metadata(path).map_err(unreadable)?;
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() {
        return Err(Problem::new(path, 0, "is not a file", "Name a Markdown file."));
    }
    within_limit(path, metadata.len())?;
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text))
        .map_err(unreadable)?;
    Ok(text)
}

fn within_limit(path: &Path, bytes: u64) -> Result<(), Problem> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    let message = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
    Err(Problem::new(path, 0, message, "Split it into smaller files."))
}

/// The text with plain line ends, once it is known to be within limits and fully merged.
pub(crate) fn clean(path: &Path, text: &str) -> Result<String, Problem> {
    within_limit(path, text.len() as u64)?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    for (line, number) in text.lines().zip(1..) {
        if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") {
            return Err(Problem::new(path, number, "a merge conflict is left here", "Finish the merge."));
        }
        if line.contains('\0') {
            let fix = "Remove it, and save the file as UTF-8.";
            return Err(Problem::new(path, number, "this line holds a NUL character", fix));
        }
        if line.contains('\u{1b}') {
            let fix = "Remove it; it usually comes with text that was copied from a terminal.";
            return Err(Problem::new(path, number, "this line holds an escape character", fix));
        }
    }
    Ok(text)
}

/// The two halves of a file. Each is padded with blank lines, so its line numbers are the file's.
pub(crate) struct Halves {
    pub front: String,
    pub body: String,
}

pub(crate) fn split(path: &Path, text: &str) -> Result<Halves, Problem> {
    let text = clean(path, text)?;
    let lines: Vec<_> = text.lines().collect();
    let is_rule = |line: &str| line.len() >= 3 && line.chars().all(|c| c == '-');
    let Some(open) = lines.iter().position(|line| !line.trim().is_empty()) else {
        return Err(Problem::new(path, 1, "the file is empty", "Fill it in or delete it."));
    };
    if !is_rule(lines[open].trim()) {
        // Read as Markdown, its keys (`skip`, `depends_on`) would be ignored without a word.
        let late = lines.windows(2).position(|pair| {
            let key = pair[1].split_once(':').map(|(key, _)| key.trim().to_lowercase());
            is_rule(pair[0].trim()) && matches!(key.as_deref(), Some("id" | "title" | "suite"))
        });
        return match late {
            Some(index) => Err(Problem::new(
                path,
                index + 1,
                "the front matter is not at the top of the file",
                "Move the text above this line below the closing `---`.",
            )),
            None => Ok(Halves { front: String::new(), body: text }),
        };
    }
    let close = (open + 1..lines.len()).find(|&at| is_rule(lines[at].trim_end()) || lines[at] == "...");
    let close = close.ok_or_else(|| {
        Problem::new(path, open + 1, "the front matter is never closed", "End it with a line of `---`.")
    })?;
    let padded = |from: usize, to: usize| "\n".repeat(from) + &lines[from..to].join("\n") + "\n";
    Ok(Halves { front: padded(open + 1, close), body: padded(close + 1, lines.len()) })
}
