//! A function, described so that its body can be written in the place of a call. All ranges are in its own file.

use std::ops::Range;

use regraft_plan::Span;

use crate::{effects::Region, placing::OuterName, signature::Slot, transform::Obstacle};

pub struct Callee {
    pub name: Span,
    /// The whole definition.
    pub extent: Span,
    pub manner: Manner,
    /// In order, with the receiver first if it has one.
    pub parameters: Vec<Formal>,
    /// Its declared type, unless that names a type parameter.
    pub result_type: Option<Range<usize>>,
    pub body: Body,
    pub locals: Vec<LocalName>,
    /// Those of the whole definition, with its defaults and annotations.
    pub outer_names: Vec<OuterName>,
    /// The strings in it that span lines, whose indentation is part of their value.
    pub verbatim: Vec<Range<usize>>,
    /// The keyword of each of its own `return`s.
    pub returns: Vec<Range<usize>>,
    /// Something in it that works only inside its class, as `super` and private names do.
    pub class_bound: Option<Span>,
    /// Why its body can stand in for no call at all: it is decorated, say, or reads `arguments`.
    pub obstacle: Option<Obstacle>,
    /// The user wrote it, to stand in for the calls of something else.
    pub is_stand_in: bool,
}

impl Callee {
    pub fn span(&self, range: &Range<usize>) -> Span {
        Span::new(&self.name.path, range.clone())
    }

    /// Whether it is a method of an object, and not of a class.
    pub fn takes_object(&self) -> bool {
        self.receiver().is_some_and(|receiver| receiver.slot == Slot::Instance)
    }

    pub fn receiver(&self) -> Option<&Formal> {
        self.parameters.first().filter(|first| matches!(first.slot, Slot::Instance | Slot::Implied))
    }
}

/// What it takes to run the body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Called,
    Awaited,
    /// A generator runs as a part of its caller under `yield from` or `yield*`.
    Delegated,
}

/// A parameter, with what the body does with it.
pub struct Formal {
    /// A name that a variable can have. For a receiver that is its class's, in lower case.
    pub name: String,
    pub slot: Slot,
    /// With its type and its default. It is empty for a `this` that the list does not spell.
    pub range: Range<usize>,
    /// Set where it is no plain name. The names that it binds are among the locals.
    pub pattern: Option<Range<usize>>,
    /// Its declared type, unless that names a type parameter.
    pub annotation: Option<Range<usize>>,
    pub default: Option<Range<usize>>,
    pub is_assigned: bool,
    pub uses: Vec<ParameterUse>,
}

pub struct ParameterUse {
    pub token: Renamable,
    /// What runs between the start of the body and this use.
    pub approach: Region,
    /// No other expression than a name can stand here.
    pub takes_only_name: bool,
    /// The whole argument, if this is `*rest` or `...rest` in a call.
    pub spread: Option<Range<usize>>,
}

/// One token of a variable's name.
#[derive(Clone)]
pub struct Renamable {
    pub range: Range<usize>,
    /// In a shorthand such as `{ total }`, where the key goes once the variable has another name.
    pub key_at: Option<usize>,
}

/// All the variables of one name that the body binds.
pub struct LocalName {
    pub name: String,
    pub tokens: Vec<Renamable>,
    /// It would be seen by the code around the call, and not only by an inner block or function of the body.
    pub is_outermost: bool,
    /// Not so for a function or a class, which knows its name.
    pub can_be_renamed: bool,
}

impl LocalName {
    /// Adds it to `all`, where it joins the one of its name.
    pub fn add_to(self, all: &mut Vec<Self>) {
        match all.iter_mut().find(|known| known.name == self.name) {
            Some(known) => {
                let is_new = |new: &Renamable| known.tokens.iter().all(|old| old.range != new.range);
                let new: Vec<Renamable> = self.tokens.into_iter().filter(is_new).collect();
                known.tokens.extend(new);
                known.is_outermost |= self.is_outermost;
                known.can_be_renamed &= self.can_be_renamed;
            }
            None => all.push(self),
        }
    }
}

/// A run of statements.
pub struct Body {
    /// The statements with the comments around them, without braces and without a docstring.
    pub range: Range<usize>,
    pub steps: Vec<BodyStep>,
}

pub struct BodyStep {
    pub range: Range<usize>,
    pub kind: StepKind,
}

/// A statement, as far as its `return`s go.
pub enum StepKind {
    /// It has none.
    Plain,
    /// It always raises.
    Raise,
    /// A `return`, or an expression that is the function's result without one. `variables` are there if the value is
    /// nothing but the function's own variables, and no closure holds them.
    Return { value: Option<Range<usize>>, variables: Vec<Unpacked> },
    /// An `if` with a `return` in it. Each arm has its test.
    Branch { arms: Vec<(Range<usize>, Body)>, otherwise: Option<Body> },
    /// A `try`, a `match` or the like with a `return` in it. It ends with the end of one of its arms, after which
    /// `closing` must stand where the arm no longer returns.
    Compound { arms: Vec<Body>, closing: &'static str },
    /// Any other statement with a `return` in it, such as a loop.
    Tangled,
}

/// One variable of a value or a pattern such as `total`, `(low, high)` or `{ low, high }`.
pub struct Unpacked {
    /// Its position or its key, and nothing for a lone variable.
    pub key: String,
    pub range: Range<usize>,
    /// It is declared so that it can be assigned again.
    pub is_mutable: bool,
}

impl Body {
    /// Whether running it may get to its end.
    pub fn falls_through(&self) -> bool {
        self.steps.iter().all(|step| match &step.kind {
            StepKind::Plain | StepKind::Tangled => true,
            StepKind::Raise | StepKind::Return { .. } => false,
            StepKind::Branch { arms, otherwise } => {
                arms.iter().any(|(_, arm)| arm.falls_through()) || otherwise.as_ref().is_none_or(Self::falls_through)
            }
            StepKind::Compound { arms, .. } => arms.iter().any(Self::falls_through),
        })
    }

    /// Whether it returns nowhere but in its last statement, which is then a `return` itself.
    pub fn is_straight(&self) -> bool {
        let (before, _) = self.split_result();
        before.iter().all(|step| matches!(step.kind, StepKind::Plain | StepKind::Raise))
    }

    /// The statements before its closing `return`, and that.
    pub fn split_result(&self) -> (&[BodyStep], Option<&BodyStep>) {
        match self.steps.split_last() {
            Some((last, before)) if matches!(last.kind, StepKind::Return { .. }) => (before, Some(last)),
            _ => (&self.steps, None),
        }
    }

    /// Its statements, and those in their arms.
    pub fn all_steps(&self) -> Vec<&BodyStep> {
        let mut found = Vec::new();
        for step in &self.steps {
            found.push(step);
            match &step.kind {
                StepKind::Branch { arms, otherwise } => {
                    found.extend(arms.iter().map(|(_, arm)| arm).chain(otherwise).flat_map(Self::all_steps));
                }
                StepKind::Compound { arms, .. } => found.extend(arms.iter().flat_map(Self::all_steps)),
                _ => {}
            }
        }
        found
    }
}

impl BodyStep {
    /// The value that it returns, if it is a `return` with one.
    pub fn value(&self) -> Option<&Range<usize>> {
        if let StepKind::Return { value, .. } = &self.kind { value.as_ref() } else { None }
    }
}
