//! Tests of the device adapter.
