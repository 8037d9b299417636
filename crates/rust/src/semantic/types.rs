//! What a value of a type can do without being asked: which code its operators, copies and its end may run.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use ra_ap_syntax::{
    AstNode, Edition, SourceFile, SyntaxKind as K, SyntaxNode, WalkEvent,
    ast::{self, HasGenericArgs},
};
use regraft_model::{Kind, lists};
use regraft_plan::Span;

use super::{Oracle, RustTarget, Type};
use crate::{
    knowledge::{self, NUMBERS, TypeRole, traits},
    syntax::{Excerpt, derives},
};

/// All that a value may hold, through the fields of the project's types.
#[derive(Default)]
pub(crate) struct Contents {
    /// The names of the project's types.
    pub own: BTreeSet<Span>,
    /// A type parameter, a trait object, a pointer or a library's type, of which nothing is known.
    pub has_opaque: bool,
    /// A closure or a function, whose type does not show its code.
    pub has_function: bool,
    pub has_cell: bool,
    pub has_guard: bool,
    pub has_mutable_reference: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// What is dropped with the value.
    Owned,
    /// Also what its references lead to.
    Reachable,
}

/// One `impl Trait for Type` that is written out.
pub(crate) struct Implementation {
    /// The trait's qualified name.
    pub of: String,
    pub block: Excerpt,
}

/// A named type: its qualified name, and its definition if that is the project's.
type NamedType = (String, Option<Span>);

pub(crate) struct TypeFacts<'a> {
    oracle: &'a Oracle<'a>,
    implementations: RefCell<HashMap<Span, Option<Rc<[Implementation]>>>>,
}

impl<'a> TypeFacts<'a> {
    pub fn new(oracle: &'a Oracle<'a>) -> Self {
        Self { oracle, implementations: RefCell::default() }
    }

    pub fn contents(&self, of: &Type, depth: Depth) -> Contents {
        let mut contents = Contents::default();
        match parse(&of.text) {
            Some(tree) => self.gather(tree.syntax(), &|path| of.part(path), depth, &mut contents),
            // The type of a function's name is printed with that name, which no type can be written with.
            None if of.text.starts_with("fn ") => contents.has_function = depth == Depth::Reachable,
            None => contents.has_opaque = true,
        }
        contents
    }

    /// What is dropped with a field. A type parameter could be anything.
    pub fn field_contents(&self, field: &Excerpt) -> Contents {
        let mut contents = Contents::default();
        let is_parameter = |named: &NamedType| named.1.as_ref().is_some_and(|it| self.is_parameter(it));
        let find = |path: &ast::Path| self.named_by(field, path).filter(|it| !is_parameter(it));
        for written in field.node.children().filter_map(ast::Type::cast) {
            self.gather(written.syntax(), &find, Depth::Owned, &mut contents);
        }
        contents
    }

    pub fn is_copy(&self, of: &Type) -> bool {
        of.text.starts_with("fn ") || parse(&of.text).is_some_and(|tree| self.is_tree_copy(of, &tree))
    }

    /// Whether dropping a value only frees memory.
    pub fn drops_quietly(&self, of: &Type) -> bool {
        self.have_no_drop(&self.contents(of, Depth::Owned))
    }

    pub fn have_no_drop(&self, contents: &Contents) -> bool {
        let has_none = |name: &Span| self.implements(name, traits::DROP) == Some(false);
        !contents.has_opaque && !contents.has_guard && contents.own.iter().all(has_none)
    }

    /// Whether a change to a value changes nothing but the variable that holds it.
    pub fn is_self_contained(&self, of: &Type) -> bool {
        let contents = self.contents(of, Depth::Owned);
        !(contents.has_opaque || contents.has_guard || contents.has_mutable_reference)
    }

    /// Whether the value, past its references, is an array or of a type with a row, so that `*` and `[]` run no
    /// other code.
    pub fn is_standard(&self, of: &Type) -> bool {
        parse(&of.text).map(referent).is_some_and(|tree| self.is_tree_standard(of, &tree))
    }

    /// Whether its coercion may call a `deref` that is not the standard library's.
    pub fn is_dereferenced(&self, of: &Type) -> bool {
        let Some((from, to)) = parse(&of.text).zip(of.coerced.as_deref().and_then(parse)) else { return false };
        let to = referent(to);
        let inner = |tree: &ast::Type| arguments(tree).into_iter().next().map(referent);
        let mut layers = std::iter::successors(Some(referent(from)), inner);
        let is_last = |tree: &ast::Type| tree.to_string() == to.to_string();
        let stop = layers.find(|tree| is_last(tree) || !self.is_tree_standard(of, tree));
        // `Vec<T>` stops at `[T]`, and anything may become a trait object.
        let holds_object = arguments(&to).iter().any(|it| matches!(it, ast::Type::DynTraitType(_)));
        let is_unsizing = to.to_string().trim_start_matches('(').starts_with("dyn ")
            || self.is_standard(of) && (holds_object || matches!(&to, ast::Type::SliceType(_)));
        stop.is_some_and(|tree| !is_last(&tree)) && !is_unsizing
    }

