//! Potion use, and spending of Enhancement Points and paste.

use crate::content::{Content, Stat, Ticks};
use crate::sim::{Command, Enhancement, GameState, PlayerId, Potion};

/// The repeating order in which Enhancement Points are spent: a typical, unoptimized build.
const MIXED_BUILD_ORDER: [Enhancement; 6] = [
    Enhancement::Damage,
    Enhancement::Life,
    Enhancement::Damage,
    Enhancement::All,
    Enhancement::Damage,
    Enhancement::Life,
];
const LIFE_POTION_THRESHOLD: f32 = 0.45;
const MANA_POTION_THRESHOLD: f32 = 0.15;

/// How the autopilot spends Enhancement Points.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum PointAllocation {
    #[default]
    Mixed,
    Life,
    Damage,
    /// Nor skill points, nor paste
    None,
}

pub fn next_command(
    content: &Content,
    state: &GameState,
    player_id: PlayerId,
    is_in_combat: bool,
    points: PointAllocation,
) -> Option<Command> {
    let hero = &state.players[player_id].hero;
    if let Some(potion) = choose_potion(content, state, player_id, is_in_combat) {
        Some(Command::Drink(potion))
    } else if points == PointAllocation::None {
        None
    } else if hero.count_unspent_enhancement_points() > 0 {
        let enhancement = match points {
            PointAllocation::Life => Enhancement::Life,
            PointAllocation::Damage => Enhancement::Damage,
            PointAllocation::Mixed | PointAllocation::None => {
                MIXED_BUILD_ORDER[hero.enhancements.count_spent_points() as usize % MIXED_BUILD_ORDER.len()]
            }
        };
        Some(Command::Enhance { enhancement, points: 1 })
    } else {
        hero.find_affordable_paste_node(content).map(|node| Command::BuyPasteNode(node.id.clone()))
    }
}

fn choose_potion(content: &Content, state: &GameState, player_id: PlayerId, is_in_combat: bool) -> Option<Potion> {
    let (world, potions) = (&state.world, &content.rules.potions);
    let (hero, has_item) =
        (&world.actors[player_id], |item| state.players[player_id].hero.count_item(content, item) > 0);
    let life_fraction = hero.life / hero.max_life;
    let is_mana_low =
        world.hero_states[player_id].mana < world.compute_stat(content, hero, Stat::Mana) * MANA_POTION_THRESHOLD;
    if world.hero_states[player_id].get_remaining_potion_cooldown() > Ticks::ZERO {
        None
    } else if life_fraction < LIFE_POTION_THRESHOLD && has_item(potions.life) {
        Some(Potion::Life)
    } else {
        // Both potions share a cooldown, so skip the mana potion if a life potion may be needed soon.
        (is_in_combat && is_mana_low && life_fraction > LIFE_POTION_THRESHOLD + 0.2 && has_item(potions.mana))
            .then_some(Potion::Mana)
    }
}
