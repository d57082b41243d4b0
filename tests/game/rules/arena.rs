//! Test harness for small seeded fights on an empty map, against enemies with round-number stats.

use crate::support::HOST;
use glam::{Vec2, vec2};
use serde_json::{Value, json};
use std::{fs, sync::LazyLock};
use tithefall::content::{
    Content, Id, LoadOptions, LoadResult, Skill, Stat, StatusApplication, Ticks, Tiles, load_content,
};
use tithefall::sim::{
    ActiveStatus, Actor, ActorId, Event, GameState, Hero, Hit, PlayerInput, Projectile, apply_status_from, spawn_enemy,
};

/// The built-in content, without mods.
pub fn get_builtin_content() -> &'static Content {
    static BUILTIN_CONTENT: LazyLock<Content> = LazyLock::new(|| load_with_mod(&[]));
    &BUILTIN_CONTENT
}

/// Loads the built-in content plus a mod that has `files` under `data/`.
pub fn load_with_mod(files: &[(&str, Value)]) -> Content {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir_all(directory.path().join("data/dungeons")).unwrap();
    for (name, value) in files {
        fs::write(directory.path().join(format!("data/{name}.json")), value.to_string()).unwrap();
    }
    let mods = if files.is_empty() { Vec::new() } else { vec![directory.path().to_owned()] };
    let LoadResult { content, report } = load_content(&LoadOptions { mods, ..LoadOptions::default() }).unwrap();
    assert!(report.errors.is_empty() && report.warnings.is_empty(), "{report:#?}");
    content
}

/// The built-in content plus the levels and enemies that `Arena` uses.
pub fn get_test_content() -> &'static Content {
    static CONTENT: LazyLock<Content> = LazyLock::new(|| {
        load_with_mod(&[
            ("enemy_data", build_enemies_json()),
            ("dungeons/field", build_level_json(false)),
            ("dungeons/walled", build_level_json(true)),
        ])
    });
    &CONTENT
}

/// Defaults: stationary, no attack, 1,000,000 life and no experience reward.
fn build_enemies_json() -> Value {
    let turret =
        |pattern| json!({"damage": 10, "attack_range": 480, "attack_cooldown": 3000, "ranged_attack_pattern": pattern});
    let mut enemies = json!({
        "dummy": {},
        "loose_dummy": {"speed": 0.001},
        "frail": {"health": 1},
        "prize": {"health": 1, "xp_value": 20},
        "walker": {"speed": 128},
        "brute": {"melee": true, "damage": 100},
        "executioner": {"melee": true, "damage": 100_000},
        "nest": {"spawn_on_cooldown": true, "spawn_cooldown": 1000, "enemies_to_spawn": ["prize"], "max_spawned_enemies": 3},
        "sparker": {"skills": ["spark"]},
        "froster": {"skills": ["ice_nova"]},
        "idle_boss": {"phases": [{}]},
        "frost_boss": {"phases": [{"skills": ["ice_nova"]}]},
        "single": turret("single"), "spread": turret("spread"), "burst": turret("burst"),
        "circle": turret("circle"), "spiral": turret("spiral"),
    });
    for enemy in enemies.as_object_mut().unwrap().values_mut() {
        for (key, default_value) in
            [("health", json!(1e6)), ("speed", json!(0)), ("melee", json!(false)), ("xp_value", json!(0))]
        {
            enemy.as_object_mut().unwrap().entry(key).or_insert(default_value);
        }
    }
    enemies
}

/// The hero starts at the center. With `has_wall`, a wall 13 tiles long has its near face 2.5 tiles to the east.
fn build_level_json(has_wall: bool) -> Value {
    let tile = |x: i32, y: i32| match (x, y) {
        (32, 32) => '@',
        (35, 26..=38) if has_wall => '#',
        _ => '.',
    };
    let rows: Vec<String> = (0..65).map(|y| (0..65).map(|x| tile(x, y)).collect()).collect();
    json!({"kind": "arena", "tile_map": rows})
}

pub fn get_skill_id(name: &str) -> Id<Skill> {
    get_test_content().skills.find_id(name).unwrap()
}

pub fn offset_east(tiles: Tiles) -> Vec2 {
    vec2(tiles, 0.0)
}

