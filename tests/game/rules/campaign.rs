//! Campaign tests: each of the ten quests can be completed from a checkpoint, and no interruption at any step
//! soft-locks it.

use super::arena::get_builtin_content;
use crate::support::HOST;
use crate::support::{RunnerExt, StorageExt};
use tithefall::autopilot::{
    Autopilot, AutopilotOptions, AutopilotOutcome, AutopilotRunner, Goal, PointAllocation, StallReason,
};
use tithefall::content::{Id, Prop, Quest, QuestState, Rarity, StatusApplication, TICKS_PER_SECOND, Ticks};
use tithefall::sim::{
    Command, Event, Flags, GameState, Hero, Interactable, InteractableKind, ItemGenerator, PlayStats, Rng, RngStream,
    Scenery, Step, StoryState, apply_status_from,
};
use tithefall::storage::Storage;

fn get_quest_id(number: usize) -> Id<Quest> {
    get_builtin_content().quests.find_id(&format!("quest_{number:03}")).unwrap()
}

/// A game in town with quest `number` available, at its target level plus `extra_levels`, with typical paste and gear.
fn create_checkpoint(number: usize, extra_levels: u32) -> GameState {
    let content = get_builtin_content();
    let mut hero = Hero::new(content, content.classes.ids().nth(number % content.classes.len()).unwrap());
    hero.level = 4 * number as u32 - 3 + extra_levels;
    hero.paste = (number as u64 - 1) * 30_000;
    let (mut rng, hotbar) = (Rng::new(number as u64, RngStream::Loot), hero.hotbar);
    let mut generator = ItemGenerator { content, rng: &mut rng, level: hero.level, hotbar: &hotbar, rarity_bonus: 0.0 };
    for gear in (0..(number * 4).min(30)).filter_map(|_| generator.roll_gear(Rarity::Rare)) {
        hero.inventory.add_gear(content, gear, None);
    }
    GameState::resume(content, 1, hero, StoryState::before_quest(content, get_quest_id(number)), PlayStats::default())
}

fn get_quest_progress(state: &GameState, id: Id<Quest>) -> (usize, u32) {
    let (quest, story) = (&get_builtin_content().quests[id], &state.story);
    let step = story.get_current_step(quest);
    (step, if step < quest.objectives.len() { story.get_objective_count(quest, step) } else { 0 })
}

#[track_caller]
fn run_autopilot_until(
    state: &mut GameState,
    mut autopilot: Autopilot,
    mut predicate: impl FnMut(&GameState, &[Event]) -> bool,
) {
    let (content, mut events) = (get_builtin_content(), Vec::new());
    while !predicate(state, &events) {
        assert_eq!(
            autopilot.get_stall_reason(),
            None,
            "in {}: {:?}",
            content.levels.get_name(state.world.level_id),
            state.story.active
        );
        let step = autopilot.choose_step(content, state);
        events.clear();
        events.extend(state.apply_step(content, &step));
    }
}

fn assert_completes_from_checkpoint(number: usize) {
    let (content, id, mut state) = (get_builtin_content(), get_quest_id(number), create_checkpoint(number, 0));
    let (mut visited, mut completion_count) = (Vec::new(), 0);
    run_autopilot_until(&mut state, Autopilot::with_quest(id), |state, events| {
        if events.contains(&Event::LevelEntered) {
            visited.push(state.world.level_id);
        }
        completion_count += events.iter().filter(|event| **event == Event::QuestCompleted(id)).count();
        state.story.get_quest_state(content, id) == QuestState::Done
    });
    assert!(content.quests[id].levels.iter().all(|level_id| visited.contains(level_id)));
    let reward = content.quests[id].rewards.item.unwrap();
    assert!(
        completion_count == 1
            && state.players[HOST].hero.inventory.iter().any(|(_, gear)| gear.item == content.items.get_name(reward))
    );
    assert!(state.story.tiers.is_empty());
    let next = content.quests.ids().nth(id.index() + 1);
    assert!(next.is_none_or(|next| state.story.get_quest_state(content, next) == QuestState::Available));
}

