//! The key grammar: any text is a key or an error, and any text can be escaped into a key.

use crate::Key;

pub fn keys(text: &str) {
    if let Ok(key) = text.parse::<Key>() {
        assert_eq!(key.to_string(), text);
    }
    let name = text.trim_matches([' ', '\t']);
    if !name.is_empty() {
        let escaped: String = name.chars().flat_map(|c| ['\\', c]).collect();
        let key: Key = format!("{escaped}:desc={escaped},*").parse().unwrap();
        assert_eq!(
            (key.column.name.as_str(), key.column.index, key.descending),
            (name, None, true)
        );
        assert_eq!(key.tier_files().count(), 0);
    }
}
