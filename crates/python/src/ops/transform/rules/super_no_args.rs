//! `super(C, self)` becomes `super()`.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, require},
    semantic::entities::{Function, Target},
    syntax::last_name,
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "super_no_args",
        tier: Tier::Debt,
        safety: Safety::KeepsBehaviour,
        summary: "`super(C, self)` becomes `super()`",
        before: "class Row(dict):\n    def copy(self):\n        return Row(super(Row, self).copy())\n",
        after: "class Row(dict):\n    def copy(self):\n        return Row(super().copy())\n",
        preconditions: "Python 3. The call is directly in a method of that class and passes its first parameter. Nothing \
            rebinds the class's name, no decorator may replace the class, and no metaclass drops `__classcell__`.",
        trigger: r"super\s*\(\s*[^\s)]",
    },
    find,
};

fn find(file: &mut PythonFile) {
    for call in file.nodes().expressions.into_iter().filter_map(Expr::as_call_expr) {
        if let [class, receiver] = &call.arguments.args[..]
            && last_name(&call.func) == Some("super")
            && file.means(&call.func, "super")
        {
            let outcome = rewrite(file, call, class, receiver);
            file.site(call, outcome);
        }
    }
}

fn rewrite<'a>(file: &PythonFile<'_, 'a>, call: &'a ast::ExprCall, named: &Expr, receiver: &Expr) -> Outcome {
    file.needs(0)?;
    file.keep_comments(call.arguments.range)?;
    let opens_scope = |up: &AnyNodeRef| {
        use AnyNodeRef::{
            ExprDictComp, ExprGenerator, ExprLambda, ExprListComp, ExprSetComp, StmtClassDef, StmtFunctionDef,
        };
        matches!(
            up,
            StmtFunctionDef(_)
                | StmtClassDef(_)
                | ExprLambda(_)
                | ExprGenerator(_)
                | ExprListComp(_)
                | ExprSetComp(_)
                | ExprDictComp(_)
        )
    };
    let scope = file.around(call).find(opens_scope).and_then(AnyNodeRef::stmt_function_def);
    let method =
        scope.filter(|it| it.body[0].start() <= call.start()).and_then(|it| Function::at(file.module, it.name.range));
    let (method, class) = method
        .and_then(|method| Some((method, method.class()?)))
        .ok_or_else(|| Obstacle::new("it is not directly in a method, where `super()` finds its arguments"))?;
    let first = method.positional().next().map(|parameter| parameter.name().as_str());
    require(receiver.is_name_expr() && last_name(receiver) == first, "it does not pass the method's first parameter")?;

    let variable = file.target(file.module, named).and_then(Target::into_variable);
    let binders: Vec<_> = variable.iter().filter(|it| it.module == file.module).flat_map(|it| it.binders()).collect();
    require(binders.iter().any(|binder| binder.range == class.node.name.range), "it names another class")?;
    if let Some(other) = binders.iter().find(|binder| binder.range != class.node.name.range) {
        return Err(file.blocked(other.range, "the class's name is bound again"));
    }
    if let Some(decorator) = file.replacing_decorator(class) {
        return Err(file.blocked(decorator, "a decorator may replace the class, and `super()` would find the old one"));
    }
    require(method.local("__class__").binders().next().is_none(), "the method has a `__class__` of its own")?;
    require(!file.may_lose_class_cell(class), "the class's metaclass may drop the cell that `super()` reads")?;
    Ok(vec![file.edit(call.arguments.range, "()")])
}
