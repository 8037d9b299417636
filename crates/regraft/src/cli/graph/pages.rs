//! The graph's replies as text for people.

use regraft_engine::graph::{DeadCode, Impact, Suggestions, Unused, User};

use super::mermaid::verb;
use crate::show::{BOLD, CYAN, DIM, PLAIN, Page, Show, YELLOW};

/// For lists that can hold most of a project.
const MOST_ROWS: usize = 40;

impl Show for Impact {
    fn show(&self, summary: &str, page: &mut Page) {
        let row = |user: &User| {
            let doubt = if user.undecided { " (undecided)" } else { "" };
            (user.symbol.target.clone(), format!("{} {}{doubt}", verb(user.relation), user.uses))
        };
        page.line(BOLD, summary);
        section(page, "Direct users:", self.direct.iter().map(row).collect(), MOST_ROWS);
        section(page, "Transitive users:", self.transitive.iter().map(row).collect(), MOST_ROWS);
        section(page, "Files:", self.files.iter().map(|file| (file.to_string(), String::new())).collect(), MOST_ROWS);
        section(page, "Tests:", self.tests.iter().map(|test| (test.clone(), String::new())).collect(), MOST_ROWS);
    }
}

impl Show for DeadCode {
    fn show(&self, summary: &str, page: &mut Page) {
        let row = |it: &Unused| (it.symbol.target.clone(), format!("line {}: {}", it.symbol.line, it.reason));
        section(page, "Dead:", self.dead.iter().map(row).collect(), usize::MAX);
        section(page, "Only tests use:", self.test_only.iter().map(row).collect(), MOST_ROWS);
        for warning in &self.warnings {
            page.text(YELLOW.bold(), "warning: ").line(PLAIN, warning);
        }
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

fn section(page: &mut Page, title: &str, rows: Vec<(String, String)>, most: usize) {
    let left_out = rows.len().saturating_sub(most);
    if !rows.is_empty() {
        page.line(BOLD, title).rows(rows.into_iter().take(most));
    }
    if left_out > 0 {
        page.line(DIM, format!("  and {left_out} more; --json lists all"));
    }
}
