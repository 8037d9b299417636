//! Taking definitions out of their files, with the entries of imports and exports that name them.

use std::{collections::BTreeMap, ops::Range};

use regraft_model::{
    Census, Definition, Kind,
    relocate::{List, ModuleSystem},
    signature::{Holder, WhenEmpty},
};
use regraft_plan::{Draft, RelPath, Result, Span, lines};

use crate::{Planner, aliases};

/// By file, the holders around each site that goes.
#[derive(Default)]
pub(crate) struct SiteRemoval(BTreeMap<RelPath, Vec<Vec<Holder>>>);

#[derive(Default)]
pub(crate) struct Removed {
    ranges: BTreeMap<RelPath, Vec<Range<usize>>>,
    /// The statements among them that may do more than define a name.
    pub acting: Vec<Span>,
}

impl Removed {
    pub fn holds(&self, span: &Span) -> bool {
        self.ranges.get(&span.path).is_some_and(|ranges| ranges.iter().any(|range| range.contains(&span.start)))
    }

    pub fn spans(&self) -> Vec<Span> {
        self.ranges
            .iter()
            .flat_map(|(path, ranges)| ranges.iter().map(|range| Span::new(path, range.clone())))
            .collect()
    }
}

impl SiteRemoval {
    /// Adds the definitions of `symbol` and its twins, and its imports and exports. Gives its overrides,
    /// which stay unless it is what they implement.
    pub fn add(&mut self, planner: &Planner, symbol: &Definition, census: &Census) -> Result<Vec<Span>> {
        let mut overrides = Vec::new();
        let (snapshot, language) = (planner.snapshot, census.language.signatures()?);
        let owner = &symbol.names[..symbol.names.len() - 1];
        let is_interface = |it: &Definition| it.kind == Kind::Interface && it.names == owner;
        let whole_family =
            !symbol.kind.is_member() || language.definitions(snapshot, &symbol.span.path)?.iter().any(is_interface);
        for sites in aliases::by_file(census).iter().filter(|sites| language.owns(&sites[0].span.path)) {
            let path = &sites[0].span.path;
            let definitions = if whole_family { Vec::new() } else { language.definitions(snapshot, path)? };
            // A stub or a declaration file has the stem of the file that it describes.
            let is_twin =
                path.parent() == symbol.span.path.parent() && module_name(path) == module_name(&symbol.span.path);
            let is_override =
                |span: &Span| definitions.iter().any(|it| it.span == *span && (it.names != symbol.names || !is_twin));
            // A pattern that names a variable after the member uses the member.
            let is_variable = |span: &Span| definitions.iter().any(|it| it.span == *span && !it.kind.is_member());
            let spans = sites.iter().map(|site| site.span.clone()).filter(|it| *it == symbol.span || !is_variable(it));
            let (kept, spans): (Vec<Span>, Vec<Span>) = spans.partition(is_override);
            overrides.extend(kept);
            let chains = language.holders(snapshot, path, &spans)?.into_iter().filter(|chain| !chain.is_empty());
            self.0.entry(path.clone()).or_default().extend(chains);
        }
        Ok(overrides)
    }

    /// Adds the statements that complete a function or a class, as `name.attribute = ..` does.
    pub fn add_completions(&mut self, planner: &Planner, symbol: &Definition) -> Result<()> {
        let (snapshot, path) = (planner.snapshot, &symbol.span.path);
        let Some(language) = planner.languages.require(path)?.capabilities().relocating else { return Ok(()) };
        let is_item = symbol.names.len() == 1 && matches!(symbol.kind, Kind::Function | Kind::Class);
        if !is_item || language.module_system(snapshot, path) == ModuleSystem::Compiled {
            return Ok(());
        }
        let items =
            language.anatomies(snapshot, std::slice::from_ref(path))?.into_iter().flat_map(|anatomy| anatomy.items);
        let serving = items.filter(|item| item.serves.as_deref() == Some(symbol.name()));
        self.0.entry(path.clone()).or_default().extend(serving.map(|item| vec![Holder::statement(item.extent)]));
        Ok(())
    }

