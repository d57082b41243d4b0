//! Command-line interface: bakes the sources, or renders a contact sheet of them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use baker::SheetOptions;

const USAGE: &str = "usage: baker bake SOURCES OUT
       baker sheet [NAME | PREFIX* | FILE | DIRECTORY]... --out FILE [--sources DIR] [--zoom 1-8] [--facing 0-7]";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["bake", source_directory, output_directory] => {
            baker::bake(Path::new(source_directory), Path::new(output_directory))
        }
        ["sheet", arguments @ ..] => run_sheet_command(arguments),
        _ => bail!(USAGE),
    }
}

fn run_sheet_command(arguments: &[&str]) -> Result<()> {
    let mut options = SheetOptions { names: Vec::new(), zoom: 2, facing: None };
    let mut source_directory = PathBuf::from("graphics");
    let mut output_path = None;
    let mut arguments = arguments.iter().copied();
    while let Some(argument) = arguments.next() {
        let mut next_value = || arguments.next().with_context(|| format!("{argument} requires a value"));
        match argument {
            "--out" => output_path = Some(PathBuf::from(next_value()?)),
            "--sources" => source_directory = next_value()?.into(),
            "--zoom" => options.zoom = next_value()?.parse().context("--zoom must be an integer")?,
            "--facing" => options.facing = Some(next_value()?.parse().context("--facing must be an integer")?),
            flag if flag.starts_with('-') => bail!("unknown option {flag}\n{USAGE}"),
            name => options.names.push(name.to_owned()),
        }
    }
    baker::write_contact_sheet(&source_directory, &options, &output_path.context(USAGE)?)
}
