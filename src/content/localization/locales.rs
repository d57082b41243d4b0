//! Localization. Every player-visible string has a translation key, and a locale may override any of them.
//!
//! Content is translated as JSON, before deserialization, so a new content type needs no code here.

use super::language_tags::match_language;
use super::plurals::{LanguageRules, PluralMessage, split_plural_key};
use crate::content::defs::{
    Affix, Class, CreatureDef, EliteModifier, Item, LevelDef, LootRules, Quest, Skill, Song, Sound, Stage, Status,
    Tileset,
};
use crate::content::loader::layer::{Entry, LOOT, Layer, RULES, TEXT};
use crate::content::loader::normalize;
use crate::content::{ContentKind, StringTable};
use icu_plurals::PluralCategory;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashMap};
use std::hash::Hasher;

pub const ENGLISH: &str = "en";
/// The pseudolocale: accented English that is a third longer, which reveals strings with no key and layout overflow.
pub const PSEUDO: &str = "pseudo";
const LANGUAGE_NAME_KEY: &str = "language.name";
/// The JSON keys whose values are player-visible text.
const TRANSLATABLE_KEYS: &[&str] = &[
    "name",
    "description",
    "text",
    "title",
    "heading",
    "label",
    "line",
    "locked_line",
    "failed_line",
    "countdown",
    "floor_lines",
    "fell_line",
    "rose_line",
    "secret_line",
];
const SKIPPED_KEYS: &[&str] = &["tile_map", "decorations", "pictures"];
/// Content types whose `name` defaults to their id.
const NAMED_KINDS: [&str; 9] = [
    Class::KEY,
    Skill::KEY,
    Status::KEY,
    EliteModifier::KEY,
    CreatureDef::KEY,
    Item::KEY,
    Affix::KEY,
    Quest::KEY,
    LevelDef::KEY,
];

pub(super) type Translations = BTreeMap<String, String>;

#[derive(Default)]
pub struct Locales {
    /// The language code of the loaded content.
    pub current: String,
    /// Every translation key with its English text, in file order.
    pub english: Vec<(String, String)>,
    index: HashMap<String, usize>,
    translations_by_language: BTreeMap<String, Translations>,
    /// The parsed mod layers, retained so that switching language rebuilds from the same data.
    pub(crate) mods: Vec<Layer>,
}

/// The translation coverage of a locale.
#[derive(Debug, Default)]
pub struct Coverage<'a> {
    pub missing: Vec<&'a str>,
    /// Keys that do not exist in English, and plural forms that the language never selects.
    pub unused: Vec<&'a str>,
    /// Keys whose translation has a `{placeholder}` that the English lacks. They fall back to English.
    pub invalid: Vec<&'a str>,
}

impl Locales {
    pub(crate) fn new(current: &str, translations_by_language: BTreeMap<String, Translations>) -> Self {
        Self { current: current.to_owned(), translations_by_language, ..Self::default() }
    }

    /// Each language's code and native name, English first.
    pub fn list_languages(&self) -> Vec<(&str, &str)> {
        let others = self
            .translations_by_language
            .iter()
            .map(|(code, translations)| (&**code, &**translations.get(LANGUAGE_NAME_KEY).unwrap_or(code)));
        [(ENGLISH, "English")].into_iter().chain(others).collect()
    }

    pub fn has_language(&self, code: &str) -> bool {
        [ENGLISH, PSEUDO].contains(&code) || self.translations_by_language.contains_key(code)
    }

    /// The language that best matches `tags`, such as `es-MX`, which are in order of preference.
    pub fn match_language(&self, tags: &[String]) -> Option<&str> {
        match_language(tags, &self.list_languages().into_iter().map(|(code, _)| code).collect::<Vec<_>>())
    }

    /// The non-empty texts in the current language's files.
    pub fn list_current_translations(&self) -> Vec<&str> {
        let texts = self.translations_by_language.get(&self.current).into_iter().flat_map(Translations::values);
        texts.map(String::as_str).filter(|text| !text.is_empty()).collect()
    }

