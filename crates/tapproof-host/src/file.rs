//! Writing, locking and fingerprinting files.

use std::{
    fmt::Write as _,
    fs::{self, File},
    io::{self, Write as _},
    path::Path,
};

use sha2::{Digest, Sha256};

use crate::os;

/// Replaces the file in one step, creating its folders. A crash or a full disk leaves the old content.
pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    // Writing through a link keeps the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) =
        fs::metadata(&path).map(|old| old.permissions()).ok().or_else(os::new_file_permissions)
    {
        builder.permissions(permissions);
    }
    let mut file = builder.prefix(".tapproof-").tempfile_in(folder)?;
    file.write_all(content.as_ref())?;
    file.persist(path)?;
    Ok(())
}

/// Waits for an exclusive lock on `path`, which is created if need be. Dropping the file, or dying, frees it.
pub fn lock_file(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).append(true).read(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// The SHA-256 of the bytes, in hexadecimal. It is the same on every machine and in every release.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}
