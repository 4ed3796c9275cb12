use std::path::Path;

use image::{Rgb, RgbImage};
use tapproof_record::{Frame, MapScreen, MapTransition, Report, Verdict};
use tapproof_report::html;

use crate::stored;

/// Noise compresses worse than any screen.
fn save_noise(path: &Path, seed: u64, (width, height): (u32, u32)) {
    let mut pixels = vec![0; (width * height * 3) as usize];
    fastrand::Rng::with_seed(seed).fill(&mut pixels);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    RgbImage::from_raw(width, height, pixels).unwrap().save(path).unwrap();
}

fn run_with_pictures() -> tempfile::TempDir {
    let run = tempfile::tempdir().unwrap();
    std::fs::create_dir(run.path().join("evidence")).unwrap();
    for name in ["evidence/a.png", "evidence/b.png"] {
        RgbImage::from_pixel(195, 422, Rgb([200; 3])).save(run.path().join(name)).unwrap();
    }
    run
}

#[test]
fn gestures_and_evidence_are_drawn_in_the_viewports_coordinates() {
    let page = html(&stored(), run_with_pictures().path());
    assert_eq!(page.matches("data:image/png").count(), 1, "equal pictures are embedded once");
    for drawn in [
        r#"viewBox="0 0 390 844""#,
        r#"<circle class="touch" cx="340" cy="70""#,
        r#"<path class="swipe" d="M195 600L195 250"#,
        r#"<rect class="fail" x="16" y="296" width="208" height="38""#,
    ] {
        assert!(page.contains(drawn), "{drawn}");
    }
}

#[test]
fn a_picture_that_is_broken_or_outside_the_run_is_left_out() {
    let outer = run_with_pictures();
    let run = outer.path().join("run");
    std::fs::create_dir_all(run.join("evidence")).unwrap();
    std::fs::write(run.join("evidence/a.png"), "not a picture").unwrap();
    let mut report = stored();
    report.cases[0].screenshot = Some("../evidence/b.png".into());
    report.cases[1].screenshot = Some(outer.path().join("evidence/b.png").display().to_string());
    let page = html(&report, &run);
    assert!(page.contains("swipe up") && !page.contains("data:image"));
}

#[test]
fn a_hundred_cases_stay_under_20_mb_with_every_picture() {
    let (mut report, run) = (stored(), tempfile::tempdir().unwrap());
    report.cases = (0..100).map(|at| report.cases[at % 2].clone()).collect();
    report.map = None;
    let mut seed = 0;
    for case in &mut report.cases {
        let frame = |_| {
            seed += 1;
            let name = format!("evidence/{seed}.png");
            save_noise(&run.path().join(&name), seed, (117, 253));
            Frame { screenshot: Some(name), ..Frame::default() }
        };
        (case.actions, case.verdict) = ((0..3).map(frame).collect(), Verdict::Pass);
    }
    // Embedded as they are, these 27 MB would take 35.
    let page = html(&report, run.path());
    assert!(page.len() < 20_000_000, "{}", page.len());
    assert_eq!(page.matches("data:image/").count(), 300);
    let untouched = page.matches("data:image/png").count();
    assert!(untouched > 100, "only {untouched} pictures were spared the cost of scaling");
}

#[test]
fn large_pictures_that_fit_together_go_in_as_they_are() {
    let run = tempfile::tempdir().unwrap();
    for (name, seed) in [("evidence/a.png", 1), ("evidence/b.png", 2)] {
        save_noise(&run.path().join(name), seed, (390, 844));
    }
    assert_eq!(html(&stored(), run.path()).matches("data:image/png").count(), 2);
}

#[test]
fn the_map_draws_each_screen_in_a_place_of_its_own() {
    let screen =
        |at: usize| MapScreen { id: at.to_string(), name: format!("Screen {at}"), ..MapScreen::default() };
    let mut random = fastrand::Rng::with_seed(7);
    // Some lead to a screen that the map lacks, or to the same screen.
    let mut end = || random.usize(..45).to_string();
    let transitions =
        (0..70).map(|_| MapTransition { from: end(), to: end(), ..MapTransition::default() }).collect();
    let map = tapproof_record::MapReport {
        screens: (0..40).map(screen).collect(),
        transitions,
        ..Default::default()
    };
    let page = html(&Report { map: Some(map), ..Report::default() }, "nowhere".as_ref());
    let corner = |rest: &str| {
        let (x, y) = rest.split_once(')').unwrap().0.split_once(' ').unwrap();
        (y.parse::<i64>().unwrap(), x.parse::<i64>().unwrap())
    };
    let mut corners: Vec<_> = page.split("translate(").skip(1).map(corner).filter(|(y, _)| *y > 0).collect();
    corners.sort_unstable();
    assert_eq!(corners.len(), 40);
    assert!(
        corners.windows(2).all(|pair| pair[0].0 < pair[1].0 || pair[1].1 - pair[0].1 > 100),
        "{corners:?}"
    );
}
