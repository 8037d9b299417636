//! The outside names that are made from a definition's place: a task's path, an app's label, a file found by name.

use regraft_model::{
    lists,
    relocate::{Moves, Transfer},
};
use regraft_plan::{Draft, OutsideName, RelPath, Result, Span};
use ruff_python_ast::AnyNodeRef;
use ruff_text_size::{Ranged, TextRange};

use super::PythonNameKeeper;
use crate::{
    edit::quoted,
    knowledge::{Fact, NameForm, Store, django, facts_of_namesakes},
    semantic::{
        address::address,
        entities::{Class, Function, Variable},
        frameworks::is_migration,
        program::Program,
        project::is_python,
    },
    syntax::{Module, ScopeId, is_name_char, last_name, range_of, template::may_be_template},
};

/// Whatever has none of these words has no name that is made from its place.
const LIBRARIES: &[&str] = &["celery", "django", "django_rq", "pickle", "rq", "shared_task"];

pub(crate) fn keep_for_items(program: &Program, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    if !program.source_spells(LIBRARIES) {
        return Ok(());
    }
    let module = program.module(&transfer.source)?;
    let app = program.app_around(&transfer.destination);
    transfer
        .names
        .iter()
        .try_for_each(|name| keep_for(program, module, name, &transfer.destination, app.as_ref(), draft))
}

pub(crate) fn keep_for_files(program: &Program, moves: &Moves, draft: &mut Draft) -> Result<()> {
    follow_templates(program, moves, draft)?;
    if !program.source_spells(LIBRARIES) {
        return Ok(());
    }
    let is_django = program.source_spells(&["django"]);
    for (from, to) in moves.files.iter().filter(|(from, _)| is_python(from) && program.snapshot.lists(from)) {
        let (module, app) = (program.module(from)?, program.app_around(from));
        // An app that moves whole is still the app of its files.
        let new_app = app.clone().filter(|app| to.starts_with(&moves.place_of(app))).or_else(|| program.app_around(to));
        for binder in module
            .outline
            .binders
            .iter()
            .filter(|it| it.scope == ScopeId::MODULE && it.import().is_none() && address(from) != address(to))
        {
            keep_for(program, module, &binder.name, to, new_app.as_ref(), draft)?;
        }
        if let Some(app) = app.filter(|app| is_django && is_found_by_name(program, app, from)) {
            let below = |path: &RelPath, app: &RelPath| address(path).below(app).map(String::from);
            if below(from, &app) != below(to, &moves.place_of(&app)) {
                draft.change_outside_name(OutsideName::new(
                    &Span::new(from, 0..0),
                    "file that Django finds by its name",
                    from.as_str(),
                ));
            }
        }
    }
    let apps = moves.folders.iter().filter(|(from, _)| is_django && program.is_app(from));
    apps.into_iter().try_for_each(|(from, to)| follow_app(program, from, to, draft))
}

/// For the top-level `name` of `module`, which will be in the file `home` of the app that is now in the folder `app`.
fn keep_for<'a>(
    program: &Program<'a>,
    module: &'a Module,
    name: &str,
    home: &RelPath,
    app: Option<&RelPath>,
    draft: &mut Draft,
) -> Result<()> {
    let variable = Variable { module, scope: ScopeId::MODULE, name: name.into() };
    let Some(definition) = variable.span().filter(|_| !module.is_test()) else { return Ok(()) };
    let path = |file: &RelPath| program.published_name(NameForm::WithModule, file, name);
    let (old_path, new_path) = (path(&definition.path), path(home));
    let mut keeper = PythonNameKeeper::new(program, draft, definition.clone(), name, Some(name));
    for function in Function::bound_to(&variable).filter(|_| old_path != new_path) {
        let mut publications = program.publications(function);
        publications.retain(|it| it.naming.form == NameForm::WithModule);
        keeper.keep_published(function, &publications, home);
        if publications.iter().any(|it| it.given().is_some() || !keeper.draft.may_change_outside_names()) {
            leave_task_names(program, &old_path, keeper.draft)?;
        }
    }
    for class in variable.binders().filter_map(|binder| Class::at(module, binder.range)) {
        if old_path != new_path && program.is_pickled(class) {
            keeper.change(OutsideName::new(&definition, "pickled class", &old_path).becoming(&new_path));
        }
        let is_labelled = program.store(class) == Some(Store::Django)
            && !program.is_abstract(class)
            && program.option(class, "app_label").is_none();
        if let Some(label) =
            program.app_label(class).filter(|_| is_labelled && program.app_folder(module).as_ref() != app)
        {
            keeper.change(OutsideName::new(&definition, "label of the model", format!("{label}.{name}")));
        }
    }
    Ok(())
}

