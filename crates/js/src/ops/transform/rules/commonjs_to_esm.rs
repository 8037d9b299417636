//! `require` and `module.exports` become `import` and `export`.
//!
//! Node reads all `.js` files of a package in one way, so they change together, and its `type` with them.

use std::{collections::BTreeMap, path::Path};

use oxc_span::Span as Range;
use regraft_model::transform::{About, Obstacle, Safety, Tier};
use regraft_plan::{Error, RelPath, Span, pattern};

use crate::{
    ops::transform::{
        JsFile, JsRule, Outcome,
        conversion::{self, Conversion, ConvertedExports, Require, Required, aliased},
        functions::free_name,
        require,
    },
    semantic::{
        modules::{ImportKind, ResolvedTarget, manifest::PackageJson},
        project::JsProject,
    },
    syntax::{is_source, is_typed},
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "commonjs_to_esm",
        tier: Tier::Debt,
        safety: Safety::NamedOnly(
            "these files are now ES modules, which run in strict mode and which outside code must `import`",
        ),
        summary: "`require` and `module.exports` become `import` and `export`",
        before: "const { join } = require(\"path\");\n\nconst home = join(\"a\", \"b\");\nmodule.exports = { home };\n",
        after: "import { join } from \"node:path\";\n\nconst home = join(\"a\", \"b\");\nexport { home };\n",
        preconditions: "ES2015. All `.js` files of a package convert together and `package.json` gets `\"type\": \"module\"`, \
            or none does; a TypeScript file converts alone. A project with no `package.json` gets one. Every `require` is at \
            the top level, in no cycle, and before other code unless it loads a built-in module. Nothing relies on sloppy \
            mode. Nothing else uses `require`, `module`, `exports`, `__dirname` or `__filename`, and no file that \
            stays CommonJS loads one that converts.",
        trigger: r"(?-u:\b)(?:require\s*\(|exports(?-u:\b))",
    },
    find,
};

/// The files that convert together.
type ConversionUnit = BTreeMap<RelPath, Conversion>;

fn find(file: &mut JsFile) {
    let (project, path) = (file.project, file.parsed.path);
    if !matches!(path.extension(), "js" | "jsx" | "ts" | "tsx" | "mts") || !uses_commonjs(project, path) {
        return;
    }
    let manifest = project.resolver.manifests_of(path).next();
    let is_alone = !is_plain(path) || manifest.is_some_and(|it| it.json["type"] == "module");
    let files = if is_alone { vec![path.clone()] } else { files_of(project, manifest) };
    // One file speaks for its package.
    let speaker = files.iter().find(|other| file.pass.is_open(other) && uses_commonjs(project, other));
    if speaker == Some(path) {
        let outcome = rewrite(file, manifest, &files);
        file.site(Range::empty(0), outcome);
    }
}

fn is_plain(path: &RelPath) -> bool {
    matches!(path.extension(), "js" | "jsx")
}

fn uses_commonjs(project: &JsProject, path: &RelPath) -> bool {
    let has_globals = |parsed: &crate::syntax::Parsed| {
        let mut globals = parsed.scoping().root_unresolved_references().keys();
        globals.any(|name| matches!(name.as_str(), "require" | "module" | "exports"))
    };
    project.parse(path, has_globals).unwrap_or(false)
}

/// With no manifest, those that are in no package.
fn files_of(project: &JsProject, manifest: Option<&PackageJson>) -> Vec<RelPath> {
    let folder = manifest.map(|it| &it.folder);
    let belongs =
        |path: &&RelPath| is_plain(path) && project.resolver.manifests_of(path).next().map(|it| &it.folder) == folder;
    project.snapshot.files().iter().filter(belongs).cloned().collect()
}

