//! What evaluating code does, and whether it may be dropped, repeated or reordered.
//!
//! Many refactorings change when an expression is evaluated. Removing a parameter drops an argument, and inlining
//! `n = len(v)` moves the call past whatever stands before the use of `n`. That is harmless if the statement between
//! is `m = 2`, and wrong if it is `v.append(2)`.
//!
//! A language sums up a piece of code as [`Effects`]: the local variables that it reads and writes, whether it reads or
//! changes anything else, whether it may raise, and whether it makes a new object. It looks into the project's own
//! functions, and knows some of the libraries'. Everything else is unknown, and the unknown may do anything. The rules
//! that compare two such sums are here, once for all languages.
//!
//! The method gives up precision about memory. All that is not a local variable counts as one place, so a write to
//! `a.x` is taken to change `b.y`. That can refuse a harmless change, and never allows a harmful one.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, HashMap},
    hash::Hash,
    ops::Range,
};

use regraft_plan::{Result, Snapshot, Span};

use crate::Language;

pub trait Evaluating: Language {
    /// What evaluating each span does. A span is an expression, an argument, or a run of whole statements.
    fn effects(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Effects>>;

    /// What runs between the end of the statement `from` and each of the expressions `to`.
    /// `None` where that expression can be reached without running `from` first, or lies in another file.
    fn regions(&self, snapshot: &Snapshot, from: &Span, to: &[Span]) -> Result<Vec<Option<Region>>>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// The variables that it reads and that something may assign again, each by the name token of its first definition.
    pub reads: BTreeSet<Span>,
    pub writes: BTreeSet<Span>,
    /// It reads what other code can change: a field, an item, the environment, a variable that a function assigns.
    pub reads_shared: bool,
    /// It changes such a thing, or the world outside the program.
    pub writes_shared: bool,
    pub raising: Raising,
    /// Each evaluation gives another object, as `[]` does, or uses up a value that cannot be used again.
    pub makes_object: bool,
    /// It makes or moves a value that does something when it is dropped. That may change places with other code,
    /// but not be left out.
    pub hands_over: bool,
    /// The first construct in it of which nothing is known.
    pub unknown: Option<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Raising {
    #[default]
    Never,
    /// Only where the program has a fault, as `a + 1` does when `a` is no number. No program is taken to rely on when
    /// that happens, unless a handler would catch it.
    ByFault,
    /// As a way of working: `raise`, `int(text)`, `table[key]`, `unwrap()`.
    May,
}

impl Effects {
    /// The effects of a construct of which nothing is known.
    pub fn unknown(at: Span) -> Self {
        let unknown = Some(at);
        Self {
            reads_shared: true,
            writes_shared: true,
            raising: Raising::May,
            makes_object: true,
            unknown,
            ..Self::default()
        }
    }

    /// Adds the effects of code that runs as well.
    pub fn add(&mut self, other: Self) {
        self.reads.extend(other.reads);
        self.writes.extend(other.writes);
        self.reads_shared |= other.reads_shared;
        self.writes_shared |= other.writes_shared;
        self.raising = self.raising.max(other.raising);
        self.makes_object |= other.makes_object;
        self.hands_over |= other.hands_over;
        self.unknown = self.unknown.take().or(other.unknown);
    }

    /// Whether it does more than give a value, so that the program could tell if it did not run.
    pub fn acts(&self) -> bool {
        self.changes_anything() || self.raising == Raising::May
    }

    pub fn changes_anything(&self) -> bool {
        self.writes_shared || !self.writes.is_empty()
    }

    /// Whether evaluating it twice in a row is the same as using one result twice.
    pub fn can_repeat(&self) -> bool {
        !self.changes_anything() && !self.makes_object
    }

    /// Whether it makes no difference which of the two runs first.
    pub fn commutes_with(&self, other: &Self) -> bool {
        !(self.acts() && other.acts() || self.disturbs(other) || other.disturbs(self))
    }

    /// Whether it changes something that `other` reads.
    fn disturbs(&self, other: &Self) -> bool {
        self.writes_shared && other.reads_shared || !self.writes.is_disjoint(&other.reads)
    }
}

/// The code that runs between a statement and a later expression.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Of all that may run in between. For an expression in a loop that includes the whole loop, and for one in a
    /// closure, every assignment that can follow `from`.
    pub effects: Effects,
    pub arrival: Arrival,
    /// An `await` or a `yield` on the way, at which any other code may run.
    pub suspends: Option<Span>,
    /// A `try` or the like that holds the expression and not the statement, and would handle what the expression raises.
    pub handler: Option<Span>,
    /// The pieces of code whose effects those are.
    pub passed: Vec<Range<usize>>,
}

impl Region {
    /// The way into a function, which may run at any time.
    pub fn later() -> Self {
        Self { arrival: Arrival::Later, ..Self::default() }
    }

    /// Whether the code at `range` may run on the way.
    pub fn passes(&self, range: &Range<usize>) -> bool {
        self.passed.iter().any(|code| code.start <= range.start && range.end <= code.end)
    }
}

/// How often the end of a region is reached, each time that its start is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arrival {
    #[default]
    Once,
    /// It lies in a branch, or behind a `return` or another way out.
    AtMostOnce,
    /// It lies in a loop that the start does not.
    Repeatedly,
    /// It lies in a function, a closure or a generator, which may run at any time.
    Later,
}

/// What the project's functions do when they are called, worked out once for each. `Key` names a function.
/// It belongs to one thread, so that an answer never depends on what another thread is working out.
pub struct CallEffects<Key> {
    /// `None` while the function's body is being read.
    known: RefCell<HashMap<Key, Option<Effects>>>,
    depth: Cell<usize>,
}

impl<Key> Default for CallEffects<Key> {
    fn default() -> Self {
        Self { known: RefCell::default(), depth: Cell::new(0) }
    }
}

impl<Key: Clone + Eq + Hash> CallEffects<Key> {
    /// A longer chain of calls is unknown.
    const DEEPEST: usize = 12;

    /// What the call at `call` does, given a way to read the function's body. Recursion is unknown.
    /// The body's own variables mean nothing to its caller, so `body` must count any other variable as shared.
    pub fn of(&self, function: &Key, call: &Span, body: impl FnOnce() -> Effects) -> Effects {
        let earlier = self.known.borrow().get(function).cloned();
        let effects = match earlier {
            Some(Some(effects)) => effects,
            None if self.depth.get() < Self::DEEPEST => {
                self.known.borrow_mut().insert(function.clone(), None);
                self.depth.update(|depth| depth + 1);
                let effects = Effects { reads: BTreeSet::new(), writes: BTreeSet::new(), ..body() };
                self.depth.update(|depth| depth - 1);
                self.known.borrow_mut().insert(function.clone(), Some(effects.clone()));
                effects
            }
            _ => return Effects::unknown(call.clone()),
        };
        Effects { unknown: effects.unknown.as_ref().map(|_| call.clone()), ..effects }
    }
}
