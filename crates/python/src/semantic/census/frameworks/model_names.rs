//! The names that Django and SQLAlchemy know a model by: `shop.Order`, `order_set`, `shop.change_order`.

use regraft_model::{Binding, Role, SiteClass, UnseenUser};
use regraft_plan::{RelPath, Result, Span};
use ruff_python_ast::AnyNodeRef;
use ruff_text_size::{Ranged, TextRange};

use super::{
    super::{CensusEntry, CensusSurvey, FamilyShape},
    Ruling,
    derived::WordPart,
};
use crate::{
    knowledge::{Fact, Store, django},
    semantic::{
        entities::Class,
        frameworks::{ClassRelation, FieldDeclaration, FieldOwner},
        project::is_python,
    },
    syntax::{
        Module, Token, is_name_char, last_name, range_of,
        template::{PythonTemplate, TemplateLexeme, may_be_template},
    },
};

const LABEL: SiteClass = SiteClass::Rule("a name that Django makes from the model's");

/// The rules for the model's name in lower case.
struct LowerName<'s, 'p, 'a> {
    survey: &'s CensusSurvey<'p, 'a>,
    model: Class<'a>,
    label: String,
    lower: String,
    /// The model's relations that give no name for the way back.
    unnamed: Vec<FieldDeclaration<'a>>,
}

impl<'a> CensusSurvey<'_, 'a> {
    fn model(&self) -> Option<Class<'a>> {
        let binders = self
            .family
            .variables
            .iter()
            .filter(|_| self.family.shape == FamilyShape::Global)
            .flat_map(|it| it.binders().map(move |binder| (it.module, binder)));
        binders
            .filter_map(|(module, binder)| Class::at(module, binder.range))
            .find(|class| self.program.is_model(*class))
    }

    /// The model's own name in a string: after its app's label, or in a relationship of SQLAlchemy.
    pub(super) fn names_model(&self, entry: &CensusEntry<'a>) -> Option<Ruling> {
        let (program, module) = (self.program, entry.module);
        if entry.reference.role != Role::String || !entry.reference.reach.variables.is_empty() {
            return None;
        }
        let model = self.model()?;
        let Token::String(string) = Token::at(module, entry.range) else { return None };
        let (value, ancestors) = (string.value.to_str(), module.ancestors(entry.range));
        let call = ancestors.iter().find_map(|node| node.expr_call());
        let is_named = call.is_some_and(|it| {
            program
                .likely_member_facts(module, &it.func)
                .iter()
                .any(|it| matches!(it, Fact::NamesClass | Fact::RelatesToOne))
        });
        let is_label = ancestors
            .get(2)
            .and_then(|node| node.keyword())
            .and_then(|it| it.arg.as_ref())
            .is_some_and(|it| it.starts_with("verbose_name") || it == "help_text");
        let written = match call
            .filter(|it| last_name(&it.func) == Some("get_model"))
            .and_then(|it| it.arguments.args.first()?.as_string_literal_expr())
        {
            _ if is_label || call.is_some_and(|it| program.may_be(module, &it.func, Fact::ShowsText)) => {
                return Some(SiteClass::Other.into());
            }
            Some(app) if app.range() != string.range() => format!("{}.{value}", app.value.to_str()),
            _ if program.store(model) == Some(Store::Django) && (is_named || value.contains('.')) => value.into(),
            _ if is_named => model.name().into(),
            _ => return None,
        };
        let named = program.model_named(module, &written)?;
        Some(
            if named == model { SiteClass::Rule("a model that a library looks up by name") } else { SiteClass::Other }
                .into(),
        )
    }

    pub(super) fn add_model_names(&self, binding: &mut Binding) -> Result<()> {
        let program = self.program;
        let Some(model) =
            self.model().filter(|it| program.store(*it) == Some(Store::Django) && !program.is_abstract(*it))
        else {
            return Ok(());
        };
        let bases: Vec<Class> = program
            .ancestry(model)
            .classes
            .iter()
            .copied()
            .filter(|it| it.module.is_own() && (*it == model || program.is_abstract(*it)))
            .collect();
        if bases.iter().any(|base| base.module.text()[base.node.range].contains("%(class)s")) {
            let reason = "a base makes names with `%(class)s`, whose uses are not followed".into();
            binding.unseen_users.extend(model.module.span(model.node.name.range).map(|definition| UnseenUser {
                definition,
                cause: "a name made from the model's",
                reason,
            }));
        }
        let relations = bases.iter().flat_map(|base| program.relations_of(*base)).map(|(_, field)| field);
        let unnamed = relations
            .filter(|it| {
                it.keyword("related_name").is_none() && program.option(model, "default_related_name").is_none()
            })
            .collect();
        let (label, lower) = (program.app_label(model).unwrap_or_default(), model.name().to_lowercase());
        if lower != model.name() {
            LowerName { survey: self, model, label, lower, unnamed }.add(binding)?;
        }
        Ok(())
    }
}

