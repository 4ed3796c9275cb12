//! Decides verdicts from execution records.
