//! Statements and class members as pieces and branches.

use std::ops::Range;

use oxc_ast::ast::{
    Class, ClassElement, Declaration, Directive, ExportDefaultDeclarationKind, ExportSpecifier, Function, FunctionBody,
    IfStatement, ImportDeclarationSpecifier, Statement,
};
use oxc_span::{GetSpan, Span};
use regraft_model::marks::{BranchWay, MarkSpot, Piece, PieceKind, Removal, Witness};

use super::{MARK, ScriptSketcher, expressions::before_expression, module_name, range};

impl ScriptSketcher<'_> {
    pub(super) fn directives(&mut self, directives: &[Directive]) {
        directives.iter().for_each(|it| self.sketch.piece(Piece::code(range(it.span), Witness::Next)));
    }

    pub(super) fn top_level(&mut self, statement: &Statement) {
        match statement {
            Statement::ImportDeclaration(it) if it.import_kind.is_value() && it.specifiers.is_some() => {
                for specifier in it.specifiers.iter().flatten() {
                    let own = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type() => continue,
                        ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name().to_string(),
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default".into(),
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => "*".into(),
                    };
                    let (name, source) = (specifier.local().name.to_string(), it.source.value.as_str());
                    self.import(statement, specifier.span(), &name, format!("{source} {own}"), false);
                    let module = self.folder.join(source).map_or_else(|_| source.into(), |path| module_name(&path));
                    self.sketch.imported.insert(name, (module, own));
                }
            }
            Statement::ExportFromDeclaration(it) if it.export_kind.is_value() => {
                self.exports(statement, &it.specifiers, it.source.value.as_str());
            }
            Statement::ExportNamedDeclaration(it) if it.export_kind.is_value() => {
                self.exports(statement, &it.specifiers, "")
            }
            _ => self.sketch.piece(piece(statement)),
        }
    }

    fn exports(&mut self, statement: &Statement, specifiers: &[ExportSpecifier], source: &str) {
        for it in specifiers.iter().filter(|it| it.export_kind.is_value()) {
            // Named apart from an import of the same word, which it does not rebind.
            let name = format!("export {}", it.exported.name());
            self.import(statement, it.span, &name, format!("{source} {}", it.local.name()), true);
        }
    }

    fn import(&mut self, statement: &Statement, span: Span, name: &str, source: String, is_exported: bool) {
        let (kind, name) = (PieceKind::Import { source, is_exported }, Some(name.into()));
        self.sketch.piece(Piece { kind, name, ..Piece::code(range(span), before_statement(statement)) });
    }

    /// `end` is the offset at which one more statement could stand.
    pub(super) fn list(
        &mut self,
        extent: Range<usize>,
        end: u32,
        body: &[Statement],
        way: BranchWay,
        guard: Range<usize>,
    ) {
        let last = Witness::around(end as usize..end as usize, format!(";{MARK};"), "");
        self.sketch.branch(extent, way, guard, if body.last().is_some_and(leaves) { Witness::Needless } else { last });
        body.iter().for_each(|statement| self.sketch.piece(Piece { name: None, ..piece(statement) }));
    }

    pub(super) fn block(&mut self, span: Span, body: &[Statement], way: BranchWay, guard: Range<usize>) {
        if self.sketched.insert(span) {
            self.list(range(span), span.end - 1, body, way, guard);
        }
    }

    /// The body of a condition or a loop.
    pub(super) fn body(&mut self, statement: &Statement, way: BranchWay, guard: Range<usize>) {
        match statement {
            Statement::BlockStatement(block) => self.block(block.span, &block.body, way, guard),
            _ => {
                let extent = range(statement.span());
                self.sketch.arm(extent.clone(), way, guard, Witness::around(extent, format!("{{{MARK}; "), "}"));
            }
        }
    }

    pub(super) fn condition(&mut self, statement: &IfStatement) {
        let (guard, start) = (range(statement.test.span()), statement.span.start as usize);
        self.sketch.break_with(guard.clone(), format!("!({})", &self.sketch.text[guard.clone()]));
        self.body(&statement.consequent, BranchWay::Then, guard.clone());
        match &statement.alternate {
            Some(alternate) => self.body(alternate, BranchWay::Else, guard),
            None => {
                let spot = MarkSpot::around(range(statement.consequent.span()), "{", format!("}} else {{{MARK}}}"));
                self.sketch.branch(start..start, BranchWay::Else, guard, Witness::Mark(spot.outer()));
            }
        }
    }

    pub(super) fn function_body(&mut self, function: Span, body: &FunctionBody) {
        if !self.sketched.contains(&body.span) {
            self.block(body.span, &body.statements, BranchWay::Body, function.start as usize..body.span.start as usize);
            self.directives(&body.directives);
        }
    }

    pub(super) fn function(&mut self, function: &Function) {
        function.body.iter().for_each(|body| self.function_body(function.span, body));
    }

    pub(super) fn members(&mut self, class: &Class) {
        self.sketch.branch(range(class.body.span), BranchWay::Always, 0..0, Witness::Next);
        for member in &class.body.body {
            let mut piece = Piece::code(range(member.span()), Witness::Next);
            let private_name = || Some(format!("#{}", member.property_key()?.private_name()?));
            piece.name = member.static_name().map(|name| name.to_string()).or_else(private_name);
            match member {
                _ if member.is_typescript_syntax() => piece.kind = PieceKind::Inert,
                ClassElement::MethodDefinition(method) => {
                    let is_hook = class.heritage.is_some() || !method.decorators.is_empty() || !method.kind.is_method();
                    piece.kind = PieceKind::Function;
                    piece.removal = if is_hook { Removal::Gap } else { Removal::Unused };
                }
                ClassElement::PropertyDefinition(property) => match &property.value {
                    Some(value) => piece.witness = before_expression(value),
                    None if property.decorators.is_empty() => piece.kind = PieceKind::Inert,
                    None => {}
                },
                _ => {}
            }
            self.sketch.piece(piece);
            if let ClassElement::MethodDefinition(method) = member {
                self.function(&method.value);
            }
        }
    }
}