fn rewrite(file: &JsFile, manifest: Option<&PackageJson>, files: &[RelPath]) -> Outcome {
    file.needs(2015)?;
    let project = file.project;
    let unreadable = |error: Error| Obstacle::new(error.message);
    let mut edits = Vec::new();
    if is_plain(file.parsed.path) {
        edits.extend(match manifest {
            Some(manifest) => set_type(project, manifest).map_err(unreadable)?,
            None => {
                let path = RelPath::new("package.json").map_err(unreadable)?;
                require(!project.snapshot.is_file(&path), "package.json cannot be read")?;
                Some((Span::new(&path, 0..0), "{\n  \"type\": \"module\"\n}\n".into()))
            }
        });
    }
    let mut unit = ConversionUnit::new();
    for path in files {
        unit.insert(
            path.clone(),
            project.parse(path, |parsed| conversion::read(project, parsed)).map_err(unreadable)??,
        );
    }
    let locks = unit.values().any(|it| it.locking.locks);
    if let Some(write) = unit.values().find_map(|it| it.locking.silent_write.clone()).filter(|_| locks) {
        return Err(Obstacle::at(
            write,
            "the package has read-only properties, and in strict mode a write to one throws",
        ));
    }
    for (path, conversion) in &unit {
        let mut values = Vec::new();
        if project.is_in_cycle(path) {
            return Err(Obstacle::at(
                Span::new(path, 0..0),
                "this file is in a cycle, which ES modules load differently",
            ));
        }
        check_importers(project, &unit, path).map_err(unreadable)??;
        for require in &conversion.requires {
            edits.push((require.statement.clone(), import(project, &unit, require, &mut values)?));
        }
        edits.extend(conversion.edits.iter().cloned());
    }
    require(!edits.is_empty(), "it has nothing that converts")?;
    Ok(edits)
}

fn set_type(project: &JsProject, manifest: &PackageJson) -> regraft_plan::Result<Option<(Span, String)>> {
    let path = manifest.folder.join("package.json")?;
    let text = project.snapshot.text(&path)?;
    if let Some(old) = pattern(r#""type"\s*:\s*"commonjs""#).find(&text).filter(|_| manifest.json["type"] == "commonjs")
    {
        return Ok(Some((Span::new(&path, old.range()), "\"type\": \"module\"".into())));
    }
    let start = text.find('{').map_or(0, |at| at + 1);
    let rest = text[start..].trim_start();
    let (gap, comma) = (&text[start..text.len() - rest.len()], if rest.starts_with('}') { "" } else { "," });
    let entry = (Span::new(&path, start..start), format!("{gap}\"type\": \"module\"{comma}"));
    Ok(manifest.json["type"].is_null().then_some(entry))
}

/// Whoever takes something from a file whose exports change must be one of the `require`s that change with it.
fn check_importers(project: &JsProject, unit: &ConversionUnit, path: &RelPath) -> regraft_plan::Result<Outcome<()>> {
    let changes_exports = unit[path].exports != ConvertedExports::Nothing;
    for importer in project.importers(path)? {
        for import in &project.module(&importer)?.imports {
            let is_required = import.kind == ImportKind::Require;
            let breaks = if is_required {
                !unit.contains_key(&importer) && (changes_exports || is_plain(path))
            } else {
                changes_exports
            };
            if breaks && project.resolve(&importer, &import.specifier) == ResolvedTarget::File(path.clone()) {
                return Ok(Err(Obstacle::at(
                    import.span.clone(),
                    "this loads a converted file in a way that would no longer work",
                )));
            }
        }
    }
    Ok(Ok(()))
}

/// `values` holds the specifier and the name of each module that the file has imported as a value so far.
fn import(
    project: &JsProject,
    unit: &ConversionUnit,
    require: &Require,
    values: &mut Vec<(String, String)>,
) -> Outcome<String> {
    let Require { statement, specifier, quote, terminator, taken, after } = require;
    let blocked = |reason: &str| Obstacle::at(statement.clone(), reason);
    let from = &statement.path;
    let (specifier, source) = locate(project, unit, from, specifier).map_err(blocked)?;
    if after.is_some() && !matches!((taken, &source), (Required::Whole(..), Offering::BuiltIn)) {
        return Err(Obstacle::at(after.clone(), "this runs before a `require`, and imports are hoisted"));
    }
    let has = |name: &String| !matches!(&source, Offering::Names(names) if !names.contains(name));
    let clause = match (taken, &source) {
        (Required::Nothing, _) => String::new(),
        (Required::Members(members), Offering::BuiltIn | Offering::Names(_))
            if members.iter().all(|(name, _)| has(name)) =>
        {
            format!(
                "{{ {} }} from ",
                members.iter().map(|(name, local)| aliased(name, local)).collect::<Vec<_>>().join(", ")
            )
        }
        (Required::Whole(name, Some(read)), Offering::Names(_)) if read.iter().all(has) => format!("* as {name} from "),
        (Required::Whole(name, Some(_)), Offering::BuiltIn) if is_typed(from) => format!("* as {name} from "),
        (Required::Whole(name, _), Offering::BuiltIn | Offering::Value) => {
            values.push((specifier.clone(), name.clone()));
            format!("{name} from ")
        }
        (Required::Members(members), Offering::Value) => {
            let text = project.snapshot.text(from).map_err(|error| Obstacle::new(error.message))?;
            let name = module_name(&specifier, |name| text.contains(name) || values.iter().any(|it| it.1 == name));
            let member =
                |(key, local): &(String, String)| if key == local { key.clone() } else { format!("{key}: {local}") };
            let members = members.iter().map(member).collect::<Vec<_>>().join(", ");
            if let Some((_, known)) = values.iter().find(|it| it.0 == specifier) {
                return Ok(format!("const {{ {members} }} = {known}{terminator}"));
            }
            values.push((specifier.clone(), name.clone()));
            return Ok(format!(
                "import {name} from {quote}{specifier}{quote}{terminator}\nconst {{ {members} }} = {name}{terminator}"
            ));
        }
        _ => return Err(blocked("this takes something that the module would not export by name")),
    };
    Ok(format!("import {clause}{quote}{specifier}{quote}{terminator}"))
}

/// What `import` must say in `from` for `specifier`, and what it then gets.
fn locate(
    project: &JsProject,
    unit: &ConversionUnit,
    from: &RelPath,
    specifier: &str,
) -> Result<(String, Offering), &'static str> {
    let is_whole_package = specifier.matches('/').count() <= usize::from(specifier.starts_with('@'));
    match project.resolve(from, specifier) {
        ResolvedTarget::File(target) if is_source(&target) => {
            let relative = target.relative_to(&from.parent());
            let written = match () {
                () if !is_plain(from) || !specifier.starts_with('.') => specifier.into(),
                () if relative.starts_with("../") => relative,
                () => format!("./{}", relative.trim_start_matches("./")),
            };
            Ok((written, Offering::of(project, unit, &target)))
        }
        ResolvedTarget::File(_) => Err("this loads data, which `import` takes only with attributes"),
        ResolvedTarget::Library(None) if specifier.starts_with("node:") => Ok((specifier.into(), Offering::BuiltIn)),
        ResolvedTarget::Library(None) if project.is_built_in(from, specifier) => {
            Ok((format!("node:{specifier}"), Offering::BuiltIn))
        }
        ResolvedTarget::Library(Some(file)) if has_own_esm(&file) => {
            Err("this package gives `import` another module, which may have no default export")
        }
        ResolvedTarget::Library(_) if is_whole_package => Ok((specifier.into(), Offering::Value)),
        _ => Err("`import` may not find what this names"),
    }
}

