#![no_main]

use gas_harness::fuzz::Target;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Target::Restore.fuzz(bytes));
