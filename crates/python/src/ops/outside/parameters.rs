//! Parameters that are filled in by name from outside: from a request, a command line, a queue or stored data.

use regraft_model::{Census, Role, Site};
use regraft_plan::OutsideName;
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::PythonNameKeeper;
use crate::{
    edit::quoted,
    knowledge::{Fact, NameForm},
    semantic::{
        census::option_passing,
        entities::{Function, Variable},
        frameworks::RequestPart,
        project::is_python,
    },
    syntax::{range_of, string_value},
};

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    pub(super) fn keep_parameter(&mut self, function: Function<'a>, parameter: &Variable<'a>, census: &Census) {
        let (program, module) = (self.program, function.module);
        if let Some(part) = program.request_part(parameter) {
            self.keep_request_part(function, part);
        }
        for option in program.decorators_with(function, Fact::DeclaresOption).into_iter().filter_map(Expr::as_call_expr)
        {
            let is_named = option.arguments.args.iter().filter_map(string_value).any(|it| !it.starts_with('-'));
            if let Some((flag, new)) = option_passing(option, self.old).filter(|_| !is_named).zip(self.new) {
                // The option stays even where outside names may change, since it is written in the code.
                if !self.draft.may_change_outside_names() {
                    _ = self.keep(OutsideName::new(&self.definition, "option", flag), "a name for its parameter");
                }
                self.writer(module).add_arguments(&option.arguments, &[quoted(module, new)]);
            }
        }
        let is_queued = program.publications(function).iter().any(|it| it.naming.form == NameForm::WithModule)
            || program.is_enqueued(function);
        // `apply_async(kwargs={...})` and a schedule name it beside the task.
        let is_beside_task = |site: &Site| {
            let Ok(user) = program.module(&site.span.path) else { return false };
            let statement = user.ancestors(range_of(&site.span)).into_iter().find(|node| node.is_statement());
            statement.is_some_and(|it| user.occurrences(function.name(), it.range()).next().is_some())
        };
        let mut named = census
            .sites
            .iter()
            .filter(|it| matches!(it.role, Role::Keyword | Role::String) && is_python(&it.span.path));
        if is_queued && (named.any(is_beside_task) || program.source_spells(&["send_task"])) {
            self.change(self.same_name("argument of queued messages"));
        }
        if !program.decorators_with(function, Fact::PublishesParameters).is_empty() {
            self.change(self.same_name("parameter"));
        }
        if function.keyword(self.old).is_some() && program.is_given_parsed_data(function) {
            self.change(self.same_name("key"));
        }
    }

    fn keep_request_part(&mut self, function: Function<'a>, part: RequestPart<'a>) {
        let (module, name) = (function.module, self.same_name("request parameter"));
        let marker = match part {
            RequestPart::Unknown => return self.change(name),
            RequestPart::Unmarked(marker) => marker,
            RequestPart::Marked(home, call) => {
                let is_dashed = home.outline.original_name(&call.func) == Some("Header")
                    && call.arguments.find_keyword("convert_underscores").is_none();
                let form = |name: &str| if is_dashed { name.replace('_', "-") } else { name.into() };
                if self.keep(self.name("request parameter", form), "alias") {
                    let alias = format!("alias={}", quoted(home, &form(self.old)));
                    self.writer(home).add_arguments(&call.arguments, &[alias]);
                }
                return;
            }
        };
        let Some(own) = function.node.parameters.find(self.old).filter(|_| self.keep(name.clone(), "alias")) else {
            return;
        };
        // In the type and not as a default, so that code which calls the function gets the defaults that it got.
        let spelled = self.imported(module, "typing", "Annotated").zip(self.imported(module, "fastapi", marker));
        let Some((annotated, marker)) = spelled else { return self.change(name) };
        let end = format!(", {marker}(alias={})]", quoted(module, self.old));
        match own.annotation() {
            Some(annotation) => {
                self.writer(module).insert(annotation.start(), format!("{annotated}["));
                self.writer(module).insert(annotation.end(), end);
            }
            None => {
                let Some(any) = self.imported(module, "typing", "Any") else { return self.change(name) };
                self.writer(module).insert(own.name().end(), format!(": {annotated}[{any}{end}"));
            }
        }
    }
}
