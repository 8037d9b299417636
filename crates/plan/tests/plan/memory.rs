//! A snapshot that draws on a memory shows what one without would.

use std::{fs, path::Path, thread, time::Duration};

use regraft_plan::{Disk, Memory, RelPath, Snapshot};

use crate::{path, project};

fn remembering(root: &Path, memory: &Memory) -> Snapshot {
    Disk::open(root, &[]).unwrap().remembering(Some(memory.clone())).into()
}

fn view(snapshot: &Snapshot) -> (Vec<RelPath>, Vec<RelPath>) {
    (snapshot.files().to_vec(), snapshot.containing("old").unwrap())
}

/// A memory keeps only what has been at rest for a moment.
fn rest() {
    thread::sleep(Duration::from_millis(70));
}

#[test]
fn every_kind_of_save_is_seen() {
    let (folder, _) = project(&[
        ("a", b"old"),
        ("b", b"new"),
        ("deep/er/c", b"old"),
        ("deep/.gitignore", b".gitignore\n"),
        ("env/pyvenv.cfg", b""),
        ("env/d", b"old"),
        (".git/info/exclude", b""),
    ]);
    let (root, memory) = (folder.path(), Memory::default());
    let write = |name: &str, text: &str| fs::write(root.join(name), text).unwrap();
    let saves: [&dyn Fn(); 8] = [
        &|| {
            let modified = fs::metadata(root.join("b")).unwrap().modified().unwrap();
            write("b", "old");
            fs::File::options().write(true).open(root.join("b")).unwrap().set_modified(modified).unwrap();
        },
        &|| write("deep/er/e", "old"),
        &|| fs::rename(root.join("deep/er"), root.join("deep/est")).unwrap(),
        &|| write("deep/.gitignore", ".gitignore\ne\n"),
        &|| write(".git/info/exclude", "a\n"),
        &|| fs::remove_file(root.join("env/pyvenv.cfg")).unwrap(),
        &|| write("env/CACHEDIR.TAG", ""),
        &|| fs::remove_file(root.join("b")).unwrap(),
    ];
    for (number, save) in saves.iter().enumerate() {
        rest();
        let before = view(&remembering(root, &memory));
        save();
        let after = view(&Snapshot::open(root, &[]).unwrap());
        assert_ne!(after, before, "save {number}");
        assert_eq!(view(&remembering(root, &memory)), after, "save {number}");
    }
}

#[test]
fn saves_within_one_tick_of_the_clock_are_seen() {
    let (folder, _) = project(&[]);
    let memory = Memory::default();
    for number in 100..400 {
        fs::write(folder.path().join("a"), number.to_string()).unwrap();
        assert_eq!(remembering(folder.path(), &memory).text(&path("a")).unwrap().as_str(), number.to_string());
    }
}

#[test]
fn a_file_at_rest_is_read_once_until_the_memory_is_cleared() {
    let (folder, _) = project(&[("a", b"old")]);
    let memory = Memory::default();
    let read = || remembering(folder.path(), &memory).file(&path("a")).unwrap().unwrap().bytes;
    rest();
    let first = read();
    assert_eq!(read().as_ptr(), first.as_ptr());
    memory.clear();
    assert_ne!(read().as_ptr(), first.as_ptr());
}

#[test]
fn ignore_rules_are_watched_wherever_they_are_kept() {
    let (folder, _) = project(&[
        ("main/.git/worktrees/side/commondir", b"../..\n"),
        ("main/.git/info/refs", b""),
        ("rules", b""),
        ("side/a", b"old"),
        ("side/b", b"old"),
    ]);
    let (root, memory) = (folder.path().join("side"), Memory::default());
    let own = folder.path().join("main/.git/worktrees/side");
    fs::write(root.join(".git"), format!("gitdir: {}\n", own.display())).unwrap();
    std::os::unix::fs::symlink("../rules", root.join(".gitignore")).unwrap();
    for (rules, ignored, left) in [("rules", "a\n", vec![path("b")]), ("main/.git/info/exclude", "b\n", vec![])] {
        rest();
        remembering(&root, &memory).files();
        fs::write(folder.path().join(rules), ignored).unwrap();
        assert_eq!(remembering(&root, &memory).files(), left);
    }
}
