//! The sections and facts of a Markdown document.

use std::ops::Range;

use super::{Line, LineRole, fact_marker, lines, list_marker, task_box, title_and_anchor};
use crate::{
    address::is_id,
    outline::{KindLine, Section, SpecAnchor, SpecOutline, UnitShape, content_hash},
};

pub fn outline(text: &str) -> SpecOutline {
    let (lines, mut outline, mut fence) = (lines(text), SpecOutline::default(), None);
    for (at, line) in lines.iter().enumerate() {
        match line.role {
            LineRole::Heading(level) => section(&lines, at, level, &mut outline),
            LineRole::Item | LineRole::Text => facts(&lines, at, &mut outline),
            LineRole::FenceMark => match fence.take() {
                Some(start) => outline.fences.push(start..line.end),
                None => fence = Some(line.start),
            },
            LineRole::Blank | LineRole::Fenced => {}
        }
    }
    outline.fences.extend(fence.map(|start| start..text.len()));
    outline.finish()
}

fn section(lines: &[Line], at: usize, level: usize, outline: &mut SpecOutline) {
    let inside = lines[at + 1..].iter().take_while(|line| line.level().is_none_or(|other| other > level)).count();
    let (own, head) = (&lines[at..=at + inside], &lines[at]);
    let (title, name) = title_and_anchor(head.text);
    let is_leaf = own[1..].iter().all(|line| line.level().is_none());
    let anchored = name.clone().is_some_and(|name| is_id(&head.text[name]));
    outline.sections.push(Section { title: title.into(), line: at + 1, lines: own.len(), anchored, is_leaf });
    let Some(name) = name else { return };
    let id = &head.text[name.clone()];
    if !anchored {
        return outline.flaw("invalid-anchor", at + 1, format!("`{id}` is not a valid anchor"));
    }
    let first = own.iter().enumerate().skip(1).find(|(_, line)| line.role != LineRole::Blank);
    let kind_line = first.and_then(|(below, line)| outline.kind_line(line.text, line.start, at + below + 1));
    let kind_line = kind_line.or_else(|| {
        let lead = own[1..].iter().find(|line| !is_preamble(line))?;
        let start = list_marker(lead.text).or(lead.text.starts_with('>').then_some(1)).unwrap_or(0);
        let start = start + fact_marker(&lead.text[start..]).map_or(0, |(name, _)| name.end);
        KindLine::unindexed(&lead.text[start..], lead.start + start)
    });
    outline.anchors.push(SpecAnchor {
        id: id.into(),
        shape: UnitShape::Section(level),
        name: head.start + name.start..head.start + name.end,
        range: head.start..own[inside].end,
        line: at + 1,
        heading: title.into(),
        kind_line,
        hash: content_hash(own.iter().map(|line| line.text)),
    });
}

/// Whether `line` holds nothing for a reader: at most a status or a comment.
fn is_preamble(line: &Line) -> bool {
    let text = line.text.trim();
    text.is_empty()
        || text.starts_with("<status ") && text.ends_with("/>")
        || text.starts_with("<!--") && text.ends_with("-->")
        || text.starts_with("@status:") && !text.contains(' ')
}

fn facts(lines: &[Line], at: usize, outline: &mut SpecOutline) {
    let line = &lines[at];
    if !line.text.contains("@fact") && !line.text.contains("##") {
        return;
    }
    let opens =
        line.role == LineRole::Item || at == 0 || !matches!(lines[at - 1].role, LineRole::Item | LineRole::Text);
    let length = 1 + lines[at + 1..].iter().take_while(|line| line.role == LineRole::Text).count();
    for (start, indexed) in leaf_starts(line.text, opens) {
        let Some((name, binds)) = fact_marker(&line.text[start..]) else { continue };
        let name = start + name.start..start + name.end;
        let whole = if line.text.trim_start().starts_with('|') { &lines[at..=at] } else { &lines[at..at + length] };
        outline.anchors.push(SpecAnchor {
            id: line.text[name.clone()].into(),
            shape: if indexed && !binds { UnitShape::Fact } else { UnitShape::Marker },
            name: line.start + name.start..line.start + name.end,
            range: with_belongings(&lines[at..], whole.len(), binds),
            line: at + 1,
            heading: line.text[name.end..].trim().into(),
            kind_line: KindLine::unindexed(&line.text[name.end..], line.start + name.end),
            hash: content_hash(whole.iter().map(|line| line.text)),
        });
    }
}

/// Where a fact's marker may stand in `line`, and whether one there makes a unit.
fn leaf_starts(line: &str, opens_segment: bool) -> Vec<(usize, bool)> {
    let start = list_marker(line).unwrap_or(line.len() - line.trim_start().len());
    let rest = &line[start..];
    if rest.starts_with('|') {
        line.match_indices('|').map(|(at, _)| (at + 1, false)).collect()
    } else if rest.starts_with('>') {
        vec![(start + 1, false)]
    } else if !task_box(rest).is_empty() {
        vec![(start + task_box(rest).len(), false)]
    } else if opens_segment {
        vec![(start, true)]
    } else {
        Vec::new()
    }
}

/// The first `length` lines, with what is indented under a list item, or the fence that a fact binds.
fn with_belongings(lines: &[Line], length: usize, binds: bool) -> Range<usize> {
    let (head, mut end, mut marks) = (&lines[0], lines[length - 1].end, 0);
    let mut previous = LineRole::Text;
    for line in &lines[length..] {
        let nested = head.role == LineRole::Item && line.indent() > head.indent();
        let belongs = match line.role {
            LineRole::Blank | LineRole::Fenced => true,
            LineRole::FenceMark => nested || marks % 2 == 1 || binds && marks == 0,
            LineRole::Text => nested || matches!(previous, LineRole::Item | LineRole::Text),
            LineRole::Item => nested,
            LineRole::Heading(_) => false,
        };
        if !belongs {
            break;
        }
        marks += usize::from(line.role == LineRole::FenceMark);
        end = if line.role == LineRole::Blank { end } else { line.end };
        previous = line.role;
    }
    head.start..end
}
