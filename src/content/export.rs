//! Exports the built-in content as a mod, with a JSON Schema for each data file and a Tiled project.

use super::assets::sheet::file::SheetFile;
use super::defs::get_kind_noun;
use super::import::built_in_files;
use super::import::schema::{build_object_schema, format_id_definition_name, generate_schema};
use super::import::tiled::project;
use super::loader::layer::{Entry, Layer, TABLE_FILES};
use super::loader::manifest::Manifest;
use super::loader::shorthand;
use super::{Content, ContentKind, Tileset};
use anyhow::Result;
use serde_json::{Map, Value, json};
use std::{borrow::Cow, collections::BTreeMap, collections::BTreeSet};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

/// File contents by path relative to the mod's root.
pub type ExportedFiles = BTreeMap<String, Cow<'static, [u8]>>;

pub fn export_content(content: &Content) -> Result<ExportedFiles> {
    let entries = Layer::load_built_in()?.entries;
    let mut files: ExportedFiles = built_in_files().map(|(path, bytes)| (path.to_owned(), bytes.into())).collect();
    files.extend(project::EXAMPLE_FILES.map(|(path, text)| (path.to_owned(), text.as_bytes().into())));
    files.insert(project::PROJECT_FILE.into(), format!("{:#}\n", project::build_project(content)).into_bytes().into());
    let mut schemas =
        BTreeMap::from([("sheet", generate_schema::<SheetFile>()), ("mod", generate_schema::<Manifest>())]);
    for (&kind, generate) in &content.load_info.schemas {
        let mut schema = generate();
        shorthand::add_shorthand_to_schema(kind, &mut schema);
        if kind == Tileset::KEY {
            schemas.insert("zone_data", build_zone_data_schema(schema.clone()));
        }
        let wrapper = TABLE_FILES.iter().find(|(_, table_kind, _)| *table_kind == kind).map(|(.., wrapper)| *wrapper);
        schemas.insert(kind, if let Some(wrapper) = wrapper { build_table_schema(schema, wrapper) } else { schema });
    }
    for (kind, mut schema) in schemas {
        add_id_examples(&mut schema, &entries);
        let mut document =
            Map::from_iter([("$schema".to_owned(), DIALECT.into()), ("title".to_owned(), get_kind_noun(kind).into())]);
        document.extend(schema.as_object_mut().map(std::mem::take).unwrap_or_default());
        files.insert(format_schema_path(kind), format!("{:#}\n", Value::Object(document)).into_bytes().into());
    }
    let kinds: BTreeMap<_, _> = entries.iter().map(|entry| (&entry.path, entry.kind)).collect();
    let mut editor_schemas = Vec::new();
    for (path, kind) in kinds.into_iter().filter(|(_, kind)| content.load_info.schemas.contains_key(kind)) {
        let Some(bytes) = files.get_mut(path) else { continue };
        match bytes.strip_prefix(b"{") {
            Some(rest) => {
                let schema_url = "../".repeat(path.matches('/').count()) + &format_schema_path(kind);
                let comma = if rest.trim_ascii_start().starts_with(b"}") { "" } else { "," };
                *bytes = [format!("{{\n  \"$schema\": \"{schema_url}\"{comma}").as_bytes(), rest].concat().into();
            }
            // A JSON array cannot have a `$schema` key.
            None => editor_schemas
                .push(json!({"fileMatch": [format!("/{path}")], "url": format!("./{}", format_schema_path(kind))})),
        }
    }
    files.insert(
        ".vscode/settings.json".into(),
        format!("{:#}\n", json!({"json.schemas": editor_schemas})).into_bytes().into(),
    );
    Ok(files)
}

fn format_schema_path(kind: &str) -> String {
    format!("schemas/{kind}.schema.json")
}

fn take_definitions(schema: &mut Value) -> Value {
    schema.as_object_mut().and_then(|schema| schema.shift_remove("$defs")).unwrap_or_else(|| json!({}))
}

/// The schema of a file of entries: an object by id or an array, optionally nested under `wrapper`.
fn build_table_schema(mut entry: Value, wrapper: &str) -> Value {
    let mut definitions = take_definitions(&mut entry);
    definitions["entry"] = entry;
    let entry = json!({"$ref": "#/$defs/entry"});
    let (by_id, as_array) = (build_object_schema(Map::new(), entry.clone()), json!({"type": "array", "items": entry}));
    definitions["entries"] = json!({"anyOf": [by_id, as_array]});
    let entries = json!({"$ref": "#/$defs/entries"});
    let wrapped = build_object_schema(Map::from_iter([(wrapper.to_owned(), entries.clone())]), false.into());
    json!({"anyOf": [entries, wrapped], "$defs": definitions})
}

fn build_zone_data_schema(mut tileset: Value) -> Value {
    let definitions = take_definitions(&mut tileset);
    json!({"type": "object", "properties": {"tile_sets": build_object_schema(Map::new(), tileset)}, "$defs": definitions})
}

/// Adds the built-in ids as examples wherever a value references other content, for editor autocompletion.
fn add_id_examples(schema: &mut Value, entries: &[Entry]) {
    let mut ids_by_kind: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for entry in entries {
        ids_by_kind.entry(entry.kind).or_default().insert(&entry.id);
    }
    for (kind, ids) in ids_by_kind {
        if let Some(definition) = schema["$defs"].get_mut(format_id_definition_name(kind)) {
            definition["examples"] = json!(ids);
        }
    }
}