#[derive(Clone, Copy, Debug)]
enum Interruption {
    Death,
    TownPortal,
    /// Picks random replies with every NPC in town, then saves and reloads.
    TalkAndReload,
}

fn apply_interruption(state: &mut GameState, interruption: Interruption) {
    let content = get_builtin_content();
    state.apply_step(content, &Step::Command(HOST, Command::EndDialogue));
    match interruption {
        Interruption::Death => {
            let (status, duration) = (content.statuses.find_id("poisoned").unwrap(), Ticks::MAX);
            let poison = StatusApplication { status, duration, strength: 1e9, hit_damage_fraction: 0.0, chance: 1.0 };
            // Some heroes are immune to poison, or survive one lethal hit.
            let is_dead = (0..60 * TICKS_PER_SECOND).any(|_| {
                // The hero may still be walking to an NPC, whose dialogue would pause the world.
                state.apply_step(content, &Step::Command(HOST, Command::EndDialogue));
                state.world.actors[HOST].flags = Flags::default();
                apply_status_from(&mut state.world, content, poison, HOST.index(), HOST.index());
                state.tick(content, &[]);
                state.players[HOST].death.is_some()
            });
            assert!(is_dead, "{:?}", state.world.actors[HOST]);
            state.apply_command(content, HOST, &Command::ReturnToTown).unwrap();
        }
        Interruption::TownPortal | Interruption::TalkAndReload => {
            while !state.is_in_town(content) {
                let command =
                    if state.players[HOST].death.is_some() { Command::ReturnToTown } else { Command::TownPortal };
                state.apply_step(content, &Step::Command(HOST, command));
                state.tick(content, &[]);
            }
        }
    }
    if let Interruption::TalkAndReload = interruption {
        let mut rng = Rng::new(state.play_stats.ticks, RngStream::Cosmetic);
        let is_npc = |(_, interactable): &(usize, &Interactable)| matches!(interactable.kind, InteractableKind::Npc(_));
        let npcs: Vec<_> =
            state.world.iter_present_interactables().filter(is_npc).map(|(n, each)| (n, each.position)).collect();
        for (npc, position) in npcs {
            state.world.actors[HOST].position = state.world.map.find_nearest_walkable(position + glam::Vec2::Y);
            state.apply_step(content, &Step::Command(HOST, Command::Interact(npc)));
            state.tick(content, &[]);
            for _ in 0..8 {
                state.apply_step(content, &Step::Command(HOST, Command::Reply(rng.range_i32(0, 2) as usize)));
            }
            state.apply_step(content, &Step::Command(HOST, Command::EndDialogue));
        }
        let directory = tempfile::tempdir().unwrap();
        let storage = Storage::locate(Some(directory.path()));
        *state = storage.load_slot(content, &storage.save_new(content, state).unwrap()).unwrap();
    }
}

/// Applies each `Interruption` partway through each objective. An overleveled hero must still complete the quest.
fn assert_no_soft_lock(number: usize) {
    let (content, id, mut state) = (get_builtin_content(), get_quest_id(number), create_checkpoint(number, 120));
    let autopilot = || {
        Autopilot::with_quest(id).with_options(AutopilotOptions { never_dodges: true, ..AutopilotOptions::default() })
    };
    for (step, objective) in content.quests[id].objectives.iter().enumerate() {
        for (round, interruption) in
            [Interruption::Death, Interruption::TownPortal, Interruption::TalkAndReload].into_iter().enumerate()
        {
            let (before, start_tick) = (get_quest_progress(&state, id), state.play_stats.ticks);
            let mut lookahead = state.clone();
            // Stop partway through a count, a hold, an escort or a boss fight, or else at the start of the objective.
            run_autopilot_until(&mut lookahead, autopilot(), |lookahead, _| {
                let (world, now) = (&lookahead.world, get_quest_progress(lookahead, id));
                let is_engaged = world.find_boss(content).is_some_and(|boss| boss.life < boss.max_life);
                let is_holding = world.script.hold.is_some_and(|hold| hold.elapsed > Ticks::SECOND);
                now > before || is_engaged || is_holding || !world.script.followers.is_empty() || {
                    round > 0
                        && objective.count == 1
                        && !lookahead.is_in_town(content)
                        && lookahead.play_stats.ticks > start_tick + 90
                }
            });
            if get_quest_progress(&lookahead, id).0 <= step {
                state = lookahead;
            }
            let reached = get_quest_progress(&state, id);
            apply_interruption(&mut state, interruption);
            assert!(
                get_quest_progress(&state, id) >= reached,
                "{interruption:?} reverted progress on \"{}\"",
                objective.description
            );
        }
        run_autopilot_until(&mut state, autopilot(), |state, _| get_quest_progress(state, id).0 > step);
    }
    assert_eq!(state.story.get_quest_state(content, id), QuestState::Done);
}

