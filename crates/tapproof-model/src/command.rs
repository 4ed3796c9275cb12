//! A model behind a program: the prompt goes to its standard input, and its output is the reply.

use std::path::Path;
use std::process::Command;

use tapproof_host::process::{self, Ending};
use tapproof_host::{Cancel, Deadline, digest, os};

use crate::{Answer, ModelError, Prompt, picture};

const REPLY_BYTES: usize = 1 << 20;
/// A larger file is a compiled program or a model's weights, and too slow to read for each run.
const SCRIPT_BYTES: u64 = 1 << 20;

/// Variables that would tell the program where the cases are.
const WHEREABOUTS: [&str; 3] = ["PWD", "OLDPWD", "INIT_CWD"];

pub(crate) struct Program {
    line: String,
    /// The program and its arguments, unless the line needs a shell.
    words: Option<Vec<String>>,
    secrets: Vec<String>,
}

impl Program {
    pub(crate) fn new(line: &str, secrets: &[String]) -> Result<Self, ModelError> {
        let needs_shell = line.contains(['|', '&', ';', '<', '>', '$', '`', '~', '\\', '\n']);
        let words = shlex::split(line)
            .filter(|words| !needs_shell && words.first().is_some_and(|program| !program.contains('=')))
            .map(|words| words.into_iter().map(anchored).collect::<Vec<_>>());
        if let Some(program) = words.as_ref().map(|words| &words[0])
            && which::which(program).is_err()
        {
            return Err(ModelError::Setup(format!(
                "cmd: cannot find the program {program:?}; check its path"
            )));
        }
        Ok(Self { line: line.to_owned(), words, secrets: secrets.to_vec() })
    }

    pub(crate) fn name(&self) -> &str {
        let program = self.line.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default();
        program.rsplit(['/', '\\']).next().unwrap_or_default().trim_matches(['"', '\'', ';'])
    }

    /// A digest of each file that the line names. `./judge.sh` is another model in another project, or
    /// once it is edited, and must not inherit the exam and the verdicts of the first.
    pub(crate) fn scripts(&self) -> String {
        let words = self.words.clone().or_else(|| shlex::split(&self.line)).unwrap_or_default();
        let is_script = |word: &&String| {
            let file = Path::new(word).metadata().ok().filter(|_| Path::new(word).is_absolute());
            file.is_some_and(|file| file.is_file() && file.len() <= SCRIPT_BYTES)
        };
        words.iter().filter(is_script).filter_map(|word| std::fs::read(word).ok()).map(digest).collect()
    }

    pub(crate) fn ask(
        &self,
        prompt: &Prompt,
        deadline: Deadline,
        cancel: &Cancel,
    ) -> Result<Answer, ModelError> {
        let cannot_run = |error| ModelError::Unavailable(format!("cannot run {}: {error}", self.name()));
        let folder = tempfile::tempdir().map_err(cannot_run)?;
        let mut input = vec![format!(
            "{}\n\nReply with one JSON object that fits this schema, and nothing else:\n{}\n\n---\n\n{}",
            prompt.system, prompt.schema, prompt.user
        )];
        for (number, image) in (1..).zip(&prompt.images) {
            let name = format!("screenshot-{number}.{}", picture::extension(image));
            std::fs::write(folder.path().join(&name), image).map_err(cannot_run)?;
            input.push(format!("Attached image: ./{name}"));
        }
        let mut command = self.command();
        command.current_dir(folder.path());
        for name in self.secrets.iter().map(String::as_str).chain(WHEREABOUTS) {
            command.env_remove(name);
        }
        let finished =
            process::run(command, input.join("\n").as_bytes(), deadline, cancel).map_err(cannot_run)?;
        match finished.ending {
            Ending::TimedOut => Err(ModelError::Timeout),
            Ending::Cancelled => Err(ModelError::Interrupted),
            Ending::Exited(_) if finished.stdout.len() > REPLY_BYTES => Err(ModelError::Truncated),
            Ending::Exited(status) if status.success() => Ok(finished.stdout_text().into()),
            Ending::Exited(status) => Err(ModelError::Unavailable(format!(
                "{} ended with {status}: {} {}",
                self.name(),
                finished.stderr_text(),
                finished.stdout_text()
            ))),
        }
    }

    fn command(&self) -> Command {
        let Some([program, arguments @ ..]) = self.words.as_deref() else {
            return os::shell(&self.line);
        };
        // On Windows an agent's launcher is often a `.cmd` file, which `Command` does not look for.
        let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
        command.args(arguments);
        command
    }
}

/// The program runs in another folder, so a word that names a file here becomes its full path.
fn anchored(word: String) -> String {
    if word.contains(['/', '.'])
        && Path::new(&word).is_file()
        && let Ok(path) = std::path::absolute(&word)
    {
        return path.to_string_lossy().into_owned();
    }
    word
}
