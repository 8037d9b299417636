//! The shell, process trees, links and file identity on Windows.

use std::{
    fs, io,
    os::windows::{
        fs::{FileTypeExt, MetadataExt, OpenOptionsExt, symlink_file},
        process::CommandExt,
    },
    path::{self, Path},
    process::Command,
    time::SystemTime,
};

use process_wrap::std::JobObject;
use regraft_model::testing::Variables;

/// `cmd` reads its command line by rules of its own. With `/S` it takes off the outer quotes and leaves the rest.
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}

/// The system itself finds only `.exe` files, and npm installs its programs as `.cmd` files.
pub(crate) fn program(name: &Path, variables: &Variables, folder: &Path) -> Command {
    Command::new(which::which_in(name, variables.get("PATH"), folder).unwrap_or_else(|_| name.into()))
}

pub(crate) fn own_group() -> JobObject {
    JobObject
}

/// No process can leave its job, so ending that is enough.
pub(crate) fn end_descendants(_: u32) {}

/// A symbolic link takes a privilege that most users lack. A junction does not, and a file is copied instead.
pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
    let reached = path::absolute(path.with_file_name(target))?;
    if reached.is_dir() {
        junction::create(reached, path)
    } else {
        symlink_file(target, path).or_else(|_| fs::copy(reached, path).map(drop))
    }
}

/// Removes a file or a link. A link to a folder is removed as a folder is, which leaves its target alone.
pub(crate) fn unlink(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.file_type().is_symlink_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}

pub(crate) fn touch(path: &Path) -> io::Result<()> {
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    fs::File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(SystemTime::now())
}

pub(crate) fn identity(metadata: &fs::Metadata) -> (u64, i64) {
    const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;
    (metadata.creation_time(), (metadata.last_write_time().cast_signed() - TICKS_BEFORE_1970).saturating_mul(100))
}

pub(crate) fn private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub(crate) fn open_up(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}
