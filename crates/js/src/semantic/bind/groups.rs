//! Keys that must keep one name, as disjoint sets.

use std::collections::HashMap;

use super::token::{Key, KeyLink};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SiteGroup(usize);

#[derive(Default)]
pub(crate) struct Groups {
    ids: HashMap<Key, usize>,
    /// For each id, its parent and the size of its tree. Joining by size keeps the trees flat.
    nodes: Vec<(usize, usize)>,
    followers: Vec<(Key, Key)>,
}

impl Groups {
    pub fn add(&mut self, key: &Key) -> SiteGroup {
        self.of(key).unwrap_or_else(|| {
            let id = self.nodes.len();
            self.ids.insert(key.clone(), id);
            self.nodes.push((id, 1));
            SiteGroup(id)
        })
    }

    pub fn of(&self, key: &Key) -> Option<SiteGroup> {
        let mut id = *self.ids.get(key)?;
        while self.nodes[id].0 != id {
            id = self.nodes[id].0;
        }
        Some(SiteGroup(id))
    }

    pub fn together(&self, a: &Key, b: &Key) -> bool {
        self.of(a).is_some_and(|group| Some(group) == self.of(b))
    }

    pub fn join(&mut self, a: &Key, b: &Key) {
        let (SiteGroup(a), SiteGroup(b)) = (self.add(a), self.add(b));
        if a != b {
            let (small, large) = if self.nodes[a].1 < self.nodes[b].1 { (a, b) } else { (b, a) };
            self.nodes[small].0 = large;
            self.nodes[large].1 += self.nodes[small].1;
        }
    }

    pub fn link(&mut self, link: KeyLink) {
        match link {
            KeyLink::Same(a, b) => self.join(&a, &b),
            KeyLink::Follows(follower, leader) => self.followers.push((follower, leader)),
        }
    }

    /// Brings into the group of `family` all that follows it.
    pub fn gather_followers(&mut self, family: &Key) {
        loop {
            let waiting = std::mem::take(&mut self.followers).into_iter();
            let (led, rest): (Vec<_>, _) = waiting.partition(|(_, leader)| self.together(leader, family));
            self.followers = rest;
            if led.is_empty() {
                return;
            }
            led.iter().for_each(|(follower, _)| self.join(follower, family));
        }
    }
}
