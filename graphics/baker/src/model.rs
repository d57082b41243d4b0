//! Builds a model from its source lines.
//!
//! Materials, bones and settings are parsed in a first pass and parts in a second, so a variant can override a color or
//! a joint after the inherited lines that use it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;

use crate::library::{Block, BlockKind, Library, MAX_NESTING};
use crate::material::{Material, RAMP_LENGTH};
use crate::output::{self, OutputSettings};
use crate::part::Part;
use crate::part_group::PartGroup;
use crate::rig::{self, Rig};
use crate::shape::{self, PointParser, Shape};
use crate::tokenizer::{Line, Tokens};

/// Index 0 of the 256-color palette is transparent.
const MAX_MATERIALS: usize = 255 / RAMP_LENGTH;

pub struct Model {
    pub kind: BlockKind,
    pub name: String,
    pub settings: OutputSettings,
    pub rig: Rig,
    pub parts: Vec<Part>,
    pub material_slots: Vec<MaterialSlot>,
    /// A hash of all source text that the model depends on.
    pub fingerprint: u64,
}

/// A material that the model uses, and that occupies one ramp of its palette.
#[derive(PartialEq)]
pub struct MaterialSlot {
    pub material: Material,
    /// The index of the slot that is drawn where the material's overlay pattern applies.
    pub overlay_slot: Option<usize>,
}

impl Model {
    pub fn build(library: &Library, block: &Block) -> Result<Model> {
        let mut shared_scope = Scope::new(block.kind);
        for line in &library.materials {
            line.parse(|tokens| shared_scope.define_material(line.keyword(), tokens))?;
        }
        let scope = Scope::from_block(library, block)?;
        let mut builder = ModelBuilder {
            library,
            shared_scope: &shared_scope,
            material_slots: Vec::new(),
            hasher: DefaultHasher::new(),
        };
        let parts = builder.build_parts(&[&scope], &[], 0)?;
        let ModelBuilder { material_slots, hasher, .. } = builder;
        let Scope { mut rig, settings, .. } = scope;
        let (frame_count, frame_ms) = if parts.iter().any(Part::is_animated) { (8, 120) } else { (1, 1000) };
        rig.ensure_idle(frame_count, frame_ms);
        let model = Model {
            kind: block.kind,
            name: block.name.clone(),
            settings,
            rig,
            parts,
            material_slots,
            fingerprint: hasher.finish(),
        };
        ensure!(!model.parts.is_empty(), "{} has no parts", model.id());
        Ok(model)
    }

    pub fn id(&self) -> String {
        format!("{}/{}", self.kind.directory_name(), self.name)
    }
}

/// The definitions and source lines of one block.
struct Scope<'a> {
    kind: BlockKind,
    materials: BTreeMap<&'a str, Material>,
    overrides: Vec<MaterialOverride<'a>>,
    rig: Rig,
    settings: OutputSettings,
    lines: Vec<&'a Line>,
}

/// A material name and its replacement.
type MaterialOverride<'a> = (&'a str, &'a str);

impl<'a> Scope<'a> {
    fn new(kind: BlockKind) -> Scope<'a> {
        let settings = OutputSettings::new(kind);
        Scope {
            kind,
            materials: BTreeMap::new(),
            overrides: Vec::new(),
            rig: Rig::default(),
            settings,
            lines: Vec::new(),
        }
    }

    fn from_block(library: &'a Library, block: &'a Block) -> Result<Scope<'a>> {
        let mut scope = Scope::new(block.kind);
        for line in library.expand_includes(block, 0)? {
            scope.lines.push(line);
            let keyword = line.keyword();
            if is_part_keyword(keyword) {
                continue;
            }
            line.parse(|tokens| match keyword {
                "swap" => parse_overrides(tokens).map(|overrides| scope.overrides.extend(overrides)),
                _ if rig::KEYWORDS.contains(&keyword) => scope.rig.parse_statement(keyword, tokens),
                _ if output::KEYWORDS.contains(&keyword) => scope.settings.parse_statement(keyword, tokens),
                _ => scope.define_material(keyword, tokens),
            })?;
        }
        Ok(scope)
    }

    fn define_material(&mut self, keyword: &str, tokens: &mut Tokens<'a>) -> Result<()> {
        ensure!(matches!(keyword, "material" | "glow"), "unknown statement `{keyword}`");
        let (name, material) = Material::parse(keyword, tokens)?;
        self.materials.insert(name, material);
        Ok(())
    }
}

struct ModelBuilder<'a> {
    library: &'a Library,
    shared_scope: &'a Scope<'a>,
    material_slots: Vec<MaterialSlot>,
    hasher: DefaultHasher,
}

