//! Sites in Django and Jinja templates, typed from what the views give them.

use regraft_model::{Binding, Role, Site, SiteClass, lists};
use regraft_plan::{RelPath, Result, Span};

use super::{
    super::{CensusSurvey, FamilyShape},
    Ruling,
    derived::WordPart,
    fields::FieldRules,
    settings::SettingRules,
    url_variables::RouteRules,
};
use crate::{
    semantic::frameworks::{ClassRelation, FieldOwner},
    syntax::template::{PythonTemplate, TemplateLexeme, TemplateTag, may_be_template},
};

const GIVEN: SiteClass = SiteClass::Rule("a member of what the template is given");
/// Filters and their keywords that take the name of a member as a string.
const TAKES_MEMBER: &str = "attr attribute dictsort dictsortreversed groupby rejectattr selectattr";

pub(super) struct TemplateRules<'r, 's, 'p, 'a> {
    pub survey: &'s CensusSurvey<'p, 'a>,
    pub fields: Option<&'r FieldRules<'s, 'p, 'a>>,
    pub routed: Option<&'r RouteRules<'s, 'p, 'a>>,
    pub setting: Option<&'r SettingRules<'s, 'p, 'a>>,
}

/// One lexeme of a template.
#[derive(Clone, Copy)]
struct TemplateWord<'t> {
    path: &'t RelPath,
    template: &'t PythonTemplate<'t>,
    tag: usize,
    at: usize,
}

impl<'t> TemplateWord<'t> {
    fn at(path: &'t RelPath, template: &'t PythonTemplate<'t>, offset: usize) -> Option<Self> {
        template.at(offset).map(|(tag, at)| Self { path, template, tag, at })
    }

    fn tag(self) -> &'t TemplateTag<'t> {
        &self.template.tags[self.tag]
    }

    fn follows(self, lexeme: TemplateLexeme) -> bool {
        self.tag().follows(self.at, lexeme)
    }
}

fn is_rendered(path: &RelPath) -> bool {
    may_be_template(path) && !path.parts().any(|part| matches!(part, "docs" | "doc"))
}

