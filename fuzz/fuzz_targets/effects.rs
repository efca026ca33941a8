//! Fuzzes both engines with generated cases about effects.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Effects.fuzz(bytes));
