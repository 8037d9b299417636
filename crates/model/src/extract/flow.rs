//! A file as a tree that shows only the order in which its code runs, and what that does to variables.
//!
//! Each language writes its statements and expressions in a few [`Step`]s. A `while` loop, for one, is a `Loop` of its
//! test and its body, and a `return` is a `Jump` to the end of its function. Whatever is decided from this tree is
//! decided once for all languages.

use std::{ops::Range, sync::Arc};

use regraft_plan::{RelPath, Span, Text};

/// An index into [`Flow::nodes`]. Each node comes before those that it holds, and the file is the first.
pub type FlowId = usize;
/// An index into [`Flow::variables`].
pub type VariableId = usize;

pub struct Flow {
    pub path: RelPath,
    pub text: Arc<Text>,
    pub nodes: Vec<FlowNode>,
    pub variables: Vec<FlowVariable>,
    /// In order.
    pub comments: Vec<Range<usize>>,
    /// The literals in which white space is part of the value, in order.
    pub strings: Vec<Range<usize>>,
    /// A function can be lent a variable and assign it, and the compiler checks what closures hold.
    pub lends_variables: bool,
    /// The nodes that have been opened and not yet closed.
    open: Vec<FlowId>,
}

pub struct FlowNode {
    pub range: Range<usize>,
    /// The same with the parentheses that group it.
    pub enclosed: Range<usize>,
    pub form: FlowForm,
    pub step: Step,
    pub parent: FlowId,
    /// The first node after all that it holds.
    pub end: FlowId,
    /// Why neither it nor a part of it can be replaced, or for a variable, be given another name.
    pub pinned: Option<Pin>,
}

#[derive(Clone, Copy)]
pub enum Pin {
    /// Its parts can be replaced.
    Itself(&'static str),
    Throughout(&'static str),
    /// The variable's name is also a key or a text, as in `{ total }`.
    Spelling,
}

/// What the user can select, and where a statement can be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlowForm {
    /// A list of statements.
    Block,
    Statement,
    /// The last statement of a block, which gives the block its value.
    Tail,
    /// A lone expression that could be made a block, as the body of an arrow or of a match arm can.
    Body,
    Expression,
    Part,
}

/// What running a node does. Its children are in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Runs its children, and nothing else.
    Sequence,
    /// The same for a statement that gives one variable the value of its first child.
    Assign,
    /// Runs its children and then does something with their values, which may raise.
    Compute,
    /// Reads a member of its child.
    Member,
    /// Looks into the value of its child, as formatting or spreading it does.
    Inspect,
    /// A value that is the same each time, and cannot be changed.
    Literal,
    /// Runs exactly one child.
    Choice,
    /// Starts at any child, and runs on through the later ones.
    Cases,
    /// Runs its children again and again, and may end after the first.
    Loop,
    /// A loop that only a jump ends.
    Endless,
    /// Runs the first child and then the second, or the third if the first raises. If it is doubtful, the third is
    /// empty and stands for a context manager that is not known to swallow errors, nor known not to.
    Catch {
        is_doubtful: bool,
    },
    /// Runs the second child however the first ends.
    Finally,
    /// A function, or the file.
    Closure(Timing),
    Read(VariableId),
    Write(VariableId),
    Declare(VariableId),
    /// Takes the value from the variable.
    Unset(VariableId),
    /// The variable is known to have a value here, which the choices on the way do not show.
    Known(VariableId),
    /// Runs its child, if it has one, and goes on at the end of the given node.
    Jump(JumpKind, FlowId),
    Raise,
    Await,
    Yield,
}

/// When the code of a closure can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timing {
    /// Only while the expression or the statement that holds it does.
    AtOnce,
    Later,
    /// Even before the place where it is written.
    Hoisted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JumpKind {
    Return,
    Break,
    Continue,
    /// Returns an error, which a caller can pass on as `?` does.
    Propagate,
    /// It is not written anywhere, and only shapes a statement such as `match`.
    Implied,
}

pub struct FlowVariable {
    pub name: String,
    /// The name's token where it is first bound.
    pub token: Range<usize>,
    /// Where its name means it. `None` is the whole file.
    pub scope: Option<Range<usize>>,
    pub start: Start,
}

/// What a variable holds when its function starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Reading it is an error.
    Unbound,
    /// Nothing yet, and its declaration does not empty it again, as with `var`.
    Empty,
    Set,
}