/// Keeps the strings that are a task's name, or a pattern for those of its module, from following the task's path.
fn leave_task_names(program: &Program, path: &str, draft: &mut Draft) -> Result<()> {
    let pattern = format!("{}.*", path.rsplit_once('.').unwrap_or_default().0);
    for file in program.snapshot.containing_any(&[path, &pattern], |file| !matches!(file.extension(), "md" | "rst"))? {
        let (text, module) =
            (program.snapshot.text(&file)?, is_python(&file).then(|| program.module(&file)).transpose()?);
        for (at, found) in text.match_indices(path).chain(text.match_indices(&pattern)) {
            let span = Span::new(&file, at..at + found.len());
            let is_imported = |module: &Module| {
                let around = module.ancestors(range_of(&span));
                let call = around.iter().find_map(|node| node.expr_call());
                !around.iter().any(|node| node.is_expr_string_literal())
                    || call.is_some_and(|it| {
                        last_name(&it.func).is_some_and(|name| {
                            name == "import_string" || facts_of_namesakes(name).contains(&Fact::PatchesPath)
                        })
                    })
            };
            if !text[span.end..].starts_with(|c| is_name_char(c) || c == '.') && !module.is_some_and(is_imported) {
                draft.claim(&span);
            }
        }
    }
    Ok(())
}

fn is_found_by_name(program: &Program, app: &RelPath, file: &RelPath) -> bool {
    let module = address(file);
    let is_named_in_full =
        || program.sources().iter().any(|(_, text)| text.contains(&format!("{}.apps.", app.file_name())));
    match module.below(app).unwrap_or_default() {
        "tasks" => program.source_spells(&["autodiscover_tasks"]),
        "apps" => !is_named_in_full(),
        name => {
            lists(django::APP_MODULES, name)
                || lists(django::APP_FOLDERS, file.parent().file_name()) && !file.stem().starts_with('_')
        }
    }
}

/// An app is installed by its dotted name, and its tables and migrations go by the last part of that.
fn follow_app(program: &Program, from: &RelPath, to: &RelPath, draft: &mut Draft) -> Result<()> {
    let (label, configs) = (program.label_of_app(from), program.app_configs(from));
    let files = program.snapshot.files_under(from);
    let stores =
        |file: &&RelPath| file.below(from).is_some_and(|it| it.starts_with("models") || it.starts_with("migrations/0"));
    let is_stated = configs.iter().any(|config| program.option(*config, "label").is_some());
    if let Some(file) = files.iter().find(stores).filter(|_| !is_stated && label != to.file_name()) {
        let name = OutsideName::new(&Span::new(file, 0..0), "app label", &label).becoming(to.file_name());
        let mut keeper = PythonNameKeeper::new(program, draft, Span::new(file, 0..0), &label, Some(to.file_name()));
        match configs[..] {
            [config] if keeper.keep(name.clone(), "label") => keeper
                .writer(config.module)
                .open_class_with(config, &format!("label = {}", quoted(config.module, &label))),
            _ => keeper.change(name),
        }
    }
    let dotted = |folder| program.dotted(folder, Some(&program.root_of(from))).ok();
    let Some((old, new)) = dotted(from).zip(dotted(to)) else { return Ok(()) };
    for module in program.spelling_any(&[from.file_name()]) {
        for (at, span) in module.occurrences(&old, module.range()).filter_map(|at| Some((at, module.span(at)?))) {
            if is_installed_name(module, at, &configs) {
                draft.by_rule(&span, new.clone(), "the name of an app");
            } else if is_migration(module) && module.ancestors(at).iter().any(|node| node.is_expr_string_literal()) {
                draft.claim(&span);
            }
        }
    }
    Ok(())
}

/// Whether the text at `at` is a whole string in a list of installed apps, or the `name` of one of `configs`.
fn is_installed_name(module: &Module, at: TextRange, configs: &[Class]) -> bool {
    let around = module.ancestors(at);
    let is_whole = around
        .iter()
        .find_map(|node| node.expr_string_literal())
        .is_some_and(|it| it.value.to_str() == &module.text()[at]);
    let statement = around.iter().copied().find(|node| node.is_statement()).map_or(at, |it: AnyNodeRef| it.range());
    let first = module.text()[statement].split(|c| !is_name_char(c)).next().unwrap_or_default();
    is_whole
        && (first.ends_with("APPS")
            || first == "name" && configs.iter().any(|it| it.module == module && it.node.range.contains_range(at)))
}

/// A template is named by its path below a folder called `templates`.
fn follow_templates(program: &Program, moves: &Moves, draft: &mut Draft) -> Result<()> {
    let name_of = |path: &RelPath| format!("/{path}").split_once("/templates/").map(|(_, name)| name.to_owned());
    let named = moves.files.iter().filter_map(|(from, to)| Some((from, name_of(from)?, name_of(to))));
    for (from, old, new) in named.filter(|(from, old, new)| Some(old) != new.as_ref() && may_be_template(from)) {
        if !program.source_spells(&["django", "flask", "jinja2", "Jinja2Templates"]) {
            break;
        }
        let mut spans = Vec::new();
        for file in program.snapshot.containing_any(&[&old], |file| is_python(file) || may_be_template(file))? {
            let text = program.snapshot.text(&file)?;
            let is_whole =
                |at: &usize| text[..*at].ends_with(['"', '\'']) && text[at + old.len()..].starts_with(['"', '\'']);
            spans.extend(
                text.match_indices(&old)
                    .map(|(at, _)| at)
                    .filter(is_whole)
                    .map(|at| Span::new(&file, at..at + old.len())),
            );
        }
        match new.filter(|_| !spans.is_empty()) {
            Some(new) => spans.iter().for_each(|span| draft.by_rule(span, new.clone(), "the name of a template")),
            // Nothing spells it, so a library builds its name or has a template of that name.
            None => draft.change_outside_name(OutsideName::new(&Span::new(from, 0..0), "template", old)),
        }
    }
    Ok(())
}