#[track_caller]
pub fn assert_close(actual: f32, expected: f32) {
    assert_within(actual, expected, expected.abs() * 1e-3 + 1e-4);
}

#[track_caller]
pub fn assert_within(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// Panics unless `source` has a test whose name starts with `{id}_` for each of `ids`.
#[track_caller]
pub fn assert_each_has_a_test<'a>(source: &str, ids: impl IntoIterator<Item = &'a String>) {
    let untested: Vec<_> = ids.into_iter().filter(|id| !source.contains(&format!("#[test]\nfn {id}_"))).collect();
    assert!(untested.is_empty(), "no test is named after these ids: {untested:?}");
}

/// A seeded fight. Positions are relative to the hero's start position, and durations are in milliseconds.
#[derive(Clone)]
pub struct Arena {
    pub state: GameState,
    /// Every event emitted so far, with its tick.
    pub log: Vec<(Ticks, Event)>,
}

impl Arena {
    pub fn new(class: &str) -> Self {
        Self::in_level(class, "field")
    }

    pub fn in_level(class: &str, level_name: &str) -> Self {
        let content = get_test_content();
        let mut state = GameState::new(content, content.classes.find_id(class).unwrap(), 7);
        state.travel_to(content, content.levels.find_id(level_name).unwrap(), 1);
        Self { state, log: Vec::new() }
    }

    /// Applies `modify` to the hero and recomputes the player stats.
    pub fn with_hero(mut self, modify: impl FnOnce(&mut Hero)) -> Self {
        modify(&mut self.state.players[HOST].hero);
        self.state.recompute_player_stats(get_test_content(), HOST);
        self
    }

    /// Gives the hero enough life to survive any test fight, and empties the shield.
    pub fn with_high_life(self) -> Self {
        let mut arena = self.with_hero(|hero| hero.enhancements.life = 500);
        arena.state.world.hero_states[HOST].shield = 0.0;
        arena
    }

    pub fn spawn_enemy(&mut self, enemy: &str, position: Vec2) -> ActorId {
        self.spawn_elite(enemy, &[], position)
    }

    pub fn spawn_elite(&mut self, enemy: &str, modifiers: &[&str], position: Vec2) -> ActorId {
        let (content, world) = (get_test_content(), &mut self.state.world);
        let modifiers: Vec<_> = modifiers.iter().map(|name| content.modifiers.find_id(name).unwrap()).collect();
        let index = spawn_enemy(
            world,
            content,
            content.creatures.find_id(enemy).unwrap(),
            &modifiers,
            world.entrance + position,
        );
        world.actors[index].actor_id
    }

    pub fn get_hero_id(&self) -> ActorId {
        self.state.world.actors[HOST].actor_id
    }

    pub fn get_actor(&self, actor_id: ActorId) -> &Actor {
        self.state.world.actors.find(actor_id).expect("no living actor has this ID")
    }

    pub fn get_actor_mut(&mut self, actor_id: ActorId) -> &mut Actor {
        let index = self.state.world.actors.index_of(actor_id).expect("no living actor has this ID");
        &mut self.state.world.actors[index]
    }

    pub fn get_position(&self, actor_id: ActorId) -> Vec2 {
        self.get_actor(actor_id).position - self.state.world.entrance
    }

    pub fn get_stat(&self, actor_id: ActorId, stat: Stat) -> f32 {
        self.state.world.compute_stat(get_test_content(), self.get_actor(actor_id), stat)
    }

    pub fn get_minions(&self, summon: &str) -> Vec<&Actor> {
        self.state.world.iter_minions(HOST, get_skill_id(summon)).collect()
    }

    pub fn find_status(&self, actor_id: ActorId, name: &str) -> Option<&ActiveStatus> {
        let id = get_test_content().statuses.find_id(name).unwrap();
        self.get_actor(actor_id).statuses.iter().find(|active| active.status == id)
    }

    /// Applies `status` to `actor_id`, with the hero as the source.
    pub fn apply_status(&mut self, actor_id: ActorId, status: &str, strength: f32, millis: u32) {
        let status = get_test_content().statuses.find_id(status).unwrap();
        let application = StatusApplication {
            status,
            duration: Ticks::from_millis(millis),
            strength,
            hit_damage_fraction: 0.0,
            chance: 1.0,
        };
        let target = self.state.world.actors.index_of(actor_id).unwrap();
        apply_status_from(&mut self.state.world, get_test_content(), application, HOST.index(), target);
    }

