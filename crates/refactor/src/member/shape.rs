//! What a function is in its new place: whether it has an object there, and what becomes of the one that it had.

use std::{ops::Range, sync::Arc};

use regraft_model::{
    Definition, Kind,
    effects::Arrival,
    inline::{Callee, Formal, ParameterUse},
    members::{Lodging, MemberForm},
    replace::FunctionHeader,
    signature::Slot,
    transform::{Obstacle, Outcome, require},
    unless_refused,
};
use regraft_plan::{Result, Span, Text};

use crate::{
    Planner,
    inline::InlinedFunction,
    replace::{passed_on, receiver_word},
    sequence::definition_at,
};

pub(super) struct MemberShape {
    pub function: Callee,
    /// The text of its file.
    pub source: Arc<Text>,
    /// The class that it leaves.
    pub owner: Option<Definition>,
    pub lodging: Lodging,
    pub form: MemberForm,
    pub holder: Option<ObjectHolder>,
    pub is_pushed_down: bool,
}

/// What holds the object that the function will be a method of.
pub(super) enum ObjectHolder {
    /// By its index.
    Parameter(usize),
    /// A field of the old object, with each expression that reads it.
    Field { name: String, reads: Vec<Range<usize>> },
}

impl MemberShape {
    pub fn decide(planner: &Planner, symbol: &Definition, mut lodging: Lodging) -> Result<Outcome<Self>> {
        let (snapshot, path) = (planner.snapshot, &symbol.span.path);
        let language = planner.languages.require(path)?;
        let (members, source) = (language.moving_members()?, snapshot.text(path)?);
        let is_function = symbol.kind == Kind::Method || symbol.kind == Kind::Function && symbol.names.len() == 1;
        unless_refused!(require(is_function, "only methods and functions at the top level move between classes"));
        unless_refused!(language.inlining()?.callee(snapshot, &symbol.span)?);
        let function = InlinedFunction::function(symbol.span.clone()).read(planner)?;
        let outer = &symbol.names[..symbol.names.len() - 1];
        let owner =
            if outer.is_empty() { None } else { planner.definition(&format!("{path}::{}", outer.join("."))).ok() };
        if members.has_open_types() && lodging.class.is_none() && lodging.path != *path {
            lodging.class = owner.as_ref().map(|owner| owner.span.clone());
        }
        let class = lodging.class.as_ref().map(|name| definition_at(planner, name)).transpose()?;
        let ancestors = |class: &Option<Definition>| {
            class.as_ref().map_or(Ok(Vec::new()), |it| members.ancestors(snapshot, &it.span))
        };
        let (above_owner, above_class) = (ancestors(&owner)?, ancestors(&class)?);
        let is_among =
            |class: &Option<Definition>, all: &[Span]| class.as_ref().is_some_and(|it| all.contains(&it.span));
        let is_same = class.is_some() && class == owner;
        let is_pushed_down = is_among(&owner, &above_class);
        let is_related = is_same || is_pushed_down || is_among(&class, &above_owner);
        unless_refused!(require(!is_same || lodging.path != *path, "it is there already"));

        let mut rivals: Vec<Span> = above_owner.into_iter().chain(above_class).chain(lodging.class.clone()).collect();
        if let Some(class) = &lodging.class {
            rivals.extend(members.fellow_bases(snapshot, class)?);
        }
        rivals.retain(|rival| owner.as_ref().is_none_or(|owner| owner.span != *rival));
        if let Some(rival) = namesake(planner, symbol, &rivals, &lodging)? {
            return Ok(Err(Obstacle::at(rival, "this has the same name, and one would hide the other")));
        }
        if let Some(bound) = &function.class_bound {
            return Ok(Err(Obstacle::at(bound.clone(), "this works only in the class that it is in")));
        }
        let mut shape =
            Self { function, source, owner, lodging, form: MemberForm::Unchanged, holder: None, is_pushed_down };
        if is_related {
            return Ok(Ok(shape));
        }
        let class_use = shape.function.receiver().filter(|it| it.slot == Slot::Implied).and_then(|it| it.uses.first());
        if let Some(at) = class_use {
            return Ok(Err(Obstacle::at(
                shape.function.span(&at.token.range),
                "this is the class that it is called on",
            )));
        }
        if let Some(class) = &class {
            shape.holder = shape.parameter_of(class).map(ObjectHolder::Parameter).or(shape.field_of(planner, class)?);
        }
        shape.form = match (&class, &shape.holder) {
            (None, _) => MemberForm::Function,
            (Some(_), None) => MemberForm::Static,
            (Some(_), Some(_)) => MemberForm::Method,
        };
        let has_pattern =
            shape.function.parameters.iter().any(|it| it.pattern.is_some()) && shape.leading_count().is_none();
        Ok(require(!has_pattern, "a parameter that is a pattern cannot be passed on").map(|()| shape))
    }

    /// A parameter that is declared as the class, or that has its name and is used as an object on every way.
    fn parameter_of(&self, class: &Definition) -> Option<usize> {
        let is_object = |formal: &Formal| {
            let is_certain = |at: &ParameterUse| {
                at.approach.arrival == Arrival::Once && self.source[at.token.range.end..].starts_with('.')
            };
            self.function.takes_object()
                && is_named_after(&formal.name, class)
                && formal.uses.first().is_some_and(is_certain)
        };
        self.function.parameters.iter().position(|formal| {
            let is_required =
                formal.slot.is_named() && formal.default.is_none() && !formal.is_assigned && formal.pattern.is_none();
            is_required
                && formal.annotation.clone().map_or_else(|| is_object(formal), |it| is_type(&self.source[it], class))
        })
    }

