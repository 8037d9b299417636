//! Confining a process's writes with Landlock.

use std::{io, path::PathBuf, thread};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules,
};

/// The first version would forbid moving any file to another folder, which ordinary tests do.
pub(crate) fn can_confine() -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::from_write(ABI::V2)).and_then(Ruleset::create).is_ok()
}

/// Calls `spawn`. The process that it starts, and all that this starts, can write only at and below the `writable` paths.
pub(crate) fn confined<T: Send>(writable: &[PathBuf], spawn: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    // Landlock binds the calling thread for good, and whatever that thread starts. So a thread is spent on it.
    thread::scope(|scope| {
        let starter = scope.spawn(|| confine_thread(writable).map_err(io::Error::other).and_then(|()| spawn()));
        starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn confine_thread(writable: &[PathBuf]) -> Result<(), RulesetError> {
    // Later versions also restrict sockets and devices, which are none of the user's files.
    let writes = AccessFs::from_write(ABI::V3);
    let rules = Ruleset::default().handle_access(writes)?.create()?;
    rules.add_rules(path_beneath_rules(writable, writes))?.restrict_self().map(drop)
}
