//! Converts the objects and properties of a Tiled map into the JSON of a dungeon.

use super::to_rgb;
use crate::content::import::format_suggestion;
use glam::Vec2;
use serde_json::{Map, Value, json};
use tiled::{Properties, PropertyValue};

#[derive(Clone, Copy, PartialEq)]
pub enum ObjectClass {
    Entrance,
    Enemy,
    Npc,
    Prop,
    Chest,
    Item,
    Light,
    Portal,
    BossPortal,
}

/// The first name of each is the one in the exported project.
pub const CLASS_NAMES: [(&[&str], ObjectClass); 9] = [
    (&["entrance", "player_spawn", "spawn", "start", "player"], ObjectClass::Entrance),
    (&["enemy", "monster"], ObjectClass::Enemy),
    (&["npc", "person"], ObjectClass::Npc),
    (&["prop"], ObjectClass::Prop),
    (&["chest"], ObjectClass::Chest),
    (&["item"], ObjectClass::Item),
    (&["light"], ObjectClass::Light),
    (&["portal", "exit"], ObjectClass::Portal),
    (&["boss_portal"], ObjectClass::BossPortal),
];

/// The lists that a map's objects fill. They replace those of a dungeon with the same id, whose positions they lack.
const PLACEMENT_LISTS: [&str; 6] = ["enemies", "props", "items", "lights", "portals", "decorations"];

impl ObjectClass {
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace([' ', '-'], "_");
        CLASS_NAMES.iter().find(|(names, _)| names.contains(&name.as_str())).map(|&(_, class)| class)
    }

    pub fn format_unknown_class(name: &str) -> String {
        let names = CLASS_NAMES.map(|(names, _)| names[0]);
        let problem = match name {
            "" => "it has no class".to_owned(),
            _ => format!("the class \"{name}\" is not known{}", format_suggestion(&name.to_lowercase(), names)),
        };
        format!("{problem}, so it places nothing; the classes are {}, wall", names.join(", "))
    }
}

pub fn convert_property(value: &PropertyValue) -> Value {
    match value {
        PropertyValue::BoolValue(value) => (*value).into(),
        PropertyValue::FloatValue(value) => (*value).into(),
        PropertyValue::IntValue(value) => (*value).into(),
        PropertyValue::ObjectValue(value) => (*value).into(),
        PropertyValue::ColorValue(color) => json!(to_rgb(*color)),
        PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => text.as_str().into(),
        PropertyValue::ListValue(items) => items.iter().map(convert_property).collect(),
        PropertyValue::ClassValue { properties, .. } => convert_properties(properties).into(),
    }
}

/// Sorted by name, so that the content hash does not depend on the order of a hash map. Empty values are omitted.
pub fn convert_properties(properties: &Properties) -> Map<String, Value> {
    let mut properties: Vec<_> = properties.iter().collect();
    properties.sort_by_key(|(name, _)| *name);
    let fields = properties.into_iter().map(|(name, value)| (name.trim().to_lowercase(), convert_property(value)));
    fields.filter(|(_, value)| value != "").collect()
}

pub struct DungeonJson {
    pub fields: Map<String, Value>,
    /// In cells.
    pub entrance: Option<Vec2>,
}

impl DungeonJson {
    pub fn new(map_properties: &Properties) -> Self {
        let mut fields = convert_properties(map_properties);
        fields.retain(|key, _| !["tile_map", "generator"].contains(&key.as_str()));
        fields.extend(PLACEMENT_LISTS.map(|list| (list.to_owned(), json!([]))));
        Self { fields, entrance: None }
    }

    /// `center` is in cells. Returns a warning if the object cannot be placed.
    pub fn add_object(
        &mut self,
        class: ObjectClass,
        name: &str,
        mut fields: Map<String, Value>,
        center: Vec2,
    ) -> Option<&str> {
        let (position, name) = (center - 0.5, Some(name.trim()).filter(|name| !name.is_empty()).map(Value::from));
        let mut placement = Map::from_iter([("x".to_owned(), position.x.into()), ("y".to_owned(), position.y.into())]);
        let (list, name_key, default_value) = match class {
            ObjectClass::Entrance => {
                return self.entrance.replace(center).map(|_| "there is another entrance, and the last is used");
            }
            ObjectClass::BossPortal => {
                self.fields.insert("boss_portal".into(), placement.into());
                return None;
            }
            ObjectClass::Enemy => ("enemies", "type", name),
            ObjectClass::Prop => ("props", "type", name),
            ObjectClass::Item => ("items", "type", name),
            ObjectClass::Chest => ("props", "type", Some("chest".into())),
            ObjectClass::Npc => ("npcs", "name", name),
            ObjectClass::Light => ("lights", "", None),
            ObjectClass::Portal => {
                placement = Map::from_iter([("location".to_owned(), json!((position * 32.0).to_array()))]);
                ("portals", "", None)
            }
        };
        if !name_key.is_empty() && !fields.contains_key(name_key) {
            let Some(value) = default_value else {
                return Some("it has no name or \"type\" property, so it places nothing");
            };
            fields.insert(name_key.into(), value);
        }
        fields.extend(placement);
        match self.fields.entry(list).or_insert(json!([])) {
            Value::Array(items) => items.push(fields.into()),
            other => *other = json!([fields]),
        }
        None
    }
}
