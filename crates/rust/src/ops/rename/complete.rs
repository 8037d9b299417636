//! What a rename changes besides the words themselves.

use std::collections::BTreeMap;

use regraft_model::{Census, Kind, Site, Spelling};
use regraft_plan::{Basis, Draft, Error, RelPath, Result, Span};

use super::outside;
use crate::{
    ops::own_place,
    semantic::{Analysis, Configuration, ModulePlacement, OccurrenceReader, Oracle, Setting, Shape, is_rust},
    syntax::unraw,
};

pub(crate) fn complete(oracle: &Oracle, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
    let (analysis, mut extents) = (oracle.analysis, Vec::new());
    let mut reader = OccurrenceReader::new(analysis);
    for site in census.references() {
        clear_before(analysis, &mut reader, site, name, draft)?;
    }
    for definition in census.binding.family.iter().filter(|span| census.references().any(|site| site.span == **span)) {
        move_module(oracle, definition, unraw(name), draft)?;
        if is_rust(&definition.path) {
            outside::keep_outside_name(analysis, definition, name, draft)?;
            extents.extend(analysis.source(&definition.path)?.definition_at(definition).map(|it| it.extent.clone()));
        }
    }
    // The path of a module is given up with its file.
    if census.symbol().kind != Kind::Module {
        own_place::give_up_type_names(oracle, &extents, draft)?;
    }
    warn_of_unchecked(analysis, census, draft)
}

/// Deletes the old name's `r#`, and the `ref mut ` of shorthand that is written out.
fn clear_before(
    analysis: &Analysis,
    reader: &mut OccurrenceReader,
    site: &Site,
    name: &str,
    draft: &mut Draft,
) -> Result<()> {
    let (span, text) = (&site.span, analysis.snapshot.text(&site.span.path)?);
    let raw = if text[..span.start].ends_with("r#") { 2 } else { 0 };
    let is_spelled_out = site.spelling != Spelling::default();
    if raw == 0 && !is_spelled_out && !name.starts_with("r#") {
        return Ok(());
    }
    let occurrence = reader.read(span)?;
    let length = match (occurrence.shape, occurrence.setting) {
        (Shape::Shorthand { modifiers, .. }, _) if is_spelled_out => raw + modifiers,
        (Shape::Capture, Setting::Code | Setting::MacroBody) if name.starts_with("r#") => {
            let message =
                format!("a format string at {} reads it, and cannot read `{name}`", analysis.snapshot.disk_place(span));
            return Err(Error::refused("name-conflict", message, "choose a name that is no keyword"));
        }
        _ => raw,
    };
    let before = Span::new(&span.path, span.start - length..span.start);
    draft.replace_because(&before, "", Basis::Rule, Some("part of how the old name was written".into()));
    Ok(())
}

/// Moves the file and the folder that are named after a module.
fn move_module(oracle: &Oracle, declaration: &Span, name: &str, draft: &mut Draft) -> Result<()> {
    let analysis = oracle.analysis;
    let (modules, old) = (analysis.modules()?, analysis.word(declaration)?);
    for module in modules.declared_by(declaration) {
        if module.placement == ModulePlacement::ByName && module.file.file_name() != "mod.rs" {
            draft.move_file(&module.file, &module.file.parent().join(&format!("{name}.rs"))?);
        }
        let inner = modules.all.iter().filter(|it| it.krate == module.krate && it.path.starts_with(&module.path));
        own_place::give_up(oracle, &inner.map(|it| it.span()).collect::<Vec<_>>(), draft)?;
        let is_own = |file: &RelPath| {
            modules.of_file(file).any(|it| it.krate == module.krate && it.path.starts_with(&module.path))
        };
        let is_rust_below = |folder: &RelPath| analysis.snapshot.files_under(folder).iter().any(is_own);
        // A folder of that name with none of the module's files in it is something else's, such as test data.
        if module.folder.file_name() == old
            && module.placement != ModulePlacement::ByAttribute
            && is_rust_below(&module.folder)
        {
            let to = module.folder.parent().join(name)?;
            for file in analysis.snapshot.everything_under(&module.folder) {
                draft.move_file(&file, &to.join(file.below(&module.folder).unwrap_or_default())?);
            }
        }
    }
    Ok(())
}

fn warn_of_unchecked(analysis: &Analysis, census: &Census, draft: &mut Draft) -> Result<()> {
    let mut first_under = BTreeMap::new();
    for site in census.references().filter(|site| is_rust(&site.span.path)) {
        first_under.entry(analysis.guard(&site.span)?).or_insert(&site.span);
    }
    let settings = &analysis.host()?.settings;
    for (guard, span) in first_under {
        if analysis.package_of(&span.path)?.is_some_and(|it| Configuration::reaching(it, &guard, settings).is_none()) {
            let place = analysis.snapshot.disk_place(span);
            draft.warn(format!("code under `cfg({guard})` is edited, as at {place}, but not compiled on this machine"));
        }
    }
    Ok(())
}
