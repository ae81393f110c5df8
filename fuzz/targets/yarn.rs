#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| datac_tests::fuzzing::yarn(data));
