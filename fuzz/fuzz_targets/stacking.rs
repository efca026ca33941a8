//! Fuzzes both engines with generated cases about stacking.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Stacking.fuzz(bytes));
