//! The accessibility tree of a screen: roles, selectors, conditions, differences and text.
