//! Writing a piece of code in another place: its parentheses, its imports and its indentation.

use std::collections::BTreeMap;

use oxc_ast::{AstKind, ast::Statement};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_part;
use regraft_model::placing::{Fragment, FragmentKind, Home, OuterName, Placing, Spot};
use regraft_plan::{Draft, Error, RelPath, Result, Snapshot, Span, lines};

use super::{
    header::{Header, ImportAddition},
    imports::import_of,
};
use crate::{
    semantic::{
        TypeScript,
        modules::{Route, links::LinkEntry},
        project::JsProject,
    },
    syntax::{Parsed, component::is_component, is_typed, parse, precedence::ExpressionSlot},
};

impl Placing for TypeScript {
    fn place(&self, fragment: &Fragment, spot: &Spot, draft: &mut Draft) -> Result<String> {
        let (project, at) = (self.project(draft.snapshot()), spot.span());
        let (outline, text) = (project.outline(&at.path)?, project.snapshot.text(&at.path)?);
        let slot = match spot {
            Spot::Replacing(span) => outline.slots.get(&span.range()).copied(),
            Spot::Entry(..) => Some(ExpressionSlot::ENTRY),
        };
        let Some(shape) = FragmentShape::read(fragment, slot, &outline.extension)? else {
            return match &fragment.home {
                Home::Code(home) => {
                    Err(unplaceable(&project, &at, format!("this file cannot hold code of {}", home.path)))
                }
                _ => Ok(fragment.text.clone()),
            };
        };
        let mut placed = fragment.text.clone();
        if let Home::Code(home) = &fragment.home {
            project.require_kept_on_server(&home.path, &at.path)?;
        }
        if let Home::Code(home) | Home::Beside(home) = &fragment.home {
            bring_names(&project, &shape.names, home, &at, draft)?;
        }
        if let (Home::Code(home), false) = (&fragment.home, shape.has_long_string) {
            let home_text = project.snapshot.text(&home.path)?;
            let (old, new) = (lines::indent(&home_text, home.start), lines::indent(&text, at.start));
            let moved = |line: &str| match line.strip_prefix(old).filter(|rest| !rest.trim().is_empty()) {
                Some(rest) => format!("\n{new}{rest}"),
                None => format!("\n{line}"),
            };
            let mut rows = fragment.text.split('\n');
            placed = rows.next().unwrap_or_default().to_owned() + &rows.map(moved).collect::<String>();
        }
        if shape.passes_receiver && slot.is_some_and(|slot| slot.is_called_result) {
            placed = format!("(0, {placed})");
        } else if shape.needs_parentheses {
            placed = format!("({placed})");
        }
        if slot.is_some_and(|slot| slot.continues_statement(&placed)) {
            draft.insert(&at.path, at.start, ";");
        }
        Ok(match slot.is_some_and(|slot| slot.is_shorthand) && placed != text[at.range()] {
            true => format!("{}: {placed}", &text[at.range()]),
            false => placed,
        })
    }

    fn reach(&self, names: &[&OuterName], spot: &Span, draft: &mut Draft) -> Result<Vec<String>> {
        let (project, mut spellings) = (self.project(draft.snapshot()), Vec::new());
        let mut by_file: BTreeMap<&RelPath, (&Span, BTreeMap<String, bool>)> = BTreeMap::new();
        for OuterName { range, home, is_type } in names {
            let word = project.snapshot.text(&home.path)?[home.range()].to_owned();
            let (_, words) = by_file.entry(&home.path).or_insert((home, BTreeMap::new()));
            *words.entry(word.clone()).or_insert(true) &= is_type;
            spellings.push(if range.is_empty() { String::new() } else { word });
        }
        // No text is being replaced in this draft's imports, so new names may join any of them.
        by_file.values().try_for_each(|(home, words)| {
            bring_names(&project, words, home, &Span::new(&spot.path, spot.start..spot.start), draft)
        })?;
        Ok(spellings)
    }

    fn are_expressions(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<bool>> {
        let project = self.project(snapshot);
        spans.iter().map(|span| Ok(project.outline(&span.path)?.slots.contains_key(&span.range()))).collect()
    }
}

/// The expression `text`, with the parentheses that it needs in the place of `node`.
pub(crate) fn parenthesised(parsed: &Parsed, node: NodeId, text: String) -> String {
    let extension = parsed.component.map_or(parsed.path.extension(), |component| component.extension);
    match FragmentShape::read(&Fragment::expression(&text, Home::Anywhere), parsed.slot(node), extension) {
        Ok(Some(shape)) if shape.needs_parentheses => format!("({text})"),
        _ => text,
    }
}

/// What parsing a fragment shows.
struct FragmentShape {
    needs_parentheses: bool,
    /// To call it gives the function a `this`, or is a direct `eval`.
    passes_receiver: bool,
    /// The names that it does not bind itself, each with whether it is used only as a type.
    names: BTreeMap<String, bool>,
    /// A string in it spans lines, so it cannot be indented anew.
    has_long_string: bool,
}

impl FragmentShape {
    /// `None` if it is not what it is said to be, in a file with this extension.
    fn read(fragment: &Fragment, slot: Option<ExpressionSlot>, extension: &str) -> Result<Option<Self>> {
        let text = &fragment.text;
        let wrapped = match fragment.kind {
            FragmentKind::Expression => format!("({text}\n)"),
            FragmentKind::Parameter => format!("(class {{ constructor({text}\n) {{}} }})"),
        };
        let path = RelPath::new(&format!("fragment.{extension}"))?;
        // Whether `await` and `yield` are operators depends on a function that is not part of the fragment.
        let attempts = [wrapped.clone(), format!("(async function* () {{ return {wrapped} }})")];
        let read = |(depth, code): (usize, &String)| {
            parse(&path, code, |parsed| {
                Self::of(parsed, depth, slot.filter(|_| fragment.kind == FragmentKind::Expression))
            })
        };
        Ok(attempts.iter().enumerate().find_map(read))
    }