    /// `None` if a macro writes one of them, so that its trait or its code is unknown.
    pub fn implementations(&self, name: &Span) -> Option<Rc<[Implementation]>> {
        if let Some(known) = self.implementations.borrow().get(name) {
            return known.clone();
        }
        let found = self.find_implementations(name).map(Rc::from);
        self.implementations.borrow_mut().insert(name.clone(), found.clone());
        found
    }

    fn implements(&self, name: &Span, traits: &str) -> Option<bool> {
        Some(self.implementations(name)?.iter().any(|it| knowledge::is_within(&it.of, traits)))
    }

    /// A derive is left out: it passes the call on to the fields, which are among the contents.
    fn find_implementations(&self, name: &Span) -> Option<Vec<Implementation>> {
        let (mut found, own) = (Vec::new(), self.item(name)?);
        for target in self.oracle.implementations(name)? {
            let RustTarget::Project(at) = target else { return None };
            if own.span(&own.node).contains(&at) {
                continue;
            }
            let code = Excerpt::around(&*self.oracle.source(&at.path)?, &at.range())?;
            let block = code.node.ancestors().find_map(ast::Impl::cast)?;
            if let Some(ast::Type::PathType(of)) = block.trait_() {
                let of = self.oracle.describe(&code.last_word(&of.path()?)?)?.path;
                found.push(Implementation { of, block: code.with(block.syntax()) });
            }
        }
        Some(found)
    }

    /// The struct, enum, union or alias with this name.
    fn item(&self, name: &Span) -> Option<Excerpt> {
        let code = Excerpt::around(&*self.oracle.source(&name.path)?, &name.range())?;
        let item = code.node.parent().filter(|it| ast::Adt::can_cast(it.kind()) || it.kind() == K::TYPE_ALIAS)?;
        Some(code.with(&item))
    }

    fn gather(
        &self,
        top: &SyntaxNode,
        find: &dyn Fn(&ast::Path) -> Option<NamedType>,
        depth: Depth,
        into: &mut Contents,
    ) {
        let mut walk = top.preorder();
        while let Some(event) = walk.next() {
            let WalkEvent::Enter(node) = event else { continue };
            match ast::Type::cast(node) {
                Some(ast::Type::RefType(reference)) => {
                    into.has_mutable_reference |= reference.mut_token().is_some();
                    if depth == Depth::Owned {
                        walk.skip_subtree();
                    }
                }
                Some(ast::Type::FnPtrType(_)) => {
                    into.has_function |= depth == Depth::Reachable;
                    walk.skip_subtree();
                }
                Some(ast::Type::ImplTraitType(it)) if it.to_string().starts_with("impl Fn") => {
                    into.has_function = true;
                    walk.skip_subtree();
                }
                Some(ast::Type::PathType(it)) if is_primitive(&it) => {}
                Some(ast::Type::PathType(it)) => self.gather_named(it.path().and_then(|it| find(&it)), depth, into),
                Some(ast::Type::ArrayType(_) | ast::Type::SliceType(_) | ast::Type::TupleType(_))
                | Some(ast::Type::ParenType(_) | ast::Type::NeverType(_))
                | None => {}
                Some(_) => into.has_opaque = true,
            }
        }
    }

    fn gather_named(&self, named: Option<NamedType>, depth: Depth, into: &mut Contents) {
        match named {
            Some((_, Some(name))) => self.gather_fields(&name, depth, into),
            named => match named.and_then(|(path, _)| knowledge::type_role(&path)) {
                Some(TypeRole::Copied | TypeRole::Owned) => {}
                Some(TypeRole::Cell) => into.has_cell = true,
                Some(TypeRole::Guard) => into.has_guard = true,
                None => into.has_opaque = true,
            },
        }
    }

