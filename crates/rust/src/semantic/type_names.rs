//! Whose paths the program reads as text, through `type_name` and `type_name_of_val`.
//!
//! `type_name::<Vec<Order>>()` reads the path of `Order`. In `fn key<T>() { type_name::<T>() }` the type is whatever
//! the callers give, so each call of `key` is read in the same way, and all types in it count. Where the calls cannot
//! be listed, as behind a trait object, any type may be read.

use std::collections::BTreeSet;

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, SyntaxToken,
    ast::{self, HasArgList, HasGenericParams, HasName},
};
use regraft_model::Kind;
use regraft_plan::{Result, Span};

use super::{Oracle, RustTarget, is_rust};
use crate::{
    knowledge::{self, MacroBehaviour, TYPE_NAME_FUNCTIONS, traits},
    syntax::{Excerpt, RustQualifiedName, Source, enclosing_call, generic_name, token_range, words},
};

/// One use of such a function.
pub(crate) struct TypeNameRead {
    pub site: Span,
    pub function: &'static str,
    /// The names of the project's types, traits and functions whose paths it gives.
    pub named: BTreeSet<Span>,
    pub may_name_any_type: bool,
}

pub(crate) fn type_name_reads(oracle: &Oracle) -> Result<Vec<TypeNameRead>> {
    let mut reads = Vec::new();
    for function in TYPE_NAME_FUNCTIONS {
        let is_method = |word: &Span| oracle.source(&word.path).is_some_and(|it| it.text[..word.start].ends_with('.'));
        let is_standard =
            |word: &Span| !is_method(word) && !matches!(oracle.target(word), Some(RustTarget::Project(_)));
        for site in uses_of(oracle, function)?.into_iter().filter(|it| !is_for_programmers(oracle, it)) {
            if is_standard(&site) {
                let mut search = TypeSearch { oracle, named: BTreeSet::new(), followed: BTreeSet::new() };
                let may_name_any_type = search.call(&site).is_none();
                reads.push(TypeNameRead { site, function, named: search.named, may_name_any_type });
            }
        }
    }
    oracle.vouch(reads)
}

/// The words outside imports that may use the function `name`, under its aliases too.
fn uses_of(oracle: &Oracle, name: &str) -> Result<Vec<Span>> {
    let (mut names, mut found, mut next) = (vec![name.to_owned()], Vec::new(), 0);
    while let Some(name) = names.get(next).cloned() {
        next += 1;
        for path in oracle.analysis.snapshot.containing_any(&[&name], is_rust)? {
            let source = oracle.analysis.source(&path)?;
            for token in source.tokens_spelling(&name) {
                let word = source.token_span(&token);
                if let Some(import) = token.parent_ancestors().find_map(ast::UseTree::cast) {
                    let alias = import.rename().and_then(|it| it.name()).map(|it| it.to_string());
                    names.extend(alias.filter(|it| !names.contains(it)));
                } else if source.definition_at(&word).is_none() && may_be_function(&source, &token) {
                    found.push(word);
                }
            }
        }
    }
    Ok(found)
}

/// Among a macro's tokens a word that is not called is taken for a variable.
fn may_be_function(source: &Source, word: &SyntaxToken) -> bool {
    let (before, after) = (&source.text[..token_range(word).start], source.text[token_range(word).end..].trim_start());
    let is_called = (after.starts_with('(') || after.starts_with("::<")) && !before.ends_with(['$', '#']);
    is_called || word.parent_ancestors().nth(3).is_some_and(|it| it.kind() == K::PATH_EXPR)
}

/// What a panic or `Debug` prints is no outside name.
fn is_for_programmers(oracle: &Oracle, site: &Span) -> bool {
    let Some(token) = oracle.source(&site.path).and_then(|it| it.token_at(site.start)) else { return false };
    let only_panics = |name: &str| {
        knowledge::standard_macro(name).is_some_and(|it| it.behaviour == MacroBehaviour::Panics && it.format == Some(0))
    };
    let mut implemented = token.parent_ancestors().filter_map(|it| ast::Impl::cast(it)?.trait_());
    enclosing_call(&token).any(|call| only_panics(call.name.text()))
        || implemented.any(|it| RustQualifiedName::at(it.syntax(), &it.to_string()).can_be(traits::DEBUG))
}

/// Each method gives `None` where it meets a type that could be any.
struct TypeSearch<'a> {
    oracle: &'a Oracle<'a>,
    named: BTreeSet<Span>,
    /// The generic functions whose calls have been read.
    followed: BTreeSet<Span>,
}

