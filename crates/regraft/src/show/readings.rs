//! The replies of the commands that only read, or keep house.

use regraft_engine::{
    CacheUse, Diagnosis, History, InstalledEngine, Recovered, References,
    transforms::{Catalogue, Safety, TransformEntry},
};

use super::{BOLD, DIM, GREEN, PLAIN, Page, Show, YELLOW, change};

impl Show for References {
    fn show(&self, summary: &str, page: &mut Page) {
        page.line(BOLD, summary);
        page.rows(self.references.iter().map(|found| {
            let why = found.why.as_ref().map(|why| format!("  ({why})")).unwrap_or_default();
            (found.site.to_string(), format!("{}{why}", found.text))
        }));
        let outside = self.outside.iter().map(|note| (note.site.to_string(), note.text.clone()));
        page.section("Reaches outside the project:", outside, usize::MAX);
        change::undecided(page, &self.undecided);
        change::mention_count(page, &self.mentions, "");
    }
}

impl Show for History {
    fn show(&self, summary: &str, page: &mut Page) {
        if self.history.is_empty() {
            page.line(PLAIN, summary);
        }
        for entry in &self.history {
            page.text(DIM, format!("{:>4}  {}  ", entry.number, entry.time)).text(PLAIN, &entry.summary);
            let marks = [(entry.undone, " (undone)"), (entry.dropped, " (dropped)")];
            page.line(YELLOW, marks.into_iter().find_map(|(has, mark)| has.then_some(mark)).unwrap_or_default());
        }
    }
}

impl Show for Recovered {
    fn show(&self, summary: &str, page: &mut Page) {
        page.line(PLAIN, summary);
        let restored = self.recovered.iter().flat_map(|recovery| &recovery.restored);
        page.rows(restored.map(|path| (path.to_string(), "restored".into())));
    }
}

impl Show for Diagnosis {
    fn show(&self, summary: &str, page: &mut Page) {
        page.line(BOLD, format!("Regraft {}", self.version));
        page.rows([
            ("root".into(), self.root.display().to_string()),
            ("cache".into(), self.cache.display().to_string()),
        ]);
        for language in &self.languages {
            page.text(BOLD, language.name).line(PLAIN, format!(": {} files", language.files));
            InstalledEngine { engines: language.engines.clone() }.show("", page);
        }
        page.line(BOLD, "tests");
        page.rows(self.runners.iter().map(|it| (format!("{} in {}", it.name, it.package), it.command.clone())));
        for problem in &self.problems {
            page.text(YELLOW.bold(), "problem: ").line(PLAIN, problem);
        }
        page.line(if self.problems.is_empty() { GREEN } else { YELLOW }, summary);
    }
}

impl Show for InstalledEngine {
    fn show(&self, _summary: &str, page: &mut Page) {
        page.rows(self.engines.iter().map(|engine| {
            (format!("{} {}", engine.name, engine.version.as_deref().unwrap_or("(missing)")), engine.detail.clone())
        }));
    }
}

impl Show for CacheUse {
    fn show(&self, summary: &str, page: &mut Page) {
        let (used, limit) = (self.bytes / 1_000_000, self.limit_bytes / 1_000_000);
        page.line(PLAIN, format!("{summary}: {used} MB of {limit} MB in {}", self.folder.display()));
    }
}

impl Show for Catalogue {
    fn show(&self, summary: &str, page: &mut Page) {
        page.line(PLAIN, summary);
        for entries in self.transforms.chunk_by(|a, b| a.language == b.language) {
            let row = |TransformEntry { about, .. }: &TransformEntry| {
                let mark = if about.safety == Safety::KeepsBehaviour { "" } else { " *" };
                (format!("{}{mark}", about.id), about.summary.into())
            };
            page.line(BOLD, entries[0].language).rows(entries.iter().map(row));
        }
        page.line(DIM, "* changes an API, a dependency or timing, so it runs only when named");
    }
}
