//! The App Map, readiness, regression selection and drafts, through the binary.

mod captures;
mod drafts;
mod files;
mod left_out;
mod pocket;
mod readiness;
mod regression;
mod web;
