//! Fuzzes the loading of any text as a scenario.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Parse.fuzz(bytes));
