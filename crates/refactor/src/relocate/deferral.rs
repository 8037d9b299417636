//! The ways to write the imports between a source and a destination that would import each other.

use regraft_model::{
    loading::LoadedModule,
    relocate::{ModuleSystem, Need, Origin, Relocating, Time, Transfer},
};
use regraft_plan::Result;

use crate::loading::ModuleGraph;

/// Tried in this order until the modules load, and load as they did.
const DEFERRALS: [Deferral; 6] = [
    Deferral { needs: DeferralNeeds::None, returns: Returns::AtTop },
    Deferral { needs: DeferralNeeds::OfSource, returns: Returns::AtTop },
    Deferral { needs: DeferralNeeds::None, returns: Returns::WhereRead },
    Deferral { needs: DeferralNeeds::OfProject, returns: Returns::AtTop },
    Deferral { needs: DeferralNeeds::OfProject, returns: Returns::WhereRead },
    Deferral { needs: DeferralNeeds::None, returns: Returns::InPlace },
];

struct Deferral {
    /// Which of its imports the destination puts off until their names are read.
    needs: DeferralNeeds,
    returns: Returns,
}

#[derive(PartialEq)]
enum DeferralNeeds {
    None,
    OfSource,
    OfProject,
}

/// Where the source imports what has moved.
#[derive(PartialEq)]
enum Returns {
    AtTop,
    WhereRead,
    /// Where it stood, so that all that ran before it still does.
    InPlace,
}

/// The different ways in which `transfer` can be written, the plainest first.
pub(super) fn ways(transfer: &Transfer, system: ModuleSystem) -> impl Iterator<Item = Transfer> {
    let mut tried = Vec::new();
    let usable = DEFERRALS.iter().take(if system == ModuleSystem::Copied { DEFERRALS.len() } else { 1 });
    usable.map(|deferral| deferral.applied_to(transfer)).filter(move |way| {
        let key = (way.deferred_names(), way.returns_at);
        let is_new = !tried.contains(&key);
        tried.push(key);
        is_new
    })
}

/// The last way, for a destination that loads users of the items: those put off their imports.
pub(super) fn with_late_users(
    language: &dyn Relocating,
    transfer: &Transfer,
    system: ModuleSystem,
) -> Result<Option<Transfer>> {
    let Some(loading) = language.capabilities().loading.filter(|_| system == ModuleSystem::Copied) else {
        return Ok(None);
    };
    let graph = ModuleGraph::reached_from(loading, &transfer.snapshot, [&transfer.destination])?;
    let loaded = graph.order(&LoadedModule::Project(transfer.destination.clone())).into_iter();
    let files = loaded.filter_map(|module| if let LoadedModule::Project(path) = module { Some(path) } else { None });
    let mut way = Deferral { needs: DeferralNeeds::None, returns: Returns::WhereRead }.applied_to(transfer);
    way.late_users = files
        .filter(|path| {
            ![&way.source, &way.destination].contains(&path)
                && graph.leads(path, &way.source)
                && graph.leads(&way.destination, path)
        })
        .collect();
    Ok((!way.late_users.is_empty()).then_some(way))
}

impl Deferral {
    fn applied_to(&self, transfer: &Transfer) -> Transfer {
        let mut transfer = transfer.clone();
        let is_own = |need: &Need| need.imports.iter().any(|import| !matches!(import.origin, Origin::Outside(_)));
        for need in transfer.needs.iter_mut().filter(|need| need.time() >= Time::Call) {
            need.is_deferred = match self.needs {
                DeferralNeeds::None => false,
                DeferralNeeds::OfSource => need.imports.is_empty(),
                DeferralNeeds::OfProject => need.imports.is_empty() || is_own(need),
            };
        }
        for need in transfer.returns.iter_mut().filter(|need| need.time() >= Time::Call) {
            need.is_deferred = self.returns == Returns::WhereRead && !transfer.keep_export;
        }
        if self.returns == Returns::InPlace {
            transfer.returns_at = former_place(&transfer);
        }
        transfer
    }
}

/// The end of the cargo, unless code between its items could read one of them before that.
fn former_place(transfer: &Transfer) -> Option<usize> {
    let whole = transfer.cargo.first()?.start..transfer.cargo.last()?.end;
    let mut between = transfer.from.reads_in(&whole).iter().filter(|read| !read.is_within(&transfer.cargo));
    let is_line_end = transfer.snapshot.text(&transfer.source).is_ok_and(|text| text[..whole.end].ends_with('\n'));
    (is_line_end && between.all(|read| read.time != Time::Load)).then_some(whole.end)
}
