//! The hashes of the pinned toolchain.
//!
//! An installer checks what it downloads against an index from the same server, and records what that index said. The
//! record is compared with these hashes before anything that was downloaded is run.

use std::{fs, path::Path};

use regraft_plan::Hash;
use serde_json::Value;
use toml_edit::DocumentMut;

pub(super) const VERSION: &str = "1.95.0";

/// The packages of conda-forge for Linux on x86-64, by name and build, each with its SHA-256.
pub(super) const CONDA_PACKAGES: [(&str, &str, &str); 2] = [
    ("rust", "h53717f1_1", "0f7965acec00e5b35d7b4748ea0da57249ab3db2177d13eb87909c0a142148b5"),
    ("rust-src", "unix_1", "a7b1e29ef7ed01394b4df8a74dc26a75b51107cad1a9a3140b784ae12e78c97e"),
];

const RUSTUP_COMPONENTS: [&str; 5] = ["cargo", "rust-analyzer-preview", "rust-src", "rust-std", "rustc"];
/// The SHA-256 of the hashes that the release gives for those components on every system, sorted, one to a line.
const RUSTUP_DIGEST: &str = "87b6841de088123ee8cc2530d5811ffaf9a1d8792ba0f00f988d403e9d5e3a8a";

pub(super) fn hold_for_conda(prefix: &Path) -> bool {
    CONDA_PACKAGES.iter().all(|(name, build, sha256)| {
        let record = fs::read(prefix.join(format!("conda-meta/{name}-{VERSION}-{build}.json"))).unwrap_or_default();
        serde_json::from_slice::<Value>(&record).is_ok_and(|record| record["sha256"] == *sha256)
    })
}

pub(super) fn hold_for_rustup(toolchain: &Path) -> bool {
    let manifest = fs::read_to_string(toolchain.join("lib/rustlib/multirust-channel-manifest.toml"));
    let Ok(manifest) = manifest.unwrap_or_default().parse::<DocumentMut>() else { return false };
    let targets_of = |component: &&str| manifest.get("pkg")?.get(*component)?.get("target")?.as_table_like();
    let targets = RUSTUP_COMPONENTS.iter().filter_map(targets_of).flat_map(|targets| targets.iter());
    let fields = targets.filter_map(|(_, target)| target.as_table_like()).flat_map(|target| target.iter());
    let mut hashes: Vec<&str> =
        fields.filter(|(key, _)| key.ends_with("hash")).filter_map(|it| it.1.as_str()).collect();
    hashes.sort_unstable();
    Hash::of(hashes.join("\n")).to_string() == RUSTUP_DIGEST
}
