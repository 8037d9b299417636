//! What the names in a template are, from its own tags and from the views that render it.

use regraft_model::lists;
use regraft_plan::RelPath;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};
use ty_python_semantic::HasType;

use super::{ClassRelation, rows::agreed};
use crate::{
    knowledge::{Fact, Service},
    semantic::{
        entities::{Class, Function, Value, Variable},
        program::Program,
    },
    syntax::{
        Module, Nodes, Token, is_name_char, string_value,
        template::{PythonTemplate, TemplateLexeme, TemplateTag, may_be_template},
    },
};

/// How many templates deep a name is followed through `include` and `extends`.
const MOST_STEPS: usize = 4;
/// Filters that give the items which they are given.
const KEEPS_ITEMS: &str =
    "default dictsort dictsortreversed list reject rejectattr reverse select selectattr slice sort unique";

/// A tag of a template, as the place in which names are looked up.
#[derive(Clone, Copy)]
struct TemplatePlace<'p, 'a> {
    program: &'p Program<'a>,
    path: &'p RelPath,
    template: &'p PythonTemplate<'p>,
    tag: usize,
    steps: usize,
}

/// What each of those who give a template a name gives it: `None` for something unknown.
type ContextValues<'a> = Vec<Option<ClassRelation<'a>>>;

impl<'a> Program<'a> {
    /// What the dotted `names` lead to in the tag at index `tag` of the template at `path`.
    pub fn carried_in_template(
        &self,
        path: &RelPath,
        template: &PythonTemplate,
        tag: usize,
        names: &[&str],
    ) -> Option<ClassRelation<'a>> {
        TemplatePlace { program: self, path, template, tag, steps: MOST_STEPS }.follow(names)
    }

    /// [`Program::carried`], or an instance of any one class, or a list of such.
    fn shown(&self, module: &'a Module, value: &'a Expr) -> Option<ClassRelation<'a>> {
        let instance = |value| if let Value::Instance(class) = value { Some(ClassRelation::Row(class)) } else { None };
        let listed = || {
            let model = self.model(module);
            let shown = value.inferred_type(&model)?.display(self.db, &model.program_environment()).to_string();
            let item = shown.strip_prefix("list[")?.strip_suffix(']').filter(|it| it.chars().all(is_name_char))?;
            let mut classes = self.classes_near(&[item]).into_iter().filter(|class| class.name() == item);
            classes.next().filter(|_| classes.next().is_none()).map(ClassRelation::Rows)
        };
        self.carried(module, value)
            .or_else(listed)
            .or_else(|| agreed(self.values(module, value).items.into_iter().map(instance)))
    }

    /// What the code at `within` puts into a context as `name`: by a key, a keyword or `locals()`.
    fn put_in_context(&self, module: &'a Module, within: TextRange, name: &str) -> ContextValues<'a> {
        let has_locals = module.text()[within].contains("locals()");
        let given = module.occurrences(name, within).filter_map(|at| {
            match (Token::at(module, at), &module.ancestors(at)[..]) {
                (Token::Keyword(call, keyword), _) => {
                    let callee = module.outline.original_name(&call.func)?;
                    (callee.contains("render") || lists("dict get_context_data update", callee))
                        .then(|| self.shown(module, &keyword.value))
                }
                (Token::String(_), [_, key, AnyNodeRef::ExprDict(dict), ..]) => {
                    let item =
                        dict.items.iter().find(|item| item.key.as_ref().is_some_and(|it| it.range() == key.range()))?;
                    Some(self.shown(module, &item.value))
                }
                (Token::String(_), [_, _, AnyNodeRef::ExprSubscript(item), AnyNodeRef::StmtAssign(assign), ..])
                    if item.ctx.is_store() =>
                {
                    Some(self.shown(module, &assign.value))
                }
                (Token::Binder(binder), _) if has_locals => Some(self.carried_by(&Variable::of(module, binder))),
                _ => None,
            }
        });
        given.collect()
    }

    /// What the project assigns to the attribute `name` of Flask's `g`, which every template sees.
    fn stored_in_g(&self, name: &str) -> Option<ClassRelation<'a>> {
        let modules = self.spelling_any(&["g"]).into_iter().filter(|module| !module.is_test());
        let values = modules.flat_map(|module| {
            let assignments = Nodes::of(module.body()).statements.into_iter().filter_map(|it| it.as_assign_stmt());
            let is_stored = move |target: &Expr| module.text()[target.range()].strip_prefix("g.") == Some(name);
            assignments.filter(move |it| it.targets.iter().any(is_stored)).map(move |it| (module, &*it.value))
        });
        agreed(
            values.filter(|(_, value)| !value.is_none_literal_expr()).map(|(module, value)| self.shown(module, value)),
        )
    }

    /// What a view that is a class gives its template as `name`.
    fn given_by_view(&self, view: Class<'a>, name: &str) -> ContextValues<'a> {
        let bases = self.ancestry(view).classes.clone().into_iter().filter(|base| base.module.is_own());
        let stated: ContextValues =
            bases.flat_map(|base| self.put_in_context(base.module, base.node.range, name)).collect();
        if !stated.is_empty() {
            return stated;
        }
        let form = self.option(view, "form_class").and_then(|(it, value)| self.named_class(it.module, value));
        if name == "form" {
            return vec![Some(ClassRelation::Form(form.unwrap_or(view)))];
        }
        let Some(model) = self.model_of(view) else { return Vec::new() };
        let is_list = self.serves(view, Service::Page("_list"));
        let default = model.name().to_lowercase() + if is_list { "_list" } else { "" };
        let own =
            self.option(view, "context_object_name").and_then(|(_, value)| string_value(value)).unwrap_or(&default);
        let is_given = name == own || lists(if is_list { "object_list page_obj" } else { "object" }, name);
        Vec::from_iter(is_given.then_some(Some(if is_list {
            ClassRelation::Rows(model)
        } else {
            ClassRelation::Row(model)
        })))
    }

    /// The template that a generic view uses if it names none, with the ending of that name: `shop/order_list.html`.
    pub fn default_template(&self, view: Class<'a>) -> Option<(String, &'static str)> {
        let facts = self.base_facts(view);
        let page =
            facts.iter().find_map(|it| if let Fact::Serves(Service::Page(end)) = it { Some(*end) } else { None })?;
        let model = self.model_of(view)?;
        let ending = self.option(view, "template_name_suffix").and_then(|(_, it)| string_value(it)).unwrap_or(page);
        Some((format!("{}/{}{ending}.html", self.app_label(model)?, model.name().to_lowercase()), page))
    }
}

