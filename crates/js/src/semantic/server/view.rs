//! A file as TypeScript is shown it. A component goes by the name of a script, with its template as code.

use std::ops::Range;

use regraft_plan::{RelPath, Result};

use crate::{
    semantic::project::JsProject,
    syntax::{
        Parsed,
        component::{
            Component, Dialect, INSTANCE, TemplatePieceKind,
            typed::{FacetType, epilogue, facet_types, prelude},
        },
    },
};

pub(super) struct FileView {
    pub known_as: RelPath,
    /// The first is the whole file, with all but its scripts blank.
    pub runs: Vec<ViewRun>,
    /// What follows them. It repeats text of the file, which is asked about in its own place.
    pub repeats: Vec<ViewRun>,
    scripts: Vec<Range<usize>>,
}

pub(super) struct ViewRun {
    pub text: String,
    /// `None` for text that is made up.
    pub origin: Option<Range<usize>>,
}

impl ViewRun {
    fn made_up(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: None }
    }
}

impl FileView {
    pub fn of(project: &JsProject, path: &RelPath) -> Result<Self> {
        let text = project.snapshot.text(path)?;
        let plain = || {
            let runs = vec![ViewRun { text: text.to_string(), origin: Some(0..text.len()) }];
            Ok(Self { known_as: path.clone(), runs, repeats: Vec::new(), scripts: Vec::new() })
        };
        if Dialect::of(path).is_none() && !text.contains("@angular/") {
            return plain();
        }
        project.parse_with_templates(path, |parsed| {
            parsed.component.map_or_else(plain, |it| Self::of_component(project, parsed, it))
        })?
    }

    fn of_component(project: &JsProject, parsed: &Parsed, component: &Component) -> Result<Self> {
        let (path, text) = (parsed.path, parsed.program.source_text);
        let mut runs = vec![ViewRun { text: component.script_code(text), origin: Some(0..text.len()) }];
        for piece in &component.template.pieces {
            let is_made_up = matches!(piece.kind, TemplatePieceKind::Glue | TemplatePieceKind::Opening);
            runs.push(ViewRun { text: piece.text.clone(), origin: (!is_made_up).then(|| piece.origin.clone()) });
            if piece.kind == TemplatePieceKind::Opening {
                runs.push(ViewRun::made_up(prelude(parsed, component, piece.origin.start)));
            }
        }
        let mut repeats = Vec::new();
        for FacetType { facet, before, code, after } in facet_types(parsed) {
            repeats.push(ViewRun::made_up(format!("\nconst {} = {before}", FacetType::variable(facet))));
            repeats.push(ViewRun { text: text[code.clone()].into(), origin: Some(code) });
            repeats.push(ViewRun::made_up(format!("{after};")));
        }
        let declarations = include_str!("../../../inject/regraft-template.d.ts");
        let instance = instance_of_file(project, path)?;
        repeats.push(ViewRun::made_up(format!(
            "\n{}{instance}\nexport {{}};\n{declarations}",
            epilogue(parsed, component)
        )));
        let known_as = match Dialect::of(path) {
            Some(_) => RelPath::new(&format!("{path}.{}", component.extension))?,
            None => path.clone(),
        };
        Ok(Self { known_as, runs, repeats, scripts: component.scripts.clone() })
    }

    /// The index of the run that takes what is added at `offset` of the file.
    pub fn run_at(&self, offset: usize) -> usize {
        let touches = |range: &Range<usize>| range.start <= offset && offset <= range.end;
        let in_template = self.runs.iter().skip(1).position(|run| run.origin.as_ref().is_some_and(touches));
        in_template.filter(|_| !self.scripts.iter().any(|script| script.contains(&offset))).map_or(0, |index| index + 1)
    }
}

/// The declaration of the instance, for a template of Angular in a file of its own.
fn instance_of_file(project: &JsProject, path: &RelPath) -> Result<String> {
    if path.extension() != "html" {
        return Ok(String::new());
    }
    let mut instances = Vec::new();
    for class in project.directives()?.of_template(path).map(|class| &class.name) {
        let (name, way) = (&project.snapshot.text(&class.path)?[class.range()], class.path.relative_to(&path.parent()));
        let is_named = project.module(&class.path)?.exports.iter().any(|export| export.name == name);
        instances.push(format!(
            "(typeof import({:?}).{})[\"prototype\"]",
            format!("./{way}"),
            if is_named { name } else { "default" }
        ));
    }
    Ok(format!("declare const {INSTANCE}: {};", instances.join(" | ")))
}
