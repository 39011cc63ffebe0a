#![no_main]

libfuzzer_sys::fuzz_target!(|data: &str| tiersort::fuzz::keys(data));
