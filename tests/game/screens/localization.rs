//! Localization tests: every screen in every translation, and in the pseudo-locale that exposes untranslated or
//! truncated text.

use super::{DEFAULT_SIZE, TestClient, create_game};
use glam::Vec2;
use std::collections::BTreeSet;
use tithefall::content;
use tithefall::devtools::screenshot_fixtures;
use tithefall::scenes::SceneStack;
use tithefall::ui::{DrawCommand, InputEvent};

/// The texts on `screen` and its tooltips that are truncated or match `is_invalid`.
fn find_text_errors(language: &str, screen: &str, is_invalid: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut client = TestClient::on_screen_in_language(language, screen, DEFAULT_SIZE);
    let (frame, mut errors) = (client.app.build_frame(), BTreeSet::new());
    for position in frame.controls.iter().map(|(control, _)| control.center() * frame.unit).chain([Vec2::ZERO]) {
        client.move_pointer(position);
        errors.extend(client.app.build_frame().items.into_iter().filter_map(|item| match item {
            DrawCommand::Text { text, is_truncated: cut, .. } if cut || is_invalid(&text) => {
                Some(format!("{language} {screen}: {text}"))
            }
            _ => None,
        }));
    }
    errors
}

#[test]
fn pseudo_locale_text_is_never_truncated_or_untranslated() {
    let is_plain = |word: &str| word.len() > 2 && word.is_ascii() && word != "WASD";
    let is_prose = |word: &&str| !(word.starts_with(['/', '\\']) || word.contains(":\\"));
    let has_english = |text: &str| {
        let mut words = text.split(' ').filter(is_prose).flat_map(|word| word.split(|c: char| !c.is_alphabetic()));
        !text.contains(".json") && words.any(is_plain)
    };
    assert!(has_english("ñé Resume") && !has_english("Ŕéšûɱé 12k"));
    let errors: Vec<_> = screenshot_fixtures::SCREENS
        .iter()
        .flat_map(|screen| find_text_errors(content::PSEUDO, screen, has_english))
        .collect();
    assert!(errors.is_empty(), "{errors:#?}");
}

#[test]
fn no_builtin_language_is_truncated() {
    let languages = crate::rules::arena::get_builtin_content().locales.list_languages();
    let pairs =
        languages.iter().skip(1).flat_map(|(code, _)| screenshot_fixtures::SCREENS.map(|screen| (code, screen)));
    let errors: Vec<_> = pairs.flat_map(|(code, screen)| find_text_errors(code, screen, |_| false)).collect();
    assert!(errors.is_empty(), "{errors:#?}");
}

#[test]
fn numbers_use_locale_separators() {
    for (language, thousands, point) in [("en", ',', '.'), ("es", '.', ',')] {
        let has = |text: &str, separator, digits: &[usize]| {
            let parts: Vec<_> = text.split(separator).collect();
            let follows = |pair: &[&str]| digits.contains(&pair[1].chars().take_while(char::is_ascii_digit).count());
            parts.windows(2).any(|pair| pair[0].ends_with(|last: char| last.is_ascii_digit()) && follows(pair))
        };
        let found =
            |separator, digits: &[usize]| find_text_errors(language, "inventory", |text| has(text, separator, digits));
        assert!(!found(thousands, &[3]).is_empty() && !found(point, &[1, 2]).is_empty());
        assert_eq!([found(thousands, &[1, 2]), found(point, &[3])], [BTreeSet::new(), BTreeSet::new()]);
    }
}

#[test]
fn the_system_language_applies_until_the_player_chooses_one() {
    for (settings, system_language, expected) in [
        ("{}", "es-MX", "Nueva partida"),
        (r#"{"version": 1, "language": null}"#, "es_AR.UTF-8", "Nueva partida"),
        (r#"{"language": "en"}"#, "es-MX", "New Game"),
        (r#"{"language": "es"}"#, "en-US", "Nueva partida"),
        ("{}", "de-DE", "New Game"),
    ] {
        let saves = tempfile::tempdir().unwrap();
        std::fs::write(saves.path().join("settings.json"), settings).unwrap();
        let (mut game, report) = create_game(&saves, DEFAULT_SIZE);
        let stored_language = game.settings.language.clone();
        game.system_languages = vec![system_language.into()];
        let client = TestClient { app: SceneStack::new(game, &report), saves };
        client.assert_text(expected);
        assert_eq!(client.app.game.settings.language, stored_language);
    }
}

#[test]
fn the_cause_of_a_failed_save_is_translated() {
    let mut client = TestClient::in_town("Stalker");
    let game = &mut client.app.game;
    game.content = game.content.with_language("es").unwrap();
    game.storage = game.storage.clone().with_write_hook(|_| Err(std::io::ErrorKind::StorageFull.into()));
    let expected = ["No se puede escribir", "no queda espacio"];
    client.press_control("F5");
    expected.iter().for_each(|phrase| client.assert_text(phrase));
    client.press_control("Escape");
    client.hold_control("D", 0.2);
    client.app.handle_input(&InputEvent::Quit);
    expected.iter().chain(&["Reintentar"]).for_each(|phrase| client.assert_text(phrase));
}