impl Step {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Read(it) | Self::Write(it) | Self::Declare(it) | Self::Unset(it) => Some(it),
            _ => None,
        }
    }

    pub fn is_closure(self) -> bool {
        matches!(self, Self::Closure(_))
    }
}

impl FlowForm {
    pub fn is_statement(self) -> bool {
        matches!(self, Self::Statement | Self::Tail)
    }
}

/// Building the tree.
impl Flow {
    pub const FILE: FlowId = 0;

    /// One whose node for the file is open.
    pub fn new(path: &RelPath, text: Arc<Text>) -> Self {
        let (nodes, variables, comments, strings, open) = Default::default();
        let whole = 0..text.len();
        let mut flow =
            Self { path: path.clone(), text, nodes, variables, comments, strings, lends_variables: false, open };
        flow.open(whole, FlowForm::Part, Step::Closure(Timing::AtOnce));
        flow
    }

    /// Starts a child of the node that is open.
    pub fn open(&mut self, range: Range<usize>, form: FlowForm, step: Step) -> FlowId {
        let (id, parent) = (self.nodes.len(), self.open.last().copied().unwrap_or(Self::FILE));
        self.nodes.push(FlowNode { enclosed: range.clone(), range, form, step, parent, end: id + 1, pinned: None });
        self.open.push(id);
        id
    }

    /// Starts a child that has no text of its own.
    pub fn open_part(&mut self, step: Step) -> FlowId {
        let range = self.open.last().map_or(0..0, |parent| self.nodes[*parent].range.clone());
        self.open(range, FlowForm::Part, step)
    }

    /// Ends `node`, and all that is still open inside it.
    pub fn close(&mut self, node: FlowId) {
        while let Some(inner) = self.open.pop_if(|inner| *inner >= node) {
            self.nodes[inner].end = self.nodes.len();
        }
    }

    /// Starts a child that may or may not run.
    pub fn open_optional(&mut self) -> FlowId {
        let choice = self.open_part(Step::Choice);
        self.mark(Step::Sequence);
        self.open_part(Step::Sequence);
        choice
    }

    /// Adds a child that has no children.
    pub fn leaf(&mut self, range: Range<usize>, form: FlowForm, step: Step) -> FlowId {
        let node = self.open(range, form, step);
        self.close(node);
        node
    }

    /// Adds a child that has neither children nor text.
    pub fn mark(&mut self, step: Step) {
        let node = self.open_part(step);
        self.close(node);
    }

    /// The innermost function that is open, or the file.
    pub fn open_function(&self) -> FlowId {
        self.open.iter().copied().rfind(|node| self.nodes[*node].step.is_closure()).unwrap_or(Self::FILE)
    }
}

/// Reading the tree.
impl Flow {
    pub fn children(&self, node: FlowId) -> impl Iterator<Item = FlowId> + Clone {
        let end = self.nodes[node].end;
        let first = (node + 1 < end).then_some(node + 1);
        std::iter::successors(first, move |child| Some(self.nodes[*child].end).filter(|next| *next < end))
    }

    /// `node` and the nodes around it, innermost first.
    pub fn outward(&self, node: FlowId) -> impl Iterator<Item = FlowId> + Clone {
        std::iter::successors(Some(node), |node| (*node != Self::FILE).then(|| self.nodes[*node].parent))
    }

    /// `node` and all that it holds.
    pub fn subtree(&self, node: FlowId) -> Range<FlowId> {
        node..self.nodes[node].end
    }

    /// The function whose call runs `node`, or the file.
    pub fn function_of(&self, node: FlowId) -> FlowId {
        self.outward(node).skip(1).find(|up| self.nodes[*up].step.is_closure()).unwrap_or(Self::FILE)
    }

    /// The nearest place around `node` before which a statement can be written.
    pub fn host_of(&self, node: FlowId) -> Option<FlowId> {
        self.outward(node).find(|up| self.nodes[*up].form.is_statement() || self.nodes[*up].form == FlowForm::Body)
    }

    /// The expression whose value a jump or an assignment takes.
    pub fn value_of(&self, node: FlowId) -> Option<FlowId> {
        self.children(node).next().filter(|child| self.nodes[*child].form == FlowForm::Expression)
    }

    pub fn source(&self, node: FlowId) -> &str {
        &self.text[self.nodes[node].range.clone()]
    }

    pub fn span(&self, node: FlowId) -> Span {
        Span::new(&self.path, self.nodes[node].range.clone())
    }

    pub fn name(&self, variable: VariableId) -> &str {
        &self.variables[variable].name
    }
}
