use std::sync::Arc;

use parking_lot::Mutex;
use tapproof_screen::Motion;

use crate::script::{App, screen};

#[test]
fn the_quiet_time_after_one_action_also_serves_before_the_next() {
    // How many reads have followed each input.
    let reads = Arc::new(Mutex::new([0; 4]));
    let counted = reads.clone();
    let app = App::new(move |now| {
        counted.lock()[now.inputs] = now.reads;
        let mut screen = screen(&format!("button|Add\ntext|Total {}", now.inputs));
        screen.motion = Motion::Unknown;
        screen
    });
    assert_eq!(app.code("tap --label Add --expect-text 'Total 1'"), None);
    for (inputs, action) in [(1, "tap --label Add"), (2, "press enter")] {
        let settled = reads.lock()[inputs];
        assert_eq!(app.code(&format!("{action} --expect-text 'Total {}'", inputs + 1)), None);
        // One read finds the element, and one more may be the idle watcher's.
        assert!(reads.lock()[inputs] <= settled + 2, "{action}");
    }
}
