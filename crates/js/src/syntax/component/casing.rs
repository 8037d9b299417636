//! The spellings that templates take for one name: `userCard`, `UserCard` and `user-card`.

/// `user-card` as `userCard`.
pub(crate) fn camel(name: &str) -> String {
    let mut words = name.split('-');
    words.next().unwrap_or_default().to_owned() + &words.map(capitalised).collect::<String>()
}

/// `user-card` as `UserCard`.
pub(crate) fn pascal(name: &str) -> String {
    capitalised(&camel(name))
}

/// `UserCard` as `user-card`.
pub(crate) fn kebab(name: &str) -> String {
    let dashed =
        |(at, c): (usize, char)| (at > 0 && c.is_uppercase()).then_some('-').into_iter().chain(c.to_lowercase());
    name.char_indices().flat_map(dashed).collect()
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
