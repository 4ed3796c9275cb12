//! What a run records: execution records, verdicts and the stored report.
