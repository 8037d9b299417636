//! The manner in which a file writes its imports and exports.

use oxc_ast::ast::Statement;
use regraft_plan::lines;

use crate::{
    semantic::{
        modules::links::{LinkVerb, ModuleLink},
        project::JsProject,
    },
    syntax::Parsed,
};

#[derive(Clone, Debug)]
pub(crate) struct Habits {
    pub is_commonjs: bool,
    pub quote: char,
    /// `;` or nothing.
    pub end: &'static str,
    /// What stands inside braces, beside their content.
    pub pad: &'static str,
    pub indent: String,
    /// What declares the variable of a `require`.
    pub keyword: &'static str,
    /// Blank lines part its imports.
    pub has_groups: bool,
}

impl Habits {
    pub fn of(project: &JsProject, parsed: &Parsed, links: &[ModuleLink]) -> Self {
        let (program, text) = (parsed.program, parsed.program.source_text);
        let has_syntax = program.body.iter().any(Statement::is_module_declaration);
        let requires = project.module_of(parsed).is_commonjs || links.iter().any(|link| link.verb == LinkVerb::Require);
        let strings = parsed.nodes().iter().filter_map(|node| node.kind().as_string_literal());
        let singles: isize =
            strings.take(40).map(|it| if parsed.source(it.span).starts_with('\'') { 1 } else { -1 }).sum();
        let first_quote = links.iter().find_map(|link| text[..link.specifier.as_ref()?.1.start].chars().next_back());
        let ended = text.lines().filter(|line| line.trim_end().ends_with(';')).count();
        let last = links.first().map(|link| text[link.range.clone()].ends_with(';'));
        let is_tight = links
            .iter()
            .filter_map(|link| text[link.braces.clone()?].chars().nth(1))
            .find(|c| !matches!(c, '\n' | '\r' | '}'));
        let indented = text.lines().find(|line| {
            line.starts_with([' ', '\t']) && !line.trim_start().starts_with('*') && !line.trim().is_empty()
        });
        let keyword = links.iter().find(|link| link.verb == LinkVerb::Require).map(|link| &text[link.range.clone()]);
        let is_apart = |pair: &[ModuleLink]| {
            pair[1].is_import() && text[pair[0].range.end..pair[1].range.start].lines().skip(1).any(str::is_empty)
        };
        Self {
            keyword: if keyword.is_some_and(|it| it.starts_with("var")) { "var" } else { "const" },
            has_groups: links.windows(2).any(is_apart),
            is_commonjs: !has_syntax && (requires || parsed.path.extension() == "cjs"),
            quote: first_quote.filter(|quote| *quote != '`').unwrap_or(if singles >= 0 { '\'' } else { '"' }),
            end: if last.unwrap_or(ended > 0) { ";" } else { "" },
            pad: if is_tight.is_some_and(|c| c != ' ') { "" } else { " " },
            indent: indented.map_or("  ", |line| lines::indent(line, 0)).into(),
        }
    }
}
