//! What a language tells of one file, so that two versions of it can be compared and marked.

use std::{collections::BTreeMap, ops::Range};

use super::{breaks::Break, tokens::Lexeme};

/// A language fills this in one walk of its tree, parents before children. Ranges alone say what lies in what.
pub struct Sketch<'t> {
    pub text: &'t str,
    pub(super) lexemes: Vec<(Range<usize>, Lexeme)>,
    pub(super) regions: Vec<MarkRegion>,
    pub(super) breaks: Vec<Break>,
    /// Where the logger goes, as `{logger}`.
    pub logger: MarkSpot,
    /// Words that mean something else in another file, such as `__file__`.
    pub local_words: &'static [&'static str],
    /// Code that this machine may be unable to run, with the cause. It is unknown unless it runs.
    pub doubts: Vec<(Range<usize>, &'static str)>,
    /// The module's name in an import of it.
    pub module: String,
    /// For each imported name, the last part of its module's name and its own name there.
    pub imported: BTreeMap<String, (String, String)>,
}

pub(super) enum MarkRegion {
    Piece(Piece),
    Branch(Branch),
}

/// A statement, a definition, or an expression that runs only sometimes.
#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Range<usize>,
    pub kind: PieceKind,
    pub witness: Witness,
    /// What it defines or imports. A local has none.
    pub name: Option<String>,
    pub removal: Removal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PieceKind {
    Code,
    /// A definition whose own text takes effect when its body is entered.
    Function,
    /// One imported name, with the whole of its source. `is_exported` if other files can take it from this one.
    Import {
        source: String,
        is_exported: bool,
    },
    /// It needs no run: a docstring, a type, a test.
    Inert,
}

/// What shows that deleting a piece did no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    /// The tests pass the gap that it leaves.
    Gap,
    /// Nothing spells its name any more; failing that, the gap.
    Unused,
    /// The compiler would have found any use.
    Checked,
}

/// A list of pieces that run in order: a file, a block, or a conditional expression as a list of one.
#[derive(Clone, Debug)]
pub struct Branch {
    /// For a missing `else`, the empty range at the start of its `if`.
    pub range: Range<usize>,
    pub way: BranchWay,
    /// The text that decides whether it is entered. When that changes, the tests must enter it.
    pub guard: Range<usize>,
    /// What shows that control reached its end.
    pub end: Witness,
}

/// How a branch is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchWay {
    /// Whenever the piece that holds it runs.
    Always,
    /// By a call.
    Body,
    Then,
    Else,
    /// As one of several cases, a handler, a loop's body or a lazy operand.
    Arm,
}

/// What shows that control reached a place.
#[derive(Clone, Debug)]
pub enum Witness {
    Mark(MarkSpot),
    /// No mark can stand here, but the next one that can is as good.
    Next,
    /// It is evaluated by the compiler, so code that spells its name stands for it.
    Users,
    /// Nothing has to: it cannot be reached, or has no effect when the program runs.
    Needless,
    Unknown(&'static str),
}

/// Text to put around a range, in which `{mark}` stands for the mark's number. It should add no line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MarkSpot {
    pub range: Range<usize>,
    pub open: String,
    pub close: String,
    /// Whether it goes outside another spot with the same range.
    pub is_outer: bool,
}

impl MarkSpot {
    pub fn around(range: Range<usize>, open: impl Into<String>, close: impl Into<String>) -> Self {
        Self { range, open: open.into(), close: close.into(), is_outer: false }
    }

    pub fn outer(self) -> Self {
        Self { is_outer: true, ..self }
    }
}

impl Witness {
    pub fn around(range: Range<usize>, open: impl Into<String>, close: impl Into<String>) -> Self {
        Self::Mark(MarkSpot::around(range, open, close))
    }
}

impl Piece {
    pub fn code(range: Range<usize>, witness: Witness) -> Self {
        Self { range, kind: PieceKind::Code, witness, name: None, removal: Removal::Gap }
    }

    pub fn inert(range: Range<usize>) -> Self {
        Self { kind: PieceKind::Inert, ..Self::code(range, Witness::Next) }
    }
}

impl<'t> Sketch<'t> {
    /// `end` shows that the whole file has run.
    pub fn new(text: &'t str, module: &str, logger: MarkSpot, end: Witness) -> Self {
        let file = Branch { range: 0..text.len() + 1, way: BranchWay::Always, guard: 0..0, end };
        Self {
            text,
            lexemes: Vec::new(),
            regions: vec![MarkRegion::Branch(file)],
            breaks: Vec::new(),
            logger: logger.outer(),
            local_words: &[],
            doubts: Vec::new(),
            module: module.into(),
            imported: BTreeMap::new(),
        }
    }

    pub fn read(&mut self, range: Range<usize>, lexeme: Lexeme) {
        self.lexemes.push((range, lexeme));
    }

    pub fn piece(&mut self, piece: Piece) {
        self.regions.push(MarkRegion::Piece(piece));
    }

    pub fn branch(&mut self, range: Range<usize>, way: BranchWay, guard: Range<usize>, end: Witness) {
        self.regions.push(MarkRegion::Branch(Branch { range, way, guard, end }));
    }

    /// A branch that is one expression or one bare statement.
    pub fn arm(&mut self, range: Range<usize>, way: BranchWay, guard: Range<usize>, witness: Witness) {
        self.branch(range.clone(), way, guard, witness.clone());
        self.piece(Piece::code(range, witness));
    }
}
