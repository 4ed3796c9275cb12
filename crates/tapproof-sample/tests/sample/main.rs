//! The sample phone through its public face.

mod phone;
