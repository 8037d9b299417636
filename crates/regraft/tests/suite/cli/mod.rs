//! The binary as users and their scripts meet it: the write, previews, input, and what must stay compatible.

mod compatibility;
mod crashes;
mod docs;
mod input;
mod limits;
mod paths;
mod previews;
mod properties;
mod servers;
mod sessions;
mod unread;
mod writes;

use regraft_testkit::Project;

const PRICE: &str = "def total(n):\n    return n * 2\n";
const TEST: &str = "from price import total\n\n\ndef test_total():\n    assert total(2) == 4\n";
const RENAME: [&str; 3] = ["rename", "price.py::total", "amount"];
const UNTESTED_RENAME: [&str; 4] = ["rename", "price.py::total", "amount", "--skip-tests"];

fn shop() -> Project {
    Project::new(&[("pytest.ini", "[pytest]\n"), ("price.py", PRICE), ("test_price.py", TEST)])
}

fn with<'a>(command: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    [command, more].concat()
}

#[track_caller]
fn assert_error(reply: &serde_json::Value, code: &str, naming: &str) {
    assert_eq!(reply["error"]["code"], code, "{reply:#}");
    assert!(reply["error"]["message"].as_str().unwrap().contains(naming), "{reply:#}");
    assert_ne!(reply["error"]["hint"], "");
}
