//! A `fn`, as the inliner needs to know it.

use std::{collections::BTreeMap, ops::Range};

use heck::ToSnakeCase;
use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, SyntaxToken, T,
    ast::{self, HasName},
};
use regraft_model::{
    effects::Region,
    inline::{Callee, Formal, LocalName, Manner, ParameterUse, Renamable},
    placing::OuterName,
    signature::Slot,
    transform::{Obstacle, Outcome},
};
use regraft_plan::Span;

use super::steps::{RustStepReader, returns_in};
use crate::{
    knowledge::{self, AttributeRole, MacroBehaviour, OWN_PLACE_MACROS},
    semantic::{Oracle, Routes, RustEvaluator},
    syntax::{
        Excerpt, PathSetting, captures, name_of, names_in, paths, previous_token, range, scoped_names, token_range,
        tokens, words,
    },
};

pub(super) fn read(evaluator: &RustEvaluator, name: &Excerpt) -> Outcome<Callee> {
    let no_body = || Obstacle::new("it is no function with a body");
    let function = name.node.parent().and_then(ast::Fn::cast).ok_or_else(no_body)?;
    let list = function.body().and_then(|body| body.stmt_list()).ok_or_else(no_body)?;
    let code = name.with(function.syntax());
    let reader = RustCalleeReader {
        evaluator,
        code: &code,
        function: &function,
        list: &list,
        generics: generics_around(function.syntax()),
    };
    let mut variables = reader.variables();
    let parameters = reader.parameters(&mut variables);
    let locals = reader.locals(variables);
    let is_variable = |path: &OuterName| {
        let first = code.text[path.range.clone()].split("::").next().unwrap_or_default();
        let mut tokens = parameters
            .iter()
            .flat_map(|it| &it.uses)
            .map(|it| &it.token)
            .chain(locals.iter().flat_map(|it| &it.tokens));
        reader.generics.iter().any(|it| it == first)
            || tokens.any(|it| it.range == path.range)
            || code.text[path.range.clone()] == *"self"
    };
    let mut outer_names = outer_paths(evaluator.oracle, &code);
    outer_names.retain(|path| !is_variable(path));
    outer_names.extend(own_type_names(&code));
    outer_names.extend(traits_needed(evaluator.oracle, &code));
    let is_long = |token: &SyntaxToken| token.text().contains('\n');
    Ok(Callee {
        name: name.word(&name.node),
        extent: code.span(&code.node),
        manner: if function.async_token().is_some() { Manner::Awaited } else { Manner::Called },
        parameters,
        result_type: function.ret_type().and_then(|it| reader.annotation(it.ty())),
        body: RustStepReader { evaluator, code: &code }.body(&list, true),
        locals,
        outer_names,
        verbatim: tokens(&code.node).iter().filter(|it| is_long(it)).map(token_range).collect(),
        returns: returns_in(list.syntax()).iter().filter_map(|it| Some(token_range(&it.return_token()?))).collect(),
        class_bound: None,
        obstacle: reader.obstacle(),
        is_stand_in: false,
    })
}

/// The paths that `code` spells, without those that `Self` or a type qualifies.
pub(super) fn outer_paths(oracle: &Oracle, code: &Excerpt) -> Vec<OuterName> {
    let whole = code.span(&code.node);
    let Some(source) = oracle.source(&code.path) else { return Vec::new() };
    let item = source
        .opened_token_at(whole.end - 1)
        .and_then(|last| last.parent_ancestors().find(|it| range(it) == whole.range()));
    let written = item.iter().flat_map(|item| paths::of(&source, item));
    let in_attribute =
        |at: usize| source.opened_token_at(at).is_some_and(|it| it.parent_ancestors().any(|it| it.kind() == K::ATTR));
    let is_wanted = |it: &paths::WrittenPath| {
        it.setting == PathSetting::Code && !(it.is_macro && it.segments.len() == 1) && !in_attribute(it.start())
    };
    let span = |it: paths::WrittenPath| Some(Span::new(&code.path, it.start()..it.segments.last()?.range.end));
    written.filter(is_wanted).filter_map(span).map(|home| OuterName::at(home, false)).collect()
}

/// Each `Self` in `code`, at home where its `impl` names the type.
fn own_type_names(code: &Excerpt) -> Vec<OuterName> {
    let written = code.node.ancestors().find_map(ast::Impl::cast).and_then(|it| it.self_ty());
    let path = written.and_then(|it| ast::PathType::cast(it.syntax().clone())?.path());
    let Some(home) = path.and_then(|path| Some(code.span_of(range(path.syntax()).start..code.last_word(&path)?.end)))
    else {
        return Vec::new();
    };
    let own = tokens(&code.node).into_iter().filter(|token| token.kind() == T![Self]);
    own.map(|token| OuterName { range: token_range(&token), home: home.clone(), is_type: true }).collect()
}

