//! Level scripting: objects and triggers, each tested in a small mod level, and the warnings that `check` reports for
//! invalid ones.

use super::arena::{Arena, assert_within, get_builtin_content, get_skill_id, load_with_mod, offset_east};
use crate::support::HOST;
use glam::{Vec2, vec2};
use serde_json::{Value, json};
use tithefall::content::{
    Content, Delivery, Flag, LoadOptions, LoadResult, Skill, TICKS_PER_SECOND, Ticks, ZoneLayout, load_content,
};
use tithefall::sim::{
    Command, CommandError, Event, GameState, ObjectState, PlayerInput, ScriptEvent, StoryState, spawn_enemy,
};

/// The hero starts at (2, 5), next to object `a`. Object `b` is at (20, 5), behind a column of `G` at x = 14.
fn build_mod_files(mut level_json: Value, objectives: Value) -> Vec<(&'static str, Value)> {
    let row = |y| if y == 5 { "..@a..........G.....b.........." } else { "..............G................" };
    level_json["tile_map"] = (0..11).map(row).collect();
    let gate = level_json.as_object_mut().unwrap().remove("gate");
    level_json["legend"] = json!({"a": {"object": "a"}, "b": {"object": "b"}, "G": gate.unwrap_or(json!("floor"))});
    let mut objects = level_json["objects"].as_array().cloned().unwrap_or_default();
    objects.resize(2, json!({}));
    for (object, id) in objects.iter_mut().zip(["a", "b"]) {
        (object["id"], object["prop"]) = (json!(id), json!("rug"));
    }
    level_json["objects"] = objects.into();
    let stationary_enemy = |health, more: Value| {
        let mut creature = json!({"health": health, "speed": 0, "melee": false});
        creature.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        creature
    };
    let enemies = json!({
        "post": stationary_enemy(1e6, json!({})),
        "idol": stationary_enemy(100.0, json!({"ward": {"by": "post", "range": 5, "status": "insured"}})),
        "crate": stationary_enemy(100.0, json!({"role": "charge"})),
        "lamb": stationary_enemy(100.0, json!({"role": "charge", "speed": 320})),
        "cart": stationary_enemy(100.0, json!({"role": "wagon", "speed": 256})),
        "wolf": {"role": "raider", "damage": 60, "speed": 320},
    });
    let quest = json!({"id": "chore", "in_order": true, "objectives": objectives, "tilemap_scene_name": "yard"});
    vec![("dungeons/yard", level_json), ("enemy_data", enemies), ("quests", json!([quest]))]
}

struct TestLevel {
    content: Content,
    state: GameState,
    script_events: Vec<ScriptEvent>,
}

impl TestLevel {
    fn new(level_json: Value, objectives: Value) -> Self {
        let content = load_with_mod(&build_mod_files(level_json, objectives));
        let mut state = GameState::new(&content, content.classes.find_id("stalker").unwrap(), 1);
        state.apply_command(&content, HOST, &Command::Teleport { level_name: "yard".into(), tier: 1 }).unwrap();
        Self { content, state, script_events: Vec::new() }
    }

    fn wait_millis(&mut self, millis: u32) {
        for _ in 0..Ticks::from_millis(millis).0 {
            let events = self.state.tick(&self.content, &[]).iter();
            self.script_events.extend(events.filter_map(|event| {
                if let Event::Script { event: script_event, .. } = event { Some(*script_event) } else { None }
            }));
        }
    }

    fn move_hero(&mut self, x: f32) {
        self.state.world.actors[HOST].position = vec2(x, 5.5);
    }

    fn use_object(&mut self, object: usize) {
        let (interactable, ..) = self.state.world.iter_objects().nth(object).unwrap();
        self.move_hero(self.state.world.get_object_position(object).x - 1.0);
        self.state.apply_command(&self.content, HOST, &Command::Interact(interactable)).unwrap();
        self.wait_millis(17);
    }

    fn get_quest_step(&self) -> usize {
        self.state.story.get_current_step(self.content.quests.get_by_name("chore").unwrap())
    }

