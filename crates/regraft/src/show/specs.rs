//! What the spec and package checks find, as text for people.

use regraft_engine::specs::{Explanation, SpecFinding, SpecFindings};

use super::{BOLD, PLAIN, Page, RED, Show, YELLOW};

impl Show for SpecFindings {
    fn show(&self, summary: &str, page: &mut Page) {
        let row =
            |finding: &SpecFinding| (finding.place().to_string(), format!("{}: {}", finding.code, finding.message));
        for (style, title, findings) in [(YELLOW, "Warnings", &self.warnings), (RED, "Faults", &self.faults)] {
            if !findings.is_empty() {
                page.line(style.bold(), title).rows(findings.iter().map(row));
            }
        }
        page.line(PLAIN, summary);
    }
}

impl Show for Explanation {
    fn show(&self, summary: &str, page: &mut Page) {
        page.line(PLAIN, summary);
        for unit in &self.units {
            let mark = unit.kind.as_ref().zip(unit.revision).map(|(kind, revision)| format!(" ({kind} r{revision})"));
            page.line(BOLD, &unit.uri)
                .rows([(unit.site.to_string(), unit.heading.clone() + &mark.unwrap_or_default())]);
        }
        if !self.edges.is_empty() {
            page.line(BOLD, "Edges").rows(self.edges.iter().map(|edge| {
                let mut words: Vec<String> =
                    edge.symbol.iter().cloned().chain([edge.verb.into(), edge.uri.clone()]).collect();
                words.extend(edge.pin.map(|pin| format!("at r{pin}")));
                words.extend(edge.reason.as_ref().map(|reason| format!("because {reason}")));
                words.extend((edge.state != "resolved").then(|| format!("({})", edge.state)));
                (edge.site.to_string(), words.join(" "))
            }));
        }
    }
}
