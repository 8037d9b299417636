//! What must run before a change is written, and how many runs that takes.

use std::{fs, process::Stdio};

use regraft_testkit::{Project, binary};
use serde_json::json;

use super::{PRICE, TESTS, changed, expect, patch, shop};

#[test]
fn a_patch_that_no_test_runs_is_unproven_until_it_is_allowed() {
    let project = shop();
    let change = patch(&project, "price.py", "-cents", "cents * 100");
    let text = project.regraft(&[&change[0], &change[1]]).stdout;
    for part in [
        "UNPROVEN 1 passed; 0 of 1 changed place ran",
        "price.py:3:9  no test runs it: return cents * 100",
        "--allow-untested",
    ] {
        assert!(text.contains(part), "{text}");
    }
    let reply = expect(&project, "unproven", &change, &[]);
    assert_eq!(*changed(&reply), json!({"ran": 0, "excused": 0, "not_run": ["price.py:3:9"], "unknown": []}));
    let reply = project.expect("applied", &["apply", reply["plan"]["id"].as_str().unwrap(), "--allow-untested"]);
    assert_eq!(reply["gates"][2]["problems"][0]["line"], 3);
}

#[test]
fn a_rewrite_must_run_and_a_rename_is_only_counted_even_in_one_recipe() {
    let project = shop();
    project.write("report.py", "from price import total\n\n\ndef line():\n    return total(1)\n");
    let rewrite = |pattern: &str, to: &str| json!({"op": "rewrite", "lang": "python", "pattern": pattern, "to": to});
    let run = |status: &str, rewrite| {
        let recipe = json!({"operations": [rewrite, {"op": "rename", "target": "total", "to": "amount"}]});
        fs::write(project.beside("recipe.json"), recipe.to_string()).unwrap();
        project.expect(status, &["run", project.beside("recipe.json").to_str().unwrap()])
    };
    assert_eq!(run("unproven", rewrite("-cents", "0 - cents"))["error"]["code"], "untested");
    let reply = run("applied", rewrite("return cents", "return int(cents)"));
    assert_eq!(changed(&reply)["not_run"], json!(["report.py:5:5"]));
}

#[test]
fn a_presumed_site_must_run_or_be_chosen() {
    let cart =
        "class Cart:\n    def subtotal(self):\n        return 1\n\n\ndef show(row):\n    return row.subtotal()\n";
    let project = shop();
    project.write("cart.py", cart);
    let rename = ["rename", "Cart.subtotal", "amount", "--check"];
    let reply = project.expect("unproven", &rename);
    assert_eq!(reply["error"]["notes"][0]["site"], "cart.py:7:16");
    project.expect("verified", &[&rename[..], &["--include", "cart.py:7:16"]].concat());
    project.write("tests.py", format!("{TESTS}        import cart\n        cart.show(cart.Cart())\n"));
    project.expect("verified", &rename);
}

#[test]
fn marks_cost_no_run_and_their_run_is_the_next_baseline() {
    let project = shop();
    project.write("tests.py", format!("{TESTS}        open({:?}, 'a').write('x')\n", project.writable("runs")));
    let runs = || fs::read(project.writable("runs")).unwrap().len();
    let first = patch(&project, "price.py", "return cents", "return +cents");
    expect(&project, "verified", &first, &["--check"]);
    assert_eq!(changed(&expect(&project, "applied", &first, &[]))["ran"], 1);
    assert_eq!(runs(), 2);
    expect(&project, "applied", &patch(&project, "price.py", "+cents", "int(cents)"), &[]);
    assert_eq!(runs(), 3);
}

#[test]
fn tests_that_notice_marks_are_judged_without_them() {
    let project = shop();
    project.write("tests.py", format!("{TESTS}        assert 'regraft' not in open('price.py').read()\n"));
    expect(&project, "verified", &patch(&project, "price.py", "return cents", "return +cents"), &["--check"]);
    let reply = expect(&project, "unproven", &patch(&project, "price.py", "-cents", "0 - cents"), &[]);
    assert_eq!(changed(&reply)["unknown"], json!(["price.py:3:9"]));
}

#[test]
fn a_mutant_meets_only_the_tests_that_reached_it_and_must_not_survive() {
    let other =
        |project: &Project| format!("def test_other():\n    open({:?}, 'a').write('x')\n", project.writable("runs"));
    let tests = |check: &str| format!("from price import total\n\n\ndef test_total():\n    assert total(5){check}\n");
    let project = Project::new(&[("price.py", PRICE), ("pytest.ini", "[pytest]\n"), ("test_price.py", &tests(""))]);
    project.write("test_other.py", other(&project));
    let change = patch(&project, "price.py", "return cents", "return cents + 1");
    let reply = expect(&project, "unproven", &change, &["--mutants", "5"]);
    assert_eq!(changed(&reply)["mutants"], json!({"tried": 1, "survived": ["price.py:4:18"]}));
    assert_eq!(fs::read(project.writable("runs")).unwrap().len(), 1, "it runs for the change, and for no mutant");
    project.write("test_price.py", tests(" >= 5"));
    assert_eq!(changed(&expect(&project, "applied", &change, &["--mutants", "5"]))["mutants"]["survived"], json!([]));
}

#[test]
fn of_two_patches_that_pass_only_alone_one_is_written() {
    let project = Project::new(&[("a.py", "SIZE = 1\n"), ("b.py", "SIZE = 1\n")]);
    // The pause lets both commands plan on the same tree. The outcome must be the same without it.
    let tests = "import time, unittest\n\nimport a, b\n\n\nclass Sizes(unittest.TestCase):\n    def test_sum(self):\n        \
                 time.sleep(0.3)\n        self.assertLess(a.SIZE + b.SIZE, 4)\n";
    project.write("tests.py", tests);
    let start = |path| {
        let arguments = patch(&project, path, "1", "2");
        project.command(binary()).args(arguments).stdout(Stdio::null()).spawn().unwrap()
    };
    let mut codes = ["a.py", "b.py"].map(start).map(|mut child| child.wait().unwrap().code());
    codes.sort();
    assert_eq!(codes, [Some(0), Some(1)]);
    assert_ne!(project.read("a.py"), project.read("b.py"));
}
