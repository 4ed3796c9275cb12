//! The accessibility tree of a screen: roles, selectors, conditions, differences and text.
//! Pure: no I/O and no clock.

mod condition;
mod diff;
mod geometry;
mod near;
mod node;
mod role;
mod screen;
mod select;
pub mod text;

pub use condition::{Conditions, ConnectionState};
pub use diff::Changes;
pub use geometry::{CoordinateSpace, Point, Rect, Viewport};
pub use node::{Node, States, Visibility};
pub use role::Role;
pub use screen::{Keyboard, Motion, Screen};
pub use select::{LabelMatch, Selector};
