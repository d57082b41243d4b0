//! Benchmark scenes: setup, warm-up, and respawning of enemies and projectiles.

use crate::autopilot::Autopilot;
use crate::content::{Content, CreatureDef, Delivery, Id, LevelDef, Skill, TICKS_PER_SECOND, TileMap};
use crate::sim::spatial::tile_center;
use crate::sim::{
    AiState, Faction, GameState, PlayerId, PlayerInput, Rng, RngStream, Step, World, fire_projectile_skill, spawn_enemy,
};
use crate::storage::find_class;
use anyhow::{Context, Result};
use glam::{IVec2, Vec2, ivec2};

const LATE_GAME_LEVEL: u32 = 37;
const LARGE_MAP_SIZE: u16 = 1000;
/// High enough that the hero never dies, and low enough that damage is not lost to `f32` rounding.
const UNKILLABLE_LIFE: f32 = 1e7;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum SceneKind {
    /// A crowd chases a standing hero over open ground
    Field,
    /// The autopilot plays a high-level hero with every minion in a dark dungeon, and killed enemies respawn
    Fight,
    /// The autopilot explores a dark map of 1,000 by 1,000 tiles with the enemies asleep in packs
    Map,
}

pub struct BenchScene {
    kind: SceneKind,
    level_id: Id<LevelDef>,
    enemy_count: usize,
    projectile_count: usize,
    melee_enemy: Id<CreatureDef>,
    projectile_skill: Id<Skill>,
    autopilot: Autopilot,
    rng: Rng,
}

impl BenchScene {
    /// Modifies one level in `content` for the benchmark, and returns a game state that is ready to enter it.
    pub fn new(
        content: &mut Content,
        kind: SceneKind,
        enemy_count: u32,
        projectile_count: u32,
        seed: u64,
    ) -> Result<(Self, GameState)> {
        let find_creature =
            |name: &str| content.creatures.find_id(name).with_context(|| format!("there is no enemy {name}"));
        let (melee_enemy, ranged_enemy) = (find_creature("debtor_husk")?, find_creature("tithing_acolyte")?);
        let is_projectile = |&&skill: &&Id<Skill>| matches!(content.skills[skill].delivery, Delivery::Projectile(_));
        let projectile_skill = *content.creatures[ranged_enemy]
            .skills
            .iter()
            .find(is_projectile)
            .context("tithing_acolyte does not shoot")?;
        let name = if kind == SceneKind::Field { "write_off" } else { "foreclosure_works" };
        let id = content.levels.find_id(name).with_context(|| format!("there is no place {name}"))?;
        let level_def = &mut content.levels[id];
        (level_def.is_dark, level_def.boss_room, level_def.level) = (kind != SceneKind::Field, None, LATE_GAME_LEVEL);
        match (kind, &mut level_def.generator) {
            (SceneKind::Field, _) => {
                (level_def.generator, level_def.packs) = (None, Vec::new());
                level_def.tile_map = create_open_map(enemy_count.isqrt() as usize * 2 + 48);
            }
            (SceneKind::Map, Some(generator)) => {
                (generator.width, generator.height) = (LARGE_MAP_SIZE, LARGE_MAP_SIZE);
                generator.packs = (enemy_count / 8).min(u16::MAX.into()) as u16;
            }
            _ => {}
        }
        let class = find_class(content, "hordemonger")?;
        content.classes[class].stats.max_life = UNKILLABLE_LIFE;
        // With skill points, the autopilot would replace the 60 spiders with fewer, stronger minions.
        content.rules.trees.max_points = 0;
        let mut state = GameState::new(content, class, seed);
        while state.get_host_hero().level < LATE_GAME_LEVEL.min(content.rules.hero.max_level) {
            state.award_experience(content, state.get_host_hero().get_next_level_cost(content));
        }
        state.players[PlayerId::HOST].hero.paste_nodes =
            content.get_paste_nodes(state.get_host_hero().class).iter().map(|node| node.id.clone()).collect();
        state.recompute_player_stats(content, PlayerId::HOST);
        let (autopilot, rng) = (Autopilot::new(), Rng::new(seed, RngStream::Cosmetic));
        let (enemy_count, projectile_count) = (enemy_count as usize, projectile_count as usize);
        Ok((
            Self { kind, level_id: id, enemy_count, projectile_count, melee_enemy, projectile_skill, autopilot, rng },
            state,
        ))
    }

