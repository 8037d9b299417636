//! Writing a type that rust-analyzer has printed, with the paths by which the module can name its parts.

use std::{ops::Range, sync::LazyLock};

use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind as K, SyntaxNode, ast};
use regex::{Captures, Regex};
use regraft_model::{
    extract::VariableId,
    lists,
    placing::{Fragment, FragmentKind, Home, Placing, Spot},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Draft, Result, Span, pattern};

use super::access::TypedCode;
use crate::{
    edit::{Importer, NewImport},
    knowledge::PRELUDE,
    semantic::{Routes, Type},
    syntax::{range, words},
};

/// The arguments that nobody writes, and lifetimes that have no name.
static DEFAULTS: LazyLock<Regex> = LazyLock::new(|| pattern(r", (?:Global|RandomState)\b| \+ \?Sized"));
static ERASED: LazyLock<Regex> = LazyLock::new(|| pattern(r"'\{\w+\}|'\?\w*|'<\w+>"));
static TYPE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(::|')?\b\p{Lu}\w*\b( =)?"));

impl TypedCode<'_> {
    /// The type of `variable`: as its declaration has it if that says all, and else as the engine does.
    pub fn spelled_variable(&self, variable: VariableId, draft: &mut Draft) -> Result<Outcome<String>> {
        let declaration = self.declaration(variable);
        if let Some(receiver) = declaration.clone().and_then(ast::SelfParam::cast) {
            let plain = || match receiver.kind() {
                ast::SelfParamKind::Owned => "Self",
                ast::SelfParamKind::Ref => "&Self",
                ast::SelfParamKind::MutRef => "&mut Self",
            };
            return Ok(Ok(receiver.ty().map_or(plain().into(), |it| it.to_string())));
        }
        let is_plain = |it: &SyntaxNode| !it.to_string().starts_with("ref ");
        let holder = declaration
            .filter(is_plain)
            .and_then(|it| it.parent())
            .filter(|it| matches!(it.kind(), K::PARAM | K::LET_STMT));
        let written = holder.and_then(|it| it.children().find_map(ast::Type::cast));
        if let Some(written) = written.filter(|it| it.syntax().descendants().all(|it| it.kind() != K::INFER_TYPE)) {
            return Ok(Ok(written.to_string()));
        }
        let flow = self.around.selection.flow;
        self.spelled(
            self.type_of_variable(variable),
            Span::new(&flow.path, flow.variables[variable].token.clone()),
            draft,
        )
    }

    pub fn spelled_expression(&self, value: &SyntaxNode, draft: &mut Draft) -> Result<Outcome<String>> {
        self.spelled(self.value_type(value), self.around.code.span(value), draft)
    }

    /// The engine gives no type for `a?`, which is the first argument of the type of `a`.
    pub fn value_type(&self, value: &SyntaxNode) -> Option<Type> {
        let Some(operand) = ast::TryExpr::cast(value.clone()).and_then(|it| it.expr()) else {
            return self.type_of(value);
        };
        let whole = self.value_type(operand.syntax())?;
        Some(Type { text: first_argument(&whole.text).map(|at| whole.text[at].to_owned())?, coerced: None, ..whole })
    }

    fn spelled(&self, of: Option<Type>, at: Span, draft: &mut Draft) -> Result<Outcome<String>> {
        let Some(of) = of.filter(|it| !ERASED.replace_all(&it.text, "").contains('{') && !it.text.contains('…'))
        else {
            return Ok(Err(Obstacle::at(at, "rust-analyzer cannot tell the type of this; write it down first")));
        };
        let text = ERASED
            .replace_all(&DEFAULTS.replace_all(&of.text, ""), "'_")
            .replace("&'_ ", "&")
            .replace("&'static ", "&");
        // A function's own type is printed with its name, and can be passed as a pointer.
        let text = match text.strip_prefix("fn ").and_then(|rest| rest.find('(').map(|at| &rest[at..])) {
            Some(signature) => format!("fn{signature}"),
            None => text,
        };
        let mut failure = None;
        let text = TYPE_NAME.replace_all(&text, |found: &Captures| {
            let part = of.parts.iter().find(|(path, _)| path.rsplit("::").next() == Some(&found[0]));
            let reached = part.map_or(Ok(found[0].to_owned()), |(path, home)| self.reach(path, home.as_ref(), draft));
            reached.unwrap_or_else(|error| failure.insert(error).message.clone())
        });
        failure.map_or(Ok(Ok(text.into_owned())), Err)
    }

    /// How the module can name the type or the trait that is defined as `path`, at `home` if it is the project's.
    pub fn reach(&self, path: &str, home: Option<&Span>, draft: &mut Draft) -> Result<String> {
        let (oracle, here) = (self.evaluator.oracle, self.around.selection.span());
        let name = path.rsplit("::").next().unwrap_or(path);
        if let Some(home) = home {
            let fragment =
                Fragment { text: format!("_: {name}"), kind: FragmentKind::Parameter, home: Home::Code(home.clone()) };
            let placed = oracle.rust.place(&fragment, &Spot::Entry(here.path.clone(), here.start), draft)?;
            return Ok(placed.trim_start_matches("_: ").into());
        }
        let routes = Routes::of(oracle)?;
        let Some(scope) = routes.around(&here) else { return Ok(name.into()) };
        let has_no_std = draft.snapshot().text(&scope.module.krate.root).is_ok_and(|root| root.contains("no_std"));
        let public = public_path(path, has_no_std);
        let bound =
            |name: &str| routes.walk(scope, &[name.into()], here.start).into_iter().find(|it| it.binding.is_some());
        let leads_to = |wanted: &[String]| {
            let step = wanted
                .last()
                .and_then(|last| bound(last))
                .filter(|it| it.binding.as_ref().is_some_and(|it| !it.is_in_block()));
            step.is_some_and(|it| {
                it.place.krate.is_none()
                    && it.place.path.last() == wanted.last()
                    && (it.place.path.get(1) == wanted.get(1)
                        || it.place.path.first() == wanted.first() && !lists("std core alloc", &wanted[0]))
            })
        };
        if leads_to(&public) || bound(name).is_none() && lists(PRELUDE, name) {
            return Ok(name.into());
        }
        if let [.., module, _] = &public[..]
            && leads_to(&public[..public.len() - 1])
        {
            return Ok(format!("{module}::{name}"));
        }
        if bound(name).is_some() || words(&scope.source.text, name).next().is_some() {
            return Ok(public.join("::"));
        }
        let mut importer = Importer::apart();
        importer.add_to(scope, NewImport::of(public));
        importer.write(oracle.analysis, draft).map(|()| name.into())
    }
}