impl<'a> LowerName<'_, '_, 'a> {
    fn add(&self, binding: &mut Binding) -> Result<()> {
        let (snapshot, modules) = (self.survey.program.snapshot, self.survey.modules_containing(&self.lower));
        let is_read = |path: &RelPath| {
            is_python(path) || may_be_template(path) || matches!(path.extension(), "json" | "jsonl" | "yaml" | "yml")
        };
        for path in snapshot.containing_any(&[&self.lower], is_read)? {
            let (text, module) = (snapshot.text(&path)?, modules.iter().find(|it| it.path.as_ref() == Some(&path)));
            let template = may_be_template(&path).then(|| PythonTemplate::of(&text));
            for part in WordPart::all(&text, &self.lower).filter(|_| module.is_some() || !is_python(&path)) {
                let step = range_of(&Span::new(&path, part.step()));
                let in_template = || self.in_template(&path, template.as_ref()?, &text, &part);
                let class =
                    self.after_label(&text, &part).or_else(|| self.in_code(module?, step, &part)).or_else(in_template);
                class
                    .into_iter()
                    .for_each(|class| Ruling::from(class).add(Span::new(&path, part.range.clone()), binding));
            }
        }
        Ok(())
    }

    /// `"shop.order"`, a permission such as `"shop.add_order"`, and the name of a page of the admin.
    fn after_label(&self, text: &str, part: &WordPart) -> Option<SiteClass> {
        let (label, step) = (&self.label, part.step());
        let (before, after) = (&text[..step.start], &text[step.end..]);
        let opens = |rest: &str| rest.ends_with(['"', '\'']);
        let rest = before.strip_suffix('.').and_then(|it| it.strip_suffix(label.as_str()));
        let is_permission =
            part.tail.is_empty() && django::PERMISSIONS.iter().any(|it| part.head.strip_suffix('_') == Some(it));
        let is_page =
            part.head.strip_suffix('_') == Some(label) && before.ends_with("admin:") && part.tail.starts_with('_');
        let is_module =
            self.survey.program.import_files(self.model.module, 0, &format!("{label}.{}", self.lower)).is_some();
        let is_label = part.is_whole_word()
            && !is_module
            && rest.is_some_and(|it| opens(it) && after.starts_with(['"', '\'']) || it.ends_with("model: "));
        let is_codename = before.trim_end_matches(['"', '\'']).ends_with("codename=");
        (is_label
            || is_page
            || is_permission && (is_codename || rest.is_some_and(|it| opens(it) || it.ends_with("perms."))))
        .then_some(LABEL)
    }

    /// The routers and the links of the REST framework name a route `order-detail`.
    fn is_route_name(&self, text: &str, part: &WordPart) -> bool {
        let is_first = text[..part.range.start].ends_with(['"', '\'', ':']);
        part.is_whole_word()
            && is_first
            && text[part.range.end..].starts_with('-')
            && self.survey.program.source_spells(&["rest_framework"])
    }

    fn is_way_back(&self, part: &WordPart) -> bool {
        let is_single = |field: &FieldDeclaration| field.callee() == "OneToOneField";
        part.head.is_empty() && self.unnamed.iter().any(|field| part.tail == if is_single(field) { "" } else { "_set" })
    }

