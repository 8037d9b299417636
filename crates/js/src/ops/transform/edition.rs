//! The oldest edition of ECMAScript that a file must run on.

use oxc_ast::{AstKind, ast::ObjectPropertyKind};
use regraft_model::transform::Obstacle;

use super::{JsFile, Outcome};

/// The first release of Node.js with all that the transforms use of each edition.
const NODE_RELEASES: [((u32, u32), u32); 4] = [((8, 3), 2018), ((7, 6), 2017), ((6, 0), 2016), ((0, 0), 2009)];

impl JsFile<'_, '_> {
    /// The compiler's `target`, else `engines.node`, else the newest syntax that the file has already.
    pub fn needs(&self, year: u32) -> Outcome<()> {
        let spelled = || self.nodes().map(|(_, kind)| edition_of(kind)).max().unwrap_or_default();
        let reason = match self.declared_edition() {
            Some(oldest) if oldest >= year => return Ok(()),
            Some(oldest) if oldest < 2015 => format!("it needs ES{year}, and the project supports ES5"),
            Some(oldest) => format!("it needs ES{year}, and the project supports ES{oldest}"),
            None if self.facts.spelled_edition.get_or_init(spelled) >= &year => return Ok(()),
            None => format!(
                "it needs ES{year}, and the project names no edition: set `target` in tsconfig.json or jsconfig.json, \
                or `engines.node` in package.json"
            ),
        };
        Err(Obstacle::new(reason))
    }

    fn declared_edition(&self) -> Option<u32> {
        let (resolver, path) = (&self.project.resolver, self.parsed.path);
        let target = resolver.config(path).and_then(|config| of_target(config.compiler_options.target.as_deref()?));
        target.or_else(|| {
            resolver.manifests_of(path).find_map(|manifest| of_node(manifest.json["engines"]["node"].as_str()?))
        })
    }
}

fn of_target(target: &str) -> Option<u32> {
    match target.to_ascii_lowercase().strip_prefix("es")? {
        "3" | "5" => Some(2009),
        "6" => Some(2015),
        "next" => Some(u32::MAX),
        year => year.parse().ok(),
    }
}

/// From the lowest version that a range such as `^14.17 || >=16` allows.
fn of_node(range: &str) -> Option<u32> {
    let lowest = |alternative: &str| {
        let bound = alternative.trim_start_matches([' ', '>', '=', '^', '~', 'v']);
        let mut numbers = bound.split(['.', ' ']).map(|number| number.parse().ok());
        Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
    };
    let oldest: (u32, u32) = range.split("||").map(lowest).min()??;
    NODE_RELEASES.into_iter().find(|(first, _)| oldest >= *first).map(|(_, year)| year)
}

fn edition_of(kind: AstKind) -> u32 {
    match kind {
        AstKind::ChainExpression(_) => 2020,
        AstKind::LogicalExpression(logical) if logical.operator.is_coalesce() => 2020,
        AstKind::ObjectExpression(object) if object.properties.iter().any(ObjectPropertyKind::is_spread) => 2018,
        AstKind::AwaitExpression(_) => 2017,
        AstKind::Function(function) if function.r#async => 2017,
        AstKind::VariableDeclaration(declaration) if !declaration.kind.is_var() => 2015,
        AstKind::ArrowFunctionExpression(_)
        | AstKind::Class(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::ImportDeclaration(_)
        | AstKind::ExportDeclaration(_) => 2015,
        _ => 2009,
    }
}