    fn spawn_enemy(&mut self, enemy: &str, position: Vec2) -> usize {
        spawn_enemy(&mut self.state.world, &self.content, self.content.creatures.find_id(enemy).unwrap(), &[], position)
    }

    fn get_seconds_left(&self) -> Option<f32> {
        self.state.world.get_countdown(&self.content).map(|countdown| countdown.remaining.as_seconds())
    }
}

fn add_objective(verb: &str, mut object: Value) -> Value {
    object["completes_objective"] = json!({"type": verb, "target": "it"});
    object
}

#[test]
fn object_is_locked_until_its_step_is_single_use_and_opens_gate() {
    let gate = json!({"prop": "fence", "when": {"quest": "chore", "before_step": 1}});
    let objects = [add_objective("pull", json!({"experience": 50})), add_objective("push", json!({}))];
    let mut test_level = TestLevel::new(json!({"objects": objects, "gate": gate}), json!(["Pull it", "Push it"]));
    let is_closed =
        |test_level: &TestLevel| !test_level.state.world.map.has_direct_path(vec2(12.5, 5.5), vec2(16.5, 5.5));
    test_level.use_object(1);
    assert!(
        is_closed(&test_level)
            && test_level.script_events == [ScriptEvent::ObjectLocked(1)]
            && test_level.get_quest_step() == 0
    );
    test_level.use_object(0);
    assert!(!is_closed(&test_level) && test_level.state.world.map.has_clearance(glam::ivec2(14, 5)));
    assert_eq!((test_level.get_quest_step(), test_level.state.players[HOST].hero.experience), (1, 50));
    test_level.state.travel_to(&test_level.content, test_level.state.world.level_id, 1);
    assert_eq!(
        test_level.state.world.iter_objects().map(|(.., object_state)| object_state).collect::<Vec<_>>(),
        [ObjectState::Done, ObjectState::Ready]
    );
}

#[test]
fn hold_timer_runs_only_inside_radius_and_spawns_are_removed_on_completion() {
    let spawn_trigger = json!({"during": "a", "enemies": [{"type": "post", "x": 9, "y": 2}]});
    let hold = add_objective("hold", json!({"hold": {"time": 3000, "radius": 4}}));
    let mut test_level = TestLevel::new(json!({"objects": [hold], "cues": [spawn_trigger]}), json!(["Hold it"]));
    test_level.use_object(0);
    test_level.wait_millis(1000);
    test_level.move_hero(12.0);
    test_level.wait_millis(5000);
    assert_eq!(
        (test_level.get_seconds_left(), test_level.state.world.iter_enemies().count(), test_level.get_quest_step()),
        (Some(2.0), 1, 0)
    );
    test_level.move_hero(4.0);
    test_level.wait_millis(2100);
    assert_eq!(
        (test_level.get_seconds_left(), test_level.state.world.iter_enemies().count(), test_level.get_quest_step()),
        (None, 0, 1)
    );
}

#[test]
fn raider_targets_defended_object_and_failed_defense_can_be_retried() {
    let hold = add_objective("defend", json!({"hold": {"time": 8000, "defend": "crate"}}));
    let mut test_level = TestLevel::new(json!({"objects": [hold]}), json!(["Defend it"]));
    test_level.use_object(0);
    test_level.move_hero(9.0);
    let wolf = test_level.spawn_enemy("wolf", vec2(12.0, 7.5));
    let wolf = test_level.state.world.actors[wolf].actor_id;
    while test_level.get_seconds_left().is_some() {
        assert!(test_level.state.world.actors[HOST].last_hit_tick.is_none());
        test_level.wait_millis(17);
    }
    assert_eq!(
        (test_level.script_events.last(), test_level.get_quest_step()),
        (Some(&ScriptEvent::ObjectFailed(0)), 0)
    );
    test_level.state.world.actors.iter_mut().filter(|actor| actor.actor_id == wolf).for_each(|wolf| wolf.life = 0.0);
    test_level.use_object(0);
    assert_eq!(test_level.get_seconds_left(), Some(8.0));
    test_level.wait_millis(8100);
    assert_eq!(test_level.get_quest_step(), 1);
}

