//! Fuzzes both engines with generated cases that have clients.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Prediction.fuzz(bytes));
