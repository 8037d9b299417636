//! Tests that skip for want of a variable which the user has set, and which Regraft withholds as a secret.

use regraft_model::is_test_path;
use regraft_plan::{RelPath, Result};

use super::{
    TestTrial,
    results::{Case, Results},
};
use crate::runners::TestStatus;

pub(super) struct Starved<'a> {
    /// The withheld variables that the project's code or a skip's reason spells.
    pub variables: Vec<String>,
    /// The skipped tests that are tied to one of them by their reason, their file or the tests' shared code.
    pub tests: Vec<&'a Case>,
}

impl TestTrial<'_> {
    pub(super) fn starved<'r>(&self, after: &'r Results) -> Result<Starved<'r>> {
        let mut starved = Starved { variables: Vec::new(), tests: Vec::new() };
        let tree = &self.sides.after;
        let withheld = self.shadow.get()?.environment().withheld;
        let skipped: Vec<&Case> = after.with(TestStatus::Skipped).collect();
        if withheld.is_empty() || after.skipped() == 0 {
            return Ok(starved);
        }
        let names: Vec<&str> = withheld.iter().map(String::as_str).collect();
        let candidates = tree.containing_any(&names, |path| self.gates.languages.of(path).is_some())?;
        let holds_tests = |file: &RelPath| after.cases.iter().any(|case| case.file.as_ref() == Some(file));
        for name in names {
            let spells = |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
            let readers: Vec<&RelPath> =
                candidates.iter().filter(|it| tree.text(it).is_ok_and(|it| spells(&it))).collect();
            let is_shared = readers.iter().any(|file| is_test_path(file) && !holds_tests(file));
            let is_tied = |case: &&Case| {
                is_shared || spells(&case.message) || case.file.as_ref().is_some_and(|file| readers.contains(&file))
            };
            let tied: Vec<&Case> = skipped.iter().copied().filter(is_tied).collect();
            if !readers.is_empty() || !tied.is_empty() {
                starved.variables.push(name.into());
            }
            starved.tests.extend(tied);
        }
        starved.tests.sort_by_key(|case| &case.id);
        starved.tests.dedup_by_key(|case| &case.id);
        Ok(starved)
    }
}
