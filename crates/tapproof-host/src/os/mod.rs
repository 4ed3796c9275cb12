//! What differs between Unix and Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{
    Listener, Socket, Tether, close_inherited_descriptors, detached, make_private_folder, shell,
};
pub(crate) use system::{grouped, new_file_permissions, short_folder};