    /// The fragment is the content of the parentheses that open after `depth` others.
    fn of(parsed: &Parsed, depth: usize, slot: Option<ExpressionSlot>) -> Option<Self> {
        let [Statement::ExpressionStatement(_)] = &parsed.program.body[..] else { return None };
        let mut wrappers = parsed.nodes().iter().filter_map(|node| node.kind().as_parenthesized_expression());
        let wrapper = wrappers.nth(depth).filter(|_| parsed.is_well_formed)?;
        let mut names = BTreeMap::new();
        let mut has_long_string = false;
        for node in parsed.nodes().iter() {
            match node.kind() {
                AstKind::IdentifierReference(name) if parsed.symbol_of(name).is_none() => {
                    *names.entry(name.name.to_string()).or_insert(true) &= !parsed.is_value(name);
                }
                kind @ (AstKind::TemplateLiteral(_) | AstKind::StringLiteral(_)) => {
                    has_long_string |= parsed.source(kind.span()).contains('\n');
                }
                _ => {}
            }
        }
        let needs_parentheses = slot.is_some_and(|slot| slot.needs_parentheses(parsed, &wrapper.expression));
        let value = parsed.kind(parsed.node_of(&wrapper.expression));
        let passes_receiver = match value {
            AstKind::ChainExpression(chain) => chain.expression.as_member_expression().is_some(),
            AstKind::IdentifierReference(name) => name.name == "eval",
            _ => value.as_member_expression_kind().is_some(),
        };
        Some(Self { needs_parentheses, passes_receiver, names, has_long_string })
    }
}

/// Imports the names that `home` binds and `at` does not. One that `at` binds to something else is for the rebind check.
fn bring_names(
    project: &JsProject,
    names: &BTreeMap<String, bool>,
    home: &Span,
    at: &Span,
    draft: &mut Draft,
) -> Result<()> {
    let (here, there) = (project.outline(&at.path)?, project.outline(&home.path)?);
    let mut missing = Vec::new();
    for (name, is_type) in names {
        if here.binds_at(name, at.start) || !there.binds_at(name, home.start) {
            continue;
        }
        if !there.binds_at_top(name) {
            return Err(unplaceable(project, at, format!("`{name}` is local to a function of {}", home.path)));
        }
        let is_imported = |header: &str| header.split(|c| !is_identifier_part(c)).filter(|word| word == name).count();
        let original = is_imported(&project.snapshot.text(&at.path)?[..here.imports_end]);
        if is_imported(&draft.text_before(&at.path, here.imports_end)?) <= original {
            missing.push((name, *is_type));
        }
    }
    if missing.is_empty() || project.module(&home.path)?.is_script {
        return Ok(());
    }
    let (mut source, mut user) = (Header::read(project, &home.path)?, Header::read(project, &at.path)?);
    let (first, _) = missing[0];
    user.leaving = Some(user.text[at.range()].into());
    if is_component(&home.path) || is_component(&at.path) && user.links.is_empty() {
        return Err(unplaceable(project, at, format!("`{first}` would have to be imported into or from a component")));
    }
    if source.habits.is_commonjs != user.habits.is_commonjs {
        return Err(unplaceable(project, at, format!("`{first}` is in {}, of another module system", home.path)));
    }
    for (name, is_type) in missing {
        let is_type = is_type && is_typed(&at.path);
        let addition = match specifier_offering(project, &user, &home.path, name) {
            Some(specifier) => {
                ImportAddition::new(user.import_verb(), Some(specifier), LinkEntry::named(name, name, is_type))
            }
            None => import_of(project, &mut source, name, &at.path, is_type, draft)?,
        };
        user.add(addition);
    }
    source.write(draft);
    user.write(draft);
    Ok(())
}

/// A module that `user` imports already and that passes on the export `name` of `home`, as a package's index does.
fn specifier_offering(project: &JsProject, user: &Header, home: &RelPath, name: &str) -> Option<String> {
    let offers = |specifier: &&str| {
        let origin = project.origin(&user.path, &Route::module(specifier).then(name)).ok().flatten();
        origin.is_some_and(|it| {
            it.path == *home && project.snapshot.text(home).is_ok_and(|text| text[it.range()] == *name)
        })
    };
    user.imported().filter_map(|(_, link, _)| link.specifier()).find(offers).map(String::from)
}

fn unplaceable(project: &JsProject, at: &Span, reason: String) -> Error {
    let message = format!("the code cannot be written in {}", at.path);
    Error::refused("unreachable-name", message, "write what this place can reach, or make the change by hand")
        .note(project.snapshot.disk_place(at), reason)
}
