//! What placing code needs to know of a file. Code is placed once for each site, so this is read only once.

use std::{collections::HashMap, ops::Range};

use oxc_span::GetSpan;
use regraft_plan::lines;

use crate::{
    semantic::modules::links::ModuleLink,
    syntax::{Parsed, precedence::ExpressionSlot, tree::range},
};

pub(crate) struct JsOutline {
    /// The place of each expression.
    pub slots: HashMap<Range<usize>, ExpressionSlot>,
    /// For each name, the scopes that bind it. `None` is the top level.
    scopes: HashMap<String, Vec<Option<Range<usize>>>>,
    /// No new import is written after this offset.
    pub imports_end: usize,
    /// The extension of the language that it is written in.
    pub extension: String,
}

impl JsOutline {
    pub(super) fn read(parsed: &Parsed) -> Self {
        let (scoping, text) = (parsed.scoping(), parsed.program.source_text);
        let mut scopes: HashMap<String, Vec<_>> = HashMap::new();
        for symbol in scoping.symbol_ids() {
            let scope = Some(scoping.symbol_scope_id(symbol)).filter(|scope| *scope != scoping.root_scope_id());
            let extent = scope.map(|scope| range(parsed.kind(scoping.get_node_id(scope)).span()));
            scopes.entry(scoping.symbol_name(symbol).into()).or_default().push(extent);
        }
        let mut slots = HashMap::new();
        for node in parsed.nodes().iter() {
            // Of an optional chain and the node inside it, the outer one has the place.
            if let Some(slot) = parsed.slot(node.id()) {
                slots.entry(range(node.kind().span())).or_insert(slot);
            }
        }
        let body = &parsed.program.body;
        let last = body.iter().filter_map(|it| ModuleLink::read(parsed, it)).rfind(|link| link.specifier.is_some());
        let first = body.first().map_or(text.len(), |first| parsed.own_range(first.node_id()).start);
        Self {
            slots,
            scopes,
            imports_end: last.map_or(first, |link| lines::next(text, link.range.end)),
            extension: parsed.component.map_or(parsed.path.extension(), |component| component.extension).into(),
        }
    }

    pub fn binds_at_top(&self, name: &str) -> bool {
        self.scopes.get(name).is_some_and(|scopes| scopes.contains(&None))
    }

    pub fn binds_at(&self, name: &str, offset: usize) -> bool {
        let holds = |scope: &Option<Range<usize>>| scope.as_ref().is_none_or(|scope| scope.contains(&offset));
        self.scopes.get(name).is_some_and(|scopes| scopes.iter().any(holds))
    }
}
