//! A driver whose screen is a function of the inputs so far and of the time since the last one.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use tapproof_protocol::{Capability, Code, Crash, Deadline, Error, Image, LogLine, Result, Step, Trace};
use tapproof_screen::{Motion, Node, Rect, Role, Screen, States, Viewport};
use tapproof_surface::{Budget, Driver, Input, Runtime, Surface};

/// What a script draws its screen from.
#[derive(Clone, Default)]
pub struct Moment {
    pub inputs: usize,
    /// Reads since the last input. Scripts that count these do not depend on the machine's speed.
    pub reads: usize,
    pub since_input: Duration,
    pub text: String,
    /// Free for the test to set.
    pub phase: usize,
}

pub struct Script {
    pub moment: Mutex<Moment>,
    pub input_at: Mutex<Instant>,
    pub send_fails: Mutex<Option<Error>>,
    draw: Box<dyn Fn(&Moment) -> Screen + Send + Sync>,
}

pub struct App {
    pub script: Arc<Script>,
    pub surface: Surface,
}

/// Each line is `role|label`, and then `value=…` or the name of a state. An indented line is a child.
pub fn screen(text: &str) -> Screen {
    let node = |(row, line): (u8, &str)| {
        let mut parts = line.trim_start().split('|');
        let depth = u16::from(line.starts_with(' '));
        let bounds = Rect::new(0.0, f64::from(row) * 40.0, 100.0, 40.0);
        let mut node =
            Node::new(Role::named(parts.next().unwrap()).unwrap(), parts.next().unwrap(), bounds, depth);
        for part in parts {
            match part.strip_prefix("value=") {
                Some(value) => node.value = Some(value.into()),
                None => node.states |= States::from_name(part).unwrap(),
            }
        }
        node
    };
    let mut screen = Screen::new((0..).zip(text.lines()).map(node).collect(), Viewport::pixels(200.0, 400.0));
    screen.motion = Motion::Still;
    screen
}

pub fn loading(text: &str) -> Screen {
    let mut screen = screen(text);
    screen.loading = true;
    screen
}

pub fn budget() -> Budget {
    Budget::ms(60_000)
}

impl App {
    pub fn new(draw: impl Fn(&Moment) -> Screen + Send + Sync + 'static) -> Self {
        let (moment, input_at, send_fails) = (Mutex::default(), Mutex::new(Instant::now()), Mutex::default());
        let script = Arc::new(Script { moment, input_at, send_fails, draw: Box::new(draw) });
        Self { surface: Surface::new(script.clone()), script }
    }

    pub fn run(&self, line: &str) -> Trace {
        match line.parse().unwrap() {
            Step::Action(action) => self.surface.act(&action, &budget()),
            Step::Query(query) => self.surface.wait(query.wait().unwrap(), &budget()),
            other => panic!("{other}"),
        }
    }

    pub fn code(&self, line: &str) -> Option<Code> {
        self.run(line).error.map(|error| error.code)
    }

    pub fn snapshot(&self) -> String {
        self.surface.list(self.surface.read(&budget()).unwrap(), false).to_string()
    }

    pub fn inputs(&self) -> usize {
        self.script.moment.lock().inputs
    }

    pub fn set_phase(&self, phase: usize) {
        self.script.moment.lock().phase = phase;
    }
}

impl Driver for Script {
    fn runtime(&self) -> Runtime {
        Runtime {
            name: "script".into(),
            note: None,
            capabilities: Capability::ALL.into(),
            quiet: Duration::from_millis(200),
        }
    }

    fn read(&self, _: Deadline) -> Result<Screen> {
        let mut moment = self.moment.lock();
        moment.since_input = self.input_at.lock().elapsed();
        moment.reads += 1;
        Ok((self.draw)(&moment))
    }

    fn send(&self, input: &Input<'_>, _: Deadline) -> Result<()> {
        let mut moment = self.moment.lock();
        (moment.inputs, moment.reads, *self.input_at.lock()) = (moment.inputs + 1, 0, Instant::now());
        if let Input::SetText { text, .. } = input {
            moment.text = (*text).into();
        }
        self.send_fails.lock().take().map_or(Ok(()), Err)
    }

    fn screenshot(&self, _: Deadline) -> Result<Image> {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::RgbImage::from_pixel(200, 400, image::Rgb([255; 3]))
            .write_to(&mut bytes, image::ImageFormat::Png)
            .unwrap();
        Ok(Image::png(bytes.into_inner()))
    }

    fn logs(&self, _: Option<SystemTime>, _: Deadline) -> Result<Vec<LogLine>> {
        Ok(vec![LogLine {
            time_ms: 0,
            level: "info".into(),
            text: format!("typed {}", self.moment.lock().text),
        }])
    }

    fn crash(&self, _: Deadline) -> Result<Option<Crash>> {
        Ok(None)
    }
}
