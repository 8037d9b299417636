//! Rules for which modules a site can meet: those that its file imports, and those that are passed around as values.

use regraft_model::{Kind, Role, SiteClass};
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::TextRange;

use super::{CensusEntry, CensusSurvey, members::untyped};
use crate::{
    semantic::{
        entities::{Gap, Value},
        project::is_package,
    },
    syntax::{Module, ScopeId, Token, word_offsets},
};

const DYNAMIC_IMPORTS: &[&str] = &["import_module", "__import__", "sys.modules", "module_from_spec"];

impl<'a> CensusSurvey<'_, 'a> {
    /// Whether the module imports nothing of the project, and nothing of the project names it.
    pub(super) fn stands_apart(&self, module: &'a Module) -> bool {
        let Some(path) = &module.path else { return false };
        let imports = module.outline.binders.iter().filter_map(|it| it.import()).chain(&module.outline.star_imports);
        let mut namespaces = imports.filter_map(|import| self.program.import(module, import.level, &import.module));
        !module.is_test()
            && !is_package(self.program.snapshot, &path.parent())
            && self.family.variables.iter().all(|variable| variable.module != module)
            && !DYNAMIC_IMPORTS.iter().any(|way| module.text().contains(way))
            && !namespaces.any(|it| it.modules.is_empty() || it.modules.iter().any(|it| it.is_own()))
            && self.program.paths_spelling(&[path.stem()]).iter().all(|other| other == path)
    }

    /// A top-level name is only reached through a module, and most modules are never passed around.
    pub(super) fn on_unknown_module(&self, entry: &CensusEntry<'a>, gap: Gap) -> SiteClass {
        let is_named = entry.receiver().is_none_or(|receiver| {
            self.program.values(entry.module, receiver).items.iter().any(|value| matches!(value, Value::Module(_)))
        });
        let imports_by_name = DYNAMIC_IMPORTS.iter().any(|way| entry.module.text().contains(way));
        if !is_named && !self.may_hold_home(entry.module) {
            return SiteClass::Other;
        }
        let mut definitions = self
            .entries
            .iter()
            .filter(|it| it.reference.role == Role::Definition)
            .flat_map(|it| &it.reference.reach.variables);
        let is_only =
            !definitions.any(|it| it.scope == ScopeId::MODULE && it.module.path.is_some() && !self.family.contains(it));
        if is_only
            && (gap != Gap::Library || imports_by_name)
            && (is_named && entry.receiver().is_some() || self.is_unique(entry.module))
        {
            return SiteClass::Presumed(SiteClass::ONLY_MODULE);
        }
        let holds = |name: &&str| self.family.variables.iter().any(|it| self.program.global(it.module, name).is_some());
        if self.other_members(entry).iter().all(holds) { untyped(entry) } else { SiteClass::Other }
    }

    /// Whether a value in `module` may be a module that holds the family, although it is not named as one.
    pub(super) fn may_hold_home(&self, module: &Module) -> bool {
        DYNAMIC_IMPORTS.iter().any(|way| module.text().contains(way))
            || *self.module_escapes.get_or_init(|| self.hands_on_any())
    }

    /// Whether a module that holds the family is ever handled as a value.
    fn hands_on_any(&self) -> bool {
        let homes = self.family.variables.iter().filter(|it| it.scope == ScopeId::MODULE).map(|it| it.module);
        let defines = |module: &&Module| {
            self.family
                .variables
                .iter()
                .any(|it| it.module == *module && it.binders().any(|it| it.kind != Kind::Import))
        };
        let is_init = |module: &&Module| module.path.as_ref().is_some_and(|it| it.stem() == "__init__");
        homes.filter(|home| defines(home) || is_init(home)).any(|home| {
            let Some(dotted) = home.path.as_ref().and_then(|path| self.program.module_names(path).into_iter().next())
            else {
                return false;
            };
            let name = dotted.rsplit('.').next().unwrap_or(&dotted);
            let is_bare = |text: &str| word_offsets(text, name).any(|at| !text[at + name.len()..].starts_with('.'));
            let paths = self.program.sources().iter().filter(|(_, text)| is_bare(text));
            let mut modules = paths.filter_map(|(path, _)| self.program.module(path).ok());
            modules.any(|module| {
                module.occurrences(name, module.range()).any(|at| self.hands_on(module, at, home, &dotted))
            })
        })
    }

    fn hands_on(&self, module: &'a Module, word: TextRange, home: &Module, dotted: &str) -> bool {
        let range = match Token::at(module, word) {
            Token::Name(name) => name.range,
            Token::Attribute(attribute) => attribute.range,
            Token::String(string) => return dotted.contains('.') && string.value.to_str() == dotted,
            Token::Imported(_) => {
                return module.outline.binders.iter().any(|alias| {
                    alias.import().is_some_and(|import| import.range == word)
                        && module.occurrences(&alias.name, module.range()).any(|at| {
                            matches!(Token::at(module, at), Token::Name(_)) && self.hands_on(module, at, home, dotted)
                        })
                });
            }
            _ => return false,
        };
        let is_looked_into = match module.ancestors(range)[..] {
            [_, AnyNodeRef::ExprAttribute(_), ..] => true,
            [_, AnyNodeRef::Arguments(arguments), ..] => {
                arguments.args.get(1).is_some_and(Expr::is_string_literal_expr)
            }
            _ => false,
        };
        let is_home = |value: &Value| matches!(value, Value::Module(namespace) if namespace.modules.contains(&home));
        !is_looked_into
            && module.expression_at(range).is_some_and(|it| self.program.values(module, it).items.iter().any(is_home))
    }
}
