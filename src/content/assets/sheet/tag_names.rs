//! Interprets the names that artists give animations, such as `Run`, `attack_left` and `SlimeDeath`.

use schemars::JsonSchema;
use serde::Deserialize;

/// Each standard animation, and the other words for it.
const SYNONYMS: [(&str, &[&str]); 8] = [
    ("die", &["death", "dead", "dying", "dies", "defeat", "defeated", "killed", "faint"]),
    ("hurt", &["hit", "damage", "damaged", "flinch", "pain"]),
    ("cast", &["casting", "spell", "spellcast", "magic"]),
    ("attack", &["attacking", "atk", "melee", "slash", "swing", "strike", "bite", "punch", "thrust", "shoot"]),
    ("block", &["blocking", "guard", "defend", "parry"]),
    ("spin", &["spinning", "whirlwind"]),
    ("idle", &["stand", "standing", "default", "rest", "wait"]),
    ("walk", &["walking", "run", "running", "move", "moving", "fly", "flying", "crawl", "swim"]),
];

/// A compass direction on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(transform = add_direction_aliases)]
pub enum Direction {
    #[serde(alias = "right")]
    East,
    Southeast,
    #[serde(alias = "down")]
    South,
    Southwest,
    #[serde(alias = "left")]
    West,
    Northwest,
    #[serde(alias = "up")]
    North,
    Northeast,
}

fn add_direction_aliases(schema: &mut schemars::Schema) {
    use schemars::transform::Transform;
    for alias in ["right", "down", "left", "up"] {
        crate::content::import::schema::add_variant_alias(alias).transform(schema);
    }
}

/// Splits `tag` into the animation's name, in snake case, and the direction that it names.
pub fn parse_tag_name(tag: &str) -> (String, Option<Direction>) {
    let (mut name_words, mut x, mut y) = (Vec::new(), 0, 0);
    for word in split_words(tag) {
        match parse_direction_word(&word) {
            Some((dx, dy)) => (x, y) = (x + dx, y + dy),
            None => name_words.push(word),
        }
    }
    let direction = match (i32::signum(x), i32::signum(y)) {
        (1, 0) => Some(Direction::East),
        (1, 1) => Some(Direction::Southeast),
        (0, 1) => Some(Direction::South),
        (-1, 1) => Some(Direction::Southwest),
        (-1, 0) => Some(Direction::West),
        (-1, -1) => Some(Direction::Northwest),
        (0, -1) => Some(Direction::North),
        (1, -1) => Some(Direction::Northeast),
        _ => None,
    };
    // A tag that is only a direction is a walk cycle.
    (if name_words.is_empty() && direction.is_some() { "walk".into() } else { name_words.join("_") }, direction)
}

/// The standard animation that a word of `name` stands for. `name` is a result of `parse_tag_name`.
pub fn find_standard_animation(name: &str) -> Option<&'static str> {
    let has_word = |expected: &str| name.split('_').any(|word| word == expected);
    let exact = SYNONYMS.iter().find(|(standard, _)| has_word(standard));
    let synonymous = || SYNONYMS.iter().find(|(_, synonyms)| synonyms.iter().copied().any(has_word));
    exact.or_else(synonymous).map(|(standard, _)| *standard)
}

/// Splits at punctuation, at a change to uppercase, and around numbers. The words are in lowercase.
fn split_words(tag: &str) -> Vec<String> {
    let characters: Vec<char> = tag.chars().collect();
    let is_same_word = |a: &char, b: &char| {
        a.is_alphanumeric()
            && b.is_alphanumeric()
            && a.is_numeric() == b.is_numeric()
            && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = characters.chunk_by(is_same_word).filter(|word| word[0].is_alphanumeric());
    words.map(|word| String::from_iter(word).to_lowercase()).collect()
}

/// The signs of x and y, where y increases southwards.
fn parse_direction_word(word: &str) -> Option<(i32, i32)> {
    Some(match word {
        "east" | "right" | "side" | "e" | "r" => (1, 0),
        "west" | "left" | "w" | "l" => (-1, 0),
        "south" | "down" | "front" | "s" | "d" => (0, 1),
        "north" | "up" | "back" | "n" | "u" => (0, -1),
        "southeast" | "downright" | "se" => (1, 1),
        "southwest" | "downleft" | "sw" => (-1, 1),
        "northeast" | "upright" | "ne" => (1, -1),
        "northwest" | "upleft" | "nw" => (-1, -1),
        _ => return None,
    })
}
