//! What saves time must never give a stale screen or a late picture.

use std::{thread, time::Duration};

use tapproof_protocol::{Image, Key};
use tapproof_surface::Input;

use crate::page::{Page, deadline};

/// None of these changes the DOM. Each runs from a timer that nothing waits for, once the page is known by heart.
#[test]
#[ignore = "needs Chromium"]
fn a_glance_sees_changes_that_raise_no_signal() {
    let changes = [
        "style.sheet.insertRule('#word { display: none }')",
        "style.sheet.cssRules[0].style.textTransform = 'uppercase'",
        "box.checked = true",
        "field.value = 'typed'",
        "choice.value = 'Two'",
        "pane.scrollTop = 40",
        "scrollTo(0, 9)",
        "note.showPopover()",
        "history.replaceState(0, '', '?moved')",
        "plain.addEventListener('click', () => {})",
        "plain.attachShadow({ mode: 'closed' }).append('Hidden')",
        "field.animate({ translate: '90px' }, { duration: 0, fill: 'forwards' })",
    ];
    let steps = changes.map(|change| format!("() => {{ {change} }}")).join(",");
    let page = Page::of(&format!(
        "<style id=style>h1 {{ height: 300vh }}</style><p id=word>Word<p id=plain>Plain<p popover id=note>Note</p>
         <input type=checkbox id=box><input id=field><select id=choice><option>One<option>Two</select>
         <div id=pane style='height:30px;overflow:auto'><p>Top<p>Middle<p>Bottom</div><h1>Title</h1>
         <script>const steps = [{steps}]; onkeydown = () => setTimeout(() => (steps.shift()(), console.log('done')), 600)</script>"
    ));
    let driver = &page.connection.driver;
    for (done, change) in changes.into_iter().enumerate() {
        driver.send(&Input::Key(Key::Escape), deadline()).unwrap();
        while driver.logs(None, deadline()).unwrap().iter().filter(|line| line.text == "done").count() == done
        {
            driver.glance(deadline()).unwrap();
            thread::sleep(Duration::from_millis(150));
        }
        let (glanced, read) = (driver.glance(deadline()).unwrap(), driver.read(deadline()).unwrap());
        assert_eq!((glanced.nodes(), &glanced.location), (read.nodes(), &read.location), "after `{change}`");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_read_long_after_an_input_is_fresh() {
    let page = Page::of(
        "<script>onkeydown = () => setTimeout(() => (say('late'), console.log('done')), 600)</script>Page",
    );
    let driver = &page.connection.driver;
    page.screen();
    driver.send(&Input::Key(Key::Escape), deadline()).unwrap();
    while !driver.logs(None, deadline()).unwrap().iter().any(|line| line.text == "done") {
        thread::sleep(Duration::from_millis(20));
    }
    assert!(driver.read(deadline()).unwrap().shows("late"));
}

fn is_dark(picture: &Image) -> bool {
    image::load_from_memory(&picture.bytes).unwrap().into_luma8().get_pixel(200, 600).0[0] < 128
}

#[test]
#[ignore = "needs Chromium"]
fn a_film_frame_shows_the_screen_before_the_input_that_follows_it() {
    let page = Page::of(
        "<button onclick=\"document.body.style.background = (self.dark = !self.dark) ? 'black' : ''; say(++taps + ' taps')\">Flip</button>
         <button onclick=\"alert('Sure')\">Ask</button><script>taps = 0</script>",
    );
    for taps in 0..20 {
        let exposure = page.connection.driver.film(deadline()).unwrap();
        page.steps(&format!("tap --label Flip --expect-text '{} taps'", taps + 1));
        assert_eq!(is_dark(&exposure().unwrap()), taps % 2 == 1, "before tap {}", taps + 1);
    }
    let exposure = page.connection.driver.film(deadline()).unwrap();
    page.steps("tap --label Ask --expect-text Sure");
    assert!(!is_dark(&exposure().unwrap()));
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_nobody_reads_still_gets_its_frames() {
    let page = Page::of(
        "<style>@keyframes slide { to { margin-left: 9px } }</style><p id=p>Page<script>
         const frames = left => left ? requestAnimationFrame(() => frames(left - 1)) : p.style.animation = 'slide .1s';
         p.onanimationend = () => console.log('done'); setTimeout(frames, 1500, 60)</script>",
    );
    let limit = deadline();
    while !page.connection.driver.logs(None, limit).unwrap().iter().any(|line| line.text == "done") {
        assert!(!limit.passed(), "the animation never ended");
        thread::sleep(Duration::from_millis(50));
    }
}