    /// The class of the way back that is taken from a row of `owner`, if that is known.
    fn way_back(&self, owner: Option<Class<'a>>, written: &str, in_query: bool) -> SiteClass {
        let program = self.survey.program;
        match owner {
            Some(owner) if program.class_member(owner, written).is_some() => SiteClass::Other,
            Some(owner)
                if program.through_relation(owner, written, in_query).map(ClassRelation::class) == Some(self.model) =>
            {
                LABEL
            }
            Some(_) => SiteClass::Other,
            None if program.classes_near(&[written]).iter().any(|it| it.own_member(written).is_some())
                || program.model_named(self.model.module, &self.lower) != Some(self.model) =>
            {
                SiteClass::undecided(
                    "a name made from the model's",
                    "it may be the way back from a relation of the model",
                )
            }
            None => SiteClass::Presumed("the way back from a relation, under a name that nothing else has"),
        }
    }

    fn in_code(&self, module: &'a Module, step: TextRange, part: &WordPart) -> Option<SiteClass> {
        let (program, written, around) = (self.survey.program, &module.text()[step], module.ancestors(step));
        let keyword =
            around.get(2).and_then(|node| node.keyword()).and_then(|it| it.arg.as_ref()).map_or("", |it| it.as_str());
        let call = around.iter().copied().find_map(AnyNodeRef::expr_call);
        let is_routing = call.is_some_and(|it| {
            program
                .likely_facts(module, &it.func)
                .iter()
                .any(|fact| matches!(fact, Fact::Reverses) || *fact == Fact::Routes && keyword == "name")
        });
        let is_step = part.head.is_empty() && part.tail.is_empty() && !self.unnamed.is_empty();
        let is_exact = around.get(1).is_some_and(|it| {
            it.is_expr_string_literal() && module.text()[it.range()].trim_matches(|c| !is_name_char(c)) == self.lower
        });
        let owner = (is_step || self.is_way_back(part)).then(|| program.field_owner(module, step)).flatten();
        match (owner, Token::at(module, step)) {
            _ if self.is_route_name(module.text(), part) && (is_routing || keyword == "view_name")
                || is_exact && keyword == "basename" =>
            {
                Some(LABEL)
            }
            _ if is_exact && (keyword.ends_with("model") || keyword == "model_name") => {
                Some(SiteClass::undecided("a name made from the model's", "it may name the model's content type"))
            }
            (Some(FieldOwner::Serializer(class)), _) => {
                Some(match self.way_back(program.model_of(class), written, false) {
                    SiteClass::Other => SiteClass::Other,
                    _ => SiteClass::undecided(
                        "a name made from the model's",
                        "it is a key that the serializer sends; give the relation a `related_name` first",
                    ),
                })
            }
            (Some(FieldOwner::Class(class)), _) => Some(self.way_back(program.model_of(class), written, is_step)),
            (Some(FieldOwner::UnknownModel), _) => Some(self.way_back(None, written, is_step)),
            (_, Token::Attribute(member)) if self.is_way_back(part) => match program.carried(module, &member.value) {
                Some(ClassRelation::Row(owner) | ClassRelation::Model(owner)) => {
                    Some(self.way_back(Some(owner), written, false))
                }
                _ => program.attribute(module, &member.value, written).gap.map(|_| self.way_back(None, written, false)),
            },
            (_, Token::String(string))
                if self.is_way_back(part) && part.tail == "_set" && string.value.to_str() == written =>
            {
                Some(self.way_back(None, written, false))
            }
            _ => None,
        }
    }

    fn in_template(&self, path: &RelPath, template: &PythonTemplate, text: &str, part: &WordPart) -> Option<SiteClass> {
        let (index, at) = template.at(part.range.start)?;
        let tag = &template.tags[index];
        if tag.command == "url" && at == 0 && self.is_route_name(text, part) {
            return Some(LABEL);
        }
        (self.is_way_back(part) && tag.follows(at, TemplateLexeme::Mark("."))).then(|| {
            match self.survey.program.carried_in_template(path, template, index, &tag.path_before(at)) {
                Some(ClassRelation::Row(owner)) => self.way_back(Some(owner), &text[part.step()], false),
                Some(_) => SiteClass::Other,
                None => self.way_back(None, &text[part.step()], false),
            }
        })
    }
}
