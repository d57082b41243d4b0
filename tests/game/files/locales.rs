//! Localization files in a mod.

use super::{BUILT_IN, TestDirectory, assert_error_contains};
use serde_json::Value;
use serde_json::json;
use tithefall::content::{self, Content};

const FILE: &str = "data/text/eo.json";

fn find_translation_key(content: &Content, english: &str) -> String {
    content.locales.english.iter().find(|(_, text)| text == english).unwrap().0.clone()
}

#[test]
fn locale_translates_ui_and_story_text_with_english_fallback() {
    let objective = find_translation_key(&BUILT_IN, "Kill 3 Tithing Acolytes");
    let translations = json!({
        "language.name": "Esperanto",
        "title.new_game": "Nova ludo",
        "title.quit": "",
        "feed.level": "Nivelo {nivelo}!",
        "enemy.bailiff.name": "Plenumisto",
        objective.clone(): "Mortigu 3",
        "gone.key": "Nenio",
    });
    let content =
        TestDirectory::with_file(FILE, translations.to_string()).load_valid_mod().with_language("EO").unwrap();
    assert!(content.locales.list_languages().contains(&("eo", "Esperanto")));
    let texts = ["title.new_game", "title.quit", "feed.level"].map(|key| content.text.get(key));
    assert_eq!(texts, ["Nova ludo", "Quit", "Level {level}!"]);
    assert_eq!(content.creatures.get_by_name("bailiff").unwrap().name, "Plenumisto");
    let quest = content.quests.get_by_name("quest_001").unwrap();
    assert_eq!([&quest.name, &quest.objectives[0].description], ["Debt Spiral", "Mortigu 3"]);

    let coverage = content.locales.compute_coverage("eo");
    assert_eq!((coverage.unused, coverage.invalid), (vec!["gone.key"], vec!["feed.level"]));
    assert!(["title.quit", "quest.quest_001.name"].iter().all(|key| coverage.missing.contains(key)));
    assert!(!coverage.missing.contains(&objective.as_str()));
    assert_error_contains(content.with_language("xx"), &["no language \"xx\"", "eo"]);
}

#[test]
fn objectives_parsed_from_english_are_language_independent() {
    let directory = TestDirectory::with_file("data/enemy_data.json", r#"{"e1": {"name": "Pipe Rat"}}"#);
    directory.write_file("data/quests.json", r#"[{"id": "rats", "objectives": ["Kill 4 Pipe Rats"]}]"#);
    let content = directory.load_mod().content.with_language(content::PSEUDO).unwrap();
    let objective = &content.quests.get_by_name("rats").unwrap().objectives[0];
    assert!(!objective.description.contains("Rats") && objective.count == 4);
    assert!(objective.matches_kill(&content, content.creatures.find_id("e1").unwrap()));
}

#[test]
fn cli_lists_all_and_missing_translation_keys() {
    let directory = TestDirectory::with_file(FILE, r#"{"title.new_game": "Nova ludo"}"#);
    let run = |arguments: &[&str]| -> Value {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tithefall"));
        command.args(arguments).arg("--mod").arg(directory.root()).arg("--saves").arg(directory.join("saves"));
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    };
    let (all, untranslated) = (run(&["text"]), run(&["text", "--missing", "eo"]));
    assert_eq!([&all["title.new_game"], &all["quest.quest_001.name"]], ["New Game", "Debt Spiral"]);
    assert!(untranslated["title.new_game"].is_null() && untranslated["title.quit"] == "Quit");
    let missing = &run(&["check", "--json"])["languages"]["eo"]["missing"];
    assert_eq!(missing.as_array().unwrap().len(), untranslated.as_object().unwrap().len());
}
