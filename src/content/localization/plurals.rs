//! CLDR plural forms. `KEY_few` replaces `KEY` when its first number is in the category `few`, and `KEY_few_one` when
//! its second is also in `one`.

use super::language_tags::split_subtags;
use super::locales::{ENGLISH, Translations, find_placeholders};
use super::string_table::{DECIMAL_PLACEHOLDER, THOUSANDS_PLACEHOLDER};
use fixed_decimal::UnsignedDecimal;
use icu_locale_core::Locale;
use icu_plurals::{PluralCategory, PluralRules, PluralRulesPreferences};
use std::{collections::HashMap, fmt::Display};

/// Its suffix refers to a summon's limit, not to a number in `tell.summon`.
const NON_PLURAL_KEY: &str = "tell.summon_one";
/// Holds the name of a control, which may be a digit.
const CONTROL_PLACEHOLDER: &str = "key";

/// A language's plural rules.
#[derive(Clone, Copy)]
pub struct LanguageRules(PluralRulesPreferences);

impl LanguageRules {
    pub fn new(code: &str) -> Self {
        let subtags = split_subtags(code);
        let locale = subtags.join("-").parse().or_else(|_| subtags[0].parse()).unwrap_or(Locale::UNKNOWN);
        Self(locale.into())
    }

    /// Exactly 1 is `one` in every language, including those that CLDR does not list.
    fn get_category(self, number: &UnsignedDecimal) -> PluralCategory {
        if is_one(number) {
            return PluralCategory::One;
        }
        PluralRules::try_new_cardinal(self.0).map_or(PluralCategory::Other, |rules| rules.category_for(number))
    }

    /// Whether CLDR gives the language `category`.
    pub fn has_category(self, category: PluralCategory) -> bool {
        PluralRules::try_new_cardinal(self.0).is_ok_and(|rules| rules.categories().any(|known| known == category))
    }
}

fn is_one(number: &UnsignedDecimal) -> bool {
    *number == UnsignedDecimal::from(1u8)
}

/// Splits a plural form's `key` into the key of its message and its categories. `None` if it is not the form of a
/// message that `get_english` knows to have a placeholder.
pub fn split_plural_key<'a, 'b>(
    key: &'a str,
    get_english: impl Fn(&str) -> Option<&'b str>,
) -> Option<(&'a str, Vec<PluralCategory>)> {
    let (mut base, mut categories) = (key, Vec::new());
    while let Some((rest, suffix)) = base.rsplit_once('_')
        && let Some(category) = PluralCategory::get_for_cldr_string(suffix)
    {
        base = rest;
        categories.push(category);
    }
    categories.reverse();
    let is_form = !categories.is_empty() && key != NON_PLURAL_KEY && get_english(base)?.contains('{');
    is_form.then_some((base, categories))
}

/// The forms of one message in one language. The form with no categories is the message itself.
struct Forms {
    rules: LanguageRules,
    texts: HashMap<Vec<PluralCategory>, String>,
}

impl Forms {
    /// `numbers` holds each numeric placeholder's name and value.
    fn select(&self, numbers: &[(&str, UnsignedDecimal)]) -> Option<&str> {
        let categories: Vec<_> = numbers.iter().map(|(_, number)| self.rules.get_category(number)).collect();
        // `one` can include 0 and 21, for which a form that spells out its number would be false.
        let is_truthful = |text: &&String, length: usize| {
            numbers[..length].iter().zip(&categories).all(|((name, number), &category)| {
                category != PluralCategory::One || is_one(number) || find_placeholders(text).any(|used| used == *name)
            })
        };
        let mut matches = (1..=numbers.len())
            .rev()
            .filter_map(|length| self.texts.get(&categories[..length]).filter(|text| is_truthful(text, length)));
        let text = matches.next().or(self.texts.get(&[PluralCategory::Other][..])).or(self.texts.get(&[][..]));
        text.map(String::as_str)
    }
}

/// A message that has plural forms in English or in the current language.
pub struct PluralMessage {
    /// In the order of the English text.
    placeholders: Vec<String>,
    translated: Forms,
    english: Forms,
}

impl PluralMessage {
    /// Groups the forms by the key of their message. `translated` is in `language`, and holds only valid text.
    pub fn collect(english: &Translations, translated: &Translations, language: &str) -> HashMap<String, Self> {
        let mut messages = HashMap::new();
        for (strings, is_translated) in [(english, false), (translated, true)] {
            for (key, text) in strings {
                let get_english = |key: &str| english.get(key).map(String::as_str);
                let Some((base, categories)) = split_plural_key(key, get_english) else { continue };
                let create_forms = |strings: &Translations, code| Forms {
                    rules: LanguageRules::new(code),
                    texts: strings.get(base).map(|text| (Vec::new(), text.clone())).into_iter().collect(),
                };
                let message = messages.entry(base.to_owned()).or_insert_with(|| Self {
                    placeholders: find_placeholders(&english[base]).map(str::to_owned).collect(),
                    translated: create_forms(translated, language),
                    english: create_forms(english, ENGLISH),
                });
                let forms = if is_translated { &mut message.translated } else { &mut message.english };
                forms.texts.insert(categories, text.clone());
            }
        }
        messages
    }

    /// The form for `values`. If the language has none, it is the English form by the English rules.
    pub fn select_form(&self, values: &[(&str, &dyn Display)]) -> Option<&str> {
        let names = self.placeholders.iter().filter(|name| *name != CONTROL_PLACEHOLDER);
        let values = names.filter_map(|name| values.iter().find(|(candidate, _)| candidate == name));
        let numbers: Vec<_> =
            values.filter_map(|(name, value)| Some((*name, parse_number(&value.to_string())?))).collect();
        self.translated.select(&numbers).or_else(|| self.english.select(&numbers))
    }
}

/// Parses a formatted number, such as `1,200`, `+2.5` or `40%`. A range counts as its end, and `12.3k` as thousands.
fn parse_number(text: &str) -> Option<UnsignedDecimal> {
    let text = text.rsplit('–').next()?.trim_start_matches(['+', '-']).trim_end_matches('%');
    let digits = text.trim_end_matches(['k', 'M', 'B', 'T', 'Q']);
    let number = digits.replace(THOUSANDS_PLACEHOLDER, "").replace(DECIMAL_PLACEHOLDER, ".").parse::<UnsignedDecimal>();
    Some(if digits == text { number.ok()? } else { number.ok()?.multiplied_pow10(3).trimmed_end() })
}
