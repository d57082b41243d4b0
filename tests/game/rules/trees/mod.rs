//! Skill tree tests: the tree rules, and a seeded fight with and without each node.

mod footing;
mod hoplite;
mod hordemonger;
mod learning;
mod stalker;
mod statuses;
mod technomancer;

use super::arena::{Arena, assert_each_has_a_test, get_builtin_content, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::{Class, Delivery, Id, NodeKind, TICKS_PER_SECOND};
use tithefall::sim::{ActorId, Event, PlayerInput};

fn get_node_class(node: &str) -> &'static str {
    let owns = |&class: &Id<Class>| get_test_content().get_skill_nodes(class).any(|other| other.id == node);
    get_test_content().classes.get_name(get_test_content().classes.ids().find(owns).unwrap())
}

impl Arena {
    /// Sets the points in node `id`, ignoring prerequisites, and puts its skill on the hotbar.
    fn with_node(self, id: &str, points: u8) -> Self {
        self.with_hero(|hero| {
            hero.skill_ranks.insert(id.into(), points);
            let skill = hero.find_skill_node(get_test_content(), id).unwrap().skill;
            if !hero.hotbar.contains(&skill) {
                *hero.hotbar.iter_mut().find(|slot| slot.is_none()).unwrap() = skill;
            }
        })
    }

    /// Casts the skill `name` if it is on the hotbar, then waits for `millis`.
    fn try_cast(&mut self, name: &str, aim: Vec2, millis: u32) {
        if self.state.players[HOST].hero.hotbar.contains(&Some(get_skill_id(name))) {
            self.cast_skill(name, aim);
        }
        self.wait_millis(millis);
    }

    /// Spawns a dummy with 1 life.
    fn spawn_one_life_dummy(&mut self, position: Vec2) -> ActorId {
        let dummy = self.spawn_enemy("dummy", position);
        self.get_actor_mut(dummy).life = 1.0;
        dummy
    }

    fn lower_hero_life(&mut self) {
        self.state.world.actors[HOST].life *= 0.4;
    }

    fn get_life_fraction(&self) -> f32 {
        self.state.world.actors[HOST].life / self.state.world.actors[HOST].max_life
    }

    fn has_status(&self, actor_id: ActorId, status: &str) -> bool {
        self.find_status(actor_id, status).is_some()
    }

    fn is_alive(&self, actor_id: ActorId) -> bool {
        self.state.world.actors.find(actor_id).is_some()
    }

    fn count_hits(&self, actor_id: ActorId, name: &str) -> usize {
        self.get_skill_damage(actor_id, name).len()
    }

    fn count_blocks(&self) -> usize {
        self.get_hit_events(self.get_hero_id()).filter(|(_, hit)| hit.blocked).count()
    }

    /// The mean hit over 60 casts, divided by the mean of the tooltip's damage range.
    fn measure_tooltip_ratio(&mut self, name: &str, actor_id: ActorId, mut before_each: impl FnMut(&mut Self)) -> f32 {
        let (low, high) = self.get_tooltip_damage(name);
        for _ in 0..60 {
            self.wait_millis(
                (self.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id(name)).as_seconds() * 1000.0)
                    as u32,
            );
            before_each(self);
            self.try_cast(name, self.get_position(actor_id), 300);
        }
        let hits = self.get_skill_damage(actor_id, name);
        hits.iter().sum::<f32>() / hits.len() as f32 / ((low + high) / 2.0)
    }
}

/// Returns the result of `fight` as `(without the node, with points in it)`.
fn compare_node<T>(node: &str, points: u8, fight: impl Fn(&mut Arena) -> T) -> (T, T) {
    compare_node_in_arena(Arena::new(get_node_class(node)).with_high_life(), node, points, fight)
}

fn compare_node_in_arena<T>(arena: Arena, node: &str, points: u8, fight: impl Fn(&mut Arena) -> T) -> (T, T) {
    (fight(&mut arena.clone()), fight(&mut arena.with_node(node, points)))
}

/// Casts the skill of `node` at `positions[0]` and counts hits of `counted_skill` on a dummy at each position. Asserts
/// that the control, without the node, hits none.
fn count_hits_at<const N: usize>(node: &str, counted_skill: &str, positions: [Vec2; N], millis: u32) -> [usize; N] {
    let (control, hits) = compare_node(node, 1, |arena| {
        let dummies = positions.map(|position| arena.spawn_enemy("dummy", position));
        arena.try_cast(node, positions[0], millis);
        dummies.map(|dummy| arena.count_hits(dummy, counted_skill))
    });
    assert_eq!(control, [0; N]);
    hits
}

/// The first hit of the skill `name` with `node`, divided by the control's. `prepare` runs on the dummy before the
/// cast.
fn measure_damage_ratio(node: &str, points: u8, name: &str, prepare: impl Fn(&mut Arena, ActorId)) -> f32 {
    let (baseline, trained) = compare_node(node, points, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        prepare(arena, dummy);
        arena.try_cast(name, offset_east(2.0), 3000);
        arena.get_hit_events(dummy).find(|(_, hit)| hit.skill.is_some()).map(|(_, hit)| hit.amount).unwrap()
    });
    trained / baseline
}

