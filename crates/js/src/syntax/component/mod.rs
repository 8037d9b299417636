//! Files that mix scripts and markup, read as one program: Vue, Svelte, Astro, MDX and Angular's templates.
//!
//! The scripts stay at their own offsets, with all else blank. After them comes the template, written as JavaScript
//! that has the same scopes:
//!
//! ```text
//! <li v-for="row in rows">{{ row.name }}</li>      __each(__self.rows, async (row) => { [row.name]; });
//! ```
//!
//! oxc parses both at once, and each node of the template then gets the span of the text that it was made from. So
//! every pass finds a use in a template as it finds one in a script. TypeScript is shown the same code.
//!
//! What is no code there, such as the name of an attribute that sets a prop, is listed beside it in the [`Template`].

mod angular;
mod astro;
pub(crate) mod casing;
mod holes;
mod markup;
mod microsyntax;
pub(crate) mod offers;
mod svelte;
mod template;
pub(crate) mod typed;
mod vue;
mod writer;

use std::ops::Range;

pub(crate) use angular::metadata_of;
pub(crate) use holes::closing_brace;
use regraft_plan::RelPath;
pub(crate) use template::{CLASSES, ComponentTag, Facet, INSTANCE, Label, PASSING, Template, TemplatePieceKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Angular,
    Astro,
    Mdx,
    Svelte,
    Vue,
}

impl Dialect {
    pub fn of(path: &RelPath) -> Option<Self> {
        match path.extension() {
            "astro" => Some(Self::Astro),
            "html" => Some(Self::Angular),
            "mdx" => Some(Self::Mdx),
            "svelte" => Some(Self::Svelte),
            "vue" => Some(Self::Vue),
            _ => None,
        }
    }
}

/// Whether the file is a module whose default export is made of its markup.
pub(crate) fn is_component(path: &RelPath) -> bool {
    Dialect::of(path).is_some_and(|dialect| dialect != Dialect::Angular)
}

pub(crate) struct Component {
    pub dialect: Dialect,
    /// The language of the scripts.
    pub extension: &'static str,
    pub scripts: Vec<Range<usize>>,
    /// Whether the template sees the script's names. If not, it sees only the members of the component's instance.
    pub shares_scope: bool,
    pub template: Template,
}

impl Component {
    /// `None` for a file of another kind.
    pub fn read(path: &RelPath, text: &str) -> Option<Self> {
        Some(match Dialect::of(path)? {
            Dialect::Angular => angular::read_file(text),
            Dialect::Astro => astro::read(text),
            Dialect::Mdx => astro::read_mdx(text),
            Dialect::Svelte => svelte::read(text),
            Dialect::Vue => vue::read(text),
        })
    }

    /// The same, and also for a script that holds templates in strings.
    pub fn read_with_inline(path: &RelPath, text: &str) -> Option<Self> {
        Self::read(path, text).or_else(|| angular::read_inline(path, text))
    }

    pub fn in_script(&self, offset: usize) -> bool {
        self.scripts.iter().any(|script| script.contains(&offset))
    }

    /// Whether a name that nothing in the template declares is a member of the component's instance.
    pub fn has_instance(&self) -> bool {
        matches!(self.dialect, Dialect::Angular | Dialect::Vue)
    }

    /// `text` with all but the scripts blank.
    pub fn script_code(&self, text: &str) -> String {
        only_scripts(text, &self.scripts, self.dialect != Dialect::Angular)
    }
}

/// With `are_ended`, a line end keeps each script from running on into the next.
fn only_scripts(text: &str, scripts: &[Range<usize>], are_ended: bool) -> String {
    let mut code: Vec<u8> = text.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { byte } else { b' ' }).collect();
    for script in scripts {
        code[script.clone()].copy_from_slice(text[script.clone()].as_bytes());
        code.get_mut(script.end).filter(|_| are_ended).into_iter().for_each(|end| *end = b'\n');
    }
    String::from_utf8_lossy(&code).into_owned()
}
