//! Parameters that become the properties of one object, which the function takes apart in its list.

use heck::ToLowerCamelCase;
use oxc_ast::{
    AstKind,
    ast::{Statement, TSTypeParameter},
};
use oxc_span::GetSpan;
use regraft_model::{
    grouping::{Group, GroupCall, GroupedValue, Grouping, Literal, Reception},
    signature::{Parameter, Signature, SignatureForm},
};
use regraft_plan::{Draft, Error, Result, Snapshot};

use super::definitions::type_of;
use crate::{
    edit::header::Header,
    semantic::{TypeScript, project::JsProject},
    syntax::{Parsed, component::is_component, is_declaration_file, is_typed, tree::range},
};

impl Grouping for TypeScript {
    fn declare(&self, group: &Group, draft: &mut Draft) -> Result<()> {
        let (project, at) = (self.project(draft.snapshot()), &group.target.name);
        if is_component(&at.path) {
            return Err(group.refusal(&project.snapshot, at, "a component can export no type"));
        }
        let (habits, module) = (Header::read(&project, &at.path)?.habits, project.module(&at.path)?);
        let (start, declaration) = project
            .parse(&at.path, |parsed| {
                let holder = parsed.program.body.iter().find(|it| range(it.span()).contains(&at.start))?;
                let (extent, name) = (parsed.extent(holder.node_id()), group.type_name);
                let holds = |offset: usize| extent.contains(&offset);
                let is_exported = holder.is_module_declaration()
                    || module.exports.iter().any(|it| it.local.as_ref().is_some_and(|(_, own)| holds(own.start)));
                let properties = properties(parsed, &group.members);
                let start = first_overload(parsed, group, extent.start);
                if !is_typed(&at.path) {
                    return Some((start, format!("/** @typedef {{{{ {} }}}} {name} */\n\n", properties.join(", "))));
                }
                let keyword = if is_exported && !module.is_commonjs { "export interface" } else { "interface" };
                let generics = angled(type_parameters(parsed, group).iter().map(|it| parsed.source(it.span)));
                let body: String =
                    properties.iter().map(|it| format!("{}{it}{}\n", habits.indent, habits.end)).collect();
                Some((start, format!("{keyword} {name}{generics} {{\n{body}}}\n\n")))
            })?
            .ok_or_else(|| Error::bug("a function is in no statement"))?;
        draft.insert(&at.path, start, declaration);
        Ok(())
    }

    fn receive(
        &self,
        snapshot: &Snapshot,
        group: &Group,
        signature: &Signature,
        own: &[&Parameter],
    ) -> Result<Reception> {
        let (project, path) = (self.project(snapshot), &signature.name.path);
        let text = snapshot.text(path)?;
        let is_other =
            |name: &str| signature.named().any(|(_, it)| it.name == name && own.iter().all(|own| own.name != name));
        for default in own.iter().filter_map(|it| it.default.as_ref()) {
            if signature.names.iter().any(|name| default.contains(&name.start) && is_other(&text[name.clone()])) {
                return Err(group.refusal(snapshot, &signature.span(default), "this default reads another parameter"));
            }
        }
        let annotation = annotation(&project, group, signature, own)?;
        if signature.form == SignatureForm::Declaration {
            let mark = if group.is_optional() { "?" } else { "" };
            let parameter = format!("{}{mark}{annotation}", group.parameter.to_lower_camel_case());
            return Ok(Reception { parameter, edits: Vec::new() });
        }
        let binding = |(member, own): (&&Parameter, &&Parameter)| {
            let key = if member.name == own.name { String::new() } else { format!("{}: ", member.name) };
            let default = own.default.clone().map(|range| format!(" = {}", &text[range])).unwrap_or_default();
            format!("{key}{}{default}", own.name)
        };
        let pattern = Vec::from_iter(group.members.iter().zip(own).map(binding)).join(", ");
        let default = if group.is_optional() { " = {}" } else { "" };
        Ok(Reception { parameter: format!("{{ {pattern} }}{annotation}{default}"), edits: Vec::new() })
    }