/// The traits that must be in scope for the calls in `code`, each at home where its module names it.
fn traits_needed(oracle: &Oracle, code: &Excerpt) -> Vec<OuterName> {
    let (whole, Ok(routes)) = (code.span(&code.node), Routes::of(oracle)) else { return Vec::new() };
    let Some(scope) = routes.around(&whole) else { return Vec::new() };
    let needed = routes
        .implied(scope)
        .iter()
        .filter(|it| it.setting == PathSetting::Implied && whole.range().contains(&it.start()));
    let named = |path: &paths::WrittenPath| {
        let (name, body) = (&path.segments.first()?.name, scope.module.body.clone());
        let start = body.start + words(&code.text[body], name).next()?;
        Some(OuterName {
            range: path.start()..path.start(),
            home: Span::new(&code.path, start..start + name.len()),
            is_type: true,
        })
    };
    needed.filter_map(named).collect()
}

/// The names of the type, constant and lifetime parameters that are in scope in `item`.
pub(super) fn generics_around(item: &SyntaxNode) -> Vec<String> {
    let lists = item.ancestors().flat_map(|it| it.children()).filter(|it| it.kind() == K::GENERIC_PARAM_LIST);
    let name = |parameter: SyntaxNode| name_of(&parameter).or_else(|| Some(parameter.first_child()?.to_string()));
    lists.flat_map(|list| list.children()).filter_map(name).collect()
}

struct RustCalleeReader<'r> {
    evaluator: &'r RustEvaluator<'r>,
    code: &'r Excerpt,
    function: &'r ast::Fn,
    list: &'r ast::StmtList,
    generics: Vec<String>,
}

/// The tokens that read or write each variable, by the start of its name.
type VariableTokens = BTreeMap<usize, Vec<Range<usize>>>;

