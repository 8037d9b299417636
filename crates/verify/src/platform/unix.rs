//! The shell, process groups, links and file identity on Unix.

use std::{
    fs, io,
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
    path::Path,
    process::Command,
    time::SystemTime,
};

use process_wrap::std::ProcessGroup;
use regraft_model::testing::Variables;
use rustix::process::{self, Signal, geteuid, kill_process, kill_process_group};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// The system finds a program by itself, on the `PATH` that the process gets.
pub(crate) fn program(name: &Path, _: &Variables, _: &Path) -> Command {
    Command::new(name)
}

pub(crate) fn own_group() -> ProcessGroup {
    ProcessGroup::leader()
}

/// Ends all that a running process has started, since some of that may have left its group.
pub(crate) fn end_descendants(leader: u32) {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let (mut family, mut next) = (vec![Pid::from_u32(leader)], 0);
    while let Some(&parent) = family.get(next) {
        family.extend(system.processes().values().filter(|it| it.parent() == Some(parent)).map(sysinfo::Process::pid));
        next += 1;
    }
    for member in family.into_iter().filter_map(|it| process::Pid::from_raw(it.as_u32().try_into().ok()?)) {
        _ = kill_process_group(member, Signal::KILL);
        _ = kill_process(member, Signal::KILL);
    }
}

pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Removes a file or a link.
pub(crate) fn unlink(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

pub(crate) fn touch(path: &Path) -> io::Result<()> {
    fs::File::open(path)?.set_modified(SystemTime::now())
}

/// The inode and the status-change time in nanoseconds, neither of which a program can set.
pub(crate) fn identity(metadata: &fs::Metadata) -> (u64, i64) {
    (metadata.ino(), metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()))
}

/// Makes a folder that only this user can enter, and refuses one that somebody else put there.
pub(crate) fn private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_dir() && metadata.uid() == geteuid().as_raw() {
        Ok(())
    } else {
        Err(io::ErrorKind::PermissionDenied.into())
    }
}

pub(crate) fn open_up(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755))
}

pub(crate) fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, fs::Permissions::from_mode(0o755))
}
