//! `move` for a member: to another class, to a base or a subclass, out to a function, or a function into a class.
//!
//! ```fixture
//! $ move shop.py::Order.discount shop.py::Customer --skip-tests
//! ? applied
//! -- shop.py --
//! class Customer:
//!     rate = 10
//!
//!
//! class Order:
//!     cents = 500
//!
//!     def discount(self, customer: Customer):
//!         return self.cents * customer.rate // 100
//!
//!
//! print(Order().discount(Customer()))
//! -- after shop.py --
//! class Customer:
//!     rate = 10
//!
//!     def discount(self, order: "Order"):
//!         return order.cents * self.rate // 100
//!
//!
//! class Order:
//!     cents = 500
//!
//!
//! print(Customer().discount(Order()))
//! ```
//!
//! `shape` decides what the function's object is in its new place, and `copying` writes it there. Each old call is then
//! replaced as if the old function only forwarded to the copy, so the inliner keeps the order of the arguments. Last, the
//! old function goes.

mod copying;
mod destination;
mod shape;

use regraft_model::{
    Definition, Kind, Role, Site, SiteClass, is_test_path, members::MemberForm, replace::StandInBody,
    transform::Obstacle, words_in,
};
use regraft_plan::{Error, Plan, Result, Span};

use self::{destination::MemberDestination, shape::MemberShape};
use crate::{
    Planner, aliases,
    inline::{account, calls_among, check_loading, check_only_body, is_use, remove_definition},
    relocate::MoveItem,
    replace::{self, Expression, NewCode, Original},
    sequence::{Sequence, definition_at, follow},
};

/// `None` if the request is about items at the top level alone.
pub(crate) fn plan(planner: &Planner, request: &MoveItem) -> Result<Option<Plan>> {
    let symbols = request.targets.iter().map(|target| planner.definition(target)).collect::<Result<Vec<_>>>()?;
    let Some(first) = symbols.first().filter(|first| request.to.contains("::") || first.kind == Kind::Method) else {
        return Ok(None);
    };
    if request.keep_export || request.keep_old {
        let hint = "move it first, and then write the method that forwards to it";
        return Err(Error::refused("unsupported", "a moved member cannot keep its old name", hint));
    }
    let mut steps = Sequence::new(planner);
    let destination = MemberDestination::prepare(&mut steps, &request.to, first)?;
    for symbol in &symbols {
        // The engine seeks evidence only for a census of the tree as it is.
        steps.add(account(planner, &aliases::censuses(planner, symbol.clone())?)?);
        let plan = move_one(&steps.planner(), &steps.follow_definition(symbol)?, &destination)?;
        steps.add(plan);
    }
    destination.finish(&mut steps, request, &symbols)?;
    let mut plan = steps.finish();
    let names: Vec<String> = symbols.iter().map(Definition::qualified_name).collect();
    plan.title = format!("Move {} to {}", names.join(", "), request.to);
    check_loading(planner, &first.span.path, &plan, &format!("moving {}", names.join(", ")))?;
    Ok(Some(plan))
}

fn move_one(planner: &Planner, symbol: &Definition, destination: &MemberDestination) -> Result<Plan> {
    let refuse = |obstacle| refusal(planner, symbol, obstacle);
    aliases::refuse_implicit(planner, symbol)?;
    let censuses = aliases::censuses(planner, symbol.clone())?;
    let shape = MemberShape::decide(planner, symbol, destination.lodging(planner, symbol)?)?.map_err(refuse)?;
    if shape.form != MemberForm::Unchanged {
        check_only_body(planner, symbol, &censuses, "moved")?.map_err(refuse)?;
    }
    let is_pulled_up = shape.form == MemberForm::Unchanged && !shape.is_pushed_down;
    let mut strings = censuses.iter().flat_map(|it| it.references()).filter(|it| it.role == Role::String);
    if let Some(site) = strings.find(|it| is_pulled_up && !is_test_path(&it.span.path)) {
        return Err(refuse(Obstacle::at(
            site.span.clone(),
            "this may ask whether an object has it, as more then would",
        )));
    }
    let mut steps = Sequence::new(planner);
    let copy = copying::write(planner, &mut steps, symbol, &shape)?.map_err(refuse)?;
    let old = Original::of_project(symbol.clone(), &censuses);
    let own_uses =
        censuses.iter().flat_map(|it| it.references()).filter(|it| is_use(it) && symbol.extent.contains(&it.span));
    let plan = match shape.form {
        MemberForm::Unchanged => Plan::default(),
        _ => {
            let mut sites = steps.follow_sites(old.sites.clone())?;
            sites.extend(in_copy(planner, symbol, &steps.planner(), &copy, own_uses)?);
            let later = steps.planner();
            check_only_body(&later, &copy, &aliases::censuses(&later, copy.clone())?, "moved")?
                .map_err(|it| refusal(&later, &copy, it))?;
            let old = Original::of_project(steps.follow_definition(symbol)?, &[]);
            redirect(&later, &old, &shape, &copy, sites)?
        }
    };
    let copy = follow(&plan, &copy.span)?;
    steps.add(plan);
    let removal = remove_definition(&steps.planner(), &steps.follow_definition(symbol)?)?;
    let copy = follow(&removal, &copy)?;
    steps.add(removal);
    if shape.is_pushed_down
        && let Some(site) = unreached_use(&steps, &old, &copy, &shape)?
    {
        return Err(refuse(Obstacle::at(site, "this object need not be of the subclass")));
    }
    Ok(steps.finish())
}

