//! A small file system under a test's home, which the test can really fill.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use crate::TestHome;

/// Drop it before the home. The home's files go with it.
pub struct SmallDisk {
    root: PathBuf,
}

impl SmallDisk {
    /// Moves the home's folders onto a tmpfs. `None` where the test may not mount one.
    /// Call this before any command runs in the home.
    pub fn under(home: &TestHome) -> Option<Self> {
        let root = home.folder().parent()?.to_owned();
        // The shell's current folder stays the one that the mount covers.
        let script = r#"mount -t tmpfs -o size=24m,mode=700 tmpfs "$0" || exit 1; cp -a ./. "$0" || exit 2"#;
        let mut shell = Command::new("sh");
        let status =
            shell.args(["-c", script]).arg(&root).current_dir(&root).stderr(Stdio::null()).status().ok()?;
        let disk = (status.code() != Some(1)).then(|| Self { root })?;
        assert!(status.success(), "the home could not be copied");
        Some(disk)
    }

    /// Takes all the free space but this many bytes.
    pub fn fill(&self, spared: u64) {
        let mut filler = File::create(self.filler()).expect("an empty file needs no space");
        // Large blocks, or the run would be over before the disk is full.
        let block = vec![0; 1 << 20];
        let stopped =
            std::iter::repeat(&block).find_map(|block| filler.write_all(block).err()).expect("no end");
        assert_eq!(stopped.kind(), io::ErrorKind::StorageFull);
        let length = filler.metadata().expect("its length").len();
        filler.set_len(length.saturating_sub(spared)).expect("shrinking needs no space");
    }

    pub fn free(&self) {
        let _ = fs::remove_file(self.filler());
    }

    fn filler(&self) -> PathBuf {
        self.root.join("filler")
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        // A daemon still has files open; it leaves when it finds its socket gone.
        let _ = Command::new("umount").arg("--lazy").arg(&self.root).status();
    }
}
