//! The machine that tapproof runs on: its state folder, files and child processes.
