//! The file that an address will have when no document has it yet.

use regraft_plan::{Error, RelPath, Result};

use crate::{
    address::{self, Address},
    format::Format,
    project::SpecProject,
    tree::Tree,
};

/// The project and the doc path that `argument` names, for something that is now in the file `near`.
pub fn locate<'a>(tree: &'a Tree, argument: &'a str, near: &RelPath) -> Result<(&'a SpecProject, &'a str)> {
    let outside = tree.argument_place();
    let locator = Address::whole(argument).map(|address| tree.locator(&argument[address.locator], &outside));
    let is_plain =
        |path: &str| path.split('/').all(|part| !["", ".", ".."].contains(&part) && !part.contains(['*', '@']));
    let locator = locator.filter(|locator| is_plain(locator.doc_path)).ok_or_else(|| {
        let message = format!("`{argument}` is not the address of a document");
        Error::invalid("bad-address", message, "write spec://<namespace>/<doc-path>")
    })?;
    let project = tree.addressed(locator, Some(near)).ok_or_else(|| {
        let message = format!("the source of {} is not on disk", locator.namespace);
        Error::refused("not-on-disk", message, "name this project or one of its packages")
    })?;
    Ok((project, locator.doc_path))
}

/// The file for `doc_path` in `project`. It is like the file `model`: in format, and in the words after its number.
pub fn file_for(project: &SpecProject, doc_path: &str, format: Format, model: Option<&RelPath>) -> Result<RelPath> {
    let bare = doc_path.strip_suffix(&format!(".{}", format.extension())).unwrap_or(doc_path);
    let stem = address::last_segment(bare);
    let words = model.and_then(|model| model.stem().strip_prefix(address::document_number(model.stem())?));
    let words = words.filter(|_| address::document_number(stem) == Some(stem)).unwrap_or("");
    let name = format!("{bare}{words}.{}", format.extension());
    let (usual, plain) = (project.root.join("spec")?.join(&name)?, project.root.join(&name)?);
    let is_extra =
        model.is_some_and(|model| project.paths(&project.config.root_spec_docs).any(|extra| extra == *model));
    let fits = |file: &RelPath| project.doc_path(file) == address::shorten(bare);
    if fits(&plain) && (project.shelves(&plain) || is_extra && !bare.contains('/')) {
        Ok(plain)
    } else if project.shelves(&usual) {
        Ok(usual)
    } else {
        let message = format!("{usual} would be outside the `spec_roots` of {}", project.public_name());
        Err(Error::refused("outside-spec-roots", message, "choose a doc path inside one of them"))
    }
}
