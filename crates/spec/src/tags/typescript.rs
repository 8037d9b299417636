//! JSDoc tags in TypeScript.

use std::sync::LazyLock;

use oxc_allocator::Allocator;
use oxc_ast::ast::{BindingIdentifier, Declaration, ExportDefaultDeclarationKind, Statement};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};
use regex::Regex;
use regraft_plan::{Text, pattern};

use super::{Scan, comments::CommentTags};

pub fn scan(file: &str, text: &Text) -> Scan {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[\s*])@([a-z]+[ \t][^@\r\n]*(?:[^\s@]@[^@\r\n]*)*)"));
    let allocator = Allocator::default();
    let parsed =
        Parser::new(&allocator, text, SourceType::from_path(file).unwrap_or_else(|_| SourceType::ts())).parse();
    let mut tags = CommentTags { file, text, kinds: ("export", "module"), scan: Scan::default() };
    if parsed.panicked {
        tags.scan.malformed.push(0..text.len());
    }
    let body = &parsed.program.body;
    for comment in parsed.program.comments.iter().filter(|comment| comment.is_jsdoc()) {
        let (start, end) = (comment.span.start as usize, comment.span.end as usize);
        let next = body.iter().find(|statement| statement.span().end > comment.span.start);
        let owner = next.filter(|statement| statement.span().start >= comment.span.end);
        let name = owner.and_then(|statement| declared(statement).first().map(|(name, _)| *name));
        for tag in TAG.captures_iter(&text[start..end - 2]).filter_map(|found| found.get(1)) {
            tags.read(start + tag.start()..start + tag.end(), name);
        }
    }
    tags.finish(body.iter().filter(|statement| statement.is_module_declaration()).flat_map(declared).collect())
}

/// The names that a top-level statement declares, and where each stands.
fn declared<'a>(statement: &'a Statement) -> Vec<(&'a str, usize)> {
    let named = |id: &'a BindingIdentifier| (id.name.as_str(), id.span.start as usize);
    let declaration = match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => {
            let id = match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
                ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                _ => None,
            };
            return vec![id.map_or(("default", export.span.start as usize), named)];
        }
        other => other.as_declaration(),
    };
    match declaration {
        Some(Declaration::VariableDeclaration(variables)) => variables
            .declarations
            .iter()
            .flat_map(|variable| variable.id.get_binding_identifiers())
            .map(named)
            .collect(),
        other => other.and_then(Declaration::id).map(named).into_iter().collect(),
    }
}
