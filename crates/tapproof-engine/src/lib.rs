//! Runs suites: builds, launches, cases, budgets and targets.
