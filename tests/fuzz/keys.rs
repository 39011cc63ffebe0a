#![no_main]

libfuzzer_sys::fuzz_target!(|data: &str| tiersort::twins::keys(data));
