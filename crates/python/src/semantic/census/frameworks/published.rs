//! Strings that name a function as its framework publishes it: `url_for("index")`, `send_task("shop.jobs.remind")`.

use regraft_model::{Binding, Role, Site, SiteClass};
use regraft_plan::Result;
use ruff_python_ast::AnyNodeRef;

use super::{
    super::{CensusEntry, CensusSurvey, FamilyShape, strings::literal},
    Ruling,
};
use crate::{
    knowledge::{Fact, NameForm},
    semantic::{
        entities::{Class, Function},
        project::is_python,
    },
    syntax::{is_name_char, last_name, template::may_be_template},
};

pub(super) struct PublishedRules<'s, 'p, 'a> {
    survey: &'s CensusSurvey<'p, 'a>,
    /// Whether the outside name is made from the function's, and not given in the code.
    is_derived: bool,
    /// Whether it is the function's dotted path.
    is_path: bool,
    is_in_templates: bool,
    /// The REST framework goes on calling an action by the name of its method.
    is_method: bool,
}

impl<'p, 'a> CensusSurvey<'p, 'a> {
    pub(super) fn publisher(&self) -> Option<PublishedRules<'_, 'p, 'a>> {
        let functions = self.family.variables.iter().flat_map(Function::bound_to);
        let publications: Vec<_> =
            functions.flat_map(|function| self.program.publications(function)).filter(|it| it.is_certain).collect();
        let first = publications.first()?;
        Some(PublishedRules {
            survey: self,
            is_derived: publications.iter().any(|it| it.given().is_none()),
            is_path: first.naming.form == NameForm::WithModule,
            is_in_templates: first.naming.kind.ends_with("templates"),
            is_method: self.family.shape == FamilyShape::Member,
        })
    }
}

impl<'a> PublishedRules<'_, '_, 'a> {
    /// For a site that spells the outside name, or may.
    fn outside(&self, is_certain: bool) -> Ruling {
        match (self.is_derived, is_certain) {
            (false, _) => SiteClass::Other.into(),
            (true, true) => Ruling::outside(SiteClass::Rule("the name that it is published under")),
            (true, false) => Ruling::maybe_outside(),
        }
    }

    pub fn rule_on(&self, entry: &CensusEntry<'a>, class: &SiteClass) -> Option<Ruling> {
        let (survey, module, ancestors) = (self.survey, entry.module, entry.module.ancestors(entry.range));
        literal(&ancestors)
            .filter(|it| it.value.to_str().rsplit(['.', ':']).next() == Some(survey.family.name.as_str()))?;
        if self.is_method {
            let is_action =
                |node: &AnyNodeRef| node.expr_compare().is_some_and(|test| last_name(&test.left) == Some("action"));
            let is_own = Class::around(module, entry.range).is_some_and(|it| survey.is_member_of(it));
            return (is_own && ancestors.iter().any(is_action)).then(|| SiteClass::Rule("the action of a view").into());
        }
        let call = ancestors.iter().find_map(|node| node.expr_call());
        let calls = |fact| call.is_some_and(|it| survey.program.may_be(module, &it.func, fact));
        match class {
            SiteClass::Mention if entry.reference.role == Role::String => {
                Some(self.outside(calls(Fact::Reverses) && survey.is_only_definition()))
            }
            SiteClass::Rule(_)
                if self.is_path
                    && entry.reference.role == Role::String
                    && module.text()[..entry.range.start().into()].ends_with('.') =>
            {
                let is_imported = call.is_some_and(|it| last_name(&it.func) == Some("import_string"));
                (!calls(Fact::PatchesPath) && !is_imported).then(|| self.outside(true))
            }
            _ => None,
        }
    }

    pub fn rule_on_other_files(&self, sites: &mut [Site], binding: &mut Binding) -> Result<()> {
        for site in sites.iter_mut().filter(|site| !is_python(&site.span.path) && !self.is_method) {
            let text = self.survey.program.snapshot.text(&site.span.path)?;
            let (before, after) = (&text[..site.span.start], &text[site.span.end..]);
            let is_open = || before.rfind("{%").max(before.rfind("{{")) > before.rfind("%}").max(before.rfind("}}"));
            let is_linked = before
                .trim_end_matches(|c| is_name_char(c) || c == '.')
                .trim_end_matches(['"', '\''])
                .ends_with("url_for(");
            let ruling = match site.class {
                SiteClass::Rule(_)
                    if self.is_path
                        && site.role == Role::String
                        && before.ends_with('.')
                        && site.span.path.extension() != "ipynb" =>
                {
                    self.outside(true)
                }
                SiteClass::Mention
                    if may_be_template(&site.span.path)
                        && is_open()
                        && (self.is_in_templates || after.starts_with(['"', '\''])) =>
                {
                    site.role = Role::String;
                    self.outside(is_linked && self.survey.is_only_definition())
                }
                _ => continue,
            };
            ruling.apply(site, binding);
        }
        Ok(())
    }
}
