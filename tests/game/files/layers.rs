//! Architecture tests: the direction of dependencies between the top-level modules of `src/`.

use std::{fs, path::Path, path::PathBuf};

/// Each layer may depend on itself and on the layers after it.
const LAYERS: [&[&str]; 10] = [
    &["cli"],
    &["devtools"],
    &["platform"],
    &["scenes"],
    &["input"],
    &["render", "ui", "audio"],
    &["session"],
    &["autopilot", "storage"],
    &["sim"],
    &["content"],
];

fn get_layer_index(directory: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&directory))
}

fn read_entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path())
}

fn list_files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { read_entries(&path).flat_map(list_files).collect() } else { vec![path] }
}

/// Returns each file under `src/` as (top-level directory, path, code without comment lines).
fn read_sources() -> Vec<(String, PathBuf, String)> {
    let directories = read_entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).filter(|path| path.is_dir());
    let read = |directory: &Path, path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        (directory.file_name().unwrap().display().to_string(), path, code)
    };
    directories
        .flat_map(|directory| list_files(directory.clone()).into_iter().map(move |path| read(&directory, path)))
        .collect()
}

fn split_identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|identifier| !identifier.is_empty())
}

/// Returns the first segment of each `crate::` path, including those in `crate::{a, b::c}`.
fn find_used_modules(code: &str) -> Vec<&str> {
    let mut used = Vec::new();
    for rest in code.split("crate::").skip(1) {
        used.extend(split_identifiers(rest).next());
        let mut depth = 0;
        for (offset, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, ',') => used.extend(split_identifiers(rest[offset..].split('}').next().unwrap()).next()),
                _ => {}
            }
        }
    }
    used
}

#[test]
fn each_layer_depends_only_on_lower_layers() {
    assert_eq!(find_used_modules("use crate::{a::{x, y}, b,}; c(crate::d::E, f)"), ["a", "b", "d"]);
    for (directory, path, code) in read_sources() {
        let own_layer =
            get_layer_index(&directory).unwrap_or_else(|| panic!("src/{directory} is not listed in LAYERS"));
        for used in find_used_modules(&code) {
            assert!(
                get_layer_index(used).is_none_or(|other_layer| other_layer >= own_layer),
                "{} uses {used}",
                path.display()
            );
        }
    }
}

#[test]
fn only_platform_references_sdl() {
    for (directory, path, code) in read_sources() {
        assert!(
            directory == "platform" || split_identifiers(&code).all(|identifier| !identifier.starts_with("sdl2")),
            "{}",
            path.display()
        );
    }
}

#[test]
fn sim_uses_no_clock_filesystem_or_environment() {
    const IMPURE: [&str; 9] = ["Instant", "SystemTime", "jiff", "cpu_time", "fs", "io", "env", "process", "thread"];
    let sim_sources: Vec<_> = read_sources().into_iter().filter(|(directory, ..)| directory == "sim").collect();
    assert!(!sim_sources.is_empty());
    for (_, path, code) in sim_sources {
        assert_eq!(split_identifiers(&code).find(|identifier| IMPURE.contains(identifier)), None, "{}", path.display());
    }
}

#[test]
fn combat_and_ai_name_no_game_mode() {
    let is_core =
        |path: &Path| ["sim/combat", "sim/ai"].iter().any(|directory| path.parent().unwrap().ends_with(directory));
    let core_sources: Vec<_> = read_sources().into_iter().filter(|(_, path, _)| is_core(path)).collect();
    assert!(!core_sources.is_empty());
    for (_, path, code) in core_sources {
        let names_mode =
            |identifier: &&str| ["modes", "catacombs", "party", "Party"].iter().any(|word| identifier.contains(word));
        assert_eq!(split_identifiers(&code).find(names_mode), None, "{}", path.display());
    }
}
