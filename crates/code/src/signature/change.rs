//! The `change-signature` operation.

use std::collections::BTreeMap;

use regraft_plan::{Basis, Draft, Error, Plan, Result, Span};

use super::{
    Call, ChangeSignature, Form, Gaps, Passing, Receiver, Signature, Slot, Usage,
    aliases::{self, refuse_implicit},
    calls::{Convention, Obstacle},
    docs, effects,
    lists::{self, Piece, Rewrite},
    parameters::{Shape, named, token},
};
use crate::{Definition, Kind, Language, Planner, Referent, relocate::leftovers};

impl ChangeSignature {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        if self.add.is_none() && (self.value.is_some() || self.remove.is_none() && self.order.is_empty()) {
            return Err(Error::invalid(
                "usage",
                "the change must add, remove or reorder parameters",
                "give `add` (with `value`), `remove` or `order`",
            ));
        }
        let symbol = self.callable(planner)?;
        let mut draft = Draft::new(planner.snapshot, format!("Change the signature of {}", symbol.qualified_name()));
        let language = &**planner.languages.require(&symbol.span.path)?;
        refuse_implicit(planner, &symbol)?;
        let mut family =
            Family { planner, language, definitions: Vec::new(), calls: Vec::new(), bases: BTreeMap::new() };
        family.gather(symbol.clone(), &mut draft)?;

        let target = family.target(&symbol)?;
        let added = |signature: &Signature| {
            let bad = |text: &String| {
                Error::invalid(
                    "bad-parameter",
                    format!("`{text}` is not one plain parameter in {}", language.name()),
                    "write it as a definition would",
                )
            };
            self.add
                .as_ref()
                .map(|text| language.new_parameter(text.trim(), signature).ok_or_else(|| bad(text)))
                .transpose()
        };
        let shape = Shape::new(self, target, &family.definitions, added(target)?, language.gaps())?;
        if let Some(added) =
            shape.added.as_ref().filter(|added| !added.optional && self.value.is_none() && !family.calls.is_empty())
        {
            return Err(Error::invalid(
                "value-needed",
                format!("`{}` has no default, so existing calls need a value", added.name),
                "give one with --value",
            ));
        }

        let rewrites = family.rewrite_calls(&shape, target, self.value.as_deref(), &mut draft);
        let dropped = rewrites.as_deref().map(dropped_entries).unwrap_or_default();
        // A parameter that is still used is the first thing to say, even if a call is in the way too.
        family
            .definitions
            .iter()
            .try_for_each(|signature| family.check_body(&shape, signature, &dropped, &mut draft))?;
        let mut rewrites = rewrites?;
        for signature in &family.definitions {
            let mut rewrite =
                shape.rewrite(planner.snapshot, signature, added(signature)?, family.basis(&signature.name))?;
            if let (Gaps::Filler(filler), Some(added), Some(_)) = (language.gaps(), added(signature)?, &self.value) {
                let unused = |name: &str| language.new_parameter(&format!("{name} = {filler}"), signature);
                rewrite.pieces.extend(shape.padding(signature, added, unused));
            }
            // The list of a bare parameter is written anew as one piece.
            let bare = [Piece::kept(0), Piece::New(String::new())];
            let pieces = if signature.form == Form::Bare && shape.removed().is_none() {
                &bare[..1 + usize::from(shape.added.is_some())]
            } else {
                &rewrite.pieces
            };
            let is_added = pieces.iter().any(|piece| matches!(piece, Piece::New(_)));
            docs::follow(
                signature,
                pieces,
                shape.added.as_ref().filter(|_| is_added).map(|added| added.name.as_str()),
                &mut draft,
            )?;
            rewrites.push(rewrite);
        }
        let dropped = dropped_entries(&rewrites);
        let mut gone: BTreeMap<_, Vec<_>> = BTreeMap::new();
        dropped.iter().for_each(|entry| gone.entry(&entry.path).or_default().push(entry.range()));
        lists::write(rewrites, &mut draft)?;
        leftovers::remove_spent_imports(planner, draft.finish()?, &gone)
    }

    /// The target, or for a constructor its class, since that is what calls name.
    fn callable(&self, planner: &Planner) -> Result<Definition> {
        let owner = |constructor: &str| {
            self.target
                .strip_suffix(constructor)
                .map(|class| class.trim_end_matches(['.', ':']))
                .filter(|class| class.len() + constructor.len() < self.target.len())
        };
        let class = planner.languages.iter().find_map(|language| owner(language.constructor()?));
        let symbol = planner.definition(class.unwrap_or(&self.target))?;
        let language = planner.languages.require(&symbol.span.path)?;
        if language.constructor() != Some(symbol.name()) {
            return Ok(symbol);
        }
        let holds = |class: &Definition| class.kind == Kind::Class && class.extent.contains(&symbol.span);
        Ok(language.definitions(planner.snapshot, &symbol.span.path)?.into_iter().rfind(holds).unwrap_or(symbol))
    }
}

