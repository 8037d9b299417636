//! The graph's replies as text for people.

use regraft_engine::graph::{DeadCode, Impact, Suggestions, Unused, User};

use super::{BOLD, CYAN, PLAIN, Page, Show, mermaid::verb};

/// For lists that can hold most of a project.
const MOST_ROWS: usize = 40;

impl Show for Impact {
    fn show(&self, summary: &str, page: &mut Page) {
        let row = |user: &User| {
            let doubt = if user.undecided { " (undecided)" } else { "" };
            (user.symbol.target.clone(), format!("{} {}{doubt}", verb(user.relation), user.uses))
        };
        page.line(BOLD, summary);
        page.section("Direct users:", self.direct.iter().map(row), MOST_ROWS);
        page.section("Transitive users:", self.transitive.iter().map(row), MOST_ROWS);
        page.section("Files:", self.files.iter().map(|file| (file.to_string(), String::new())), MOST_ROWS);
        page.section("Tests:", self.tests.iter().map(|test| (test.clone(), String::new())), MOST_ROWS);
    }
}

impl Show for DeadCode {
    fn show(&self, summary: &str, page: &mut Page) {
        let row = |it: &Unused| (it.symbol.target.clone(), format!("line {}: {}", it.symbol.line, it.reason));
        page.section("Dead:", self.dead.iter().map(row), usize::MAX);
        page.section("Only tests use:", self.test_only.iter().map(row), MOST_ROWS);
        page.warnings(&self.warnings);
        page.line(BOLD, summary);
    }
}

impl Show for Suggestions {
    fn show(&self, summary: &str, page: &mut Page) {
        for (suggestion, rank) in self.suggestions.iter().zip(1..) {
            page.line(BOLD, format!("{rank}. {}", suggestion.description));
            page.line(PLAIN, format!("   {}", suggestion.reason)).line(CYAN, format!("   {}", suggestion.command));
        }
        page.line(BOLD, summary);
    }
}
