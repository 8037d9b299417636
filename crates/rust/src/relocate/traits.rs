//! A trait must be in scope where its methods are called, although no code there names it.

use ra_ap_syntax::{
    AstNode, SyntaxKind, T,
    ast::{self, HasName},
};

use super::{
    leaves::Segment,
    paths::{self, Path, Setting},
    scopes::{Place, Scope, Scopes},
};
use crate::syntax::{Source, token_range, words};

/// The standard library's traits outside the prelude whose methods are not named after them.
const STANDARD: [(&str, &[&str]); 19] = [
    ("Write", &["write", "writeln", "write_all", "write_fmt", "write_str", "write_char", "write_vectored", "flush"]),
    ("Read", &["read", "read_exact", "read_to_end", "read_to_string", "read_vectored", "by_ref"]),
    ("BufRead", &["lines", "read_line", "read_until", "fill_buf", "consume"]),
    ("Seek", &["seek", "rewind", "stream_position"]),
    ("Hasher", &["finish", "write", "write_u8", "write_u32", "write_u64", "write_usize"]),
    ("BuildHasher", &["build_hasher", "hash_one"]),
    ("Error", &["source", "description", "cause"]),
    ("Display", &["fmt"]),
    ("Debug", &["fmt"]),
    ("LowerHex", &["fmt"]),
    ("UpperHex", &["fmt"]),
    ("Future", &["poll"]),
    ("Any", &["type_id"]),
    ("RangeBounds", &["start_bound", "end_bound"]),
    ("FromIterator", &["from_iter"]),
    ("ToSocketAddrs", &["to_socket_addrs"]),
    ("AsRawFd", &["as_raw_fd"]),
    ("FromRawFd", &["from_raw_fd"]),
    ("IsTerminal", &["is_terminal"]),
];

/// A name in a module that may be a trait, with its methods if they are known.
pub(super) struct Candidate {
    name: String,
    methods: Option<Vec<String>>,
}

pub(super) fn in_scope(scopes: &Scopes, scope: &Scope) -> Vec<Candidate> {
    let own = scope.declared.iter().map(|it| (it.name.clone(), scope.place.child(&it.name, it.is_module())));
    let leaves = scope.leaves.iter().filter(|leaf| leaf.block.is_none() && leaf.visibility.is_empty());
    let imported = leaves.filter_map(|leaf| leaf.name().zip(scopes.target(scope, leaf)));
    let named = own.chain(imported).filter(|(_, place)| place.name().starts_with(char::is_uppercase));
    named.filter_map(|(name, place)| candidate(scopes, scope, name, &place)).collect()
}

fn candidate(scopes: &Scopes, scope: &Scope, name: String, place: &Place) -> Option<Candidate> {
    if place.krate.is_some() {
        let definition = scopes.declaration(place).find_map(|(_, it)| ast::Trait::cast(it.node.clone()))?;
        let items = definition.assoc_item_list()?.syntax().children().filter_map(ast::AnyHasName::cast);
        return Some(Candidate {
            name,
            methods: Some(items.filter_map(|it| Some(it.name()?.text().to_string())).collect()),
        });
    }
    let is_standard = place.path.first().is_some_and(|library| matches!(library.as_str(), "std" | "core" | "alloc"));
    let listed = STANDARD.iter().find(|(known, _)| is_standard && *known == place.name());
    let is_named = words(&scope.source.text, &name).nth(1).is_some();
    let methods = match listed {
        Some((_, methods)) => Some(methods.iter().map(|method| method.to_string()).collect()),
        // An import that nothing names can only be there for its methods.
        None if !is_named && (!is_standard || name.contains("Ext")) || place.name().ends_with("Ext") => None,
        None => Some(vec![snake_case(place.name())]),
    };
    Some(Candidate { name, methods })
}

fn snake_case(name: &str) -> String {
    let parts = name.char_indices().map(|(at, c)| if c.is_uppercase() && at > 0 { format!("_{c}") } else { c.into() });
    parts.collect::<String>().to_lowercase()
}

/// Each call in `source` that may need one of `candidates`, as a path that spells nothing.
pub(super) fn calls(source: &Source, candidates: &[Candidate]) -> Vec<Path> {
    let mut found = Vec::new();
    for window in paths::tokens(&source.opened()).windows(3) {
        let [before, name, after] = window else { continue };
        let is_method = matches!(before.kind(), T![.] | T![::])
            || before.kind() == T![:] && before.prev_token().is_some_and(|it| it.kind() == T![:]);
        let is_write = after.kind() == T![!] && matches!(name.text(), "write" | "writeln");
        let is_call = matches!(after.kind(), T!['('] | T![::] | T![:]);
        if name.kind() != SyntaxKind::IDENT
            || !(is_method && (is_call || before.kind() != T![.]) || is_write)
            || name.parent_ancestors().any(|it| it.kind() == SyntaxKind::USE)
        {
            continue;
        }
        let provides = |it: &&Candidate| {
            it.methods.as_ref().map_or(is_call, |methods| methods.iter().any(|method| method == name.text()))
        };
        let at = token_range(name).start;
        let path = |it: &Candidate| Path::new(vec![Segment { name: it.name.clone(), range: at..at }], Setting::Method);
        found.extend(candidates.iter().filter(provides).map(path));
    }
    found
}
