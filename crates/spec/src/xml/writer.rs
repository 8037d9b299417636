//! Markdown written out in the XML dialect.

use std::sync::LazyLock;

use quick_xml::escape::{escape, partial_escape};
use regex::Regex;
use regraft_plan::pattern;

use super::dialect::{NAMESPACE, can_name_element};
use crate::{
    address::is_id,
    markdown::{Line, LineRole, fact_marker, lines, list_marker, task_box, title_and_anchor},
};

static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:^|\s)(?:@status:([a-z]+)/([a-z]+)|<status stage="([a-z]+)" state="([a-z]+)"((?: [a-z]+="[^"<]*")*) ?/>)$"#,
    )
});

pub fn document(markdown: &str) -> String {
    let mut all = lines(markdown);
    drop_rules(&mut all);
    let mut writer = XmlWriter { depth: 1, takes_title: true, ..XmlWriter::default() };
    writer.body(without_front_matter(&all));
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<spec xmlns=\"{NAMESPACE}\">\n{}</spec>\n", writer.out)
}

/// Sections or blocks, to stand inside an element, indented by `depth` steps.
pub fn fragment(markdown: &str, depth: usize) -> String {
    let mut writer = XmlWriter { depth, ..XmlWriter::default() };
    writer.body(&lines(markdown));
    writer.out
}

/// The dialect has no horizontal rule.
fn drop_rules(lines: &mut [Line]) {
    for at in 1..lines.len() {
        let stands_alone =
            lines[at - 1].role == LineRole::Blank && lines.get(at + 1).is_none_or(|next| next.role == LineRole::Blank);
        if stands_alone && lines[at].role == LineRole::Text && lines[at].text == "---" {
            lines[at].role = LineRole::Blank;
        }
    }
}

fn without_front_matter<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let [first, rest @ ..] = lines else { return lines };
    let close = rest.iter().position(|line| line.text == "---").filter(|_| first.text == "---");
    close.map_or(lines, |close| &rest[close + 1..])
}

#[derive(Default)]
struct XmlWriter {
    out: String,
    depth: usize,
    /// Each open section's heading level and element name.
    open: Vec<(usize, String)>,
    takes_title: bool,
    /// The fact that the next fence belongs to.
    binding: Option<String>,
}

impl XmlWriter {
    fn body(&mut self, mut lines: &[Line]) {
        let (start, mut after_head) = (self.out.len(), true);
        while let [first, rest @ ..] = lines {
            let run = |keep: &dyn Fn(&Line) -> bool| 1 + rest.iter().take_while(|line| keep(line)).count();
            let length = match first.role {
                LineRole::Blank | LineRole::Fenced | LineRole::Heading(_) => 1,
                LineRole::FenceMark => fence_length(lines),
                LineRole::Item => run(&|line| matches!(line.role, LineRole::Item | LineRole::Text)),
                LineRole::Text => run(&|line| line.role == LineRole::Text),
            };
            let (block, later) = lines.split_at(length);
            match first.role {
                LineRole::Blank | LineRole::Fenced => {}
                LineRole::Heading(level) => self.heading(first, level, start),
                LineRole::FenceMark => self.fence(block),
                LineRole::Item => self.list(block),
                LineRole::Text => self.text(block, after_head),
            }
            after_head = first.level().is_some() || after_head && first.role == LineRole::Blank;
            lines = later;
        }
        self.close_down_to(0);
    }

    fn heading(&mut self, line: &Line, level: usize, title_at: usize) {
        let (title, id) = match title_and_anchor(line.text) {
            (title, Some(id)) if is_id(&line.text[id.clone()]) => (title, Some(&line.text[id])),
            _ => (line.text[level..].trim(), None),
        };
        let id_attribute = id.map(|id| format!(" id=\"{id}\"")).unwrap_or_default();
        if std::mem::take(&mut self.takes_title) && level == 1 {
            return self
                .out
                .insert_str(title_at, &format!("  <title{id_attribute}>{}</title>\n", partial_escape(title)));
        }
        self.close_down_to(level);
        let (name, id_attribute) =
            id.filter(|id| can_name_element(id)).map_or(("section", &*id_attribute), |id| (id, ""));
        self.enter(&format!("<{name}{id_attribute} title=\"{}\">", escape(title)));
        self.open.push((level, name.into()));
    }

    fn close_down_to(&mut self, level: usize) {
        while let Some((_, name)) = self.open.pop_if(|(open, _)| *open >= level) {
            self.leave(&name);
        }
    }

    fn fence(&mut self, block: &[Line]) {
        let (mut attributes, lang) = (String::new(), block[0].text.trim().trim_start_matches(['`', '~']).trim());
        if !lang.is_empty() {
            attributes += &format!(" lang=\"{}\"", escape(lang));
        }
        attributes.extend(self.binding.take().map(|id| format!(" fact=\"{id}\"")));
        let closed = block.len() > 1 && block[block.len() - 1].role == LineRole::FenceMark;
        let text = joined(&block[1..block.len() - usize::from(closed)]);
        self.line(&format!("<fence{attributes}>{}</fence>", partial_escape(text)));
    }

