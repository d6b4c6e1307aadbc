//! End-to-end tests: real files in, audio out.
