//! Documentation as rustdoc reads it: Markdown whose links name items and whose code blocks are tests.

use std::{ops::Range, sync::Arc};

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ra_ap_syntax::{AstNode, AstToken, SyntaxKind, SyntaxToken, T, ast};
use regraft_plan::{RelPath, Span};

use super::{Source, next_token, previous_token, range, token_range};

/// Where a link is in the Markdown, and its destination.
type MarkdownLink = (Range<usize>, String);

/// The documentation of one item.
pub(crate) struct Docs {
    /// Where its first comment or attribute starts.
    pub start: Span,
    /// Whether it documents what holds it, as `//!` does.
    pub inner: bool,
    path: RelPath,
    markdown: String,
    /// Where each line starts in `markdown`, and where it is in the file.
    lines: Vec<(usize, Range<usize>)>,
    links: Vec<MarkdownLink>,
    examples: Vec<Arc<Example>>,
}

/// A code block that is Rust.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Example {
    /// Its code, line by line, without the marks that hide a line.
    pub lines: Vec<Span>,
    /// Whether rustdoc compiles it and expects that to work.
    pub tested: bool,
}

pub(crate) enum DocPart<'a> {
    /// In the text, the label or the destination of a link to this destination.
    Link(&'a str),
    Example(&'a Arc<Example>),
    Prose,
}

impl Docs {
    /// The documentation that a doc comment, or the string of a `doc` attribute, is part of.
    pub fn around(source: &Source, token: &SyntaxToken) -> Option<Self> {
        let inner = fragment(token)?.inner;
        let neighbours = |step: fn(&SyntaxToken) -> Option<SyntaxToken>| -> Vec<DocFragment> {
            let tokens = std::iter::successors(step(token), step);
            let near = tokens.take_while(|token| token.kind().is_trivia() || attribute_start(token).is_some());
            near.filter_map(|token| fragment(&token)).take_while(|fragment| fragment.inner == inner).collect()
        };
        let mut fragments = neighbours(SyntaxToken::prev_token);
        fragments.reverse();
        fragments.extend(fragment(token));
        fragments.extend(neighbours(SyntaxToken::next_token));
        let start = Span::new(&source.path, fragments[0].start..fragments[0].start);
        let lines = fragments.iter().flat_map(|fragment| fragment.lines(&source.text)).collect();
        Some(Self::read(&source.path, &source.text, lines, start, inner))
    }

    /// A whole file, which the attribute at `start` includes.
    pub fn included(path: &RelPath, text: &str, start: Span, inner: bool) -> Self {
        Self::read(path, text, lines_of(text, 0..text.len()), start, inner)
    }

    /// Whether the byte at `offset` of the file lies within this documentation.
    pub fn covers(&self, path: &RelPath, offset: usize) -> bool {
        self.path == *path && self.lines.iter().any(|(_, line)| line.contains(&offset))
    }

    pub fn part_at(&self, offset: usize) -> DocPart<'_> {
        let holds = |example: &&Arc<Example>| example.lines.iter().any(|line| line.range().contains(&offset));
        if let Some(example) = self.examples.iter().find(holds) {
            return DocPart::Example(example);
        }
        let line = self.lines.iter().find(|(_, line)| line.contains(&offset));
        let at = line.map(|(start, line)| start + offset - line.start);
        let link = self.links.iter().find(|(range, _)| at.is_some_and(|at| range.contains(&at)));
        link.map_or(DocPart::Prose, |(_, destination)| DocPart::Link(destination))
    }

    fn read(path: &RelPath, text: &str, lines: Vec<Range<usize>>, start: Span, inner: bool) -> Self {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let filled = lines.iter().map(|line| &text[line.clone()]).filter(|line| !line.trim().is_empty());
        let margin = filled.map(indent).min().unwrap_or(0);
        let (markdown, links, examples) = Default::default();
        let mut docs = Self { start, inner, path: path.clone(), markdown, lines: Vec::new(), links, examples };
        for line in lines {
            let line = line.start + margin.min(indent(&text[line.clone()]))..line.end;
            docs.lines.push((docs.markdown.len(), line.clone()));
            docs.markdown.extend([&text[line], "\n"]);
        }
        (docs.links, docs.examples) = docs.parse();
        docs
    }

    fn parse(&self) -> (Vec<MarkdownLink>, Vec<Arc<Example>>) {
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
        let by_name = |link: BrokenLink| Some((link.reference.into_static(), "".into()));
        let parser = Parser::new_with_broken_link_callback(&self.markdown, options, Some(by_name));
        let defined = parser.reference_definitions().iter();
        let mut links: Vec<_> = defined.map(|(_, link)| (link.span.clone(), link.dest.to_string())).collect();
        let (mut examples, mut open) = (Vec::new(), None);
        for (event, range) in parser.into_offset_iter() {
            match (event, &mut open) {
                (Event::Start(Tag::Link { dest_url, .. }), _) => links.push((range, dest_url.to_string())),
                (Event::Start(Tag::CodeBlock(kind)), _) => open = example_for(&kind),
                (Event::Text(_), Some(Example { lines, .. })) => {
                    lines.extend(lines_of(&self.markdown, range).into_iter().filter_map(|line| self.code_line(line)));
                }
                (Event::End(TagEnd::CodeBlock), _) => examples.extend(open.take().map(Arc::new)),
                _ => {}
            }
        }
        (links, examples)
    }

    fn code_line(&self, line: Range<usize>) -> Option<Span> {
        let code = self.markdown[line.clone()].trim_start();
        let hidden = code == "#" || code.starts_with("# ") || code.starts_with("#\t") || code.starts_with("##");
        let length = code.len() - usize::from(hidden);
        let (start, in_file) =
            self.lines.get(self.lines.partition_point(|(start, _)| *start <= line.start).checked_sub(1)?)?;
        let end = in_file.start + line.end - start;
        Some(Span::new(&self.path, end - length..end))
    }
}

