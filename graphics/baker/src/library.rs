//! Source library: loads every model and rig file in `graphics/` and splits it into named blocks.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::tokenizer::Line;

/// Maximum nesting depth of `from`, `rig` and `use`. In practice only a cycle reaches it.
pub const MAX_NESTING: usize = 12;

/// The source directory of a block, which determines its output format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Rig,
    Creature,
    Prop,
    Icon,
    Ui,
}

impl BlockKind {
    const ALL: [BlockKind; 5] = [BlockKind::Rig, BlockKind::Creature, BlockKind::Prop, BlockKind::Icon, BlockKind::Ui];

    pub fn directory_name(self) -> &'static str {
        match self {
            BlockKind::Rig => "rigs",
            BlockKind::Creature => "creatures",
            BlockKind::Prop => "props",
            BlockKind::Icon => "icons",
            BlockKind::Ui => "ui",
        }
    }

    /// The file extension, which is also the keyword that opens a block.
    fn keyword(self) -> &'static str {
        if self == BlockKind::Rig { "rig" } else { "model" }
    }
}

/// One model or rig.
pub struct Block {
    pub kind: BlockKind,
    pub name: String,
    pub file_stem: String,
    lines: Vec<Line>,
}

#[derive(Default)]
pub struct Library {
    pub materials: Vec<Line>,
    blocks: Vec<Block>,
}

impl Library {
    pub fn load(source_directory: &Path) -> Result<Library> {
        let read = |path: &Path| fs::read_to_string(path).with_context(|| format!("reading {}", path.display()));
        let materials = Line::tokenize("materials.txt", &read(&source_directory.join("materials.txt"))?);
        let mut library = Library { materials, blocks: Vec::new() };
        for kind in BlockKind::ALL {
            let directory = source_directory.join(kind.directory_name());
            if !directory.is_dir() {
                continue;
            }
            let mut paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            paths.retain(|path| path.extension().is_some_and(|extension| extension == kind.keyword()));
            paths.sort();
            for path in paths {
                library.add_file(kind, &path.file_stem().unwrap_or_default().to_string_lossy(), &read(&path)?)?;
            }
        }
        Ok(library)
    }

    pub fn add_file(&mut self, kind: BlockKind, file_stem: &str, text: &str) -> Result<()> {
        let first_block = self.blocks.len();
        for line in Line::tokenize(&format!("{}/{file_stem}.{}", kind.directory_name(), kind.keyword()), text) {
            if line.keyword() == kind.keyword() {
                let name = line.parse(|tokens| {
                    let name = tokens.parse_name()?;
                    ensure!(
                        !self.blocks.iter().any(|block| block.kind == kind && block.name == name),
                        "`{name}` is defined twice"
                    );
                    Ok(name.to_owned())
                })?;
                self.blocks.push(Block { kind, name, file_stem: file_stem.to_owned(), lines: Vec::new() });
            } else if let Some(block) = self.blocks[first_block..].last_mut() {
                block.lines.push(line);
            } else {
                return line.parse(|_| bail!("a file must start with `{} NAME`", kind.keyword()));
            }
        }
        Ok(())
    }

    /// Iterates over the blocks to bake: all except rigs and components (names that start with an underscore).
    pub fn iter_models(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.kind != BlockKind::Rig && !block.name.starts_with('_'))
    }

    /// Resolves `directory/name` or an unqualified name. Blocks of `preferred_kind` take precedence.
    pub fn find_block(&self, reference: &str, preferred_kind: BlockKind) -> Result<&Block> {
        let (directory, name) = reference.split_once('/').unwrap_or(("", reference));
        let matches =
            |block: &&Block| block.name == name && (directory.is_empty() || directory == block.kind.directory_name());
        let best_match = self.blocks.iter().filter(matches).min_by_key(|block| block.kind != preferred_kind);
        best_match.with_context(|| format!("no model or rig is named `{reference}`"))
    }

    /// Returns the lines of `block`, with each `from` and `rig` statement replaced by the referenced block's lines.
    pub fn expand_includes<'a>(&'a self, block: &'a Block, depth: usize) -> Result<Vec<&'a Line>> {
        ensure!(depth < MAX_NESTING, "`{}` includes itself", block.name);
        let mut lines = Vec::new();
        for line in &block.lines {
            let preferred_kind = match line.keyword() {
                "from" => block.kind,
                "rig" => BlockKind::Rig,
                _ => {
                    lines.push(line);
                    continue;
                }
            };
            lines.extend(line.parse(|tokens| {
                self.expand_includes(self.find_block(tokens.expect_token("a name")?, preferred_kind)?, depth + 1)
            })?);
        }
        Ok(lines)
    }
}
