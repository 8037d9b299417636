//! A class whose `__init__` only stores its parameters becomes a dataclass.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use ruff_python_ast::{self as ast, Expr, Stmt, helpers::is_docstring_stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, require},
    semantic::entities::Class,
    syntax::BinderForm,
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "class_to_dataclass",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly(
            "these classes gain annotations, `__match_args__` and a docstring, and code that treats dataclasses specially will see them",
        ),
        summary: "a class whose `__init__` only stores its parameters becomes a dataclass",
        before: "class Point:\n    def __init__(self, x: int, y: int = 0):\n        self.x = x\n        self.y = y\n",
        after: "from dataclasses import dataclass\n\n\n@dataclass(eq=False, repr=False)\nclass Point:\n    x: int\n    y: int = 0\n",
        preconditions: "Python 3.7. The class has no base, decorator or class variable, and no dataclass derives from it. \
            Each parameter is stored under its own name, in order, and defaults are literals. Equality, hashing and \
            `repr` stay as they were.",
        trigger: r"def\s+__init__",
    },
    find,
};

fn find(file: &mut PythonFile) {
    for class in Class::all_in(file.module) {
        let mut methods = class.node.body.iter().filter_map(Stmt::as_function_def_stmt);
        if let Some(init) = methods.find(|method| method.name.id == "__init__" && only_stores(method)) {
            let outcome = rewrite(file, class, init);
            file.site(&class.node.name, outcome);
        }
    }
}

fn only_stores(init: &ast::StmtFunctionDef) -> bool {
    let [receiver, fields @ ..] = &init.parameters.args[..] else { return false };
    let stores = |(field, statement): (&ast::ParameterWithDefault, &Stmt)| {
        let Stmt::Assign(ast::StmtAssign { targets, value, .. }) = statement else { return false };
        let is_named = |it: &Expr, name: &ast::Identifier| it.as_name_expr().is_some_and(|it| it.id == name.id);
        matches!(&targets[..], [Expr::Attribute(target)] if is_named(&target.value, receiver.name()) && target.attr.id == field.name().id)
            && is_named(value, field.name())
    };
    init.parameters.len() == fields.len() + 1
        && fields.len() == init.body.len()
        && fields.iter().zip(&init.body).all(stores)
}

fn rewrite<'a>(file: &mut PythonFile<'_, 'a>, class: Class<'a>, init: &'a ast::StmtFunctionDef) -> Outcome {
    file.needs(7)?;
    check_class(file, class, init)?;
    file.keep_comments(TextRange::new(init.start(), file.line_end(init.end())))?;
    let fields: Vec<String> =
        init.parameters.args[1..].iter().map(|it| field(file, class, it)).collect::<Outcome<_>>()?;
    file.import_at_top_level("dataclasses", "dataclass", class.node.start())?;
    let decorator = format!("@dataclass(eq=False, repr=False)\n{}", file.indentation(class.node.start()));
    let separator = format!("\n{}", file.indentation(init.start()));
    let keyword = TextRange::at(class.node.start(), TextSize::of("class"));
    Ok(vec![file.edit(keyword, decorator + "class"), file.edit(init, fields.join(&separator))])
}

fn check_class<'a>(file: &PythonFile<'_, 'a>, class: Class<'a>, init: &ast::StmtFunctionDef) -> Outcome<()> {
    let node = class.node;
    let has_bases = !node.keywords().is_empty() || node.bases().iter().any(|base| !file.means(base, "object"));
    require(!has_bases && node.decorator_list.is_empty(), "the class has a base or a decorator")?;
    require(init.decorator_list.is_empty() && !init.is_async, "its `__init__` has a decorator")?;
    if let Some(other) = node.body.iter().find(|it| !it.is_function_def_stmt() && !is_docstring_stmt(it)) {
        return Err(file.blocked(other, "the class has variables of its own"));
    }
    if let Some(hook) = file.program.lineage(class).into_iter().find_map(|it| it.own_member("__post_init__")) {
        return Err(Obstacle::at(hook.span(), "a dataclass would call `__post_init__`"));
    }
    let has_defaults = init.parameters.args.iter().any(|it| it.default.is_some());
    require(!has_defaults || class.own_member("__getattr__").is_none(), "a default would hide `__getattr__`")?;
    let readers = file.pass.search(&format!(r"{}\.__doc__", regex::escape(class.name())));
    if let Some(reader) = readers.first().filter(|_| !node.body.first().is_some_and(is_docstring_stmt)) {
        return Err(Obstacle::at(reader.clone(), "a dataclass would be given a docstring"));
    }
    match file.program.subclasses(class).iter().find(|subclass| !subclass.node.decorator_list.is_empty()) {
        Some(subclass) => Err(Obstacle::at(
            subclass.module.span(subclass.node.name.range),
            "a decorated subclass may inherit the fields",
        )),
        None => Ok(()),
    }
}

fn field<'a>(
    file: &mut PythonFile<'_, 'a>,
    class: Class<'a>,
    parameter: &'a ast::ParameterWithDefault,
) -> Outcome<String> {
    let name = parameter.name().as_str();
    require(!name.starts_with("__"), "a parameter's name would be mangled")?;
    if let Some(member) = file.module.outline.binders_of(class.scope, name).find(|it| it.form != BinderForm::Attribute)
    {
        return Err(file.blocked(member.range, "a method has the name of a field"));
    }
    let default = match parameter.default() {
        Some(value) if value.as_unary_op_expr().map_or(value, |it| &it.operand).is_literal_expr() => {
            format!(" = {}", file.text(value))
        }
        Some(value) => return Err(file.blocked(value, "a default is not a literal")),
        None => String::new(),
    };
    let annotation = match parameter.annotation() {
        Some(annotation) => file.text(file.enclosed(annotation, &parameter.parameter)),
        None => file.import_at_top_level("typing", "Any", class.node.start()).map(|()| "Any")?,
    };
    // A default would hide a type of the same name from the fields that follow.
    let is_type_too = || file.module.occurrences(name, class.node.range).any(|it| file.module.is_in_annotation(it));
    require(default.is_empty() || !is_type_too(), "a field has the name of a type")?;
    Ok(format!("{name}: {annotation}{default}"))
}