#[test]
fn level_enemy_power_does_not_affect_defended_allies() {
    let max_lives = |more: f32| {
        let hold = add_objective("defend", json!({"hold": {"time": 8000, "defend": "crate"}}));
        let level_json = json!({"objects": [hold], "enemy_power": {"stats": [{"stat": "life", "more": more}]}});
        let mut test_level = TestLevel::new(level_json, json!(["Defend it"]));
        test_level.use_object(0);
        let post = test_level.spawn_enemy("post", vec2(12.0, 7.5));
        [
            test_level.state.world.iter_protected_actors().next().unwrap().max_life,
            test_level.state.world.actors[post].max_life,
        ]
    };
    let [charge, enemy] = max_lives(0.0);
    assert_eq!(max_lives(1.0), [charge, enemy * 2.0]);
}

#[test]
fn escort_completes_on_arrival_and_resets_on_death() {
    let cage = add_objective("save", json!({"escort": {"type": "lamb", "to": "b"}}));
    let mut test_level = TestLevel::new(json!({"objects": [cage]}), json!(["Save it"]));
    test_level.use_object(0);
    test_level.state.world.actors[HOST.index() + 1].life = 0.0;
    test_level.wait_millis(100);
    assert_eq!(
        (test_level.script_events.last(), test_level.get_quest_step()),
        (Some(&ScriptEvent::ObjectFailed(0)), 0)
    );
    test_level.use_object(0);
    test_level.move_hero(12.0);
    test_level.wait_millis(4000);
    assert_eq!((test_level.state.world.iter_protected_actors().count(), test_level.get_quest_step()), (1, 0));
    test_level.move_hero(21.0);
    test_level.wait_millis(4000);
    assert_eq!((test_level.state.world.iter_protected_actors().count(), test_level.get_quest_step()), (0, 1));
}

#[test]
fn escaped_wagon_respawns_and_trap_destroys_it() {
    let convoy = json!({"wagon": "cart", "count": 1, "every": 1000, "route": [[10, 7], [28, 7]]});
    let trap = json!({"trap": {"skill": "pump_blast", "range": 3}});
    let mut test_level =
        TestLevel::new(json!({"objects": [{}, trap], "cues": [{"convoy": convoy}]}), json!(["Kill 1 cart"]));
    test_level.wait_millis(2000);
    assert_within(test_level.get_seconds_left().unwrap(), 2.5, 0.2);
    test_level.wait_millis(3100);
    assert!(
        test_level.script_events.contains(&ScriptEvent::WagonEscaped(0))
            && test_level.state.world.iter_wagons().count() == 1
            && test_level.get_quest_step() == 0
    );
    test_level.use_object(1);
    test_level.wait_millis(3000);
    assert_eq!(test_level.get_quest_step(), 1);
}

#[test]
fn ward_grants_invulnerability_while_its_source_lives() {
    let mut test_level = TestLevel::new(json!({"objects": [add_objective("pull", json!({}))]}), json!(["Pull it"]));
    let (idol, post) =
        (test_level.spawn_enemy("idol", vec2(8.0, 5.5)), test_level.spawn_enemy("post", vec2(11.0, 5.5)));
    test_level.wait_millis(1000);
    assert!(
        test_level.state.world.actors[idol].flags.has(Flag::Invulnerable)
            && test_level.state.world.script.ward_links.len() == 1
    );
    test_level.state.world.actors[post].life = 0.0;
    test_level.wait_millis(500);
    assert!(
        !test_level.state.world.actors[idol].flags.has(Flag::Invulnerable)
            && test_level.state.world.script.ward_links.is_empty()
    );
}

#[test]
fn tide_deals_fraction_of_life_outside_shelter() {
    let tide = json!({"every": 3000, "damage": 0.5, "shelter": "well", "radius": 2});
    let level_json = json!({"objects": [add_objective("pull", json!({}))], "cues": [{"tide": tide}], "props": [{"type": "well", "x": 8, "y": 4}]});
    let mut test_level = TestLevel::new(level_json, json!(["Pull it"]));
    let life_and_shield = |test_level: &TestLevel| {
        test_level.state.get_vitals(HOST).current_life + test_level.state.get_vitals(HOST).current_energy_shield
    };
    let full = life_and_shield(&test_level);
    test_level.move_hero(8.5);
    test_level.wait_millis(3100);
    assert_eq!(life_and_shield(&test_level), full);
    test_level.move_hero(12.0);
    test_level.wait_millis(2950);
    assert_within(life_and_shield(&test_level), full - 300.0, 2.0);
}

