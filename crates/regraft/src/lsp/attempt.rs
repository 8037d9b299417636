//! An intent, planned once on one view.

use std::collections::BTreeMap;

use regraft_engine::{Goal, Moment, Operation, Options, Reply};
use regraft_plan::{Error, Place, Plan, Result, Undecided};

use super::{
    edits::{EditAnchor, EditHandover},
    intent::Intent,
    view::EditorView,
    ways,
};

pub struct Attempt {
    pub view: EditorView,
    pub intent: Intent,
    pub operations: Vec<Operation>,
    pub reply: Reply,
    goal: Goal,
    /// What a preview was made from.
    moment: Option<Moment>,
    /// The sites that the user may decide, in the text that the reply speaks of.
    pub open_sites: BTreeMap<Place, EditAnchor>,
}

impl Attempt {
    pub fn new(view: EditorView, intent: Intent, goal: Goal) -> Self {
        let intent = intent.followed(&view);
        match intent.operations(&view).and_then(|operations| Ok((operations, view.project.moment()?))) {
            Ok((operations, moment)) if goal == Goal::Preview => {
                let reply = moment.preview(&operations, &intent.options());
                Self { moment: Some(moment), ..Self::of(view, intent, goal, operations, reply) }
            }
            Ok((operations, _)) => {
                let reply = view.project.change(&operations, goal, &intent.options());
                Self::of(view, intent, goal, operations, reply)
            }
            Err(error) => Self::of(view, intent, goal, Vec::new(), error.into()),
        }
    }

    /// Takes this very plan further, with the evidence that it has. It is `stale` if `view` would give other edits.
    pub fn continued(&self, view: EditorView, intent: Intent, goal: Goal) -> Self {
        let Some(plan) = &self.reply.plan else { return Self::new(view, intent, goal) };
        let intent = intent.followed(&view);
        let reply = view.project.apply(&plan.id, goal, &intent.options());
        Self::of(view, intent, goal, self.operations.clone(), reply)
    }

    fn of(view: EditorView, intent: Intent, goal: Goal, operations: Vec<Operation>, reply: Reply) -> Self {
        let undecided = reply.plan.iter().flat_map(|plan| &plan.undecided).map(|it| it.site.clone());
        let named = reply.error.iter().flat_map(ways::decidable_sites);
        let mut texts = BTreeMap::new();
        let anchor = |site: Place| {
            let text = texts.entry(site.path.clone()).or_insert_with(|| view.text(&site.path)).clone();
            EditAnchor::at(&site, text?).map(|anchor| (site, anchor))
        };
        let open_sites = undecided.chain(named).filter_map(anchor).collect();
        Self { view, intent, operations, reply, goal, moment: None, open_sites }
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.reply.plan.as_ref().map(|view| &view.whole)
    }

    /// The undecided sites that stand in the way.
    pub fn undecided(&self) -> &[Undecided] {
        self.plan().filter(|_| !self.intent.options.leave_undecided).map_or(&[], |plan| &plan.undecided)
    }

    /// What the user should know of the plan, and cannot see in its edits.
    pub fn remarks(&self) -> Vec<String> {
        let warnings = self.plan().into_iter().flat_map(|plan| &plan.warnings).cloned();
        warnings.chain(self.plan().into_iter().flat_map(|plan| &plan.outside_names).map(ToString::to_string)).collect()
    }

    /// Whether it went further than a preview.
    pub fn has_run_the_gates(&self) -> bool {
        self.goal != Goal::Preview
    }

    pub fn has_error(&self, codes: &[&str]) -> bool {
        self.reply.error.as_ref().is_some_and(|error| codes.contains(&error.code))
    }

    /// The plan, unless something blocks it. Undecided sites do so only after the gates.
    pub fn unblocked(&self) -> Result<&Plan> {
        match (&self.reply.error, self.plan()) {
            (Some(error), _) if error.code == "interrupted" => Err(Error::interrupted()),
            (Some(error), _) => Err(Error::refused(error.code, &error.message, ways::reword(&error.hint))),
            (None, Some(plan)) => Ok(plan),
            (None, None) => Err(Error::bug("a change gave neither a plan nor an error")),
        }
    }

    /// `sure` with an edit to confirm at each undecided site, if the sites can be decided one by one.
    pub fn with_doubtful_edits(&self, sure: EditHandover) -> Option<EditHandover> {
        let mut options: Options = self.intent.options();
        options.include.extend(self.undecided().iter().map(|it| it.site.to_string()));
        let moment = self.moment.clone().or_else(|| self.view.project.moment().ok())?;
        let wider = moment.preview(&self.operations, &options);
        let plan = wider.plan.filter(|plan| wider.error.is_none() && plan.undecided.is_empty())?;
        sure.with_doubtful(EditHandover::of(&plan.whole).ok()?, self.undecided())
    }
}