    pub fn run_tick(&mut self, input: PlayerInput) {
        let now = self.state.world.now + Ticks(1);
        self.log.extend(self.state.tick(get_test_content(), &[input]).iter().map(|&event| (now, event)));
    }

    pub fn hold_input(&mut self, input: PlayerInput, millis: u32) {
        (0..Ticks::from_millis(millis).0).for_each(|_| self.run_tick(input));
    }

    pub fn wait_millis(&mut self, millis: u32) {
        self.hold_input(PlayerInput::default(), millis);
    }

    /// Returns the input that holds down the key of the skill `name`.
    pub fn get_skill_input(&self, name: &str, aim: Vec2) -> PlayerInput {
        let slot = self.state.players[HOST].hero.hotbar.iter().position(|&held| held == Some(get_skill_id(name)));
        let aim = self.state.world.entrance + aim;
        PlayerInput { aim, slots: slot.map_or(0, |slot| 1 << slot), blink: slot.is_none(), ..PlayerInput::default() }
    }

    pub fn hold_skill(&mut self, name: &str, aim: Vec2, millis: u32) {
        self.hold_input(self.get_skill_input(name, aim), millis);
    }

    /// Waits for the cooldown, refills mana, uses the skill once and ticks until it has finished.
    pub fn cast_skill(&mut self, name: &str, aim: Vec2) {
        let input = self.get_skill_input(name, aim);
        let idle = PlayerInput { aim: input.aim, ..PlayerInput::default() };
        while self.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id(name)) > Ticks::ZERO {
            self.run_tick(idle);
        }
        self.state.world.hero_states[HOST].mana = self.get_stat(self.get_hero_id(), Stat::Mana);
        self.run_tick(input);
        while self.state.world.actors[HOST].action.is_some() || !self.state.world.combat.novas.is_empty() {
            self.run_tick(idle);
        }
    }

    pub fn cast_skill_times(&mut self, times: usize, name: &str, aim: Vec2) {
        (0..times).for_each(|_| self.cast_skill(name, aim));
    }

    pub fn count_events(&self, predicate: impl Fn(&Event) -> bool) -> usize {
        self.log.iter().filter(|(_, event)| predicate(event)).count()
    }

    /// Every hit on `actor_id`, direct or indirect, with its tick.
    pub fn get_hit_events(&self, actor_id: ActorId) -> impl Iterator<Item = (Ticks, Hit)> {
        self.log.iter().filter_map(move |&(tick, event)| match event {
            Event::Hit(hit) if hit.target == actor_id => Some((tick, hit)),
            _ => None,
        })
    }

    /// The damage of each hit of the skill `name` on `actor_id`, excluding the critical multiplier.
    pub fn get_skill_damage(&self, actor_id: ActorId, name: &str) -> Vec<f32> {
        let hits = self.get_hit_events(actor_id).filter(|(_, hit)| hit.skill == Some(get_skill_id(name)));
        hits.map(|(_, hit)| if hit.critical { hit.amount / 1.5 } else { hit.amount }).collect()
    }

    /// The damage of each hit that has no skill: damage over time, reflected damage and deferred damage.
    pub fn get_indirect_damage(&self, actor_id: ActorId) -> Vec<f32> {
        self.get_hit_events(actor_id).filter(|(_, hit)| hit.skill.is_none()).map(|(_, hit)| hit.amount).collect()
    }

    /// The minimum and maximum damage that the skill's tooltip shows.
    pub fn get_tooltip_damage(&self, name: &str) -> (f32, f32) {
        self.state.world.get_hero_stat_block(HOST).compute_damage_range(get_test_content(), get_skill_id(name)).unwrap()
    }

    /// Ticks for `millis` and returns each projectile as it was on the tick when it was fired.
    pub fn collect_projectiles(&mut self, millis: u32) -> Vec<Projectile> {
        let mut fired = Vec::new();
        for _ in 0..Ticks::from_millis(millis).0 {
            self.run_tick(PlayerInput::default());
            let world = &self.state.world;
            fired.extend(
                world.combat.projectiles.iter().filter(|projectile| projectile.spawn_tick == world.now).cloned(),
            );
        }
        fired
    }
}