impl RustCalleeReader<'_> {
    fn variables(&self) -> VariableTokens {
        let (code, mut found) = (self.code, VariableTokens::new());
        let mut words = scoped_names(&code.with(self.list.syntax()));
        let own = self
            .function
            .param_list()
            .and_then(|list| list.self_param()?.name())
            .map(|name| range(name.syntax()).start);
        for token in tokens(self.list.syntax()) {
            let is_loose = token.parent().is_some_and(|it| it.kind() == K::TOKEN_TREE);
            match token.kind() {
                T![self] if !code.text[token_range(&token).end..].starts_with("::") => {
                    own.iter().for_each(|own| found.entry(*own).or_default().push(token_range(&token)));
                }
                K::IDENT if is_loose && previous_token(&token).is_none_or(|it| it.kind() != T![.]) => {
                    words.push(code.span_of(token_range(&token)))
                }
                K::STRING if is_loose => words.extend(captures(&token).into_iter().map(|it| code.span_of(it))),
                _ => {}
            }
        }
        self.evaluator.oracle.answers(&words);
        for word in words {
            let variable =
                self.evaluator.variable(&word).filter(|it| code.span(&code.node).contains(it) && *it != word);
            variable.into_iter().for_each(|variable| found.entry(variable.start).or_default().push(word.range()));
        }
        found
    }

    /// Takes the tokens of plain parameters out of `variables`.
    fn parameters(&self, variables: &mut VariableTokens) -> Vec<Formal> {
        let Some(list) = self.function.param_list() else { return Vec::new() };
        let mut formal = |node: &SyntaxNode, name: Option<ast::Name>, slot| {
            let mut tokens =
                name.as_ref().and_then(|it| variables.remove(&self.code.word(it.syntax()).start)).unwrap_or_default();
            tokens.sort_by_key(|token| token.start);
            Formal {
                name: name.map_or("_argument".into(), |name| name.to_string()),
                slot,
                range: range(node),
                pattern: None,
                annotation: self.annotation(node.children().find_map(ast::Type::cast)),
                default: None,
                is_assigned: false,
                uses: tokens.into_iter().map(|token| self.parameter_use(token)).collect(),
            }
        };
        let mut found = Vec::from_iter(list.self_param().map(|own| {
            let owner = self.code.node.ancestors().find_map(|it| paths::self_type(&it));
            let is_assigned = own.mut_token().is_some() && own.amp_token().is_none();
            Formal {
                name: owner.map_or("this".into(), |it| it.to_snake_case()),
                is_assigned,
                ..formal(own.syntax(), own.name(), Slot::Instance)
            }
        }));
        for parameter in list.params() {
            let mut positional = |name| formal(parameter.syntax(), name, Slot::Positional);
            found.push(match parameter.pat() {
                Some(ast::Pat::IdentPat(it)) if it.ref_token().is_none() && it.pat().is_none() => {
                    Formal { is_assigned: it.mut_token().is_some(), ..positional(it.name()) }
                }
                Some(ast::Pat::WildcardPat(_)) | None => positional(None),
                Some(other) => Formal { pattern: Some(range(other.syntax())), ..positional(None) },
            });
        }
        found
    }

    fn parameter_use(&self, token: Range<usize>) -> ParameterUse {
        let code = self.at(&token);
        let is_evaluated = |argument: SyntaxNode| {
            let row = code.macro_taking(&argument).map(|(_, name)| self.evaluator.macro_row(&name));
            row.is_none_or(|row| row.is_some_and(|it| it.behaviour != MacroBehaviour::Constant))
        };
        let is_loose = code.node.kind() == K::TOKEN_TREE;
        ParameterUse {
            approach: if is_loose { Region::later() } else { self.evaluator.approach(self.list.syntax(), &code) },
            takes_only_name: is_loose || !code.node.ancestors().all(is_evaluated),
            token: self.token(token),
            spread: None,
        }
    }

    fn at(&self, token: &Range<usize>) -> Excerpt {
        let source = self.evaluator.oracle.source(&self.code.path);
        source.and_then(|source| Excerpt::around(&source, token)).unwrap_or_else(|| self.code.clone())
    }

    fn token(&self, token: Range<usize>) -> Renamable {
        let is_name = |it: &SyntaxNode| {
            matches!(it.kind(), K::NAME | K::NAME_REF | K::PATH_SEGMENT | K::PATH | K::PATH_EXPR | K::IDENT_PAT)
        };
        let holder = self.at(&token).node.ancestors().find(|it| !is_name(it));
        let is_shorthand = |it: &SyntaxNode| {
            matches!(it.kind(), K::RECORD_EXPR_FIELD | K::RECORD_PAT_FIELD)
                && !it.children().any(|it| it.kind() == K::NAME_REF)
        };
        Renamable { range: token, key_at: holder.filter(is_shorthand).map(|it| range(&it).start) }
    }

    /// A type that can be written elsewhere.
    fn annotation(&self, written: Option<ast::Type>) -> Option<Range<usize>> {
        let is_generic = |token: &SyntaxToken| {
            matches!(token.kind(), T![impl] | T![_] | T![!]) || self.generics.iter().any(|it| it == token.text())
        };
        written.filter(|it| !tokens(it.syntax()).iter().any(is_generic)).map(|it| range(it.syntax()))
    }

    fn locals(&self, mut variables: VariableTokens) -> Vec<LocalName> {
        let is_parameter = |it: &ast::IdentPat| {
            let list = it.syntax().parent().and_then(|parameter| parameter.parent());
            it.ref_token().is_none()
                && it.pat().is_none()
                && list == self.function.param_list().map(|it| it.syntax().clone())
        };
        let patterns = self.code.node.descendants().filter_map(ast::IdentPat::cast).filter(|it| !is_parameter(it));
        let mut found = Vec::new();
        for name in patterns.filter_map(|it| it.name()).filter(|it| !it.to_string().starts_with(char::is_uppercase)) {
            let word = self.code.word(name.syntax()).range();
            let holder = name
                .syntax()
                .ancestors()
                .skip(1)
                .find(|it| matches!(it.kind(), K::LET_STMT | K::PARAM) || ast::Expr::can_cast(it.kind()));
            let outer = holder.filter(|it| !ast::Expr::can_cast(it.kind())).and_then(|it| it.parent());
            let tokens = std::iter::once(word.clone()).chain(variables.remove(&word.start).unwrap_or_default());
            let local = LocalName {
                name: self.code.text[word].into(),
                tokens: tokens.map(|token| self.token(token)).collect(),
                is_outermost: outer
                    .is_some_and(|it| it == *self.list.syntax() || it.parent().as_ref() == Some(&self.code.node)),
                can_be_renamed: true,
            };
            local.add_to(&mut found);
        }
        found
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let (code, at) =
            (self.code, |range: Range<usize>, reason: &str| Obstacle::at(self.code.span_of(range), reason));
        let is_active =
            |it: &ast::Attr| names_in(it).any(|name| knowledge::attribute(&name) != Some(AttributeRole::Inert));
        let attribute = code.node.children().filter_map(ast::Attr::cast).find(is_active);
        let holder = code.node.ancestors().nth(2);
        let is_of_trait = holder
            .is_some_and(|it| it.kind() == K::TRAIT || ast::Impl::cast(it).is_some_and(|it| it.trait_().is_some()));
        let body = tokens(self.list.syntax());
        let own = generics_around(&code.node).len() - code.node.parent().map_or(0, |it| generics_around(&it).len());
        let generic = body.iter().find(|token| self.generics[..own].iter().any(|it| it == token.text()));
        let text = &code.text[range(self.list.syntax())];
        let tells_place =
            OWN_PLACE_MACROS.iter().chain(&["line!", "column!", "Location::caller"]).any(|it| text.contains(it));
        let variable = self.list.syntax().descendants().find(|it| it.kind() == K::STATIC);
        None.or(attribute.map(|it| at(range(it.syntax()), "this attribute may change what a call does")))
            .or(is_of_trait.then(|| Obstacle::new("it belongs to a trait, so a call may reach another implementation")))
            .or(generic.map(|it| at(token_range(it), "this names a parameter of the function's type")))
            .or(variable.map(|it| at(range(&it), "each copy of this would be another variable")))
            .or(tells_place.then(|| Obstacle::new("its body tells where it is written")))
    }
}