/// The sites of the copy that stand for these in the original, which calls itself.
fn in_copy<'s>(
    before: &Planner,
    symbol: &Definition,
    after: &Planner,
    copy: &Definition,
    sites: impl Iterator<Item = &'s Site>,
) -> Result<Vec<Site>> {
    let words = |planner: &Planner, definition: &Definition| -> Result<Vec<Span>> {
        let path = &definition.span.path;
        let all = words_in(planner.snapshot, &**planner.languages.require(path)?, symbol.name(), path)?;
        Ok(all.into_iter().filter(|word| definition.extent.contains(word)).collect())
    };
    let (olds, news) = (words(before, symbol)?, words(after, copy)?);
    let image = |site: &Site| {
        Some(Site { span: news.get(olds.iter().position(|old| *old == site.span)?)?.clone(), ..site.clone() })
    };
    Ok(sites.filter_map(image).collect())
}

/// The plan that makes the uses at `sites` use the copy.
fn redirect(
    planner: &Planner,
    old: &Original,
    shape: &MemberShape,
    copy: &Definition,
    sites: Vec<Site>,
) -> Result<Plan> {
    let (mut steps, function) = (Sequence::new(planner), &shape.function);
    if !function.takes_object() && shape.holder.is_none() {
        replace::respell(&mut steps, NewCode::naming(planner, copy)?, sites)?;
        let plan = steps.finish();
        return match plan.skipped.first() {
            Some(left) => Err(still_used(copy).note(left.site.clone(), "this names it where no other code can stand")),
            None => Ok(plan),
        };
    }
    let (calls, others) = calls_among(planner, sites)?;
    if let Some(other) = others.first() {
        return Err(still_used(copy).note(
            planner.snapshot.disk_place(&other.span),
            "this does not call it, so it has no arguments to reorder",
        ));
    }
    let Some(first) = calls.first() else { return Ok(Plan::default()) };
    let language = planner.languages.require(&copy.span.path)?;
    let phrasing = language.inlining()?.phrasing(planner.snapshot, &copy.span.path)?;
    let mut header = old.header(planner, &first.span)?.unwrap_or_default();
    let (called, arguments) = shape.forwarding_call(&mut header, phrasing.all_further());
    let called =
        called.map_or_else(|| copy.names.join(phrasing.path_separator()), |object| format!("{object}.{}", copy.name()));
    let root =
        language.definitions(planner.snapshot, &copy.span.path)?.into_iter().find(|it| it.names == copy.names[..1]);
    let mut homes = replace::homes_beside(planner, old)?;
    homes.extend(root.map(|root| (root.name().to_owned(), root.span)));
    let body = StandInBody::Expression(format!("{called}({})", arguments.join(", ")));
    replace::expand_calls(&mut steps, old, &Expression { header, body, homes }, calls)?;
    Ok(steps.finish())
}

/// A use that is not certain to reach the method in the subclass that now has it.
fn unreached_use(steps: &Sequence, old: &Original, copy: &Span, shape: &MemberShape) -> Result<Option<Span>> {
    let planner = steps.planner();
    let census = planner.census_of(vec![definition_at(&planner, copy)?])?;
    for site in &old.sites {
        let now = steps.follow(&site.span)?;
        let is_in_base = shape.owner.as_ref().is_some_and(|owner| owner.extent.contains(&site.span));
        if is_in_base
            || !census
                .sites
                .iter()
                .any(|it| it.span == now && matches!(it.class, SiteClass::Resolved | SiteClass::Chosen))
        {
            return Ok(Some(site.span.clone()));
        }
    }
    Ok(None)
}

fn still_used(symbol: &Definition) -> Error {
    Error::refused("not-movable", format!("`{}` cannot be moved", symbol.name()), "change that place first")
}

fn refusal(planner: &Planner, symbol: &Definition, obstacle: Obstacle) -> Error {
    let hint = "change that first, or make the move by hand and check it with `regraft patch`";
    let error = Error::refused("not-movable", format!("`{}` cannot be moved there", symbol.name()), hint);
    error.note(planner.snapshot.disk_place(obstacle.place.as_ref().unwrap_or(&symbol.span)), obstacle.reason)
}
