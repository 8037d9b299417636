//! Parameters that become the fields of a struct, which the function takes apart in its list.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, HasGenericParams},
};
use regraft_model::{
    grouping::{Group, GroupCall, GroupedValue, Grouping, Literal, Reception},
    signature::{Parameter, Signature, SignatureForm},
};
use regraft_plan::{Draft, Result, Snapshot, Span, lines};

use crate::{
    edit::prefixed,
    semantic::{Analysis, ModulePlacement, Rust, RustModule},
    syntax::{UseLeaf, angled, comments, extent, generic_name, leaves, name_of, range, visibility_of},
};

impl Grouping for Rust {
    fn declare(&self, group: &Group, draft: &mut Draft) -> Result<()> {
        let analysis = self.analysis(draft.snapshot())?;
        let (source, function) = (analysis.source(&group.target.name.path)?, target(&analysis, group)?);
        let (holder, fields) = (holder(&function), GroupFields::of(&analysis, group)?);
        let visibility = prefixed(&visibility(&analysis, group, &function)?);
        let indent = lines::indent(&source.text, range(&holder).start);
        let conditions = [&holder, function.syntax()].map(|it| it.children().filter(|it| it.kind() == K::ATTR));
        let mut conditions = Vec::from_iter(
            conditions.into_iter().flatten().map(|it| it.to_string()).filter(|it| it.starts_with("#[cfg(")),
        );
        conditions.dedup();
        let called = &source.text[group.target.name.range()];
        let mut rows = vec![format!("/// Arguments of `{called}`.")];
        rows.extend(conditions.into_iter().filter(|_| group.family.len() == 1));
        rows.push(format!("{visibility}struct {}{} {{", group.type_name, angled(&fields.declared)));
        let needs_docs = visibility == "pub "
            && analysis.module_at(&group.target.name)?.is_some_and(|it| {
                analysis.snapshot.text(&it.krate.root).is_ok_and(|root| root.contains("missing_docs"))
            });
        for (member, field_type) in group.members.iter().zip(&fields.types) {
            rows.extend(needs_docs.then(|| format!("    /// The argument `{}`.", member.name)));
            rows.push(format!("    {visibility}{}: {field_type},", member.name));
        }
        let text: String = rows.iter().map(|row| format!("{indent}{row}\n")).collect();
        draft.insert(&source.path, extent(&source, &holder, &comments(&source)).start, format!("{text}{indent}}}\n\n"));

        for (at, _, leaf) in re_exports(&analysis, group, &holder)? {
            let text = analysis.snapshot.text(&at.path)?;
            let way = leaf.names()[..leaf.segments.len() - 1].join("::");
            let line =
                format!("{}{} use {way}::{};\n", lines::indent(&text, at.start), leaf.visibility, group.type_name);
            draft.insert_lines(&at.path, lines::next(&text, at.end), line);
        }
        Ok(())
    }

    fn receive(
        &self,
        snapshot: &Snapshot,
        group: &Group,
        signature: &Signature,
        own: &[&Parameter],
    ) -> Result<Reception> {
        let fields = GroupFields::of(&*self.analysis(snapshot)?, group)?;
        let (text, name) = (snapshot.text(&signature.name.path)?, group.type_name);
        let binding = |(member, own): (&&Parameter, &&Parameter)| {
            let end = own.annotation.as_ref().map_or(own.range.end, |it| it.start);
            let pattern = text[own.range.start..end].trim_end().trim_end_matches(':').trim_end();
            if pattern.trim_start_matches("mut ") == member.name {
                pattern.to_owned()
            } else {
                format!("{}: {pattern}", member.name)
            }
        };
        let pattern = match signature.form {
            SignatureForm::Declaration => group.parameter.clone(),
            _ => format!("{name} {{ {} }}", Vec::from_iter(group.members.iter().zip(own).map(binding)).join(", ")),
        };
        Ok(Reception { parameter: format!("{pattern}: {name}{}", angled(&fields.passed)), edits: Vec::new() })
    }

