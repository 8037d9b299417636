//! The endpoints, tasks and commands that are named after a function.

use regraft_plan::{OutsideName, RelPath};
use ruff_text_size::Ranged;

use super::PythonNameKeeper;
use crate::{
    edit::quoted,
    knowledge::NameForm,
    semantic::{entities::Function, frameworks::Publication},
    syntax::string_value,
};

/// click drops these endings from a command's name, but only since 8.2.
const UNSURE_ENDINGS: [&str; 4] = ["_cmd", "_command", "_group", "_grp"];

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    pub(super) fn keep_function(&mut self, function: Function<'a>) {
        let (publications, path) = (self.program.publications(function), self.definition.path.clone());
        self.keep_published(function, &publications, &path);
    }

    /// Keeps the names of a function that will be in the file at `home`.
    pub(super) fn keep_published(&mut self, function: Function<'a>, publications: &[Publication<'a>], home: &RelPath) {
        let (program, path) = (self.program, self.definition.path.clone());
        let outside = |keeper: &Self, kind, form| {
            let name = OutsideName::new(&keeper.definition, kind, program.published_name(form, &path, keeper.old));
            keeper.new.into_iter().fold(name, |name, new| name.becoming(program.published_name(form, home, new)))
        };
        if program.is_enqueued(function) {
            self.change(outside(self, "queued path", NameForm::WithModule));
        }
        for same in publications.chunk_by(|a, b| a.module == b.module && a.publisher.range() == b.publisher.range()) {
            let mut keywords = Vec::new();
            for publication in same {
                let (naming, name) =
                    (publication.naming, outside(self, publication.naming.kind, publication.naming.form));
                match (publication.given(), naming.keyword.filter(|_| publication.is_certain)) {
                    (Some(given), _) => self.stated(naming.kind, string_value(given).unwrap_or(self.old)),
                    (None, Some(keyword)) if self.keep(name.clone(), keyword) => {
                        keywords.push(format!(
                            "{keyword}={}",
                            quoted(publication.module, &self.as_published(publication, &path))
                        ));
                    }
                    (None, _) => self.change(name),
                }
            }
            if !keywords.is_empty() {
                self.writer(same[0].module).add_to_decorator(same[0].publisher, &keywords);
            }
        }
    }

    fn as_published(&self, publication: &Publication<'a>, path: &RelPath) -> String {
        let (program, module) = (self.program, publication.module);
        let drops_ending = || {
            let click = program.import(module, 0, "click.decorators").and_then(|it| it.modules.first().copied());
            publication.naming.kind == "command"
                && !module.text().contains("typer")
                && click.is_some_and(|it| it.text().contains("\"grp\""))
        };
        let shortened =
            UNSURE_ENDINGS.iter().find_map(|ending| self.old.strip_suffix(ending)).filter(|_| drops_ending());
        program.published_name(publication.naming.form, path, shortened.unwrap_or(self.old))
    }
}