    pub fn enter_level(&self, content: &Content, state: &mut GameState) {
        state.travel_to(content, self.level_id, 1);
    }

    /// Simulates without rendering until the enemies converge on the hero or all minions are summoned.
    pub fn warm_up(&mut self, content: &Content, state: &mut GameState) {
        const MAX_CONVERGE_SECONDS: u32 = 120;
        const SUMMON_SECONDS: u32 = 60;
        if self.kind == SceneKind::Field {
            let hero = state.world.actors[PlayerId::HOST].position;
            for offset in iter_ring_offsets().take(self.enemy_count) {
                spawn_enemy(&mut state.world, content, self.melee_enemy, &[], hero + (offset * 2).as_vec2());
            }
        }
        let mut previous_distance_sum = f32::MAX;
        for _ in 0..if self.kind == SceneKind::Field { MAX_CONVERGE_SECONDS } else { SUMMON_SECONDS } {
            for _ in 0..TICKS_PER_SECOND {
                let step = self.next_step(content, state);
                state.apply_step(content, &step);
            }
            let hero = state.world.actors[PlayerId::HOST].position;
            let distance_sum: f32 = state.world.iter_enemies().map(|enemy| enemy.position.distance(hero)).sum();
            if self.kind == SceneKind::Field
                && distance_sum >= std::mem::replace(&mut previous_distance_sum, distance_sum) * 0.995
            {
                break;
            }
        }
    }

    /// Respawns enemies and projectiles, and returns the hero's next step.
    pub fn next_step(&mut self, content: &Content, state: &mut GameState) -> Step {
        let world = &mut state.world;
        // Minions are also unkillable, so that their count stays at the maximum.
        for ally in world.actors.iter_mut().filter(|actor| actor.faction == Faction::Ally) {
            ally.max_life = ally.max_life.max(UNKILLABLE_LIFE);
            ally.life = ally.max_life;
        }
        if self.kind == SceneKind::Fight {
            self.respawn_enemies(content, world);
        }
        for _ in world.combat.projectiles.len()..self.projectile_count {
            let caster = self.rng.range_i32(0, world.actors.len() as i32 - 1) as usize;
            if world.actors[caster].faction == Faction::Enemy {
                fire_projectile_skill(
                    world,
                    content,
                    caster,
                    self.projectile_skill,
                    world.actors[caster].position,
                    self.rng.random_direction(),
                );
            }
        }
        match self.kind {
            SceneKind::Field => Step::from_input(
                PlayerId::HOST,
                PlayerInput { aim: world.actors[PlayerId::HOST].position + Vec2::X, ..PlayerInput::default() },
            ),
            SceneKind::Fight | SceneKind::Map => self.autopilot.choose_step(content, state),
        }
    }

    fn respawn_enemies(&mut self, content: &Content, world: &mut World) {
        let kinds: Vec<_> =
            content.levels[self.level_id].packs.iter().flatten().map(|member| member.creature).collect();
        for _ in world.iter_enemies().filter(|enemy| enemy.ai == AiState::Awake).count()..self.enemy_count {
            let position =
                world.actors[PlayerId::HOST].position + self.rng.random_direction() * self.rng.range_f32(3.0, 14.0);
            let tile = position.floor().as_ivec2();
            if let Some(kind) = self.rng.choose(&kinds)
                && world.map.is_walkable(tile)
            {
                spawn_enemy(world, content, kind, &[], tile_center(tile));
            }
        }
    }
}

/// An open square map of `size` tiles per side, with the player spawn at its center.
fn create_open_map(size: usize) -> TileMap {
    let mut tiles = vec![0; size * size];
    tiles[size / 2 * size + size / 2] = 1;
    TileMap { width: size, height: size, names: vec!["floor".into(), "player_spawn".into()], tiles }
}

/// Every nonzero integer offset, in concentric squares of increasing size.
fn iter_ring_offsets() -> impl Iterator<Item = IVec2> {
    (1..).flat_map(|ring: i32| {
        (-ring..ring)
            .flat_map(move |along| [ivec2(along, -ring), ivec2(ring, along), ivec2(-along, ring), ivec2(-ring, -along)])
    })
}
