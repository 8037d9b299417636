//! A module's plain calls of `requests` become calls of `httpx`.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use regraft_plan::Span;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, known::Basic, require},
    semantic::entities::Function,
    syntax::{Binder, ScopeId, Token, last_name, string_value},
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "deprecated_api_requests_to_httpx",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly(
            "these modules now need `httpx`, which you must list among the dependencies; it raises exceptions of its own and \
            sends its own default headers",
        ),
        summary: "a module's plain calls of `requests` become calls of `httpx`",
        before: "import requests\n\n\ndef status(url):\n    return requests.get(url).status_code\n",
        after: "import httpx\n\n\ndef status(url):\n    return httpx.get(url, follow_redirects=True, timeout=None).status_code\n",
        preconditions: "`httpx` resolves. The module uses `requests` only for the seven verbs and `request`, with arguments \
            that both libraries send alike, and only reads what both responses have. No other file reaches its \
            `requests`, and nothing in the project mocks `requests` or catches its exceptions. Redirects and time-outs \
            stay as they were.",
        trigger: r"import [^\n]*requests(?-u:\b)",
    },
    find,
};

const VERBS: &[&str] = &["get", "options", "head", "post", "put", "patch", "delete", "request"];
const WITH_BODY: &[&str] = &["post", "put", "patch", "request"];
const SHARED_MEMBERS: &[&str] = &["status_code", "text", "content", "json", "headers", "raise_for_status"];
const RELIES_ON_REQUESTS: &str = r#"["']requests\.\w|\(\s*requests\s*,|requests\.(?:exceptions|\w*(?:Error|Exception|Timeout))|from requests\S* import .*(?:Error|Exception|Timeout|exceptions)|requests_mock|(?:import|from) responses(?-u:\b)"#;

fn find(file: &mut PythonFile) {
    let is_module = |binder: &&Binder| binder.import().is_some_and(|it| it.member.is_none() && it.module == "requests");
    for binder in file.module.outline.binders.iter().filter(is_module) {
        let outcome = rewrite(file, binder);
        file.site(binder.range, outcome);
    }
}

fn rewrite<'a>(file: &PythonFile<'_, 'a>, binder: &'a Binder) -> Outcome {
    let binders = || file.module.outline.binders.iter();
    require(
        binder.scope == ScopeId::MODULE && binder.name == "requests",
        "the import is renamed, or not at the top level",
    )?;
    if let Some(other) = binders().find(|it| it.name == "httpx" || it.name == "requests" && it.range != binder.range) {
        return Err(file.blocked(other.range, format!("`{}` is already taken", other.name)));
    }
    if let Some(place) = file.reached("requests") {
        return Err(Obstacle::at(place, "another file imports or patches this one's `requests`"));
    }
    if let Some(place) = file.pass.search(RELIES_ON_REQUESTS).first() {
        return Err(Obstacle::at(place.clone(), "the project mocks `requests` or catches its exceptions"));
    }
    let mut edits = vec![file.edit(binder.range, "httpx")];
    for name in file.uses_of(binder) {
        edits.extend(convert(file, name)?);
    }
    require(
        file.program.import_files(file.module, 0, "httpx").is_some(),
        "`httpx` is not installed in the project's environment",
    )?;
    Ok(edits)
}

fn convert(file: &PythonFile, name: TextRange) -> Outcome {
    let around: Vec<AnyNodeRef> = file.around(name).collect();
    let (verb, call) = match around[..] {
        [AnyNodeRef::ExprAttribute(verb), AnyNodeRef::ExprCall(call), ..] if VERBS.contains(&verb.attr.as_str()) => {
            (verb.attr.as_str(), call)
        }
        _ => return Err(file.blocked(name, "this is not a call of one of the verbs")),
    };
    check_handlers(file, &around)?;
    check_response(file, call)?;
    let arguments = &call.arguments;
    let url_at = usize::from(verb == "request");
    let url = arguments.find_argument_value("url", url_at);
    let url = url.filter(|_| arguments.args.len() <= url_at + 1 && !arguments.args.iter().any(Expr::is_starred_expr));
    let url = url.ok_or_else(|| file.blocked(arguments, "an argument after the URL is given by position"))?;
    let mut edits = vec![file.edit(name, "httpx")];
    for keyword in &arguments.keywords {
        edits.extend(convert_keyword(file, verb, url, keyword)?);
    }
    let is_missing = |name: &str| arguments.find_keyword(name).is_none();
    let redirects = if verb != "head" && is_missing("allow_redirects") { ", follow_redirects=True" } else { "" };
    let timeout = if is_missing("timeout") { ", timeout=None" } else { "" };
    let last = arguments.keywords.last().map_or_else(|| file.enclosed(url, arguments).end(), Ranged::end);
    edits.push(file.edit(TextRange::empty(last), format!("{redirects}{timeout}")));
    Ok(edits)
}