fn before_statement(statement: &Statement) -> Witness {
    Witness::around(range(statement.span()), format!("{MARK}; "), "")
}

fn piece(statement: &Statement) -> Piece {
    let code = Piece::code(range(statement.span()), before_statement(statement));
    let declaration = match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => return function_piece(function, code),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => return class_piece(class, code),
            _ => None,
        },
        other => other.as_declaration(),
    };
    let is_type = match (statement, declaration) {
        (_, Some(Declaration::FunctionDeclaration(function))) => return function_piece(function, code),
        (_, Some(Declaration::ClassDeclaration(class))) => return class_piece(class, code),
        (_, Some(Declaration::VariableDeclaration(variables))) if !variables.declare => {
            let [only] = &variables.declarations[..] else { return code };
            let is_function = only.init.as_ref().is_some_and(|value| value.is_function());
            let removal = if is_function { Removal::Unused } else { Removal::Gap };
            return Piece { name: only.id.get_identifier_name().map(|name| name.to_string()), removal, ..code };
        }
        (_, Some(Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_))) => true,
        (_, Some(other)) => other.declare(),
        (Statement::ImportDeclaration(import), _) => import.import_kind.is_type(),
        (Statement::EmptyStatement(_), _) => true,
        (Statement::TSExportAssignment(_), _) => false,
        (other, None) => other.is_typescript_syntax(),
    };
    if is_type { Piece::inert(code.range) } else { code }
}

/// Nothing may stand between a function and its overloads.
fn function_piece(function: &Function, code: Piece) -> Piece {
    let kind = if function.is_typescript_syntax() { PieceKind::Inert } else { PieceKind::Function };
    let name = function.id.as_ref().map(|id| id.name.to_string());
    Piece { kind, name, witness: Witness::Next, removal: Removal::Unused, ..code }
}

fn class_piece(class: &Class, code: Piece) -> Piece {
    if class.declare {
        return Piece::inert(code.range);
    }
    let name = class.id.as_ref().map(|id| id.name.to_string());
    let Some(decorator) = class.decorators.first() else { return Piece { name, removal: Removal::Unused, ..code } };
    let range = code.range.start.min(decorator.span.start as usize)..code.range.end;
    Piece { range, name, witness: Witness::Next, ..code }
}

/// Whether control never goes on to the next statement.
fn leaves(statement: &Statement) -> bool {
    match statement {
        Statement::BlockStatement(block) => block.body.last().is_some_and(leaves),
        Statement::IfStatement(it) => leaves(&it.consequent) && it.alternate.as_ref().is_some_and(leaves),
        Statement::TryStatement(it) => {
            let mut blocks = it.handler.iter().map(|handler| &handler.body).chain([&it.block]);
            blocks.all(|block| block.body.last().is_some_and(leaves))
        }
        Statement::ReturnStatement(_) | Statement::ThrowStatement(_) => true,
        other => matches!(other, Statement::BreakStatement(_) | Statement::ContinueStatement(_)),
    }
}
