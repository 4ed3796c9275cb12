//! What the tree shows of a page, and what it leaves out.

use tapproof_protocol::Code;
use tapproof_screen::{States, Visibility};

use crate::page::{Page, deadline};

#[track_caller]
fn reads_as(body: &str, lines: &[&str]) {
    assert_eq!(Page::of(body).screen().to_string().lines().collect::<Vec<_>>(), lines);
}

#[test]
#[ignore = "needs Chromium"]
fn text_that_flows_together_is_one_text() {
    reads_as(
        "<p><b>2</b> item<i>s</i> left</p><p>See <a href=/terms>the terms</a>.</p><p>one<br>two</p>
         <div><span style='margin-right:9px'>Total</span><span>$5</span></div><p style='text-transform:uppercase'>loud</p>",
        &[r#"text "2 items left""#, r#"text "See the terms.""#, r#"link "the terms""#, r#"text "one two""#, r#"text "Total $5""#, r#"text "LOUD""#],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn what_nobody_can_see_is_left_out() {
    reads_as(
        "<p hidden>a</p><p style='visibility:hidden'>b <span style='visibility:visible'>seen</span></p><p style='opacity:0'>c</p>
         <div style='height:0;overflow:hidden'><button>d</button></div><p style='position:absolute;left:-9999px'>e</p>
         <span style='position:absolute;width:1px;height:1px;overflow:hidden'>f</span>
         <nav style='position:fixed;left:100%;width:200px'>g</nav><details><summary>More</summary>h</details>
         <div style='height:20px;overflow:auto'><p style='margin-top:90px'>below</p></div><p aria-hidden=true>drawn</p>",
        &[r#"text "seen""#, r#"button "More""#, r#"text "below" offscreen"#, r#"text "drawn""#],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn names_follow_the_accessible_name_rules() {
    reads_as(
        r#"<style>.x::after { content: "×" } .icon::before { content: "\f013" }</style>
         <i id=a hidden>First</i><i id=b hidden>name</i><input aria-labelledby="a b" aria-label=No>
         <label>Note <input value=typed></label><input placeholder=Search><input type=submit>
         <button class=x></button><button class=icon title=Settings></button>
         <a href=/><svg width=9 height=9><title>Home</title></svg></a><button>Buy <span aria-hidden=true>→</span></button>"#,
        &[
            r#"textbox "First name""#,
            r#"textbox "Note" value="typed""#,
            r#"textbox "Search""#,
            r#"button "Submit""#,
            r#"button "×""#,
            r#"button "Settings""#,
            r#"link "Home""#,
            r#"button "Buy""#,
            r#"text "Buy →""#,
        ],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn each_state_has_the_bit_that_the_screen_gives_it() {
    let page = Page::of(
        "<button disabled>a</button><input type=checkbox checked aria-label=b><button aria-pressed=false>c</button>
         <div role=tab aria-selected=true>d</div><input aria-label=e autofocus><button aria-expanded=true>f</button>
         <div onclick=0>g</div><div aria-label=h style='height:9px;overflow:auto'><p>1<p>2</div><textarea aria-label=i></textarea>
         <input readonly aria-label=j><input type=password aria-label=k value=x>",
    );
    let expected = [
        States::DISABLED,
        States::CHECKED,
        States::CHECKABLE,
        States::SELECTED,
        States::FOCUSED,
        States::EXPANDED,
        States::CLICKABLE,
        States::SCROLLABLE,
        States::MULTILINE,
        States::READONLY,
        States::SECURE | States::FILLED,
    ];
    page.steps("tap --label e");
    for (label, states) in ('a'..).zip(expected) {
        assert_eq!(page.node(&label.to_string()).states, states, "{label}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_password_stays_in_the_page_when_it_is_shown_or_named() {
    let page = Page::of(
        "<input id=p type=password value=hunter2 aria-label=Password><button onclick=\"p.type='text'\">Show</button>
         <button aria-labelledby=p>Other</button><input style='-webkit-text-security:disc' value=hunter2>
         <input autocomplete=current-password value=hunter2>",
    );
    page.steps("tap --label Show");
    assert!(!format!("{:?}", page.connection.driver.read(deadline()).unwrap()).contains("hunter2"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_backdrop_puts_the_page_behind_and_a_bar_covers_part_of_it() {
    let page = Page::of(
        "<button onclick='sheet.hidden=false'>Open</button><button style='position:absolute;top:800px'>Low</button>
         <p style='margin-top:2000px'>Far</p><div style='position:fixed;inset:780px 0 0;background:gray'>Bar</div>
         <div id=sheet hidden><div style='position:fixed;inset:0;background:#0008'></div>
         <div style='position:fixed;inset:300px 20px;background:white'><button onclick='sheet.hidden=true'>Close</button></div></div>",
    );
    let seen = || ["Open", "Low", "Far"].map(|label| page.node(label).visibility);
    assert_eq!(seen(), [Visibility::Visible, Visibility::Covered, Visibility::Offscreen]);
    page.refuses("tap --label Low", Code::ElementCovered);
    page.steps("tap --label Open");
    assert_eq!(seen(), [Visibility::Behind; 3]);
    page.steps("tap --label Close --expect-text Far");
}

#[test]
#[ignore = "needs Chromium"]
fn broken_text_and_replaced_built_ins_do_not_break_the_read() {
    reads_as(
        r"<p id=p></p><form><input name=id aria-label=Id></form><script>p.textContent = 'a\ud800b';
          JSON.stringify = getComputedStyle = Array.prototype.map = Element.prototype.getBoundingClientRect = null</script>",
        &["text \"a\u{fffd}b\"", r#"textbox "Id""#],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_nested_past_the_limit_is_refused() {
    let page = Page::of(
        "<script>let e = document.body; for (let n = 0; n < 1100; n++) e = e.appendChild(document.createElement('div'))</script>",
    );
    assert_eq!(page.connection.driver.read(deadline()).unwrap_err().code, Code::TooLarge);
}
