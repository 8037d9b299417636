//! Diagnostics. The protocol replaces all of a file's at once, so those of every topic are kept and sent together.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use gen_lsp_types::Range;
use serde_json::{Value, json};
use url::Url;

use super::{Client, Severity};
use crate::{lsp::locked, show::harmless};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// Why a change was not made.
    Obstacle,
    /// What the gates found after it was.
    Verdict,
    DeadCode,
}

pub struct Mark {
    pub uri: Url,
    pub range: Range,
    pub severity: Severity,
    pub message: String,
    /// The editor gives it back when it asks for actions there.
    pub data: Value,
}

type Published = BTreeMap<(Url, Topic), Vec<Value>>;

pub struct EditorMarks {
    client: Arc<Client>,
    published: Mutex<Published>,
}

impl EditorMarks {
    pub fn new(client: Arc<Client>) -> Self {
        Self { client, published: Mutex::default() }
    }

    /// Replaces all marks of `topic`.
    pub fn set(&self, topic: Topic, marks: impl IntoIterator<Item = Mark>) {
        let mut published = locked(&self.published);
        let old: Published = published.extract_if(.., |(_, of), _| *of == topic).collect();
        for Mark { uri, range, severity, message, data } in marks {
            let unnecessary: &[u8] = if topic == Topic::DeadCode { &[1] } else { &[] };
            let mut diagnostic = json!({
                "range": range,
                "severity": severity as u8,
                "source": "regraft",
                "message": harmless(&message),
                "tags": unnecessary,
            });
            if !data.is_null() {
                diagnostic["data"] = data;
            }
            published.entry((uri, topic)).or_default().push(diagnostic);
        }
        // Sending the same again would make VS Code drop the actions in a menu that is open.
        let all: BTreeSet<_> = old.keys().chain(published.keys().filter(|(_, of)| *of == topic)).collect();
        all.into_iter()
            .filter(|key| old.get(key) != published.get(key))
            .for_each(|(uri, _)| self.publish(&published, uri));
    }

    pub fn clear_file(&self, topic: Topic, uri: &Url) {
        let mut published = locked(&self.published);
        if published.remove(&(uri.clone(), topic)).is_some() {
            self.publish(&published, uri);
        }
    }

    fn publish(&self, published: &Published, uri: &Url) {
        let topics = published.range((uri.clone(), Topic::Obstacle)..).take_while(|((file, _), _)| file == uri);
        let diagnostics: Vec<&Value> = topics.flat_map(|(_, diagnostics)| diagnostics).collect();
        self.client.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": diagnostics}));
    }
}
