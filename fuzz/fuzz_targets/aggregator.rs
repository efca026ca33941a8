//! Fuzzes both engines with generated cases about aggregation.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Aggregator.fuzz(bytes));