fn convert_keyword<'a>(
    file: &PythonFile<'_, 'a>,
    verb: &str,
    url: &Expr,
    keyword: &'a ast::Keyword,
) -> Outcome<Option<(Span, String)>> {
    let differs = || file.blocked(keyword, "the two libraries may treat this argument differently");
    let name = keyword.arg.as_ref().ok_or_else(differs)?;
    let is = |types: &[Basic]| file.known(&keyword.value).is_among(types);
    let holds = |types: &[Basic]| {
        let items = keyword.value.as_dict_expr().map(|mapping| &mapping.items);
        items
            .is_some_and(|items| items.iter().all(|item| item.key.is_some() && file.known(&item.value).is_among(types)))
    };
    let has_body = WITH_BODY.contains(&verb);
    let is_alike = match name.as_str() {
        "allow_redirects" => return Ok(Some(file.edit(name, "follow_redirects"))),
        "data" if has_body && is(&[Basic::Bytes]) => return Ok(Some(file.edit(name, "content"))),
        "data" => has_body && holds(&[Basic::Str, Basic::Int, Basic::Float]),
        // httpx replaces the URL's own query, where requests adds to it.
        "params" => {
            holds(&[Basic::Str, Basic::Int, Basic::Float]) && string_value(url).is_some_and(|url| !url.contains('?'))
        }
        "headers" => holds(&[Basic::Str]),
        "json" => has_body,
        "timeout" => is(&[Basic::Int, Basic::Float, Basic::None]),
        "verify" => is(&[Basic::Bool]),
        "auth" => keyword.value.is_tuple_expr(),
        other => other == "url" || other == "method",
    };
    if is_alike { Ok(None) } else { Err(differs()) }
}

/// The exceptions of requests derive from `OSError`, and those of httpx do not.
fn check_handlers(file: &PythonFile, around: &[AnyNodeRef]) -> Outcome<()> {
    let handlers = around
        .iter()
        .filter_map(|up| up.stmt_try())
        .flat_map(|attempt| ast::helpers::extract_handled_exceptions(&attempt.handlers));
    match handlers
        .into_iter()
        .find(|class| matches!(last_name(class), Some("OSError" | "IOError" | "EnvironmentError")))
    {
        Some(class) => Err(file.blocked(class, "this would no longer catch a failed request")),
        None => Ok(()),
    }
}

/// The response is dropped, read at once, or kept in a local variable that is only read.
fn check_response(file: &PythonFile, call: &ast::ExprCall) -> Outcome<()> {
    let escapes = |at: TextRange| file.blocked(at, "the response is used in a way in which the two libraries differ");
    let is_shared = |at: TextRange| matches!(file.around(at).next(), Some(AnyNodeRef::ExprAttribute(it)) if SHARED_MEMBERS.contains(&it.attr.as_str()));
    let statement = file.module.ancestors(call.range()).into_iter().find(|up| up.is_statement());
    let target = match statement {
        _ if is_shared(call.range()) => return Ok(()),
        Some(AnyNodeRef::StmtExpr(dropped)) if dropped.value.range() == call.range() => return Ok(()),
        Some(AnyNodeRef::StmtAssign(kept)) if kept.value.range() == call.range() && kept.targets.len() == 1 => {
            kept.targets[0].as_name_expr()
        }
        _ => None,
    };
    let target = target.ok_or_else(|| escapes(call.range()))?;
    let function = Function::around(file.module, call.range());
    if let Some(place) = file.reached(&target.id).filter(|_| function.is_none()) {
        return Err(Obstacle::at(place, "another file uses the response"));
    }
    let scope = function.map_or(file.module.range(), |function| function.node.range);
    let is_read = |at: &TextRange| matches!(Token::at(file.module, *at), Token::Name(_) | Token::Forwarded(_));
    file.module
        .occurrences(&target.id, scope)
        .filter(is_read)
        .find(|at| !is_shared(*at))
        .map_or(Ok(()), |at| Err(escapes(at)))
}
