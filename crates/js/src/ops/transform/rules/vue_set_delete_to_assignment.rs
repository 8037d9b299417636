//! `Vue.set` and `Vue.delete` become plain operators.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_name;
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::{
    ops::transform::{JsFile, JsRule, Outcome, require},
    syntax::tree::{dotted, string_of},
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "vue_set_delete_to_assignment",
        tier: Tier::Debt,
        safety: Safety::NamedOnly("these changes are reactive only from Vue 3, where objects are proxies"),
        summary: "`Vue.set` and `Vue.delete` become plain operators",
        before: "import Vue from \"vue\";\n\nexport function rename(user, name) {\n  Vue.set(user, \"name\", name);\n}\n",
        after: "import Vue from \"vue\";\n\nexport function rename(user, name) {\n  user.name = name;\n}\n",
        preconditions: "`package.json` asks for Vue 3 or later. The call is a statement of its own, with the right number of \
            arguments. The key of a deletion is a name, since on an array Vue splices where `delete` leaves a hole.",
        trigger: r"(?:Vue\s*\.\s*|\$)(?:set|delete)\s*\(",
    },
    find,
};

fn find(file: &mut JsFile) {
    for (node, kind) in file.nodes() {
        let AstKind::CallExpression(call) = kind else { continue };
        if let ["Vue", verb @ ("set" | "delete")] | ["this", verb @ ("$set" | "$delete")] = dotted(&call.callee)[..] {
            let outcome = rewrite(file, node, call, verb.trim_start_matches('$'));
            file.site(call.span, outcome);
        }
    }
}

fn rewrite<'a>(file: &JsFile<'_, 'a>, node: NodeId, call: &CallExpression<'a>, verb: &str) -> Outcome {
    check_version(file)?;
    require(matches!(file.parsed.parent(node).kind(), AstKind::ExpressionStatement(_)), "its value is used")?;
    let arguments: Option<Vec<&Expression>> = call.arguments.iter().map(|it| it.as_expression()).collect();
    let (target, key, value) = match (verb, arguments.as_deref()) {
        ("set", Some(&[target, key, value])) => (target, key, Some(value)),
        ("delete", Some(&[target, key])) => (target, key, None),
        _ => return Err(Obstacle::new("it does not have the right number of arguments")),
    };
    file.keep_comments(call.span, &[target.span(), value.map(GetSpan::span).unwrap_or_default()])?;
    let is_path = !dotted(target)[0].is_empty() || target.is_member_expression() || target.is_call_expression();
    let owner = file.text(target.span());
    require(is_path && owner.starts_with(|c| !matches!(c, '(' | '[' | '{' | '`')), "its target is computed")?;
    let name = string_of(key).map(|(name, _)| name).filter(|name| is_identifier_name(name));
    let member = name.map_or_else(|| format!("{owner}[{}]", file.text(key.span())), |name| format!("{owner}.{name}"));
    require(value.is_some() || name.is_some(), "the target may be an array, which Vue splices")?;
    let text =
        value.map_or_else(|| format!("delete {member}"), |value| format!("{member} = {}", file.text(value.span())));
    Ok(vec![file.edit(call.span, text)])
}

fn check_version(file: &JsFile) -> Outcome<()> {
    let manifests = file.project.resolver.manifests_of(file.parsed.path);
    let mut lists =
        manifests.flat_map(|it| ["dependencies", "peerDependencies", "devDependencies"].map(|list| &it.json[list]));
    let range = lists.find_map(|list| list["vue"].as_str());
    let range = range.ok_or_else(|| {
        Obstacle::new("it needs Vue 3, and package.json names no version: list `vue` in `dependencies`")
    })?;
    let major = |it: &str| it.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
    require(
        range.split("||").all(|it| major(it) >= Some(3)),
        "the project supports Vue 2, which would not see the change",
    )
}