    /// A field of the old object that the method reads, and that is declared as the class or has its name.
    fn field_of(&self, planner: &Planner, class: &Definition) -> Result<Option<ObjectHolder>> {
        let (Some(owner), Some(receiver)) = (&self.owner, self.function.receiver()) else { return Ok(None) };
        let all = planner.languages.require(&owner.span.path)?.definitions(planner.snapshot, &owner.span.path)?;
        let text = planner.snapshot.text(&owner.span.path)?;
        for field in all.iter().filter(|it| it.kind == Kind::Field && it.names[..it.names.len() - 1] == owner.names) {
            let declared = text[field.span.end..field.extent.end.max(field.span.end)].strip_prefix(':');
            let declared = declared.map(|it| it.split(['=', ';', ',']).next().unwrap_or_default());
            let member = format!(".{}", field.name());
            let is_read = |at: &&Range<usize>| {
                self.source[at.end..]
                    .strip_prefix(&member)
                    .is_some_and(|rest| !rest.starts_with(unicode_ident::is_xid_continue))
            };
            let reads: Vec<Range<usize>> = receiver
                .uses
                .iter()
                .map(|at| &at.token.range)
                .filter(is_read)
                .map(|at| at.start..at.end + member.len())
                .collect();
            // A field that is tested or assigned may hold no object.
            let is_object = !reads.is_empty() && reads.iter().all(|read| self.source[read.end..].starts_with('.'));
            if is_object && declared.map_or_else(|| is_named_after(field.name(), class), |it| is_type(it, class)) {
                return Ok(Some(ObjectHolder::Field { name: field.name().into(), reads }));
            }
        }
        Ok(None)
    }

    /// The uses of the old object that are left once a field of it has become the new one.
    pub fn former_uses(&self) -> Vec<&ParameterUse> {
        let is_left = |at: &&ParameterUse| match &self.holder {
            Some(ObjectHolder::Field { reads, .. }) => reads.iter().all(|read| read.start != at.token.range.start),
            _ => true,
        };
        self.function.receiver().into_iter().flat_map(|it| &it.uses).filter(is_left).collect()
    }

    /// How many parameters come before those that every call can pass on as they are.
    fn leading_count(&self) -> Option<usize> {
        let objects = usize::from(self.function.receiver().is_some());
        match &self.holder {
            Some(ObjectHolder::Parameter(index)) => {
                (*index == objects && self.function.parameters[*index].slot.has_position()).then_some(index + 1)
            }
            _ => Some(objects),
        }
    }

    /// The object and the arguments of the call of the copy that stands for a call of the original. Where the language
    /// can take `all_further` arguments at once, `header` is made to, so that calls keep their keywords and defaults.
    pub fn forwarding_call(
        &self,
        header: &mut FunctionHeader,
        all_further: Option<&str>,
    ) -> (Option<String>, Vec<String>) {
        let (parameters, source) = (&self.function.parameters, self.source.as_str());
        let own = self.function.receiver().map(|it| receiver_word(source, it)).unwrap_or_default();
        let object = self.holder.as_ref().map(|holder| match holder {
            ObjectHolder::Parameter(index) => parameters[*index].name.clone(),
            ObjectHolder::Field { name, .. } => format!("{own}.{name}"),
        });
        let mut arguments = Vec::from_iter((!self.former_uses().is_empty()).then(|| own.to_owned()));
        match all_further.zip(self.leading_count()) {
            Some((further, count)) => {
                let leading =
                    parameters[..count].iter().map(|it| &source[it.range.clone()]).filter(|it| !it.is_empty());
                header.parameters = leading.chain([further]).collect::<Vec<_>>().join(", ");
                arguments.push(further.into());
            }
            None => {
                let is_passed = |(index, it): &(usize, &Formal)| {
                    !matches!(it.slot, Slot::Instance | Slot::Implied)
                        && !matches!(self.holder, Some(ObjectHolder::Parameter(at)) if at == *index)
                };
                arguments.extend(parameters.iter().enumerate().filter(is_passed).map(|(_, it)| passed_on(source, it)));
            }
        }
        (object, arguments)
    }
}

/// A definition with the name of `symbol` in one of `classes`, or at the top of the file that it moves to.
fn namesake(planner: &Planner, symbol: &Definition, classes: &[Span], to: &Lodging) -> Result<Option<Span>> {
    let mut places = vec![(&to.path, Vec::new()); usize::from(to.class.is_none())];
    for class in classes {
        places.push((&class.path, definition_at(planner, class)?.names));
    }
    for (path, mut names) in places {
        names.push(symbol.name().into());
        let all = planner.languages.require(path)?.definitions(planner.snapshot, path)?;
        if let Some(found) = all.into_iter().find(|it| it.names == names && it.span != symbol.span) {
            return Ok(Some(found.span));
        }
    }
    Ok(None)
}

/// Whether the annotation is the class, or a reference to it.
fn is_type(annotation: &str, class: &Definition) -> bool {
    let written = annotation.trim().trim_start_matches('&').trim_start_matches("mut ").trim_matches(['"', '\'']);
    written.rsplit(['.', ':']).next() == Some(class.name()) && !written.contains(['[', '<', '|', ' '])
}

fn is_named_after(name: &str, class: &Definition) -> bool {
    name.replace('_', "").eq_ignore_ascii_case(class.name())
}
