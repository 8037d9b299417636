//! Putting questions to rust-analyzer, one view at a time.

use std::collections::{BTreeMap, HashMap};

use cargo_metadata::TargetKind;
use ra_ap_syntax::SyntaxKind;
use regraft_lsp::{Location, Snippet};
use regraft_plan::{RelPath, Result, Span};

use super::{
    Occurrence, Setting, Shape,
    stand_in::StandIns,
    view::{ResolverView, ViewSplices},
};
use crate::{
    semantic::{Analysis, Analyzer, Answer, RustTarget, is_rust},
    syntax::{Atom, Cfg, World, unraw, words},
};

/// A macro can repeat one word without end; this many of its copies show what it means.
const MOST_COPIES: usize = 24;

pub(super) struct Asker<'a> {
    pub analysis: &'a Analysis,
    pub analyzer: &'a mut Analyzer,
}

impl<'a> Asker<'a> {
    pub fn answer(&mut self, questions: &[&Occurrence]) -> Result<Vec<Answer>> {
        let mut answers: Vec<Answer> = questions.iter().map(|question| by_syntax(question)).collect();
        let worlds = self.by_world(questions, &Cfg::ALWAYS)?;
        for (world, members) in &worlds {
            self.round(world, members, questions, &mut answers, StandIns::exact)?;
        }
        self.expand(&Cfg::ALWAYS, questions, &mut answers)?;
        for (world, mut members) in worlds {
            members.retain(|&index| answers[index].is_empty());
            self.round(&world, &members, questions, &mut answers, StandIns::approximate)?;
            members.into_iter().for_each(|index| answers[index].presumed = true);
        }
        Ok(answers)
    }

    pub fn answer_if(&mut self, condition: &Cfg, questions: &[&Occurrence]) -> Result<Vec<Answer>> {
        let mut answers = vec![Answer::default(); questions.len()];
        let usual = self.by_world(questions, &Cfg::ALWAYS)?;
        for (world, mut members) in self.by_world(questions, condition)? {
            let is_new = |index: &usize| usual.get(&world).is_none_or(|same| same.binary_search(index).is_err());
            members.retain(is_new);
            self.round(&world, &members, questions, &mut answers, StandIns::exact)?;
        }
        self.expand(condition, questions, &mut answers)?;
        Ok(answers)
    }

    /// The settings to change so that code of this file under `guard` is compiled.
    pub fn world(&self, path: &RelPath, guard: &Cfg) -> Result<Option<World>> {
        let Some(package) = self.analysis.package_of(path)?.filter(|_| *guard != Cfg::ALWAYS) else {
            return Ok(Some(World::new()));
        };
        let script = package.crates.iter().find(|krate| krate.kind == TargetKind::CustomBuild);
        let script = script.map(|krate| self.analysis.snapshot.try_text(&krate.root)).transpose()?.flatten();
        let (enabled, host) = (self.analyzer.enabled(&package.name), self.analysis.host()?);
        Ok(guard.world(&|atom: &Atom| match atom.feature() {
            Some(name) => enabled.map(|enabled| enabled.contains(name)),
            None if host.settings.contains(atom) => Some(true),
            None => script.as_ref().is_none_or(|script| words(script, &atom.key).next().is_none()).then_some(false),
        }))
    }

    /// Writes the settings of `world` into the project's `cfg` attributes.
    pub fn masks(&self, world: &World) -> Result<ViewSplices> {
        let mut splices = ViewSplices::default();
        if world.is_empty() {
            return Ok(splices);
        }
        let excluded = |atom: &Atom| world.iter().any(|(other, on)| *on && other.excludes(atom)).then_some(false);
        for path in self.analysis.snapshot.containing_any(&["cfg"], is_rust)? {
            for (range, atom) in self.analysis.source(&path)?.atoms() {
                if let Some(on) = world.get(atom).copied().or_else(|| excluded(atom)) {
                    splices.replace(&Span::new(&path, range.clone()), Snippet::of(if on { "all()" } else { "any()" }));
                }
            }
        }
        Ok(splices)
    }

    pub fn show(&mut self, splices: ViewSplices) -> Result<ResolverView> {
        let view = splices.render(&self.analysis.snapshot)?;
        self.analyzer.server.sync(&self.analysis.snapshot)?;
        view.texts().try_for_each(|(path, text)| self.analyzer.server.show(path, text))?;
        Ok(view)
    }

    /// Asks the questions at `members` wherever `view` has their words.
    pub fn locate(
        &mut self,
        view: &ResolverView,
        members: &[usize],
        questions: &[&Occurrence],
        answers: &mut [Answer],
    ) -> Result<()> {
        let mut batches = BTreeMap::<&str, (Vec<usize>, Vec<Span>)>::new();
        for &index in members {
            let places = view.forward(&questions[index].span).into_iter().filter(|place| is_rust(&place.path));
            for place in places.take(MOST_COPIES) {
                let (indices, spans) = batches.entry(method(view, &place, questions[index])).or_default();
                indices.push(index);
                spans.push(place);
            }
        }
        for (method, (indices, spans)) in batches {
            for (index, locations) in indices.into_iter().zip(self.analyzer.server.locate(method, &spans)?) {
                answers[index].add(self.read(view, questions[index], locations)?);
            }
        }
        Ok(())
    }