/// `mathModule` for `./lib/math.js`.
fn module_name(specifier: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut words = specifier.trim_end_matches(".js").rsplit(|c: char| !c.is_ascii_alphabetic());
    let word = words.find(|word| !word.is_empty() && *word != "index").unwrap_or("the");
    free_name(&format!("{word}Module"), is_taken)
}

/// Whether the installed package that holds `file` is an ES module, or has one beside its CommonJS.
fn has_own_esm(file: &Path) -> bool {
    let folders = file.ancestors().take_while(|folder| !folder.ends_with("node_modules"));
    let mut manifests = folders.filter_map(|folder| std::fs::read_to_string(folder.join("package.json")).ok());
    let marks = pattern(r#""import"\s*:|"type"\s*:\s*"module""#);
    manifests.any(|manifest| marks.is_match(&manifest))
}

/// What a required module offers to `import`.
enum Offering {
    /// Both its names and, as the default, itself.
    BuiltIn,
    Names(Vec<String>),
    /// Only a default.
    Value,
}

impl Offering {
    fn of(project: &JsProject, unit: &ConversionUnit, path: &RelPath) -> Self {
        match unit.get(path).map(|conversion| &conversion.exports) {
            Some(ConvertedExports::Named(names)) => Self::Names(names.clone()),
            Some(ConvertedExports::Default) => Self::Value,
            _ => match project.module(path) {
                Ok(module) if module.is_commonjs => Self::Value,
                module => {
                    Self::Names(module.iter().flat_map(|it| &it.exports).map(|export| export.name.clone()).collect())
                }
            },
        }
    }
}
