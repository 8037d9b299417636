//! The `change-signature` operation: which kind of change is asked for, and the end that all kinds share.

use regraft_model::{Definition, Kind};
use regraft_plan::{Draft, Error, Plan, Result, Span};

use super::{
    ChangeSignature, defaults, group, keywords,
    lists::{self, ListRewrite},
    reshape,
};
use crate::{
    Planner,
    aliases::refuse_implicit,
    leftovers,
    loading::CycleCheck,
    rebind::{self, Claim},
};

type SignatureEdit = fn(&ChangeSignature, &Planner, &Definition, Draft) -> Result<Plan>;

impl ChangeSignature {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let change = self.kind()?;
        let symbol = callable(planner, &self.target)?;
        change(self, planner, &symbol, planner.draft(format!("Change the signature of {}", symbol.qualified_name())))
    }

    fn kind(&self) -> Result<SignatureEdit> {
        let usage = |message: &str, hint: &str| Err(Error::invalid("usage", message, hint));
        if self.group.is_empty() != self.type_name.is_none() {
            return usage("a group needs its parameters and a name for its type", "give both `group` and `as`");
        }
        if !self.through.is_empty() && self.add.is_none() {
            return usage("only an added parameter can be passed through callers", "give `add` too");
        }
        if !self.paths.is_empty() && self.value.is_none() {
            return usage("paths choose the calls that get a value", "give `value` too");
        }
        let kinds: [(bool, SignatureEdit); 5] = [
            (self.add.is_some() || self.remove.is_some() || !self.order.is_empty(), reshape::plan),
            (self.add.is_none() && self.value.is_some(), defaults::pass_value),
            (self.default.is_some(), defaults::change_default),
            (!self.keyword_only.is_empty(), keywords::plan),
            (!self.group.is_empty(), group::plan),
        ];
        match Vec::from_iter(kinds.into_iter().filter(|(is_asked, _)| *is_asked))[..] {
            [(_, change)] => Ok(change),
            [] => usage(
                "the change must add, remove or reorder parameters, or alter how they are passed",
                "give `add` (with `value`), `remove`, `order`, `group`, `keyword-only` or `default`",
            ),
            _ => usage(
                "of the changes to a signature, only `add`, `remove` and `order` combine",
                "make the others as steps of a recipe",
            ),
        }
    }
}

/// The function that `target` names, or for a constructor its class, since that is what calls name.
pub(super) fn callable(planner: &Planner, target: &str) -> Result<Definition> {
    let owner = |constructor: &str| {
        let qualifier = target.strip_suffix(constructor).filter(|it| it.ends_with(['.', ':']))?;
        Some(qualifier.trim_end_matches(['.', ':']))
    };
    let class = planner.languages.iter().find_map(|language| owner(language.capabilities().signatures?.constructor()?));
    let mut symbol = planner.definition(class.unwrap_or(target))?;
    let language = planner.languages.require(&symbol.span.path)?.signatures()?;
    if language.constructor() == Some(symbol.name()) {
        let holds = |class: &Definition| class.kind == Kind::Class && class.extent.contains(&symbol.span);
        symbol = language.definitions(planner.snapshot, &symbol.span.path)?.into_iter().rfind(holds).unwrap_or(symbol);
    }
    refuse_implicit(planner, &symbol)?;
    Ok(symbol)
}

/// Writes the lists, and removes the imports that only their dropped entries used.
pub(super) fn write(planner: &Planner, rewrites: Vec<ListRewrite>, mut draft: Draft) -> Result<Plan> {
    let dropped: Vec<Span> = rewrites.iter().flat_map(ListRewrite::dropped).collect();
    lists::write(rewrites, &mut draft)?;
    leftovers::tidy(planner, draft.finish()?, &dropped)
}

/// `plan`, if its names keep their meanings and the imports that it adds can be loaded.
pub(super) fn checked(planner: &Planner, plan: Plan, claim: &Claim) -> Result<Plan> {
    rebind::check(planner, &plan, claim)?;
    match CycleCheck::failure_of_new_imports(planner, &plan)? {
        None => Ok(plan),
        Some(failure) => {
            let hint = "import what the call needs inside its function first, or define it in a module of its own";
            Err(failure.error("the import that a call needs", hint.into()))
        }
    }
}
