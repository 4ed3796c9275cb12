//! Answers the tools' processes. See `tool.sh` for their side.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::TcpStream,
    path::Path,
};

use serde_json::json;

use crate::{Fault, Shared, UDID, server, xcodebuild};

/// What a tool prints when it succeeds, or its status and complaint.
pub type Outcome = Result<String, (u8, String)>;

pub fn serve(state: &Shared, tool: &TcpStream) -> io::Result<()> {
    let mut words = BufReader::new(tool).split(0).map_while(|word| String::from_utf8(word.ok()?).ok());
    let count = words.next().and_then(|count| count.parse().ok()).unwrap_or(0);
    let command: Vec<String> = words.take(count).collect();
    state.lock().commands.push(command.clone());
    let words: Vec<&str> = command.iter().map(String::as_str).collect();
    let variables = words.iter().filter_map(|word| word.strip_prefix("SIMCTL_CHILD_")?.split_once('='));
    let variables: Vec<_> = variables.collect();
    let outcome = match (words.first().copied(), words.get(1 + variables.len()..).unwrap_or_default()) {
        (Some("xcrun"), ["simctl", arguments @ ..]) => state.lock().simctl(arguments, &variables),
        (Some("xcrun"), ["xcodebuild", "-version"]) => Ok("Xcode 27.0\nBuild version 27A266".into()),
        (Some("xcodebuild"), arguments) => xcodebuild::run(&state.lock().folder, arguments),
        (Some("plutil"), ["-extract", "CFBundleIdentifier", "raw", "-o", "-", plist]) => {
            xcodebuild::bundle_id(plist)
        }
        (Some("idb_companion"), ["--version"]) => {
            let date = if state.lock().has(Fault::OldRuntime) { "Aug 2 2022" } else { "Oct 22 2026" };
            Ok(json!({"build_time": "08:41:07", "build_date": date}).to_string())
        }
        (Some("idb_companion"), arguments) => companion(state, tool, arguments),
        _ => Err((64, format!("unknown command {command:?}"))),
    };
    match outcome {
        Ok(text) => print(tool, 'o', &text).and_then(|()| print(tool, 'x', "0")),
        Err((status, text)) => print(tool, 'e', &text).and_then(|()| print(tool, 'x', &status.to_string())),
    }
}

fn print(mut tool: &TcpStream, channel: char, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| tool.write_all(format!("{channel}{line}\n").as_bytes()))
}

/// The value that follows an option.
pub fn option<'a>(arguments: &[&'a str], name: &str) -> Option<&'a str> {
    arguments.iter().skip_while(|word| **word != name).nth(1).copied()
}

/// Serves for as long as the tool's process lives.
fn companion(state: &Shared, mut tool: &TcpStream, arguments: &[&str]) -> Outcome {
    let refuse = |why: &str| Err((1, format!("Failed to start: {why}")));
    let Some(socket) = option(arguments, "--grpc-domain-sock").map(Path::new) else {
        return refuse("no socket was named, and a test opens no TCP port");
    };
    let mut mac = state.lock();
    if socket.as_os_str().len() > 103 {
        return refuse("unixDomainSocketPathTooLong");
    } else if option(arguments, "--udid") != Some(UDID) || !mac.booted {
        return refuse("the target is offline");
    } else if mac.has(Fault::FailsToStart) {
        return refuse("could not load SimulatorKit");
    }
    let serving = (!mac.has(Fault::NeverStarts)).then(|| server::start(state.clone(), socket));
    mac.runtimes.extend(tool.try_clone());
    mac.sockets.push(socket.into());
    drop(mac);
    if serving.is_some() {
        // More than a pipe holds, so that a reader who does not drain it never sees the next line.
        let _ = print(tool, 'e', &format!("{}\n", "Providing targets. ".repeat(100)).repeat(40));
        let _ = print(tool, 'o', &json!({"grpc_path": socket}).to_string());
    }
    let _ = io::copy(&mut tool, &mut io::sink());
    drop(serving);
    let mut mac = state.lock();
    mac.cut(|at| at == socket);
    if let Some(index) = mac.sockets.iter().position(|running| running == socket) {
        mac.sockets.remove(index);
    }
    Err((1, "Terminated".into()))
}
