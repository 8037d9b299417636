//! The uses of a library's name, such as `std::mem::replace` or `str::trim_left`, and the parameters of what it names.

use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind as K, ast};
use regraft_model::{Role, Site, SiteClass, Spelling, lists, replace::FunctionHeader, signature::Slot, whole_words};
use regraft_plan::{Result, Snapshot, Span};

use crate::{
    semantic::{Description, Rust, RustTarget, is_rust},
    syntax::{Excerpt, unraw},
};

pub(super) fn uses(rust: &Rust, snapshot: &Snapshot, name: &str) -> Result<Vec<Site>> {
    let written: Vec<&str> = name.split("::").collect();
    let mut waiting = whole_words(snapshot, rust, written[written.len() - 1], is_rust)?;
    if waiting.is_empty() || written.len() < 2 {
        return Ok(Vec::new());
    }
    let (analysis, mut found) = (rust.analysis(snapshot)?, Vec::new());
    while !waiting.is_empty() {
        let words = std::mem::take(&mut waiting);
        for (span, description) in words.iter().zip(rust.descriptions(&analysis, &words)?) {
            let source = analysis.source(&span.path)?;
            let Some(code) = Excerpt::around(&source, &span.range())
                .filter(|it| matches!(it.node.kind(), K::NAME_REF | K::TOKEN_TREE))
            else {
                continue;
            };
            let class = match description {
                Some(it) if is_named(&it, &written) => SiteClass::Resolved,
                None if source.text[span.end..].starts_with('(')
                    && rust.answers(&analysis, std::slice::from_ref(span))?.iter().all(|it| it.targets.is_empty()) =>
                {
                    SiteClass::undecided(
                        "a call that the engine cannot resolve",
                        format!("this may or may not be `{name}`"),
                    )
                }
                _ => continue,
            };
            match code.node.ancestors().find_map(ast::UseTree::cast) {
                Some(import) => waiting.extend(alias_uses(rust, snapshot, &code, &import)?),
                None => found.push(Site { span: span.clone(), class, role: Role::Use, spelling: Spelling::default() }),
            }
        }
    }
    found.sort_by(|a, b| a.span.cmp(&b.span));
    found.dedup_by(|a, b| a.span == b.span);
    Ok(found)
}

/// The other words that spell the name which `import` gives with `as`.
fn alias_uses(rust: &Rust, snapshot: &Snapshot, code: &Excerpt, import: &ast::UseTree) -> Result<Vec<Span>> {
    let Some(alias) =
        import.rename().and_then(|it| ast::HasName::name(&it)).filter(|it| it.to_string() != code.node.to_string())
    else {
        return Ok(Vec::new());
    };
    whole_words(snapshot, rust, unraw(&alias.to_string()), is_rust)
}

/// Users name an item by a re-export, which leaves out modules, and the standard library is three crates.
fn is_named(item: &Description, written: &[&str]) -> bool {
    let normal = |segment| if lists("alloc core std", segment) { "std" } else { segment };
    let mut own = item.path.split("::").map(normal);
    !matches!(item.definition, Some(RustTarget::Project(_)))
        && written.last() == Some(&item.name())
        && written.iter().all(|segment| own.any(|it| it == normal(segment)))
}

/// The names of the parameters in a function's declaration. Its types mean nothing outside the library.
pub(super) fn header(declaration: &str) -> Option<FunctionHeader> {
    let own = &declaration[declaration.find("fn ")?..];
    let file = SourceFile::parse(&format!("{own} {{}}"), Edition::Edition2021);
    let list = file.syntax_node().descendants().find_map(ast::ParamList::cast)?;
    let receiver = list
        .self_param()
        .map(|it| it.to_string().split(':').next().unwrap_or_default().trim_start_matches("mut ").to_owned());
    let names =
        list.params().map(|it| it.pat().map_or("_".into(), |it| it.to_string().trim_start_matches("mut ").to_owned()));
    Some(FunctionHeader {
        receiver: receiver.as_ref().map(|_| Slot::Instance),
        parameters: receiver.into_iter().chain(names).collect::<Vec<_>>().join(", "),
    })
}
