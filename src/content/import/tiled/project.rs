//! The Tiled project that `export` writes: the game's object classes, with its ids to choose from, and an example map.

use super::objects::{CLASS_NAMES, ObjectClass};
use crate::content::{Content, LevelKind};
use serde_json::{Value, json};

/// Each file's path in the exported mod, and its contents. The map is as deep as `data/dungeons/`, so that it can be
/// copied there.
pub const EXAMPLE_FILES: [(&str, &str); 4] = [
    ("tiled/examples/annex.tmx", include_str!("example/annex.tmx")),
    ("tiled/floor.tsx", include_str!("example/floor.tsx")),
    ("tiled/wall_top.tsx", include_str!("example/wall_top.tsx")),
    ("tiled/wall_face.tsx", include_str!("example/wall_face.tsx")),
];
pub const PROJECT_FILE: &str = "tithefall.tiled-project";

fn create_member(name: &str, kind: &str, value: Value) -> Value {
    json!({"name": name, "type": kind, "value": value})
}

/// A text property that offers the ids in the enum called `ids`.
fn create_id_member(name: &str, ids: &str) -> Value {
    json!({"name": name, "type": "string", "propertyType": ids, "value": ""})
}

/// A class's color in the editor, and its properties. Tiled does not save a default, so each must be the game's.
fn describe_class(class: ObjectClass) -> (&'static str, Vec<Value>) {
    match class {
        ObjectClass::Entrance => ("#ff70ffb0", Vec::new()),
        ObjectClass::Enemy => ("#ffe04040", vec![create_id_member("type", "enemy_id")]),
        ObjectClass::Prop => ("#ffa0a0a4", vec![create_id_member("type", "prop_id")]),
        ObjectClass::Item => ("#fff0e0a0", vec![create_id_member("type", "item_id")]),
        ObjectClass::Chest => ("#ffffc040", Vec::new()),
        ObjectClass::Portal => ("#ff5abeff", vec![create_id_member("target_scene", "dungeon_id")]),
        ObjectClass::BossPortal => ("#ffc040c0", Vec::new()),
        ObjectClass::Npc => (
            "#ff4d9bff",
            vec![
                create_id_member("dialogue_id", "dialogue_id"),
                create_member("id", "string", "".into()),
                create_member("sprite", "file", "".into()),
                create_member("wander", "float", 0.into()),
            ],
        ),
        ObjectClass::Light => (
            "#ffffc88c",
            vec![
                create_member("colour", "color", "#ffffc88c".into()),
                create_member("flicker", "float", 0.into()),
                create_member("radius", "float", 5.into()),
            ],
        ),
    }
}

pub fn build_project(content: &Content) -> Value {
    let create_enum = |name: &str, mut ids: Vec<&str>| {
        ids.push("");
        ids.sort_unstable();
        json!({"type": "enum", "name": name, "storageType": "string", "values": ids, "valuesAsFlags": false})
    };
    let create_class = |name: &str, usage: &[&str], (color, members): (&str, Vec<Value>)| json!({"type": "class", "name": name, "useAs": usage, "color": color, "drawFill": true, "members": members});
    fn list_names(names: &[String]) -> Vec<&str> {
        names.iter().map(String::as_str).collect()
    }
    let enemies = content.creatures.iter().filter(|(_, creature)| creature.is_hostile());
    let arenas = content.levels.iter().filter(|(_, level_def)| level_def.kind == LevelKind::Arena);
    let map_members = vec![
        create_member("ambient", "color", "".into()),
        create_id_member("boss_room", "arena_id"),
        create_member("description", "string", "".into()),
        create_member("is_dark", "bool", false.into()),
        create_member("level", "int", 1.into()),
        create_member("name", "string", "".into()),
    ];
    let mut types = vec![
        create_enum("enemy_id", enemies.map(|(id, _)| content.creatures.get_name(id)).collect()),
        create_enum("arena_id", arenas.map(|(id, _)| content.levels.get_name(id)).collect()),
        create_enum("prop_id", list_names(content.props.names())),
        create_enum("item_id", list_names(content.items.names())),
        create_enum("dungeon_id", list_names(content.levels.names())),
        create_enum("dialogue_id", list_names(content.dialogues.names())),
        create_class("dungeon", &["map"], ("#ffa0a0a4", map_members)),
        create_class("wall", &["object", "tile"], ("#ff505060", Vec::new())),
    ];
    types.extend(CLASS_NAMES.map(|(names, class)| create_class(names[0], &["object", "tile"], describe_class(class))));
    types.iter_mut().zip(1..).for_each(|(property_type, id)| property_type["id"] = id.into());
    json!({"folders": ["."], "extensionsPath": "tiled/extensions", "commands": [], "propertyTypes": types})
}