/// An empty example, if a block of this kind is Rust.
fn example_for(kind: &CodeBlockKind) -> Option<Example> {
    const KNOWN: &[&str] =
        &["should_panic", "no_run", "ignore", "compile_fail", "test_harness", "standalone_crate", "edition20"];
    let info = if let CodeBlockKind::Fenced(info) = kind { info } else { "" };
    // What stands in braces, as in `{.rust}`, is for the page's style. Only `custom` makes such a block no test.
    let outside = info.split(['{', '}']).step_by(2);
    let tags: Vec<&str> = outside.flat_map(|it| it.split([',', ' ', '\t'])).filter(|tag| !tag.is_empty()).collect();
    let is_known = |tag: &&str| KNOWN.iter().any(|known| tag.starts_with(known));
    let tested = !tags.iter().any(|tag| matches!(*tag, "ignore" | "compile_fail"));
    (tags.contains(&"rust") || tags.first().is_none_or(is_known)).then(|| Example { lines: Vec::new(), tested })
}

struct DocFragment {
    start: usize,
    content: Range<usize>,
    inner: bool,
    is_block: bool,
}

impl DocFragment {
    fn lines(&self, text: &str) -> Vec<Range<usize>> {
        let mut lines = lines_of(text, self.content.clone());
        let star = |line: &Range<usize>| text[line.clone()].trim_start().strip_prefix('*').map(str::len);
        let is_decorated = |line: &Range<usize>| star(line).is_some() || text[line.clone()].trim().is_empty();
        if self.is_block && lines.iter().skip(1).all(is_decorated) {
            for line in lines.iter_mut().skip(1) {
                line.start = line.end - star(line).unwrap_or(0);
            }
        }
        if lines.is_empty() { vec![self.content.clone()] } else { lines }
    }
}

fn fragment(token: &SyntaxToken) -> Option<DocFragment> {
    let whole = token_range(token);
    if let Some(comment) = ast::Comment::cast(token.clone()).filter(ast::Comment::is_doc) {
        let is_block = comment.kind().shape.is_block();
        let content = whole.start + 3
            ..whole.end - if is_block && whole.len() >= 5 && token.text().ends_with("*/") { 2 } else { 0 };
        return Some(DocFragment { start: whole.start, content, inner: comment.is_inner(), is_block });
    }
    let equals = previous_token(token).filter(|equals| token.kind() == SyntaxKind::STRING && equals.kind() == T![=])?;
    let pound = attribute_start(token).filter(|_| previous_token(&equals).is_some_and(|key| key.text() == "doc"))?;
    // Of two lines that a setting chooses between, such as a fence with and without `ignore`, one must go.
    let attribute = std::iter::successors(next_token(&pound), next_token).map(|it| it.text().to_owned());
    if attribute.filter(|text| text != "!").take(4).eq(["[", "cfg_attr", "(", "not"]) {
        return None;
    }
    let (open, close) = (token.text().find('"')?, token.text().rfind('"')?);
    let inner = pound.next_token()?.kind() == T![!];
    let content = whole.start + open + 1..whole.start + close;
    (open < close).then(|| DocFragment { start: token_range(&pound).start, content, inner, is_block: false })
}

/// The `#` of the attribute that `token` is part of, in a token tree too.
pub(crate) fn attribute_start(token: &SyntaxToken) -> Option<SyntaxToken> {
    if let Some(attribute) = token.parent_ancestors().find_map(ast::Attr::cast) {
        return attribute.syntax().first_token();
    }
    let mut trees = token.parent_ancestors().take_while(|node| node.kind() == SyntaxKind::TOKEN_TREE);
    let inside = trees.find_map(|tree| {
        let before = previous_token(&tree.first_token().filter(|first| first.kind() == T!['['])?)?;
        let before = if before.kind() == T![!] { previous_token(&before)? } else { before };
        (before.kind() == T![#] && range(&tree).contains(&token_range(token).start)).then_some(before)
    });
    inside.or_else(|| (token.kind() == T![#]).then(|| token.clone()))
}

/// The lines within `range`, without their line ends.
fn lines_of(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let lines = text[range.clone()].split_inclusive('\n').scan(range.start, |start, line| {
        let found = *start..*start + line.trim_end_matches(['\r', '\n']).len();
        *start += line.len();
        Some(found)
    });
    lines.collect()
}
