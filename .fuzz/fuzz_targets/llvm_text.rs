#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { spiracle_fuzz::run(bytes, spiracle::InputKind::LlvmText) });
