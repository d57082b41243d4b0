//! Tooltip text, generated from the data that combat uses so that the two always agree.

mod builder;

use super::Game;
use crate::content::{Id, Item, Power, Skill, Stat, Ticks};
use crate::render::get_damage_color;
use crate::sim::{ActiveStatus, Hero, StatBlock};
use crate::ui::{Color, Font, Paragraph, format_compact, format_decimal, format_percent};
use builder::TooltipBuilder;

pub const FLAVOR_FONT: Font = Font { color: Color::DIM, ..Font::SMALL };

pub fn capitalize(game: &Game, text: &str) -> String {
    crate::ui::capitalize(text, &game.content.locales.current)
}

/// The translation key of an enum variant: `get_variant_key("stat", Stat::MoveSpeed)` is `stat.move_speed`.
pub fn get_variant_key(prefix: &str, variant: impl serde::Serialize) -> String {
    format!("{prefix}.{}", serde_variant::to_variant_name(&variant).unwrap_or_default())
}

pub fn get_stat_name(game: &Game, stat: Stat) -> String {
    game.get_text(&get_variant_key("stat", stat)).to_owned()
}

/// Formats `value` in the unit of `stat`.
pub fn format_stat_value(stat: Stat, value: f32) -> String {
    match stat {
        Stat::Life
        | Stat::Shield
        | Stat::Mana
        | Stat::Armour
        | Stat::Damage
        | Stat::MeleeDamage
        | Stat::SpellDamage
        | Stat::MinionLife => format_compact(value),
        Stat::Strength
        | Stat::Dexterity
        | Stat::Intelligence
        | Stat::Vitality
        | Stat::MinionDamage
        | Stat::ManaCost
        | Stat::ScrapFound => format_compact(value),
        Stat::MoveSpeed | Stat::Radius | Stat::Projectiles | Stat::ChainRange | Stat::Cooldown | Stat::PickupRange => {
            format_decimal(value)
        }
        _ => format_percent(value),
    }
}

pub fn format_range((min, max): (f32, f32)) -> String {
    let [min, max] = [min, max]
        .map(|end| if end < 10.0 { format_decimal((end * 10.0).round() / 10.0) } else { format_compact(end) });
    if min == max { min } else { format!("{min}–{max}") }
}

pub fn format_attributes(game: &Game, hero: &Hero) -> [(String, String); 4] {
    let attributes = hero.compute_attributes(&game.content);
    [
        ("attribute.strength", attributes.strength),
        ("attribute.dexterity", attributes.dexterity),
        ("attribute.intelligence", attributes.intelligence),
        ("attribute.vitality", attributes.vitality),
    ]
    .map(|(key, value)| (game.get_text(key).to_owned(), format_compact(value.floor())))
}

fn build_sentences(
    game: &Game,
    stats: &StatBlock,
    font: Font,
    build_clauses: impl FnOnce(TooltipBuilder) -> Vec<String>,
) -> Vec<Paragraph> {
    TooltipBuilder::build(game, stats, build_clauses)
        .iter()
        .map(|clause| (capitalize(game, clause) + ".", font))
        .collect()
}

pub fn describe_skill(game: &Game, stats: &StatBlock, id: Id<Skill>) -> Vec<Paragraph> {
    let skill = &game.content.skills[id];
    let (cost, cooldown) = (stats.compute_mana_cost(skill), stats.compute_cooldown(&game.content, id));
    let cost_clauses = TooltipBuilder::build(game, stats, |builder| {
        let mana = if cost > 0.0 {
            builder.format_value("tell.mana", &format_compact(cost))
        } else {
            game.get_text("tell.free").to_owned()
        };
        let mut clauses = vec![mana];
        if cooldown > Ticks::ZERO {
            clauses.push(builder.format_value("tell.cooldown", &format_decimal(cooldown.as_seconds())));
        }
        clauses
    });
    let mut lines =
        vec![(skill.name.clone(), Font::HEADING), (cost_clauses.join(", "), Font::SMALL.with_color(Color::EXPERIENCE))];
    let color = skill.damage.as_ref().map_or(Color::TEXT, |damage| get_damage_color(damage.kind).into());
    let damage = TooltipBuilder::build(game, stats, |builder| Vec::from_iter(builder.describe_damage(id)));
    lines.extend(damage.iter().map(|damage| (capitalize(game, damage), Font::BODY.bold().with_color(color))));
    lines.extend(build_sentences(game, stats, Font::SMALL, |builder| builder.describe_mechanics(id)));
    if !skill.description.is_empty() {
        lines.push((skill.description.clone(), FLAVOR_FONT));
    }
    lines
}

pub fn describe_hotbar_slot(game: &Game, skill_id: Option<Id<Skill>>) -> Vec<Paragraph> {
    let mut lines = skill_id.map_or_else(Vec::new, |id| {
        describe_skill(game, game.state().world.get_hero_stat_block(game.local_player()), id)
    });
    lines.push((
        game.get_text(if skill_id.is_some() { "skills.click_to_change" } else { "skills.empty_slot" }).to_owned(),
        Font::TINY,
    ));
    lines
}

pub fn describe_power(game: &Game, power: &Power, font: Font) -> Vec<Paragraph> {
    describe_power_with_stats(game, game.state().world.get_hero_stat_block(game.local_player()), power, font)
}

/// Describes `power` for a hero with `stats`.
pub fn describe_power_with_stats(game: &Game, stats: &StatBlock, power: &Power, font: Font) -> Vec<Paragraph> {
    build_sentences(game, stats, font, |builder| builder.describe_power(power, 1.0))
}

pub fn describe_item(game: &Game, id: Id<Item>) -> Vec<Paragraph> {
    let item = &game.content.items[id];
    let mut lines = vec![(item.name.clone(), Font::HEADING)];
    let stats = game.state().world.get_hero_stat_block(game.local_player());
    lines.extend(build_sentences(game, stats, Font::SMALL, |builder| {
        Vec::from_iter(builder.describe_effects(&item.on_use))
    }));
    if !item.power.is_empty() {
        lines.push((game.get_text("tell.while_carried").to_owned(), Font::TINY));
    }
    lines.extend(describe_power(game, &item.power, Font::SMALL));
    lines.push((item.description.clone(), FLAVOR_FONT));
    lines
}

pub fn describe_status(game: &Game, active: &ActiveStatus) -> Vec<Paragraph> {
    let status = &game.content.statuses[active.status];
    let lines =
        build_sentences(game, game.state().world.get_hero_stat_block(game.local_player()), Font::SMALL, |builder| {
            let mut parts = builder.describe_status(status, active.strength * f32::from(active.stacks));
            parts.extend(status.damage.map(|damage| {
                builder.format_value("tell.hurts", &game.get_text(&get_variant_key("damage", damage.kind)))
            }));
            if active.end_tick != Ticks::MAX {
                let remaining = (active.end_tick - game.state().world.now).as_seconds().ceil();
                parts.push(builder.format_value("tell.ends", &remaining));
            }
            parts
        });
    std::iter::once((status.name.clone(), Font::HEADING.with_color(status.color.into()))).chain(lines).collect()
}
