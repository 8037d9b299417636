//! Flask's settings, which `config.from_object` turns from attributes into keys.

use regraft_model::{Role, SiteClass};
use ruff_python_ast::AnyNodeRef;
use ruff_text_size::Ranged;

use super::{
    super::{CensusEntry, CensusSurvey, FamilyShape, strings::literal},
    Ruling,
};
use crate::syntax::last_name;

pub(super) struct SettingRules<'s, 'p, 'a> {
    survey: &'s CensusSurvey<'p, 'a>,
}

impl<'p, 'a> CensusSurvey<'p, 'a> {
    /// The rules for a name in capitals whose class or module may be given to `from_object`.
    pub(super) fn flask_setting(&self) -> Option<SettingRules<'_, 'p, 'a>> {
        self.is_flask_setting().then_some(SettingRules { survey: self })
    }

    pub(in crate::semantic::census) fn is_flask_setting(&self) -> bool {
        let (program, family) = (self.program, &self.family);
        if family.name.contains(char::is_lowercase)
            || !matches!(family.shape, FamilyShape::Global | FamilyShape::Member)
        {
            return false;
        }
        let classes = family.classes.iter().flat_map(|class| program.lineage(*class)).map(|class| class.name());
        let modules =
            family.variables.iter().filter(|it| !it.is_member() && it.binders().any(|it| it.import().is_none()));
        let mut holders = classes.chain(modules.filter_map(|it| Some(it.module.path.as_ref()?.stem())));
        let loaders = program.spelling_any(&["from_object", "from_pyfile"]);
        let is_given = |holder: &str| {
            let is_on_line = |line: &str| {
                line.contains(holder)
                    && (line.contains("from_object") || line.contains("from_pyfile") || line.contains("def "))
            };
            let sounds_like_it = ["config", "setting"].iter().any(|word| holder.to_lowercase().contains(word));
            loaders.iter().any(|loader| sounds_like_it || loader.text().lines().any(is_on_line))
        };
        holders.any(is_given)
    }
}

impl<'a> SettingRules<'_, '_, 'a> {
    /// The class of the name as a key of `config`.
    pub fn as_key(&self) -> SiteClass {
        match self.survey.is_only_definition() {
            true => SiteClass::Rule("a setting of Flask"),
            false => SiteClass::undecided("a setting of Flask", "several classes or modules define it"),
        }
    }

    pub fn rule_on(&self, entry: &CensusEntry<'a>, class: &SiteClass) -> Option<Ruling> {
        let (module, ancestors) = (entry.module, entry.module.ancestors(entry.range));
        let is_exact = literal(&ancestors).is_some_and(|it| it.value.to_str() == self.survey.family.name);
        if class.reaches_family() || !is_exact && entry.reference.role != Role::Keyword {
            return None;
        }
        let user = ancestors.iter().find_map(|node| match node {
            AnyNodeRef::ExprSubscript(item) => Some(&*item.value),
            AnyNodeRef::ExprCompare(test) => test.comparators.first(),
            AnyNodeRef::ExprCall(call) => {
                Some(call.func.as_attribute_expr().map_or(&*call.func, |method| &method.value))
            }
            _ => None,
        });
        match user.map(|it| (last_name(it), &module.text()[it.range()])) {
            Some((Some("config"), _)) => Some(self.as_key().into()),
            // The variable of the environment keeps its name.
            Some((_, text)) if text == "os" || text.contains("env") => None,
            _ => Some(SiteClass::undecided("a setting of Flask", "it may become a key of `config`").into()),
        }
    }
}
