//! Files that are not read as text are still searched.

use regraft_plan::{Snapshot, UnreadCause};

use crate::{path, project, shell};

fn with_code(snapshot: Snapshot) -> Snapshot {
    snapshot.with_code(|path| path.extension() == "py")
}

#[test]
fn each_kind_of_unread_file_says_where_it_spells_a_word() {
    let deep = format!("total = {}", "(".repeat(20_000));
    // The word lies across the end of a chunk, after one that only starts like it.
    let large = format!("totals\né{} total{}", " ".repeat((4 << 20) - 12), " ".repeat(30 << 20));
    let (folder, _) = project(&[
        ("app/deep.py", deep.as_bytes()),
        ("app/large.py", large.as_bytes()),
        ("app/latin.py", b"# \xe9\ntotal"),
        ("app/nul.py", b"total = '\0'"),
        ("app/other.py", b"\xe9 subtotal"),
        ("shared/job.py", b"total"),
        ("shared/env/pyvenv.cfg", b"total"),
    ]);
    let script = "cd app; ln -s ../shared jobs; ln -s ../shared/job.py one.py; ln -s nul.py same.py; ln -s . here
                  echo total >\"$(printf 'od\\351.py')\"";
    shell(folder.path(), script);
    let snapshot = with_code(Snapshot::open(&folder.path().join("app"), &[]).unwrap());
    let unread = snapshot.unread(&["total"]).unwrap();
    let found = unread.iter().filter_map(|file| Some((file.find("total").unwrap()?.place.to_string(), file.obstacle)));
    let expected = [
        ("deep.py:1:1", UnreadCause::TooDeep { line: 1, column: 10_008 }),
        ("large.py:2:4194295", UnreadCause::TooLarge),
        ("latin.py:2:1", UnreadCause::Undecodable),
        ("od\u{fffd}.py:1:1", UnreadCause::OddlyNamed),
        ("jobs/job.py:1:1", UnreadCause::Linked),
        ("one.py:1:1", UnreadCause::Linked),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected.map(|(place, obstacle)| (place.to_owned(), obstacle)));
    assert_eq!(snapshot.containing("total").unwrap(), [path("nul.py")]);
}

#[test]
fn flat_markup_strings_and_comments_are_not_nesting() {
    let is_read = |start: &str, line: &str, end: &str| {
        let text = format!("{start}{}{end}", line.repeat(11_000));
        let (_folder, snapshot) = project(&[("a.py", text.as_bytes())]);
        with_code(snapshot).try_text(&path("a.py")).unwrap().is_some()
    };
    for line in ["<path d=\"M0\" />\n", "<g id={a < b}><b>x</b></g>", "<li>don't</li>\n", "<><a>http://x</a>\n</>\n"] {
        assert!(is_read("x = (<svg>\n", line, "</svg>)"), "{line}");
    }
    for (start, end) in [("/*", "*/"), ("'''", "'''"), ("`\\`", "`")] {
        assert!(is_read(start, "\n+---+(", end), "{start}");
    }
    assert!(!is_read("", "<g>\n", "") && !is_read("a", "\n+ 'b'", ""));
}
