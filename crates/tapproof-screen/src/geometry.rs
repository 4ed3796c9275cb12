//! Positions and sizes, in the target's own coordinates.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A position in the target's [`CoordinateSpace`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |part: &str| part.trim().parse::<f64>().ok().filter(|n| n.is_finite());
        text.split_once(',')
            .and_then(|(x, y)| Some(Self::new(number(x)?, number(y)?)))
            .ok_or("write a point as X,Y, such as 120,340")
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0},{:.0}", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn area(self) -> f64 {
        self.width * self.height
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0.0 || self.height <= 0.0
    }

    pub fn center(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The part that both share, if there is one.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let shared =
            Self::new(x, y, self.right().min(other.right()) - x, self.bottom().min(other.bottom()) - y);
        (!shared.is_empty()).then_some(shared)
    }

    /// Whether no edge differs by a whole unit; layouts jitter by fractions.
    pub fn is_about(self, other: Self) -> bool {
        [self.x - other.x, self.y - other.y, self.width - other.width, self.height - other.height]
            .iter()
            .all(|difference| difference.abs() < 1.0)
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.width * factor, self.height * factor)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CoordinateSpace {
    #[default]
    Pixels,
    Points,
    CssPixels,
}

/// The size of the screen as the app is drawn. Coordinates times `screenshot_scale` are screenshot pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub width: f64,
    pub height: f64,
    pub coordinate_space: CoordinateSpace,
    pub screenshot_scale: f64,
}

impl Viewport {
    /// A screen whose coordinates are its screenshot's pixels.
    pub const fn pixels(width: f64, height: f64) -> Self {
        Self { width, height, coordinate_space: CoordinateSpace::Pixels, screenshot_scale: 1.0 }
    }

    pub const fn rect(self) -> Rect {
        Rect::new(0.0, 0.0, self.width, self.height)
    }
}
