//! Where a module runs, in an application that is split between a server and a browser.

use std::collections::BTreeSet;

use regraft_model::is_test_path;
use regraft_plan::{Error, RelPath, Result};

use super::{
    modules::{ImportKind, ResolvedTarget},
    project::JsProject,
};
use crate::{
    knowledge::{
        frameworks::{SERVER_COMPONENTS, SIDED_NAMES},
        routers::REACT_ROUTER,
    },
    syntax::{Parsed, is_source},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    /// It runs on the server, and anyone can call each of its exports from a browser.
    Actions,
    /// The build fails if it would be sent to a browser.
    Server,
    /// On a server, its exports are only references to it.
    Client,
    /// It runs wherever it is imported.
    Shared,
}

/// A zone, and what puts a file in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Zoning {
    pub zone: Zone,
    pub mark: &'static str,
}

pub(crate) const SERVER_ONLY: &str = "import \"server-only\"";
pub(crate) const CLIENT_ONLY: &str = "import \"client-only\"";
const SHARED: Zoning = Zoning { zone: Zone::Shared, mark: "" };

impl JsProject {
    pub fn zoning(&self, path: &RelPath) -> Result<Zoning> {
        Ok(self.zoning_by_text(path)?.unwrap_or(self.zoning_by_place(path)))
    }

    pub fn zoning_by_text(&self, path: &RelPath) -> Result<Option<Zoning>> {
        let is_marked = |text: &str| ["use server", "use client", "-only"].iter().any(|mark| text.contains(mark));
        if !is_source(path) || !self.snapshot.try_text(path)?.is_some_and(|text| is_marked(&text)) {
            return Ok(None);
        }
        // Where no server renders components, the directive is only left over from a library's sample.
        let is_private = self.resolver.manifests_of(path).next().is_some_and(|it| it.json["private"] == true);
        let has_clients = !is_private
            || self.resolver.manifests.iter().any(|it| SERVER_COMPONENTS.split(' ').any(|name| it.depends_on(name)));
        self.parse(path, |parsed: &Parsed| {
            let says = |text: &str| parsed.program.directives.iter().any(|it| it.directive == text);
            let imports = |package: &str| self.module_of(parsed).imports.iter().any(|it| it.specifier == package);
            let marks = [
                (says("use server"), Zone::Actions, "\"use server\""),
                (says("use client") && has_clients, Zone::Client, "\"use client\""),
                (imports("server-only"), Zone::Server, SERVER_ONLY),
                (imports("client-only"), Zone::Client, CLIENT_ONLY),
            ];
            marks.into_iter().find(|(holds, ..)| *holds).map(|(_, zone, mark)| Zoning { zone, mark })
        })
    }

    /// `path` need not exist.
    pub fn zoning_by_place(&self, path: &RelPath) -> Zoning {
        let Some(manifest) = self.resolver.manifests_of(path).next().filter(|_| self.depends_on(path, SIDED_NAMES))
        else {
            return SHARED;
        };
        let inner = path.below(&manifest.folder).unwrap_or_default();
        let says = |word: &str| {
            path.stem().split('.').skip(1).any(|it| it == word)
                || path.parts().any(|it| it.strip_prefix('.') == Some(word))
        };
        let (is_kit, is_nuxt) = (manifest.depends_on("@sveltejs/kit"), manifest.depends_on("nuxt"));
        let marks = [
            (is_kit && says("remote"), Zone::Actions, "`.remote` in its name"),
            (says("server") || is_kit && path.stem() == "+server", Zone::Server, "`.server` in its name"),
            (
                is_kit && inner.starts_with("src/lib/server/") || is_nuxt && inner.starts_with("server/"),
                Zone::Server,
                "its folder",
            ),
            (says("client") && (is_nuxt || self.depends_on(path, REACT_ROUTER)), Zone::Client, "`.client` in its name"),
        ];
        marks.into_iter().find(|(holds, ..)| *holds).map_or(SHARED, |(_, zone, mark)| Zoning { zone, mark })
    }

    /// A file of the browser's whose imports, however indirect, load `path`. It may be `path` itself.
    pub fn browser_loading(&self, path: &RelPath) -> Result<Option<RelPath>> {
        let (mut waiting, mut seen) = (vec![path.clone()], BTreeSet::from([path.clone()]));
        while let Some(file) = waiting.pop() {
            let is_universal =
                matches!(file.extension(), "svelte" | "vue") || matches!(file.stem(), "+page" | "+layout");
            match self.zoning(&file)?.zone {
                Zone::Actions | Zone::Server => {}
                Zone::Shared if !is_universal => {
                    waiting.extend(self.loaders(&file)?.into_iter().filter(|it| seen.insert(it.clone())))
                }
                Zone::Client | Zone::Shared => return Ok(Some(file)),
            }
        }
        Ok(None)
    }

    /// The files that import more than types from `path`, tests apart.
    pub fn loaders(&self, path: &RelPath) -> Result<Vec<RelPath>> {
        let mut loaders = Vec::new();
        for importer in self.importers(path)?.into_iter().filter(|it| !is_test_path(it)) {
            let (text, module) = (self.snapshot.text(&importer)?, self.module(&importer)?);
            let is_of_types =
                |start: usize| text[..start].rsplit("port ").next().is_some_and(|rest| rest.starts_with("type "));
            let mut imports =
                module.imports.iter().filter(|it| it.kind != ImportKind::Type && !is_of_types(it.span.start));
            if imports.any(|import| self.resolve(&importer, &import.specifier) == ResolvedTarget::File(path.clone())) {
                loaders.push(importer);
            }
        }
        Ok(loaders)
    }

    /// Refuses to write code of the server's file `home` in `path`, unless that is kept from browsers as well.
    pub fn require_kept_on_server(&self, home: &RelPath, path: &RelPath) -> Result<()> {
        let is_guarded = |zoning: Zoning| matches!(zoning.zone, Zone::Actions | Zone::Server);
        let own = self.zoning(home)?;
        if home == path || !is_guarded(own) || is_guarded(self.zoning(path)?) {
            return Ok(());
        }
        let message =
            format!("{home} is kept on the server by {}, and nothing would keep its code there in {path}", own.mark);
        Err(Error::refused("boundary", message, "choose a file that is for the server alone too"))
    }
}

/// Whether Svelte's compiler reads the file, and so gives `$state` and its kin their meaning.
pub(crate) fn may_use_runes(path: &RelPath) -> bool {
    path.file_name().split('.').skip(1).any(|part| part == "svelte")
}