#[test]
fn hazard_line_is_telegraphed_and_its_gap_is_safe() {
    let wall =
        json!({"skill": "wall_of_fire", "by": "bailiff", "every": 60000, "from": [0, 5], "to": [18, 5], "gap": 3});
    let level_json = json!({"objects": [add_objective("pull", json!({}))], "cues": [{"hazards": [wall]}]});
    let mut test_level = TestLevel::new(level_json, json!(["Pull it"]));
    test_level.wait_millis(100);
    let telegraphs: Vec<_> = test_level.state.world.iter_telegraphs(&test_level.content).collect();
    let is_telegraphed =
        |x: f32| telegraphs.iter().any(|telegraph| telegraph.shape.signed_distance(vec2(x, 5.5)) <= 0.1);
    let (telegraphed, clear): (Vec<_>, Vec<_>) =
        (2..36).map(|half| half as f32 / 2.0).partition(|&x| is_telegraphed(x));
    assert!((5..14).contains(&clear.len()) && test_level.state.world.iter_enemies().count() == 0, "{clear:?}");
    let start = test_level.state.clone();
    for (x, is_hit) in [(clear[clear.len() / 2], false), (telegraphed[0], true)] {
        test_level.state = start.clone();
        test_level.move_hero(x);
        test_level.wait_millis(2000);
        assert_eq!(test_level.state.world.actors[HOST].last_hit_tick.is_some(), is_hit);
    }
}

fn collect_warnings(files: &[(&str, Value)]) -> String {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(directory.path().join("data/dungeons")).unwrap();
    for (name, value) in files {
        std::fs::write(directory.path().join(format!("data/{name}.json")), value.to_string()).unwrap();
    }
    let LoadResult { report, .. } =
        load_content(&LoadOptions { mods: vec![directory.path().into()], tileset: None }).unwrap();
    report.warnings.join("\n")
}

#[test]
fn check_reports_invalid_triggers_and_objectives_with_too_few_objects() {
    let objects = [add_objective("save", json!({"escort": {"type": "lamb", "to": "door"}, "when": {"chose": "typo"}}))];
    let triggers = [json!({"during": "nothing", "hazards": [{"skill": "cleave", "by": "wolf", "every": 1}]})];
    let warnings = collect_warnings(&build_mod_files(
        json!({"objects": objects, "cues": triggers}),
        json!(["Save 2 it", "Fly it"]),
    ));
    let expected_warnings = [
        "object \"door\"",
        "also cues[0] \"nothing\"",
        "remembers \"typo\"",
        "zone or a projectile",
        "only 1 objects",
        "\"fly it\"",
    ];
    for expected in expected_warnings {
        assert!(warnings.contains(expected), "{expected} is not in {warnings}");
    }
}

#[test]
fn check_reports_unreachable_dialogue_nodes() {
    let say = json!({"text": "Hm."});
    let stale = json!({"text": "Hi", "next_node": "too_late", "when": {"quest": "quest_002", "is": "active"}});
    let starts = json!([
        {"when": {"quest": "quest_006", "is": "done"}, "node": "replaced"},
        {"when": {"quest": "quest_006", "is": "active"}, "node": "heard"},
        {"when": {"quest": "quest_006", "step": 2}, "node": "shadowed"},
    ]);
    let nodes = json!({"hello": {"options": [stale]}, "too_late": say, "replaced": say, "heard": say, "shadowed": say});
    let tree = json!({"start_node": "hello", "starts": starts, "nodes": nodes});
    let warnings = collect_warnings(&[("post_quest_dialogue", json!({"charlie_dialogue_post_quest_5": tree}))]);
    let unreachable: Vec<_> =
        ["heard", "too_late", "replaced", "shadowed"].map(|node| warnings.contains(&format!("nodes.{node}"))).into();
    assert_eq!(unreachable, [false, true, true, true], "{warnings}");
}