impl<'a> TemplatePlace<'_, 'a> {
    fn follow(self, names: &[&str]) -> Option<ClassRelation<'a>> {
        let user = || self.program.user_model(self.program.spelling_any(&["import"]).first()?).map(ClassRelation::Row);
        let (start, rest) = match names {
            ["g", name, rest @ ..] if let Some(stored) = self.program.stored_in_g(name) => (stored, rest),
            ["request" | "g", "user", rest @ ..] => (user()?, rest),
            [first, rest @ ..] => match self.given(first) {
                given if given.is_empty() && matches!(*first, "user" | "current_user") => (user()?, rest),
                given => (agreed(given)?, rest),
            },
            [] => return None,
        };
        rest.iter().try_fold(start, |owner, name| self.program.step(owner, name))
    }

    fn given(self, name: &str) -> ContextValues<'a> {
        let mut binders = self.template.in_view(self.tag).into_iter().map(|tag| Self { tag, ..self });
        let bound = binders.find_map(|binder| binder.binds(name, false));
        bound.map_or_else(|| [self.given_by_code(name), self.given_by_templates(name)].concat(), |it| vec![it])
    }

    /// What this tag binds `name` to, if it binds it. An `include` binds names only for what it includes.
    fn binds(self, name: &str, is_included: bool) -> Option<Option<ClassRelation<'a>>> {
        let tag: &TemplateTag = &self.template.tags[self.tag];
        let value_at = |start: usize| {
            let filters = (start..tag.lexemes.len()).filter(|at| tag.follows(*at, TemplateLexeme::Mark("|")));
            let mut filters = filters.map(|at| tag.lexemes[at]);
            let is_kept = tag.command != "for"
                || filters.all(|it| matches!(it, TemplateLexeme::Name(it) if lists(KEEPS_ITEMS, it)));
            self.follow(&tag.path_from(start)).filter(|_| is_kept)
        };
        let mut places = (0..tag.lexemes.len()).filter(|at| {
            tag.lexemes[*at] == TemplateLexeme::Name(name) && !tag.follows(*at, TemplateLexeme::Mark("."))
        });
        places.find_map(|at| match (tag.command, tag.lexemes.get(at + 1)) {
            ("for", Some(TemplateLexeme::Name("in"))) if at == 0 => Some(value_at(2).and_then(ClassRelation::item)),
            ("for", _) => (at < tag.position(TemplateLexeme::Name("in"))?).then_some(None),
            ("macro" | "call", _) => Some(None),
            ("regroup", None) => {
                Some(value_at(0).and_then(ClassRelation::item).map(|it| ClassRelation::Groups(it.class())))
            }
            ("with", None) if tag.follows(at, TemplateLexeme::Name("as")) => Some(value_at(0)),
            (_, None) if tag.follows(at, TemplateLexeme::Name("as")) => Some(None),
            (command, Some(TemplateLexeme::Mark("=")))
                if lists("blocktrans blocktranslate set with", command) || is_included =>
            {
                Some(value_at(at + 2))
            }
            _ => None,
        })
    }

    /// The name that a view or another template knows this one by.
    fn is_named(self, written: &str) -> bool {
        self.path.as_str().strip_suffix(written).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }

    fn given_by_code(self, name: &str) -> ContextValues<'a> {
        let (program, file) = (self.program, self.path.file_name());
        let paths =
            program.sources().iter().filter(|(path, text)| text.contains(file) && !regraft_model::is_test_path(path));
        let mut given = Vec::new();
        for module in paths.filter_map(|(path, _)| program.module(path).ok()) {
            for at in module.occurrences(file, module.range()) {
                if !matches!(Token::at(module, at), Token::String(string) if self.is_named(string.value.to_str())) {
                    continue;
                }
                match (Function::around(module, at), Class::around(module, at)) {
                    (Some(view), _) => given.extend(program.put_in_context(module, view.node.range, name)),
                    (None, Some(view)) => {
                        given.extend(program.lineage(view).into_iter().flat_map(|it| program.given_by_view(it, name)))
                    }
                    (None, None) => given.extend(program.put_in_context(module, module.range(), name)),
                }
            }
        }
        let views =
            program.classes_near(&["CreateView", "DeleteView", "DetailView", "ListView", "UpdateView"]).into_iter();
        let by_default = views.filter(|view| program.default_template(*view).is_some_and(|(it, _)| self.is_named(&it)));
        given.extend(
            by_default
                .filter(|view| program.option(*view, "template_name").is_none())
                .flat_map(|view| program.given_by_view(view, name)),
        );
        given
    }

    fn given_by_templates(self, name: &str) -> ContextValues<'a> {
        let (program, Some(steps)) = (self.program, self.steps.checked_sub(1)) else { return vec![None] };
        let mut given = Vec::new();
        for path in program.snapshot.containing_any(&[self.path.file_name()], may_be_template).unwrap_or_default() {
            let Ok(text) = program.snapshot.text(&path) else { continue };
            let template = PythonTemplate::of(&text);
            for (index, tag) in template.tags.iter().enumerate() {
                if lists("extends include", tag.command)
                    && path != *self.path
                    && matches!(tag.lexemes.first(), Some(TemplateLexeme::Text(it)) if self.is_named(it))
                {
                    let there = TemplatePlace { program, path: &path, template: &template, tag: index, steps };
                    given.extend(there.binds(name, true).map_or_else(|| there.given(name), |it| vec![it]));
                }
            }
        }
        given
    }
}
