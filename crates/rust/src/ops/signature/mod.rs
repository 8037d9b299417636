//! Rust's syntax for signatures, calls and deletions.

mod fragment;
mod group;
mod holders;
mod usages;

use ra_ap_syntax::{AstNode, Edition, SourceFile, ast};
use regraft_model::{
    Site,
    signature::{Gaps, Holder, NewParameter, Signature, SignatureForm, Signatures, Usage},
};
use regraft_plan::{RelPath, Result, Snapshot, Span};

use crate::semantic::{OccurrenceReader, Oracle, Rust, RustEvaluator, is_rust};

impl Signatures for Rust {
    fn gaps(&self) -> Gaps {
        Gaps::Impossible
    }

    fn usages(&self, snapshot: &Snapshot, path: &RelPath, sites: &[&Site]) -> Result<Vec<Usage>> {
        let text = snapshot.text(path)?;
        let (analysis, mut usages) = (self.analysis(snapshot)?, Vec::new());
        let mut reader = OccurrenceReader::new(&analysis);
        for site in sites {
            usages.extend(usages::of(&text, site, &reader.read(&site.span)?.setting, analysis.edition(path)));
        }
        for usage in usages.iter_mut().filter(|_| is_rust(path)) {
            if let Usage::Definition(signature) = usage {
                signature.wrapper = usages::outside_caller(&*analysis.source(path)?, &signature.name);
            }
        }
        Ok(usages)
    }

    fn new_parameter(&self, text: &str, signature: &Signature) -> Option<NewParameter> {
        let file = SourceFile::parse(&format!("fn f({text}) {{}}"), Edition::Edition2021).ok().ok()?;
        let parameter = file.syntax().descendants().find_map(ast::Param::cast);
        let parameter = parameter.filter(|it| it.syntax().text() == text && it.ty().is_some())?;
        let name = match parameter.pat()? {
            ast::Pat::IdentPat(binding) => ast::HasName::name(&binding)?.to_string(),
            _ => return None,
        };
        // A function with no body may not have patterns.
        let text = if signature.form == SignatureForm::Declaration { text.trim_start_matches("mut ") } else { text };
        Some(NewParameter { name, text: text.into(), optional: false, is_keyword_only: false })
    }

    fn holders(&self, snapshot: &Snapshot, path: &RelPath, sites: &[Span]) -> Result<Vec<Vec<Holder>>> {
        let analysis = self.analysis(snapshot)?;
        let (source, oracle) = (analysis.source(path)?, Oracle::new(self, &analysis));
        let evaluator = RustEvaluator::new(&oracle);
        oracle.vouch(sites.iter().map(|site| holders::of(&evaluator, &source, site).unwrap_or_default()).collect())
    }
}
