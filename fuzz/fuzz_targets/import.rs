//! Fuzzes the restoring of saved worlds that are damaged and then given a valid checksum.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gas_harness::fuzz::Target::Import.fuzz(bytes));
