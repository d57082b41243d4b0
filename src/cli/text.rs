//! The `text` command: lists every translatable string, as a template for a locale file.

use super::{CommandOutput, GlobalOptions};
use crate::content::{Content, Diagnostics};
use anyhow::Result;
use serde_json::{Map, Value, json};

/// The number of missing or unused keys that `check` lists per locale. `--json` lists all of them.
const MAX_KEYS_LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// List only what this language lacks, such as `es`
    #[arg(long, value_name = "CODE")]
    missing: Option<String>,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let content = options.load_content_strict()?;
    let locales = &content.locales;
    let keys: Vec<&str> = match args.missing {
        Some(code) => {
            let coverage = locales.compute_coverage(&code.to_lowercase());
            [coverage.missing, coverage.invalid].concat()
        }
        None => locales.english.iter().map(|(key, _)| key.as_str()).collect(),
    };
    let get_source_text = |key| locales.get_english(key).or_else(|| locales.get_english_of_plural_form(key));
    let strings: Map<_, _> = keys.into_iter().map(|key| (key.to_owned(), get_source_text(key).into())).collect();
    let strings = Value::Object(strings);
    Ok(CommandOutput::new(format!("{strings:#}"), json!({ "text": strings })))
}

/// Reports each locale's coverage for `check`. A missing key is not a warning, because it falls back to English.
pub fn check_locales(content: &Content, report: &mut Diagnostics) -> (Vec<String>, Value) {
    let (mut lines, mut json) = (Vec::new(), Map::new());
    for (code, _) in content.locales.list_languages().into_iter().skip(1) {
        let coverage = content.locales.compute_coverage(code);
        for key in &coverage.invalid {
            report.warn(format!("data/text/{code}.json: {key}: it has a {{blank}} that the English does not"));
        }
        for (keys, category) in [(&coverage.missing, "missing"), (&coverage.unused, "unused")] {
            if !keys.is_empty() {
                let ellipsis = if keys.len() > MAX_KEYS_LISTED { ", ..." } else { "" };
                let listed_keys = keys[..keys.len().min(MAX_KEYS_LISTED)].join(", ");
                lines.push(format!("language {code}: {} {category}: {listed_keys}{ellipsis}", keys.len()));
            }
        }
        json.insert(code.to_owned(), json!({ "missing": coverage.missing, "unused": coverage.unused }));
    }
    (lines, json.into())
}