impl ModelBuilder<'_> {
    /// Builds the parts of the last of `scopes`. The earlier scopes are the chain of models that `use` it, root first.
    fn build_parts(
        &mut self,
        scopes: &[&Scope],
        overrides: &[MaterialOverride],
        root_bone: usize,
    ) -> Result<Vec<Part>> {
        ensure!(scopes.len() < MAX_NESTING, "a model uses itself");
        let (rig, scope) = (&scopes[0].rig, scopes[scopes.len() - 1]);
        let point_parser = PointParser(scopes.iter().map(|scope| &scope.rig).collect());
        let overrides = [overrides, &scope.overrides].concat();
        let (mut parts, mut bone, mut last_part_range) = (Vec::<Part>::new(), root_bone, 0..0);
        for line in &scope.lines {
            line.tokens.hash(&mut self.hasher);
            let keyword = line.keyword();
            if !is_part_keyword(keyword) {
                continue;
            }
            line.parse(|tokens| {
                let mut group = match keyword {
                    "on" => {
                        // A creature included in a prop or icon has bones that the root rig lacks. They bind to
                        // `root_bone`.
                        let name = tokens.expect_token("a bone")?;
                        bone = rig.find_bone(name).or_else(|_| scope.rig.find_bone(name).map(|_| root_bone))?;
                        return Ok(());
                    }
                    "cut" => return subtract_shape(&mut parts[last_part_range.clone()], tokens, rig, &point_parser),
                    "use" => {
                        let used_scope = Scope::from_block(
                            self.library,
                            self.library.find_block(tokens.expect_token("a model")?, scope.kind)?,
                        )?;
                        let overrides = [overrides.clone(), parse_overrides(tokens)?].concat();
                        PartGroup::new(
                            self.build_parts(&[scopes, &[&used_scope]].concat(), &overrides, bone)?,
                            Vec3::ZERO,
                        )
                    }
                    _ => {
                        let material = self.intern_material(tokens.parse_name()?, scopes, &overrides, true)?;
                        parse_shape_group(keyword, tokens, &point_parser, material, bone)?
                    }
                };
                group.apply_options(tokens, rig, &point_parser)?;
                last_part_range = parts.len()..parts.len() + group.parts.len();
                parts.append(&mut group.parts);
                Ok(())
            })?;
        }
        Ok(parts)
    }

    /// Returns the slot index of material `name`, adding the slot on first use. Overlay patterns do not nest.
    fn intern_material(
        &mut self,
        name: &str,
        scopes: &[&Scope],
        overrides: &[MaterialOverride],
        with_overlay: bool,
    ) -> Result<usize> {
        let name = overrides.iter().rev().fold(name, |name, &(from, to)| if name == from { to } else { name });
        let found = scopes.iter().chain([&self.shared_scope]).find_map(|scope| scope.materials.get(name));
        let material = found.with_context(|| format!("no material is named `{name}`"))?.clone();
        let overlay_slot = match &material.overlay {
            Some((_, overlay_name)) if with_overlay => {
                Some(self.intern_material(overlay_name, scopes, overrides, false)?)
            }
            _ => None,
        };
        let slot = MaterialSlot { material, overlay_slot };
        if let Some(index) = self.material_slots.iter().position(|existing| *existing == slot) {
            return Ok(index);
        }
        ensure!(self.material_slots.len() < MAX_MATERIALS, "a model can use {MAX_MATERIALS} materials at most");
        // Hash only the materials in use, so that adding a shared material does not invalidate every model.
        format!("{:?}", slot.material).hash(&mut self.hasher);
        self.material_slots.push(slot);
        Ok(self.material_slots.len() - 1)
    }
}

fn is_part_keyword(keyword: &str) -> bool {
    matches!(keyword, "on" | "use" | "cut") || shape::KEYWORDS.contains(&keyword)
}

fn parse_overrides<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<MaterialOverride<'a>>> {
    let mut overrides = Vec::new();
    while let Some(entry) = tokens.peek().and_then(|word| word.split_once('=')) {
        tokens.next_token();
        overrides.push(entry);
    }
    Ok(overrides)
}

fn parse_shape_group(
    keyword: &str,
    tokens: &mut Tokens,
    point_parser: &PointParser,
    material: usize,
    bone: usize,
) -> Result<PartGroup> {
    let placed_shapes = Shape::parse(keyword, tokens, point_parser)?;
    let center = placed_shapes.iter().map(|(_, transform)| Vec3::from(transform.translation)).sum::<Vec3>()
        / placed_shapes.len() as f32;
    Ok(PartGroup::new(
        placed_shapes.into_iter().map(|placed_shapes| Part::new(placed_shapes, material, bone)).collect(),
        center,
    ))
}

/// Parses a shape in model space and subtracts it from `parts` (CSG difference).
fn subtract_shape(parts: &mut [Part], tokens: &mut Tokens, rig: &Rig, point_parser: &PointParser) -> Result<()> {
    if parts.is_empty() {
        bail!("`cut` requires a preceding part");
    }
    let mut cutters = parse_shape_group(tokens.expect_token("a shape")?, tokens, point_parser, 0, 0)?;
    cutters.apply_options(tokens, rig, point_parser)?;
    for part in parts {
        let to_model = part.compute_transform(None);
        let cuts = cutters
            .parts
            .iter()
            .map(|cutter| (cutter.shape.clone(), cutter.compute_transform(None).inverse() * to_model));
        part.cuts.extend(cuts);
    }
    Ok(())
}
