//! The part of moving a member that is TypeScript's and JavaScript's.

use oxc_ast::{
    AstKind,
    ast::{Class, TSAccessibility},
};
use regraft_model::{
    inline::Callee,
    members::{Lodging, MemberForm, MovingMembers, Redeclared, Redeclaring},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span, lines};

use crate::{
    edit::header::Header,
    semantic::TypeScript,
    syntax::{Parsed, is_typed, tree::range},
};

impl MovingMembers for TypeScript {
    fn ancestors(&self, snapshot: &Snapshot, class: &Span) -> Result<Vec<Span>> {
        let (project, mut found) = (self.project(snapshot), vec![class.clone()]);
        while let Some(last) = found.last() {
            let base = project.parse(&last.path, |parsed| {
                let base = parsed.node_of(&class_at(parsed, last)?.heritage.as_ref()?.expression);
                let imported = parsed.route_at(base).and_then(|route| project.origin(parsed.path, &route).ok()?);
                imported.or_else(|| {
                    Some(parsed.symbol_span(parsed.symbol_of(parsed.kind(base).as_identifier_reference()?)?))
                })
            })?;
            let Some(base) = base.filter(|base| !found.contains(base)) else { break };
            found.push(base);
        }
        Ok(found.split_off(1))
    }

    fn redeclare(&self, snapshot: &Snapshot, function: &Callee, to: &Redeclaring) -> Result<Outcome<Redeclared>> {
        self.project(snapshot).parse(&function.name.path, |parsed| redeclare(parsed, function, to))
    }

    fn empty_class(&self, _: &Snapshot, _: &RelPath, name: &str) -> Result<String> {
        Ok(format!("class {name} {{}}"))
    }

    fn lodge(&self, text: &dyn Fn(&str) -> String, to: &Lodging, draft: &mut Draft) -> Result<()> {
        let project = self.project(draft.snapshot());
        let (unit, file) = (Header::read(&project, &to.path)?.habits.indent, project.snapshot.text(&to.path)?);
        let (range, new) = project.parse(&to.path, |parsed| {
            let Some(class) = to.class.as_ref().and_then(|name| class_at(parsed, name)) else {
                let mut statements = parsed.program.body.iter().map(|it| parsed.extent(it.node_id()));
                let own = statements.find(|it| to.original.path == to.path && it.contains(&to.original.start));
                let end = file[..own.map_or(file.len(), |own| own.end)].trim_end().len();
                return (end..end, format!("{}{}", if end == 0 { "" } else { "\n\n" }, text("")));
            };
            let (body, outer) = (range(class.body.span), lines::indent(&file, class.span.start as usize));
            let end = file[..body.end - 1].trim_end().len();
            let (margin, gap) = (format!("{outer}{unit}"), if end == body.start + 1 { "\n" } else { "\n\n" });
            (end..body.end - 1, format!("{gap}{margin}{}\n{outer}", text(&margin)))
        })?;
        draft.replace(&Span::new(&to.path, range), new);
        Ok(())
    }
}

fn class_at<'a>(parsed: &Parsed<'a>, name: &Span) -> Option<&'a Class<'a>> {
    parsed.kind(parsed.value_at(name)?).as_class()
}

fn redeclare(parsed: &Parsed, function: &Callee, to: &Redeclaring) -> Outcome<Redeclared> {
    let unfit = || Obstacle::new("it is not declared as a function or as a method of a class");
    let own = parsed.value_at(&function.name).and_then(|it| parsed.kind(it).as_function()).ok_or_else(unfit)?;
    let method = parsed.parent(own.node_id()).kind().as_method_definition();
    require(method.is_some() || own.is_declaration(), "it is not declared as a function or as a method of a class")?;
    require(
        method.is_none_or(|it| it.decorators.is_empty() || to.form == MemberForm::Unchanged),
        "its decorator may rely on its class",
    )?;
    require(method.is_none_or(|it| !it.key.is_private_identifier()), "only its own class can call it")?;
    let (head, text) = (function.extent.start..function.name.start, parsed.program.source_text);
    let words = match (to.form, method) {
        (MemberForm::Unchanged, Some(it)) if it.accessibility == Some(TSAccessibility::Private) => {
            text[head.clone()].replace("private ", "protected ")
        }
        (MemberForm::Unchanged, _) => text[head.clone()].into(),
        (form, _) => {
            let (waits, star) = (if own.r#async { "async " } else { "" }, if own.generator { "*" } else { "" });
            match form {
                MemberForm::Function => format!("{waits}function{star} "),
                MemberForm::Static => format!("static {waits}{star}"),
                _ => format!("{waits}{star}"),
            }
        }
    };
    let has_own_this =
        method.is_none() && parsed.subtree(own.node_id()).any(|it| matches!(it.kind(), AstKind::ThisExpression(_)));
    require(!has_own_this, "its `this` would be another")?;
    let former = to
        .former
        .map(|(name, class)| if is_typed(&to.lodging.path) { format!("{name}: {class}") } else { name.into() });
    let is_same = text[head.clone()] == words;
    Ok(Redeclared {
        edits: Vec::from_iter((!is_same).then_some((head, words))),
        leading: Vec::from_iter(former),
        receiver: "this",
    })
}
