//! Gate 2 must see a site that the census has missed.

#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]

use std::path::{Path, PathBuf};

use regraft_model::{Output, Process, Scope, Toolchain, Workbench, whole_words};
use regraft_plan::{Draft, Result};
use regraft_python::{Python, PythonSettings};
use regraft_testkit::Project;

const SHOP: &str = "\
class Cart:
    def count(self, rate=1): ...
";
const USER: &str = "\
import shop
from shop import Cart

Cart()
shop.Cart()
Alias = list['Cart']


def use(cart: 'Cart', alias: Alias):
    cart.count(rate=2)
";

struct NoShadow;

impl Workbench for NoShadow {
    fn root(&self) -> Result<&Path> {
        panic!("ty needs no shadow")
    }

    fn scratch(&self, _: &str) -> Result<PathBuf> {
        panic!("ty needs no shadow")
    }

    fn run(&self, _: &Process) -> Result<Output> {
        panic!("ty needs no shadow")
    }
}

/// The lines at fault once `name` is respelled everywhere but on line `missed` of its user.
fn faults(name: &str, missed: usize) -> Vec<usize> {
    let project = Project::new(&[("shop.py", SHOP), ("user.py", USER)]);
    let (python, snapshot) = (Python::new(PythonSettings::default()), project.snapshot());
    let mut draft = Draft::new(&snapshot, "");
    for word in whole_words(&snapshot, &python, name, |_| true).unwrap() {
        if snapshot.place(&word).line != missed {
            draft.replace(&word, "renamed");
        }
    }
    draft.renames(name, "renamed");
    let plan = draft.finish().unwrap();

    let after = snapshot.with(&plan);
    let scope = Scope { plan: &plan, before: &snapshot, after: &after, only: None };
    let faults = python.compile(&after, scope, &NoShadow).unwrap();
    faults.iter().map(|fault| fault.place.line).collect()
}

#[test]
fn each_kind_of_missed_site_is_a_fault() {
    for (name, line) in [("Cart", 4), ("Cart", 5), ("Cart", 6), ("Cart", 9), ("count", 10), ("rate", 10)] {
        assert_eq!(faults(name, line), [line], "{name}");
        assert_eq!(faults(name, 0), [0; 0], "{name}");
    }
}