    /// Leaves the comments above `statement` and beside it, which speak of code that lives on below.
    pub fn spare_comments(&mut self, text: &str, statement: &Span) {
        let holders = self.0.get_mut(&statement.path).into_iter().flatten().flatten();
        let own_lines = |holder: &&mut Holder| {
            holder.list.is_none() && holder.range.contains(&statement.start) && text[..holder.range.end].ends_with('\n')
        };
        for Holder { range, siblings, .. } in holders.filter(own_lines) {
            let line = lines::start(text, statement.start).max(range.start);
            let comment = text[statement.end.min(range.end)..range.end].trim_start_matches([';', ' ', '\t']);
            let narrower = match comment.starts_with(['#', '/']) {
                true => line + lines::indent(text, line).len()..range.end - comment.len(),
                false => line..range.end,
            };
            siblings.iter_mut().filter(|sibling| *sibling == range).for_each(|sibling| *sibling = narrower.clone());
            *range = narrower;
        }
    }

    pub fn write(&self, draft: &mut Draft) -> Result<Removed> {
        let mut removed = Removed::default();
        for (path, chains) in &self.0 {
            remove(path, chains, &mut removed, draft)?;
        }
        Ok(removed)
    }
}

fn module_name(path: &RelPath) -> Option<&str> {
    path.file_name().split('.').next()
}

/// Removes the innermost holder of each chain, or the next one where that would leave a list empty.
fn remove(path: &RelPath, chains: &[Vec<Holder>], removed: &mut Removed, draft: &mut Draft) -> Result<()> {
    let text = draft.text(path)?;
    let mut chains: Vec<&[Holder]> = chains.iter().map(Vec::as_slice).collect();
    let heads = |chains: &[&[Holder]]| chains.iter().map(|chain| chain[0].range.clone()).collect::<Vec<_>>();
    let goes = |gone: &[Range<usize>], sibling: &Range<usize>| {
        gone.iter().any(|range| range.start <= sibling.start && sibling.end <= range.end)
    };
    let empties = |gone: &[Range<usize>], holder: &Holder| holder.siblings.iter().all(|sibling| goes(gone, sibling));
    let mut gone = heads(&chains);
    while let Some(chain) =
        chains.iter_mut().find(|it| it.len() > 1 && it[0].when_empty == WhenEmpty::Go && empties(&gone, &it[0]))
    {
        *chain = &chain[1..];
        gone = heads(&chains);
    }

    let is_outermost = |holder: &&Holder| {
        !gone.iter().any(|range| *range != holder.range && goes(std::slice::from_ref(range), &holder.range))
    };
    let mut holders: Vec<&Holder> = chains.iter().map(|chain| &chain[0]).filter(is_outermost).collect();
    holders.sort_by_key(|holder| holder.range.start);
    holders.dedup_by_key(|holder| holder.range.clone());
    let first_word = |range: &Range<usize>| range.end - text[range.clone()].trim_start().len()..range.end;
    removed.acting.extend(holders.iter().filter(|it| it.acts).map(|it| Span::new(path, first_word(&it.range))));
    holders.dedup_by(|a, b| a.list.is_some() && a.siblings == b.siblings);
    for holder in holders {
        let is_first = holder.siblings.first().is_some_and(|first| holder.range.contains(&first.start));
        match (holder.list, holder.when_empty) {
            (Some(comma), _) => {
                let list = List { path, text: &text, entries: holder.siblings.clone() };
                list.remove(|entry| gone.contains(entry), comma, draft);
            }
            (None, WhenEmpty::Fill(filler)) if is_first && empties(&gone, holder) => {
                let whole = &text[holder.range.clone()];
                let filler = if whole.ends_with('\n') {
                    format!("{}{filler}\n", lines::indent(whole, 0))
                } else {
                    filler.into()
                };
                draft.rewrite(path, holder.range.clone(), filler);
            }
            _ => draft.remove(path, holder.range.clone()),
        }
    }
    removed.ranges.insert(path.clone(), gone);
    Ok(())
}