#[test]
fn boss_facing_wall_does_not_stack_zones_at_one_position() {
    let mut arena = Arena::in_level("stalker", "walled").with_high_life();
    let (boss, row) = (arena.spawn_enemy("template_hoplite", offset_east(-1.0)), get_skill_id("mirror_line"));
    let count_zones =
        |arena: &Arena| arena.state.world.combat.zones.iter().filter(|area| area.attack.skill == row).count();
    for _ in 0..30 * TICKS_PER_SECOND {
        let start = arena.state.world.entrance;
        (arena.state.world.actors[HOST].position, arena.get_actor_mut(boss).position) =
            (start + offset_east(1.5), start - offset_east(1.0));
        if count_zones(&arena) == 0 {
            arena.run_tick(PlayerInput::default());
        }
    }
    // Only two of the skill's seven zones fit in 3.5 tiles.
    assert_eq!(count_zones(&arena), 2);
}

#[test]
fn autopilot_ignores_enemy_behind_closed_gate() {
    let gate = json!({"prop": "fence", "when": {"quest": "chore", "before_step": 1}});
    let mut test_level =
        TestLevel::new(json!({"objects": [add_objective("pull", json!({}))], "gate": gate}), json!(["Pull it"]));
    test_level.move_hero(12.5);
    test_level.spawn_enemy("post", vec2(19.5, 5.5));
    test_level.wait_millis(17);
    let mut autopilot =
        tithefall::autopilot::Autopilot::with_quest(test_level.content.quests.find_id("chore").unwrap());
    while test_level.get_quest_step() == 0 {
        assert_eq!(autopilot.get_stall_reason(), None);
        let step = autopilot.choose_step(&test_level.content, &test_level.state);
        test_level.state.apply_step(&test_level.content, &step);
    }
}

#[test]
fn enemy_targeting_hazard_finds_target_on_tick_when_actors_die() {
    let targets_enemies = |skill: &Skill| matches!(skill.delivery, Delivery::Zone(zone) if zone.layout == ZoneLayout::OnEnemies && zone.scatter > 2.0 && zone.extra > 0);
    let skill = get_builtin_content()
        .skills
        .iter()
        .find(|(_, skill)| targets_enemies(skill))
        .map(|(id, _)| get_builtin_content().skills.get_name(id));
    let trigger = json!({"during": "a", "hazards": [{"skill": skill.unwrap(), "by": "post", "every": 17}]});
    let hold = add_objective("defend", json!({"hold": {"time": 8000, "defend": "crate"}}));
    let mut test_level = TestLevel::new(json!({"objects": [hold], "cues": [trigger]}), json!(["Defend it"]));
    let posts = [2.5, 4.5, 6.5].map(|y| test_level.spawn_enemy("post", vec2(9.5, y)));
    test_level.use_object(0);
    posts.into_iter().for_each(|post| test_level.state.world.actors[post].life = 0.0);
    test_level.wait_millis(17);
    let (world, defended) = (&test_level.state.world, test_level.state.world.iter_protected_actors().next().unwrap());
    assert!(world.combat.zones.iter().any(|area| area.position == defended.position));
}

#[test]
fn dungeon_stays_locked_until_unlock_objective_with_its_name() {
    let key = json!({"completes_objective": {"type": "unlock", "target": "Goods Inward"}});
    let level_json = json!({"name": "Goods Inward", "objects": [key]});
    let content = load_with_mod(&build_mod_files(level_json, json!(["Unlock Goods Inward", "Kill 1 Post"])));
    let mut state = GameState::new(&content, content.classes.find_id("stalker").unwrap(), 1);
    let teleport = Command::Teleport { level_name: "yard".into(), tier: 1 };
    assert_eq!(state.apply_command(&content, HOST, &teleport).err(), Some(CommandError::Locked));
    state.story = StoryState::at_step(&content, content.quests.find_id("chore").unwrap(), 1);
    assert!(state.apply_command(&content, HOST, &teleport).is_ok());
}