struct Family<'a> {
    planner: &'a Planner<'a>,
    language: &'a dyn Language,
    definitions: Vec<Signature>,
    calls: Vec<Call>,
    bases: BTreeMap<Span, (Basis, Option<String>)>,
}

impl Family<'_> {
    fn gather(&mut self, symbol: Definition, draft: &mut Draft) -> Result<()> {
        let (mut waiting, mut seen) = (vec![symbol], Vec::new());
        while let Some(symbol) = waiting.pop() {
            if seen.contains(&symbol.span) {
                continue;
            }
            seen.push(symbol.span.clone());
            for census in aliases::censuses(self.planner, symbol)? {
                census.require_inside("given another signature")?;
                census.account(draft);
                self.bases
                    .extend(census.sites.iter().filter_map(|site| Some((site.span.clone(), site.class.basis()?))));
                let mut usages = self.language.unspelled_usages(self.planner.snapshot, &census)?;
                for sites in aliases::by_file(&census) {
                    usages.extend(self.language.usages(self.planner.snapshot, &sites[0].span.path, &sites)?);
                }
                for usage in usages {
                    match usage {
                        Usage::Definition(signature)
                            if self
                                .definitions
                                .iter()
                                .any(|known| (&known.name, &known.inside) == (&signature.name, &signature.inside)) => {}
                        Usage::Definition(signature) => self.definitions.push(signature),
                        Usage::Call(call) if self.calls.iter().any(|known| known.site == call.site) => {}
                        Usage::Call(call) => self.calls.push(call),
                        Usage::Heir(class) => waiting.push(class),
                        Usage::Value(site) => self.ask(
                            &site,
                            "passed as a value",
                            "what gets it may call it with the old arguments",
                            draft,
                        ),
                        Usage::Unreadable(site) => {
                            self.ask(&site, "a list that cannot be read", "change it by hand afterwards", draft)
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn basis(&self, site: &Span) -> (Basis, Option<String>) {
        self.bases.get(site).cloned().unwrap_or((Basis::Resolved, None))
    }

    /// A site that cannot be rewritten. Whichever way the user decides it, it stays as it is.
    fn ask(&self, site: &Span, cause: &str, reason: &str, draft: &mut Draft) {
        let place = self.planner.snapshot.disk_place(site);
        match self.planner.decisions.choice(&place) {
            None => draft.undecided(site, cause, reason),
            Some(true) => {
                draft.warn(format!("{place} is included but cannot be rewritten, so it stays as it is: {cause}"))
            }
            Some(false) => {}
        }
    }

    /// The definition whose parameters the user's names refer to: of the target's overloads, the fullest.
    fn target(&self, symbol: &Definition) -> Result<&Signature> {
        let own = self.language.definitions(self.planner.snapshot, &symbol.span.path)?;
        let is_own = |signature: &&Signature| {
            own.iter().chain([symbol]).any(|twin| twin.names == symbol.names && twin.extent.contains(&signature.name))
        };
        self.definitions.iter().filter(is_own).max_by_key(|signature| named(signature).count()).ok_or_else(|| {
            let message = format!("{} has no list of parameters of its own", symbol.target());
            Error::invalid(
                "not-a-function",
                message,
                "name a function, a method, or a class that defines its constructor",
            )
        })
    }

    fn rewrite_calls(
        &self,
        shape: &Shape,
        target: &Signature,
        value: Option<&str>,
        draft: &mut Draft,
    ) -> Result<Vec<Rewrite>> {
        let snapshot = self.planner.snapshot;
        let removed = |signature: &'_ Signature| shape.counterpart(signature, shape.removed()?);
        let convention = Convention {
            shape,
            gaps: self.language.gaps(),
            has_instance: target.parameters.iter().any(|parameter| parameter.slot == Slot::Instance),
            value,
            removed_names: self
                .definitions
                .iter()
                .filter_map(|signature| Some(signature.parameters[removed(signature)?].name.as_str()))
                .collect(),
        };
        let mut rewrites = Vec::new();
        for call in self.calls.iter().filter(|call| !self.is_forwarding(shape, call)) {
            let place = snapshot.disk_place(&call.site);
            if let Some(added) =
                shape.added.as_ref().filter(|added| !convention.removed_names.contains(&added.name.as_str()))
                && call.arguments.iter().any(|argument| argument.passing == Passing::Keyword(added.name.clone()))
            {
                let message =
                    format!("the call at {place} already passes `{}`, which the new parameter would take", added.name);
                return Err(Error::refused("name-conflict", message, "choose another name"));
            }
            match convention.rewrite(call) {
                Ok(pieces) => {
                    match effects::check(snapshot, self.language, call, &pieces) {
                        Err(error)
                            if error.code == "side-effects"
                                && self.planner.decisions.choice_at(&place) == Some(true) =>
                        {
                            draft.warn(format!("{error}, and is included"))
                        }
                        checked => checked?,
                    }
                    let entries = call.arguments.iter().map(|argument| argument.range.clone()).collect();
                    rewrites.push(Rewrite {
                        path: call.site.path.clone(),
                        inside: call.inside.clone(),
                        entries,
                        pieces,
                        basis: self.basis(&call.site),
                    });
                }
                Err(Obstacle::Spread) => {
                    self.ask(&call.site, "arguments that are spread", "it is unknown which parameters they fill", draft)
                }
                Err(Obstacle::Unreachable(why)) => {
                    let hint = format!("pass that parameter there first, or leave the call with --exclude {place}");
                    return Err(Error::refused(
                        "signature-conflict",
                        format!("the call at {place} cannot be rewritten: {why}"),
                        hint,
                    ));
                }
            }
        }
        Ok(rewrites)
    }

    /// Whether `call` only hands on what an override such as `f(self, *args)` was given.
    fn is_forwarding(&self, shape: &Shape, call: &Call) -> bool {
        let holds = |signature: &Signature| {
            token(signature, &signature.extent).contains(&call.site) && shape.is_forwarded_by(signature)
        };
        let receiver = usize::from(call.receiver != Receiver::Implied);
        call.arguments.iter().position(|argument| argument.passing == Passing::Spread).is_some_and(|at| at <= receiver)
            && self.definitions.iter().any(holds)
    }

    fn check_body(&self, shape: &Shape, signature: &Signature, dropped: &[Span], draft: &mut Draft) -> Result<()> {
        let (snapshot, text) = (self.planner.snapshot, self.planner.snapshot.text(&signature.name.path)?);
        let place = |range| snapshot.disk_place(&token(signature, range));
        let removed =
            shape.removed().and_then(|index| shape.counterpart(signature, index)).map(|at| &signature.parameters[at]);
        if let Some(parameter) = removed {
            let refuse = |range| {
                let message = format!("`{}` cannot be removed, since it is still used", parameter.name);
                Err(Error::refused("still-used", message, "remove its uses first").note(place(range), "used here"))
            };
            if parameter.slot == Slot::Field {
                return refuse(&parameter.range);
            }
            for bound in &parameter.binds {
                let is_dropped = |name| dropped.iter().any(|argument| argument.contains(&token(signature, name)));
                let alike = signature
                    .names
                    .iter()
                    .filter(|name| *name != bound && text[(*name).clone()] == text[bound.clone()] && !is_dropped(name));
                let ranges: Vec<_> = std::iter::once(bound).chain(alike).collect();
                let spans: Vec<Span> = ranges.iter().map(|range| token(signature, range)).collect();
                let meanings = if spans.len() > 1 && self.language.owns(&signature.name.path) {
                    self.language.resolve(snapshot, &spans)?
                } else {
                    Vec::new()
                };
                let is_another = |at: usize| matches!((meanings.first(), meanings.get(at)), (Some(Referent::Project(own)), Some(Referent::Project(other))) if own != other);
                if let Some(at) = (1..ranges.len()).find(|at| !is_another(*at)) {
                    return refuse(ranges[at]);
                }
            }
        }
        let is_freed =
            |name: &&std::ops::Range<usize>| removed.is_some_and(|parameter| parameter.range.contains(&name.start));
        let taken = shape.added.as_ref().and_then(|added| {
            signature.names.iter().filter(|name| !is_freed(name)).find(|name| text[(*name).clone()] == added.name)
        });
        if let Some(name) = taken {
            let message = format!("a parameter `{}` would change what that name refers to", &text[name.clone()]);
            return Err(Error::refused("name-conflict", message, "choose another name")
                .note(place(name), "the function already has it here"));
        }
        if let Some(range) =
            signature.reflects.as_ref().filter(|_| !shape.only_appends() || self.language.gaps() != Gaps::Keyword)
        {
            self.ask(&token(signature, range), "reads all its arguments at once", "it will see them changed", draft);
        }
        if let Some(range) = &signature.wrapper {
            draft.warn(format!("the decorator at {} may call the function with arguments of its own", place(range)));
        }
        Ok(())
    }
}

fn dropped_entries(rewrites: &[Rewrite]) -> Vec<Span> {
    let dropped = |rewrite: &Rewrite| {
        let is_kept =
            |index: usize| rewrite.pieces.iter().any(|piece| matches!(piece, Piece::Old(kept, ..) if *kept == index));
        let gone = rewrite.entries.iter().enumerate().filter(|(index, _)| !is_kept(*index));
        gone.map(|(_, entry)| Span::new(&rewrite.path, entry.clone())).collect::<Vec<_>>()
    };
    rewrites.iter().flat_map(dropped).collect()
}
