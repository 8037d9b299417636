//! An XML document as a tree that knows where each of its parts is written.

use std::ops::Range;

use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};

pub struct XmlElement<'a> {
    pub name: &'a str,
    pub attributes: Vec<XmlAttribute<'a>>,
    /// From `<` to the `>` of the closing tag.
    pub range: Range<usize>,
    /// Between the tags; empty, at the end of `range`, for `<a/>`.
    pub inside: Range<usize>,
    pub children: Vec<XmlElement<'a>>,
    /// The element's own text, unescaped and with LF line ends.
    pub text: String,
}

pub struct XmlAttribute<'a> {
    pub name: &'a str,
    pub value: String,
    /// With the space before it and its closing quote.
    pub range: Range<usize>,
    pub value_range: Range<usize>,
}

/// Why a document is not in the dialect, and the offset where that shows.
pub struct Misfit(pub usize, pub String);

impl<'a> XmlElement<'a> {
    pub fn attribute(&self, name: &str) -> Option<&XmlAttribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.value.as_str())
    }

    pub fn is_self_closing(&self) -> bool {
        self.inside.end == self.range.end
    }

    /// Where the name stands in the opening tag and, if there is one, in the closing tag.
    pub fn tag_names(&self) -> impl Iterator<Item = Range<usize>> {
        let closing = (!self.is_self_closing()).then_some(self.inside.end + 2);
        [self.range.start + 1].into_iter().chain(closing).map(|start| start..start + self.name.len())
    }

    /// This element and all below it, in document order.
    pub fn descendants(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::descendants)).collect()
    }

    /// The elements around `offset`, outermost first.
    pub fn path_to(&self, offset: usize) -> Vec<&Self> {
        std::iter::successors(Some(self), |outer| outer.children.iter().find(|child| child.range.contains(&offset)))
            .collect()
    }

    pub fn misfit(&self, message: impl Into<String>) -> Misfit {
        Misfit(self.inside.start, message.into())
    }
}

/// Deeper than any document of the dialect, and shallow enough for the stack.
const MAX_DEPTH: usize = 32;

pub fn parse(source: &str) -> Result<XmlElement<'_>, Misfit> {
    let mut reader = Reader::from_str(source);
    let (mut open, mut root): (Vec<XmlElement>, _) = (Vec::new(), None);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|cause| Misfit(reader.error_position() as usize, cause.to_string()))?;
        let end = reader.buffer_position() as usize;
        let misfit = |message: &str| Misfit(end, message.into());
        let closed = match event {
            Event::Start(_) | Event::Empty(_) if root.is_some() => {
                return Err(misfit("content after </spec> — one document, one root"));
            }
            Event::Start(_) if open.len() > MAX_DEPTH => return Err(misfit("elements are nested too deeply")),
            Event::Start(tag) => {
                open.push(element(source, &tag, start..end)?);
                continue;
            }
            Event::Empty(tag) => element(source, &tag, start..end)?,
            Event::End(_) => {
                let mut closed = open.pop().ok_or_else(|| misfit("a closing tag has no opening tag"))?;
                (closed.inside.end, closed.range.end) = (start, end);
                closed
            }
            Event::Text(_) | Event::GeneralRef(_) => {
                let text = unescape(&source[start..end]).map_err(|cause| misfit(&cause.to_string()))?;
                match open.last_mut() {
                    Some(outer) => outer.text += &text.replace("\r\n", "\n"),
                    None if text.trim().is_empty() => {}
                    None => return Err(misfit("text outside <spec>")),
                }
                continue;
            }
            Event::CData(data) => {
                let fence = open.last_mut().filter(|outer| outer.name == "fence");
                fence.ok_or_else(|| misfit("CDATA outside <fence>"))?.text += &data.xml10_content();
                continue;
            }
            Event::Comment(_) | Event::Decl(_) => continue,
            Event::PI(_) | Event::DocType(_) => return Err(misfit("DTDs and processing instructions are not allowed")),
            Event::Eof => return root.ok_or_else(|| misfit("the document has no closed <spec>")),
        };
        match open.last_mut() {
            Some(outer) => outer.children.push(closed),
            None => root = Some(closed),
        }
    }
}

fn element<'a>(source: &'a str, tag: &BytesStart, range: Range<usize>) -> Result<XmlElement<'a>, Misfit> {
    let misfit = |message: String| Misfit(range.end, message);
    // The reader borrows from `source`, which is the only account that it gives of where an attribute stands.
    let place = |part: &str| {
        let start = part.as_ptr().addr().wrapping_sub(source.as_ptr().addr());
        let found = range.contains(&start).then(|| start..start + part.len());
        found.ok_or_else(|| misfit("a tag cannot be located".into()))
    };
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|cause| misfit(cause.to_string()))?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| misfit(cause.to_string()))?;
        let (name, value_range) = (place(attribute.key.0)?, place(&attribute.value)?);
        let range = source[..name.start].trim_end().len()..value_range.end + 1;
        attributes.push(XmlAttribute { name: &source[name], value: value.into(), range, value_range });
    }
    let (name, inside) = (&source[place(tag.name().0)?], range.end..range.end);
    Ok(XmlElement { name, attributes, range, inside, children: Vec::new(), text: String::new() })
}
