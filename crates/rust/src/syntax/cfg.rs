//! `cfg` predicates, and the settings that make one hold.

use std::{collections::BTreeMap, fmt};

/// One setting, such as `unix` or `feature = "std"`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Atom {
    pub key: String,
    pub value: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Cfg {
    Atom(Atom),
    Not(Box<Cfg>),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
}

/// The settings that must differ from the usual ones. Empty for code that is compiled anyway.
pub(crate) type World = BTreeMap<Atom, bool>;

/// Bounds the search on a predicate with very many alternatives.
const MOST_CHOICES: usize = 64;

impl Atom {
    pub fn flag(key: &str) -> Self {
        Self { key: key.into(), value: None }
    }

    pub fn feature(&self) -> Option<&str> {
        self.value.as_deref().filter(|_| self.key == "feature")
    }

    /// Whether no target has both, as with two operating systems.
    pub fn excludes(&self, other: &Self) -> bool {
        let single =
            ["target_os", "target_arch", "target_env", "target_endian", "target_pointer_width", "target_vendor"];
        let differ = self.key == other.key && self.value != other.value && single.contains(&self.key.as_str());
        differ || matches!((self.is_windows(), other.is_windows()), (Some(a), Some(b)) if a != b)
    }

    fn is_windows(&self) -> Option<bool> {
        match (self.key.as_str(), self.value.as_deref()) {
            (family @ ("unix" | "windows"), None) | ("target_os" | "target_family", Some(family)) => {
                Some(family == "windows")
            }
            _ => None,
        }
    }
}

impl Cfg {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn feature(name: &str) -> Self {
        Self::Atom(Atom { key: "feature".into(), value: Some(name.into()) })
    }

    pub fn any(mut choices: Vec<Self>) -> Self {
        choices.dedup();
        match choices.len() {
            _ if choices.contains(&Self::ALWAYS) => Self::ALWAYS,
            1 => choices.swap_remove(0),
            _ => Self::Any(choices),
        }
    }

    pub fn and(self, other: Self) -> Self {
        let parts = |cfg| if let Self::All(parts) = cfg { parts } else { vec![cfg] };
        let (mut all, more) = (parts(self), parts(other));
        let more: Vec<Self> = more.into_iter().filter(|part| !all.contains(part)).collect();
        all.extend(more);
        Self::All(all)
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// The attribute that puts an item under this condition, unless it always holds.
    pub fn attribute(&self) -> Option<String> {
        (*self != Self::ALWAYS).then(|| format!("#[cfg({self})]"))
    }

    /// Whether every build that has this has `other` too.
    pub fn implies(&self, other: &Self) -> bool {
        self.clone().excludes(other.clone().negated())
    }

    /// Whether no build has both.
    pub fn excludes(self, other: Self) -> bool {
        self.and(other).world(&|_| None).is_none()
    }

    /// The fewest changes to the `usual` settings that make this hold. A setting whose usual value is unknown counts
    /// as a change whenever it matters.
    pub fn world(&self, usual: &impl Fn(&Atom) -> Option<bool>) -> Option<World> {
        let changes = |choice: &World| choice.iter().filter(|(atom, value)| usual(atom) != Some(**value)).count();
        let mut best = self.choices(true, &changes).into_iter().next()?;
        // A setting that the others would switch off must stay as it was chosen.
        let switched_on: Vec<Atom> =
            best.iter().filter(|(atom, on)| **on && usual(atom) != Some(true)).map(|(atom, _)| atom.clone()).collect();
        best.retain(|atom, value| usual(atom) != Some(*value) || switched_on.iter().any(|on| on.excludes(atom)));
        Some(best)
    }

    /// The ways to give this predicate the value `wanted`, cheapest first.
    fn choices(&self, wanted: bool, cost: &impl Fn(&World) -> usize) -> Vec<World> {
        let cheapest = |mut choices: Vec<World>| {
            choices.sort_by_cached_key(cost);
            choices.truncate(MOST_CHOICES);
            choices
        };
        match (self, wanted) {
            (Self::Atom(atom), _) => vec![World::from([(atom.clone(), wanted)])],
            (Self::Not(inner), _) => inner.choices(!wanted, cost),
            (Self::Any(parts), true) | (Self::All(parts), false) => {
                cheapest(parts.iter().flat_map(|part| part.choices(wanted, cost)).collect())
            }
            (Self::All(parts) | Self::Any(parts), _) => parts.iter().fold(vec![World::new()], |so_far, part| {
                let next = part.choices(wanted, cost);
                cheapest(so_far.iter().flat_map(|a| next.iter().filter_map(move |b| merged(a, b))).collect())
            }),
        }
    }
}

fn merged(a: &World, b: &World) -> Option<World> {
    let clash = |(one, on): (&Atom, &bool), (other, also): (&Atom, &bool)| {
        if one == other { on != also } else { *on && *also && one.excludes(other) }
    };
    let agree = !a.iter().any(|one| b.iter().any(|other| clash(one, other)));
    agree.then(|| a.clone().into_iter().chain(b.clone()).collect())
}

impl fmt::Display for Cfg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Atom(Atom { key, value: None }) => out.write_str(key),
            Self::Atom(Atom { key, value: Some(value) }) => write!(out, "{key} = {value:?}"),
            Self::Not(inner) => write!(out, "not({inner})"),
            Self::All(parts) if parts.len() == 1 => parts[0].fmt(out),
            Self::All(parts) => write!(out, "all({})", list(parts)),
            Self::Any(parts) => write!(out, "any({})", list(parts)),
        }
    }
}