    fn literal(&self, snapshot: &Snapshot, group: &Group, call: &GroupCall) -> Result<Option<Literal>> {
        let mut path = Vec::new();
        if call.is_example {
            // An example is a crate of its own, which takes the type from where it takes the function.
            let analysis = self.analysis(snapshot)?;
            let Some(home) = analysis.module_at(&group.target.name)? else { return Ok(None) };
            let exported = re_exports(&analysis, group, &holder(&target(&analysis, group)?))?;
            let module = exported.into_iter().map(|(_, module, _)| module).min_by_key(Vec::len);
            path = [vec![home.krate.name.replace('-', "_")], module.unwrap_or_else(|| home.path.clone())].concat();
        }
        path.push(group.type_name.into());
        let label = |given: &GroupedValue| match &group.members[given.member].name {
            name if name == given.text => String::new(),
            name => format!("{name}: "),
        };
        Ok(Some(Literal {
            opening: format!("{} {{ ", path.join("::")),
            labels: call.given.iter().map(label).collect(),
            closing: " }",
        }))
    }
}

fn function_at(analysis: &Analysis, name: &Span) -> Result<Option<ast::Fn>> {
    let token = analysis.source(&name.path)?.opened_token_at(name.start);
    Ok(token.and_then(|token| token.parent_ancestors().nth(1)).and_then(ast::Fn::cast))
}

fn target(analysis: &Analysis, group: &Group) -> Result<ast::Fn> {
    let name = &group.target.name;
    function_at(analysis, name)?.ok_or_else(|| group.refusal(&analysis.snapshot, name, "a macro defines the function"))
}

/// The function, or the `impl` or the trait that it is in.
fn holder(function: &ast::Fn) -> SyntaxNode {
    let list = function.syntax().parent().filter(|it| it.kind() == K::ASSOC_ITEM_LIST);
    list.and_then(|it| it.parent()).unwrap_or_else(|| function.syntax().clone())
}

/// That of the function, or of its trait.
fn visibility(analysis: &Analysis, group: &Group, function: &ast::Fn) -> Result<String> {
    for signature in group.family.iter().filter(|it| it.name.path.extension() == "rs") {
        if let Some(owner) =
            function_at(analysis, &signature.name)?.map(|it| holder(&it)).filter(|it| it.kind() == K::TRAIT)
        {
            let is_beside = signature.name.path == group.target.name.path;
            return Ok(if is_beside || visibility_of(&owner) == "pub" {
                visibility_of(&owner)
            } else {
                "pub(crate)".into()
            });
        }
    }
    Ok(visibility_of(function.syntax()))
}

/// The `pub use` items that pass on the function or its type, each with the path of its module.
fn re_exports(analysis: &Analysis, group: &Group, holder: &SyntaxNode) -> Result<Vec<(Span, Vec<String>, UseLeaf)>> {
    let own_type = ast::Impl::cast(holder.clone())
        .and_then(|it| it.self_ty()?.syntax().descendants().find_map(ast::NameRef::cast));
    let (Some(name), Some(home)) =
        (name_of(holder).or(own_type.map(|it| it.to_string())), analysis.module_at(&group.target.name)?)
    else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    let above = |it: &&RustModule| it.krate == home.krate && home.path.starts_with(&it.path) && it.path != home.path;
    for module in analysis.modules()?.all.iter().filter(above).filter(|it| it.placement != ModulePlacement::Inline) {
        let way = &home.path[module.path.len()..];
        for leaf in leaves::within(&analysis.source(&module.file)?.opened()) {
            let mut names = leaf.names();
            let is_it = names.pop().as_ref() == Some(&name) && names.last().is_some_and(|last| way.contains(last));
            if is_it && leaf.visibility == "pub" && !leaf.is_glob {
                found.push((Span::new(&module.file, leaf.item.clone()), module.path.clone(), leaf));
            }
        }
    }
    Ok(found)
}

/// The members' types as a struct must write them, and the generics that this takes.
#[derive(Default)]
struct GroupFields {
    types: Vec<String>,
    declared: Vec<String>,
    /// The same generics, as the function gives them.
    passed: Vec<String>,
}

