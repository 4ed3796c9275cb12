//! The state folder, which only its user can read.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use crate::{digest, os};

/// The longest socket path that every system takes; macOS sets it.
const SOCKET_PATH_BYTES: usize = 103;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    pub const VARIABLE: &str = "TAPPROOF_HOME";

    /// The folder that `TAPPROOF_HOME` names, else the user's state folder.
    pub fn locate() -> io::Result<Self> {
        let named = env::var_os(Self::VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = named.or_else(|| Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("tapproof")));
        let path = path.ok_or_else(|| io::Error::other("this user has no home folder; set TAPPROOF_HOME"))?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A private folder inside the home, created if need be.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        os::make_private_folder(&self.0)?;
        let folder = self.0.join(name);
        os::make_private_folder(&folder)?;
        Ok(folder)
    }

    /// A path for a socket, in a private folder. A home too deep for a socket's address gets a short
    /// folder of its own elsewhere.
    pub fn socket(&self, name: &str) -> io::Result<PathBuf> {
        let inside = self.folder("run")?.join(name);
        if inside.as_os_str().len() <= SOCKET_PATH_BYTES {
            return Ok(inside);
        }
        let home = digest(self.0.canonicalize()?.as_os_str().as_encoded_bytes());
        let folder = os::short_folder().join(format!("tapproof-{}", &home[..16]));
        os::make_private_folder(&folder)?;
        Ok(folder.join(name))
    }
}
