//! Feeds our own readers. As a test it replays `inputs/READER/*`, which are seeds and past finds.
//! `scripts/fuzz` links it with libFuzzer, which then supplies `main`.

#![allow(unexpected_cfgs, reason = "only scripts/fuzz sets `fuzzing`")]
#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]
#![cfg_attr(fuzzing, no_main)]

mod readers;

use std::sync::LazyLock;

use readers::READERS;

#[cfg(not(fuzzing))]
fn main() {
    let inputs = regraft_testkit::repository().join("crates/engine/tests/fuzz/inputs");
    for (name, reader) in READERS {
        for input in std::fs::read_dir(inputs.join(name)).unwrap().map(|entry| entry.unwrap().path()) {
            let bytes = std::fs::read(&input).unwrap();
            assert!(std::panic::catch_unwind(|| reader(&bytes)).is_ok(), "{}", input.display());
        }
    }
}

#[allow(unsafe_code, reason = "libFuzzer calls this by its C name, with `size` bytes at `data`")]
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn feed(data: *const u8, size: usize) -> i32 {
    static NAME: LazyLock<String> = LazyLock::new(|| std::env::var("REGRAFT_FUZZ").unwrap());
    let (_, reader) = READERS.iter().find(|(name, _)| *name == *NAME).unwrap();
    reader(unsafe { std::slice::from_raw_parts(data, size) });
    0
}