impl GroupFields {
    fn of(analysis: &Analysis, group: &Group) -> Result<Self> {
        let function = target(analysis, group)?;
        let owner = holder(&function);
        let lists = [
            ast::AnyHasGenericParams::cast(owner.clone())
                .filter(|_| owner != *function.syntax())
                .and_then(|it| it.generic_param_list()),
            function.generic_param_list(),
        ];
        let generics: Vec<ast::GenericParam> = lists.into_iter().flatten().flat_map(|it| it.generic_params()).collect();
        let own_type = ast::Impl::cast(owner).and_then(|it| it.self_ty());

        let (mut fields, mut spelled) = (Self::default(), Vec::new());
        for member in &group.members {
            let is_its = |it: &ast::Type| Some(range(it.syntax())) == member.annotation;
            let written = function.syntax().descendants().filter_map(ast::Type::cast).find(is_its);
            let text = written.and_then(|it| fields.spell(it.syntax(), own_type.as_ref(), &generics, &mut spelled));
            let problem = "a struct cannot name this type as the function does";
            fields.types.push(
                text.ok_or_else(|| group.refusal(&analysis.snapshot, &group.target.span(&member.range), problem))?,
            );
        }
        let mut used: Vec<&ast::GenericParam> =
            generics.iter().filter(|it| spelled.contains(&generic_name(it))).collect();
        used.sort_by_key(|it| !matches!(it, ast::GenericParam::LifetimeParam(_)));
        for generic in used {
            fields.declared.push(match generic {
                ast::GenericParam::ConstParam(constant) => constant.to_string(),
                ast::GenericParam::TypeParam(_) if generic.to_string().contains("?Sized") => {
                    format!("{}: ?Sized", generic_name(generic))
                }
                _ => generic_name(generic),
            });
            fields.passed.push(generic_name(generic));
        }
        Ok(fields)
    }

    /// The type with a name for each lifetime that it leaves out. Each gets its own, since `&mut` would tie them.
    fn spell(
        &mut self,
        written: &SyntaxNode,
        own_type: Option<&ast::Type>,
        generics: &[ast::GenericParam],
        spelled: &mut Vec<String>,
    ) -> Option<String> {
        let mut text = String::new();
        for token in written.descendants_with_tokens().filter_map(|it| it.into_token()) {
            let mut around = token.parent_ancestors().take_while(|it| Some(it) != written.parent().as_ref());
            let is_in_callable =
                around.any(|it| matches!(it.kind(), K::FN_PTR_TYPE | K::PARENTHESIZED_ARG_LIST | K::RET_TYPE));
            let is_qualifier = token.next_token().is_some_and(|next| next.kind() == T![::]);
            let is_elided = token.parent().and_then(ast::RefType::cast).is_some_and(|it| it.lifetime().is_none());
            let is_generic = generics.iter().any(|it| generic_name(it) == token.text());
            match token.kind() {
                T![impl] => return None,
                _ if is_qualifier && (is_generic || token.kind() == T![Self]) => return None,
                T![Self] => text += &self.spell(own_type?.syntax(), None, generics, spelled)?,
                T![&] if is_elided && !is_in_callable => text += &format!("&{} ", self.new_lifetime(generics)),
                K::LIFETIME_IDENT if token.text() == "'_" && !is_in_callable => text += &self.new_lifetime(generics),
                _ => text += token.text(),
            }
            spelled.extend(is_generic.then(|| token.text().to_owned()));
        }
        Some(text)
    }

    fn new_lifetime(&mut self, generics: &[ast::GenericParam]) -> String {
        let is_free = |it: &String| !self.declared.contains(it) && generics.iter().all(|own| generic_name(own) != *it);
        let names = ('a'..='z').map(|letter| format!("'{letter}")).chain((0..).map(|number| format!("'a{number}")));
        let lifetime = names.into_iter().find(is_free).unwrap_or_default();
        self.declared.push(lifetime.clone());
        self.passed.push("'_".into());
        lifetime
    }
}