    pub fn compute_coverage(&self, code: &str) -> Coverage<'_> {
        let (translations, rules) = (self.translations_by_language.get(code), LanguageRules::new(code));
        let split_key = |key| split_plural_key(key, |base| self.get_english(base));
        let mut coverage = Coverage::default();
        for (key, english) in &self.english {
            let text = translations.and_then(|translations| translations.get(key));
            let is_needed = split_key(key).is_none_or(|(_, categories)| rules.has_category(categories[0]));
            if text.is_none_or(String::is_empty) && !english.is_empty() && is_needed {
                coverage.missing.push(key);
            }
        }
        for (key, text) in translations.into_iter().flatten() {
            let (base, categories) = split_key(key).unwrap_or((key, Vec::new()));
            let is_selected =
                |&category: &PluralCategory| category == PluralCategory::One || rules.has_category(category);
            match self.get_english(base).filter(|_| categories.iter().all(is_selected)) {
                None => coverage.unused.push(key),
                Some(english) if !has_valid_placeholders(text, english) => coverage.invalid.push(key),
                Some(_) => {}
            }
        }
        coverage
    }

    pub fn get_english(&self, key: &str) -> Option<&str> {
        self.index.get(key).map(|&index| self.english[index].1.as_str())
    }

    /// The English text of the message that `key` is a plural form of.
    pub fn get_english_of_plural_form(&self, key: &str) -> Option<&str> {
        self.get_english(split_plural_key(key, |base| self.get_english(base))?.0)
    }

    /// The English name of the entry `id`. Objectives and legacy saves use English names in every language.
    pub fn get_english_name<'a, T: ContentKind>(&'a self, id: &str, display_name: &'a str) -> &'a str {
        if self.current == ENGLISH {
            display_name
        } else {
            self.get_english(&format!("{}.{id}.name", T::KEY)).unwrap_or(display_name)
        }
    }

    /// Registers `key` with its `english` text, and returns its translation in the current language, if a valid one
    /// exists.
    fn translate_string(&mut self, key: String, english: &str) -> Option<String> {
        let translated = match self.current.as_str() {
            PSEUDO => Some(pseudolocalize(english)),
            code => self.translations_by_language.get(code).and_then(|translations| translations.get(&key)).cloned(),
        };
        if !self.index.contains_key(&key) {
            self.index.insert(key.clone(), self.english.len());
            self.english.push((key, english.to_owned()));
        }
        translated.filter(|text| !text.is_empty() && has_valid_placeholders(text, english))
    }

    pub(crate) fn translate_ui_strings(&mut self, english: &Translations) -> StringTable {
        let mut translated: Translations = english
            .iter()
            .filter_map(|(key, text)| Some((key.clone(), self.translate_string(key.clone(), text)?)))
            .collect();
        // A plural form need not exist in English, and may use any placeholder of its message.
        for (key, text) in self.translations_by_language.get(&self.current).into_iter().flatten() {
            let form = split_plural_key(key, |base| english.get(base).map(String::as_str));
            if form.is_some_and(|(base, _)| !text.is_empty() && has_valid_placeholders(text, &english[base])) {
                translated.insert(key.clone(), text.clone());
            }
        }
        let plural_messages = PluralMessage::collect(english, &translated, &self.current);
        StringTable { strings: english.clone().into_iter().chain(translated).collect(), plural_messages }
    }

    /// Rare item names are saved in English, so each word is translated at display time.
    pub(crate) fn translate_rare_words(&mut self, loot: &LootRules) -> Vec<(String, String)> {
        let words = loot.rare_names.iter().flatten().map(|word| (format_rare_word_key(word), word));
        words.filter_map(|(key, word)| Some((key.clone(), self.translate_string(key, word)?))).collect()
    }

    pub(crate) fn translate_entry(&mut self, entry: &mut Entry) {
        if [Tileset::KEY, Sound::KEY, Song::KEY, Stage::KEY, RULES, LOOT, TEXT].contains(&entry.kind) {
            return;
        }
        // Enemy skill names are never displayed.
        if NAMED_KINDS.contains(&entry.kind) && !entry.path.contains("enemy_skills") {
            let name = entry.value.entry("name").or_insert(Value::Null);
            if name.is_null() || name.as_str().is_some_and(|name| name.trim().is_empty() || name.trim() == entry.id) {
                *name = normalize::to_title_case(&entry.id).into();
            }
        }
        if self.current != ENGLISH {
            preserve_english_text(&mut entry.value);
        }
        self.translate_object(&mut entry.value, &format!("{}.{}", entry.kind, entry.id), false);
    }

    fn translate_object(&mut self, object: &mut Map<String, Value>, path: &str, in_anonymous_list: bool) {
        for (key, value) in object {
            let is_translatable = is_translatable_key(key);
            if !contains_key(SKIPPED_KEYS, key) && (is_translatable || value.is_object() || value.is_array()) {
                self.translate_value(value, &format!("{path}.{}", key.trim()), is_translatable, in_anonymous_list);
            }
        }
    }

    /// Inside a list without ids, a key ends in a hash of its English text, so that reordering cannot swap two
    /// translations.
    fn translate_value(&mut self, value: &mut Value, path: &str, is_translatable: bool, in_anonymous_list: bool) {
        match value {
            Value::String(text) if is_translatable && !text.trim().is_empty() => {
                let key =
                    if in_anonymous_list { format!("{path}#{:06x}", hash_text(text.trim())) } else { path.to_owned() };
                if let Some(translated) = self.translate_string(key, text.trim()) {
                    *text = translated;
                }
            }
            Value::Object(object) => self.translate_object(object, path, in_anonymous_list),
            Value::Array(items) => items.iter_mut().for_each(|item| match item.get("id").and_then(Value::as_str) {
                Some(id) => {
                    let path = format!("{path}.{}", id.trim());
                    self.translate_value(item, &path, is_translatable, in_anonymous_list)
                }
                None => self.translate_value(item, path, is_translatable, true),
            }),
            _ => {}
        }
    }
}

