//! A planted password and a planted API key are in no output, request, stored file or picture. The apps echo
//! the password in red and show nothing else in red, so a red pixel is a leak.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tapproof_sample::PASSWORD;
use tapproof_testkit::{JsonServer, TestHome};

const KEY: &str = "sk-planted-7c1e90b4d2aa";

const PAGE: &str = r#"<!doctype html><meta name=viewport content="width=device-width">
<style>#echo, [type=text] { color: #c62b3c; font: bold 20px sans-serif }</style><h1>Account</h1>
<label>Password <input id=word type=password></label>
<p><button onclick="word.type = 'text'">Show password</button> <button onclick="signIn()">Sign in</button>
<p id=echo></p>
<script>
  function signIn() {
    echo.textContent = document.title = `Your password is ${word.value}`;
    location.hash = encodeURIComponent(word.value);
    console.error(JSON.stringify({ password: word.value }), btoa(word.value));
  }
</script>"#;

#[test]
fn nothing_leaks_from_the_sample_phone() {
    let steps = ["tap --label Account --role tab", "fill --label Email demo@example.com"];
    search_after_signing_in(&planted(), "demo --bug echo-password", "app_sample: true", &steps);
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_leaks_from_a_web_page_that_also_reveals_the_field() {
    let home = planted();
    let url = format!("file://{}", home.write("page.html", PAGE).display());
    search_after_signing_in(
        &home,
        &format!("web {url}"),
        &format!("app_url: {url}"),
        &["tap --label 'Show password'"],
    );
}

#[test]
fn the_search_finds_a_password_that_is_no_declared_secret() {
    let home = crate::attached("--bug echo-password");
    let script = "tap --label Account --role tab\ntap --label 'Sign in'\nscreenshot --output seen.png";
    home.run_with_input("app batch", script).ok();
    let png = fs::read(home.folder().join("seen.png")).unwrap();
    let page =
        format!("<img src=\"data:image/png;base64,{}\">{PASSWORD} {KEY}", BASE64_STANDARD.encode(&png));
    let mut search = Search::default();
    search.look_in("file", &png);
    search.look_in("page", page.as_bytes());
    assert_eq!(search.leaks, ["red in file", "the password in page", "the key in page", "red in page"]);
}

fn planted() -> TestHome {
    TestHome::new().env("PASSWORD", PASSWORD).env("OPENAI_API_KEY", KEY)
}

fn search_after_signing_in(home: &TestHome, start: &str, app: &str, first_steps: &[&str]) {
    let requests = Arc::new(Mutex::new(String::new()));
    let heard = requests.clone();
    let model = JsonServer::start(move |_, request| {
        heard.lock().unwrap().push_str(&request.to_string());
        (401, "", json!({ "error": { "message": format!("Incorrect API key provided: {KEY}") } }))
    });
    home.write(
        "tests/qa-suite.md",
        format!("---\nsuite: Leaks\n{app}\nreset: data\nsecrets: [PASSWORD]\n---\n"),
    );
    home.write("tests/app-map.md", "---\napp: Leaks\nversion: 1\nformat_version: 5\n---\n## Screens\n");
    let steps = [first_steps, &["fill --label Password --secret PASSWORD", "tap --label 'Sign in'"]].concat();
    let steps = steps.join("`\n- `");
    for (id, last_step, expected) in [
        ("A", "", "`expect --text 'Your password is'`"),
        ("B", "", "`expect --not-text 'Your password is'`"),
        ("C", "- Read the message.", "`expect --text Account`"),
        ("D", "", "The message is red."),
    ] {
        let case = format!(
            "---\nid: {id}\ntitle: {id}\n---\n## Steps\n- `{steps}`\n{last_step}\n## Expected\n- {expected}\n"
        );
        home.write(&format!("tests/cases/{id}.md"), case);
    }
    home.run(&format!("start {start}")).ok();
    home.run("app attach").ok();

    let run = format!("qa run tests --model openai:refusing --model-url {}", model.url);
    let mut search = Search::default();
    let mut printed = String::new();
    // The last case leaves the password on the screen of a target that the task still has.
    for line in [
        &format!("{run} --frozen --out frozen"),
        &run,
        "app snapshot --all",
        "app logs",
        "app status",
        "app targets",
        "app doctor",
        "app screenshot --output plain.png",
        "app screenshot --output marked.png --annotate",
        "app tap --label 'Your password' --label-match prefix --expect-text Never --timeout 50",
        "app wait --not-text 'Your password' --timeout 50",
    ] {
        for format in
            ["", "--json"].into_iter().filter(|format| format.is_empty() || !line.contains("--frozen"))
        {
            let ran = home.run(&format!("{line} {format}"));
            search.look_in(line, (ran.stderr + &ran.stdout).as_bytes());
            printed += &ran.stdout;
        }
    }
    let requests = requests.lock().unwrap();
    search.look_in("the model's requests", requests.as_bytes());
    search.look_under(home.folder());
    search.look_under(home.state());

    assert_eq!(search.leaks, [] as [&str; 0]);
    assert!(printed.contains("1 passed, 1 failed, 2 inconclusive"), "{printed}");
    assert!(
        printed.contains("Incorrect API key")
            && printed.contains("text \"Your password is [secret PASSWORD]\"")
    );
    assert!(requests.contains("[secret PASSWORD]") && search.pictures > 10, "{}", search.pictures);
}

#[derive(Default)]
struct Search {
    leaks: Vec<String>,
    pictures: usize,
    /// Most pictures come many times, and looking at one is slow.
    is_red: HashMap<Vec<u8>, bool>,
}

impl Search {
    fn look_under(&mut self, path: &Path) {
        if let Ok(entries) = fs::read_dir(path) {
            entries.flatten().for_each(|entry| self.look_under(&entry.path()));
        } else if path.is_file() {
            self.look_in(&path.display().to_string(), &fs::read(path).unwrap_or_default());
        }
    }

    fn look_in(&mut self, place: &str, bytes: &[u8]) {
        if matches!(image::guess_format(bytes), Ok(image::ImageFormat::Png | image::ImageFormat::Jpeg)) {
            self.pictures += 1;
            let red = |&[r, g, b]: &[u8; 3]| r > 170 && g < 80 && b < 85;
            let look = || image::load_from_memory(bytes).unwrap().into_rgb8().as_chunks().0.iter().any(red);
            if *self.is_red.entry(bytes.into()).or_insert_with(look) {
                self.leaks.push(format!("red in {place}"));
            }
            return;
        }
        let text = String::from_utf8_lossy(bytes);
        for (name, secret) in [("the password", PASSWORD), ("the key", KEY)] {
            if text.contains(secret) || text.contains(&BASE64_STANDARD.encode(secret)) {
                self.leaks.push(format!("{name} in {place}"));
            }
        }
        for embedded in text.split(";base64,").skip(1) {
            let encoded = embedded.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)).next();
            self.look_in(place, &BASE64_STANDARD.decode(encoded.unwrap()).unwrap_or_default());
        }
    }
}
