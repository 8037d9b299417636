//! What one word of code refers to, whichever symbol is being asked about.

mod keyword;
mod member;
mod path;
mod pytest;
mod string;

pub(crate) use path::{chain_before, whole_path};

use regraft_model::{Kind, Role};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::TextRange;

use crate::{
    semantic::{
        entities::{Certainty, Class, Gap, Target, Variable},
        program::Program,
    },
    syntax::{Forward, Module, Token},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Reach<'a> {
    pub variables: Vec<Variable<'a>>,
    /// Classes of the receiver that have no such member, although a subclass may.
    pub lacking: Vec<Class<'a>>,
    pub gap: Option<Gap>,
    pub ground: Certainty,
    /// Whether a rule knows that it reaches each of the variables, and not merely one of them.
    pub reaches_all: bool,
}

/// How a site names what it reaches, which decides the rules for its gap and the way to watch it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SiteAccess<'a> {
    /// By scope, or by a convention that leaves no gap.
    Direct,
    /// `receiver.name`.
    Attribute(&'a ast::ExprAttribute),
    /// A string that names a member, as in `getattr`, with the object if the code shows it.
    Reflected(Option<&'a Expr>),
    Keyword(&'a ast::ExprCall, &'a ast::Keyword),
    /// A string that is a key of a mapping, with the literal that it is in.
    Key(&'a ast::ExprStringLiteral, Option<&'a ast::ExprDict>),
    /// A string with no known use.
    Text,
    Prose,
}

#[derive(Clone, Debug)]
pub(crate) struct Reference<'a> {
    pub role: Role,
    pub access: SiteAccess<'a>,
    pub reach: Reach<'a>,
}

impl<'a> Reach<'a> {
    pub fn gap(gap: Gap) -> Self {
        Self { gap: Some(gap), ..Self::default() }
    }

    /// No firmer than `ground`.
    pub fn on(mut self, ground: Certainty) -> Self {
        self.ground = self.ground.max(ground);
        self
    }

    pub fn by(self, rule: &'static str) -> Self {
        self.on(Certainty::Rule(rule))
    }

    /// Whether it is the engine's answer, or as good.
    pub fn is_certain(&self) -> bool {
        self.ground == Certainty::Engine || self.reaches_all
    }

    pub fn is_empty(&self) -> bool {
        self.variables.is_empty() && self.gap.is_none()
    }
}

impl<'a> From<Option<Variable<'a>>> for Reach<'a> {
    fn from(variable: Option<Variable<'a>>) -> Self {
        Self { variables: variable.into_iter().collect(), ..Self::default() }
    }
}

impl<'a> FromIterator<Self> for Reach<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.variables.extend(part.variables);
            all.lacking.extend(part.lacking);
            (all.gap, all.ground) = (all.gap.max(part.gap), all.ground.max(part.ground));
        }
        all.variables.sort();
        all.variables.dedup();
        all
    }
}

impl<'a> Program<'a> {
    /// What the whole word at `range` refers to. Imports are followed one step only: see [`Program::origins`].
    pub fn reference(&self, module: &'a Module, range: TextRange) -> Reference<'a> {
        let name = &module.text()[range];
        let direct = |role, reach| Reference { role, access: SiteAccess::Direct, reach };
        match Token::at(module, range) {
            Token::Binder(binder) => {
                let role = if binder.kind == Kind::Import { Role::Import } else { Role::Definition };
                direct(role, Some(Variable::of(module, binder)).into())
            }
            Token::Name(name) => direct(Role::Use, self.variable(module, name).into()),
            Token::Attribute(attribute) => Reference {
                role: Role::Use,
                access: SiteAccess::Attribute(attribute),
                reach: self.attribute_of(module, attribute),
            },
            Token::Keyword(call, keyword) => Reference {
                role: Role::Keyword,
                access: SiteAccess::Keyword(call, keyword),
                reach: self.keyword(module, call, keyword),
            },
            Token::ClassKeyword(class) => direct(Role::Keyword, self.class_keyword(module, class, name)),
            Token::PatternKeyword(pattern) => direct(Role::Use, self.attribute(module, &pattern.cls, name)),
            Token::Imported(import) => {
                direct(Role::Import, self.imported(module, import).and_then(Target::into_variable).into())
            }
            Token::Forwarded(Forward::Global) => direct(Role::Use, self.global(module, name).into()),
            Token::Forwarded(Forward::Nonlocal) => direct(Role::Use, nonlocal(module, range, name).into()),
            Token::String(string) => self.string(module, string, range),
            Token::Fragment => self.fragment(module, range),
            Token::Docstring(_) | Token::Comment => {
                Reference { role: Role::Prose, access: SiteAccess::Prose, reach: Reach::default() }
            }
            Token::Other => direct(Role::Use, Reach::default()),
        }
    }
}

fn nonlocal<'a>(module: &'a Module, range: TextRange, name: &str) -> Option<Variable<'a>> {
    let outline = &module.outline;
    let mut around =
        outline.scopes().rev().filter(|(_, it)| it.kind.is_function_like() && it.range.contains_range(range));
    around.find(|(id, _)| outline.binds(*id, name)).map(|(scope, _)| Variable { module, scope, name: name.into() })
}
