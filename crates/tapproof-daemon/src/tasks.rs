//! Listing and ending tasks.

use serde_json::json;
use tapproof_protocol::{Code, Result, TaskCommand};
use tapproof_screen::text::Quoted;

use crate::{
    answer::lines,
    daemon::{Call, Daemon},
};

impl Daemon {
    pub fn task(&self, call: &Call, command: TaskCommand) -> Result<Vec<u8>> {
        self.claims.end_vanished_tasks();
        match command {
            TaskCommand::List => {
                let (mut text, mut tasks) = (Vec::new(), Vec::new());
                for claim in self.claims.all() {
                    let Some(target) = claim.attachment.map(|attachment| attachment.target()) else {
                        continue;
                    };
                    let current = claim.task.name == call.task.name;
                    let notes = [(claim.leased, " (qa run)"), (current, " (this task)")]
                        .map(|note| if note.0 { note.1 } else { "" });
                    text.push(format!("{} {}{}", Quoted(&claim.task.name), target.id, notes.concat()));
                    tasks.push(json!({ "task": claim.task.name, "target": target, "leased": claim.leased, "current": current }));
                }
                call.reply(lines(text, "no task has a target"), json!({ "tasks": tasks }))
            }
            TaskCommand::End { name } => {
                let name = name.unwrap_or_else(|| call.task.name.clone());
                if name != call.task.name && self.claims.all().iter().any(|claim| claim.task.name == name) {
                    let refusal =
                        Code::ApprovalRequired.error(format!("{} is another live task", Quoted(&name)));
                    let question = format!("End the task {} and free its target?", Quoted(&name));
                    call.require_consent(
                        &question,
                        refusal.next("Ask a person to end it in their own terminal."),
                    )?;
                }
                let ended = !self.claims.release(|claim| claim.task.name == name).is_empty();
                let text = format!("{} {}", Quoted(&name), if ended { "is ended" } else { "had no target" });
                call.reply(text, json!({ "task": name, "ended": ended }))
            }
        }
    }
}
