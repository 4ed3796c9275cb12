//! "Still" and "loading": a page is at rest exactly when what the input began has ended.

use tapproof_protocol::Deadline;
use tapproof_screen::{Motion, Screen};
use tapproof_surface::Input;

use crate::page::{Page, deadline};

/// Taps a button that runs `script`, and gives the first screen that the driver calls at rest.
fn at_rest_after(script: &str, standing: &str) -> Screen {
    let page = Page::of(&format!(
        "<button id=b>Go</button><script>const sleep = ms => new Promise(done => setTimeout(done, ms)); {standing};
         b.onclick = async () => {{ {script} }}</script>"
    ));
    let driver = &page.connection.driver;
    driver.send(&Input::Tap(page.node("Go").bounds.center()), deadline()).unwrap();
    let limit = deadline();
    loop {
        let screen = driver.read(deadline()).unwrap();
        if screen.motion == Motion::Still && !screen.loading {
            return screen;
        }
        assert!(!limit.passed(), "never at rest after `{script}` beside `{standing}`");
        driver.wait_for_change(Deadline::after_ms(100));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_is_not_at_rest_until_what_the_tap_began_has_ended() {
    for script in [
        "await sleep(300); say('answered')",
        "await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame); say('answered')",
        "const c = new MessageChannel(); c.port1.onmessage = () => say('answered'); c.port2.postMessage(0)",
        "await b.animate({ marginLeft: '90px' }, 400).finished; say('answered')",
        "b.style.transition = 'opacity .4s'; b.style.opacity = .5; b.ontransitionend = () => say('answered')",
        "new ResizeObserver(() => say('answered')).observe(b); b.style.width = '99px'",
        "setInterval(() => say('answered'), 200)",
        "const d = document.body.appendChild(document.createElement('dialog')); d.onclose = () => say('answered'); d.show(); d.close()",
        "b.style.marginBottom = '300vh'; onscroll = () => say('answered'); scrollTo(0, 5)",
        "history.pushState(0, '', '#on'); onpopstate = () => say('answered'); history.back()",
        "say(await (await fetch('/api/slow')).text())",
        "await fetch('/api/slow', { method: 'POST' }); say('answered')",
        "for (const page of [1, 2, 3]) await fetch('/api/slow?page=' + page); say('answered')",
        "await sleep(200); await fetch('/api/slow'); await sleep(200); await fetch('/api/slow.js'); await sleep(200); say('answered')",
        "let text = ''; for await (const part of (await fetch('/api/stream')).body.pipeThrough(new TextDecoderStream())) say(text += part)",
        "const x = new XMLHttpRequest(); x.open('GET', '/api/slow'); x.onload = () => say(x.responseText); x.send()",
        "say((await import('/api/slow.js')).default)",
    ] {
        assert!(at_rest_after(script, "").shows("answered"), "at rest too soon after `{script}`");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn clocks_polls_sockets_and_endless_animations_are_rest() {
    for standing in [
        "setInterval(() => (document.title = Date.now()), 20)",
        "(function tick() { setTimeout(tick, 100) })()",
        "(async () => { for (;;) await new Promise(requestAnimationFrame) })()",
        "b.animate({ opacity: .5 }, { duration: 300, iterations: Infinity })",
        "setInterval(() => fetch('/api/slow'), 200)",
        "(async () => { for (;;) await (await fetch('/api/slow?after=' + Date.now())).text() })()",
        "(function poll() { const x = new XMLHttpRequest(); x.open('GET', '/api/slow'); x.onload = poll; x.send() })()",
        "fetch('/api/never')",
        "new EventSource('/api/events'); fetch('/api/events').then(reply => reply.text())",
    ] {
        let script = "say(await (await fetch('/api/slow', { method: 'POST' })).text()); setTimeout(() => say('gone'), 600000)";
        assert!(at_rest_after(script, standing).shows("answered"), "at rest too soon beside `{standing}`");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_slow_next_page_is_loading_until_it_is_there() {
    let screen = at_rest_after("location = '/slow'", "if (location.pathname === '/slow') say('answered')");
    assert!(screen.shows("answered"), "{screen}");
}
