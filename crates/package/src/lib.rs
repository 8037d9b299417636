//! The package tier: manifests, the lock, slots and boot files.
