//! Locale-aware number formatting, duration formatting and letter case.

use crate::content::{DECIMAL_PLACEHOLDER, THOUSANDS_PLACEHOLDER};
use unicode_segmentation::UnicodeSegmentation;

/// A locale's thousands and decimal separators.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separators {
    thousands: Option<char>,
    decimal: char,
}

impl Separators {
    /// Parses the locale's rendering of 1,234.5. An unrecognized `sample` gives the English separators.
    pub fn from_sample(sample: &str) -> Self {
        match sample.chars().collect::<Vec<_>>()[..] {
            ['1', thousands, '2', '3', '4', decimal, '5'] => Self { thousands: Some(thousands), decimal },
            ['1', '2', '3', '4', decimal, '5'] => Self { thousands: None, decimal },
            _ => Self { thousands: Some(','), decimal: '.' },
        }
    }

    pub fn localize(self, text: &str) -> String {
        let substitute = |character| match character {
            THOUSANDS_PLACEHOLDER => self.thousands,
            DECIMAL_PLACEHOLDER => Some(self.decimal),
            other => Some(other),
        };
        text.chars().filter_map(substitute).collect()
    }
}

fn insert_decimal_placeholder(number: String) -> String {
    number.replace('.', DECIMAL_PLACEHOLDER.encode_utf8(&mut [0; 4]))
}

/// Formats with thousands separators: `50,000`.
pub fn format_grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut output = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            output.push(THOUSANDS_PLACEHOLDER);
        }
        output.push(digit);
    }
    output
}

/// Formats in at most six characters: `9999`, `12.3k`, `4.5M`.
pub fn format_compact(number: f32) -> String {
    let scales = [(1e15, "Q"), (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match scales.into_iter().find(|&(scale, _)| number >= scale && number >= 1e4) {
        Some((scale, suffix)) if number / scale >= 100.0 => format!("{:.0}{suffix}", (number / scale).min(9999.0)),
        Some((scale, suffix)) => insert_decimal_placeholder(format!("{:.1}{suffix}", number / scale)),
        None => format!("{number:.0}"),
    }
}

/// Formats with at most two decimal places: `3`, `2.5`, `0.75`.
pub fn format_decimal(number: f32) -> String {
    if number.abs() >= 100.0 {
        format_compact(number)
    } else {
        insert_decimal_placeholder(((number * 100.0).round() / 100.0).to_string())
    }
}

pub fn format_percent(fraction: f32) -> String {
    format_decimal(fraction * 100.0) + "%"
}

/// Formats as `04:59` or `1:04:59`.
pub fn format_duration(seconds: u64) -> String {
    match seconds / 3600 {
        0 => format!("{:02}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

/// Converts to upper case by the rules of `language`. In Turkish and Azerbaijani, `i` keeps its dot.
fn to_uppercase(text: &str, language: &str) -> String {
    let keeps_dot = matches!(language.split(['-', '_']).next(), Some("tr" | "az"));
    if keeps_dot { text.replace('i', "İ").to_uppercase() } else { text.to_uppercase() }
}

pub fn capitalize(text: &str, language: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    to_uppercase(first, language) + rest
}

/// The first three graphemes of `text`, in upper case.
pub fn abbreviate(text: &str, language: &str) -> String {
    to_uppercase(&text.graphemes(true).take(3).collect::<String>(), language)
}

#[cfg(test)]
mod tests {
    use super::{
        Separators, abbreviate, capitalize, format_compact, format_decimal, format_duration, format_grouped,
        format_percent,
    };

    #[test]
    fn numbers_use_locale_separators() {
        let numbers = [
            format_grouped(50_000),
            format_grouped(999),
            format_compact(9999.0),
            format_compact(12_340.0),
            format_decimal(2.5),
            format_percent(0.07),
        ];
        for (sample, expected) in [
            ("1,234.5", "50,000 999 9999 12.3k 2.5 7% v1.2"),
            ("1.234,5", "50.000 999 9999 12,3k 2,5 7% v1.2"),
            ("1 234,5", "50 000 999 9999 12,3k 2,5 7% v1.2"),
            ("1234,5", "50000 999 9999 12,3k 2,5 7% v1.2"),
            ("many", "50,000 999 9999 12.3k 2.5 7% v1.2"),
        ] {
            assert_eq!(Separators::from_sample(sample).localize(&(numbers.join(" ") + " v1.2")), expected);
        }
        assert_eq!([format_duration(299), format_duration(3661)], ["04:59", "1:01:01"]);
    }

    #[test]
    fn upper_case_follows_the_language() {
        assert_eq!(
            [capitalize("isabet", "tr"), capitalize("isla", "es"), capitalize("", "en")],
            ["İsabet", "Isla", ""]
        );
        assert_eq!(
            [abbreviate("diriliş", "tr-cy"), abbreviate("su\u{31b}\u{301}c", "vi")],
            ["DİR", "SU\u{31b}\u{301}C"]
        );
    }
}