    fn literal(&self, _: &Snapshot, group: &Group, call: &GroupCall) -> Result<Option<Literal>> {
        let label = |given: &GroupedValue| match &group.members[given.member].name {
            name if name == given.text => String::new(),
            name => format!("{name}: "),
        };
        let (opening, closing) = if call.given.is_empty() { ("{", "}") } else { ("{ ", " }") };
        Ok(Some(Literal { opening: opening.into(), labels: call.given.iter().map(label).collect(), closing }))
    }
}

/// The start of the file's first statement that holds a definition of the family. Nothing may part overloads.
fn first_overload(parsed: &Parsed, group: &Group, own: usize) -> usize {
    let holds_one = |statement: &&Statement| {
        let mut names = group.family.iter().map(|it| &it.name).filter(|name| name.path == *parsed.path);
        names.any(|name| range(statement.span()).contains(&name.start))
    };
    parsed.program.body.iter().find(holds_one).map_or(own, |it| parsed.extent(it.node_id()).start)
}

/// `: Type`, or nothing where the parameters had no types.
fn annotation(project: &JsProject, group: &Group, signature: &Signature, own: &[&Parameter]) -> Result<String> {
    let (path, home) = (&signature.name.path, &group.target.name.path);
    let is_inferred = signature.name != group.target.name && own.iter().all(|it| it.annotation.is_none());
    if !is_typed(path) || is_inferred && signature.form != SignatureForm::Declaration {
        return Ok(String::new());
    }
    let is_generic = project.parse(home, |parsed| !type_parameters(parsed, group).is_empty())?;
    let is_out_of_reach = !is_typed(home) || is_declaration_file(path) && path != home;
    if is_out_of_reach || is_generic && signature.name != group.target.name {
        return project.parse(path, |parsed| {
            let named = group
                .members
                .iter()
                .zip(own)
                .map(|(member, own)| Parameter { name: member.name.clone(), ..(*own).clone() });
            let named: Vec<Parameter> = named.collect();
            format!(": {{ {} }}", properties(parsed, &Vec::from_iter(&named)).join("; "))
        });
    }
    let arguments =
        project.parse(home, |parsed| angled(type_parameters(parsed, group).iter().map(|it| it.name.name.as_str())))?;
    Ok(format!(": {}{arguments}", group.type_name))
}

/// Each as `name: Type`.
fn properties(parsed: &Parsed, parameters: &[&Parameter]) -> Vec<String> {
    let text = parsed.program.source_text;
    let property = |parameter: &&Parameter| {
        let mut declared = parsed.nodes().iter().filter_map(|node| node.kind().as_formal_parameter());
        let mut inferred =
            || declared.find(|it| range(it.span) == parameter.range)?.initializer.as_deref().map(type_of);
        let type_name = parameter.annotation.clone().map(|range| &text[range]).or_else(&mut inferred).unwrap_or("any");
        format!("{}{}: {type_name}", parameter.name, if parameter.optional { "?" } else { "" })
    };
    parameters.iter().map(property).collect()
}

/// Those of the function and its class that the members' types name, with those that their constraints name.
fn type_parameters<'a>(parsed: &Parsed<'a>, group: &Group) -> Vec<&'a TSTypeParameter<'a>> {
    let mut ranges: Vec<_> = group.members.iter().filter_map(|it| it.annotation.clone()).collect();
    let mut found: Vec<&TSTypeParameter> = Vec::new();
    while let Some(outer) = ranges.pop() {
        for node in parsed.nodes().iter().filter(|node| outer.contains(&(node.kind().span().start as usize))) {
            let symbol = node.kind().as_identifier_reference().and_then(|name| parsed.symbol_of(name));
            let declaration = symbol.map(|symbol| parsed.kind(parsed.scoping().symbol_declaration(symbol)));
            if let Some(AstKind::TSTypeParameter(parameter)) = declaration
                && !outer.contains(&(parameter.span.start as usize))
                && found.iter().all(|known| known.span != parameter.span)
            {
                ranges.push(range(parameter.span));
                found.push(parameter);
            }
        }
    }
    found.sort_by_key(|parameter| parameter.span.start);
    found
}

pub(in crate::ops) fn angled<'t>(entries: impl Iterator<Item = &'t str>) -> String {
    let list = Vec::from_iter(entries).join(", ");
    if list.is_empty() { list } else { format!("<{list}>") }
}
