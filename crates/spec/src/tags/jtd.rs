//! `metadata.spec` in JSON Type Definition schemas.

use jsonc_parser::{ast::Object, common::Range};
use regraft_plan::Text;

use super::{IndexItem, Scan, Tag, Verb};
use crate::{address::last_segment, outline::Flaw};

pub fn scan(file: &str, text: &Text) -> Scan {
    let (mut scan, stem) = (Scan::default(), last_segment(file).trim_end_matches(".jtd.json"));
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let Some(root) = parsed.as_ref().ok().and_then(|parsed| parsed.value.as_ref()?.as_object()) else {
        let line = parsed.as_ref().err().map_or(1, |cause| cause.line_display());
        scan.flaws.push(Flaw { code: "invalid-schema", line, message: "the schema is not a JSON object".into() });
        scan.malformed.push(0..text.len());
        return scan;
    };
    schema(root, root.range, stem.into(), "schema", text, &mut scan);
    for definition in root.get_object("definitions").iter().flat_map(|all| &all.properties) {
        if let Some(object) = definition.value.as_object() {
            let symbol = format!("{stem}::{}", definition.name.as_str());
            schema(object, definition.range, symbol, "schema-def", text, &mut scan);
        }
    }
    scan
}

fn schema(object: &Object, range: Range, symbol: String, kind: &'static str, text: &Text, scan: &mut Scan) {
    let (line, end_line) = (text.position(range.start).0, Some(text.position(range.end).0));
    let spec = object.get_object("metadata").and_then(|metadata| metadata.get_object("spec"));
    for entry in spec.iter().flat_map(|spec| &spec.properties) {
        let Some((verb, uri)) = Verb::parse(entry.name.as_str()).zip(entry.value.as_string_lit()) else {
            let message = format!("`{}` is not a verb with one address", entry.name.as_str());
            scan.flaws.push(Flaw { code: "invalid-spec-tag", line: text.position(entry.range.start).0, message });
            scan.malformed.push(entry.range.start..entry.range.end);
            continue;
        };
        let (symbol, uri_range, uri) = (symbol.clone(), uri.range.start + 1..uri.range.end - 1, uri.value.to_string());
        scan.tags.push(Tag {
            symbol,
            verb,
            uri,
            uri_range,
            line,
            pin: None,
            pins: Vec::new(),
            pin_site: None,
            reason: None,
        });
    }
    scan.items.push(IndexItem { symbol, kind, line, end_line, fingerprint: None });
}
