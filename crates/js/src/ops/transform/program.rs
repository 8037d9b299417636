//! Files that are whole programs, so that every value in them is made in sight.

use oxc_ast::{AstKind, ast::Statement};
use regraft_model::lists;
use regraft_plan::RelPath;

use super::JsFile;

/// The globals of the language and of Node.js that hand a file to no other code, and make no value with a `valueOf` of
/// its own.
const PLAIN_GLOBALS: &str = "Array BigInt Boolean Buffer Date Error Infinity JSON Map Math NaN Number Object Promise \
    RangeError RegExp Set String Symbol SyntaxError TypeError URL Uint8Array WeakMap WeakSet __dirname __filename \
    arguments clearInterval clearTimeout console decodeURIComponent encodeURIComponent isFinite isNaN parseFloat \
    parseInt process queueMicrotask require setImmediate setInterval setTimeout structuredClone undefined";

impl JsFile<'_, '_> {
    /// Whether the file runs something, exports nothing, and loads nothing but Node's own modules.
    pub fn is_whole_program(&self) -> bool {
        *self.facts.is_whole_program.get_or_init(|| {
            let (parsed, module) = (self.parsed, self.project.module_of(self.parsed));
            let is_built_in = |specifier: &str| {
                !matches!(specifier.trim_start_matches("node:"), "vm" | "module")
                    && self.project.is_built_in(parsed.path, specifier)
            };
            let reaches_out = |(node, kind)| match kind {
                AstKind::ThisExpression(_) => parsed.this_scope(node).is_none(),
                AstKind::IdentifierReference(name) => {
                    parsed.symbol_of(name).is_none()
                        && !lists(PLAIN_GLOBALS, &name.name)
                        && !parsed.user(node).kind().is_type()
                }
                _ => false,
            };
            let is_ambient = |it: &Statement| it.as_declaration().is_some_and(|it| it.declare());
            parsed.component.is_none()
                && module.exports.is_empty()
                && module.stars.is_empty()
                && !module.loads_by_value
                && module.imports.iter().all(|import| is_built_in(&import.specifier))
                && parsed.program.body.iter().any(|it| matches!(it, Statement::ExpressionStatement(_)))
                && !parsed.program.body.iter().any(is_ambient)
                && !self.nodes().any(reaches_out)
        })
    }

    /// Whether another script or a page may use this script's global `name`.
    pub fn shares_global(&self, name: &str) -> bool {
        let word = format!(r"(?:^|[^\w$]){}(?:$|[^\w$])", regex::escape(name));
        let is_page = |path: &RelPath| matches!(path.extension(), "html" | "htm" | "php" | "ejs" | "hbs" | "erb");
        !self.is_whole_program()
            || self.parsed.program.source_text.contains(&format!("this.{name}"))
            || self.pass.search(&word).iter().any(|user| user.path != *self.parsed.path)
            || !self.project.snapshot.containing_any(&[name], is_page).is_ok_and(|pages| pages.is_empty())
    }

    /// Whether the file is a whole program in which nothing matches `pattern`.
    pub fn is_program_without(&self, pattern: &str) -> bool {
        self.is_whole_program() && self.pass.search(pattern).iter().all(|found| found.path != *self.parsed.path)
    }
}
