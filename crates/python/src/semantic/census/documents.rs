//! Cross-references in docstrings, comments and documents: Sphinx, MyST and mkdocstrings.

use std::sync::LazyLock;

use regex::Regex;
use regraft_model::{Kind, Role, SiteClass};
use regraft_plan::{Result, Span, pattern};
use ruff_python_ast::PythonVersion;
use ruff_python_stdlib::builtins::is_python_builtin;

use super::{CensusSurvey, FamilyShape, doctest::is_expected_output};
use crate::{
    semantic::{
        entities::{Class, Function, Variable},
        reference::{Reach, chain_before},
    },
    syntax::{Module, ScopeId, Token, range_of},
};

const CROSS_REFERENCE: SiteClass = SiteClass::Rule("a cross-reference");

// Each of these matches the text of a line up to the word.
static ROLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[:{](?:py:)?(func|meth|class|attr|exc|data|const|obj|any|deco|type)[:}]`(?:[^`<]*<)?[~!.]*[\w.]*$")
});
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\s*(?:\.\.\s+|[`:]{3,}\{)(?:py:)?(?:auto)?",
        r"(function|method|classmethod|staticmethod|class|attribute|property|data|exception|decorator)(?:::|\})\s+[\w.]*$",
    ))
});
static BY_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^\s*:::\s+|\]\[|\[`)(?:\w+\.)+$"));
static MEMBER_LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*:(?:[a-z]+-)?members:[\w\s,]*$"));
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*[:@](?:param|arg|keyword|type|[ic]?var)(?:\s[^:]*)?\s[\\*]*$"));
static ENTRY_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?: \([^\n]*\):|:\s| : )"));
// And these a whole line above it.
static OWNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:\.\.\s+|[`:]{3,}\{)(?:py:)?(?:auto|current)?(module|class|exception)(?:::|\})\s+([\w.]+)")
});

impl<'a> CensusSurvey<'_, 'a> {
    /// `owner` is the module, when the prose is a comment or a docstring.
    pub(super) fn in_prose(&self, owner: Option<&'a Module>, span: &Span) -> Result<(SiteClass, Role)> {
        let text = self.program.snapshot.text(&span.path)?;
        let line = text[..span.start].rsplit('\n').next().unwrap_or_default();
        let prose = ProseDocument { survey: self, owner, text: &text, span, line };
        if let Some(verdict) = prose.type_comment().or_else(|| prose.documented()).or_else(|| prose.cross_reference()) {
            return Ok((verdict, Role::Prose));
        }
        if !is_expected_output(&text, span.start) {
            return Ok((SiteClass::Mention, Role::Prose));
        }
        let is_path = prose.by_path().is_some_and(|reach| self.reaches_family(&reach));
        Ok(match is_path || self.prints_class_name(line, &text[span.end..]) {
            true => (SiteClass::Rule("a doctest"), Role::Prose),
            false => (SiteClass::Mention, Role::String),
        })
    }

    /// Whether the name, with nothing to qualify it, can only mean the family.
    pub(super) fn is_only_definition(&self) -> bool {
        let definitions =
            self.entries.iter().filter(|it| it.reference.role == Role::Definition && it.module.path.is_some());
        let family_is_tests = self.family.variables.iter().all(|it| it.module.is_test());
        let mut variables = definitions.filter(|it| !it.module.is_test()).flat_map(|it| &it.reference.reach.variables);
        let is_rival = |it: &Variable<'a>| {
            let same_shape =
                if self.family.shape == FamilyShape::Member { it.is_member() } else { it.scope == ScopeId::MODULE };
            same_shape && !self.family.contains(it)
        };
        let is_builtin = is_python_builtin(&self.family.name, PythonVersion::latest_ty().minor, false);
        !(family_is_tests || variables.any(is_rival) || (is_builtin && self.family.shape == FamilyShape::Global))
    }
}

struct ProseDocument<'s, 'p, 'a> {
    survey: &'s CensusSurvey<'p, 'a>,
    owner: Option<&'a Module>,
    text: &'s str,
    span: &'s Span,
    /// The line up to the word.
    line: &'s str,
}

impl<'a> ProseDocument<'_, '_, 'a> {
    fn judge(&self, reach: Reach<'a>, verdict: SiteClass) -> Option<SiteClass> {
        reach.variables.first()?;
        Some(if self.survey.reaches_family(&reach) { verdict } else { SiteClass::Other })
    }

    fn type_comment(&self) -> Option<SiteClass> {
        let (_, comment) = self.line.rsplit_once('#')?;
        let is_type =
            comment.trim_start().strip_prefix("type:").is_some_and(|it| !it.trim_start().starts_with("ignore"));
        let reach =
            is_type.then_some(self.owner?).map(|owner| self.survey.program.quoted(owner, None, range_of(self.span)))?;
        self.judge(reach, SiteClass::Rule("a type comment"))
    }

    /// `:param name:` and the entries of Google's and NumPy's styles, in the docstring of what they describe.
    fn documented(&self) -> Option<SiteClass> {
        let (module, range, after) = (self.owner?, range_of(self.span), &self.text[self.span.end..]);
        let is_entry = self.line.trim_start_matches([' ', '\t', '*']).is_empty() && ENTRY_END.is_match(after);
        if !matches!(Token::at(module, range), Token::Docstring(_))
            || !(is_entry || after.starts_with(':') && FIELD.is_match(self.line))
        {
            return None;
        }
        let (program, name) = (self.survey.program, &self.survey.family.name);
        let parameter = |function: Function<'a>| function.node.parameters.includes(name).then(|| function.local(name));
        let statement =
            module.ancestors(range).into_iter().find(|node| node.is_stmt_class_def() || node.is_stmt_function_def())?;
        let described = if statement.is_stmt_function_def() {
            Function::around(module, range).and_then(parameter)
        } else {
            let class = Class::around(module, range)?;
            let taken = program
                .class_member(class, "__init__")
                .and_then(|it| Function::bound_to(&it).filter_map(parameter).last());
            let heading = self.text[..self.span.start].rsplit('\n').map(|it| it.trim().trim_end_matches(':'));
            let section =
                heading.take(200).find(|it| matches!(*it, "Attributes" | "Args" | "Arguments" | "Parameters"));
            let is_attribute = if is_entry { section == Some("Attributes") } else { self.line.contains("var ") };
            taken.filter(|_| !is_attribute).or_else(|| program.class_member(class, name))
        };
        self.judge(described.into(), SiteClass::Rule("its entry in a docstring"))
    }

    fn cross_reference(&self) -> Option<SiteClass> {
        if matches!(self.survey.family.shape, FamilyShape::Local | FamilyShape::Parameter) {
            return None;
        }
        if BY_PATH.is_match(self.line) {
            return self.judge(self.by_path()?, CROSS_REFERENCE);
        }
        if MEMBER_LIST.is_match(self.line) {
            return self.judge(self.in_directive_above(&["module", "class", "exception"])?, CROSS_REFERENCE);
        }
        let found = ROLE.captures(self.line).or_else(|| DIRECTIVE.captures(self.line));
        let role = found.map(|found| found.extract::<1>().1[0]).or_else(|| self.is_in_summary().then_some("obj"))?;
        let chain = chain_before(self.text, self.span.start);
        let chain =
            &chain[chain.len().saturating_sub(self.line.rsplit(['`', ' ', '<']).next()?.matches('.').count())..];
        if let Some(qualifier) = chain.last() {
            let by_path = self.by_path().and_then(|reach| self.judge(reach, CROSS_REFERENCE));
            return by_path.or_else(|| self.judge(self.owned_by(qualifier), CROSS_REFERENCE));
        }
        let goes_on = self.text[self.span.end..].starts_with('.');
        let wants_member =
            !goes_on && ["meth", "attr", "prop", "classm", "staticm"].iter().any(|it| role.starts_with(it));
        let wants_global = goes_on || matches!(role, "class" | "exc" | "exception" | "function");
        let is_member = self.survey.family.shape == FamilyShape::Member;
        let could_be = if is_member { !wants_global } else { !wants_member };
        let member =
            || self.own_member().filter(|_| !wants_global).and_then(|reach| self.judge(reach, CROSS_REFERENCE));
        let global =
            || self.own_global().filter(|_| !wants_member).and_then(|reach| self.judge(reach, CROSS_REFERENCE));
        let near = if role == "func" { global().or_else(member) } else { member().or_else(global) };
        near.or_else(|| (could_be && self.survey.is_only_definition()).then_some(CROSS_REFERENCE))
    }

    fn by_path(&self) -> Option<Reach<'a>> {
        let from = self.owner.or(self.survey.family.variables.first().map(|it| it.module))?;
        Some(self.survey.program.absolute(from, self.text, range_of(self.span)))
    }

    fn own_member(&self) -> Option<Reach<'a>> {
        let Some(module) = self.owner else { return self.in_directive_above(&["class", "exception"]) };
        Some(
            self.survey
                .program
                .class_member(Class::around(module, range_of(self.span))?, &self.survey.family.name)
                .into(),
        )
    }

    fn own_global(&self) -> Option<Reach<'a>> {
        let Some(module) = self.owner else { return self.in_directive_above(&["module"]) };
        Some(self.survey.program.global(module, &self.survey.family.name).into())
    }

    /// The member of the class or the module that the nearest directive of one of these kinds names.
    fn in_directive_above(&self, kinds: &[&str]) -> Option<Reach<'a>> {
        let lines =
            self.text[..self.span.start].rsplit('\n').skip(1).filter(|line| line.contains("::") || line.contains('}'));
        let mut directives = lines.filter_map(|line| OWNER.captures(line)).map(|found| found.extract::<2>().1);
        let [_, path] = directives.find(|[kind, _]| kinds.contains(kind))?;
        let (program, family, chain) = (self.survey.program, &self.survey.family, path.split('.').collect::<Vec<_>>());
        let owners = program.absolute_values(family.variables.first()?.module, &chain);
        Some(
            owners.map_or_else(
                || self.owned_by(chain[chain.len() - 1]),
                |owners| program.member_of(&owners, &family.name),
            ),
        )
    }

    /// The member of whichever class or module of the family goes by the short name `owner`.
    fn owned_by(&self, owner: &str) -> Reach<'a> {
        let (program, family) = (self.survey.program, &self.survey.family);
        let classes =
            family.classes.iter().flat_map(|class| program.lineage(*class)).filter(|class| class.name() == owner);
        let is_in_owner = |variable: &&Variable| {
            let names = variable.module.path.iter().flat_map(|path| program.module_names(path));
            let defines = variable.binders().any(|binder| binder.kind != Kind::Import);
            variable.scope == ScopeId::MODULE && defines && names.take(1).any(|it| it.rsplit('.').next() == Some(owner))
        };
        let globals = family.variables.iter().filter(is_in_owner).cloned();
        classes
            .filter_map(|class| program.class_member(class, &family.name))
            .chain(globals)
            .map(|it| Some(it).into())
            .collect()
    }

    /// Whether the word ends one of the lines that an `autosummary` directive lists.
    fn is_in_summary(&self) -> bool {
        let is_alone = self.line.starts_with([' ', '\t'])
            && !self.line.trim_start().contains(' ')
            && self.text[self.span.end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        let mut above = self.text[..self.span.start].rsplit('\n').filter(|line| !line.trim().is_empty());
        is_alone
            && above
                .find(|line| !line.starts_with([' ', '\t']) || line.contains("::"))
                .is_some_and(|it| it.contains("autosummary::"))
    }
}