impl TypeSearch<'_> {
    /// Adds the types that the call of the function at `word` may give to its type parameters.
    fn call(&mut self, word: &Span) -> Option<()> {
        let code = Excerpt::around(&*self.oracle.source(&word.path)?, &word.range())?;
        let user = code.node.ancestors().find_map(ast::Expr::cast).filter(|_| code.node.kind() == K::NAME_REF)?;
        let (call, callee, mut operands): (_, _, Vec<ast::Expr>) = match user {
            ast::Expr::MethodCallExpr(call) => {
                let operands = call.receiver().into_iter().chain(call.arg_list()?.args()).collect();
                (call.syntax().clone(), call.syntax().children().find(|it| it.kind() == K::GENERIC_ARG_LIST), operands)
            }
            ast::Expr::PathExpr(path) => {
                let call = ast::CallExpr::cast(path.syntax().parent()?)?;
                (call.syntax().clone(), Some(path.syntax().clone()), call.arg_list()?.args().collect())
            }
            // A field of that name.
            _ => return Some(()),
        };
        operands.extend(ast::Expr::cast(call));
        callee.iter().try_for_each(|it| self.written(&code.with(it), word))?;
        operands.iter().try_for_each(|it| self.value(&code.with(it.syntax())))
    }

    /// Adds the types that `code` spells, apart from the word `own`.
    fn written(&mut self, code: &Excerpt, own: &Span) -> Option<()> {
        if code.node.descendants().any(|it| it.kind() == K::INFER_TYPE) {
            return None;
        }
        for path in code.node.descendants().filter_map(ast::Path::cast) {
            let Some(word) = code.last_word(&path).filter(|word| word != own) else { continue };
            if path.to_string() == "Self" {
                self.own_type(code)?;
            } else if let Some(RustTarget::Project(name)) = self.oracle.target(&word) {
                self.definition(code, name)?;
            } else if path.qualifier().is_some_and(|it| !it.to_string().starts_with(char::is_lowercase)) {
                // An associated type, which the `impl` chooses.
                return None;
            }
        }
        Some(())
    }

    /// Adds the definition with this name, which `code` spells.
    fn definition(&mut self, code: &Excerpt, name: Span) -> Option<()> {
        let source = self.oracle.source(&name.path)?;
        match source.definition_at(&name).map(|it| it.kind) {
            Some(Kind::TypeParameter) if code.node.ancestors().any(|it| it.kind() == K::FN) => self.callers(code)?,
            // That of an alias is among the arguments where the alias is used.
            Some(Kind::TypeParameter) if code.node.ancestors().any(|it| it.kind() == K::TYPE_ALIAS) => {}
            Some(Kind::TypeParameter | Kind::Field) => return None,
            Some(Kind::TypeAlias) => {
                let alias = Excerpt::around(&source, &name.range())?;
                self.written(&alias.with(ast::TypeAlias::cast(alias.node.parent()?)?.ty()?.syntax()), &name)?;
            }
            Some(Kind::Module) => {}
            _ => drop(self.named.insert(name)),
        }
        Some(())
    }

    /// Adds what `Self` is in `code`.
    fn own_type(&mut self, code: &Excerpt) -> Option<()> {
        match code.node.ancestors().find_map(ast::Impl::cast) {
            Some(block) => self.written(&code.with(block.self_ty()?.syntax()), &code.span(block.syntax())),
            None => self.callers(code),
        }
    }

    /// Adds the type of an expression.
    fn value(&mut self, code: &Excerpt) -> Option<()> {
        if code.node.kind() == K::LITERAL {
            return Some(());
        }
        let of = self.oracle.type_of(&code.span(&code.node))?;
        let has = |word: &str| words(&of.text, word).next().is_some();
        if has("fn") {
            // A function's type is named after the function, and the engine does not list that among its parts.
            self.written(code, &code.span_of(0..0))?;
        } else if of.text.contains("impl Fn") {
            // A closure's is named after the function that holds it.
            self.named.insert(code.word(function_around(&code.node)?.name()?.syntax()));
        } else if has("dyn") || has("impl") || has("as") {
            return None;
        }
        let generics = code.node.ancestors().filter_map(|it| ast::AnyHasGenericParams::cast(it)?.generic_param_list());
        let mut parameters = generics.flat_map(|it| it.generic_params()).map(|it| generic_name(&it));
        if has("Self") || parameters.any(|it| !it.starts_with('\'') && has(&it)) {
            self.callers(code)?;
        }
        self.named.extend(of.parts.into_iter().filter_map(|(_, name)| name));
        Some(())
    }

    /// Adds the types that the generic function around `code` is called with.
    fn callers(&mut self, code: &Excerpt) -> Option<()> {
        let function = function_around(&code.node)?;
        let name = function.name()?;
        if !self.followed.insert(code.word(name.syntax())) {
            return Some(());
        }
        // An implementation is called through its trait, and a library calls its own traits unseen.
        let Some(declared @ RustTarget::Project(_)) = self.oracle.target(&code.word(name.syntax())) else {
            return None;
        };
        let uses = uses_of(self.oracle, name.text()).ok()?;
        let answers = self.oracle.answers(&uses);
        let mut own =
            uses.iter().zip(answers).filter(|(_, it)| it.targets.is_empty() || it.targets.contains(&declared));
        own.try_for_each(|(word, _)| self.call(word))
    }
}

fn function_around(node: &SyntaxNode) -> Option<ast::Fn> {
    node.ancestors().find_map(ast::Fn::cast)
}
