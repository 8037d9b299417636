//! Sites in files that are not Python: settings, documents, templates and notebooks.

use regraft_model::{Role, SiteClass, is_test_path};
use regraft_plan::{RelPath, Result, Span, lines};

use super::{CensusSurvey, FamilyShape};
use crate::{
    semantic::reference::{SiteAccess, chain_before},
    syntax::{is_name_char, range_of, template::may_be_template, word_offsets},
};

const SETTINGS: &[&str] = &["toml", "cfg", "ini", "yaml", "yml", "conf", "env", "sh", "service", "tf", ""];
const DATA: &[&str] = &["json", "jsonl", "yaml", "yml", "toml", "ini", "cfg"];
/// Python that Ruff's parser does not read. In a notebook that is only a cell with a syntax error, and the magics.
const DIALECTS: &[&str] = &["pyx", "pxd", "pxi", "ipynb"];
/// A record of the past names things as they were.
const HISTORIES: &[&str] = &["change", "history", "news", "release", "whatsnew"];

pub(super) fn is_document(path: &RelPath) -> bool {
    let is_history = path.parts().any(|part| HISTORIES.iter().any(|name| part.to_lowercase().starts_with(name)));
    matches!(path.extension(), "rst" | "md" | "txt" | "rest" | "doctest" | "markdown") && !is_history
}

impl CensusSurvey<'_, '_> {
    pub(super) fn in_other_file(&self, span: &Span) -> Result<(SiteClass, Role)> {
        let text = self.program.snapshot.text(&span.path)?;
        let extension = span.path.extension();
        let code = match extension {
            _ if SETTINGS.contains(&extension) => {
                self.in_settings(&text, span).or_else(|| self.as_handler(&text, span))
            }
            _ if may_be_template(&span.path) => self.in_template(&text, span),
            _ if DIALECTS.contains(&extension) => self.in_dialect(&text, span),
            _ => None,
        };
        match code.or_else(|| self.in_data(&text, span)) {
            Some(verdict) => Ok((verdict, Role::String)),
            None if is_document(&span.path) => self.in_prose(None, span),
            None => Ok((SiteClass::Mention, Role::Prose)),
        }
    }

    /// A whole value of a data file, which the program may read and then look up.
    fn in_data(&self, text: &str, span: &Span) -> Option<SiteClass> {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
        let is_bare = (before.ends_with(": ") || before.ends_with("- ") || before.ends_with("= "))
            && after.lines().next().is_none_or(|rest| rest.trim().is_empty());
        (DATA.contains(&span.path.extension()) && (is_quoted || is_bare)).then(|| self.name_as_data())?
    }

    /// An entry point such as `shop.cli:main`, or a dotted path.
    fn in_settings(&self, text: &str, span: &Span) -> Option<SiteClass> {
        let chain = chain_before(text, span.start);
        let before = text[..span.start].trim_end_matches(|c| is_name_char(c) || c == '.' || c == ':');
        let is_comment = before.rsplit('\n').next()?.trim_start().starts_with('#');
        if chain.is_empty() || before.ends_with(['/', '-', '$', '@']) || is_comment {
            return None;
        }
        // A filter of warnings puts a colon before the path too: `ignore::shop.OldApi`.
        let from = self.family.variables.first()?.module;
        self.reaches_family(&self.program.absolute(from, text, range_of(span)))
            .then_some(SiteClass::Rule("an entry point or a dotted path"))
    }

    /// `handler: orders/app.main`, which a deployment reads from a folder of its own choice.
    fn as_handler(&self, text: &str, span: &Span) -> Option<SiteClass> {
        let file = self.family.variables.first()?.module.path.as_ref()?;
        let line = lines::before(text, span.start).trim_start().to_lowercase();
        let rest = line.strip_suffix(&format!("{}.", file.stem().to_lowercase()))?;
        let is_handler = line.starts_with("handler") && !rest.ends_with(is_name_char);
        (is_handler && self.family.shape == FamilyShape::Global)
            .then(|| SiteClass::undecided("a deployment's handler", format!("it may be the function in {file}")))
    }

    /// `{{ order.total }}`, as the text alone shows it. What the lexer of templates can read is judged again later.
    fn in_template(&self, text: &str, span: &Span) -> Option<SiteClass> {
        let before = &text[..span.start];
        let last = |marks: &[&str]| marks.iter().filter_map(|mark| before.rfind(mark)).max();
        let is_open = || last(&["{{", "{%", "${"]) > last(&["}"]);
        let is_shown = span.path.parts().any(|part| matches!(part, "docs" | "doc"));
        if self.family.shape != FamilyShape::Member || !before.ends_with('.') || is_shown || !is_open() {
            return None;
        }
        self.in_untyped_template(&span.path)
    }

    /// The class of a member that the template at `path` takes from something unknown.
    pub(super) fn in_untyped_template(&self, path: &RelPath) -> Option<SiteClass> {
        let first = self.family.variables.first()?.module;
        if self.family.variables.iter().all(|it| it.module.is_test()) && !is_test_path(path) {
            return None;
        }
        // A template reads a mapping's keys with a dot too.
        let is_key = self.entries.iter().any(|entry| matches!(entry.reference.access, SiteAccess::Key(..)));
        Some(match self.is_unique(first) && !is_key {
            true => SiteClass::Presumed("a member name that nothing else defines, in a template"),
            false => SiteClass::undecided("in a template", "what the template is given is unknown"),
        })
    }

    fn in_dialect(&self, text: &str, span: &Span) -> Option<SiteClass> {
        let paths = self.family.variables.iter().filter_map(|variable| variable.module.path.as_ref());
        let modules = paths.flat_map(|path| self.program.module_names(path));
        let mut packages = modules.filter_map(|name| name.split('.').next().map(String::from));
        let is_imported = |package: &str| {
            word_offsets(text, package).any(|at| text[..at].ends_with("import ") || text[..at].ends_with("from "))
        };
        let uses_family = text.contains("from .") || packages.any(|package| is_imported(&package));
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let looks_like_code = match self.family.shape {
            FamilyShape::Global => {
                before.ends_with('.')
                    || after.starts_with(['(', '.'])
                    || before.rsplit('\n').next()?.contains("import ")
            }
            FamilyShape::Member => before.ends_with('.'),
            FamilyShape::Parameter => after.starts_with('='),
            FamilyShape::Local => false,
        };
        (uses_family && looks_like_code).then(|| {
            SiteClass::undecided(
                "in a notebook or Cython",
                "the file imports the family's package, and is not analysed",
            )
        })
    }
}
