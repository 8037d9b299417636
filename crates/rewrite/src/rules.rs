//! Compiling patterns and YAML rules.

use ast_grep_config::{GlobalRules, RuleConfig, SerializableRuleConfig, Severity};
use ast_grep_core::Language;
use ast_grep_language::SupportLang;
use regraft_plan::{Error, PathSet, RelPath, Result};

use crate::replacement::marked;

/// The grammars of the languages that Regraft can check.
const LANGUAGES: [SupportLang; 5] =
    [SupportLang::Python, SupportLang::JavaScript, SupportLang::TypeScript, SupportLang::Tsx, SupportLang::Rust];

pub(crate) struct PatternRule {
    pub config: RuleConfig<SupportLang>,
    files: PathSet,
    ignores: PathSet,
}

impl PatternRule {
    pub fn covers(&self, path: &RelPath) -> bool {
        SupportLang::from_path(path.as_str()) == Some(self.config.language)
            && self.files.admits(path)
            && !self.ignores.contains(path)
    }

    fn compile(mut source: SerializableRuleConfig<SupportLang>) -> Result<Self> {
        source.fix = serde_json::from_value(with_marks(serde_json::json!(source.fix))).map_err(|cause| bad(&cause))?;
        // ast-grep does not export the type of these entries: each is a glob, or an object that holds one.
        let globs = |entries: serde_json::Value| {
            let entries = entries.as_array().into_iter().flatten();
            PathSet::new(entries.filter_map(|entry| entry.as_str().or_else(|| entry["glob"].as_str())))
        };
        let (files, ignores) = (globs(serde_json::json!(source.files))?, globs(serde_json::json!(source.ignores))?);
        Ok(Self {
            config: RuleConfig::try_from(source, &GlobalRules::default()).map_err(|cause| bad(&cause))?,
            files,
            ignores,
        })
    }
}

/// A `fix` is a template, an object that holds one, or a list of such objects.
fn with_marks(mut fix: serde_json::Value) -> serde_json::Value {
    match &mut fix {
        serde_json::Value::String(template) => *template = marked(template),
        serde_json::Value::Array(fixes) => fixes.iter_mut().for_each(|fix| *fix = with_marks(fix.take())),
        serde_json::Value::Object(fields) => {
            fields.get_mut("template").into_iter().for_each(|it| *it = with_marks(it.take()))
        }
        _ => {}
    }
    fix
}

pub(crate) fn from_pattern(language: &str, pattern: &str, to: &str) -> Result<Vec<PatternRule>> {
    let language: SupportLang = language.parse().map_err(|_| unknown_language(language))?;
    let rule =
        serde_json::json!({"id": "pattern", "language": language.to_string(), "rule": {"pattern": pattern}, "fix": to});
    from_yaml(&rule.to_string())
}

pub(crate) fn from_yaml(yaml: &str) -> Result<Vec<PatternRule>> {
    let sources =
        ast_grep_config::from_multiple::<SerializableRuleConfig<SupportLang>>(yaml).map_err(|cause| bad(&cause))?;
    let mut rules = Vec::new();
    for source in sources.into_iter().filter(|source| source.fix.is_some() && !matches!(source.severity, Severity::Off))
    {
        if !LANGUAGES.contains(&source.language) {
            return Err(unknown_language(&source.language.to_string()));
        }
        // TypeScript's rules cover `.tsx` files too, unless they use syntax that cannot occur there.
        let tsx = (source.language == SupportLang::TypeScript)
            .then(|| SerializableRuleConfig { language: SupportLang::Tsx, ..source.clone() });
        rules.push(PatternRule::compile(source)?);
        rules.extend(tsx.and_then(|source| PatternRule::compile(source).ok()));
    }
    if rules.is_empty() {
        return Err(Error::invalid("bad-rule", "no rule has a `fix`", "say what a match becomes, under `fix`"));
    }
    Ok(rules)
}

fn bad(cause: &dyn std::error::Error) -> Error {
    let causes = std::iter::successors(Some(cause), |cause| cause.source())
        .map(|cause| cause.to_string().trim_end_matches('.').to_owned());
    let hint = "a pattern is one piece of valid code, with $NAME for one node and $$$NAME for several";
    Error::invalid("bad-rule", causes.collect::<Vec<_>>().join(": "), hint)
}

fn unknown_language(name: &str) -> Error {
    Error::invalid(
        "unknown-language",
        format!("`rewrite` has no grammar for {name}"),
        "name python, javascript, typescript, tsx or rust",
    )
}
