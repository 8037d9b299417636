//! The new names that a template, or an import of a stylesheet, could not spell.

use oxc_syntax::identifier::is_identifier_name;
use regraft_model::{Census, Role, Site};
use regraft_plan::{Error, Result};

use crate::{
    semantic::project::JsProject,
    syntax::{
        component::{Dialect, casing::kebab},
        stylesheet::is_stylesheet,
    },
};

pub(super) fn check_spelling(project: &JsProject, census: &Census, name: &str) -> Result<()> {
    for site in census.references().filter(|site| site.role != Role::Prose) {
        let text = project.snapshot.text(&site.span.path)?;
        if let Some((message, hint)) = obstacle(&text, site, census.name(), name) {
            let error = Error::refused("name-conflict", message, hint);
            return Err(error.note(project.snapshot.disk_place(&site.span), project.snapshot.excerpt(&site.span)));
        }
    }
    Ok(())
}

fn obstacle(text: &str, site: &Site, old: &str, name: &str) -> Option<(String, &'static str)> {
    let (before, written, after) = (&text[..site.span.start], &text[site.span.range()], &text[site.span.end..]);
    let dialect = Dialect::of(&site.span.path);
    let is_tag = dialect.is_some() && site.role == Role::Use && before.ends_with("</")
        || before.ends_with('<') && dialect.is_some() && !after.starts_with(['.', '>', '[', ',']);
    let is_in_text =
        before.ends_with(['"', '\'', '`']) && after.starts_with(['"', '\'', '`']) || is_stylesheet(&site.span.path);
    if is_tag && old.starts_with(char::is_uppercase) && name.starts_with(char::is_lowercase) {
        Some((format!("the template would read <{name}> as an element"), "start the name with a capital"))
    } else if dialect == Some(Dialect::Vue)
        && written != old
        && written.starts_with("v-")
        && !before.ends_with(['<', '/'])
        && !kebab(name).starts_with("v-")
    {
        Some((format!("`{name}` could not be used as a directive"), "start the name with `v` and a capital"))
    } else if !is_identifier_name(name)
        && !is_in_text
        && is_identifier_name(written)
        && site.span.path.extension() != "vue"
    {
        Some((
            format!("`{name}` cannot be written without quotes, as `{old}` is"),
            "choose a name of letters and digits",
        ))
    } else {
        None
    }
}
