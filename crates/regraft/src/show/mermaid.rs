//! An impact as a Mermaid flowchart.

use std::collections::HashMap;

use regraft_engine::{
    Reply,
    graph::{Impact, Relation},
};
use serde::Serialize;

use super::{PLAIN, Page, Show};

/// Mermaid declines to draw more than 500 edges, and a reader gives up long before.
const MOST_USERS: usize = 150;

#[derive(Serialize)]
pub struct Drawn {
    #[serde(flatten)]
    impact: Impact,
    mermaid: String,
}

impl Show for Drawn {
    fn show(&self, _summary: &str, page: &mut Page) {
        page.line(PLAIN, &self.mermaid);
    }
}

pub fn draw(reply: Reply<Impact>) -> Reply<Drawn> {
    Reply::ok(reply.summary, Drawn { mermaid: flowchart(&reply.data), impact: reply.data })
}

/// Arrows lead from a user to what it uses. They are dotted where that is undecided, and tests have round ends.
fn flowchart(impact: &Impact) -> String {
    let users: Vec<_> = impact.direct.iter().chain(&impact.transitive).collect();
    let drawn = || users.iter().take(MOST_USERS).zip(1..);
    let numbers: HashMap<&str, usize> = drawn().map(|(user, number)| (user.symbol.target.as_str(), number)).collect();
    let mut lines = vec![format!("n0[\"{}\"]", label(&impact.symbol.target))];
    for (user, number) in drawn() {
        let (open, close) = if user.test { ("([", "])") } else { ("[", "]") };
        let arrow = if user.undecided { "-.->" } else { "-->" };
        let used = numbers.get(user.uses.as_str()).unwrap_or(&0);
        lines.push(format!(
            "n{number}{open}\"{}\"{close} {arrow}|{}| n{used}",
            label(&user.symbol.target),
            verb(user.relation)
        ));
    }
    if users.len() > MOST_USERS {
        lines.push(format!("more[\"and {} more users\"]", users.len() - MOST_USERS));
    }
    lines.push("style n0 stroke-width:4px".into());
    lines.into_iter().fold("flowchart LR".into(), |chart, line| format!("{chart}\n  {line}"))
}

pub(super) fn verb(relation: Relation) -> &'static str {
    match relation {
        Relation::Call => "calls",
        Relation::Inheritance => "inherits",
        Relation::Reference => "uses",
        Relation::Import => "imports",
    }
}

/// Labels are read as HTML and Markdown, so all that could be markup is written as an entity.
fn label(target: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ./:-_".contains(c);
    let escaped: String =
        target.chars().map(|c| if is_plain(c) { c.into() } else { format!("#{};", u32::from(c)) }).collect();
    escaped.replace("__", "#95;#95;")
}