    pub fn by_world(&self, questions: &[&Occurrence], condition: &Cfg) -> Result<BTreeMap<World, Vec<usize>>> {
        let (mut groups, mut solved) = (BTreeMap::<World, Vec<usize>>::new(), HashMap::new());
        for (index, question) in questions.iter().enumerate() {
            let key = (&question.anchor.path, self.analysis.guard(&question.anchor)?.and(condition.clone()));
            if !solved.contains_key(&key) {
                solved.insert(key.clone(), self.world(key.0, &key.1)?);
            }
            if let Some(Some(world)) = solved.get(&key) {
                groups.entry(world.clone()).or_default().push(index);
            }
        }
        Ok(groups)
    }

    fn round(
        &mut self,
        world: &World,
        members: &[usize],
        questions: &[&Occurrence],
        answers: &mut [Answer],
        prepare: fn(&mut StandIns<'a>, &Occurrence) -> Result<bool>,
    ) -> Result<()> {
        if members.is_empty() {
            return Ok(());
        }
        let (mut stand_ins, mut ready) = (StandIns::new(self.analysis, self.masks(world)?), Vec::new());
        for &index in members {
            ready.extend(prepare(&mut stand_ins, questions[index])?.then_some(index));
        }
        if ready.is_empty() {
            return Ok(());
        }
        tracing::debug!("asking about {} words with {world:?}", ready.len());
        let view = self.show(stand_ins.finish()?)?;
        self.locate(&view, &ready, questions, answers)
    }

    fn read(&self, view: &ResolverView, question: &Occurrence, locations: Vec<Location>) -> Result<Answer> {
        let word = self.analysis.word(&question.span)?;
        let mut targets = Vec::new();
        for location in locations {
            targets.extend(self.target(view, location)?);
        }
        // What a macro defines comes with the place of the macro's call too.
        let spells_word = |span: &Span| self.analysis.word(span).is_ok_and(|it| it == word);
        let is_named = |target: &RustTarget| matches!(target, RustTarget::Project(span) if spells_word(span));
        if targets.iter().any(is_named) {
            targets.retain(|target| is_named(target) || matches!(target, RustTarget::Outside { .. }));
        }
        let field = match (question.shape, targets.last()) {
            (Shape::Shorthand { certain, .. }, last) => {
                let is_field = last.map_or(Ok(false), |last| self.is_field(last, targets.len() > 1))?;
                if is_field { targets.pop().map(|field| vec![field]) } else { certain.then(Vec::new) }
            }
            _ => None,
        };
        Ok(Answer { targets, field, presumed: false })
    }

    /// Shorthand is answered with the value's definitions and then the field.
    fn is_field(&self, target: &RustTarget, follows_value: bool) -> Result<bool> {
        let RustTarget::Project(span) = target else { return Ok(follows_value) };
        let token = self.analysis.source(&span.path)?.opened_token_at(span.start);
        Ok(match token.and_then(|token| token.parent_ancestors().nth(1)).map(|owner| owner.kind()) {
            Some(SyntaxKind::RECORD_FIELD) => true,
            Some(SyntaxKind::IDENT_PAT) => false,
            _ => follows_value,
        })
    }

    pub fn target(&self, view: &ResolverView, location: Location) -> Result<Option<RustTarget>> {
        let snapshot = &self.analysis.snapshot;
        let span = match location {
            Location::Project(span) if snapshot.lists(&span.path) => span,
            Location::Project(span) => {
                return Ok(Some(RustTarget::Outside {
                    path: span.path.under(snapshot.root()),
                    line: snapshot.place(&span).line,
                }));
            }
            Location::Outside { path, line } => return Ok(Some(RustTarget::Outside { path, line })),
        };
        let plain = snapshot.text(&span.path)?;
        let word = unraw(view.text(&span.path).unwrap_or(&plain).get(span.range()).unwrap_or_default());
        if span.start == 0 && (word.is_empty() || !word.chars().all(unicode_ident::is_xid_continue)) {
            let declaration =
                self.analysis.modules()?.of_file(&span.path).find_map(|module| module.declaration.clone());
            return Ok(Some(RustTarget::Project(declaration.unwrap_or(Span::new(&span.path, 0..0)))));
        }
        Ok(view.backward(&Span::new(&span.path, span.end - word.len()..span.end)).map(RustTarget::Project))
    }
}

fn by_syntax(question: &Occurrence) -> Answer {
    match &question.setting {
        Setting::FieldCapture(field) => {
            Answer { targets: vec![RustTarget::Project(field.clone())], ..Answer::default() }
        }
        _ => Answer::default(),
    }
}

/// `declaration` leads to a trait's own item and to a `mod` item, but works on identifiers only, and leaves out the
/// value of shorthand.
fn method(view: &ResolverView, place: &Span, question: &Occurrence) -> &'static str {
    let line = view.text(&place.path).and_then(|text| text[..place.start].rsplit('\n').next());
    match question.shape {
        Shape::Lifetime | Shape::Capture | Shape::Shorthand { .. } => "textDocument/definition",
        _ if line.is_some_and(|line| line.starts_with("//")) => "textDocument/definition",
        _ => "textDocument/declaration",
    }
}
