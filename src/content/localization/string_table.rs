//! The string table of UI text, and fuzzy matching of names in data files.

use super::plurals::PluralMessage;
use std::{collections::HashMap, fmt::Display, fmt::Write};

/// Placeholder separators in formatted numbers. Text layout replaces them with the locale's.
pub const THOUSANDS_PLACEHOLDER: char = '\u{e100}';
pub const DECIMAL_PLACEHOLDER: char = '\u{e101}';

#[derive(Default)]
pub struct StringTable {
    pub(crate) strings: HashMap<String, String>,
    pub(super) plural_messages: HashMap<String, PluralMessage>,
}

impl StringTable {
    /// Returns `key` itself if it is missing, so that the omission is visible.
    pub fn get<'a>(&'a self, key: &'a str) -> &'a str {
        self.strings.get(key).map_or(key, String::as_str)
    }

    pub fn get_key_value(&self, key: &str) -> Option<(&str, &str)> {
        self.strings.get_key_value(key).map(|(key, text)| (key.as_str(), text.as_str()))
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.strings.contains_key(key)
    }

    /// Selects the plural form for `values`, and substitutes each `{name}` placeholder in one pass, so braces inside a
    /// value are not expanded.
    pub fn format(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let form = self.plural_messages.get(key).and_then(|message| message.select_form(values));
        let (mut output, mut rest) = (String::new(), form.unwrap_or_else(|| self.get(key)));
        while let Some((before, after)) = rest.split_once('{') {
            output.push_str(before);
            let substitution = after.split_once('}').and_then(|(name, tail)| {
                values.iter().find(|(candidate, _)| *candidate == name).map(|(_, value)| (value, tail))
            });
            match substitution {
                Some((value, tail)) => {
                    let _ = write!(output, "{value}");
                    rest = tail;
                }
                None => {
                    output.push('{');
                    rest = after;
                }
            }
        }
        output + rest
    }
}

/// Whether two names are equal, ignoring case, articles, underscores and plurals.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let (a, b) = (split_normalized_words(a), split_normalized_words(b));
    !a.is_empty()
        && a.len() == b.len()
        && a.iter().zip(&b).all(|(a, b)| is_same_or_plural(a, b) || is_same_or_plural(b, a))
}

fn split_normalized_words(name: &str) -> Vec<String> {
    name.split(|c: char| c.is_whitespace() || c == '_' || c == '-')
        .map(|word| word.to_lowercase().replace(['\'', '’', '.', '!'], ""))
        .filter(|word| !matches!(word.as_str(), "" | "a" | "an" | "the"))
        .collect()
}

fn is_same_or_plural(word: &str, other: &str) -> bool {
    const PLURAL_SUFFIXES: [(&str, &str); 7] =
        [("", ""), ("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("man", "men")];
    PLURAL_SUFFIXES.iter().any(|(singular, plural)| {
        word.strip_suffix(singular).is_some_and(|stem| other.strip_suffix(plural) == Some(stem))
    })
}

#[cfg(test)]
mod tests {
    use super::{StringTable, is_same_name};

    #[test]
    fn braces_in_a_value_are_not_expanded() {
        let text = StringTable { strings: [("k".into(), "{who} owes {n} {".into())].into(), ..Default::default() };
        assert_eq!(text.format("k", &[("who", &"{n}"), ("n", &5)]), "{n} owes 5 {");
    }

    #[test]
    fn name_matching_ignores_case_articles_and_plurals() {
        assert!(is_same_name("the Pipe Rats", "pipe_rat"));
        assert!(is_same_name("Dire Wolves", "dire_wolf"));
        assert!(is_same_name("sentries", "Sentry"));
        assert!(!is_same_name("pipe rat", "pipe"));
        assert!(!is_same_name("the", "a"));
    }
}
