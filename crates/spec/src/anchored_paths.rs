//! Making `path.md#anchor` follow its unit where it is no link of a document: in prose, and in code.

use std::ops::Range;

use regraft_plan::{RelPath, Result, Span};

use crate::{address::id_length, relocation::Relocation, rewriter::Rewriter, wiring::WiringSpelling};

impl Relocation {
    /// Draft the paths in `file`, except within `taken`. One is read from the file's folder, its project or the root.
    pub(crate) fn follow_anchored_paths(
        &self,
        rewriter: &mut Rewriter,
        file: &RelPath,
        text: &str,
        taken: &[Range<usize>],
    ) -> Result<()> {
        let tree = rewriter.tree;
        for ((document, old), (to, new)) in &self.units {
            let (Some(old), Some(new)) = (old, new) else { continue };
            let needle = format!("{}#{old}", document.file_name());
            for (at, _) in text.match_indices(needle.as_str()) {
                let start = text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || "._-/@+".contains(c)).len();
                let (hash, end) = (at + document.file_name().len(), at + needle.len());
                let (path, span) = (&text[start..hash], Span::new(file, start..end));
                if path.starts_with('/')
                    || id_length(&text[hash + 1..]) != old.len()
                    || taken.iter().any(|range| range.start < end && start < range.end)
                    || tree.is_fenced(file, start)?
                {
                    continue;
                }
                let home = match &self.carried {
                    Some((carried, home)) if carried.contains(&span) => home,
                    _ => file,
                };
                let project = |file| tree.project_of(file).map_or_else(RelPath::root, |project| project.root.clone());
                let bases = [
                    (file.parent(), home.parent()),
                    (project(file), project(home)),
                    (RelPath::root(), RelPath::root()),
                ];
                let found = bases.iter().find_map(|(before, after)| {
                    let target = before.join(path).ok().filter(|target| tree.snapshot.is_file(target))?;
                    Some((target, after))
                });
                let Some((_, base)) = found.filter(|(target, _)| target == document) else { continue };
                let stays = base.join(path).is_ok_and(|target| target == *to);
                let path = match stays {
                    true => path.to_owned(),
                    false if tree.parts_from((file, home), (document, to)) => {
                        tree.spell(to, home, WiringSpelling::Public)
                    }
                    false => to.relative_to(base),
                };
                rewriter.replace(&span, &format!("{path}#{new}"), Some("a path to the unit"))?;
            }
        }
        Ok(())
    }
}
