//! The two promises to users: the interface only grows, and what a release stored opens in every later one.
//!
//! `interface.txt` holds one line for each command, flag, exit code, JSON field, configuration key and MCP argument.
//! `UPDATE_INTERFACE=1` adds new lines to it; a line that has been released is never removed.

use std::{collections::BTreeSet, env, fs, path::PathBuf};

use regraft_testkit::{Project, repository};
use serde_json::Value;

use super::{PRICE, TEST, servers, shop};

fn stored(name: &str) -> PathBuf {
    repository().join("crates/regraft/tests/fixtures/stored").join(name)
}

/// The shop after `total` was renamed, with the journal of that write in format 1.
pub fn stored_project() -> Project {
    let project = Project::new(&[
        ("price.py", &PRICE.replace("total", "amount")),
        ("test_price.py", &TEST.replace(" total", " amount")),
    ]);
    project.write(".regraft/history/000001.journal", fs::read(stored("v1.journal")).unwrap());
    project
}

#[test]
fn a_format_1_journal_is_listed_undone_and_recovered() {
    let project = stored_project();
    assert_eq!(project.expect("ok", &["history"])["history"][0]["operations"][0]["op"], "rename-symbol");
    project.expect("applied", &["undo"]);
    assert_eq!([project.read("price.py"), project.read("test_price.py")], [PRICE, TEST]);

    let project = stored_project();
    project.shell("mv .regraft/history/000001.journal .regraft/pending.journal");
    project.expect("ok", &["recover"]);
    assert_eq!([project.read("price.py"), project.read("test_price.py")], [PRICE, TEST]);
}

/// The stored history is a move into a new folder, then a rename, then its undo.
#[test]
fn a_format_1_history_with_a_move_and_an_undo_goes_on() {
    let moved = |journals: &str| {
        let test = TEST.replace("from price", "from shop.price");
        let project = Project::new(&[("shop/__init__.py", ""), ("shop/price.py", PRICE), ("test_price.py", &test)]);
        let folder = stored("v1.history");
        project.shell(&format!("mkdir -p .regraft/history; cp '{}'/{journals}", folder.display()));
        project
    };
    let (undone, recovered) = (moved("* .regraft/history"), moved("000001.journal .regraft/pending.journal"));
    let history = &undone.expect("ok", &["history"])["history"];
    assert_eq!([&history[1]["undone"], &history[2]["undone"]], [true, false]);
    undone.expect("applied", &["undo"]);
    recovered.expect("ok", &["recover"]);
    for project in [undone, recovered] {
        assert_eq!([project.read("price.py"), project.read("test_price.py")], [PRICE, TEST]);
        project.shell("test -x price.py && ! test -e shop");
    }
}

#[test]
fn a_format_1_configuration_and_recipes_still_work() {
    let project = shop();
    project.write("regraft.toml", fs::read(stored("v1.config.toml")).unwrap());
    project.write("services/api/app.py", "");
    project.shell("ln -s \"$VIRTUAL_ENV\" .venv");
    for recipe in ["v1.recipe.json", "v1.recipe.toml"] {
        let reply = project.expect("previewed", &["run", stored(recipe).to_str().unwrap(), "--dry-run"]);
        assert!(reply["plan"]["files"].to_string().contains("+from costs import amount"), "{reply:#}");
    }
}

#[test]
fn a_newer_journal_is_left_alone() {
    let project = stored_project();
    project.shell("sed -i '1s/1/99/' .regraft/history/000001.journal");
    super::assert_error(&project.expect("failed", &["undo"]), "journal-version", "format 99");
}

#[test]
fn the_interface_only_grows() {
    let project = shop();
    let mut now = BTreeSet::new();
    commands(&project, &[], &mut now);
    let schemas = &project.expect("ok", &["schema"])["schemas"];
    for (name, schema) in schemas.as_object().unwrap() {
        fields(schema, schema, name, &mut now);
    }
    for tool in servers::listed_tools(&project) {
        let name = format!("mcp {}", tool["name"].as_str().unwrap());
        fields(&tool["inputSchema"], &tool["inputSchema"], &format!("{name} inputSchema"), &mut now);
    }
    now.extend(
        project.regraft(&["--help"]).stdout.lines().filter(|line| line.starts_with("Exit codes")).map(String::from),
    );

    let file = repository().join("crates/regraft/tests/suite/cli/interface.txt");
    let recorded: BTreeSet<String> = fs::read_to_string(&file).unwrap().lines().map(String::from).collect();
    assert_eq!(recorded.difference(&now).collect::<Vec<_>>(), [""; 0], "these are gone from the interface");
    if env::var_os("UPDATE_INTERFACE").is_some() {
        fs::write(file, now.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    } else {
        assert_eq!(now.difference(&recorded).collect::<Vec<_>>(), [""; 0], "record these with UPDATE_INTERFACE=1");
    }
}

fn commands(project: &Project, path: &[&str], found: &mut BTreeSet<String>) {
    let help = project.regraft(&[path, &["-h"]].concat()).stdout;
    let flags = help
        .lines()
        .filter(|line| line.trim_start().starts_with('-'))
        .filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")));
    let flags: Vec<&str> = flags
        .filter(|flag| path.is_empty() || !["--directory", "--json", "--progress", "--help"].contains(flag))
        .collect();
    found.extend(
        [""].iter()
            .chain(&flags)
            .map(|flag| format!("regraft {} {flag}", path.join(" ")).split_whitespace().collect::<Vec<_>>().join(" ")),
    );
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for name in listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
    {
        commands(project, &[path, &[name]].concat(), found);
    }
}

/// Adds the path of every field and every enumerated value. Operations are listed once, under the recipe.
fn fields(root: &Value, schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    if let Some(reference) = schema["$ref"].as_str() {
        fields(root, root.pointer(&reference[1..]).unwrap(), path, found);
    }
    let path = schema["properties"]["op"]["const"].as_str().map_or(path.into(), |op| format!("{path}({op})"));
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        found.insert(format!("{path}.{name}"));
        if name != "op" && (name != "operations" || path == "recipe") {
            fields(root, field, &format!("{path}.{name}"), found);
        }
    }
    let values = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    found.extend(values.map(|value| format!("{path} = {value}")));
    let parts = ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| schema[key].as_array().into_iter().flatten());
    parts.chain(schema.get("items")).for_each(|part| fields(root, part, &path, found));
}