    fn gather_fields(&self, name: &Span, depth: Depth, into: &mut Contents) {
        // What it stands for is among the arguments of the type that has it.
        if self.is_parameter(name) {
            return;
        }
        let Some(code) = self.item(name) else {
            into.has_opaque = true;
            return;
        };
        if code.node.kind() != K::TYPE_ALIAS && !into.own.insert(name.clone()) {
            return;
        }
        let find = |path: &ast::Path| match path.to_string().as_str() {
            "Self" => Some((String::new(), Some(name.clone()))),
            _ => self.named_by(&code, path),
        };
        let holders =
            code.node.descendants().filter(|it| matches!(it.kind(), K::RECORD_FIELD | K::TUPLE_FIELD | K::TYPE_ALIAS));
        for written in holders.filter_map(|holder| holder.children().find_map(ast::Type::cast)) {
            self.gather(written.syntax(), &find, depth, into);
        }
    }

    /// The type that a path in `code` means.
    fn named_by(&self, code: &Excerpt, path: &ast::Path) -> Option<NamedType> {
        let word = code.last_word(path)?;
        match self.oracle.target(&word) {
            Some(RustTarget::Project(name)) => Some((String::new(), Some(name))),
            _ => Some((self.oracle.describe(&word).filter(|it| it.keyword != "type")?.path, None)),
        }
    }

    fn is_parameter(&self, name: &Span) -> bool {
        let source = self.oracle.source(&name.path);
        source.is_some_and(|it| it.definition_at(name).is_some_and(|it| it.kind == Kind::TypeParameter))
    }

    fn is_tree_standard(&self, of: &Type, tree: &ast::Type) -> bool {
        match tree {
            ast::Type::PathType(it) if !is_primitive(it) => {
                it.path().and_then(|it| of.part(&it)).is_some_and(|(path, _)| knowledge::type_role(&path).is_some())
            }
            ast::Type::PathType(_) | ast::Type::ArrayType(_) | ast::Type::SliceType(_) | ast::Type::TupleType(_) => {
                true
            }
            _ => false,
        }
    }

    fn is_tree_copy(&self, of: &Type, tree: &ast::Type) -> bool {
        let is_own_copy = |name: &Span| {
            let is_derived = |item: Excerpt| derives(&item.node).iter().any(|(it, _)| it.can_be("core::Copy"));
            self.item(name).is_some_and(is_derived) || self.implements(name, traits::COPY) == Some(true)
        };
        match tree {
            ast::Type::RefType(it) => it.mut_token().is_none(),
            ast::Type::PtrType(_) | ast::Type::FnPtrType(_) | ast::Type::NeverType(_) => true,
            ast::Type::PathType(it) if is_primitive(it) => true,
            ast::Type::PathType(it) => {
                it.path().and_then(|it| of.part(&it)).is_some_and(|(path, name)| match name {
                    Some(name) => is_own_copy(&name),
                    None => knowledge::type_role(&path) == Some(TypeRole::Copied),
                }) && arguments(tree).iter().all(|it| self.is_tree_copy(of, it))
            }
            ast::Type::TupleType(_) | ast::Type::ArrayType(_) | ast::Type::ParenType(_) => {
                tree.syntax().children().filter_map(ast::Type::cast).all(|it| self.is_tree_copy(of, &it))
            }
            _ => false,
        }
    }
}

impl Type {
    /// What a name in its text is. The text cannot tell two parts of one name apart.
    fn part(&self, path: &ast::Path) -> Option<NamedType> {
        let name = format!("::{}", path.segment().filter(|_| path.qualifier().is_none())?.name_ref()?);
        let mut parts = self.parts.iter().filter(|(path, _)| path.ends_with(&name));
        let first = parts.next()?;
        let role = |part: &NamedType| knowledge::type_role(&part.0);
        parts.all(|other| role(other).is_some() && role(other) == role(first)).then(|| first.clone())
    }
}

fn parse(text: &str) -> Option<ast::Type> {
    let file = SourceFile::parse(&format!("type T = {text};"), Edition::Edition2021).ok().ok()?;
    file.syntax().descendants().find_map(ast::Type::cast)
}

fn is_primitive(written: &ast::PathType) -> bool {
    let name = written.to_string();
    lists(NUMBERS, &name) || lists("bool char str", &name)
}

/// The type past its references.
fn referent(tree: ast::Type) -> ast::Type {
    match &tree {
        ast::Type::RefType(reference) => reference.ty().map_or(tree, referent),
        _ => tree,
    }
}

fn arguments(tree: &ast::Type) -> Vec<ast::Type> {
    let ast::Type::PathType(written) = tree else { return Vec::new() };
    let list = written.path().and_then(|path| path.segment()?.generic_arg_list());
    list.iter().flat_map(|list| list.syntax().children()).filter_map(|it| ast::TypeArg::cast(it)?.ty()).collect()
}
