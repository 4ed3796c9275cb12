//! Carries out prose steps with a model that never sees the expected results.