/// The path by which a library offers what it defines at `path`. The standard library hides the modules below its
/// first, but for a few, and other libraries mostly offer their types at their root.
fn public_path(path: &str, has_no_std: bool) -> Vec<String> {
    let segments: Vec<&str> = path.split("::").collect();
    let (root, name) = (segments[0], segments[segments.len() - 1]);
    let is_collection = lists("HashMap HashSet BTreeMap BTreeSet BinaryHeap LinkedList VecDeque", name);
    let modules = match segments[1..segments.len().max(2) - 1] {
        _ if !lists("std core alloc", root) => Vec::new(),
        ["collections", family @ ("hash" | "btree"), kind, ..] if !is_collection => {
            vec!["collections".into(), format!("{family}_{kind}")]
        }
        ["collections", family, ..] if !is_collection => vec!["collections".into(), family.into()],
        ["sync", inner @ ("atomic" | "mpsc"), ..] => vec!["sync".into(), inner.into()],
        [first, ..] => vec![first.into()],
        [] => Vec::new(),
    };
    let root = if lists("core alloc", root) && !has_no_std { "std" } else { root };
    [vec![root.to_owned()], modules, vec![name.to_owned()]].concat()
}

/// Where the first type argument is in `text`, as `T` in `Result<T, E>`.
pub(super) fn first_argument(text: &str) -> Option<Range<usize>> {
    const OPENING: &str = "type T = ";
    let file = SourceFile::parse(&format!("{OPENING}{text};"), Edition::Edition2021).tree();
    let found = range(file.syntax().descendants().find_map(ast::TypeArg::cast)?.syntax());
    Some(found.start - OPENING.len()..found.end - OPENING.len())
}