#[test]
fn every_node_has_a_test() {
    let sources = concat!(
        include_str!("hoplite.rs"),
        include_str!("hordemonger.rs"),
        include_str!("stalker.rs"),
        include_str!("technomancer.rs")
    );
    let nodes = get_builtin_content().classes.ids().flat_map(|class| get_builtin_content().get_skill_nodes(class));
    assert_each_has_a_test(sources, nodes.map(|node| &node.id));
}

#[test]
fn every_class_has_three_complete_trees_with_unique_icons_and_animations() {
    let content = get_builtin_content();
    let sizes = |class| content.get_skill_trees(class).iter().map(|tree| tree.nodes.len()).collect::<Vec<_>>();
    assert_eq!(sizes(content.classes.find_id("hoplite").unwrap()), [9, 8, 6]);
    let mut icons = Vec::new();
    for (id, class) in content.classes.iter() {
        let sheet = content.images.load_sprite(class.base_sprite.unwrap()).unwrap().1.unwrap();
        let mut animations = Vec::new();
        assert_eq!(sizes(id).len(), 3);
        for tree in content.get_skill_trees(id) {
            let new =
                || tree.nodes.iter().filter(|node| node.skill.is_some_and(|skill| !class.skills.contains(&skill)));
            let count = |kind| new().filter(|node| node.kind == kind).count();
            assert!(count(NodeKind::Active) >= 2 && count(NodeKind::Ultimate) == 1, "{}", tree.id);
            for node in new() {
                let animation = &content.skills[node.skill.unwrap()].animation;
                assert!(sheet.animations.contains_key(animation) && !animations.contains(&animation), "{}", node.id);
                animations.push(animation);
            }
            for node in &tree.nodes {
                assert!(
                    node.is_implemented && !node.description.is_empty() && !icons.contains(&node.icon),
                    "{}",
                    node.id
                );
                let text = format!("{} {}", node.description, node.summary);
                assert!(!text.contains(|c: char| c.is_ascii_digit()), "{}", node.id);
                assert!(!node.summary.is_empty() || node.skill.is_some_and(|skill| class.skills.contains(&skill)));
                icons.push(node.icon);
            }
        }
        assert!(class.skills.iter().all(|&skill| content.get_skill_nodes(id).any(|node| node.skill == Some(skill))));
    }
    assert!(icons.len() >= 77 && !icons.contains(&None));
}

#[test]
fn every_hit_of_a_ranked_active_is_within_its_tooltip() {
    let mut checked = 0;
    for node in get_builtin_content().classes.ids().flat_map(|class| get_test_content().get_skill_nodes(class)) {
        let Some(skill_def) = node.skill.map(|id| &get_test_content().skills[id]) else { continue };
        // The tooltips of these skills state their multipliers separately from the damage range, and they have their
        // own tests.
        if skill_def.damage.is_none()
            || skill_def.consumes.is_some()
            || matches!(skill_def.delivery, Delivery::Summon(_) | Delivery::Nova(_))
        {
            continue;
        }
        let mut arena = Arena::new(get_node_class(&node.id)).with_node(&node.id, node.max_rank);
        let (dummy, (low, high)) = (arena.spawn_enemy("dummy", offset_east(2.0)), arena.get_tooltip_damage(&node.id));
        arena.try_cast(&node.id, offset_east(2.0), 4000);
        let first = *arena.get_skill_damage(dummy, &node.id).first().expect(&node.id);
        assert!((low - 0.01..high + 0.01).contains(&first), "{}: {first} is not from {low} to {high}", node.id);
        checked += 1;
    }
    assert!(checked >= 25);
}

#[test]
fn every_tree_at_once_against_a_horde_stays_bounded() {
    let content = get_test_content();
    for (class, tree) in get_builtin_content()
        .classes
        .ids()
        .flat_map(|id| content.get_skill_trees(id).iter().map(move |tree| (id, tree)))
    {
        let mut arena = Arena::new(content.classes.get_name(class)).with_high_life().with_hero(|hero| {
            hero.skill_ranks = content.get_skill_nodes(class).map(|node| (node.id.clone(), node.max_rank)).collect();
            hero.paste_nodes = content.get_paste_nodes(class).iter().map(|node| node.id.clone()).collect();
            hero.hotbar
                .iter_mut()
                .skip(1)
                .zip(tree.nodes.iter().filter_map(|node| node.skill))
                .for_each(|(slot, skill)| *slot = Some(skill));
        });
        for index in 0..600 {
            arena.spawn_enemy(
                "debtor_husk",
                Vec2::from_angle(index as f32 * 2.4) * (3.0 + (index as f32).sqrt() * 0.45),
            );
        }
        for tick in 0..8 * TICKS_PER_SECOND {
            let world = &mut arena.state.world;
            (world.actors[HOST].life, world.hero_states[HOST].mana) = (world.actors[HOST].max_life, 1e9);
            let input = PlayerInput {
                aim: world.actors[HOST].position + offset_east(3.0),
                slots: 32 >> (tick / 40 % 6),
                ..PlayerInput::default()
            };
            let events = arena.state.tick(content, &[input]);
            assert!(events.len() < 5000, "{}", tree.id);
            assert!(events.iter().all(|event| !matches!(event, Event::Hit(hit) if !hit.amount.is_finite())));
            assert!(arena.state.world.actors.len() < 900, "{}", tree.id);
        }
        assert!(arena.state.play_stats.kills > 30, "{}: {:?}", tree.id, arena.state.play_stats);
    }
}