macro_rules! each_quest {
    ($($name:ident: $number:literal),*) => {$(
        mod $name {
            #[test]
            fn completes_from_checkpoint() {
                super::assert_completes_from_checkpoint($number);
            }

            #[test]
            fn has_no_soft_lock() {
                super::assert_no_soft_lock($number);
            }
        }
    )*};
}

each_quest!(debt_spiral: 1, override_protocol: 2, blood_dividends: 3, the_wages_of_sin: 4, the_flesh_algorithm: 5,
    silicon_communion: 6, the_last_tithing: 7, black_communion: 8, hymn_of_the_damned: 9, profits_end: 10);

#[test]
fn each_ending_is_selectable_and_leaves_a_distinct_playable_town() {
    let (content, id) = (get_builtin_content(), get_quest_id(10));
    let mut towns = Vec::new();
    for name in ["rewrite", "crash", "merge"] {
        let (ending, mut state) = (content.cutscenes.find_id(name), create_checkpoint(10, 0));
        state.story = StoryState::at_step(content, id, content.quests[id].objectives.len() - 1);
        state.travel_to(content, *content.quests[id].levels.last().unwrap(), 1);
        let autopilot =
            Autopilot::with_quest(id).with_options(AutopilotOptions { ending, ..AutopilotOptions::default() });
        run_autopilot_until(&mut state, autopilot, |_, events| events.contains(&Event::EndingChosen(ending.unwrap())));
        assert_eq!(
            (state.story.get_ending(content), state.story.get_quest_state(content, id)),
            (ending, QuestState::Done)
        );
        assert!(
            state.is_in_town(content) && state.list_destinations(content).iter().any(|each| each.max_unlocked_tier > 0)
        );
        let props: Vec<_> = state.world.scenery.iter().map(|scenery| scenery.is_present).collect();
        assert!(
            towns.iter().all(|(mood, other)| *mood != state.world.script.ambience_index && *other != props),
            "{name}"
        );
        towns.push((state.world.script.ambience_index, props));
    }
}

#[test]
fn town_gains_engine_props_from_quest_five_and_interactables_stay_reachable() {
    let (content, mut previous_count) = (get_builtin_content(), None);
    for number in 4..=10 {
        let world = create_checkpoint(number, 0).world;
        let is_new = |scenery: &&Scenery| scenery.is_present && scenery.prop.is_some_and(is_engine_prop);
        let prop_count = world.scenery.iter().filter(is_new).count();
        assert!(previous_count.map_or(prop_count == 0, |previous_count| prop_count > previous_count), "quest {number}");
        previous_count = Some(prop_count);
        for (_, interactable) in world.iter_present_interactables() {
            let end =
                world.map.find_path(world.entrance, interactable.position).first().copied().unwrap_or(world.entrance);
            assert!(interactable.is_in_range(&world.map, end), "quest {number}: {interactable:?}");
        }
    }
    fn is_engine_prop(prop: Id<Prop>) -> bool {
        let engine_props =
            ["survey_stake", "cable_roots", "watching_lamp", "ticker_tree", "optimised_neighbour", "engine_spire"];
        engine_props.contains(&get_builtin_content().props.get_name(prop))
    }
    assert_eq!(content.quests.len(), 10);
}

