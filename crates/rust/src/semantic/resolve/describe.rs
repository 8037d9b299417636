//! What rust-analyzer says when one points at code: the qualified name of a word, and the type of an expression.

use std::collections::BTreeMap;

use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use regraft_lsp::Snippet;
use regraft_plan::{Result, Span};
use serde_json::{Value, json};

use super::{
    Occurrence, Setting,
    asker::Asker,
    stand_in::StandIns,
    view::{ResolverView, ViewSplices},
};
use crate::{
    semantic::{Description, RustTarget, Type, is_rust},
    syntax::{Cfg, Excerpt, enclosing_call, named_argument},
};

const KEYWORDS: [&str; 11] =
    ["fn", "macro_rules!", "macro", "struct", "enum", "union", "trait", "type", "mod", "static", "const"];

impl Asker<'_> {
    pub fn describe(&mut self, words: &[&Occurrence]) -> Result<Vec<Option<Description>>> {
        self.in_views(words, false, |asker, view, places| {
            let params = places.iter().map(|it| asker.analyzer.server.at(it)).collect::<Result<Vec<_>>>()?;
            let hovers = asker.analyzer.server.connection.batch("textDocument/hover", &params)?;
            let mut found = Vec::new();
            for (hover, locations) in
                hovers.iter().zip(asker.analyzer.server.locate("textDocument/definition", places)?)
            {
                let definition = locations.into_iter().next().map(|it| asker.target(view, it)).transpose()?.flatten();
                found.push(description(hover, definition));
            }
            Ok(found)
        })
    }

    pub fn types(&mut self, expressions: &[&Occurrence]) -> Result<Vec<Option<Type>>> {
        let ask = |asker: &mut Self, view: &ResolverView, places: &[Span]| {
            let mut params = Vec::new();
            for place in places {
                let mut start = asker.analyzer.server.at(place)?;
                let end = asker.analyzer.server.at(&Span { start: place.end, ..place.clone() })?;
                start["position"] = json!({"start": start["position"], "end": end["position"]});
                params.push(start);
            }
            let hovers = asker.analyzer.server.connection.batch("textDocument/hover", &params)?;
            hovers.iter().map(|hover| asker.read_type(view, hover)).collect()
        };
        let (plain, hoisted) = (self.in_views(expressions, false, ask)?, self.in_views(expressions, true, ask)?);
        let choose = |(expression, (plain, hoisted)): (&&Occurrence, _)| {
            Ok(if self.hoisting(expression)?.is_some() { hoisted } else { plain })
        };
        expressions.iter().zip(plain.into_iter().zip(hoisted)).map(choose).collect()
    }

    /// The names of the types in the `impl` blocks and derives of the type that is defined at each word.
    pub fn implementations(&mut self, words: &[&Occurrence]) -> Result<Vec<Option<Vec<RustTarget>>>> {
        self.in_views(words, false, |asker, view, places| {
            let found = asker.analyzer.server.locate("textDocument/implementation", places)?;
            let targets = |all: Vec<_>| all.into_iter().map(|it| asker.target(view, it)).collect();
            found.into_iter().map(targets).collect()
        })
    }

    /// The expansions of the calls of macros at these words.
    pub fn expanded(&mut self, words: &[&Occurrence]) -> Result<Vec<Option<String>>> {
        self.in_views(words, false, |asker, _, places| {
            let params = places.iter().map(|it| asker.analyzer.server.at(it)).collect::<Result<Vec<_>>>()?;
            let replies = asker.analyzer.server.connection.try_batch("rust-analyzer/expandMacro", &params)?;
            Ok(replies.into_iter().map(|reply| Some(reply.ok()?["expansion"].as_str()?.to_owned())).collect())
        })
    }

    /// Asks each question in a view that compiles it. With `hoists`, only those among a macro's arguments.
    fn in_views<T>(
        &mut self,
        questions: &[&Occurrence],
        hoists: bool,
        ask: impl Fn(&mut Self, &ResolverView, &[Span]) -> Result<Vec<Option<T>>>,
    ) -> Result<Vec<Option<T>>> {
        let mut answers: Vec<Option<T>> = questions.iter().map(|_| None).collect();
        for (world, members) in self.by_world(questions, &Cfg::ALWAYS)? {
            let (mut splices, mut ready) = (self.masks(&world)?, members);
            if hoists {
                ready = self.hoist(questions, ready, &mut splices)?;
            }
            let (mut stand_ins, mut asked) = (StandIns::new(self.analysis, splices), Vec::new());
            for index in ready {
                asked.extend(stand_ins.exact(questions[index])?.then_some(index));
            }
            if asked.is_empty() {
                continue;
            }
            let view = self.show(stand_ins.finish()?)?;
            let place = |index: usize| {
                Some((index, view.forward(&questions[index].span).into_iter().find(|it| is_rust(&it.path))?))
            };
            let (asked, places): (Vec<usize>, Vec<Span>) = asked.into_iter().filter_map(place).unzip();
            asked.into_iter().zip(ask(self, &view, &places)?).for_each(|(index, answer)| answers[index] = answer);
        }
        Ok(answers)
    }

    /// rust-analyzer gives no types within a macro's arguments, so it is shown `({ &(argument); call })`.
    /// Gives the members that this concerns.
    fn hoist(&self, questions: &[&Occurrence], members: Vec<usize>, splices: &mut ViewSplices) -> Result<Vec<usize>> {
        let (mut calls, mut hoisted) = (BTreeMap::<Span, Vec<Span>>::new(), Vec::new());
        for index in members {
            if let Some((call, argument)) = self.hoisting(questions[index])? {
                calls.entry(call).or_default().push(argument);
                hoisted.push(index);
            }
        }
        for (call, mut arguments) in calls {
            // The first copy of a place is the one that is asked, and an inner macro's argument lies within an outer's.
            arguments.sort_by_key(|argument| (argument.range().len(), argument.start));
            arguments.dedup();
            let mut block = Snippet::of("({");
            for argument in arguments {
                block.push("&(");
                block.copy(argument.clone(), &self.analysis.word(&argument)?);
                block.push(");\n");
            }
            block.copy(call.clone(), &self.analysis.word(&call)?);
            block.push("})");
            splices.replace(&call, block);
        }
        Ok(hoisted)
    }

    /// The outermost macro call around an expression, and the argument of the innermost that holds it.
    fn hoisting(&self, expression: &Occurrence) -> Result<Option<(Span, Span)>> {
        let Occurrence { span, setting: Setting::Code, .. } = expression else { return Ok(None) };
        let source = self.analysis.source(&span.path)?;
        let find = || {
            let token = source.opened_token_at(span.start)?;
            let call = Span::new(&span.path, enclosing_call(&token).last()?.range);
            let code = Excerpt::around(&source, &span.range())?;
            let argument =
                code.node.ancestors().find(|it| code.macro_taking(it).is_some()).and_then(ast::Expr::cast)?;
            let argument = named_argument(&argument).map_or(argument, |(_, value)| value);
            let is_capture = token.kind() == SyntaxKind::STRING && source.text[..span.start].ends_with('{');
            Some((call, if is_capture { span.clone() } else { code.span(argument.syntax()) }))
        };
        Ok(find())
    }

    fn read_type(&self, view: &ResolverView, hover: &Value) -> Result<Option<Type>> {
        let mut lines = hover["contents"]["value"].as_str().unwrap_or_default().lines().filter(|it| !it.is_empty());
        // Of `*a` it tells the operand's type first, and of `a?` only how the error is converted.
        let own = lines.find(|line| !line.starts_with("Dereferenced from:")).filter(|line| !line.starts_with("Try "));
        let Some(text) =
            own.map(|line| line.trim_start_matches("To type:").trim_start_matches("Type:").trim().to_owned())
        else {
            return Ok(None);
        };
        let coerced = lines.find_map(|line| line.strip_prefix("Coerced to:")).map(|it| it.trim().to_owned());
        let mut parts = Vec::new();
        let groups = hover["actions"].as_array().into_iter().flatten();
        for link in groups.filter_map(|group| group["commands"].as_array()).flatten() {
            let location = self.analyzer.server.locations(link["arguments"][0].clone())?.pop();
            let definition = match location.map(|it| self.target(view, it)).transpose()?.flatten() {
                Some(RustTarget::Project(name)) => Some(name),
                _ => None,
            };
            parts.push((link["tooltip"].as_str().unwrap_or_default().to_owned(), definition));
        }
        Ok(Some(Type { text, coerced, parts }).filter(|it| !it.text.contains("{unknown}")))
    }
}

/// The text has paragraphs: what holds the item, its declaration, and its documentation. A variable has no holder.
fn description(hover: &Value, definition: Option<RustTarget>) -> Option<Description> {
    let mut paragraphs = hover["contents"]["value"].as_str()?.split("\n\n");
    let owner = paragraphs.next().filter(|owner| !owner.contains(' '))?;
    let header = paragraphs.next()?;
    // The header of a method follows that of its `impl` or trait.
    let own = header.lines().find(|line| line.split(' ').any(|word| word == "fn")).or(header.lines().next())?;
    let words: Vec<&str> = own.split([' ', '(', '<', ':']).collect();
    let keyword = KEYWORDS.iter().filter_map(|keyword| words.iter().position(|word| word == keyword));
    let at = keyword.min_by_key(|at| (words[*at] == "const" && words.get(at + 2) != Some(&""), *at));
    let name = words.iter().skip(at.map_or(0, |at| at + 1)).find(|word| **word != "mut")?;
    Some(Description {
        path: format!("{owner}::{name}"),
        keyword: at.map(|at| words[at].to_owned()).unwrap_or_default(),
        header: header.into(),
        definition,
    })
}
