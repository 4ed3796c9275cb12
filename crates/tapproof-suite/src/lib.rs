//! Suite, case and route files, and the plan of a run.