    fn list(&mut self, block: &[Line]) {
        let ordered = block[0].text.trim_start().starts_with(|c: char| c.is_ascii_digit());
        let item = |lines: &[Line]| joined(lines)[list_marker(lines[0].text).unwrap_or(0)..].to_owned();
        let items: Vec<String> = block.chunk_by(|_, next| next.role != LineRole::Item).map(item).collect();
        let items: Vec<String> = items.iter().map(|item| self.leaf(item)).collect();
        let name = if items.iter().all(|item| item.starts_with('<')) { "facts" } else { "list" };
        self.enter(&format!("<{name} ordered=\"{ordered}\">"));
        for item in items {
            self.line(&if name == "facts" { item } else { format!("<item>{item}</item>") });
        }
        self.leave(name);
    }

    fn text(&mut self, block: &[Line], after_head: bool) {
        let all_start = |mark: char| block.iter().all(|line| line.text.trim_start().starts_with(mark));
        let text = joined(block);
        if all_start('|') {
            self.table(block);
        } else if all_start('>') {
            let unquoted = block.iter().map(|line| &line.text.trim_start()[1..]);
            let unquoted: Vec<&str> = unquoted.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
            let leaf = self.leaf(&unquoted.join("\n"));
            self.line(&format!("<quote>{leaf}</quote>"));
        } else if after_head && text.starts_with("<status ") && STATUS.find(&text).is_some_and(|at| at.start() == 0) {
            self.line(&text);
        } else {
            let leaf = self.leaf(&text);
            self.line(&format!("<p>{leaf}</p>"));
        }
    }

    fn table(&mut self, rows: &[Line]) {
        self.enter("<table>");
        for (at, row) in rows.iter().enumerate() {
            if at == 1 && row.text.chars().all(|c| "|-: ".contains(c)) {
                continue;
            }
            self.enter("<tr>");
            for cell in cells(row.text) {
                let leaf = self.leaf(cell);
                self.line(&if leaf.is_empty() { "<td/>".into() } else { format!("<td>{leaf}</td>") });
            }
            self.leave("tr");
        }
        self.leave("table");
    }

    /// Escaped text, or one fact element.
    fn leaf(&mut self, text: &str) -> String {
        let text = text.trim();
        let task = task_box(text);
        let (mut id, mut rest) = (None, &text[task.len()..]);
        if let Some((name, binds)) = fact_marker(rest) {
            self.binding = binds.then(|| rest[name.clone()].into());
            (id, rest) = (Some(&rest[name.clone()]), &rest[name.end..]);
        }
        let mut status = String::new();
        if let Some(found) = STATUS.captures(rest) {
            let part = |short, long| found.get(short).or_else(|| found.get(long)).map_or("", |part| part.as_str());
            status = format!(" status=\"{}/{}\"{}", part(1, 3), part(2, 4), part(5, 5));
            rest = &rest[..rest.len() - found[0].len()];
        }
        let body = partial_escape(format!("{task}{}", rest.trim()));
        match id {
            Some(id) if can_name_element(id) => format!("<{id} fact=\"true\"{status}>{body}</{id}>"),
            Some(id) => format!("<fact id=\"{id}\"{status}>{body}</fact>"),
            None if status.is_empty() => body.into(),
            None => format!("<fact{status}>{body}</fact>"),
        }
    }

    fn line(&mut self, text: &str) {
        self.out.extend([&"  ".repeat(self.depth), text, "\n"]);
    }

    fn enter(&mut self, tag: &str) {
        self.line(tag);
        self.depth += 1;
    }

    fn leave(&mut self, name: &str) {
        self.depth -= 1;
        self.line(&format!("</{name}>"));
    }
}

/// A fence ends at a bare mark at least as long as its own, so that a longer one can quote a shorter.
fn fence_length(lines: &[Line]) -> usize {
    let opener = lines[0].text.trim_start();
    let sign = if opener.starts_with('~') { '~' } else { '`' };
    let length = opener.len() - opener.trim_start_matches(sign).len();
    let closes = |line: &Line| line.text.trim().len() >= length && line.text.trim().chars().all(|c| c == sign);
    lines[1..].iter().position(closes).map_or(lines.len(), |at| at + 2)
}

/// The cells of a row. A bar that is escaped or in a code span does not end one.
fn cells(row: &str) -> Vec<&str> {
    let (row, mut in_code, mut previous) = (&row.trim()[1..], false, ' ');
    let balanced = row.matches('`').count().is_multiple_of(2);
    let ends_cell = |c: char| {
        in_code ^= c == '`' && previous != '`' && balanced;
        std::mem::replace(&mut previous, c) != '\\' && c == '|' && !in_code
    };
    row.strip_suffix('|').unwrap_or(row).split(ends_cell).collect()
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n")
}