impl<'a> TemplateRules<'_, '_, '_, 'a> {
    pub fn apply(&self, sites: &mut [Site], binding: &mut Binding) -> Result<()> {
        let snapshot = self.survey.program.snapshot;
        for file in sites.chunk_by_mut(|a, b| a.span.path == b.span.path).filter(|file| is_rendered(&file[0].span.path))
        {
            let path = file[0].span.path.clone();
            let text = snapshot.text(&path)?;
            let template = PythonTemplate::of(&text);
            for site in file.iter_mut().filter(|site| site.span.start < template.unread) {
                let is_posted = text[..site.span.start].trim_end_matches(['"', '\'']).ends_with(" name=");
                let ruling = match TemplateWord::at(&path, &template, site.span.start) {
                    Some(word) => self.on_word(word),
                    None => self.fields.filter(|it| it.is_sent && is_posted).map(|_| Ruling::maybe_outside()),
                };
                if let Some(ruling) = ruling {
                    site.role = Role::String;
                    ruling.apply(site, binding);
                }
            }
        }
        self.fields.map_or(Ok(()), |fields| self.add_made_members(fields, binding))
    }

    fn on_word(&self, word: TemplateWord) -> Option<Ruling> {
        let (survey, tag) = (self.survey, word.tag());
        let (name, is_member) = (survey.family.name.as_str(), word.follows(TemplateLexeme::Mark(".")));
        let is_keyword = tag.lexemes.get(word.at + 1) == Some(&TemplateLexeme::Mark("="));
        let is_of_config = tag.lexemes[..word.at].iter().rev().take(4).any(|it| *it == TemplateLexeme::Name("config"));
        let has = |list: &str| tag.lexemes.iter().any(|it| matches!(it, TemplateLexeme::Name(it) if lists(list, it)));
        let unknown = || SiteClass::undecided("in a template", "what the template is given is unknown");
        let class = match (survey.family.shape, tag.lexemes[word.at]) {
            _ if let Some(setting) = self.setting.filter(|_| is_of_config) => setting.as_key(),
            (FamilyShape::Member, TemplateLexeme::Name(_)) if is_member => {
                self.of_member(self.follow(word, &tag.path_before(word.at)), word.path)?
            }
            (FamilyShape::Member, TemplateLexeme::Name(_))
                if tag.command == "regroup" && word.follows(TemplateLexeme::Name("by")) =>
            {
                self.of_member(self.follow(word, &tag.path_from(0)).and_then(ClassRelation::item), word.path)?
            }
            (FamilyShape::Member, TemplateLexeme::Text(text))
                if text == name && word.follows(TemplateLexeme::Mark("[")) =>
            {
                let path = tag.path_before(word.at);
                match self.follow(word, &path) {
                    None if matches!(path[..], ["request", _] | ["config" | "session"]) => return None,
                    None => unknown(),
                    known => self.of_member(known, word.path)?,
                }
            }
            (FamilyShape::Member, TemplateLexeme::Text(text)) if text == name && has(TAKES_MEMBER) => unknown(),
            (FamilyShape::Parameter, TemplateLexeme::Name(_)) if is_keyword => {
                match (self.routed, tag.route_of(word.at)) {
                    (Some(routed), Some(route)) => {
                        return Some(routed.in_link(if let Some(TemplateLexeme::Text(it)) = tag.lexemes.get(route) {
                            Some(it)
                        } else {
                            None
                        }));
                    }
                    _ => survey.family.takers().any(|it| has(it.name()) || tag.command == it.name()).then(unknown)?,
                }
            }
            _ => return None,
        };
        Some(class.into())
    }

    fn follow(&self, word: TemplateWord, names: &[&str]) -> Option<ClassRelation<'a>> {
        self.survey.program.carried_in_template(word.path, word.template, word.tag, names)
    }

    fn of_member(&self, owner: Option<ClassRelation<'a>>, path: &RelPath) -> Option<SiteClass> {
        let survey = self.survey;
        match owner {
            Some(ClassRelation::Row(class) | ClassRelation::Model(class)) => {
                Some(if survey.is_member_of(class) { GIVEN } else { SiteClass::Other })
            }
            Some(ClassRelation::Form(class) | ClassRelation::Keyed(class)) => {
                Some(self.fields.map_or(SiteClass::Other, |it| it.by_owner(FieldOwner::Class(class)).class))
            }
            Some(_) if self.fields.is_some_and(|it| it.is_in_model) => Some(SiteClass::Other),
            _ => survey.in_untyped_template(path),
        }
    }

    /// `order.owner_id` and `order.get_state_display`.
    fn add_made_members(&self, fields: &FieldRules<'_, '_, 'a>, binding: &mut Binding) -> Result<()> {
        let (snapshot, name) = (self.survey.program.snapshot, self.survey.family.name.as_str());
        let Some(home) = self.survey.family.variables.first().map(|member| member.module) else { return Ok(()) };
        for path in snapshot.containing_any(&[name], is_rendered)? {
            let text = snapshot.text(&path)?;
            let template = PythonTemplate::of(&text);
            for part in WordPart::all(&text, name)
                .filter(|it| fields.is_made_member(it.head, it.tail) && text[..it.step().start].ends_with('.'))
            {
                let owner = match TemplateWord::at(&path, &template, part.range.start) {
                    Some(word) => self.follow(word, &word.tag().path_before(word.at)),
                    None if part.range.start < template.unread => continue,
                    None => None,
                };
                let class = match owner {
                    None => Some(fields.on_untyped_made_member(home, &text[part.step()])),
                    known => self.of_member(known, &path),
                };
                class
                    .into_iter()
                    .for_each(|class| Ruling::from(class).add(Span::new(&path, part.range.clone()), binding));
            }
        }
        Ok(())
    }
}
