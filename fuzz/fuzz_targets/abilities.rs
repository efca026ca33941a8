//! Fuzzes both engines with generated cases about abilities.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Abilities.fuzz(bytes));