#[test]
fn quests_five_to_nine_give_three_npcs_new_dialogue_and_one_unlocks_next_level() {
    let content = get_builtin_content();
    for number in 5..=9 {
        let (state, next) = (create_checkpoint(number + 1, 0), get_quest_id(number + 1));
        let town = content.levels[content.rules.town].npcs.iter();
        let main_npcs: Vec<_> = town.filter(|npc| ["bob", "alice", "charlie"].contains(&npc.id.as_str())).collect();
        for npc in &main_npcs {
            let tree = state.get_npc_dialogue(content, npc).unwrap();
            assert_eq!(content.dialogues.get_name(tree), format!("{}_dialogue_post_quest_{number}", npc.id));
            assert!(state.has_unread_dialogue(content, npc) && content.dialogues[tree].nodes.len() >= 5, "{}", npc.id);
        }
        assert_eq!(main_npcs.iter().filter(|npc| state.has_quest_dialogue(content, npc)).count(), 1);
        // Even if the quest is already active, as in an imported save, the destination stays locked until its first
        // step is done.
        let is_open = |step| {
            let state = GameState::resume(
                content,
                1,
                state.players[HOST].hero.clone(),
                StoryState::at_step(content, next, step),
                state.play_stats,
            );
            state.list_destinations(content).iter().any(|each| each.quest == Some(next) && each.max_unlocked_tier > 0)
        };
        assert_eq!((is_open(0), is_open(1)), (false, true));
    }
}

#[test]
fn campaign_has_every_objective_verb_every_named_enemy_and_a_speaker_per_dialogue() {
    let content = get_builtin_content();
    let verbs: Vec<_> = content.quests.values().flat_map(|quest| &quest.objectives).map(|each| &*each.verb).collect();
    for verb in "download save extract bypass retrieve burn unlock accept defend stabilize endure witness".split(' ') {
        assert!(verbs.contains(&verb), "{verb}");
    }
    let named = "tithing_acolyte profit_tracker profit_scribe lead_butcher prototype_vat vault_bot vault_bot2 \
                 vault_bot3 vault_bot4 xp_bot firewall high_comptroller choir_disruptor guard";
    assert!(named.split(' ').all(|name| content.creatures.find_id(name).is_some()));
    let enemies: Vec<_> = content.creatures.values().filter(|creature| creature.is_hostile()).collect();
    let models: std::collections::BTreeSet<_> = enemies.iter().map(|creature| creature.sprite_path).collect();
    assert!(enemies.len() >= 45 && models.len() >= 30);
    let npcs = content.levels.values().flat_map(|level_id| &level_id.npcs).map(|npc| npc.dialogue_id);
    let objects = content.levels.values().flat_map(|level_id| &level_id.objects).map(|object| object.dialogue_id);
    let mut used_dialogues: Vec<_> = npcs.chain(objects).flatten().collect();
    used_dialogues.extend(
        used_dialogues
            .clone()
            .into_iter()
            .flat_map(|base| content.find_post_quest_dialogues(base))
            .map(|(_, later)| later),
    );
    for id in content.dialogues.ids() {
        assert!(used_dialogues.contains(&id), "{}", content.dialogues.get_name(id));
    }
}

#[test]
fn autopilot_without_dodging_or_points_loses() {
    let (content, mut state) = (get_builtin_content(), create_checkpoint(5, 0));
    let habits = AutopilotOptions { points: PointAllocation::None, never_dodges: true, ending: None };
    let outcome = AutopilotRunner::new(content, &state, Goal::Quest(get_quest_id(5)))
        .with_options(habits)
        .run_to_end(content, &mut state);
    assert_eq!(outcome, AutopilotOutcome::Stalled(StallReason::TooManyDeaths));
}
