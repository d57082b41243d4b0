//! Plural forms in a mod's language files.

use super::{BUILT_IN, TestDirectory};
use serde_json::{Value, json};
use std::fmt::Display;
use tithefall::content::Content;
use tithefall::ui::{format_compact, format_decimal, format_grouped};

fn load_language(code: &str, translations: Value) -> Content {
    let directory = TestDirectory::with_file(&format!("data/text/{code}.json"), translations.to_string());
    directory.load_valid_mod().with_language(code).unwrap()
}

/// The control's name is a digit, which must not count as a number.
fn format_points(content: &Content, points: impl Display) -> String {
    content.text.format("trees.unspent", &[("key", &2), ("points", &points)])
}

#[test]
fn each_cldr_category_selects_its_form() {
    let forms = ["zero", "one", "two", "few", "many", "other"]
        .map(|category| (format!("trees.unspent_{category}"), Value::from(format!("{category} {{points}}"))));
    let get_category =
        |content: &Content, points: &dyn Display| format_points(content, points).split(' ').next().unwrap().to_owned();
    for (code, expected) in [
        ("ar", "zero one two few many many other"),
        ("ru", "many one few few many one many"),
        ("pt_br", "one one other other other other other"),
    ] {
        let content = load_language(code, Value::Object(forms.iter().cloned().collect()));
        assert_eq!([0, 1, 2, 3, 11, 21, 100].map(|points| get_category(&content, &points)).join(" "), expected);
        if code == "ru" {
            let numbers = [format_grouped(1022), format_decimal(1.5), format_compact(12_300.0), "1–3".into()];
            assert_eq!(numbers.map(|number| get_category(&content, &number)), ["few", "other", "many", "few"]);
        }
    }
}

#[test]
fn a_missing_form_falls_back_to_the_message_and_then_to_english() {
    assert_eq!(
        [1, 21].map(|points| format_points(&BUILT_IN, points)),
        ["1 skill point to spend [2]", "21 skill points to spend [2]"]
    );
    let content = load_language("ru", json!({"trees.unspent_few": "{points} очка"}));
    assert_eq!(
        [1, 3, 21].map(|points| format_points(&content, points)),
        ["1 skill point to spend [2]", "3 очка", "21 skill points to spend [2]"]
    );
    let content = load_language("ru", json!({"trees.unspent": "Очки: {points}", "trees.unspent_few": "{очки}"}));
    assert_eq!([1, 3].map(|points| format_points(&content, points)), ["Очки: 1", "Очки: 3"]);
    assert_eq!(content.locales.compute_coverage("ru").invalid, ["trees.unspent_few"]);
}

#[test]
fn a_singular_that_spells_out_its_number_is_used_only_for_one() {
    for code in ["ru", "pirate"] {
        let content = load_language(code, json!({"trees.unspent": "{points} left", "trees.unspent_one": "1 only"}));
        assert_eq!([1, 21].map(|points| format_points(&content, points)), ["1 only", "21 left"]);
    }
}

#[test]
fn a_second_suffix_selects_on_the_second_number() {
    let content = load_language("pl", json!({"tell.spread_few": "few", "tell.spread_few_many": "few many"}));
    let texts = [2, 5].map(|range| content.text.format("tell.spread", &[("a", &3), ("b", &range)]));
    assert_eq!(texts, ["few", "few many"]);
    let summon = content.text.format("tell.summon", &[("a", &1), ("b", &"Rat"), ("c", &5)]);
    assert_eq!(summon, "raises 1 × Rat, up to 5 in all");
}

#[test]
fn coverage_follows_the_categories_of_the_language() {
    for (code, expected_unused, needs_singular) in
        [("ru", &["title.quit_few"][..], true), ("ja", &["title.quit_few", "trees.unspent_few"], false)]
    {
        let content = load_language(code, json!({"trees.unspent_few": "{points}", "title.quit_few": "x"}));
        let coverage = content.locales.compute_coverage(code);
        assert_eq!(coverage.unused, expected_unused);
        assert_eq!(coverage.missing.contains(&"trees.unspent_one"), needs_singular);
    }
}