fn contains_key(keys: &[&str], key: &str) -> bool {
    keys.iter().any(|candidate| candidate.eq_ignore_ascii_case(key.trim()))
}

pub(super) fn is_translatable_key(key: &str) -> bool {
    contains_key(TRANSLATABLE_KEYS, key)
}

pub fn format_rare_word_key(word: &str) -> String {
    format!("rare_word.{}", word.to_lowercase())
}

/// Copies objective descriptions and NPC names to an `english` key before translation, because game logic matches on
/// the English text.
fn preserve_english_text(entry: &mut Map<String, Value>) {
    for (list_key, source_key) in [("objectives", "description"), ("npcs", "name")] {
        let items = entry.get_mut(list_key).and_then(Value::as_array_mut).into_iter().flatten();
        for item in items.filter_map(Value::as_object_mut) {
            let english = item.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(source_key));
            if let Some(english) = english.map(|(_, text)| text.clone()) {
                item.insert("english".into(), english);
            }
        }
    }
}

fn hash_text(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish() & 0xff_ffff
}

pub(super) fn find_placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn has_valid_placeholders(translation: &str, english: &str) -> bool {
    find_placeholders(translation).all(|placeholder| find_placeholders(english).any(|known| known == placeholder))
}

fn pseudolocalize(english: &str) -> String {
    const ACCENTED: &str = "àƀçđéƒĝĥîĵķĺɱñöþǫŕšţûʋŵχýžÀƁÇĐÉƑĜĤÎĴĶĹΜÑÖÞǪŔŠŢÛƲŴΧÝŽ";
    let (mut output, mut in_placeholder, mut letter_count) = (String::new(), false, 0);
    for character in english.chars() {
        in_placeholder = character == '{' || (in_placeholder && character != '}');
        let index =
            if in_placeholder { None } else { ('a'..='z').chain('A'..='Z').position(|ascii| ascii == character) };
        let accented = index.and_then(|index| ACCENTED.chars().nth(index));
        letter_count += usize::from(accented.is_some());
        output.push(accented.unwrap_or(character));
        if let Some(accented) = accented
            && letter_count % 3 == 0
        {
            output.push(accented);
        }
    }
    output
}
